"""All the scripts of one world."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from covey.app.failures import isolate
from covey.app.profiler import Profiler
from covey.app.schedules import Schedules
from covey.ecs._core import EventQueue
from covey.ecs.epochs import Rewindable
from covey.ecs.errors import ScheduleError
from covey.ecs.system import SystemRunner
from covey.ecs.world import World
from covey.schedule.labels import STEP
from covey.schedule.modes import Mode
from covey.scripting.coroutines import OwnCoroutines, ScriptCoroutines
from covey.scripting.definition import is_script
from covey.scripting.ledger import Ledger
from covey.scripting.passes import frame_pass, start_pass
from covey.scripting.reports import Reports
from covey.scripting.roster import Roster

_Captured = tuple[dict[Roster, tuple[Ledger, dict[int, OwnCoroutines]]], list[EventQueue]]


class WorldScripts(Rewindable):
    is_saved_by_type = True

    def __init__(self, world: World) -> None:
        self.world = world
        self.schedules: Schedules | None = None
        """Those of its app, once that has ScriptPlugin."""
        self.reports = Reports(self._isolates_failures)
        self.successors: dict[type, type] = {}
        """The class that has taken the place of each that a reload has replaced."""
        self._rosters: dict[type, Roster] = {}  # in the order in which they run
        self._types_seen = 0
        self._held_for_steps: list[EventQueue] = []  # whose events wait for a fixed_update
        self._is_running = False

    @classmethod
    def from_world(cls, world: World) -> "WorldScripts":
        return cls(world)

    @cached_property
    def coroutines(self) -> ScriptCoroutines:
        return ScriptCoroutines(self.world)

    def is_playing(self) -> bool:
        return self.world._slot_for(Mode).value in (None, Mode.PLAY)

    def roster_for(self, cls: type) -> Roster:
        if cls not in self._rosters and self.world._before_use is not None:
            self.world._before_use(cls)  # A save may have waited for it, and have its ledger.
        if cls not in self._rosters:
            self._rosters = _by_name([*self._rosters.values(), Roster(self, cls)])
        return self._rosters[cls]

    def run(self, hook: str) -> None:
        """Start the scripts that are new, and then run this hook of all."""
        stores = self.world._stores
        if len(stores) != self._types_seen:
            self._types_seen = len(stores)
            for cls in [each for each in stores if is_script(each) and each not in self.successors]:
                self.roster_for(cls)
        if not self._rosters:
            return
        if self._is_running:
            raise ScheduleError(
                "A script cannot run the scripts again, or a schedule that does. "
                "Do that from a system."
            )
        self._is_running = True
        try:
            with self.reports:
                self._run(hook)
        finally:
            self._is_running = False

    def stop_all(self) -> None:
        with self.reports:
            for roster in reversed(self._rosters.values()):
                for entity in sorted(roster.ledger.started, reverse=True):
                    outcome = roster.end(entity)
                    roster.settle(roster.hooks["stop"], outcome, [entity], self.world.epoch)

    def check_hooks(self, replaced: Mapping[type, type]) -> None:
        """A reload asks first, so that a faulty hook does not take the place of a sound one."""
        for old, roster in self._rosters.items():
            if is_script(cls := replaced.get(old, old)):
                for hook in roster.hooks.values():
                    hook.check(cls)

    def capture(self) -> _Captured:
        ledgers = {r: (r.ledger.copy(), r.coroutines.copy()) for r in self._rosters.values()}
        return ledgers, self._held_for_steps[:]

    def rewind(self, captured: _Captured | None) -> None:
        ledgers, held = captured or ({}, [])
        for roster in self._rosters.values():
            ledger, coroutines = ledgers.get(roster) or (Ledger(), {})
            roster.rewind(ledger.copy(), coroutines.copy())
        for queue in (*self._held_for_steps, *held):
            queue.read_in_steps = queue in held or self._has_system_in_steps(queue)
        self._held_for_steps = held[:]

    def to_save(self) -> list[Any] | None:
        """For each type: its ledger, and the hooks that have their parameters."""
        return [
            [
                cls,
                *(_ids(each) for each in (roster.ledger.started, roster.ledger.unstarted)),
                dict(roster.ledger.disabled),
                dict(roster.ledger.strikes),
                dict(roster.ledger.subscriptions),
                [name for name, hook in roster.hooks.items() if hook.runner is not None],
                any(queue in self._held_for_steps for queue in roster.hooks["fixed_update"].queues),
            ]
            for cls, roster in self._rosters.items()
        ] or None

    def from_save(self, state: list[Any]) -> None:
        for cls, started, unstarted, disabled, strikes, subscriptions, bound, holds in state:
            if is_script(cls):
                roster = self.roster_for(cls)
                ledger = Ledger(
                    set(started.tolist()), set(unstarted.tolist()), disabled, strikes, subscriptions
                )
                roster.rewind(ledger, {})
                roster.take_stock()
                for name in bound:
                    roster.hooks[name].bind()
                self._hold_for_steps(roster.hooks["fixed_update"].queues * holds)

    def runners(self) -> Iterator[tuple[str, SystemRunner]]:
        for roster in self._rosters.values():
            yield from ((each.label, each.runner) for each in roster.hooks.values() if each.runner)

    def _run(self, name: str) -> None:
        """A hook that restores or loads the world ends it."""
        world, epoch, rosters = self.world, self.world.epoch, self._rosters.values()
        for roster, entities in [(each, each.newcomers()) for each in rosters]:
            if entities and world.epoch == epoch:
                start_pass(world, roster, entities, self.coroutines, self.reports)
        for roster in rosters:
            hook = roster.hooks[name]
            if hook.function is not None and roster.ledger.started and world.epoch == epoch:
                frame_pass(world, roster, hook, self.reports)
                if name == "fixed_update" and world.epoch == epoch:
                    self._hold_for_steps(hook.queues)
        if name == "update" and world.epoch == epoch:
            self._end_update()

    def _end_update(self) -> None:
        if self.coroutines.driver.handles:
            errors: list[Exception] = []
            with self.world._marker("Coroutines of scripts"):
                self.coroutines.resume(errors)
            self.reports.add_of_coroutines(errors)
        profiler: Profiler | None = self.world._slot_for(Profiler).value
        if profiler is not None and profiler.is_recording:
            active = sum(len(each.ledger.line_up()[0]) for each in self._rosters.values())
            profiler.counter("Scripts", active)

    def _hold_for_steps(self, queues: list[EventQueue]) -> None:
        for queue in queues:
            if not queue.read_in_steps:
                queue.read_in_steps = True
                self._held_for_steps.append(queue)

    def _has_system_in_steps(self, queue: EventQueue) -> bool:
        steps = [self.schedules.by_label[label] for label in STEP] if self.schedules else []
        entries = [entry for schedule in steps for entry in schedule.entries]
        systems = [entry.system for entry in entries]
        systems += [each.system for entry in entries for each in entry.conditions]
        return any(each and queue in each.queues_read(self.world) for each in systems)

    def _isolates_failures(self) -> bool:
        return self.schedules is not None and self.schedules.on_failure is isolate

    def after_reload(self, replaced: Mapping[type, type]) -> None:
        self.successors.update(replaced)
        self._types_seen = 0
        rosters, self._rosters = self._rosters, {}
        for old, roster in rosters.items():
            if is_script(cls := replaced.get(old, old)) and cls not in self._rosters:
                self._rosters[cls] = roster
            else:
                roster.disband()
        for cls, roster in list(self._rosters.items()):
            roster.reload(cls)
        self._rosters = _by_name(list(self._rosters.values()))


def _ids(entities: set[int]) -> np.ndarray[Any, Any]:
    return np.sort(np.fromiter(entities, np.int64, len(entities)))


def _by_name(rosters: list[Roster]) -> dict[type, Roster]:
    def name(roster: Roster) -> Any:
        return roster.cls.__schema__.options.name, roster.cls.__module__, roster.cls.__qualname__

    return {roster.cls: roster for roster in sorted(rosters, key=name)}
