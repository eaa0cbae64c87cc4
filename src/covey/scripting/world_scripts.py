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
from covey.scripting.group import ScriptGroup
from covey.scripting.passes import frame_pass, start_pass
from covey.scripting.reports import Reports
from covey.scripting.status import ScriptStatus

_Captured = tuple[
    dict[ScriptGroup, tuple[ScriptStatus, dict[int, OwnCoroutines]]], list[EventQueue]
]


class WorldScripts(Rewindable):
    is_saved_by_type = True

    def __init__(self, world: World) -> None:
        self.world = world
        self.schedules: Schedules | None = None
        """Those of its app, once that has ScriptPlugin."""
        self.reports = Reports(self._isolates_failures)
        self.successors: dict[type, type] = {}
        """The class that has taken the place of each that a reload has replaced."""
        self._groups: dict[type, ScriptGroup] = {}  # in the order in which they run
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

    def group_for(self, cls: type) -> ScriptGroup:
        if cls not in self._groups and self.world._before_use is not None:
            self.world._before_use(cls)  # A save may have waited for it, and have its status.
        if cls not in self._groups:
            self._groups = _by_name([*self._groups.values(), ScriptGroup(self, cls)])
        return self._groups[cls]

    def run(self, hook: str) -> None:
        """Start the scripts that are new, and then run this hook of all."""
        stores = self.world._stores
        if len(stores) != self._types_seen:
            self._types_seen = len(stores)
            for cls in [each for each in stores if is_script(each) and each not in self.successors]:
                self.group_for(cls)
        if not self._groups:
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
            for group in reversed(self._groups.values()):
                for entity in sorted(group.status.started, reverse=True):
                    outcome = group.end(entity)
                    group.settle(group.hooks["stop"], outcome, [entity], self.world.epoch)

    def check_hooks(self, replaced: Mapping[type, type]) -> None:
        """A reload asks first, so that a faulty hook does not take the place of a sound one."""
        for old, group in self._groups.items():
            if is_script(cls := replaced.get(old, old)):
                for hook in group.hooks.values():
                    hook.check(cls)

    def capture(self) -> _Captured:
        statuses = {r: (r.status.copy(), r.coroutines.copy()) for r in self._groups.values()}
        return statuses, self._held_for_steps[:]

    def rewind(self, captured: _Captured | None) -> None:
        statuses, held = captured or ({}, [])
        for group in self._groups.values():
            status, coroutines = statuses.get(group) or (ScriptStatus(), {})
            group.rewind(status.copy(), coroutines.copy())
        for queue in (*self._held_for_steps, *held):
            queue.read_in_steps = queue in held or self._has_system_in_steps(queue)
        self._held_for_steps = held[:]

    def to_save(self) -> list[Any] | None:
        """For each type: its status, and the hooks that have their parameters."""
        return [
            [
                cls,
                *(_ids(each) for each in (group.status.started, group.status.unstarted)),
                dict(group.status.disabled),
                dict(group.status.strikes),
                dict(group.status.subscriptions),
                [name for name, hook in group.hooks.items() if hook.runner is not None],
                any(queue in self._held_for_steps for queue in group.hooks["fixed_update"].queues),
            ]
            for cls, group in self._groups.items()
        ] or None

    def from_save(self, state: list[Any]) -> None:
        for cls, started, unstarted, disabled, strikes, subscriptions, bound, holds in state:
            if is_script(cls):
                group = self.group_for(cls)
                status = ScriptStatus(
                    set(started.tolist()), set(unstarted.tolist()), disabled, strikes, subscriptions
                )
                group.rewind(status, {})
                group.take_stock()
                for name in bound:
                    group.hooks[name].bind()
                self._hold_for_steps(group.hooks["fixed_update"].queues * holds)

    def runners(self) -> Iterator[tuple[str, SystemRunner]]:
        for group in self._groups.values():
            yield from ((each.label, each.runner) for each in group.hooks.values() if each.runner)

    def _run(self, name: str) -> None:
        """A hook that restores or loads the world ends it."""
        world, epoch, groups = self.world, self.world.epoch, self._groups.values()
        for group, entities in [(each, each.newcomers()) for each in groups]:
            if entities and world.epoch == epoch:
                start_pass(world, group, entities, self.coroutines, self.reports)
        for group in groups:
            hook = group.hooks[name]
            if hook.function is not None and group.status.started and world.epoch == epoch:
                frame_pass(world, group, hook, self.reports)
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
            active = sum(len(each.status.line_up()[0]) for each in self._groups.values())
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
        groups, self._groups = self._groups, {}
        for old, group in groups.items():
            if is_script(cls := replaced.get(old, old)) and cls not in self._groups:
                self._groups[cls] = group
            else:
                group.disband()
        for cls, group in list(self._groups.items()):
            group.reload(cls)
        self._groups = _by_name(list(self._groups.values()))


def _ids(entities: set[int]) -> np.ndarray[Any, Any]:
    return np.sort(np.fromiter(entities, np.int64, len(entities)))


def _by_name(groups: list[ScriptGroup]) -> dict[type, ScriptGroup]:
    def name(group: ScriptGroup) -> Any:
        return group.cls.__schema__.options.name, group.cls.__module__, group.cls.__qualname__

    return {group.cls: group for group in sorted(groups, key=name)}
