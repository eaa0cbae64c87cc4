"""Following one app's systems, conditions and scripts, and telling the inspections of each turn."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from covey import App, FixedUpdate
from covey.diagnostics.check.calls import CallSpy
from covey.diagnostics.check.inspection import Inspection
from covey.diagnostics.check.limits import Limits
from covey.diagnostics.check.places import Sources
from covey.diagnostics.check.rows import RowReader
from covey.diagnostics.check.runnables import Runnable
from covey.tooling.scenes import Switcher
from covey.tooling.schedules import (
    STEP,
    Condition,
    ScheduledSystems,
    ScheduleLabel,
    SchedulePlan,
    SystemEntry,
    Tracer,
)
from covey.tooling.scripts import FRAME_HOOKS, Hook, HookTracer
from covey.tooling.systems import SystemRunner, Task


class CheckTracer(Tracer):
    def __init__(
        self,
        app: App,
        kinds: Iterable[type[Inspection]],
        planned_frames: int,
        limits: Limits,
        sources: Sources,
        spy: CallSpy,
    ) -> None:
        self.app, self.world = app, app.world
        self.limits, self.sources, self.spy = limits, sources, spy
        self.rows = RowReader(self.world)
        self.planned_frames = planned_frames
        self.frames = 0
        """How many are over."""
        self.runnables: dict[Any, Runnable] = {}  # by SystemEntry, Condition or Hook
        self.plans: list[SchedulePlan] = []
        """All that have run. A scene that adds systems makes a new one."""
        self.refusals: dict[SystemEntry, list[Condition]] = {}
        """For each system that had its turn in this frame, the conditions that held it back."""
        self.passes: list[tuple[int, ScheduleLabel]] = []
        """The schedules that are running, each with a number for this run of it."""
        self._pass_count = 0
        self._executors: dict[ScheduledSystems, object] = {}
        self._running: list[Runnable | None] = []
        self.inspections = [kind(self) for kind in kinds]
        app._schedules.tracers.append(self)
        self.world.extension(HookTracer).around = self._around_hook

    @property
    def has_unseen_scenes(self) -> bool:
        """Whether the game may have systems that the run never came to."""
        switcher: Switcher | None = self.world.find_extension(Switcher)
        return switcher is not None and len(switcher.functions) > 1

    def plan_of(self, first: SystemEntry, second: SystemEntry) -> SchedulePlan | None:
        return next((p for p in self.plans[::-1] if {first, second} <= set(p.entries)), None)

    def phase_of(self, label: ScheduleLabel) -> int | None:
        """Its place in the frame, if it has one."""
        phases = self.app._schedules.phases
        frame = [each for one in phases for each in (STEP if one == FixedUpdate else [one])]
        return frame.index(label) if label in frame else None

    def begin(self, schedule: ScheduledSystems) -> None:
        self.spy.pause()
        self._pass_count += 1
        self.passes.append((self._pass_count, schedule.label))
        if self._executors.get(schedule) is not schedule.executor:
            self._executors[schedule] = schedule.executor
            self.plans.append(schedule.plan())
            for entry in schedule.entries:
                for condition in entry.conditions:
                    self._meet(condition, entry.name, condition.runner, entry)
                self._meet(entry, entry.name, entry.runner, entry)

    def before(self, task: Task) -> None:
        self.spy.pause()
        runnable = self.runnables.get(task.owner) if task.is_due else None
        if task.gates and task.enabled:
            self.refusals[task.owner] = [gate.owner for gate in task.gates if not gate.answer]
        self._enter(runnable)

    def after(self, task: Task) -> None:
        self._leave()

    def after_commands(self, task: Task) -> None:
        self.spy.pause()
        if runnable := self.runnables.get(task.owner):
            for inspection in self.inspections:
                inspection.after_commands(runnable)
        self.spy.resume(self.passes[-1][1])

    def end(self, schedule: ScheduledSystems, failures: list[tuple[Task, Exception]]) -> None:
        self.passes.pop()
        self.spy.resume(self.passes[-1][1] if self.passes else None)

    def end_frame(self) -> None:
        for inspection in self.inspections:
            inspection.end_frame()
        self.refusals.clear()
        self.frames += 1

    def stop(self) -> None:
        self.app._schedules.tracers.remove(self)
        self.world.extension(HookTracer).around = None

    def _meet(
        self, owner: object, name: str, runner: SystemRunner | None, entry: SystemEntry
    ) -> None:
        if runner is not None and owner not in self.runnables:
            runnable = Runnable(name, runner, self.passes[-1][1], entry)
            runnable.is_condition = isinstance(owner, Condition)
            runnable.is_script = isinstance(owner, Hook)
            self.runnables[owner] = runnable
            if runnable.is_users:
                self.sources.add(runnable.code.co_filename)
            for inspection in self.inspections:
                inspection.meet(runnable)

    def _enter(self, runnable: Runnable | None) -> None:
        self._running.append(runnable)
        if runnable is not None:
            for inspection in self.inspections:
                inspection.before(runnable)
            if runnable.is_users or runnable.runner.exclusive:  # It may run scripts, or observers.
                self.spy.resume(runnable.label)

    def _leave(self) -> None:
        self.spy.pause()
        if (runnable := self._running.pop()) is not None:
            for inspection in reversed(self.inspections):
                inspection.after(runnable)
            runnable.runs += 1
            runnable.last_frame, runnable.last_pass = self.frames, self.passes[-1][0]
        self.spy.resume(self.passes[-1][1])  # Commands may be next, and their observers.

    @contextmanager
    def _around_hook(self, hook: Hook, runner: SystemRunner) -> Iterator[None]:
        system = self._running[-1] if self._running else None
        if system is None or hook.name not in FRAME_HOOKS:
            yield
            return
        self.spy.pause()
        self._meet(hook, hook.label, runner, system.entry)
        self._enter(self.runnables[hook])
        try:
            yield
        finally:
            self._leave()
