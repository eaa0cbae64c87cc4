"""Making Python values of what a compiled function has returned.

The compiler describes the result's kind in JSON's types, and that becomes a shape here.
"""

import ctypes
import random
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from covey import math
from covey.ecs.entity import Entity
from covey.ecs.heap import shapes
from covey.ecs.heap._runtime import layout, unpack
from covey.jit import faults
from covey.jit.handover import HEAD, record_at
from covey.jit.loans import Loans
from covey.jit.program import KernelProgram
from covey.jit.shared_random import generator_at

_LAYOUT = layout()
_NUMBERS = {"bool": bool, "int": int, "float": float, "Entity": Entity}


class _Unpacking:
    """The state of one `unpack`. An object that is met twice is made once."""

    def __init__(self, loans: Loans, buffers: dict[int, tuple[int, Any]]) -> None:
        self.loans = loans
        self.made: dict[object, Any] = dict(loans.originals.items())
        self.buffers = buffers
        """For each owner that has several views, the address and a copy of all that they cover."""
        self.views: dict[int, list[Any]] = {}


def read_result(shape: shapes.Shape, box: int, loans: Loans) -> Any:
    return read_with(partial(unpack, shape, box + _LAYOUT["Object"]), loans)


def read_with(read: Callable[[Any], Any], loans: Loans) -> Any:
    """`read` takes the state for custom shapes. It is called again if arrays share memory."""
    first = _Unpacking(loans, {})
    result = read(first)
    shared = {owner: _copy_under(views) for owner, views in first.views.items() if len(views) > 1}
    return read(_Unpacking(loans, shared)) if shared else result


@dataclass(frozen=True)
class _Custom(shapes.CustomShape):
    size: int
    read: Callable[..., Any]
    details: tuple[Any, ...] = ()

    @property
    def words(self) -> tuple[bool, ...]:
        return (False,) * self.size

    def from_words(self, words: Sequence[int], state: _Unpacking) -> Any:
        return self.read(state, *self.details, *words)


class ResultShapes:
    def __init__(self, program: KernelProgram) -> None:
        self._program = program
        self._instances: dict[type, shapes.InstanceShape] = {}

    def _constant(self, description: Any) -> Any:
        return faults.constant_in(self._program, description)

    def shape(self, description: Any) -> shapes.Shape:
        shape, constant = self.shape, self._constant
        match description:
            case ["number", name]:
                return shapes.NumberShape(_NUMBERS.get(name) or np.dtype(name[3:]).type)
            case ["text"]:
                return shapes.TextShape()
            case ["handle"]:
                return shapes.HandleShape()
            case ["enum", cls]:
                return shapes.EnumShape(constant(cls))
            case ["vector", name]:
                return shapes.VectorShape(getattr(math, name))
            case ["constant", value]:
                return shapes.ConstantShape(constant(value))
            case ["tuple", cls, *items]:
                return shapes.TupleShape(tuple(map(shape, items)), constant(cls))
            case ["union", *members]:
                return shapes.UnionShape(tuple(map(shape, members)))
            case ["list", cls, item]:
                return shapes.ListShape(shape(item), constant(cls))
            case ["set", cls, key]:
                return shapes.SetShape(shape(key), constant(cls))
            case ["dict", cls, key, value, factory]:
                return shapes.DictShape(shape(key), shape(value), constant(cls), constant(factory))
            case ["instance", cls, attributes]:
                made = shapes.InstanceShape(constant(cls), is_partial=True)
                self._instances[made.cls] = made
                made.attributes.update({name: shape(each) for name, each in attributes})
                return made
            case ["instance", cls]:
                return self._instances[constant(cls)]
            case ["field", cls, name, position, padding]:
                whole = constant(cls).__schema__.by_name[name].type.shape
                return _Custom(1 + padding, _field, ([*shapes.shapes_in(whole)][position],))
            case ["record", size, cls, objects, part]:
                pairs = tuple((name, constant(each)) for name, each in objects.items())
                return _Custom(size, _record, (constant(cls), pairs, part))
            case ["array", dtype, ndim, is_writable]:
                return _Custom(2 + 2 * ndim, _array, (np.dtype(dtype), is_writable))
            case ["copy", size, offset, part]:
                return _Custom(size, _original_record, (offset, part))
        name, size = description
        return _Custom(size, _READERS[name])


