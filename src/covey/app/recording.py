"""What a profiler has recorded. Times are nanoseconds, and thread 0 calls update()."""

from dataclasses import dataclass, field
from typing import NamedTuple

from covey.ecs._core import Task


class Marker(NamedTuple):
    name: str
    thread: int
    start: int
    end: int


class SystemRun(NamedTuple):
    name: str
    thread: int
    start: int
    end: int
    category: str  # "system"; "condition"; or "share", for help with another thread's loop


@dataclass(frozen=True)
class ScheduleRun:
    marker: Marker
    runs: list[SystemRun]
    longest_chain: list[SystemRun]
    """The runs that each had to wait for the one before, and together took longest."""


@dataclass
class ProfileRecording:
    frames: list[Marker] = field(default_factory=list)
    schedules: list[ScheduleRun] = field(default_factory=list)
    markers: list[Marker] = field(default_factory=list)
    counters: list[tuple[str, int, float]] = field(default_factory=list)

    def add_schedule(
        self, name: str, start: int, end: int, spans: list[tuple[Task, int, bool, int, int]]
    ) -> None:
        runs: list[SystemRun] = []
        of_task: dict[Task, SystemRun] = {}
        for task, thread, is_share, began, ended in spans:
            category = "share" if is_share else "condition" if task.is_gate else "system"
            runs.append(SystemRun(task.runner.cursor.name, thread, began, ended, category))
            if not is_share:
                of_task[task] = runs[-1]
        self.schedules.append(
            ScheduleRun(Marker(name, 0, start, end), runs, _longest_chain(of_task))
        )


def _longest_chain(runs: dict[Task, SystemRun]) -> list[SystemRun]:
    """Segments run one after another, so this is the longest path through each, joined."""
    chain: list[SystemRun] = []
    for segment in dict.fromkeys(task.segment for task in sorted(runs, key=lambda t: t.position)):
        length: dict[Task, int] = {}
        previous: dict[Task, Task | None] = {}
        for task in segment.tasks:
            before = previous[task] = max(task.waits_for, key=length.__getitem__, default=None)
            own = runs[task].end - runs[task].start if task in runs else 0
            length[task] = own + (0 if before is None else length[before])
        path: list[SystemRun] = []
        last: Task | None = max(length, key=length.__getitem__)
        while last is not None:
            path += [runs[last]] if last in runs else []
            last = previous[last]
        chain += reversed(path)
    return chain
