"""Making arrays and NumPy's scalars, and converting arrays."""

import operator as operators
from functools import partial

import numpy as np

from covey.jit.compiler.arrays import elements
from covey.jit.compiler.arrays.conversion import as_array, is_nested, with_views
from covey.jit.compiler.arrays.views import (
    DOUBLES,
    INDICES,
    TAG,
    ArrayView,
    Dtype,
    Order,
    Sizes,
    new_array,
    number_in,
)
from covey.jit.compiler.arrays.walking import assign, contiguous, copy_into, copy_of, scalar
from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import binary
from covey.jit.compiler.kinds import F64, I64, NONE, Value
from covey.jit.compiler.library.numpy.arguments import (
    dtype_in,
    items_in,
    option,
    shape_in,
    with_array,
)
from covey.jit.compiler.lists import new_list
from covey.jit.compiler.numbers import (
    BOOL,
    FLOAT,
    INT,
    float_to_int,
    integer,
    needs_number,
    number_constant,
    number_kind,
    real,
    to_float,
    to_int,
    to_stored,
)
from covey.jit.compiler.registry import compiles, compiles_method
from covey.jit.compiler.slices import Slice
from covey.jit.compiler.tuples import make_tuple
from covey.jit.refusal import Refusal

_ZERO, _ONE = number_constant(0), number_constant(1)
_TRUE = number_constant(True)


def _filled(c: Code, array: ArrayView, value: Value) -> Value:
    """Unlike an assignment, this casts NumPy's scalars with no check."""
    if value.kind.python_type in (int, float):
        copy_into(c, array, scalar(c, array.dtype, value))
    else:
        with_views(c, partial(assign, c, array), value)
    return array.result(c)


@compiles(np.full)
def _full(c: Code, shape: Value, fill_value: Value, dtype: Value = NONE) -> Value:
    def fill(given: Dtype) -> Value:
        return _filled(c, new_array(c, given, shape_in(c, shape)), fill_value)

    wanted = dtype_in(dtype)
    return fill(wanted) if wanted else with_views(c, lambda v: fill(v.dtype), fill_value)


@compiles(np.full_like)
def _full_like(c: Code, a: Value, fill_value: Value, dtype: Value = NONE) -> Value:
    def fill(like: ArrayView) -> Value:
        return _filled(
            c, new_array(c, dtype_in(dtype) or like.dtype, like.shape, [like]), fill_value
        )

    return with_array(c, a, fill)


def zeros(c: Code, dtype: Dtype, shape: Sizes) -> ArrayView:
    array = new_array(c, dtype, shape)
    c.clear_bytes(array.data, c.b.mul(array.size(c), I64(dtype.itemsize)))
    return array


@compiles(np.zeros, np.empty)
def _zeros(c: Code, shape: Value, dtype: Value = NONE) -> Value:
    return zeros(c, dtype_in(dtype) or DOUBLES, shape_in(c, shape)).result(c)


@compiles(np.ones)
def _ones(c: Code, shape: Value, dtype: Value = NONE) -> Value:
    return _full(c, shape, number_constant(1.0), dtype)


def _like(number: Value, c: Code, a: Value, dtype: Value = NONE) -> Value:
    return _full_like(c, a, number, dtype)


compiles(np.zeros_like, np.empty_like)(partial(_like, _ZERO))
compiles(np.ones_like)(partial(_like, _ONE))


@compiles(np.eye, np.identity)
def _eye(c: Code, n: Value, /, *, dtype: Value = NONE) -> Value:
    array = zeros(c, dtype_in(dtype) or DOUBLES, shape_in(c, make_tuple([n, n])))
    diagonal = array.with_axes(array.shape[:1], [c.b.add(*array.strides)])
    copy_into(c, diagonal, scalar(c, array.dtype, _ONE))
    return array.result(c)


@compiles(np.asarray)
def _as_array(c: Code, a: Value, dtype: Value = NONE) -> Value:
    return as_array(c, a, dtype_in(dtype))


@compiles(np.array, np.copy)
def _array(c: Code, items: Value, /, dtype: Value = NONE) -> Value:
    if items.kind.python_type is not np.ndarray:
        return as_array(c, items, dtype_in(dtype))
    return copy_of(c, ArrayView.of(items), dtype_in(dtype), is_like=True).result(c)


