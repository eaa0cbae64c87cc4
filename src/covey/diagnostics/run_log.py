"""Why did this system not run?"""

import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from covey import App, OnEnter, OnExit, OnTransition, ScheduleError, Startup, SystemSet, external
from covey.diagnostics.following import Follower, Log
from covey.plugin.frames import frame_status
from covey.render import Extract
from covey.tooling.schedules import (
    STEP,
    STRIKES,
    ScheduledSystems,
    ScheduleLabel,
    SystemEntry,
    key_of,
)
from covey.tooling.systems import Task, name_of_system
from covey.tooling.world import mistakes

_STATE_NEWS = {
    OnEnter: "the state was not entered",
    OnExit: "the state was not left",
    OnTransition: "the state did not change in that way",
}


@dataclass(frozen=True)
class Run:
    """What became of one system in one frame."""

    frame: int
    schedule: str
    system: str
    times: int
    """How often it ran. In FixedUpdate it can be more than once."""
    reason: str | None
    """Why it did not run, if `times` is 0."""
    error: Exception | None
    """What it raised, or its commands or its condition did."""

    def __str__(self) -> str:
        return f"{self.frame} {self.schedule} {self.system}: {self._outcome()}"

    def _outcome(self) -> str:
        ran = "ran" if self.times == 1 else f"ran {self.times} times"
        text = ran if self.times else f"did not run, as {self.reason}"
        error = self.error
        return text if error is None else f"{text} ({type(error).__name__}: {error})"


@external
class RunLog(Log):
    """A log of whether each system runs, from now on. It keeps the last `frames`."""

    def __init__(self, app: App, *, frames: int = 120) -> None:
        self._follower: _Roll = _Roll(app, frames)

    def of(self, system: Any) -> list[Run]:
        """Return a system's Run for each frame and each addition. A name or a set will do too."""
        schedules = self._follower.app._schedules.by_label.values()
        entries = [(each.label, entry) for each in schedules for entry in each.entries]
        if isinstance(system, str):
            found = [pair for pair in entries if pair[1].name == system]
        else:
            found = [pair for pair in entries if key_of(system) in pair[1].keys()]  # noqa: SIM118
        if not found:
            name = system if isinstance(system, str) else name_of_system(system)
            hint = mistakes.did_you_mean(name, [entry.name for _, entry in entries])
            raise ScheduleError(f"{name} is not a system of this app.{hint}")
        runs = itertools.chain.from_iterable(self._follower.runs_of(*pair) for pair in found)
        return sorted(runs, key=lambda run: run.frame)


class _Outcome(NamedTuple):
    times: int = 0
    reason: str | None = None
    error: Exception | None = None


_NOTHING, _RAN_ONCE = _Outcome(), _Outcome(1)
_Frames: TypeAlias = dict[int, dict[ScheduleLabel, dict[SystemEntry, _Outcome]]]


class _Roll(Follower):
    def __init__(self, app: App, frames: int) -> None:
        super().__init__("RunLog", app, frames)
        self._noted: _Frames = {}
        self._first = self._next_frame()
        self._last: int | None = None  # once it has been closed
        self._running: list[tuple[ScheduledSystems, dict[SystemEntry, _Outcome]]] = []
        self.attach()

    def detach(self) -> None:
        super().detach()
        self._last = self.frame

    def runs_of(self, label: ScheduleLabel, entry: SystemEntry) -> list[Run]:
        runs, last = [], self.frame if self._last is None else self._last
        now = set(self.app._schedules.by_label[label].entries)  # A reload replaces entries.
        for frame in range(max(self._first, last - self.frames + 1), last + 1):
            outcomes = self._noted.get(frame, {}).get(label)
            if outcomes is not None:
                # It is None before the system was added, and before its turn.
                earlier = (o for e, o in outcomes.items() if e.name == entry.name and e not in now)
                outcome = outcomes.get(entry) or next(earlier, None)
            elif frame == 0 or (frame == last and self.app._root()._is_updating):
                outcome = None  # Its schedule may yet come.
            else:
                outcome = _Outcome(0, self._why_no_schedule(label))
            if outcome is not None:
                runs.append(Run(frame, repr(label), entry.name, *outcome))
        return runs

    def begin(self, schedule: ScheduledSystems) -> None:
        frame = self.frame
        if frame not in self._noted:
            self._noted = {n: each for n, each in self._noted.items() if n > frame - self.frames}
        # Snapshots share what has been noted, so it is replaced and not changed.
        of_frame = self._noted[frame] = dict(self._noted.get(frame, {}))
        is_redrawn = schedule.label == Extract
        of_frame[schedule.label] = {} if is_redrawn else dict(of_frame.get(schedule.label, {}))
        self._running.append((schedule, of_frame[schedule.label]))

    def before(self, task: Task) -> None:
        if task.is_gate:
            return
        schedule, outcomes = self._running[-1]
        earlier = outcomes.get(task.owner, _NOTHING)
        if not (task.is_due or earlier.times):
            outcomes[task.owner] = earlier._replace(reason=self._why_not(task, schedule))

    def after(self, task: Task) -> None:
        if task.has_run and not task.is_gate:
            outcomes = self._running[-1][1]
            times, _, error = earlier = outcomes.get(task.owner, _NOTHING)
            is_first = earlier is _NOTHING
            outcomes[task.owner] = _RAN_ONCE if is_first else _Outcome(times + 1, None, error)

    def end(self, schedule: ScheduledSystems, failures: list[tuple[Task, Exception]]) -> None:
        outcomes = self._running.pop()[1]
        for task, error in failures:
            for entry, outcome in outcomes.items():
                if task.owner in (entry, *entry.conditions) and outcome.error is None:
                    outcomes[entry] = outcome._replace(error=error)

    def capture(self) -> tuple[_Frames, int]:
        return dict(self._noted), self._first

    def rewind(self, captured: tuple[_Frames, int] | None) -> None:
        noted, self._first = captured or ({}, self._next_frame())
        self._noted = dict(noted)

    def _next_frame(self) -> int:
        """What runs before the first frame, as Startup does, is in frame 0."""
        return self.frame + 1 if frame_status(self.app).has_started else 0

    def _why_not(self, task: Task, schedule: ScheduledSystems) -> str:
        entry, schedules = task.owner, self.app._schedules
        if task.enabled:
            gate = next(each for each in task.gates if not each.answer)
            news = "failed" if gate.has_failed else "was false"
            if gate.owner.is_halted:
                news = f"failed {STRIKES} times in a row, and is disabled"
            return f"its condition {gate.owner.system.name} {news}"
        if entry.failed_to_start:
            return "it failed to start"
        if entry.is_halted:
            return f"it failed {STRIKES} times in a row, and is disabled"
        for key in filter(schedules.switches.disabled().__contains__, entry.keys()):
            return f"set_enabled has switched {key if isinstance(key, SystemSet) else 'it'} off"
        if schedules.mode not in entry.runs_in(schedule._default_modes):
            return f"it is not for Mode.{schedules.mode.name}"
        return "it was removed, or switched on only during the schedule"

    def _why_no_schedule(self, label: ScheduleLabel) -> str:
        if label in STEP:
            return "no fixed step was due"
        if label == Startup:
            return "Startup comes only before the first frame"
        if label == Extract:
            return "nothing was drawn"
        if label in self.app._schedules.phases:
            return f"the frame did not get to {label!r}"
        return _STATE_NEWS.get(type(label), f"nothing ran the schedule {label!r}")
