"""Finding out who changes a component or a resource."""

import contextlib
from collections.abc import Iterator, Mapping

from covey import World
from covey.diagnostics.following import Follower
from covey.diagnostics.origins import SystemOrigin, origin_of, origin_of_function
from covey.diagnostics.readings import WatchedRecord
from covey.diagnostics.write import Write
from covey.plugin import RunFrame
from covey.tooling.schedules import ScheduledSystems
from covey.tooling.scripts import WorldScripts
from covey.tooling.systems import Task

_HOOKS = {"FixedUpdate": "fixed_update", "Update": "update", "LateUpdate": "late_update"}


class WriteTracer(Follower):
    """Looks at the subject whenever the one who could be writing it changes."""

    def watch(self, subject: WatchedRecord) -> None:
        self.writes: tuple[Write, ...] = ()
        self._subject = subject
        self._schedules: list[str] = []
        self._tasks: list[Task | None] = []  # the one that is running in each of those
        self._names: list[str] = []  # of the scripts and observers that are running
        # A schedule that is under way goes on without its new tracers.
        self._is_late = any(each.is_running for each in self.app._schedules.by_label.values())
        self.attach()

    def attach(self) -> None:
        super().attach()
        self.app._root().wrap_frame(self._around_frame, while_paused=True)
        _Markers.of(self.world).add(self)

    def detach(self) -> None:
        super().detach()
        self.app._root().unwrap_frame(self._around_frame)
        _Markers.of(self.world).remove(self)

    def _around_frame(self, run: RunFrame, delta: float, time: float | None) -> None:
        self.between_frames()
        run(delta, time)

    def between_frames(self) -> None:
        self._look()
        self._forget_old()

    def begin(self, schedule: ScheduledSystems) -> None:
        self._look()
        self._schedules.append(repr(schedule.label))
        self._tasks.append(None)

    def before(self, task: Task) -> None:
        if task.is_due:
            self._look()
            self._tasks[-1] = task

    def after(self, task: Task) -> None:
        if self._tasks[-1] is not None:
            self._look()
            self._tasks[-1] = None

    def after_commands(self, task: Task) -> None:
        self._look(task)

    def end(self, schedule: ScheduledSystems, failures: list[tuple[Task, Exception]]) -> None:
        self._look()
        del self._schedules[-1], self._tasks[-1]

    def enter(self, name: str) -> None:
        # Between two tasks, an observer is set off by commands, and `after_commands` says whose.
        if self._names or not self._tasks or self._tasks[-1]:
            self._look()
        self._names.append(name)

    def leave(self) -> None:
        if len(self._names) > 1 or not self._tasks or self._tasks[-1]:
            self._look()
        self._names.pop()

    def capture(self) -> tuple[Write, ...]:
        if not self.app._root()._is_updating:
            self.between_frames()
        return self.writes

    def rewind(self, captured: tuple[Write, ...] | None) -> None:
        self.writes = captured or ()
        self._subject.catch_up()

    def after_reload(self, replaced: Mapping[type, type]) -> None:
        if (kind := replaced.get(self._subject.kind)) is not None:
            self._subject = WatchedRecord(self.world, self._subject.entity, kind)

    def _look(self, commander: Task | None = None) -> None:
        if self.world._is_shared or (found := self._subject.difference()) is None:
            self._is_late = self._is_late and self.world._is_shared
            return
        if self._is_late:
            self._is_late = False
            return
        running = [pair for pair in zip(self._schedules, self._tasks, strict=True) if pair[1]]
        schedule, task = running[-1] if running else (None, None)
        if commander is not None:
            schedule, task = self._schedules[-1], commander
        within = self._names[-1] if self._names else None
        system = SystemOrigin("") if task is None else origin_of(task.owner)
        _, file, line = self._script(within, schedule) or system
        who = schedule, system.name or None, within, file, line, commander is not None
        self.writes += (Write(self.frame, *who, *found),)

    def _script(self, name: str | None, schedule: str | None) -> SystemOrigin | None:
        scripts: WorldScripts | None = self.world.find_extension(WorldScripts)
        for cls, group in scripts._groups.items() if scripts and name else ():
            if cls.__name__ == name:
                hooks = [
                    group.hooks[each] for each in (_HOOKS.get(schedule or "", "start"), "start")
                ]
                if function := next((each.function for each in hooks if each.function), None):
                    return origin_of_function(cls.__name__, function)
        return None

    def _forget_old(self) -> None:
        if self.writes and self.writes[0].frame <= (last := self.frame - self.frames):
            self.writes = tuple(each for each in self.writes if each.frame > last)


class _Markers:
    """While anything is watched, it stands in for `World._marker`, which each script calls."""

    def __init__(self, world: World) -> None:
        self._world, self._marker = world, world._marker
        self._tracers: list[WriteTracer] = []

    @staticmethod
    def of(world: World) -> "_Markers":
        return world._marker if isinstance(world._marker, _Markers) else _Markers(world)

    def add(self, tracer: WriteTracer) -> None:
        self._tracers.append(tracer)
        self._world._marker = self

    def remove(self, tracer: WriteTracer) -> None:
        self._tracers = [each for each in self._tracers if each is not tracer]
        if not self._tracers:
            self._world._marker = self._marker

    @contextlib.contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        tracers = tuple(self._tracers)
        for tracer in tracers:
            tracer.enter(name)
        try:
            with self._marker(name):
                yield
        finally:
            for tracer in tracers:
                tracer.leave()