@compiles(np.ascontiguousarray)
def _as_contiguous(c: Code, a: Value) -> Value:
    def convert(view: ArrayView) -> Value:
        if view.kind.order is Order.UNKNOWN:
            raise Refusal(
                "Whether NumPy would copy this transposed array is not known. Use .copy()."
            )
        return contiguous(c, view).with_order(Order.ROWS).result(c)

    return with_array(c, a, convert)


@compiles_method(np.ndarray, "copy")
def _copy(c: Code, array: Value) -> Value:
    return copy_of(c, ArrayView.of(array)).result(c)


@compiles(np.astype)
def _as_type(c: Code, array: Value, dtype: Value) -> Value:
    return with_views(
        c, lambda v: copy_of(c, v, dtype_in(dtype) or DOUBLES, is_like=True).result(c), array
    )


@compiles_method(np.ndarray, "fill")
def _fill(c: Code, array: Value, value: Value) -> None:
    view = ArrayView.of(array)
    view.check_writable(c)
    copy_into(c, view, scalar(c, view.dtype, value))


def _plain(c: Code, view: ArrayView) -> Value:
    """The element as one of Python's own numbers."""
    return Value({"f": FLOAT, "b": BOOL}.get(view.dtype.kind, INT), view.result(c).parts)


@compiles_method(np.ndarray, "tolist")
def _to_list(c: Code, array: Value) -> Value:
    def listed(view: ArrayView) -> Value:
        if not view.ndim:
            return _plain(c, view)
        items = new_list(c, list, view.shape[0], ("tolist", view.ndim, view.dtype.kind))
        with c.counting(I64(0), view.shape[0]) as index:
            items.kind.call_append(c, items, listed(view.at(c, 0, index)))  # type: ignore[attr-defined]
        return items

    return listed(ArrayView.of(array))


@compiles_method(np.ndarray, "item")
def _item(c: Code, array: Value) -> Value:
    view = ArrayView.of(array)
    error = ValueError("can only convert an array of size 1 to a Python scalar")
    c.fail_if(c.compare("!=", view.size(c), 1), error)
    return _plain(c, view.permuted([]))


def _as_python(c: Code, value: Value, user: str) -> Value:
    number = needs_number(c, value, user)
    if number.kind.python_type is np.float32:
        raise Refusal(f"In compiled code {user} takes no float32. Use float(...).")
    return real(number.only) if number_kind(number).is_float else integer(to_int(c, number))


@compiles(np.arange)
def _arange(
    c: Code, start: Value, stop: Value = NONE, step: Value = _ONE, dtype: Value = NONE
) -> Value:
    """NumPy converts the first two elements, and goes on by the difference between those."""
    given = (_ZERO, start, step) if stop.kind == NONE.kind else (start, stop, step)
    start, stop, step = (_as_python(c, each, "np.arange") for each in given)
    ratio = binary(c, operators.truediv, binary(c, operators.sub, stop, start), step).only
    c.fail_if(c.compare("!=", ratio, ratio), ValueError("arange: cannot compute length"))
    c.fail_if(
        c.compare(">=", c.intrinsic("fabs", ratio), 2.0**63),
        ValueError("Maximum allowed size exceeded"),
    )
    count = c.intrinsic("smax", float_to_int(c, c.intrinsic("ceil", ratio)), I64(0))
    are_whole = start.kind == stop.kind == step.kind == INT
    array = new_array(c, dtype_in(dtype) or (INDICES if are_whole else DOUBLES), [count])
    if array.dtype.kind == "b":
        raise Refusal("In compiled code np.arange makes no bools. Use astype.")
    for position in range(2):
        with c.b.if_then(c.compare(">", count, position)):
            element = binary(c, operators.add, start, step) if position else start
            c.store(
                array.address(c, [I64(position)]), elements.stored(c, array.dtype, element), TAG
            )
    add, sub, mul = (
        getattr(c.b, "f" * (array.dtype.kind == "f") + n) for n in ("add", "sub", "mul")
    )
    with c.b.if_then(c.compare(">", count, 2)):
        first, second = (array.load(c, array.address(c, [I64(at)])) for at in range(2))
        with c.counting(I64(2), count) as index:
            times = elements.cast(c, INDICES, array.dtype, index)
            c.store(array.address(c, [index]), add(first, mul(times, sub(second, first))), TAG)
    return array.result(c)


