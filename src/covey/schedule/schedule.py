"""A schedule: systems, the rules for their order, and the executor built from both."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from covey.ecs._core import Executor, Gate, Runner, Task, flattened
from covey.ecs.access import Conflicts
from covey.ecs.errors import ScheduleError
from covey.ecs.system import SystemFunction, name_of_system
from covey.ecs.world import World
from covey.schedule.labels import FixedUpdate, ScheduleLabel
from covey.schedule.ordering import linear_order, stages


@dataclass(frozen=True)
class Chain:
    links: tuple["Systems", ...]


Systems: TypeAlias = Callable[..., Any] | Chain | tuple["Systems", ...]


def chain(*systems: Systems) -> Chain:
    """Run these one after another, each seeing the commands of those before it.

    A tuple among them is one link, whose members have no order among themselves.
    """
    return Chain(systems)


@dataclass(eq=False)
class _Condition:
    system: SystemFunction
    gate: Gate | None = None


@dataclass(eq=False)
class _Entry:
    system: SystemFunction
    conditions: list[_Condition]
    before: list[Any]
    after: list[Any]
    chained_to: list["_Entry"] = field(default_factory=list)
    runner: Runner | None = None


class Schedule:
    def __init__(self, label: ScheduleLabel, world: World) -> None:
        self.label = label
        self._world = world
        self._entries: list[_Entry] = []
        self._executor: Executor | None = None
        self._tasks: dict[_Entry, Task] = {}

    @property
    def is_empty(self) -> bool:
        return not self._entries

    def add(self, systems: Systems, *, before: Any, after: Any, run_if: Any) -> None:
        """Add all of these systems, or none if one is faulty."""
        conditions = [_Condition(SystemFunction(c, is_condition=True)) for c in _listed(run_if)]
        later, earlier = (list(_functions(_listed(option))) for option in (before, after))

        def entries_of(item: Systems) -> list[_Entry]:
            if isinstance(item, Chain):
                links = [link for link in map(entries_of, item.links) if link]
                for link, next_link in itertools.pairwise(links):
                    for entry in link:
                        entry.chained_to += next_link
                return [entry for link in links for entry in link]
            if isinstance(item, (tuple, list)):
                return [entry for inner in item for entry in entries_of(inner)]
            return [_Entry(SystemFunction(item), conditions, later, earlier)]

        self._entries += entries_of(systems)
        self._executor = None

    def bind(self) -> None:
        """Give each new system its arguments. From here on, it misses no change or event."""
        for entry in self._entries:
            if entry.runner is not None:
                continue
            for condition in entry.conditions:
                condition.gate = condition.gate or Gate(condition.system.bind(self._world))
            entry.runner = entry.system.bind(self._world)
            if self.label is FixedUpdate:
                for system in (entry.system, *(each.system for each in entry.conditions)):
                    for queue in system.queues_read(self._world):
                        queue.read_in_steps = True

    def build(self) -> Executor:
        """Work out the order, and compile what is to be compiled."""
        if self._executor is None:
            self.bind()
            self._executor = self._new_executor()
        return self._executor

    def _new_executor(self) -> Executor:
        entries = self._entries
        edges = self._edges()
        order = linear_order(edges, [entry.system.name for entry in entries], repr(self.label))
        queues_commands = [entry.system.queues_commands for entry in entries]
        tasks = {system: self._new_task(at, entries[system]) for at, system in enumerate(order)}
        cut = stages(order, edges, queues_commands)
        for stage in cut:
            conflicts, members = Conflicts(), set(stage)
            for system in stage:
                systems = (entries[system].system, *(c.system for c in entries[system].conditions))
                for earlier in conflicts.add(system, [c for s in systems for c in s.claims()]):
                    tasks[earlier].precede(tasks[system])
                for later in members.intersection(edges[system]):
                    tasks[system].precede(tasks[later])
        gates = dict.fromkeys(each.gate for entry in entries for each in entry.conditions)
        return Executor([[tasks[system] for system in stage] for stage in cut], list(gates))

    def _new_task(self, position: int, entry: _Entry) -> Task:
        assert entry.runner is not None
        gates = [each.gate for each in entry.conditions if each.gate is not None]
        for runner in (entry.runner, *(gate.runner for gate in gates)):
            runner.make_ready()
        task = Task(position, entry.runner, gates)
        if old := self._tasks.get(entry):
            task.enabled, task.failures = old.enabled, old.failures
        self._tasks[entry] = task
        return task

    def _edges(self) -> list[dict[int, str]]:
        position = {entry: at for at, entry in enumerate(self._entries)}
        added_as: dict[Any, list[int]] = defaultdict(list)
        for entry, at in position.items():
            added_as[_identity(entry.system.function)].append(at)
        edges: list[dict[int, str]] = [{} for _ in self._entries]
        for entry, at in position.items():
            for later in entry.chained_to:
                edges[at][position[later]] = "they are in that order in a chain"
            for target in entry.before:
                for other in added_as[_identity(target)]:
                    edges[at][other] = f"{entry.system.name} has before={name_of_system(target)}"
            for target in entry.after:
                for other in added_as[_identity(target)]:
                    edges[other][at] = f"{entry.system.name} has after={name_of_system(target)}"
        return edges


def _identity(function: Any) -> Any:
    """What a rule knows a system by. Bound methods are equal without being the same object."""
    return function if isinstance(function, Hashable) else id(function)


def _listed(option: Any) -> list[Any]:
    return (
        [] if option is None else flattened(tuple(option) if isinstance(option, list) else option)
    )


def _functions(targets: list[Any]) -> Iterator[Any]:
    for target in targets:
        if isinstance(target, Chain):
            yield from _functions(flattened(target.links))
        elif callable(target):
            yield target
        else:
            raise ScheduleError(f"before and after take systems, and {target!r} is not one.")
