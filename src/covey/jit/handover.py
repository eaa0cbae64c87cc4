"""Reading the records and columns that a kernel has left in its memory for a deferred call."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from covey.ecs._core import from_values
from covey.ecs.heap import _runtime

_CELL_VALUE = _runtime.layout()["Object"] + 8
HEAD = _runtime.layout()["Head"]
KEPT = 1 << 40
"""More references than anything really has."""


def kept_memory(size: int) -> Any:
    """So many bytes after a head. A kernel may count references to it, and never frees it."""
    return (ctypes.c_int64 * ((HEAD + size + 7) // 8))(KEPT)


def words_at(address: int, count: int) -> NDArray[np.int64]:
    return np.frombuffer(ctypes.string_at(address, 8 * count), np.int64).copy()


def record_at(cls: Any, address: int, constants: dict[str, Any]) -> Any:
    """`constants` has those of its object fields that it was given."""
    packed = ctypes.string_at(address, cls.__schema__.size)
    objects = iter(cls._default_objects(constants))

    values = [
        next(objects) if field.type.has_object and not field.cell else field_at(field, packed)
        for field in cls.__schema__.fields
    ]
    return from_values(cls, values)


def field_at(field: Any, packed: bytes) -> Any:
    """The value of a field that holds no Python object, in the bytes of its record."""

    def number(leaf: Any) -> Any:
        return np.frombuffer(packed, leaf.dtype, 1, leaf.offset).item()

    if field.cell:
        return _runtime.unpack(field.type.shape, number(field.cell) + _CELL_VALUE)
    return field.type.decode(*map(number, field.leaves))


def column_at(cls: Any, name: str, address: int, count: int) -> Any:
    """So many values of a field, which have a word for each leaf."""
    field = cls.__schema__.by_name[name]
    words = words_at(address, count * len(field.leaves)).reshape(count, len(field.leaves))
    leaves = [
        (own.view(np.float64) if leaf.dtype.kind == "f" else own).astype(leaf.dtype)
        for leaf, own in zip(field.leaves, words.T, strict=True)
    ]
    if field.type.is_scalar:
        return leaves[0]
    return [
        field.type.decode(*row) for row in zip(*(each.tolist() for each in leaves), strict=True)
    ]
