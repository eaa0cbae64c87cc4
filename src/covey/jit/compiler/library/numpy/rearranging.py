"""The same elements in another shape or order: reshaping, turning, rolling and repeating."""

from functools import partial

import numpy as np

from covey.ecs._core import MISSING
from covey.jit import array_faults, faults
from covey.jit.compiler.arithmetic import integer_divmod
from covey.jit.compiler.arrays.conversion import as_array, with_views
from covey.jit.compiler.arrays.views import BOOLS, ArrayView, Order, new_array, one_of, product
from covey.jit.compiler.arrays.walking import contiguous, copy_into, copy_of
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import I64, NONE, Llvm, Value
from covey.jit.compiler.library.numpy.arguments import (
    items_in,
    shape_in,
    whole,
    with_array,
    with_axis,
)
from covey.jit.compiler.numbers import integer, number_constant, to_int
from covey.jit.compiler.registry import compiles, compiles_method
from covey.jit.compiler.tuples import make_tuple
from covey.jit.refusal import Refusal

_ONE = number_constant(1)


def _check_order(view: ArrayView) -> None:
    if view.kind.order is Order.UNKNOWN:
        raise Refusal(
            "This array was made from a transposed one, so whether NumPy would copy it here is "
            "not known. Use .flatten(), or call .copy() first."
        )


def flat(c: Code, view: ArrayView) -> ArrayView:
    """A view where it can be one."""
    return contiguous(c, view).reshaped(c, [view.size(c)]).with_order(Order.ROWS)


@compiles(np.ravel)
def _ravel(c: Code, a: Value) -> Value:
    return with_array(c, a, lambda view: _check_order(view) or flat(c, view).result(c))  # type: ignore[func-returns-value]


@compiles_method(np.ndarray, "flatten")
def _flatten(c: Code, a: Value) -> Value:
    view = ArrayView.of(a)
    return copy_of(c, view).reshaped(c, [view.size(c)]).result(c)


@compiles(np.reshape)
def _reshape(c: Code, a: Value, /, *shape: Value) -> Value:
    given = [whole(c, each) for each in (items_in(c, shape[0]) if len(shape) == 1 else shape)]
    if not given:
        raise Refusal("Compiled arrays have at least one dimension.")

    def reshape(view: ArrayView) -> Value:
        _check_order(view)
        are_free = [c.compare("<", each, 0) for each in given]
        free, rest, has_wrapped = I64(0), I64(1), []
        for size, is_free in zip(given, are_free, strict=True):
            free = c.b.add(free, c.b.zext(is_free, I64))
            rest, wraps = c.with_overflow("mul", rest, c.b.select(is_free, I64(1), size))
            has_wrapped.append(wraps)
        quotient = c.b.udiv(view.size(c), c.intrinsic("umax", rest, I64(1)))
        sizes = [c.b.select(f, quotient, size) for size, f in zip(given, are_free, strict=True)]
        is_unclear = c.compare(">", free, c.b.zext(c.compare("!=", rest, 0), I64))
        is_wrong = c.any(is_unclear, c.compare("!=", product(c, sizes), view.size(c)), *has_wrapped)
        shapes = (view.shape_value, make_tuple([*map(integer, given)]))
        c.fail_if(is_wrong, array_faults.reshaping, *shapes, raises=ValueError)
        row, is_one_row = view.as_one_row(c)
        if len(sizes) > 1:
            _check_is_copied(c, view, sizes, is_one_row)
        if view.ndim > 1:
            row = one_of(
                c, c.b.not_(is_one_row), lambda: copy_of(c, view).reshaped(c, row.shape), row
            )
        strides = [c.b.mul(row.strides[0], product(c, sizes[at + 1 :])) for at in range(len(sizes))]
        return row.with_axes(sizes, strides).with_order(Order.ROWS).result(c)

    return with_array(c, a, reshape)


def _check_is_copied(c: Code, view: ArrayView, sizes: list[Llvm], is_one_row: Llvm) -> None:
    """NumPy can make a view only if the new shape has a break at each of the old one's gaps."""
    breaks = [product(c, sizes[at:]) for at in range(1, len(sizes))]
    is_viewable = []
    for axis in range(1, view.ndim):
        inner = product(c, view.shape[axis:])
        is_viewable += [c.compare("==", inner, each) for each in breaks]
    advice = (
        "NumPy may reshape this part of an array with no copy, and compiled code cannot. Call "
        ".copy() on it first."
    )
    c.fail_if(c.all(c.b.not_(is_one_row), c.any(*is_viewable)), faults.beyond_reach, advice)


@compiles(np.transpose)
def _transpose(c: Code, a: Value, /, *axes: Value) -> Value:
    def transpose(view: ArrayView) -> Value:
        order = [each.known for each in axes] or [*range(view.ndim)][::-1]
        if MISSING in order or sorted(order) != [*range(view.ndim)]:
            raise Refusal("In compiled code, write each axis out, as in a.transpose(1, 0, 2).")
        return view.permuted(order).result(c)

    return with_array(c, a, transpose)


