"""What `covey graph` shows of an app, in any format. Finding it out runs and compiles nothing."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass

from covey import App
from covey.schedule.plan import Plan


@dataclass(frozen=True)
class Step:
    number: int
    """Its place in the linear order, from 1."""
    name: str
    conditions: list[str]
    queues_commands: bool


@dataclass(frozen=True)
class Pair:
    earlier: Step
    later: Step
    reason: str

    @property
    def numbers(self) -> tuple[int, int]:
        return self.earlier.number, self.later.number


@dataclass(frozen=True)
class Outline:
    """One schedule. Each stage in which commands are queued ends with a sync point."""

    title: str
    stages: list[list[Step]]
    edges: list[Pair]
    ambiguities: list[Pair]


def outlines_of(app: App, owner: str = "") -> Iterator[Outline]:
    for plan in app._schedules.plans():
        yield _outline(plan, f"{owner}{plan.label!r}")
    for name in app._sub_apps:
        yield from outlines_of(app.sub_app(name), f"{owner}{name} / ")


def _outline(plan: Plan, title: str) -> Outline:
    steps = {}
    for number, system in enumerate(plan.ordering.linear, 1):
        entry = plan.entries[system]
        name = f"{entry.name}, which is empty" if entry.added is None else entry.name
        conditions = [each.system.name for each in entry.conditions]
        steps[system] = Step(number, name, conditions, entry.queues_commands)
    return Outline(
        title,
        [[steps[system] for system in stage] for stage in plan.stages],
        [Pair(steps[earlier], steps[later], reason) for earlier, later, reason in plan.edges()],
        [
            Pair(
                steps[int(each.first)],
                steps[int(each.second)],
                f"they conflict over {', '.join(each.over)}",
            )
            for each in _named_by_position(plan).ambiguities()
        ],
    )


def _named_by_position(plan: Plan) -> Plan:
    """An Ambiguity knows its systems only by name, and two systems may share one."""
    renamed = copy.copy(plan)
    renamed.entries = [copy.copy(entry) for entry in plan.entries]
    for position, entry in enumerate(renamed.entries):
        entry.name = str(position)
    return renamed
