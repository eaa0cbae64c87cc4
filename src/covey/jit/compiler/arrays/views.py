"""The kind of an array, and the `ArrayView` of its parts that the rules work with."""

import dataclasses
import enum
import functools
import operator as operators
from collections import abc
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir

from covey.ecs.object_fields import MAX_DIMENSIONS
from covey.jit import array_faults, faults
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import LAYOUT, Emitter
from covey.jit.compiler.kinds import I32, I64, POINTER, Arguments, Kind, Llvm, Value
from covey.jit.compiler.loops import Sequence
from covey.jit.compiler.numbers import INT, Number, from_stored, integer, stored_type
from covey.jit.compiler.registry import method_rule_for, rule_for
from covey.jit.compiler.tuples import Tuple, make_tuple
from covey.jit.refusal import Refusal

Dtype = np.dtype[Any]
Sizes = abc.Sequence[Llvm]

TAG = "array"  # Two arrays of any types may be views of the same memory.
BOOLS, INDICES, DOUBLES = np.dtype(bool), np.dtype(np.int64), np.dtype(np.float64)
_MOST_BYTES = 2**46


class Order(enum.IntEnum):
    """How the interpreter's array lies in memory, which decides the order of NumPy's sums."""

    ROWS = enum.auto()  # as here, with the last axis innermost
    TURNED = enum.auto()  # as here, but perhaps transposed
    UNKNOWN = enum.auto()  # NumPy made it like a transposed one; here it is in rows


class _Adjacent(ir.Constant):  # type: ignore[misc]
    """The stride of elements that are known to be neighbours, in a trial too."""


@dataclass(frozen=True)
class _FirstShape(Tuple):
    """The shape of a field's array, which may stand in for one of more dimensions.

    Code that is guarded until that comes must compile, so asking for more raises when it runs.
    """

    def item(self, c: Code, value: Value, index: Value) -> Value:
        return c.or_fail(lambda: Tuple.item(self, c, value, index), [])

    def unpack(self, c: Code, value: Value, count: int | None) -> list[Value]:
        if count is None or count == 1:
            return self.split(value)
        return [c.fail(faults.unpacking(count, 1, False))] * count