def _flipped(c: Code, view: ArrayView, axis: int) -> ArrayView:
    size = view.shape[axis]
    return view.part(c, axis, c.intrinsic("smax", c.b.sub(size, I64(1)), I64(0)), size, I64(-1))


@compiles(np.flip)
def _flip(c: Code, m: Value, axis: Value = NONE) -> Value:
    def flip(view: ArrayView) -> Value:
        if axis.kind != NONE.kind:
            return with_axis(c, axis, view.ndim, lambda at: _flipped(c, view, at).result(c))
        for each in range(view.ndim):
            view = _flipped(c, view, each)
        return view.result(c)

    return with_array(c, m, flip)


compiles(np.flipud)(lambda c, m: _flip(c, m, number_constant(0)))
compiles(np.fliplr)(lambda c, m: _flip(c, m, _ONE))


@compiles(np.rot90)
def _rotate(c: Code, m: Value, k: Value = _ONE) -> Value:
    def turned(view: ArrayView, times: int) -> Value:
        if view.ndim < 2:
            raise Refusal(ValueError("Axes must be different."))
        for _ in range(times):
            view = _flipped(c, view, 1).permuted([1, 0, *range(2, view.ndim)])
        return view.result(c)

    def rotate(view: ArrayView) -> Value:
        return c.switch(
            c.b.and_(to_int(c, k), I64(3)), [partial(turned, view, n) for n in range(4)]
        )

    return with_array(c, m, rotate)


def _rolled(c: Code, view: ArrayView, shift: Llvm, axis: int) -> ArrayView:
    result, size = new_array(c, view.dtype, view.shape, [view]), view.shape[axis]
    moved = integer_divmod(c, shift, c.intrinsic("smax", size, I64(1)))[1]
    rest = c.b.sub(size, moved)
    for target, source, count in ((moved, I64(0), rest), (I64(0), rest, moved)):
        copy_into(c, result.part(c, axis, target, count), view.part(c, axis, source, count))
    return result


@compiles(np.roll)
def _roll(c: Code, a: Value, shift: Value, axis: Value = NONE) -> Value:
    shifts, axes = items_in(c, shift), items_in(c, axis)
    count = max(len(shifts), len(axes))
    if {len(shifts), len(axes)} - {1, count} or not count:
        raise Refusal("np.roll needs a shift for each axis.")

    def roll(by: Llvm, array: Value, along: Value) -> Value:
        view = ArrayView.of(array)
        if along.kind == NONE.kind:
            return _rolled(c, flat(c, view), by, 0).reshaped(c, view.shape).result(c)
        return with_axis(c, along, view.ndim, lambda at: _rolled(c, view, by, at).result(c))

    array = as_array(c, a)
    for at in range(count):
        array = c.split(
            partial(roll, whole(c, shifts[at % len(shifts)])), array, axes[at % len(axes)]
        )
    return array


def _repeated(c: Code, view: ArrayView, times: dict[int, Llvm], is_inner: bool) -> Value:
    """Each of these axes gets a neighbour with a stride of 0, and the two are joined."""
    shape = [c.b.mul(size, times.get(at, I64(1))) for at, size in enumerate(view.shape)]
    sizes, strides = [*view.shape], [*view.strides]
    for axis in sorted(times, reverse=True):
        sizes.insert(axis + is_inner, times[axis])
        strides.insert(axis + is_inner, I64(0))
    return copy_of(c, view.with_axes(sizes, strides)).reshaped(c, shape).result(c)


@compiles(np.repeat)
def _repeat(c: Code, a: Value, repeats: Value, axis: Value = NONE) -> Value:
    if len(items_in(c, repeats)) != 1:
        raise Refusal("In compiled code np.repeat takes one count for all the elements.")

    def repeat(view: ArrayView, along: int) -> Value:
        return _repeated(c, view, {along: shape_in(c, repeats)[0]}, True)

    def of_view(view: ArrayView) -> Value:
        if axis.kind == NONE.kind:
            return repeat(flat(c, view), 0)
        return with_axis(c, axis, view.ndim, partial(repeat, view))

    return with_views(c, of_view, a)


@compiles(np.tile)
def _tile(c: Code, a: Value, /, reps: Value) -> Value:
    def tile(view: ArrayView) -> Value:
        times = shape_in(c, reps)
        while view.ndim < len(times):
            view = view.with_new_axis(0)
        result = _repeated(c, view, dict(enumerate(times, view.ndim - len(times))), False)
        is_turned = view.kind.order > Order.ROWS and view.ndim > 1
        return ArrayView.of(result).with_order(Order.UNKNOWN).result(c) if is_turned else result

    return with_views(c, tile, a)


@compiles(np.diff)
def _diff(c: Code, a: Value, *, axis: Value = number_constant(-1)) -> Value:  # noqa: B008
    def along(view: ArrayView, at: int) -> Value:
        count = c.intrinsic("smax", c.b.sub(view.shape[at], I64(1)), I64(0))
        parts = (view.part(c, at, I64(start), count).result(c) for start in (1, 0))
        return c.run(np.not_equal if view.dtype == BOOLS else np.subtract, *parts)

    return with_array(c, a, lambda view: with_axis(c, axis, view.ndim, partial(along, view)))
