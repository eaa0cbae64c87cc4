"""NumPy arrays: a resource's, a module's, and local ones."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from covey.ecs.object_fields import MAX_DIMENSIONS, ArrayField
from covey.jit import faults
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import I64, POINTER, Llvm, Value
from covey.jit.compiler.loops import Sequence
from covey.jit.compiler.numbers import (
    Number,
    float_to_int,
    from_stored,
    integer,
    is_outside,
    needs_number,
    number_constant,
    number_kind,
    real,
    stored_type,
    to_float,
    to_int,
    to_stored,
)
from covey.jit.compiler.registry import compiles
from covey.jit.compiler.slices import Slice, checked_index
from covey.jit.compiler.tuples import Tuple
from covey.jit.refusal import Refusal


@dataclass(frozen=True)
class ArrayKind(Sequence):
    """Its parts are its owner, its data, its number of dimensions, and its shape padded with 1."""

    dtype: np.dtype[Any]
    why_read_only: str | None = None
    is_constant: bool = False
    is_shared: bool = False  # a resource's
    advice = " Loop over its elements instead."

    def __str__(self) -> str:
        return f"an array of {self.dtype}"

    @property
    def types(self) -> tuple[Llvm, ...]:
        return (POINTER, POINTER) + (I64,) * (1 + MAX_DIMENSIONS)

    @property
    def counted(self) -> tuple[int, ...]:
        return (0,)

    @property
    def is_flat(self) -> bool:
        return True

    @property
    def python_type(self) -> type:
        return np.ndarray

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        if name == "shape":
            return Value(Shape(), value.parts[2:])
        if name in ("size", "ndim"):
            return integer(_size(c, value.parts[3:]) if name == "size" else value.parts[2])
        return super().attribute(c, value, name)

    def length(self, c: Code, value: Value) -> Llvm:
        return value.parts[3]

    def truth(self, c: Code, value: Value) -> Llvm:
        raise Refusal("Whether an array is true is ambiguous. Compare len(...) or its elements.")

    def element(self, c: Code, value: Value, index: Llvm) -> Value:
        self._check_dimensions(c, value, 1)
        return self._read(c, c.offset(value.parts[1], index, self.dtype.itemsize))

    def item(self, c: Code, value: Value, index: Value) -> Value:
        return c.split(
            lambda *indices: self._read(c, self._address(c, value, indices)), *_indices(index)
        )

    def set_item(self, c: Code, value: Value, index: Value, new: Value) -> None:
        if isinstance(index.kind, Slice) and index.kind.bounds == (None,) * 3:
            self.call_fill(c, value, new)
            return
        self._check_writable(c)

        def write(*indices: Value) -> None:
            address = self._address(c, value, indices)
            c.store(address, self.converted(c, new), self._tag)

        c.split(write, *_indices(index))

    def call_fill(self, c: Code, array: Value, value: Value) -> None:
        self._check_writable(c)
        stored = self.converted(c, value)
        with c.counting(I64(0), _size(c, array.parts[3:])) as index:
            c.store(c.offset(array.parts[1], index, self.dtype.itemsize), stored, self._tag)

    def call_copy(self, c: Code, array: Value) -> Value:
        size = _size(c, array.parts[3:])
        owner, data = c.allocate(c.b.mul(size, I64(self.dtype.itemsize)))
        with c.counting(I64(0), size) as index:
            old, new = (c.offset(at, index, self.dtype.itemsize) for at in (array.parts[1], data))
            c.store(new, c.load(old, stored_type(self.dtype), self._tag), self._tag)
        return Value(type(self)(self.dtype), (owner, data, *array.parts[2:]))

    def converted(self, c: Code, value: Value) -> Llvm:
        """As NumPy assigns to an element: a float is cut off, and an integer must fit."""
        number = needs_number(c, value, str(self).capitalize())
        kind = number_kind(number)
        if self.dtype.kind == "b":
            return to_stored(c, self.dtype, kind.truth(c, number))
        if self.dtype.kind == "f":
            if self.dtype == np.float32 and kind.is_numpy and not kind.is_float:
                return c.b.sitofp(to_int(c, number), stored_type(self.dtype))
            return to_stored(c, self.dtype, to_float(c, number))
        if kind.is_float:
            fits = c.all(
                c.compare(">=", number.only, -(2.0**63)), c.compare("<", number.only, 2.0**63)
            )
            c.fail_if(
                c.b.not_(fits),
                faults.array_store,
                self.dtype.name,
                real(number.only),
                raises=BaseException,
            )
        whole = float_to_int(c, number.only) if kind.is_float else to_int(c, number)
        # NumPy casts its own scalars to an unsigned type without a check.
        if not (kind.is_numpy and self.dtype.kind == "u"):
            c.fail_if(
                is_outside(c, self.dtype, whole),
                faults.array_store,
                self.dtype.name,
                integer(whole),
                raises=OverflowError,
            )
        return to_stored(c, self.dtype, whole)

    @property
    def _tag(self) -> object:
        return "array"  # Two arrays of any types may be views of the same memory.

    def _read(self, c: Code, address: Llvm) -> Value:
        held = from_stored(c, self.dtype, c.load(address, stored_type(self.dtype), self._tag))
        return Value(Number(self.dtype.type), (held,))

    def _check_writable(self, c: Code) -> None:
        c.effects.is_ordered |= self.is_shared
        if self.why_read_only is not None:
            raise Refusal(
                self.why_read_only if self.is_constant else ValueError(self.why_read_only)
            )

    def _check_dimensions(self, c: Code, value: Value, count: int) -> None:
        dimensions = value.parts[2]
        c.fail_if(
            c.compare("!=", dimensions, count), faults.array_dimensions, count, integer(dimensions)
        )

    def _address(self, c: Code, value: Value, indices: tuple[Value, ...]) -> Llvm:
        self._check_dimensions(c, value, len(indices))
        position = I64(0)
        for axis, (index, size) in enumerate(zip(indices, value.parts[3:], strict=False)):
            number = needs_number(c, index, "An index") if index.parts else index
            if not isinstance(number.kind, Number) or number.kind.is_bool:
                raise Refusal(
                    "Compiled code takes single elements from arrays. Index with integers."
                )
            if number.kind.is_float:
                raise Refusal(
                    IndexError("An array's index is a whole number, not a float. Use int(...).")
                )
            given = to_int(c, number)
            checked = checked_index(
                c, given, size, faults.array_index, integer(given), axis, integer(size)
            )
            position = c.b.add(c.b.mul(position, size), checked)
        return c.offset(value.parts[1], position, self.dtype.itemsize)


@dataclass(frozen=True)
class Shape(Sequence):
    """`array.shape`: a tuple whose length is known only at run time."""

    def __str__(self) -> str:
        return "the shape of an array"

    @property
    def types(self) -> tuple[Llvm, ...]:
        return (I64,) * (1 + MAX_DIMENSIONS)

    def length(self, c: Code, value: Value) -> Llvm:
        return value.parts[0]

    def element(self, c: Code, value: Value, index: Llvm) -> Value:
        return c.switch(index, [partial(integer, size) for size in value.parts[1:]])

    def item(self, c: Code, value: Value, index: Value) -> Value:
        error = IndexError("tuple index out of range")
        return self.element(c, value, checked_index(c, to_int(c, index), value.parts[0], error))


def _indices(index: Value) -> list[Value]:
    return index.kind.split(index) if isinstance(index.kind, Tuple) else [index]


def _size(c: Code, shape: tuple[Llvm, ...]) -> Llvm:
    total = I64(1)
    for size in shape:
        total = c.b.mul(total, size)
    return total


def _named(dtype: Value) -> Any:
    """The constant that was given as a dtype, which may have come through a variable."""
    return getattr(dtype.kind, "target", dtype.known)


def _dtype(given: Any) -> np.dtype[Any]:
    try:
        return ArrayField(given).element
    except TypeError as error:
        raise Refusal(
            f"In compiled code, dtype is a constant such as np.float32. {error}"
        ) from None


def array_constant(c: Code, array: np.ndarray[Any, Any]) -> Value:
    if not 1 <= array.ndim <= MAX_DIMENSIONS or not array.flags.c_contiguous:
        raise Refusal(f"Compiled arrays have 1 to {MAX_DIMENSIONS} dimensions, not {array.ndim}.")
    words = c.input(["array", c.unit.program.position_of(array)])
    shape = [c.load(c.offset(words, 1 + axis, 8), I64, "input") for axis in range(MAX_DIMENSIONS)]
    why = "Compiled code takes a module's arrays as constants. Make it an Array of a Resource."
    kind = ArrayKind(_dtype(array.dtype.type), why, True)
    return Value(kind, (POINTER(None), c.load(words, POINTER, "input"), I64(array.ndim), *shape))


def _new_array(c: Code, dtype: np.dtype[Any], shape: Value) -> Value:
    if isinstance(shape.kind, Shape):
        raise Refusal("Compiled code needs each size by itself. Unpack the shape: h, w = a.shape.")
    sizes = [c.split(lambda each: integer(to_int(c, each)), size).only for size in _indices(shape)]
    if not 1 <= len(sizes) <= MAX_DIMENSIONS:
        raise Refusal(f"Compiled arrays have 1 to {MAX_DIMENSIONS} dimensions, not {len(sizes)}.")
    # In floats, the product cannot wrap round to something that malloc would grant.
    total = number_constant(float(dtype.itemsize)).only
    for size in sizes:
        c.fail_if(c.compare("<", size, 0), ValueError("negative dimensions are not allowed"))
        total = c.b.fmul(total, to_float(c, integer(size)))
    c.fail_if(c.compare(">", total, math.ldexp(1.0, 46)), MemoryError("The array is too large."))
    owner, data = c.allocate(c.b.mul(_size(c, tuple(sizes)), I64(dtype.itemsize)))
    padding = [I64(1)] * (MAX_DIMENSIONS - len(sizes))
    return Value(ArrayKind(dtype), (owner, data, I64(len(sizes)), *sizes, *padding))


@compiles(np.full)
def _full(c: Code, shape: Value, fill_value: Value, dtype: Value | None = None) -> Value:
    element = number_kind(needs_number(c, fill_value, "np.full")).cls
    kind = ArrayKind(
        _dtype(
            (int if issubclass(element, int) and element is not bool else element)
            if dtype is None
            else _named(dtype)
        )
    )
    array = _new_array(c, kind.dtype, shape)
    kind.call_fill(c, array, fill_value)
    return array


def _filled(number: float, c: Code, shape: Value, dtype: Value | None = None) -> Value:
    return _full(c, shape, number_constant(number), dtype)


compiles(np.zeros)(partial(_filled, 0.0))
compiles(np.ones)(partial(_filled, 1.0))


@compiles(np.array)
def _array(c: Code, items: Value, /, dtype: Value | None = None) -> Value:
    values = items.kind.unpack(c, items, None)
    if not all(isinstance(each.kind, Number) for each in values):
        raise Refusal(
            "In compiled code np.array takes one row of numbers. Use np.zeros, and fill it."
        )
    samples = [number_kind(each).cls(1) for each in values]
    kind = ArrayKind(_dtype(np.array(samples).dtype.type if dtype is None else _named(dtype)))
    array = _new_array(c, kind.dtype, number_constant(len(values)))
    for position, each in enumerate(values):
        kind.set_item(c, array, number_constant(position), each)
    return array


def _scalar(dtype: np.dtype[Any], c: Code, x: Value, /) -> Value:
    number = needs_number(c, x, f"np.{dtype}")
    if dtype.kind in "iu" and number_kind(number).is_numpy and not number_kind(number).is_float:
        stored = to_stored(c, dtype, to_int(c, number))
    else:
        stored = ArrayKind(dtype).converted(c, number)
    return Value(Number(dtype.type), (from_stored(c, dtype, stored),))


for _name in [
    "bool",
    "float32",
    "float64",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
]:
    compiles(np.dtype(_name).type)(partial(_scalar, np.dtype(_name)))
