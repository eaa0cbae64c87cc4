"""Joining arrays, and padding one."""

from collections.abc import Callable
from functools import partial

import numpy as np

from covey.jit import array_faults
from covey.jit.compiler.arithmetic import integer_divmod
from covey.jit.compiler.arrays.conversion import view_of, with_views
from covey.jit.compiler.arrays.views import TAG, ArrayView, new_array
from covey.jit.compiler.arrays.walking import copy_into, does_not_fit, each_index, scalar
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import BIT, I64, NONE, Llvm, Value
from covey.jit.compiler.library.numpy.arguments import items_in, option, with_array, with_axis
from covey.jit.compiler.library.numpy.rearranging import flat
from covey.jit.compiler.numbers import needs_number, number_constant
from covey.jit.compiler.registry import compiles
from covey.jit.compiler.tuples import Fixed
from covey.jit.refusal import Refusal

_ZERO = number_constant(0)


def _joined(c: Code, views: list[ArrayView], axis: int) -> Value:
    first = views[0]
    fault = (array_faults.joining, axis, *(view.shape_value for view in views))
    if any(view.ndim != first.ndim for view in views):
        return c.fail(*fault, raises=ValueError)
    others = [at for at in range(first.ndim) if at != axis]
    differ = [c.compare("!=", v.shape[at], first.shape[at]) for v in views[1:] for at in others]
    c.fail_if(c.any(*differ), *fault, raises=ValueError)
    starts = [I64(0)]
    for view in views:
        starts.append(c.b.add(starts[-1], view.shape[axis]))
    shape = [*first.shape[:axis], starts[-1], *first.shape[axis + 1 :]]
    result = new_array(c, np.result_type(*(view.dtype for view in views)), shape, views)
    for view, start in zip(views, starts, strict=False):
        copy_into(c, result.part(c, axis, start, view.shape[axis]), view)
    return result.result(c)


def _with_each(c: Code, arrays: Value, rule: Callable[[list[ArrayView]], Value]) -> Value:
    if not isinstance(arrays.kind, Fixed) or not items_in(c, arrays):
        raise Refusal(
            "Compiled code joins arrays that are written out, as in (a, b). For a list of rows, "
            "use np.array(rows)."
        )
    return with_views(c, lambda *views: rule([*views]), *items_in(c, arrays))


def _along(c: Code, axis: Value, views: list[ArrayView]) -> Value:
    if axis.kind == NONE.kind:
        return _joined(c, [flat(c, view) for view in views], 0)
    if not views[0].ndim:
        raise Refusal(ValueError("zero-dimensional arrays cannot be concatenated"))
    return with_axis(c, axis, views[0].ndim, partial(_joined, c, views))


def _at_least(ndim: int, view: ArrayView) -> ArrayView:
    return view if view.ndim >= ndim else _at_least(ndim, view.with_new_axis(0))


@compiles(np.concatenate)
def _concatenate(c: Code, arrays: Value, /, axis: Value = _ZERO) -> Value:
    return _with_each(c, arrays, partial(_along, c, axis))


@compiles(np.append)
def _append(c: Code, arr: Value, values: Value, axis: Value = NONE) -> Value:
    return with_views(c, lambda *views: _along(c, axis, [*views]), arr, values)


@compiles(np.stack)
def _stack(c: Code, arrays: Value, axis: Value = _ZERO) -> Value:
    def stack(views: list[ArrayView]) -> Value:
        first = views[0]
        pairs = [pair for view in views[1:] for pair in zip(view.shape, first.shape, strict=False)]
        differ = c.any(
            BIT(any(v.ndim != first.ndim for v in views)), *(c.compare("!=", *p) for p in pairs)
        )
        c.fail_if(differ, ValueError("all input arrays must have the same shape"))
        return with_axis(
            c,
            axis,
            first.ndim + 1,
            lambda at: _joined(c, [v.with_new_axis(min(at, v.ndim)) for v in views], at),
        )

    return _with_each(c, arrays, stack)