def _object_at(address: int) -> Any:
    """The Python object that the word at this address points to."""
    return ctypes.py_object.from_address(address).value


def _original(reading: _Unpacking, head: int, *_: int) -> Any:
    return _object_at(head + _LAYOUT["Object.twin"])


def _original_record(reading: _Unpacking, offset: int, part: str | None, *words: int) -> Any:
    record = _object_at(words[-1] + HEAD + offset)
    return record if part is None else getattr(record, part)


def _field(reading: _Unpacking, shape: shapes.Shape, head: int, *_: int) -> Any:
    if head not in reading.made:
        word = ctypes.c_int64(head)
        reading.made[head] = unpack(shape, ctypes.addressof(word))
    return reading.made[head]


def _record(reading: _Unpacking, cls: Any, objects: Any, part: str | None, *words: int) -> Any:
    """With `part`, it is the record in that field."""
    if (head := words[-1]) not in reading.made:
        reading.made[head] = record_at(cls, head + HEAD, dict(objects))
    return reading.made[head] if part is None else getattr(reading.made[head], part)


def _generator(reading: _Unpacking, head: int) -> random.Random:
    if head not in reading.made:
        reading.made[head] = generator_at(head + HEAD)
    generator: random.Random = reading.made[head]
    return generator


def _integer(reading: _Unpacking, *words: int) -> int:
    """One of more than 256 bits has a fifth word, which says whether some have been lost."""
    if any(words[4:]):
        raise faults.too_large()
    return int.from_bytes(struct.pack(f"{len(words[:4])}q", *words[:4]), "little", signed=True)


_READERS: dict[str, Callable[..., Any]] = {
    "original": _original,
    "generator": _generator,
    "integer": _integer,
}


class _Memory:
    """Presents a kernel's memory to NumPy, which makes a view of it."""

    def __init__(self, dtype: Any, address: int, shape: Any, strides: Any) -> None:
        self.__array_interface__ = {
            "version": 3,
            "typestr": dtype.str,
            "data": (address, True),
            "shape": shape,
            "strides": strides,
        }


def _array(reading: _Unpacking, dtype: Any, is_writable: bool, *words: int) -> Any:
    owner, address, axes = words[0], words[1], words[2:]
    if (key := (dtype, address, axes)) not in reading.made:
        shape, strides = axes[: len(axes) // 2], axes[len(axes) // 2 :]
        view = np.asarray(_Memory(dtype, address, shape, strides))
        reading.made[key] = _array_for(reading, owner, view, is_writable)
    return reading.made[key]


def _array_for(reading: _Unpacking, owner: int, view: Any, is_writable: bool) -> Any:
    """One that the interpreter may keep, in place of this view of the kernel's."""
    loans, address = reading.loans, view.ctypes.data
    for known in [] if owner else loans.known_arrays():
        is_alike = (known.dtype, known.shape) == (view.dtype, view.shape)
        if is_alike and known.ctypes.data == address and _steps_of(known) == _steps_of(view):
            return known
    low, high = np.lib.array_utils.byte_bounds(view)
    blocks = [*loans.blocks, *reading.buffers.values()] if owner else loans.lent_blocks()
    for start, block in blocks if view.size else ():
        if start <= low and high <= start + block.nbytes:
            shared = np.ndarray(view.shape, view.dtype, block, address - start, view.strides)
            shared.flags.writeable &= is_writable
            return shared
    if owner and view.size:
        reading.views.setdefault(owner, []).append(view)
    return view.copy("K")


def _steps_of(array: Any) -> list[int]:
    return [step for step, size in zip(array.strides, array.shape, strict=True) if size > 1]


def _copy_under(views: list[Any]) -> tuple[int, Any]:
    lows, highs = zip(*map(np.lib.array_utils.byte_bounds, views), strict=True)
    size = max(highs) - min(lows)
    return min(lows), np.array(_Memory(np.dtype(np.uint8), min(lows), (size,), (1,)))
