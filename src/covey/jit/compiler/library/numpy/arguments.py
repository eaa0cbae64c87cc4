"""Reading the arguments that many of NumPy's functions take: dtypes, shapes, axes and options."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from covey.ecs._core import MISSING
from covey.jit import array_faults
from covey.jit.compiler.arrays.conversion import as_array
from covey.jit.compiler.arrays.views import ArrayView, Dtype, checked_dtype
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import I64, NONE, Llvm, Value
from covey.jit.compiler.loops import Sequence
from covey.jit.compiler.numbers import integer, to_int
from covey.jit.compiler.slices import checked_index
from covey.jit.compiler.tuples import Fixed
from covey.jit.refusal import Refusal


def dtype_in(value: Value) -> Dtype | None:
    """A class may have come through a variable."""
    if value.kind == NONE.kind:
        return None
    given = getattr(value.kind, "target", value.known)
    if given is MISSING:
        raise Refusal("In compiled code, a dtype is a constant such as np.float32.")
    try:
        return checked_dtype(np.dtype(given))
    except TypeError as error:
        raise Refusal(error) from None


def option(value: Value, name: str, *choices: Any) -> Any:
    """One that is written out in the call."""
    if value.known is MISSING or value.known not in choices:
        raise Refusal(
            f"In compiled code, {name} is written out as {' or '.join(map(repr, choices))}."
        )
    return value.known


def items_in(c: Code, value: Value) -> list[Value]:
    """Those of a tuple, or else the value itself."""
    if isinstance(value.kind, Fixed):
        return value.kind.unpack(c, value, None)
    if isinstance(value.kind, Sequence):
        raise Refusal(
            f"The length of {value.kind} is not known while compiling. Write a tuple here."
        )
    return [value]


def whole(c: Code, value: Value) -> Llvm:
    found = c.split(lambda each: integer(to_int(c, each)), value)
    return found.only if found.parts else I64(0)


def shape_in(c: Code, value: Value) -> list[Llvm]:
    sizes = [whole(c, each) for each in items_in(c, value)]
    if not sizes:
        raise Refusal("Compiled arrays have at least one dimension.")
    is_negative = c.any(*(c.compare("<", each, 0) for each in sizes))
    c.fail_if(is_negative, ValueError("negative dimensions are not allowed"))
    return sizes


def with_axis(c: Code, axis: Value, ndim: int, rule: Callable[[int], Value]) -> Value:
    """An axis that is not a constant has a case for each dimension."""
    if isinstance(axis.kind, Sequence):
        raise Refusal("Compiled code takes one axis here. Make a call for each.")
    if not ndim:
        raise Refusal("A single number has no axis. Leave that out.")
    number = to_int(c, axis)
    if axis.known is not MISSING and -ndim <= axis.known < ndim:
        return rule(int(axis.known) % ndim)
    if axis.known is not MISSING:
        return c.fail(array_faults.no_axis, axis, ndim)
    number = checked_index(c, number, I64(ndim), array_faults.no_axis, axis, ndim)
    return c.switch(number, [partial(rule, each) for each in range(ndim)])


def with_array(c: Code, value: Value, rule: Callable[[ArrayView], Value | None]) -> Value:
    """For a function that takes no single numbers."""
    return c.split(lambda each: rule(ArrayView.of(each)), as_array(c, value))
