"""The containers and dataclasses that a game has taken from native fields, and keeps.

Such a *part* stays one of its field through a restore, a save and a clone, as a reference stays one
to its component. So a coroutine may wait in the middle of its work on a list.
"""

import copy
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from typing import Any, NamedTuple

from covey.ecs._core import Record, Storage, held_mirrors, revive, tie_nodes
from covey.ecs.errors import CoveyError
from covey.ecs.heap._runtime import (
    FieldCounter,
    FieldDefaultDict,
    FieldDeque,
    FieldDict,
    FieldFrozenSet,
    FieldInstance,
    FieldList,
    FieldSet,
    mirror_of,
    untied_node,
)
from covey.reflect.copying import Copier
from covey.reflect.descriptor import DESCRIPTORS, Descriptor
from covey.reflect.plain import Encoder

PASSES_FOR: dict[type, type] = {
    FieldCounter: Counter,
    FieldDefaultDict: defaultdict,
    FieldDeque: deque,
    FieldDict: dict,
    FieldFrozenSet: frozenset,
    FieldList: list,
    FieldSet: set,
}


class PartDescriptor(Descriptor):
    """Files and digests have a part as a value of the class that it passes for."""

    may_be_provided = True

    def __init__(self, cls: Any) -> None:
        self.cls = PASSES_FOR.get(cls) or cls.__bases__[1]
        self._plain = DESCRIPTORS[self.cls]
        self._is_set = self.cls in (set, frozenset)
        self.is_container, self.is_in_scenes = self._plain.is_container, self._plain.is_in_scenes
        self.has_identity, self.prefix = self._plain.has_identity, self._plain.prefix

    @classmethod
    def describes(cls, kind: type) -> bool:
        return kind in PASSES_FOR or (issubclass(kind, FieldInstance) and kind is not FieldInstance)

    def copy(self, value: Any, copier: Copier) -> Any:
        if copier.keeps_views and record_of(value) is not None:
            return copier.keep(value)
        if self._is_set:
            return type(value)(copier.whole_parts(list(value)))
        return copier.part(copy.copy(value))

    def split(self, value: Any) -> Any:
        return self.cls(value) if self._is_set else self._plain.split(copy.copy(value))

    def contents(self, value: Any) -> Any:
        return self._plain.contents(self.cls(value) if self._is_set else copy.copy(value))

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        if self._is_set and not encoder.uses_hints:
            return encoder.items(value, [Any] * len(value))
        return self._plain.write(value if self._is_set else copy.copy(value), hint, encoder)


def record_of(part: Any) -> Record | None:
    """The component or resource of a world that has this value in a native field."""
    mirror = mirror_of(part)
    return None if mirror is None else mirror.place()[0]


class Place(NamedTuple):
    record: Any
    field: str
    position: int
    """Among the parts of the field, where each comes before those in it."""


class Places:
    """Finds where parts are, while no field changes."""

    def __init__(self) -> None:
        self._positions: dict[Any, dict[int, int]] = {}

    def of(self, part: Any) -> Place | None:
        if record_of(part) is None:
            return None
        mirror = mirror_of(part)
        if mirror not in self._positions:
            self._positions[mirror] = {id(n): at for at, n in enumerate(mirror.nodes_in_order())}
        position = self._positions[mirror].get(id(part))
        record, name = mirror.place()
        return None if position is None else Place(record, name, position)


class Ties:
    """Parts that are to take their places, once the fields have their values."""

    def __init__(self) -> None:
        self._waiting: list[tuple[Any, str, dict[int, Any]]] = []

    @classmethod
    def held_in(cls, world: Storage) -> "Ties":
        """All that the game holds now. This also brings every cell of the world in step."""
        ties = cls()
        ties._waiting = [
            (r, name, dict(enumerate(nodes))) for r, name, nodes in held_mirrors(world)
        ]
        return ties

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def __covey_clone__(self, cloner: Any) -> "Ties":
        twin = Ties()
        twin._waiting = cloner.part(self._waiting)
        return twin

    def follow(self, successor_of: Callable[[Any], Any]) -> "Ties":
        """The same parts, for the records that have replaced theirs."""
        ties = Ties()
        ties._waiting = [
            (successor_of(r), name, parts) for r, name, parts in self._waiting if r is not None
        ]
        return ties

    def add(self, place: Place, contents: Any) -> Any:
        """Return a part for that place. It has these contents until it gets there."""
        part = untied_node(contents)
        self._waiting.append((place.record, place.field, {place.position: part}))
        return part

    def tie(self, world: Storage | None) -> None:
        """A part whose place is not there goes on as a value of its own."""
        for record, name, parts in self._waiting:
            if isinstance(record, Record):
                if world is not None:
                    revive(record, world)
                try:
                    tie_nodes(record, name, parts)
                except CoveyError:  # Its entity has gone.
                    continue
