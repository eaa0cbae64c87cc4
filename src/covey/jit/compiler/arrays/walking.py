"""Going over all the elements of arrays, row by row.

A *loop* is a function of NumPy's type `void(char **data, int64 *sizes, int64 *strides, void *)`,
whose last operand is its output. It is one of NumPy's, or one that is written here.
"""

import contextlib
from collections import abc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

from covey.jit import array_faults, faults
from covey.jit.compiler.arrays import elements
from covey.jit.compiler.arrays.views import TAG, ArrayView, Dtype, Sizes, new_array, one_of, product
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import Emitter
from covey.jit.compiler.kinds import BIT, I8, I32, I64, POINTER, Llvm, Value
from covey.jit.compiler.numbers import stored_type

_LOOP = ir.FunctionType(ir.VoidType(), [POINTER] * 4)


@dataclass(frozen=True)
class InnerLoop:
    function: Llvm
    data: Llvm

    def call(self, e: Emitter, *tables: Sizes) -> None:
        """The tables are the addresses, the sizes and the strides."""
        places = [e.scratch(8 * len(table)) for table in tables]
        for place, table in zip(places, tables, strict=True):
            for position, word in enumerate(table):
                e.store(e.offset(place, position, 8), word, None)
        _call(e, self.function, ir.VoidType(), *places, self.data)


def _call(e: Emitter, address: Llvm, result: Llvm, *arguments: Llvm) -> Llvm:
    """llvmlite looks for the type of a function in its pointer, and an opaque one has none."""
    callee = ir.values.FormattedConstant(POINTER, address.get_reference())
    callee.function_type = ir.FunctionType(result, [each.type for each in arguments])
    return e.b.call(callee, arguments)


def call_on_row(c: Code, name: str, dtype: Dtype, *arguments: Llvm) -> None:
    """Call one of NumPy's functions for sorting and searching."""
    function = c.input(["row function", name, dtype.name])
    c.fail_if(c.compare("<", _call(c, function, I32, *arguments, POINTER(None)), 0), MemoryError)


def numpy_loop(c: Code, ufunc: Any, dtypes: abc.Sequence[Dtype]) -> InnerLoop:
    types = "".join(each.char for each in dtypes[:-1]) + "->" + dtypes[-1].char
    return InnerLoop(*(c.input(["loop", ufunc.__name__, types, part]) for part in (0, 1)))


def own_loop(
    c: Code, name: str, dtypes: abc.Sequence[Dtype], compute: Callable[..., Llvm], *fixed: set[int]
) -> Llvm:
    """`compute(emitter, flag, *elements)` gives an element. It may set the flag, which is a byte
    that the loop's data points to. There is a vectorised version for each set of `fixed` operands.
    """
    module, name = c.function.module, ".".join([name, *(each.name for each in dtypes)])
    if c.is_trial or name in module.globals:
        return module.globals.get(name) or POINTER(None)
    function = ir.Function(module, _LOOP, name)
    function.linkage = "internal"
    function.attributes.add("nounwind")
    e, (data, sizes, steps, flags) = Emitter(c.unit, function), function.args
    starts = [e.load(e.offset(data, at, 8), POINTER) for at in range(len(dtypes))]
    strides = [e.load(e.offset(steps, at, 8), I64) for at in range(len(dtypes))]
    count, flag = e.load(sizes, I64), e.variable(I8, 0)

    def write(known: Sizes) -> None:
        with e.counting(I64(0), count) as index:
            *sources, target = (
                e.offset(a, e.b.mul(index, s)) for a, s in zip(starts, known, strict=True)
            )
            given = [e.load(a, stored_type(t), TAG) for a, t in zip(sources, dtypes, strict=False)]
            e.store(target, compute(e, flag, *given), TAG)
        with e.b.if_then(e.compare("!=", e.b.load(flag), 0)):
            e.store(flags, I8(1), None)
        e.b.ret_void()

    for each in fixed:
        wanted = [I64(0 if at in each else t.itemsize) for at, t in enumerate(dtypes)]
        with e.b.if_then(e.all(*map(e.compare, ["=="] * len(wanted), strides, wanted))):
            write(wanted)
    write(strides)
    e.finish()
    return function


