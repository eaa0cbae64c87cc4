"""Deciding whether a system's access beyond its parameters could race with another system."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Final, Literal, TypeAlias

from covey.ecs import mistakes
from covey.ecs.access import Claim
from covey.ecs.entity import Entity
from covey.ecs.query_spec import is_sparse

if TYPE_CHECKING:
    from covey.ecs._core import Storage, Task

Refusal: TypeAlias = Callable[[], Exception]
"""What makes the error for a use that could race."""
WAIT: Final = "wait"
Verdict: TypeAlias = Refusal | Literal["wait"] | None
"""Whether a use is refused, has to wait for all earlier systems, or can go ahead."""


class ConcurrentClaims:
    """The claims of the tasks that could run at the same time as one task of a shared segment.

    A task can wait for an earlier one. A later one may have run already, so that is an error.
    """

    def __init__(self, task: Task) -> None:
        self._position = task.position
        self._own = list(_claims_of(task))
        self._others: dict[Any, list[tuple[Claim, Task]]] = defaultdict(list)
        self._follows_function = False  # which may use the same thing, and not declare it either
        for other in _unordered_with(task):
            if other.runner is not None and (other.may_leave or task.may_leave):
                is_earlier = other.position < task.position
                self._follows_function |= is_earlier and not other.runner.is_native
                for claim in _claims_of(other):
                    self._others[claim.kind].append((claim, other))

    def of_events(self, kind: Any) -> Verdict:
        return self._judge(Claim("event", kind, False))

    def of_resource(self, kind: Any, writes: bool) -> Verdict:
        return self._judge(Claim("resource", kind, writes))

    def of_query(self, kind: Any, present: frozenset[Any], absent: frozenset[Any]) -> Verdict:
        return self._judge(Claim("component", kind, False, present, absent))

    def of_table(self, kind: Any, writes: bool, types: frozenset[Any]) -> Verdict:
        """Judge a whole table, which says nothing of sparse components, or a whole sparse set."""
        known = frozenset() if is_sparse(kind) else self._filters(kind)
        absent = frozenset(each for each in known - types if not is_sparse(each))
        return self._judge(Claim("component", kind, writes, types, absent))

    def of_entity(self, kind: Any, writes: bool, world: Storage, entity: Entity) -> Verdict:
        filters = self._filters(kind)
        present = frozenset(each for each in filters if world._has(entity, each))
        return self._judge(Claim("component", kind, writes, present, filters - present))

    def _filters(self, kind: Any) -> frozenset[Any]:
        claims = [*self._own, *(claim for claim, _ in self._others[kind])]
        return frozenset(each for claim in claims for each in claim.present | claim.absent)

    def _judge(self, use: Claim) -> Verdict:
        competitors = [task for claim, task in self._others[use.kind] if use.conflicts_with(claim)]
        for competitor in competitors:
            if competitor.position > self._position and competitor.runner is not None:
                name = competitor.runner.cursor.name
                return partial(mistakes.would_race, use.kind, use.role, use.writes, name)
        is_declared = any(claim.covers(use) for claim in self._own)
        return WAIT if competitors or (self._follows_function and not is_declared) else None


def contended_types(tasks: list[Task]) -> set[Any]:
    """The component types that another thread may use while one of these tasks is in Python."""
    if all(task.runner is None or task.runner.is_native for task in tasks):
        return set()
    claims = (claim for task in tasks if task.may_leave for claim in task.claims)
    return {claim.kind for claim in claims if claim.role == "component"}


def _claims_of(task: Task) -> Iterator[Claim]:
    for claim in task.claims:
        # Setting a state changes nothing that can be read before the next frame.
        yield Claim("resource", claim.kind, False) if claim.role == "state" else claim


def _unordered_with(task: Task) -> list[Task]:
    """The tasks of its segment that no path of edges leads to or from."""
    tasks, earlier, later = task.segment.tasks, {task}, {task}
    for each in reversed(tasks):
        if each in earlier:
            earlier.update(each.waits_for)
    for each in tasks:
        if not later.isdisjoint(each.waits_for):
            later.add(each)
    return [each for each in tasks if each not in earlier and each not in later]
