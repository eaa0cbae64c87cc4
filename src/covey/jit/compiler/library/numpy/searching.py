"""Finding and counting elements."""

from functools import partial

import numpy as np

from covey.jit.compiler.arrays import ufuncs
from covey.jit.compiler.arrays.conversion import as_array, view_of, with_arrays, with_views
from covey.jit.compiler.arrays.indexing import IndexSelection, choose, where_true
from covey.jit.compiler.arrays.views import (
    DOUBLES,
    INDICES,
    TAG,
    ArrayKind,
    ArrayView,
    Order,
    new_array,
    product,
)
from covey.jit.compiler.arrays.walking import as_dtype, copy_of, does_not_fit, each_index
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import BIT, I64, Value
from covey.jit.compiler.library.numpy.arguments import option, shape_in, with_array
from covey.jit.compiler.library.numpy.rearranging import flat
from covey.jit.compiler.numbers import boolean, integer, number_constant, to_int
from covey.jit.compiler.prelude import arrays as prelude
from covey.jit.compiler.registry import compiles, compiles_method
from covey.jit.compiler.tuples import make_tuple
from covey.jit.refusal import Refusal


def _positions(c: Code, view: ArrayView) -> ArrayView:
    return where_true(c, view, lambda indices: indices, view.ndim)


@compiles(np.nonzero)
def _nonzero(c: Code, a: Value) -> Value:
    def rows(view: ArrayView) -> Value:
        table = _positions(c, view)
        # In NumPy these are the columns of one array, which `ravel` would copy.
        table = table.with_order(Order.UNKNOWN) if view.ndim > 1 else table
        return make_tuple([table.at(c, 0, I64(axis)).result(c) for axis in range(view.ndim)])

    return with_array(c, a, rows)


@compiles(np.flatnonzero)
def _flat_nonzero(c: Code, a: Value) -> Value:
    return with_array(c, a, lambda v: _positions(c, flat(c, v)).at(c, 0, I64(0)).result(c))


@compiles(np.argwhere)
def _arg_where(c: Code, a: Value) -> Value:
    return with_array(c, a, lambda v: copy_of(c, _positions(c, v)).permuted([1, 0]).result(c))


@compiles(np.unravel_index)
def _unravel_index(c: Code, indices: Value, shape: Value) -> Value:
    def unravel(view: ArrayView) -> Value:
        if view.dtype.kind == "f":
            raise Refusal(TypeError("only int indices permitted"))
        sizes = shape_in(c, shape)
        total, results = product(c, sizes), [new_array(c, INDICES, view.shape) for _ in sizes]
        with each_index(c, view.shape) as at:
            rest = to_int(c, view.read(c, view.address(c, at)))
            fault = (np.unravel_index, integer(rest), shape)
            c.fail_if(c.b.icmp_unsigned(">=", rest, total), *fault, raises=ValueError)
            for result, size in zip(results[::-1], sizes[::-1], strict=True):
                c.store(result.address(c, at), c.b.urem(rest, size), TAG)
                rest = c.b.udiv(rest, size)
        return make_tuple([each.with_order(Order.UNKNOWN).result(c) for each in results])

    return with_views(c, unravel, indices)


@compiles(np.bincount)
def _bin_count(c: Code, x: Value, /, *, minlength: Value = number_constant(0)) -> Value:  # noqa: B008
    def count(array: Value) -> Value:
        if (dtype := ArrayView.of(array).dtype).kind == "f":
            rule = f"from {dtype!r} to {INDICES!r} according to the rule 'safe'"
            raise Refusal(TypeError(f"Cannot cast array data {rule}"))
        if ArrayView.of(array).ndim > 1:
            raise Refusal(ValueError("object too deep for desired array"))
        return c.run(prelude.bin_counts, array, integer(to_int(c, minlength)))

    return c.split(count, as_array(c, x, when_empty=INDICES))


@compiles(np.isin)
def _is_in(c: Code, element: Value, test_elements: Value) -> Value:
    def test(view: ArrayView, wanted: ArrayView) -> Value:
        if not view.ndim:
            raise Refusal("Of one number, np.isin makes an array of no dimensions. Use `in`.")
        return c.run(prelude.is_in, view.result(c), flat(c, wanted).result(c))

    return with_views(c, test, element, test_elements)


@compiles(np.searchsorted)
def _search_sorted(c: Code, a: Value, v: Value, side: Value | None = None) -> Value:
    is_right = c.constant(side is not None and option(side, "side", "left", "right") == "right")

    def search(row: Value, wanted: Value) -> Value:
        if ArrayView.of(row).ndim > 1 or isinstance(wanted.kind, ArrayKind):
            raise Refusal("In compiled code np.searchsorted looks for one number in one row.")
        return c.run(prelude.place_for, row, view_of(c, wanted).result(c), is_right)

    return with_arrays(c, search, as_array(c, a), v)


@compiles(np.interp)
def _interpolate(c: Code, x: Value, xp: Value, fp: Value) -> Value:
    def interpolate(given: ArrayView, *curve: ArrayView) -> Value:
        if any(each.ndim != 1 for each in curve):
            raise Refusal("np.interp takes xp and fp of one dimension.")
        rows = [each.result(c) for each in curve]
        c.run(prelude.check_curve, *rows)
        given, result = as_dtype(c, given, DOUBLES), new_array(c, DOUBLES, given.shape)
        with each_index(c, given.shape) as at:
            y = c.run(prelude.interpolated, given.read(c, given.address(c, at)), *rows)
            c.store(result.address(c, at), y.only, TAG)
        return result.result(c)

    return with_views(c, interpolate, x, as_array(c, xp, DOUBLES), as_array(c, fp, DOUBLES))


@compiles_method(np.ufunc, "at")
def _at(c: Code, ufunc: Value, a: Value, indices: Value, b: Value, /) -> Value:
    """Unlike `a[indices] += b`, it takes in each time that an index comes."""
    if ufunc.known not in (np.add, np.subtract, np.maximum, np.minimum) or not isinstance(
        a.kind, ArrayKind
    ):
        raise Refusal(
            "Compiled code has .at of np.add, np.subtract, np.maximum and np.minimum, on an array."
        )
    array = ArrayView.of(a)
    array.check_writable(c)

    def update(given: ArrayView, chosen: ArrayView | IndexSelection) -> None:
        shape = [*chosen.shape]
        c.fail_if(
            does_not_fit(c, given, shape), ValueError("array is not broadcastable to correct shape")
        )
        dtype = ufuncs.resolved(ufunc.known, [array.dtype, given.dtype])[-1]
        terms = copy_of(c, given, dtype).stretched(c, shape)
        with each_index(c, shape) as at:
            old = array.with_axes([], [], chosen.address(c, at))
            term = terms.with_axes([], [], terms.address(c, at))
            new = ufuncs.computed(c, ufunc.known, as_dtype(c, old, dtype), term)
            c.store(old.data, old.load(c, as_dtype(c, new, array.dtype).data), TAG)

    return with_views(c, lambda given: choose(c, array, indices, partial(update, given)), b)


@compiles(np.array_equal)
def _array_equal(c: Code, a1: Value, a2: Value) -> Value:
    def compare(one: ArrayView, other: ArrayView) -> Value:
        sizes = map(c.compare, ["=="] * one.ndim, one.shape, other.shape)

        def by_elements() -> Value:
            return boolean(c.run(np.all, c.run(np.equal, one.result(c), other.result(c))).only)

        return c.either(
            c.all(BIT(one.ndim == other.ndim), *sizes), by_elements, lambda: boolean(BIT(0))
        )

    return with_views(c, compare, a1, a2)