@compiles(np.linspace)
def _linspace(
    c: Code,
    start: Value,
    stop: Value,
    num: Value = number_constant(50),  # noqa: B008
    endpoint: Value = _TRUE,
    *,
    dtype: Value = NONE,
) -> Value:
    low, high = (to_float(c, _as_python(c, each, "np.linspace")) for each in (start, stop))
    count, has_end = to_int(c, num), endpoint.kind.truth(c, endpoint)
    c.fail_if(c.compare("<", count, 0), np.linspace, 0, 1, integer(count), raises=ValueError)
    gaps = c.b.sitofp(c.intrinsic("smax", c.b.sub(count, c.b.zext(has_end, I64)), I64(1)), F64)
    span = c.b.fsub(high, low)
    step, array = c.b.fdiv(span, gaps), new_array(c, DOUBLES, [count])
    wanted = dtype_in(dtype) or DOUBLES
    with c.counting(I64(0), count) as index:
        x = c.b.sitofp(index, F64)
        x = c.b.select(
            c.compare("==", step, 0), c.b.fmul(c.b.fdiv(x, gaps), span), c.b.fmul(x, step)
        )
        is_end = c.all(
            has_end, c.compare(">", index, 0), c.compare("==", c.b.add(index, I64(1)), count)
        )
        x = c.b.select(is_end, high, c.b.fadd(x, low))
        c.store(
            array.address(c, [index]), c.intrinsic("floor", x) if wanted.kind in "iu" else x, TAG
        )
    return as_array(c, array.result(c), wanted)


def _along(view: ArrayView, axis: int, ndim: int) -> ArrayView:
    """A row, as this axis of an array whose others have a size of 1."""
    for each in range(ndim):
        view = view if each == axis else view.with_new_axis(each)
    return view


def _spread(c: Code, rows: list[ArrayView]) -> ArrayView:
    """Each row is repeated along the axes of the others."""
    array = new_array(c, rows[0].dtype, [I64(len(rows)), *(each.shape[0] for each in rows)])
    for axis, row in enumerate(rows):
        copy_into(c, array.at(c, 0, I64(axis)), _along(row, axis, len(rows)))
    return array


@compiles(np.indices)
def _indices(c: Code, dimensions: Value) -> Value:
    return _spread(
        c, [ArrayView.of(_arange(c, integer(n))) for n in shape_in(c, dimensions)]
    ).result(c)


@compiles_method(type(np.mgrid), "__getitem__")
@compiles_method(type(np.ogrid), "__getitem__")
def _grid(c: Code, grid: Value, index: Value) -> Value:
    rows = []
    for each in items_in(c, index):
        bounds = each.kind.split(each) if isinstance(each.kind, Slice) else [NONE] * 3
        defaults = (_ZERO, NONE, _ONE)
        bounds = [d if v.kind == NONE.kind else v for v, d in zip(bounds, defaults, strict=True)]
        if any(v.kind.python_type not in (int, np.int64) for v in bounds):
            raise Refusal(
                "In compiled code np.mgrid and np.ogrid take slices of integers, with a stop."
            )
        rows.append(ArrayView.of(_arange(c, *bounds)))
    if isinstance(index.kind, Slice):
        return rows[0].result(c)
    if grid.known.sparse:
        return make_tuple([_along(row, at, len(rows)).result(c) for at, row in enumerate(rows)])
    return _spread(c, rows).result(c)


@compiles(np.meshgrid)
def _meshgrid(c: Code, *arrays: Value, indexing: Value | None = None) -> Value:
    axes = [*range(len(arrays))]
    if indexing is None or option(indexing, "indexing", "xy", "ij") == "xy":
        axes[:2] = axes[:2][::-1]

    def spread(*rows: ArrayView) -> Value:
        if any(row.ndim != 1 for row in rows):
            raise Refusal("In compiled code np.meshgrid takes arrays of one dimension.")
        grids = [new_array(c, row.dtype, [rows[at].shape[0] for at in axes]) for row in rows]
        for grid, row, axis in zip(grids, rows, axes, strict=True):
            copy_into(c, grid, _along(row, axis, len(rows)))
        return make_tuple([grid.result(c) for grid in grids])

    return with_views(c, spread, *arrays)


def _scalar(dtype: Dtype, c: Code, x: Value = _ZERO, /) -> Value:
    if is_nested(x.kind):
        return as_array(c, x, dtype)
    number = needs_number(c, x, f"np.{dtype}")
    kind = number_kind(number)
    if dtype.kind in "iu" and kind.is_numpy and not kind.is_float:
        held = to_stored(c, dtype, to_int(c, number))
    else:
        held = elements.stored(c, dtype, number)
    return number_in(c, dtype, held)


for _name in ("bool", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"):
    compiles(np.dtype(_name).type)(partial(_scalar, np.dtype(_name)))
