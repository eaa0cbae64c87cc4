"""Sums, extremes and statistics. Floats go through NumPy's loops, in NumPy's own pieces."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from covey.jit import faults
from covey.jit.compiler.arrays import elements, ufuncs
from covey.jit.compiler.arrays.conversion import with_views
from covey.jit.compiler.arrays.indexing import count_true
from covey.jit.compiler.arrays.views import (
    BOOLS,
    DOUBLES,
    INDICES,
    TAG,
    ArrayView,
    Dtype,
    Order,
    checked_dtype,
    new_array,
    one_of,
)
from covey.jit.compiler.arrays.walking import (
    InnerLoop,
    as_dtype,
    contiguous,
    copy_into,
    copy_of,
    each_index,
    numpy_loop,
    scalar,
    walk,
)
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import I64, NONE, Llvm, Value
from covey.jit.compiler.library.numpy.arguments import option, with_axis
from covey.jit.compiler.numbers import integer, number_constant
from covey.jit.compiler.registry import compiles
from covey.jit.refusal import Refusal

Reduction = Callable[[Code, ArrayView, int | None], ArrayView]

FALSE = number_constant(False)
_BUFFER = 8192  # NumPy gathers so many elements of an array whose rows have gaps between them.


def over_axis(
    reduction: Reduction, c: Code, a: Value, axis: Value = NONE, *, keepdims: Value = FALSE
) -> Value:
    keeps = option(keepdims, "keepdims", True, False)

    def reduced(view: ArrayView, number: int | None) -> Value:
        result = reduction(c, view, number)
        for each in (range(view.ndim) if number is None else [number]) if keeps else ():
            result = result.with_new_axis(each)
        return (copy_of(c, result) if keeps and not result.kind.ndim else result).result(c)

    def of_view(view: ArrayView) -> Value:
        if axis.kind == NONE.kind:
            return reduced(view, None)
        return with_axis(c, axis, view.ndim, partial(reduced, view))

    return with_views(c, of_view, a)


def _without(view: ArrayView, axis: int | None) -> list[Llvm]:
    return [size for at, size in enumerate(view.shape) if axis not in (None, at)]


def _count(c: Code, view: ArrayView, axis: int | None) -> Llvm:
    return view.size(c) if axis is None else view.shape[axis]


def reduce(ufunc: Any, c: Code, view: ArrayView, axis: int | None) -> ArrayView:
    """As `ufunc.reduce` does, in the array's own type."""
    is_float = view.dtype.kind == "f"
    if is_float and view.ndim > 1 and view.kind.order > Order.ROWS:
        raise Refusal(
            "NumPy goes through floats in the order of memory, and this array may be transposed. "
            "Call .copy() on it first."
        )
    result = new_array(c, view.dtype, _without(view, axis), [view])
    skips = ufunc.identity is None
    if skips:
        error = ValueError(
            f"zero-size array to reduction operation {ufunc.__name__} which has no identity"
        )
        c.fail_if(c.compare("==", _count(c, view, axis), 0), error)
        first = view.permuted([]) if axis is None else view.at(c, axis, I64(0))
    else:
        first = scalar(c, view.dtype, number_constant(ufunc.identity))
    copy_into(c, result, first)
    loop = numpy_loop(c, ufunc, [view.dtype] * 3)
    if axis is None and is_float:
        _in_pieces(c, loop, view, result, I64(int(skips)))
        return result
    if axis is not None and skips:
        view = view.part(c, axis, I64(1), c.b.sub(view.shape[axis], I64(1)))
    total = (result if axis is None else result.with_new_axis(axis)).stretched(c, view.shape)
    walk(c, loop, total, view, total)
    return result


def _in_pieces(c: Code, loop: InnerLoop, view: ArrayView, result: ArrayView, skipped: Llvm) -> None:
    def take_in(piece: ArrayView, skipped: Llvm) -> None:
        row, is_one_row = piece.as_one_row(c)
        if piece.ndim > 1:
            row = one_of(
                c, c.b.not_(is_one_row), lambda: copy_of(c, piece).reshaped(c, row.shape), row
            )
        row = row.part(c, 0, skipped, c.b.sub(row.shape[0], skipped))
        total = result.stretched(c, row.shape)
        walk(c, loop, total, row, total)

    is_whole = c.any(view.as_one_row(c)[1], c.compare("<=", view.size(c), _BUFFER))
    if view.ndim > 2:
        advice = (
            "NumPy goes through a large part of a 3D or 4D array in pieces that compiled code "
            "does not know. Call .copy() on it first."
        )
        c.fail_if(c.b.not_(is_whole), faults.beyond_reach, advice)
    if view.ndim != 2:
        take_in(view, skipped)
        return
    height, width = (c.intrinsic("smax", size, I64(1)) for size in view.shape)
    rows = c.b.select(is_whole, height, c.intrinsic("smax", c.b.udiv(I64(_BUFFER), width), I64(1)))
    with c.counting(I64(0), c.b.udiv(c.b.add(view.shape[0], c.b.sub(rows, I64(1))), rows)) as piece:
        start = c.b.mul(piece, rows)
        count = c.intrinsic("smin", rows, c.b.sub(height, start))
        take_in(
            view.part(c, 0, start, count), c.b.select(c.compare("==", piece, 0), skipped, I64(0))
        )


