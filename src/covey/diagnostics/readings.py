"""Reading one component or resource again and again, to see what has happened to it."""

import copy
import dataclasses
import pickle
from collections.abc import Collection
from typing import Any, NamedTuple

from covey import Entity, Query, World
from covey.plugin import resource_slot, track_changes
from covey.tooling.values import Record, leaf_values, parts_of
from covey.tooling.world import Cursor, QuerySpec, is_newer


class Difference(NamedTuple):
    kind: str
    old: dict[str, Any]
    new: dict[str, Any]


class WatchedRecord:
    """Without an entity, it is a resource. Only the stamps tell of a write of equal values."""

    def __init__(self, world: World, entity: Entity | None, kind: type) -> None:
        self.entity, self.kind = entity, kind
        self._world = world
        self._cursor = Cursor(world, None)
        if entity is None:
            self._slot = resource_slot(world, kind)
        else:
            track_changes(world, kind)
            matcher = world._matcher_for(QuerySpec(kind, (), writable=False))
            self._query: Query[Any] = Query(matcher, self._cursor)
        self._values: dict[str, Any] | None = None
        self._prints: dict[str, object] = {}
        self._leaves: object = None
        self.catch_up()

    def catch_up(self) -> None:
        """Take it as it is now, with no news."""
        self._note(self._find())

    def difference(self) -> Difference | None:
        """What has happened since the last call."""
        found, old, prints = self._find(), self._values, self._prints
        if found is None and old is None:
            return None
        if found is not None and old is not None and not self._is_stamped(found, added=False):
            # The inside of an object, or a column that was kept, can change with no stamp.
            if self._leaves is not None and self._leaves == leaf_values(found):
                return None
            if prints == _prints_of(_fields_of(found)):
                return None
        is_added = found is not None and self._is_stamped(found, added=True)
        new = self._note(found)
        if new is None or old is None:
            return Difference("removed" if new is None else "inserted", old or {}, new or {})
        names = [n for n in {**old, **new} if prints.get(n) != self._prints.get(n)]
        was, now = ({n: each[n] for n in names if n in each} for each in (old, new))
        return Difference("inserted" if is_added else "changed" if names else "equal", was, now)

    def _find(self) -> Any:
        return self._slot.value if self.entity is None else self._query.get(self.entity)

    def _is_stamped(self, found: Any, *, added: bool) -> bool:
        if self.entity is None:
            return self._slot.marks[added] > self._cursor.marks[0]
        return is_newer(found, added)

    def _note(self, found: Any) -> dict[str, Any] | None:
        # Two systems' commands share a tick, so a new one tells the second write from the first.
        # Only the order of ticks decides anything.
        self._cursor.marks = self._world._tick, 0
        self._world._tick += 1
        fields = {} if found is None else _fields_of(found)
        self._values = None if found is None else {n: _kept(value) for n, value in fields.items()}
        self._prints = _prints_of(fields)
        is_native = isinstance(found, Record) and not found.__schema__.object_count  # type: ignore[attr-defined]
        self._leaves = leaf_values(found) if is_native else None
        return self._values


def _fields_of(value: Any) -> dict[str, Any]:
    is_plain = hasattr(value, "__dict__") and not isinstance(value, Collection)
    has_parts = is_plain or isinstance(value, Record) or dataclasses.is_dataclass(value)
    return parts_of(value) if has_parts else {"value": value}


def _prints_of(fields: dict[str, Any]) -> dict[str, object]:
    """`==` will not do: it fails on arrays, on NaN, and on a copy of an object that has none."""
    prints: dict[str, object] = {}
    for name, value in fields.items():
        try:
            prints[name] = pickle.dumps(value)
        except Exception:
            prints[name] = repr(value)
    return prints


def _kept(value: Any) -> Any:
    try:
        return copy.deepcopy(value)
    except Exception:
        return value
