"""Deep copies of the objects in a world. One Copier keeps what they share, shared."""

import copy
import enum
import types
from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any

import numpy as np

from covey.ecs._core import Field, Part, Record, assign, field_values, has_owner
from covey.ecs.entity import Entity
from covey.ecs.errors import AccessError
from covey.ecs.handle import Handle
from covey.math.value import Floats

_ATOMS = (str, bytes, int, float, type(None), enum.Enum, Floats, Handle, type, types.ModuleType)


def _is_nest_of_atoms(value: Any) -> bool:
    """`deepcopy` would give such tuples back too, but only after a Python call for each item."""
    level = [value]
    while (kinds := set(map(type, level))) == {tuple}:
        level = list(chain.from_iterable(level))
    return all(issubclass(kind, _ATOMS) for kind in kinds)


class Copier(dict[int, Any]):
    """It is the memo of `copy.deepcopy`. References and resources put themselves in `kept`."""

    def __init__(self, kept: Mapping[int, Any] | None = None) -> None:
        super().__init__(kept or {})
        self.kept: dict[int, Any] = {}

    def value(self, value: Any, place: Callable[[], str]) -> Any:
        if isinstance(value, _ATOMS) or (type(value) is tuple and _is_nest_of_atoms(value)):
            return value
        try:
            return copy.deepcopy(value, self)
        except Exception as error:
            raise AccessError(
                f"A snapshot cannot copy {place()}, which is of the type {type(value).__name__}: "
                f"{error}. If it is no part of the game's state, put @external above its class, "
                "or above that of an object that wraps it."
            ) from error

    def column(self, column: list[Any], part: Part, position: int) -> list[Any]:
        if all(issubclass(kind, _ATOMS) for kind in set(map(type, column))):
            return column[:]

        copies: list[Any] = []

        def place() -> str:
            fields, ids = part.component.__schema__.fields, part.table.entities()
            label = next(each.label for each in fields if each.object_column == position)
            return f"{label} of {Entity(ids[len(copies)])}" if len(copies) < len(ids) else label

        copies.extend(self.value(each, place) for each in column)
        return copies

    def queue(self, state: tuple[Any, ...]) -> tuple[Any, ...]:
        *rest, objects = state
        return *rest, objects and self.value(objects, lambda: "the fields of an event")

    def log(self, state: tuple[Any, ...]) -> tuple[Any, ...]:
        """What a waiting command carries goes into the world, and will be changed there."""

        def own(argument: Any) -> Any:
            return argument if callable(argument) else self.value(argument, lambda: "a command")

        *rest, calls = state
        return *rest, [(call, tuple(map(own, arguments)), ids) for call, arguments, ids in calls]


class Held:
    """What a resource or a Local was. A `Resource` is written back into the very same object."""

    def __init__(self, value: Any, copier: Copier, owner: str) -> None:
        self._owner = owner
        self._record: Any = value if isinstance(value, Record) else None
        if self._record is None:
            self._copies = [copier.value(value, lambda: owner)]
            return
        self._fields: tuple[Field, ...] = value.__schema__.fields
        values = field_values(value)
        self._arrays = {  # The game may share these, so they too are written back in place.
            each.name: item
            for each, item in zip(self._fields, values, strict=True)
            if each.type.is_buffer and isinstance(item, np.ndarray)
        }
        self._copies = self._copied(values, copier, {})

    def prepare(self, copier: Copier, current: Any) -> Callable[[], Any]:
        """Do what can fail. The result does the rest, and returns the value for the slot."""
        record = self._record
        if record is None:
            fresh = copier.value(self._copies[0], lambda: self._owner)
            return lambda: fresh
        arrays = self._arrays
        if record is not current and has_owner(record):  # Another world has it now.
            record, arrays = copy.copy(record), {}
        values = self._copied(self._copies, copier, arrays)
        replaced = field_values(record)  # They live as long as `write`, so no `__del__` runs in it.

        def write() -> Any:
            for each, value, _ in zip(self._fields, values, replaced, strict=True):
                if each.name in arrays:
                    arrays[each.name][...] = value
                assign(record, each.name, arrays.get(each.name, value))
            return record

        return write

    def _copied(self, values: list[Any], copier: Copier, spared: Mapping[str, Any]) -> list[Any]:
        return [
            copier.value(value, each.label.__str__)
            if each.type.has_object and each.name not in spared
            else value
            for each, value in zip(self._fields, values, strict=True)
        ]
