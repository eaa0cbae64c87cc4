"""Dot products, matrix products and norms. They reach BLAS through NumPy's own loop."""

from functools import partial

import numpy as np

from covey.jit import array_faults
from covey.jit.compiler.arrays import ufuncs
from covey.jit.compiler.arrays.conversion import with_views
from covey.jit.compiler.arrays.views import DOUBLES, TAG, ArrayView, Order, new_array, one_of
from covey.jit.compiler.arrays.walking import as_dtype, contiguous, copy_of, numpy_loop
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import I64, NONE, Value
from covey.jit.compiler.library.numpy.reductions import FALSE, over_axis, total
from covey.jit.compiler.registry import compiles
from covey.jit.refusal import Refusal


def _prepared(c: Code, name: str, *views: ArrayView) -> list[ArrayView]:
    if not all(1 <= view.ndim <= 2 for view in views):
        raise Refusal(f"In compiled code np.{name} takes arrays of one or two dimensions.")
    shapes = (view.shape_value for view in views)
    differ = c.compare("!=", views[0].shape[-1], views[1].shape[0])
    c.fail_if(differ, array_faults.on_shapes, name, *shapes, raises=ValueError)
    dtype = np.result_type(*(view.dtype for view in views))
    converted = [as_dtype(c, view, dtype) for view in views]
    if dtype.kind == "f" and any(view.kind.order is Order.UNKNOWN for view in converted):
        raise Refusal(
            "BLAS rounds by how an array lies in memory, and this one was made from a transposed "
            "one. Call .copy() on it first."
        )
    return converted


def _multiplied(c: Code, left: ArrayView, right: ArrayView) -> ArrayView:
    result = full = new_array(c, left.dtype, [*left.shape[:-1], *right.shape[1:]])
    if left.ndim == 1:
        left, full = left.with_new_axis(0), full.with_new_axis(0)
    if right.ndim == 1:
        right, full = right.with_new_axis(1), full.with_new_axis(1)
    views = (left, right, full)
    strides = [I64(0)] * 3 + [stride for view in views for stride in view.strides]
    sizes = [I64(1), *left.shape, right.shape[1]]
    numpy_loop(c, np.matmul, [left.dtype] * 3).call(c, [v.data for v in views], sizes, strides)
    return result


@compiles(np.matmul)
def _matmul(c: Code, x1: Value, x2: Value, /) -> Value:
    return with_views(c, lambda *v: _multiplied(c, *_prepared(c, "matmul", *v)).result(c), x1, x2)


@compiles(np.dot)
def _dot(c: Code, a: Value, b: Value) -> Value:
    def dot(*views: ArrayView) -> Value:
        left, right = _prepared(c, "dot", *views)
        if left.dtype.kind != "f":
            return _multiplied(c, left, right).result(c)
        if left.ndim + right.ndim > 2:
            raise Refusal("For matrices, np.dot calls BLAS in a way of its own. Write `a @ b`.")
        left, right = (
            one_of(c, c.compare("<", v.strides[0], 0), partial(copy_of, c, v), v)
            for v in (left, right)
        )
        result = _multiplied(c, left, right)
        with c.b.if_then(c.compare("==", left.shape[0], 1)):  # It keeps the sign of a zero.
            c.store(result.data, c.b.fmul(*(v.load(c, v.data) for v in (left, right))), TAG)
        return result.result(c)

    return with_views(c, dot, a, b)


@compiles(np.linalg.norm)
def _norm(c: Code, x: Value, *, axis: Value = NONE, keepdims: Value = FALSE) -> Value:
    def length(c: Code, view: ArrayView, number: int | None) -> ArrayView:
        view = view if view.dtype.kind == "f" else copy_of(c, view, DOUBLES, is_like=True)
        if number is not None:
            squares = total(c, ufuncs.computed(c, np.square, view), number)
        elif view.ndim > 1 and view.kind.order > Order.ROWS:
            raise Refusal(
                "NumPy takes a norm in the order of memory, and this array may be transposed. "
                "Call .copy() on it first."
            )
        else:
            row = contiguous(c, view).reshaped(c, [view.size(c)])
            squares = _multiplied(c, row, row)
        return ufuncs.computed(c, np.sqrt, squares)

    return over_axis(length, c, x, axis, keepdims=keepdims)


@compiles(np.outer)
def _outer(c: Code, a: Value, b: Value) -> Value:
    def outer(*views: ArrayView) -> Value:
        rows = (contiguous(c, view).reshaped(c, [view.size(c)]) for view in views)
        return c.run(
            np.multiply, *(row.with_new_axis(1 - at).result(c) for at, row in enumerate(rows))
        )

    return with_views(c, outer, a, b)