@contextlib.contextmanager
def each_index(e: Emitter, shape: Sizes) -> Iterator[list[Llvm]]:
    with contextlib.ExitStack() as loops:
        yield [loops.enter_context(e.counting(I64(0), size)) for size in shape]


def walk(c: Code, loop: InnerLoop, *views: ArrayView) -> None:
    """All have the shape of the last."""
    ndim, count = views[-1].ndim, len(views)
    addresses, strides = [v.data for v in views], [s for v in views for s in v.strides]
    if ndim < 2:
        loop.call(c, addresses, views[-1].shape or [I64(1)], strides or [I64(0)] * count)
        return

    def write(e: Emitter, function: Llvm, data: Llvm, *rest: Llvm) -> None:
        steps = [rest[ndim + count + at * ndim :][:ndim] for at in range(count)]
        _walk_rows(e, InnerLoop(function, data), [*rest[:ndim]], rest[ndim : ndim + count], steps)

    write.__name__ = f"walk.{ndim}.{count}"
    function = ir.values.FormattedConstant(POINTER, loop.function.get_reference())
    given = (function, loop.data, *views[-1].shape, *addresses, *strides)
    c.outlined(write, None, *given, hints="noinline")


def _walk_rows(
    e: Emitter, loop: InnerLoop, shape: list[Llvm], starts: Sizes, strides: abc.Sequence[Sizes]
) -> None:
    """Rows that follow on from each other in all the operands are joined, as NumPy joins them."""
    is_empty = e.compare("==", product(e, shape), 0)
    length, inner, may_join = shape.pop(), [each[-1] for each in strides], BIT(1)
    for axis in reversed(range(len(shape))):
        is_single, outer = e.compare("==", length, 1), [each[axis] for each in strides]
        follow = [e.compare("==", o, e.b.mul(i, length)) for o, i in zip(outer, inner, strict=True)]
        may_join = e.all(
            may_join, e.any(is_single, e.compare("==", shape[axis], 1), e.all(*follow))
        )
        inner = [
            e.b.select(e.all(may_join, is_single), o, i) for o, i in zip(outer, inner, strict=True)
        ]
        length = e.b.select(may_join, e.b.mul(length, shape[axis]), length)
        shape[axis] = e.b.select(may_join, I64(1), shape[axis])
    with e.b.if_then(e.b.not_(is_empty)), each_index(e, shape) as indices:
        addresses = [*starts]
        for axis, index in enumerate(indices):
            addresses = [
                e.offset(a, e.b.mul(index, s[axis]))
                for a, s in zip(addresses, strides, strict=True)
            ]
        loop.call(e, addresses, [length], inner)


def common_shape(
    c: Code, views: abc.Sequence[ArrayView], fault: Any = array_faults.operand_shapes
) -> list[Llvm]:
    """The one that they broadcast to."""
    shape: list[Llvm] = []
    clashes = []
    for axis in range(-max(view.ndim for view in views), 0):
        size, *others = (view.shape[axis] for view in views if view.ndim >= -axis)
        for other in others:
            differ = (c.compare("!=", a, b) for a, b in ((size, 1), (other, 1), (size, other)))
            clashes.append(c.all(*differ))
            size = c.b.select(c.compare("==", other, 1), size, other)
        shape.append(size)
    if clashes:
        raises = IndexError if fault is array_faults.index_shapes else ValueError
        c.fail_if(c.any(*clashes), fault, *(view.shape_value for view in views), raises=raises)
    return shape


def does_not_fit(c: Code, source: ArrayView, shape: Sizes) -> Llvm:
    """Whether it cannot be broadcast to this shape. Further axes in front must have a size of 1."""
    wanted = ([I64(1)] * source.ndim + [*shape])[len(shape) :]
    pairs = zip(source.shape, wanted, strict=True)
    return c.any(*(c.all(c.compare("!=", a, 1), c.compare("!=", a, b)) for a, b in pairs))


