"""The containers and dataclasses that a game has taken from native fields, and keeps.

Such a *part* stays one of its field through a restore, a save and a clone, as a reference stays one
to its component. So a coroutine may wait in the middle of its work on a list.
"""

import copy
import dataclasses
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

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
    """Describes a field's container to files and digests as the built-in class that it acts as."""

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


Path: TypeAlias = tuple[int | str, ...]
"""The way to a part, by positions and by the names of attributes. It outlasts edits of a class."""


def _parts_in(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if mirror_of(value) is not None:
        yield path, value
    steps: Iterable[tuple[int | str, Any]] = ()
    if isinstance(value, dict | list | deque | tuple):
        steps = enumerate(value.values() if isinstance(value, dict) else value)
    elif dataclasses.is_dataclass(value):  # A reload may have given the class a field.
        steps = [(f.name, getattr(value, f.name, None)) for f in dataclasses.fields(value)]
    for step, each in steps:
        if type(each) not in (int, float, str):
            yield from _parts_in(each, (*path, step))


class PartLocation(NamedTuple):
    record: Any
    field: str
    path: Path


class PartLocations:
    """Finds the field that holds each part. It is valid only while no field changes."""

    def __init__(self) -> None:
        self._places: dict[Any, dict[int, PartLocation]] = {}

    def of(self, part: Any) -> PartLocation | None:
        if record_of(part) is None:
            return None
        mirror = mirror_of(part)
        if mirror not in self._places:
            (record, name), parts = mirror.place(), _parts_in(mirror.value_in_step())
            self._places[mirror] = {
                id(each): PartLocation(record, name, path) for path, each in parts
            }
        return self._places[mirror].get(id(part))


class HeldParts:
    """All the parts that the game holds, which a restore puts back into their fields.

    Making it also brings every cell of the world in step.
    """

    def __init__(self, world: Storage) -> None:
        self._held = held_mirrors(world)

    def __bool__(self) -> bool:
        return bool(self._held)

    def __covey_clone__(self, cloner: Any) -> "HeldParts":
        twin = object.__new__(HeldParts)
        twin._held = cloner.part(self._held)
        return twin

    def tie(self, world: Storage) -> None:
        for record, name, parts in self._held:
            if record is not None:
                revive(record, world)
                with suppress(CoveyError):  # Its entity has gone.
                    tie_nodes(record, name, dict(enumerate(parts)))

    def release(self, is_leaving: Callable[[Record], bool]) -> "PendingParts":
        """Take the parts out of those records, and note where they were."""
        ties = PendingParts()
        for record, name, parts in self._held:
            if parts and record is not None and is_leaving(record):
                mirror = mirror_of(parts[0])
                for path, part in _parts_in(mirror.value_in_step()):
                    ties.expect(PartLocation(record, name, path), part)
                mirror.let_go()
        return ties


class PendingParts:
    """Parts that are to be put back into fields, once those fields have their values."""

    def __init__(self) -> None:
        self._waiting: dict[tuple[int, str], tuple[Any, str, dict[Path, Any]]] = {}

    def expect(self, place: PartLocation, part: Any) -> None:
        record, name, path = place
        self._waiting.setdefault((id(record), name), (record, name, {}))[2][path] = part

    def add(self, place: PartLocation, contents: Any) -> Any:
        """Return a part for that place. It has these contents until it gets there."""
        self.expect(place, part := untied_node(contents))
        return part

    def follow(self, successor_of: Callable[[Any, str], tuple[Any, str]]) -> "PendingParts":
        """The same parts, for the records and the fields that have replaced theirs."""
        ties = PendingParts()
        for record, name, parts in self._waiting.values():
            successor = successor_of(record, name)
            for path, part in parts.items():
                ties.expect(PartLocation(*successor, path), part)
        return ties

    def tie(self, world: Storage | None) -> list[tuple[Any, Any]]:
        """A part whose place is not there, or is for another class, goes on as a value of its own.

        Returns each of the latter, with the part that has its place.
        """
        mismatches = []
        waiting, self._waiting = self._waiting, {}
        for record, name, parts in waiting.values():
            if isinstance(record, Record):
                if world is not None:
                    revive(record, world)
                with suppress(CoveyError):  # Its entity has gone.
                    mismatches += _tie_by_paths(record, name, parts)
        return mismatches


def _tie_by_paths(record: Any, name: str, parts: dict[Path, Any]) -> list[tuple[Any, Any]]:
    field = record.__schema__.by_name.get(name)
    if field is None or field.cell is None:
        return []
    present = dict(_parts_in(getattr(record, name)))
    pairs = [(part, present[path]) for path, part in parts.items() if path in present]
    if pairs:
        nodes = mirror_of(pairs[0][1]).nodes_in_order()
        positions = {id(node): at for at, node in enumerate(nodes)}
        tie_nodes(record, name, {positions[id(node)]: part for part, node in pairs})
    return [(part, node) for part, node in pairs if type(part) is not type(node)]
