"""What `covey graph` shows of an app, in any format. Finding it out runs and compiles nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

from covey import App
from covey.tooling.schedules import SchedulePlan


@dataclass(frozen=True)
class OutlineStep:
    number: int
    """Its place in the linear order, from 1."""
    name: str
    conditions: list[str]
    queues_commands: bool


@dataclass(frozen=True)
class SystemPair:
    earlier: OutlineStep
    later: OutlineStep
    reason: str

    @property
    def numbers(self) -> tuple[int, int]:
        return self.earlier.number, self.later.number


@dataclass(frozen=True)
class ScheduleOutline:
    """One schedule. Each stage in which commands are queued ends with a sync point."""

    title: str
    stages: list[list[OutlineStep]]
    edges: list[SystemPair]
    ambiguities: list[SystemPair]


def outlines_of(app: App, owner: str = "") -> Iterator[ScheduleOutline]:
    for plan in app._schedules.plans():
        yield _outline(plan, f"{owner}{plan.label!r}")
    for name in app._sub_apps:
        yield from outlines_of(app.sub_app(name), f"{owner}{name} / ")


def _outline(plan: SchedulePlan, title: str) -> ScheduleOutline:
    steps = {}
    for number, system in enumerate(plan.ordering.linear, 1):
        entry = plan.entries[system]
        name = f"{entry.name}, which is empty" if entry.added is None else entry.name
        conditions = [each.system.name for each in entry.conditions]
        steps[system] = OutlineStep(number, name, conditions, entry.queues_commands)
    return ScheduleOutline(
        title,
        [[steps[system] for system in stage] for stage in plan.stages],
        [
            SystemPair(steps[earlier], steps[later], reason)
            for earlier, later, reason in plan.edges()
        ],
        [
            SystemPair(steps[earlier], steps[later], f"they conflict over {', '.join(over)}")
            for earlier, later, over in plan.ambiguous_pairs()
        ],
    )
