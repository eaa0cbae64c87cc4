"""Deep copies of the objects in a world. One Copier keeps what they share, shared."""

import copy
import enum
from collections.abc import Callable
from typing import Any

import numpy as np

from covey.ecs._core import Part, Record, assign, field_values
from covey.ecs.entity import Entity
from covey.ecs.errors import AccessError
from covey.ecs.handle import Handle
from covey.math.value import Floats

_ATOMS = (str, bytes, int, float, type(None), enum.Enum, Floats, Handle, type)


class Copier:
    def __init__(self) -> None:
        self._memo: dict[int, Any] = {}

    def value(self, value: Any, place: Callable[[], str]) -> Any:
        if isinstance(value, _ATOMS):
            return value
        try:
            return copy.deepcopy(value, self._memo)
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


class Held:
    """What a resource or a Local was. A `Resource` is written back into the very same object."""

    def __init__(self, value: Any, copier: Copier, owner: str) -> None:
        self._owner = owner
        self._record = value if isinstance(value, Record) else None
        if self._record is None:
            self._originals, self._copies = [], [copier.value(value, lambda: owner)]
            return
        self._originals = field_values(value)
        self._copies = self._copied(self._originals, copier)

    def prepare(self, copier: Copier) -> Callable[[], Any]:
        """Do what can fail. The result does the rest, and returns the value for the slot."""
        if self._record is None:
            fresh = copier.value(self._copies[0], lambda: self._owner)
            return lambda: fresh
        values = self._copied(self._copies, copier)
        return lambda: self._write(values)

    def _copied(self, values: list[Any], copier: Copier) -> list[Any]:
        fields = type(self._record).__schema__.fields  # type: ignore[union-attr]
        return [
            copier.value(value, each.label.__str__) if each.type.has_object else value
            for each, value in zip(fields, values, strict=True)
        ]

    def _write(self, values: list[Any]) -> Any:
        record: Any = self._record
        for each, original, value in zip(
            record.__schema__.fields, self._originals, values, strict=True
        ):
            if each.type.is_buffer and isinstance(value, np.ndarray):  # The game may share it.
                original[...] = value
                value = original
            assign(record, each.name, value)
        return record