def copy_into(c: Code, target: ArrayView, source: ArrayView) -> None:
    """As `astype` converts. The source can be broadcast to the target, and is apart from it."""
    old, new = source.dtype, target.dtype
    is_checked = old.kind == "f" and new.kind in "iu"

    def compute(e: Emitter, flag: Llvm, element: Llvm) -> Llvm:
        if is_checked:
            is_bad = elements.misfit(e, new, element)
            e.b.store(e.b.or_(e.b.load(flag), is_bad), flag)
            element = e.b.select(e.compare("==", is_bad, 0), element, element.type(0))
        return elements.cast(e, old, new, element)

    flag = c.variable(I8, 0) if is_checked else POINTER(None)
    name, fixed = ("copy", set[int]()) if source.ndim else ("fill", {0})
    loop = InnerLoop(own_loop(c, name, [old, new], compute, fixed), flag)
    walk(c, loop, source.stretched(c, target.shape), target)
    if is_checked:
        advice = (
            f"A float here is NaN or too large for {new}, so that what NumPy makes of it depends "
            "on the CPU. Clip it first."
        )
        c.fail_if(c.compare("!=", c.b.load(flag), 0), faults.beyond_reach, advice)


def copy_of(
    c: Code, view: ArrayView, dtype: Dtype | None = None, is_like: bool = False
) -> ArrayView:
    copy = new_array(c, dtype or view.dtype, view.shape, [view] * is_like)
    if view.ndim or (view.dtype.kind == "f" and copy.dtype.kind in "iu"):
        copy_into(c, copy, view)
    else:
        c.store(copy.data, elements.cast(c, view.dtype, copy.dtype, view.load(c, view.data)), TAG)
    return copy


def as_dtype(c: Code, view: ArrayView, dtype: Dtype) -> ArrayView:
    return view if view.dtype == dtype else copy_of(c, view, dtype, is_like=True)


def contiguous(c: Code, view: ArrayView) -> ArrayView:
    """A copy only where it must be."""
    chosen = one_of(c, c.b.not_(view.is_contiguous(c)), lambda: copy_of(c, view), view)
    return chosen.reshaped(c, view.shape)


def scalar(c: Code, dtype: Dtype, value: Value) -> ArrayView:
    view = new_array(c, dtype, [])
    c.store(view.data, elements.stored(c, view.dtype, value), TAG)
    return view


def apart_from(c: Code, source: ArrayView, target: ArrayView) -> ArrayView:
    """The source, or a copy if writing the target could change elements that are yet to be read."""
    if not source.ndim:
        return source
    meets = c.all(may_overlap(c, source, target), _differ(c, source, target))
    return one_of(c, meets, lambda: copy_of(c, source), source)


def _differ(c: Code, one: ArrayView, other: ArrayView) -> Llvm:
    if (one.ndim, one.dtype) != (other.ndim, other.dtype):
        return BIT(1)
    mine, theirs = ((v.data, *v.shape, *v.strides) for v in (one, other))
    return c.any(*map(c.compare, ["!="] * len(mine), mine, theirs))


def may_overlap(c: Code, one: ArrayView, other: ArrayView) -> Llvm:
    (low, high), (first, last) = _bounds(c, one), _bounds(c, other)
    return c.all(c.compare("<", low, last), c.compare("<", first, high))


def _bounds(c: Code, view: ArrayView) -> tuple[Llvm, Llvm]:
    low = high = c.to_word(view.data)
    for size, stride in zip(view.shape, view.strides, strict=True):
        reach = c.b.mul(c.b.sub(size, I64(1)), stride)
        low = c.b.add(low, c.intrinsic("smin", reach, I64(0)))
        high = c.b.add(high, c.intrinsic("smax", reach, I64(0)))
    return low, c.b.add(high, I64(view.dtype.itemsize))


def assign(c: Code, target: ArrayView, source: ArrayView) -> None:
    """As `target[...] = source` does."""
    shapes = (target.shape_value, source.shape_value)
    c.fail_if(
        does_not_fit(c, source, target.shape),
        array_faults.assigned_shape,
        *shapes,
        raises=ValueError,
    )
    with c.b.if_then(_differ(c, source, target)):  # After `a[0] += 1`, they are the same.
        copy_into(c, target, apart_from(c, source, target))
