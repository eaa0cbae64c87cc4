"""Sorting and finding extremes. NumPy's own functions do it, so ties come out as they do there."""

from functools import partial

import numpy as np

from covey.jit.compiler.arrays.views import INDICES, TAG, ArrayView, Order, new_array
from covey.jit.compiler.arrays.walking import (
    call_on_row,
    contiguous,
    copy_into,
    copy_of,
    each_index,
)
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import I64, NONE, Value
from covey.jit.compiler.library.numpy.arguments import option, with_array, with_axis
from covey.jit.compiler.library.numpy.rearranging import flat
from covey.jit.compiler.library.numpy.reductions import FALSE, over_axis
from covey.jit.compiler.numbers import number_constant
from covey.jit.compiler.prelude import arrays as prelude
from covey.jit.compiler.registry import compiles, compiles_method

_LAST = number_constant(-1)


def _moved(view: ArrayView, axis: int, to: int) -> ArrayView:
    axes = [each for each in range(view.ndim) if each != axis]
    axes.insert(to, axis)
    return view.permuted(axes)


def _position_of(name: str, c: Code, view: ArrayView, axis: int | None) -> ArrayView:
    rows = flat(c, view) if axis is None else contiguous(c, _moved(view, axis, view.ndim))
    *outer, length = rows.shape
    c.fail_if(c.compare("==", length, 0), ValueError(f"attempt to get {name} of an empty sequence"))
    result = new_array(c, INDICES, outer)
    with each_index(c, outer) as at:
        call_on_row(c, name, view.dtype, rows.address(c, at), length, result.address(c, at))
    return result


for _function in (np.argmax, np.argmin):
    compiles(_function)(partial(over_axis, partial(_position_of, _function.__name__)))


def _sorted_along(name: str, kind: Value, c: Code, view: ArrayView, axis: int) -> Value:
    is_stable = option(kind, "kind", None, "stable") is not None
    # For bytes, the stable sort is far quicker, and equal ones cannot be told apart.
    function = "stable_" * (is_stable or (name, view.dtype.itemsize) == ("sort", 1)) + name
    rows = result = copy_of(c, _moved(view, axis, view.ndim))
    *outer, length = rows.shape
    if name == "argsort":
        result = new_array(c, INDICES, rows.shape)
        with each_index(c, rows.shape) as at:
            c.store(result.address(c, at), at[-1], TAG)
    with c.b.if_then(c.compare(">", length, 1)), each_index(c, outer) as at:
        tables = [each.address(c, at) for each in ([rows] if rows is result else [rows, result])]
        call_on_row(c, function, view.dtype, *tables, length)
    if axis < view.ndim - 1:
        result = copy_of(c, _moved(result, view.ndim - 1, axis))
    is_turned = view.ndim > 1 and view.kind.order > Order.ROWS
    return result.with_order(Order.UNKNOWN if is_turned else Order.ROWS).result(c)


def _sorted(name: str, c: Code, a: Value, axis: Value = _LAST, kind: Value = NONE) -> Value:
    def sort(view: ArrayView) -> Value:
        if axis.kind == NONE.kind:
            return _sorted_along(name, kind, c, flat(c, view), 0)
        return with_axis(c, axis, view.ndim, partial(_sorted_along, name, kind, c, view))

    return with_array(c, a, sort)


compiles(np.sort)(partial(_sorted, "sort"))
compiles(np.argsort)(partial(_sorted, "argsort"))


@compiles_method(np.ndarray, "sort")
def _sort_in_place(c: Code, a: Value, axis: Value = _LAST, kind: Value = NONE) -> None:
    def sort(view: ArrayView, at: int) -> Value:
        view.check_writable(c)
        copy_into(c, view, ArrayView.of(_sorted_along("sort", kind, c, view, at)))
        return NONE

    with_axis(c, axis, ArrayView.of(a).ndim, partial(sort, ArrayView.of(a)))


@compiles(np.unique)
def _unique(c: Code, ar: Value, *, return_counts: Value = FALSE) -> Value:
    has_counts = option(return_counts, "return_counts", True, False)
    function = prelude.counted if has_counts else prelude.unique
    return with_array(c, ar, lambda view: c.run(function, flat(c, view).result(c)))


def _median(c: Code, view: ArrayView, axis: int | None) -> ArrayView:
    rows = flat(c, view) if axis is None else _moved(view, axis, view.ndim)
    rows = copy_of(c, rows if rows.ndim > 1 else rows.with_new_axis(0))
    found = ArrayView.of(c.run(prelude.medians, rows.result(c)))
    if axis is None or view.ndim == 1:
        return found.at(c, 0, I64(0))
    is_turned = found.ndim > 1 and view.kind.order > Order.ROWS
    return found.with_order(Order.UNKNOWN) if is_turned else found


compiles(np.median)(partial(over_axis, _median))
