"""Watching a schedule run, one system at a time. The tools that explain a game are built on it."""

from collections.abc import Sequence

from covey.ecs._core import Task
from covey.schedule.schedule import ScheduledSystems


class Tracer:
    """The base class of tools that watch each run of a system. Put one in `Schedules.tracers`.

    Systems then run one at a time in their linear order, with the same results.

    In each call the world is idle, so a tracer can read it, draw it, or wait for the user. A task
    is a system or a condition, and its `owner` is the Entry or the Condition.
    """

    def begin(self, schedule: ScheduledSystems) -> None:
        """Schedules nest, when a system runs one."""

    def before(self, task: Task) -> None:
        """Also for one that will be skipped: see `task.is_due`."""

    def after(self, task: Task) -> None:
        """See `task.has_run`, `has_failed`, and for a condition `answer`."""

    def after_commands(self, task: Task) -> None:
        """At a sync point, this system's commands have just been applied."""

    def end(self, schedule: ScheduledSystems, failures: list[tuple[Task, Exception]]) -> None:
        """Also when the run is interrupted."""


class _All(Tracer):
    def __init__(self, tracers: Sequence[Tracer]) -> None:
        self._tracers = tracers

    def before(self, task: Task) -> None:
        for tracer in self._tracers:
            tracer.before(task)

    def after(self, task: Task) -> None:
        for tracer in self._tracers:
            tracer.after(task)

    def after_commands(self, task: Task) -> None:
        for tracer in self._tracers:
            tracer.after_commands(task)


def run_traced(
    schedule: ScheduledSystems, tracers: Sequence[Tracer]
) -> list[tuple[Task, Exception]]:
    assert schedule.executor is not None
    tracers = tuple(tracers)  # One that is added or removed meanwhile still sees whole schedules.
    failures: list[tuple[Task, Exception]] = []
    for tracer in tracers:
        tracer.begin(schedule)
    try:
        failures = schedule.executor.run(tracers[0] if len(tracers) == 1 else _All(tracers))
    finally:
        for tracer in tracers:
            tracer.end(schedule, failures)
    return failures
