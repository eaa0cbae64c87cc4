"""Reading a world's rows from outside, without binding a query or touching a stamp."""

import enum
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from covey import World
from covey.tooling.world import (
    Clause,
    QuerySpec,
    Table,
    filled_parts,
    fresh_tick,
    is_sparse,
    tables_of,
)

Ids: TypeAlias = np.ndarray[Any, Any]

_IMMUTABLE = (str, bytes, int, float, tuple, frozenset, enum.Enum, type(None))


def joined(arrays: Iterable[Ids]) -> Ids:
    return np.concatenate([np.empty(0, np.int64), *arrays])


def is_surely_equal(old: object, new: object) -> bool:
    """Assigning the same list again is how one says that it has changed in place."""
    if type(old) is tuple and type(new) is tuple:
        return len(old) == len(new) and all(map(is_surely_equal, old, new))
    return isinstance(old, _IMMUTABLE) and type(old) is type(new) and (old is new or old == new)


class RowReader:
    def __init__(self, world: World) -> None:
        self._world = world
        self._tables: dict[Clause, list[Table]] = {}
        self._valid_for = 0, 0

    def holders_of(self, component: type) -> Ids:
        return joined(part.table.entities() for part in filled_parts(self._world, component))

    def matching(self, spec: QuerySpec) -> Ids:
        """The entities that it would match if all had changed. One may come more than once."""
        return joined(map(self._passing, spec.clauses))

    def _passing(self, clause: Clause) -> Ids:
        if self._valid_for != (now := (self._world.epoch, len(self._world._tables))):
            self._valid_for, self._tables = now, {}
        if clause not in self._tables:
            tests = [(c, test != "lacks") for test, c in clause if not is_sparse(c)]
            self._tables[clause] = [
                table
                for table in tables_of(self._world)
                if all((component in table.types) == has for component, has in tests)
            ]
        ids = joined(table.entities() for table in self._tables[clause] if len(table))
        for test, component in clause:
            if is_sparse(component):
                ids = ids[np.isin(ids, self.holders_of(component), invert=test == "lacks")]
        return ids


class WrittenRows(NamedTuple):
    equal: Ids
    changed: Ids
    ticks: Ids
    """Of the last write to each that has changed."""


class Writes:
    """Make one before a turn, of a type that has stamps, and ask it afterwards."""

    def __init__(self, world: World, rows: RowReader, component: type) -> None:
        self._world, self._epoch, self._tick = world, world.epoch, fresh_tick(world)
        leaves = range(len(vars(component)["__schema__"].leaves))
        self._copies = [
            (
                part,
                part.table.entities().copy(),
                [part.column(leaf).tobytes() for leaf in leaves],
                [column[:] for column in part.objects],
            )
            for part in filled_parts(world, component)
        ]

    def since(self) -> WrittenRows:
        """Rows that have moved meanwhile are left out."""
        equal, changed, ticks = [], [], []
        for part, old_ids, leaves, objects in self._copies:
            count = min(len(old_ids), len(part.table))
            stamps = part.stamps[0][:count]
            is_written = stamps >= self._tick
            if self._epoch != self._world.epoch or not is_written.any():
                continue
            ids = old_ids[:count]
            is_written &= ids == part.table.entities()[:count]
            is_equal = is_written.copy()
            for leaf, data in enumerate(leaves):
                if (column := part.column(leaf)).tobytes() != data:
                    is_equal &= np.frombuffer(data, column.dtype, count) == column[:count]
            for old, new in zip(objects, part.objects, strict=True):
                for row in np.flatnonzero(is_equal).tolist():
                    is_equal[row] = is_surely_equal(old[row], new[row])
            equal.append(ids[is_equal])
            changed.append(ids[is_written & ~is_equal])
            ticks.append(stamps[is_written & ~is_equal])
        return WrittenRows(joined(equal), joined(changed), joined(ticks))
