"""The operators of the scalars that arrays give.

In the interpreter `a[i]` is a NumPy scalar, so compiled code follows NumPy: float32 stays float32,
small integers wrap, and dividing by zero raises nothing. NumPy's warnings are not repeated.
"""

import operator as operators
from typing import Any

import numpy as np

from covey.jit import array_faults, faults
from covey.jit.compiler import arithmetic
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import F64, I64, Llvm, Value
from covey.jit.compiler.numbers import (
    COMPARISONS,
    Number,
    from_stored,
    integer,
    is_outside,
    number_kind,
    stored_type,
    to_float,
    to_int,
    to_stored,
)
from covey.jit.compiler.prelude import numeric
from covey.jit.refusal import Refusal


def _sample(value: Value) -> Any:
    kind = number_kind(value)
    return kind.cls(1) if kind.is_numpy or kind.is_float or kind.is_bool else 1


def _result_type(operator: Any, *values: Value) -> np.dtype[Any]:
    """NumPy is the authority on its own rules of promotion."""
    try:
        dtype: np.dtype[Any] = np.dtype(type(operator(*map(_sample, values))))
    except TypeError as error:
        raise Refusal(TypeError(str(error))) from None
    return dtype


def _scalar(c: Code, dtype: np.dtype[Any], held: Llvm) -> Value:
    if dtype == np.uint64:  # It is held in 63 bits.
        c.fail_if(c.compare("<", held, 0), faults.too_large)
    if dtype.kind in "iu":
        held = from_stored(c, dtype, to_stored(c, dtype, held))
    return Value(Number(dtype.type), (c.b.fpext(held, F64) if dtype.kind == "f" else held,))


def unary(c: Code, operator: Any, value: Value) -> Value:
    dtype = _result_type(operator, value)
    if dtype.kind == "b":
        return _scalar(
            c, dtype, c.b.not_(value.only) if operator is operators.invert else value.only
        )
    rule = arithmetic.float_unary if dtype.kind == "f" else arithmetic.integer_unary
    return _scalar(c, dtype, rule(c, operator, value.only))


def binary(c: Code, operator: Any, left: Value, right: Value) -> Value:
    dtype = _result_type(operator, left, right)
    common = _result_type(operators.add, left, right) if operator in COMPARISONS else dtype
    are_whole = not any(number_kind(each).is_float for each in (left, right))
    if common.kind == "f" and not (are_whole and operator in COMPARISONS):
        x, y = (c.b.fptrunc(to_float(c, each), stored_type(common)) for each in (left, right))
        return _scalar(c, dtype, _floats(c, operator, x, y))
    m, n = to_int(c, left), to_int(c, right)
    if operator in COMPARISONS:
        return _scalar(c, dtype, c.compare(COMPARISONS[operator], m, n))
    if dtype.kind == "b":
        logic = {operators.add: operators.or_, operators.mul: operators.and_}.get(
            operator, operator
        )
        return _scalar(
            c, dtype, getattr(c.b, arithmetic.INTEGER_INSTRUCTIONS[logic])(left.only, right.only)
        )
    for each, number in ((left, m), (right, n)):
        if not number_kind(each).is_numpy:
            c.fail_if(
                is_outside(c, dtype, number),
                array_faults.array_store,
                dtype.name,
                integer(number),
                raises=OverflowError,
            )
    return _scalar(c, dtype, _integers(c, operator, m, n))


def _floats(c: Code, operator: Any, x: Llvm, y: Llvm) -> Llvm:
    if operator in COMPARISONS:
        return c.compare(COMPARISONS[operator], x, y)
    if operator in arithmetic.FLOAT_INSTRUCTIONS:
        return getattr(c.b, arithmetic.FLOAT_INSTRUCTIONS[operator])(x, y)
    if operator is operators.pow:
        return c.external("pow" if x.type == F64 else "powf", x.type, x, y, pure=True)
    quotient, rest = arithmetic.float_divmod(c, x, y)
    if operator is operators.mod:
        return rest
    return c.b.select(c.compare("==", y, 0), c.b.fdiv(x, y), quotient)


def _integers(c: Code, operator: Any, m: Llvm, n: Llvm) -> Llvm:
    if operator in arithmetic.INTEGER_INSTRUCTIONS:
        return getattr(c.b, arithmetic.INTEGER_INSTRUCTIONS[operator])(m, n)
    if operator in (operators.lshift, operators.rshift):
        return arithmetic.shift(c, operator, m, n)
    if operator is operators.pow:
        c.fail_if(
            c.compare("<", n, 0), ValueError("Integers to negative integer powers are not allowed.")
        )
        return c.run(numeric.wrapped_power, integer(m), integer(n)).only
    is_zero = c.compare("==", n, 0)
    results = arithmetic.integer_divmod(c, m, c.b.select(is_zero, I64(1), n))
    return c.b.select(is_zero, I64(0), results[operator is operators.mod])