@compiles(np.vstack)
def _stack_rows(c: Code, tup: Value) -> Value:
    return _with_each(c, tup, lambda views: _joined(c, [_at_least(2, v) for v in views], 0))


@compiles(np.hstack)
def _stack_sideways(c: Code, tup: Value) -> Value:
    return _with_each(
        c, tup, lambda views: _joined(c, [_at_least(1, v) for v in views], int(views[0].ndim > 1))
    )


@compiles(np.column_stack)
def _stack_columns(c: Code, tup: Value) -> Value:
    def column(view: ArrayView) -> ArrayView:
        return view if view.ndim > 1 else _at_least(1, view).with_new_axis(1)

    return _with_each(c, tup, lambda views: _joined(c, [*map(column, views)], 1))


@compiles(np.pad)
def _pad(
    c: Code,
    array: Value,
    pad_width: Value,
    mode: Value | None = None,
    *,
    constant_values: Value | None = None,
) -> Value:
    way = "constant" if mode is None else option(mode, "mode", "constant", "edge", "wrap")
    if constant_values is not None and way != "constant":
        raise Refusal(
            ValueError(f"unsupported keyword arguments for mode '{way}': {{'constant_values'}}")
        )

    def pad(view: ArrayView, widths: ArrayView) -> Value:
        if widths.dtype.kind != "i":
            raise Refusal(TypeError("`pad_width` must be of integral type."))
        pairs = [I64(view.ndim), I64(2)]
        advice = "`pad_width` is one number, one pair, or a pair for each axis."
        c.fail_if(does_not_fit(c, widths, pairs), ValueError(advice))
        widths = widths.stretched(c, pairs)
        before, after = (
            [
                widths.read(c, widths.address(c, [I64(axis), I64(side)])).only
                for axis in range(view.ndim)
            ]
            for side in range(2)
        )
        is_negative = c.any(*(c.compare("<", each, 0) for each in before + after))
        c.fail_if(is_negative, ValueError("index can't contain negative values"))
        added = [c.intrinsic("sadd.sat", *pair) for pair in zip(before, after, strict=True)]
        shape = [c.intrinsic("sadd.sat", *pair) for pair in zip(view.shape, added, strict=True)]
        result = inner = new_array(c, view.dtype, shape, [view])
        if way != "constant":
            _extend(c, way, view, result, before, added)
            return result.result(c)
        given = needs_number(c, constant_values or _ZERO, "In compiled code, constant_values")
        copy_into(c, result, scalar(c, view.dtype, view_of(c, given).result(c)))
        for axis in range(view.ndim):
            inner = inner.part(c, axis, before[axis], view.shape[axis])
        copy_into(c, inner, view)
        return result.result(c)

    if constant_values is not None and isinstance(constant_values.kind, Fixed):
        raise Refusal("In compiled code np.pad takes one constant for all sides.")
    return with_array(c, array, lambda view: with_views(c, partial(pad, view), pad_width))


def _extend(
    c: Code, way: str, view: ArrayView, result: ArrayView, before: list[Llvm], added: list[Llvm]
) -> None:
    for axis, (size, more) in enumerate(zip(view.shape, added, strict=True)):
        error = ValueError(
            f"can't extend empty axis {axis} using modes other than 'constant' or 'empty'"
        )
        c.fail_if(c.all(c.compare("==", size, 0), c.compare(">", more, 0)), error)

    def source(index: Llvm, start: Llvm, size: Llvm) -> Llvm:
        index = c.b.sub(index, start)
        if way == "edge":
            return c.intrinsic("smin", c.intrinsic("smax", index, I64(0)), c.b.sub(size, I64(1)))
        inside = c.variable(I64, index)
        with c.b.if_then(c.b.icmp_unsigned(">=", index, size), likely=False):
            c.b.store(integer_divmod(c, index, size)[1], inside)
        return c.b.load(inside)

    with each_index(c, result.shape) as indices:
        element = view.load(c, view.address(c, [*map(source, indices, before, view.shape)]))
        c.store(result.address(c, indices), element, TAG)
