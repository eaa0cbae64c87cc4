"""From a plan to the executor's graph of tasks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from covey.ecs._core import Executor, Runner, Segment, Task, ThreadPool
from covey.ecs.access import Claim, Conflicts
from covey.ecs.world import World
from covey.schedule.conditions import is_pure
from covey.schedule.entry import Condition, SystemEntry
from covey.schedule.fusion import fuse_neighbours
from covey.schedule.plan import SchedulePlan
from covey.schedule.rules import bits

_MOST_EDGES_WITHOUT_MEETING = 4


@dataclass
class _OpenSegment:
    """A segment that is being filled."""

    tasks: list[Task] = field(default_factory=list)
    conflicts: Conflicts = field(default_factory=Conflicts)
    of_system: dict[int, Task] = field(default_factory=dict)
    of_mask: dict[int, list[Task]] = field(default_factory=dict)
    last_on_caller: Task | None = None
    is_closed: bool = False


class TaskGraph:
    """Builds the tasks of a plan. Each waits for its predecessors and its earlier conflicts.

    Interpreted systems also keep their linear order among themselves, as they may share what no
    parameter declares. A condition is a task of its own, just before the first system that has it.
    """

    def __init__(
        self, plan: SchedulePlan, world: World, thread_pool: ThreadPool, failures: Mapping[Any, int]
    ) -> None:
        self.tasks: dict[SystemEntry | Condition, Task] = {}
        self._plan = plan
        self._count = 0
        self._segments: list[_OpenSegment] = []
        stages = []
        for stage in plan.stages:
            self._segments = [_OpenSegment()]
            for system in stage:
                self._add_system(system)
            stages.append([Segment(world, thread_pool, d.tasks) for d in self._segments if d.tasks])
        for segment in (segment for stage in stages for segment in stage):
            fuse_neighbours(segment)
        for owner, task in self.tasks.items():
            task.failures = failures.get(owner, 0)
        self.executor = Executor(world, stages)

    def _add_system(self, system: int) -> None:
        entry = self._plan.entries[system]
        for condition in entry.conditions:
            if condition not in self.tasks:
                self._add(condition, system, condition.runner, condition.system.claims(), [])
        gates = [self.tasks[condition] for condition in entry.conditions]
        self._add(entry, system, entry.runner, entry.claims(), gates)
        self._segments[-1].of_system[system] = self.tasks[entry]

    def _add(
        self,
        owner: SystemEntry | Condition,
        system: int,
        runner: Runner | None,
        claims: list[Claim],
        gates: list[Task],
    ) -> None:
        is_exclusive = any(claim.role == "world" and claim.writes for claim in claims)
        if self._segments[-1].is_closed or is_exclusive:
            self._segments.append(_OpenSegment(is_closed=is_exclusive))
        segment = self._segments[-1]
        waits = [*self._predecessors(segment, system)]
        waits += [
            segment.tasks[each]
            for each in sorted(segment.conflicts.add(len(segment.tasks), claims))
        ]
        waits += [
            gate for gate in gates if segment.tasks and gate.position >= segment.tasks[0].position
        ]
        is_gate = isinstance(owner, Condition)
        may_leave = (
            isinstance(owner, SystemEntry) and owner.setting("threaded", False) and not is_exclusive
        )
        on_caller = runner is not None and not runner.is_native and not may_leave
        keeps_order = on_caller and not (
            isinstance(owner, Condition) and is_pure(owner.system.function)
        )
        if keeps_order and segment.last_on_caller is not None:
            waits.append(segment.last_on_caller)
        task = self.tasks[owner] = self._append(
            segment, owner, runner, gates, waits, is_gate, on_caller
        )
        task.claims, task.keeps_order = claims, keeps_order
        if keeps_order:
            segment.last_on_caller = task

    def _predecessors(self, segment: _OpenSegment, system: int) -> list[Task]:
        """Where many follow many, their edges meet in one point, so that they do not multiply."""
        mask = self._plan.ordering.direct[system]
        if mask not in segment.of_mask:
            earlier = [segment.of_system[each] for each in bits(mask) if each in segment.of_system]
            if len(earlier) > _MOST_EDGES_WITHOUT_MEETING:
                earlier = [self._append(segment, None, None, [], earlier, False, False)]
            segment.of_mask[mask] = earlier
        return segment.of_mask[mask]

    def _append(
        self,
        segment: _OpenSegment,
        owner: SystemEntry | Condition | None,
        runner: Runner | None,
        gates: list[Task],
        waits: list[Task],
        is_gate: bool,
        on_caller: bool,
    ) -> Task:
        waits = list(dict.fromkeys(waits))
        segment.tasks.append(Task(owner, self._count, runner, gates, waits, is_gate, on_caller))
        self._count += 1
        return segment.tasks[-1]
