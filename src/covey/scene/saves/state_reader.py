"""Giving one system the Locals, the positions and the waiting commands that a save has for it."""

from collections.abc import Callable
from typing import Any

from covey import Removed
from covey.ecs._core import CommandLog, EventChannel, Record, ResourceArgument
from covey.ecs.parameters import ChannelParameter, LocalParameter
from covey.ecs.program import with_inner_runners
from covey.ecs.system import SystemRunner
from covey.plugin import ResourceSlot
from covey.reflect.errors import ConversionError
from covey.scene.saves.logic import SystemState, is_of_outside, pool_name
from covey.scene.saves.parameters import is_engines, is_saved_local, saved_names
from covey.scene.saves.reading import LogicContext, fill_like
from covey.schedule.class_systems import class_systems_of


class StateReader(LogicContext):
    def _put_system(self, key: str, runner: SystemRunner, state: SystemState | None) -> None:
        """A game's system that is newer than the save takes all that was loaded as seen."""
        system, world = runner.system, self.world
        is_newer = system.role in ("system", "condition") and not is_engines(runner)
        if not self.is_of_running_game and key not in self.game.extra_runners:
            state, is_newer = None, False
        if state is not None or is_newer:
            runner.cursor.marks = min(state.last_run, self.logic.tick) if state else world._tick, 0
            world._tick += state is None
        names, state = saved_names(runner, state), state or SystemState(0)
        for name, parameter, argument in zip(
            names, system.parameters.values(), runner.arguments, strict=True
        ):
            with self._guarded(f"The state of {name} in {system.name} is"):
                value = argument.value
                if isinstance(parameter, LocalParameter) and isinstance(argument, ResourceArgument):
                    self._put_local(argument.slot, state.locals, name)
                elif isinstance(parameter, ChannelParameter) and name in state.positions:
                    _put_position(parameter, value, state.positions[name])
                elif isinstance(argument, CommandLog) and name is not None:
                    if (pool := world._owed_pools.pop((pool_name(key, name), 0), None)) is not None:
                        argument.set_state(*pool)
                    if name in state.commands:
                        value._wait_again(self._read(state.commands[name]))

    def _put_local(self, slot: ResourceSlot, saved: dict[str, Any], name: str | None) -> None:
        """One that the save lacks, or that cannot be read, keeps nothing of the game before."""
        if not is_saved_local(slot.kind):
            return
        if name not in saved:
            if self.is_of_running_game:
                slot.put(slot.kind())
            return
        try:
            if isinstance(slot.value, Record):
                fill_like(slot.value, self._record(slot.kind, saved[name]))
            elif type(value := self._read(saved[name])) is slot.kind and value is not slot.value:
                slot.put(value)
        except ConversionError:
            slot.put(slot.kind())
            raise

    def _reset_later_one_offs(self) -> None:
        """Those that the saved game had not run begin again."""
        listed = set(self.game.runners.values())
        for one_off in [each for each in self.world._one_offs.values() if each not in listed]:
            if not is_engines(one_off):
                for _, runner in with_inner_runners("", one_off):
                    self._put_system("", runner, None)

    def _report_unclaimed(self, waits: Callable[[str], bool]) -> None:
        """`waits` tells of the systems that may yet come with their classes."""
        runners, instances = self.game.runners, class_systems_of(self.world)
        advice = "If it was renamed, give it its old name back."
        for key, name in self.systems.valuable:
            if not name:
                if key not in instances:
                    cause = f"The game has no such system. {advice}"
                    self._leave_out(f"The fields of the system {key} are", cause)
            elif key not in runners:
                if not waits(key):
                    cause = f"The game has no such system. {advice}"
                    self._leave_out(f"The state of {name} in {key} is", cause)
            elif name not in saved_names(runners[key], self.systems.states.get(key)):
                cause = f"It has no parameter of that name and type. {advice}"
                self._leave_out(f"The state of {name} in {runners[key].system.name} is", cause)


def _put_position(
    parameter: ChannelParameter, reader: EventChannel, position: tuple[int, int]
) -> None:
    is_of_removals = parameter.channel is Removed
    if is_of_removals or not is_of_outside(parameter.kind):
        packed, first, _, _ = reader._origin()[0].state()
        end = first + len(packed) // (8 if is_of_removals else parameter.kind.__schema__.size)
        reader._position = min(position[0], end), min(position[1], end)