def _widened(dtype: Dtype) -> Dtype:
    return checked_dtype(np.zeros(1, dtype).sum().dtype)


def total(c: Code, view: ArrayView, axis: int | None) -> ArrayView:
    dtype = _widened(view.dtype)
    if dtype.kind == "f" or axis is not None:
        return reduce(np.add, c, as_dtype(c, view, dtype), axis)
    running, result = c.variable(I64, 0), new_array(c, dtype, [])
    with each_index(c, view.shape) as indices:
        term = elements.cast(c, view.dtype, dtype, view.load(c, view.address(c, indices)))
        c.b.store(c.b.add(c.b.load(running), term), running)
    c.store(result.data, c.b.load(running), TAG)
    return result


def _product(c: Code, view: ArrayView, axis: int | None) -> ArrayView:
    return reduce(np.multiply, c, as_dtype(c, view, _widened(view.dtype)), axis)


def _logical(ufunc: Any, c: Code, view: ArrayView, axis: int | None) -> ArrayView:
    return reduce(ufunc, c, as_dtype(c, view, BOOLS), axis)


def _nonzero_count(c: Code, view: ArrayView, axis: int | None) -> ArrayView:
    if axis is None:
        return scalar(c, INDICES, integer(count_true(c, view)))
    return total(c, as_dtype(c, view, BOOLS), axis)


def _divided(c: Code, view: ArrayView, count: Llvm) -> ArrayView:
    divisor = scalar(c, DOUBLES, integer(count))
    return as_dtype(
        c, ufuncs.computed(c, np.divide, as_dtype(c, view, DOUBLES), divisor), view.dtype
    )


def _mean(c: Code, view: ArrayView, axis: int | None) -> ArrayView:
    if view.dtype.kind == "f":
        return _divided(c, total(c, view, axis), _count(c, view, axis))
    # While every sum is exact, their order does not matter.
    floats = copy_of(c, view, DOUBLES)
    if view.dtype.itemsize > 2:
        bound = total(c, ufuncs.computed(c, np.absolute, floats), None)
        advice = "These integers are too large for an exact mean. Use .astype(float) first."
        c.fail_if(c.compare(">=", bound.load(c, bound.data), 2.0**53), faults.beyond_reach, advice)
    mean = _mean(c, floats, axis)
    return (
        mean.with_order(Order.UNKNOWN) if mean.ndim > 1 and view.kind.order > Order.ROWS else mean
    )


def _variance(c: Code, view: ArrayView, axis: int | None) -> ArrayView:
    mean = _mean(c, view, axis)
    mean = mean if axis is None else mean.with_new_axis(axis)
    return _mean(
        c,
        ufuncs.computed(
            c, np.square, ufuncs.computed(c, np.subtract, as_dtype(c, view, mean.dtype), mean)
        ),
        axis,
    )


def _deviation(c: Code, view: ArrayView, axis: int | None) -> ArrayView:
    return ufuncs.computed(c, np.sqrt, _variance(c, view, axis))


_REDUCTIONS: dict[Any, Reduction] = {
    np.sum: total,
    np.prod: _product,
    np.max: partial(reduce, np.maximum),
    np.amax: partial(reduce, np.maximum),
    np.min: partial(reduce, np.minimum),
    np.amin: partial(reduce, np.minimum),
    np.any: partial(_logical, np.logical_or),
    np.all: partial(_logical, np.logical_and),
    np.count_nonzero: _nonzero_count,
    np.mean: _mean,
    np.var: _variance,
    np.std: _deviation,
}
for _function, _reduction in _REDUCTIONS.items():
    compiles(_function)(partial(over_axis, _reduction))


@compiles(np.cumsum)
def _running_sum(c: Code, a: Value, axis: Value = NONE) -> Value:
    def along(view: ArrayView, number: int) -> Value:
        result = copy_of(c, view, _widened(view.dtype), is_like=True)
        later = result.part(c, number, I64(1), c.b.sub(result.shape[number], I64(1)))
        earlier = result.with_axes(later.shape, later.strides)
        add = c.b.fadd if view.dtype.kind == "f" else c.b.add
        with each_index(c, later.shape) as indices:
            terms = (each.load(c, each.address(c, indices)) for each in (earlier, later))
            c.store(later.address(c, indices), add(*terms), TAG)
        return result.result(c)

    def of_view(view: ArrayView) -> Value:
        if axis.kind == NONE.kind:
            return along(contiguous(c, view).reshaped(c, [view.size(c)]), 0)
        return with_axis(c, axis, view.ndim, partial(along, view))

    return with_views(c, of_view, a)
