"""Who wrote this?"""

import contextlib
import reprlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, overload

from covey.app.app import App
from covey.diagnostics.following import Follower, Log
from covey.diagnostics.origins import Origin, origin_of, origin_of_function
from covey.diagnostics.readings import Subject
from covey.ecs import mistakes
from covey.ecs._core import Task
from covey.ecs.entity import Entity, EntityLike
from covey.ecs.external import external
from covey.ecs.records import Component
from covey.ecs.world import World
from covey.schedule.schedule import ScheduledSystems
from covey.scripting.world_scripts import WorldScripts

_BRIEF = reprlib.Repr()
_BRIEF.maxother = _BRIEF.maxstring = 60
_HOOKS = {"FixedUpdate": "fixed_update", "Update": "update", "LateUpdate": "late_update"}


@dataclass(frozen=True)
class Write:
    """What one system did to a component or a resource, in one run."""

    frame: int
    schedule: str | None
    system: str | None
    """None for a change that was made outside any system."""
    within: str | None
    """The script, observer or one-off system that ran as a part of it, if one did the writing."""
    file: str
    """With `line`, where the script's hook, or else the system, begins. Empty without either."""
    line: int
    through_commands: bool
    kind: str
    """One of "changed", "equal" (written, to the same values), "inserted" and "removed"."""
    old: dict[str, Any]
    new: dict[str, Any]
    """Both have the fields that differ."""

    def __str__(self) -> str:
        place = f" ({Path(self.file).name}:{self.line})" if self.file else ""
        return f"{self.frame} {self.schedule or '-'} {self._writer()}{place}: {self._outcome()}"

    def _writer(self) -> str:
        names = [each for each in (self.within, self.system) if each] or ["outside any system"]
        return " in ".join(names) + ", through commands" * self.through_commands

    def _outcome(self) -> str:
        fields = ", ".join(
            name + " " + " -> ".join(_brief(at[name]) for at in (self.old, self.new) if name in at)
            for name in {**self.old, **self.new}
        )
        if self.kind in ("inserted", "removed"):
            return f"{self.kind} ({fields})" if fields else self.kind
        return fields or "wrote equal values"


def _brief(value: Any) -> str:
    return f"{value:.7g}" if isinstance(value, float) else " ".join(_BRIEF.repr(value).split())


@external
class WriteLog(Log):
    """Watches a component of an entity, or a resource, from now on. It keeps the last `frames`."""

    @overload
    def __init__(self, app: App, resource: type, /, *, frames: int = 120) -> None: ...
    @overload
    def __init__(
        self, app: App, entity: EntityLike, component: type[Component], /, *, frames: int = 120
    ) -> None: ...
    def __init__(self, app: App, subject: Any, kind: Any = None, /, *, frames: int = 120) -> None:
        self._follower: _Witness = _Witness("WriteLog", app, frames)
        self._follower.watch(_checked_subject(app.world, subject, kind))

    @property
    def writes(self) -> list[Write]:
        """In the order in which they happened."""
        witness = self._follower
        if witness.is_attached and not witness.app._root()._is_updating:
            witness.between_frames()
        return list(witness.writes)

    def __str__(self) -> str:
        return "\n".join(map(str, self.writes)) or "Nothing has written it."


def _checked_subject(world: World, subject: Any, kind: Any) -> Subject:
    world._check_idle()
    if kind is None:
        if isinstance(subject, Entity | int) or (
            isinstance(subject, type) and issubclass(subject, Component)
        ):
            raise TypeError("To watch a component, write WriteLog(app, entity, Component).")
        return Subject(world, None, world._slot_for(subject).kind)
    if not (isinstance(kind, type) and issubclass(kind, Component)):
        advice = "For a resource, write WriteLog(app, Resource)."
        raise mistakes.wrong_type("WriteLog", "the class of a component", kind, advice)
    world.is_alive(subject)  # It refuses what is no entity.
    return Subject(world, Entity(subject), kind)


class _Witness(Follower):
    """Looks at the subject whenever the one who could be writing it changes."""

    def watch(self, subject: Subject) -> None:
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
        self.app._root()._before_update.append(self.between_frames)
        self.world._after_reload.append(self._reload)
        _Markers.of(self.world).add(self)

    def detach(self) -> None:
        super().detach()
        self.app._root()._before_update.remove(self.between_frames)
        self.world._after_reload.remove(self._reload)
        _Markers.of(self.world).remove(self)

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

    def _reload(self, replaced: Mapping[type, type]) -> None:
        if (kind := replaced.get(self._subject.kind)) is not None:
            self._subject = Subject(self.world, self._subject.entity, kind)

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
        system = Origin("") if task is None else origin_of(task.owner)
        _, file, line = self._script(within, schedule) or system
        who = schedule, system.name or None, within, file, line, commander is not None
        self.writes += (Write(self.frame, *who, *found),)

    def _script(self, name: str | None, schedule: str | None) -> Origin | None:
        scripts: WorldScripts | None = self.world._extensions.get(WorldScripts)
        for cls, roster in scripts._rosters.items() if scripts and name else ():
            if cls.__name__ == name:
                hooks = [
                    roster.hooks[each] for each in (_HOOKS.get(schedule or "", "start"), "start")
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
        self._witnesses: list[_Witness] = []

    @staticmethod
    def of(world: World) -> "_Markers":
        return world._marker if isinstance(world._marker, _Markers) else _Markers(world)

    def add(self, witness: _Witness) -> None:
        self._witnesses.append(witness)
        self._world._marker = self

    def remove(self, witness: _Witness) -> None:
        self._witnesses = [each for each in self._witnesses if each is not witness]
        if not self._witnesses:
            self._world._marker = self._marker

    @contextlib.contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        witnesses = tuple(self._witnesses)
        for witness in witnesses:
            witness.enter(name)
        try:
            with self._marker(name):
                yield
        finally:
            for witness in witnesses:
                witness.leave()
