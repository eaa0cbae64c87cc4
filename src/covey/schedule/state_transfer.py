"""Passing a system's state on to the system that replaces it, after a reload or a scene change."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeVar

from covey.ecs.system import SystemRunner
from covey.schedule.entry import Condition, SystemEntry

T = TypeVar("T")


def paired(old: Iterable[tuple[str, T]], new: Iterable[tuple[str, T]]) -> Iterator[tuple[T, T]]:
    """The first of a name goes with the first of that name, and so on."""
    waiting: dict[str, list[T]] = defaultdict(list)
    for name, each in old:
        waiting[name].append(each)
    for name, each in new:
        if waiting[name]:
            yield waiting[name].pop(0), each


def paired_entries(
    old: Iterable[SystemEntry], new: Iterable[SystemEntry]
) -> list[tuple[SystemEntry, SystemEntry]]:
    return list(paired(((e.name, e) for e in old), ((e.name, e) for e in new)))


def hand_down(pairs: Iterable[tuple[SystemEntry, SystemEntry]]) -> set[SystemRunner]:
    """Returns the runners that have got an heir."""
    given: set[SystemRunner] = set()
    for old, new in pairs:
        if new.system is not None:
            _give(old, new, given)
        hand_down_conditions(old.own_conditions, new.own_conditions, given)
    return given


def hand_down_conditions(
    old: list[Condition], new: list[Condition], given: set[SystemRunner]
) -> None:
    for pair in paired(((c.system.name, c) for c in old), ((c.system.name, c) for c in new)):
        _give(*pair, given)


def runners_of(entries: Iterable[SystemEntry]) -> list[SystemRunner]:
    found: list[SystemRunner | None] = []
    for entry in entries:
        found += [each.runner or each.earlier for each in entry.own_conditions]
        found.append(entry.runner or entry.earlier)
    return [runner for runner in dict.fromkeys(found) if runner is not None]


def _give(
    old: SystemEntry | Condition, new: SystemEntry | Condition, given: set[SystemRunner]
) -> None:
    """Several systems may share a condition, or have ceased to."""
    runner = old.runner or old.earlier
    if runner is not None and runner not in given and new.earlier is None:
        new.earlier = runner
        given.add(runner)
