"""The arrays that a kernel is given: those of modules, and the `Array` fields of resources."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from covey.ecs._core import Field
from covey.ecs.object_fields import MAX_DIMENSIONS, ArrayField
from covey.jit import array_faults, faults
from covey.jit.compiler.arrays.conversion import as_array
from covey.jit.compiler.arrays.views import ArrayKind, ArrayView, Order, checked_dtype, in_rows
from covey.jit.compiler.arrays.walking import contiguous, copy_of
from covey.jit.compiler.cells import KindCell
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import BIT, I8, I64, NEVER, POINTER, Llvm, Value, members_of
from covey.jit.compiler.numbers import integer, is_outside
from covey.jit.compiler.ownership import retain
from covey.jit.refusal import Refusal
from covey.reflect.columns import numbers_for

_CONSTANT = (
    "Compiled code reads a module's arrays, but cannot change them. Make it an Array of a Resource."
)


def array_constant(c: Code, array: Any) -> Value:
    if type(array) not in (np.ndarray, np.memmap):
        raise Refusal(
            f"Compiled code cannot read this {type(array).__name__}. Copy it with np.array."
        )
    words = c.input(["array", c.unit.program.position_of(array)])
    c.mark_readable(words, 8 + 16 * array.ndim, 8)

    def word(llvm_type: Llvm, position: int) -> Llvm:
        return c.load(c.offset(words, position, 8), llvm_type, "input")

    kind = ArrayKind(checked_dtype(array.dtype), array.ndim, False, False, True, _CONSTANT)
    return outside_array(c, kind, word, array.flags.c_contiguous, array.flags.aligned)


def outside_array(
    c: Code, kind: ArrayKind, word: Callable[[Llvm, int], Llvm], is_in_rows: bool, is_aligned: bool
) -> Value:
    """Its words are its address, its shape and its strides."""
    if not is_aligned:
        raise Refusal("Compiled code cannot read this ndarray. Copy it with np.array.")
    if not 1 <= kind.ndim <= MAX_DIMENSIONS:
        raise Refusal(f"Compiled arrays have 1 to {MAX_DIMENSIONS} dimensions, not {kind.ndim}.")
    axes = [word(I64, 1 + at) for at in range(2 * kind.ndim)]
    view = in_rows(c, kind, POINTER(None), word(POINTER, 0), axes[: kind.ndim])
    if not is_in_rows:
        view = view.with_axes(view.shape, axes[kind.ndim :]).with_order(Order.TURNED)
    return view.result(c)


def array_in_data(c: Code, dtype: Any, data: Llvm, sizes: Sequence[Llvm]) -> Value:
    """One in a container or an object that a kernel is given."""
    kind = ArrayKind(checked_dtype(dtype), len(sizes), False, False, True, _CONSTANT)
    return in_rows(c, kind, POINTER(None), data, sizes).result(c)


def _assigned(c: Code, cls: type, field: Field) -> KindCell:
    """The kinds of the arrays that the kernel puts in this field."""
    return c.unit.cells["assigned", cls, field.name]


def field_array(
    c: Code, cls: type, field: Field, leaves: Sequence[Llvm], why_read_only: str | None
) -> Value:
    """It has as many dimensions as the world's has, or as one that the kernel assigns."""
    assert isinstance(field.type, ArrayField)
    dtype, (address, count, *shape) = field.type.element, leaves
    held = c.unit.dimensions.get((cls, field.name), [])
    assigned = members_of(_assigned(c, cls, field).kind)
    possible = sorted({*held, *(kind.ndim for kind in assigned if isinstance(kind, ArrayKind))})
    advice = (
        f"The number of dimensions of {field.label} has changed while systems were running. Give "
        "it a first value with as many."
    )
    if not held:  # The resource is absent. Once it is there, the system is compiled again.
        return c.fail(faults.beyond_reach, advice)
    c.fail_if(c.all(*(c.compare("!=", count, n) for n in possible)), faults.beyond_reach, advice)

    def array(ndim: int) -> Value:
        kind = ArrayKind(checked_dtype(dtype), ndim, False, True, why_read_only=why_read_only)
        value = in_rows(
            c, kind, POINTER(None), c.b.inttoptr(address, POINTER), shape[:ndim]
        ).result(c)
        whole = (cls, field.name) if len(held) == 1 else None
        return Value(dataclasses.replace(kind, field=whole), value.parts)

    if len(possible) == 1:
        return array(possible[0])
    number = I8(0)
    for position, ndim in enumerate(possible):
        number = c.b.select(c.compare("==", count, ndim), I8(position), number)
    return c.switch(number, [partial(array, ndim) for ndim in possible])


def assign_field(c: Code, cls: type, field: Field, value: Value, store: Any) -> None:
    """`store` takes the new leaves. When the run ends, covey.jit.array_fields makes the object."""
    from covey.jit.compiler.deferred import defer

    cell = _assigned(c, cls, field)
    is_itself = isinstance(value.kind, ArrayKind) and value.kind.field == (cls, field.name)
    if is_itself and cell.kind == NEVER.kind:  # as after `level.heat *= 0.9`
        return

    def put(array: Value) -> None:
        view = _for_field(c, field, ArrayView.of(array))
        cell.admit(ArrayKind(view.dtype, view.ndim))
        defer(c, array_faults.release_array, integer(c.to_word(view.owner)))
        retain(c, view.owner)
        padding = [I64(1)] * (MAX_DIMENSIONS - view.ndim)
        store([c.to_word(view.data), I64(view.ndim), *view.shape, *padding])

    c.split(put, as_array(c, value))


def _for_field(c: Code, field: Field, view: ArrayView) -> ArrayView:
    """By the rules of `ArrayField.encode`, which shares the array where it can."""
    assert isinstance(field.type, ArrayField)
    dtype = checked_dtype(field.type.element)
    if view.dtype != dtype:
        check_elements(c, field.label, view, dtype)
        return copy_of(c, view, dtype)
    if view.kind.is_constant:
        raise Refusal(f"{field.label} would share this array with its module. Assign a .copy().")
    if view.kind.why_read_only:
        return copy_of(c, view)
    if view.kind.is_column:
        raise Refusal(f"{field.label} would share this column with its table. Assign a .copy().")
    if view.kind.order is Order.UNKNOWN:
        raise Refusal(
            f"Whether {field.label} would share this transposed array is not known. Assign a "
            ".copy()."
        )
    return contiguous(c, view)


def check_elements(c: Code, label: str, view: ArrayView, dtype: Any) -> None:
    with c.b.if_then(c.compare("!=", view.size(c), 0)):
        try:
            numbers_for(label, dtype, np.zeros(1, view.dtype), (1,))
        except TypeError as error:
            c.fail_if(BIT(1), error)
            return
        if dtype.kind in "iu" and not np.can_cast(view.dtype, dtype):
            low, high = (c.run(each, view.result(c)).only for each in (np.min, np.max))
            fault = (array_faults.field_range, label, dtype.name, integer(low), integer(high))
            c.fail_if(
                c.any(is_outside(c, dtype, low), is_outside(c, dtype, high)),
                *fault,
                raises=OverflowError,
            )