@dataclass(frozen=True)
class ArrayKind(Sequence):
    """Its parts are its owner, its data, its shape, and its strides in bytes."""

    dtype: Dtype
    ndim: int
    is_owned: bool = True  # The kernel may have made it.
    is_shared: bool = False  # It may be a resource's.
    is_constant: bool = False  # It is a module's.
    why_read_only: str | None = None
    is_dense: bool = True  # The elements of a row are adjacent.
    order: Order = Order.ROWS
    field: tuple[type, str] | None = None  # the one that it is the whole of
    is_column: bool = False  # It may be a table's.

    is_flat = True
    python_type = np.ndarray

    def __str__(self) -> str:
        return f"a {self.ndim}D array of {self.dtype}"

    @property
    def types(self) -> tuple[Llvm, ...]:
        return (POINTER, POINTER) + (I64,) * (2 * self.ndim)

    @property
    def counted(self) -> tuple[int, ...]:
        return (0,) * self.is_owned

    def merged(self, other: Kind) -> Kind | None:
        if not isinstance(other, ArrayKind) or self.why_read_only != other.why_read_only:
            return None
        if (self.dtype, self.ndim) != (other.dtype, other.ndim):
            return None
        return dataclasses.replace(
            self,
            is_owned=self.is_owned or other.is_owned,
            is_shared=self.is_shared or other.is_shared,
            is_column=self.is_column or other.is_column,
            is_dense=self.is_dense and other.is_dense,
            order=max(self.order, other.order),
            field=self.field if self.field == other.field else None,
        )

    def promote(self, c: Code, value: Value, kind: Kind) -> Value:
        return Value(kind, value.parts)

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        view = ArrayView.of(value)
        match name:
            case "shape" if self.field and self.ndim == 1:
                return Value(_FirstShape((INT,)), view.shape)
            case "shape":
                return view.shape_value
            case "size":
                return integer(view.size(c))
            case "nbytes":
                return integer(c.b.mul(view.size(c), I64(self.dtype.itemsize)))
            case "ndim" | "dtype" | "itemsize":
                return c.constant(getattr(self.dtype if name == "itemsize" else self, name))
            case "T":
                return c.run(np.transpose, value)
        return super().attribute(c, value, name)

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        """Most methods are the functions of the same names."""
        rule = method_rule_for(np.ndarray, name) or rule_for(vars(np).get(name))
        if self.lacks(name):
            raise Refusal(AttributeError(f"'numpy.ndarray' object has no attribute {name!r}"))
        if rule is None:
            raise self.cannot(f"call .{name}() of")
        return c.apply(rule, name, Arguments([value, *arguments.positional], arguments.named))

    def length(self, c: Code, value: Value) -> Llvm:
        return value.parts[2]

    def truth(self, c: Code, value: Value) -> Llvm:
        view = ArrayView.of(value)
        fault = (array_faults.array_truth, view.shape_value)
        c.fail_if(c.compare("!=", view.size(c), 1), *fault, raises=ValueError)
        only = view.read(c, view.data)
        return only.kind.truth(c, only)

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        found = c.split(lambda each: c.run(np.any, each), c.run(np.equal, value, item))
        return found.only

    def element(self, c: Code, value: Value, index: Llvm) -> Value:
        return ArrayView.of(value).at(c, 0, index).result(c)

    def item(self, c: Code, value: Value, index: Value) -> Value:
        from covey.jit.compiler.arrays import indexing

        return indexing.item(c, ArrayView.of(value), index)

    def set_item(self, c: Code, value: Value, index: Value, new: Value) -> None:
        from covey.jit.compiler.arrays import indexing

        indexing.set_item(c, ArrayView.of(value), index, new)

    def unary(self, c: Code, operator: Any, value: Value) -> Value:
        from covey.jit.compiler.arrays import ufuncs

        return ufuncs.apply(c, ufuncs.OPERATORS[operator], value)

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        from covey.jit.compiler.arrays import ufuncs

        if operator is operators.matmul:
            return c.run(np.matmul, left, right)
        return ufuncs.operate(c, operator, left, right, None)

    def in_place(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        from covey.jit.compiler.arrays import ufuncs

        if operator is operators.matmul:
            raise Refusal("Compiled code has no @= for arrays. Write `a[:] = a @ b`.")
        return ufuncs.operate(c, operator, left, right, left)

    def repr(self, c: Code, value: Value) -> Value:
        raise Refusal("Compiled code can print an array, but not make text of it. Use .tolist().")

    def for_message(self, c: Code, value: Value) -> Any:
        """The copy lasts until the kernel's next run."""
        from covey.jit.compiler.arrays.walking import copy_into

        view = ArrayView.of(value)
        size = c.b.add(c.b.mul(view.size(c), I64(self.dtype.itemsize)), I64(LAYOUT["Head"]))
        head = c.plain_call("malloc", POINTER, size)
        data = c.variable(POINTER, POINTER(None))
        with c.b.if_then(c.b.not_(c.is_null(head))):
            c.store(head, I64(1), "count")
            c.set_member(head, "Head.form", I32(LAYOUT["FLAT"]))
            c.external("bury", None, c.heap, head)
            c.b.store(c.offset(head, LAYOUT["Head"]), data)
            copy_into(c, in_rows(c, self, head, c.b.load(data), view.shape), view)
        address = integer(c.to_word(c.b.load(data)))
        parts = [array_faults.array_at, self.dtype.name, address, view.shape_value]
        return ["make", *map(c.describe, parts)]


@dataclass(frozen=True)
class ArrayView:
    """An array, or with no dimensions, a number in memory."""

    kind: ArrayKind
    owner: Llvm
    data: Llvm
    shape: tuple[Llvm, ...]
    strides: tuple[Llvm, ...]

    @staticmethod
    def of(value: Value) -> "ArrayView":
        kind, (owner, data, *rest) = value.kind, value.parts
        assert isinstance(kind, ArrayKind)
        if kind.is_dense:
            rest[-1] = _Adjacent(I64, kind.dtype.itemsize)
        return ArrayView(kind, owner, data, (*rest[: kind.ndim],), (*rest[kind.ndim :],))

    @property
    def dtype(self) -> Dtype:
        return self.kind.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def shape_value(self) -> Value:
        return make_tuple([*map(integer, self.shape)])

    def result(self, c: Code) -> Value:
        """The array; or with no dimensions, the scalar."""
        if not self.shape:
            return self.read(c, self.data)
        if self.ndim > MAX_DIMENSIONS:
            raise Refusal(f"Compiled arrays have up to {MAX_DIMENSIONS} dimensions.")
        kind = dataclasses.replace(
            self.kind,
            ndim=self.ndim,
            is_dense=isinstance(self.strides[-1], _Adjacent),
            order=Order.ROWS
            if (self.ndim, self.kind.order) == (1, Order.TURNED)
            else self.kind.order,
            field=None,
        )
        owner = self.owner if kind.is_owned else POINTER(None)
        return Value(kind, (owner, self.data, *self.shape, *self.strides))

    def size(self, c: Emitter) -> Llvm:
        return product(c, self.shape)

    def with_axes(self, shape: Sizes, strides: Sizes, data: Llvm = None) -> "ArrayView":
        return ArrayView(self.kind, self.owner, data or self.data, (*shape,), (*strides,))

    def with_order(self, order: Order) -> "ArrayView":
        return dataclasses.replace(self, kind=dataclasses.replace(self.kind, order=order))

    def permuted(self, axes: abc.Sequence[int]) -> "ArrayView":
        """With only these axes, in this order."""
        view = self.with_axes([self.shape[a] for a in axes], [self.strides[a] for a in axes])
        is_turned = [*axes] != sorted(axes)
        return view.with_order(max(self.kind.order, Order.TURNED)) if is_turned else view

    def at(self, c: Emitter, axis: int, index: Llvm) -> "ArrayView":
        """Without this axis. The index is known to be in range."""
        moved = self.with_axes(self.shape, self.strides, self._moved(c, axis, index))
        return moved.permuted([each for each in range(self.ndim) if each != axis])

    def part(
        self, c: Emitter, axis: int, start: Llvm, count: Llvm, step: Llvm = None
    ) -> "ArrayView":
        shape, strides = [*self.shape], [*self.strides]
        shape[axis] = count
        strides[axis] = strides[axis] if step is None else c.b.mul(strides[axis], step)
        return self.with_axes(shape, strides, self._moved(c, axis, start))

    def with_new_axis(self, axis: int) -> "ArrayView":
        shape, strides = [*self.shape], [*self.strides]
        shape.insert(axis, I64(1))
        strides.insert(axis, I64(0))
        return self.with_axes(shape, strides)

    def stretched(self, c: Emitter, shape: Sizes) -> "ArrayView":
        """Broadcast to a shape that it is known to fit."""
        strides = [
            c.b.select(c.compare("==", size, 1), I64(0), stride)
            for size, stride in zip(self.shape, self.strides, strict=True)
        ]
        return self.with_axes(shape, ([I64(0)] * len(shape) + strides)[len(strides) :])

    def address(self, c: Emitter, indices: Sizes) -> Llvm:
        view = self
        for index in indices:
            view = view.at(c, 0, index)
        return view.data

    def _moved(self, c: Emitter, axis: int, index: Llvm) -> Llvm:
        if isinstance(self.strides[axis], _Adjacent):
            return c.offset(self.data, index, self.dtype.itemsize)
        return c.offset(self.data, c.b.mul(index, self.strides[axis]))

    def load(self, c: Emitter, address: Llvm) -> Llvm:
        """The element as it is stored."""
        return c.load(address, stored_type(self.dtype), TAG)

    def read(self, c: Code, address: Llvm) -> Value:
        return number_in(c, self.dtype, self.load(c, address))

    def check_writable(self, c: Code) -> None:
        c.effects.is_ordered |= self.kind.is_shared
        if (why := self.kind.why_read_only) is not None:
            raise Refusal(why if self.kind.is_constant else ValueError(why))

    def as_one_row(self, c: Emitter) -> tuple["ArrayView", Llvm]:
        """All the elements with one stride, and whether that is possible."""
        count, step, holds = I64(1), I64(self.dtype.itemsize), []
        for size, stride in zip(self.shape[::-1], self.strides[::-1], strict=True):
            step = c.b.select(
                c.all(c.compare("==", count, 1), c.compare("!=", size, 1)), stride, step
            )
            follows = c.compare("==", stride, c.b.mul(step, count))
            holds.append(c.any(follows, c.compare("==", size, 1)))
            count = c.b.mul(count, size)
        return self.with_axes([count], [step]), c.any(c.all(*holds), c.compare("==", count, 0))

    def is_contiguous(self, c: Emitter) -> Llvm:
        row, is_possible = self.as_one_row(c)
        is_adjacent = c.compare("==", row.strides[0], self.dtype.itemsize)
        return c.all(is_possible, c.any(is_adjacent, c.compare("==", row.shape[0], 0)))

    def reshaped(self, c: Emitter, shape: Sizes) -> "ArrayView":
        """It is known to be contiguous."""
        return in_rows(c, self.kind, self.owner, self.data, shape)


def number_in(c: Code, dtype: Dtype, element: Llvm) -> Value:
    held = from_stored(c, dtype, element)
    if dtype == np.uint64:  # Outside an array it has 63 bits.
        c.fail_if(c.compare("<", held, 0), faults.too_large)
    return Value(Number(dtype.type), (held,))


def product(c: Emitter, sizes: Sizes) -> Llvm:
    return functools.reduce(c.b.mul, sizes, I64(1))


def in_rows(c: Emitter, kind: ArrayKind, owner: Llvm, data: Llvm, shape: Sizes) -> ArrayView:
    strides = [_Adjacent(I64, kind.dtype.itemsize)]
    for size in shape[:0:-1]:
        strides.insert(0, c.b.mul(strides[0], size))
    return ArrayView(kind, owner, data, (*shape,), (*strides[: len(shape)],))


def kind_like(dtype: Dtype, ndim: int, like: abc.Iterable[ArrayView]) -> ArrayKind:
    """That of a new array, which NumPy would lay out as these are laid out."""
    is_turned = ndim > 1 and any(v.ndim > 1 and v.kind.order > Order.ROWS for v in like)
    return ArrayKind(checked_dtype(dtype), ndim, order=Order.UNKNOWN if is_turned else Order.ROWS)


def new_array(c: Code, dtype: Dtype, shape: Sizes, like: abc.Iterable[ArrayView] = ()) -> ArrayView:
    """Its elements are not set."""
    kind = kind_like(dtype, len(shape), like)
    if not shape:
        return ArrayView(kind, POINTER(None), c.scratch(8), (), ())
    size, is_too_large = I64(dtype.itemsize), []
    for each in shape:
        size, has_wrapped = c.with_overflow("mul", size, each)
        is_too_large.append(has_wrapped)
    is_too_large.append(c.compare(">", size, _MOST_BYTES))
    c.fail_if(c.any(*is_too_large), MemoryError("The array is too large."))
    return in_rows(c, kind, *c.allocate(size), shape)


def checked_dtype(dtype: Dtype) -> Dtype:
    if dtype.kind not in "biuf" or not dtype.isnative or dtype.char in "eg":
        raise Refusal(
            f"This needs NumPy's {dtype}, and compiled code has only its bool, integers, "
            "float32 and float64. Convert to one of those first."
        )
    return np.dtype(dtype.name)


def one_of(
    c: Code, condition: Llvm, then: abc.Callable[[], ArrayView], otherwise: ArrayView
) -> ArrayView:
    """`then` gives a copy of the other, which stands in for it."""
    before, made, merged = c.b.block, c.b.append_basic_block(), c.b.append_basic_block()
    c.b.cbranch(condition, made, merged)
    c.b.position_at_end(made)
    copy, last = then(), c.b.block
    c.b.branch(merged)
    c.b.position_at_end(merged)
    pairs = zip(*((v.owner, v.data, *v.strides) for v in (copy, otherwise)), strict=True)
    owner, data, *strides = (c.phi(pair, [last, before], is_open=True) for pair in pairs)
    kind = dataclasses.replace(otherwise.kind, is_owned=True)
    return ArrayView(kind, owner, data, otherwise.shape, (*strides,))
