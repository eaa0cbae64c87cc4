"""The operators of bool, int and float, with CPython's results and exceptions."""

import operator as operators
import sys
from typing import Any

from llvmlite import ir

from covey.ecs._core import MISSING
from covey.jit import faults
from covey.jit.compiler import prelude, wide
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import BIT, F32, F64, I64, Llvm, Value
from covey.jit.compiler.numbers import (
    BOOL,
    COMPARISONS,
    FLOAT,
    SINGLE,
    boolean,
    integer,
    is_finite,
    is_infinite,
    number_constant,
    number_kind,
    real,
    to_float,
    to_int,
)
from covey.jit.compiler.prelude import numeric
from covey.jit.refusal import Refusal

INTEGER_INSTRUCTIONS = {
    operators.add: "add",
    operators.sub: "sub",
    operators.mul: "mul",
    operators.and_: "and_",
    operators.or_: "or_",
    operators.xor: "xor",
}
FLOAT_INSTRUCTIONS = {
    operators.add: "fadd",
    operators.sub: "fsub",
    operators.mul: "fmul",
    operators.truediv: "fdiv",
}
BITWISE = (operators.and_, operators.or_, operators.xor)
# Not `nnan` or `ninf`: with those, a NaN could talk LLVM out of a bounds check.
FAST = ("contract", "reassoc", "arcp", "nsz")
EXACT_IN_FLOAT = 2**53
_POWERS_OF_TWO = [2**power for power in range(31)]


def unary(c: Code, operator: Any, value: Value) -> Value:
    if number_kind(value).is_float:
        if operator is operators.invert:
            raise Refusal(TypeError("bad operand type for unary ~: 'float'"))
        return Value(value.kind, (float_unary(c, operator, value.only),))
    if isinstance(value.kind, wide.Wide):
        return wide.unary(c, operator, value)
    n = to_int(c, value)
    if operator in (operators.neg, operators.abs):
        check_overflow(c, c.compare("==", n, -(2**63)))
    return integer(integer_unary(c, operator, n))


def check_overflow(c: Code, has_overflowed: Llvm) -> None:
    if not prelude.is_wrapping(c.place.function):
        c.check(has_overflowed, faults.too_large)


def float_unary(c: Code, operator: Any, x: Llvm) -> Llvm:
    if operator is operators.pos:
        return x
    return c.b.fneg(x) if operator is operators.neg else c.intrinsic("fabs", x)


def integer_unary(c: Code, operator: Any, n: Llvm) -> Llvm:
    if operator is operators.pos:
        return n
    if operator is operators.abs:
        return c.b.select(c.compare("<", n, 0), c.b.neg(n), n)
    return c.b.neg(n) if operator is operators.neg else c.b.not_(n)


def binary(c: Code, operator: Any, left: Value, right: Value) -> Value:
    if operator in COMPARISONS:
        return boolean(_compare(c, operator, left, right))
    if left.kind == right.kind == BOOL and operator in BITWISE:
        return boolean(getattr(c.b, INTEGER_INSTRUCTIONS[operator])(left.only, right.only))
    if number_kind(left).is_float or number_kind(right).is_float:
        return _floats(c, operator, left, right)
    return _integers(c, operator, left, right)


def _is_small(value: Value) -> bool:
    return value.kind == BOOL or (value.known is not MISSING and abs(value.known) <= EXACT_IN_FLOAT)


def _compare(c: Code, operator: Any, left: Value, right: Value) -> Llvm:
    symbol = COMPARISONS[operator]
    whole = [each for each in (left, right) if not number_kind(each).is_float]
    if len(whole) == 2:
        if wide.is_among(left, right):
            return wide.compare(c, symbol, left, right)
        return c.compare(symbol, to_int(c, left), to_int(c, right))
    if whole and whole[0].known is not MISSING and not -(2**63) <= whole[0].known < 2**63:
        return _compare_with_huge(c, operator, left, right)
    x, y = to_float(c, left), to_float(c, right)
    if SINGLE in (left.kind, right.kind):
        return c.compare(symbol, c.b.fptrunc(x, F32), c.b.fptrunc(y, F32))
    if not whole or _is_small(whole[0]) or c.unit.fastmath:
        return c.compare(symbol, x, y)

    # Python compares an int with a float exactly. Rounding the int only matters if that ties them.
    def exactly() -> Llvm:
        long = ir.IntType(128)
        exact = [
            c.b.sext(to_int(c, each), long)
            if each is whole[0]
            else c.b.add(
                c.b.sext(c.intrinsic("fptosi.sat", each.only, result=I64), long),
                c.b.zext(c.compare(">=", each.only, 2.0**63), long),
            )
            for each in (left, right)
        ]
        return c.compare(symbol, *exact)

    is_tie, rounded = c.compare("==", x, y), c.compare(symbol, x, y)
    if wide.is_among(left, right):
        return c.either(is_tie, lambda: boolean(exactly()), lambda: boolean(rounded)).only
    return c.b.select(is_tie, exactly(), rounded)


def _compare_with_huge(c: Code, operator: Any, left: Value, right: Value) -> Llvm:
    """A float, and a constant beyond 64 bits. Only the float next to the constant can tie."""
    flip = -1 if number_kind(left).is_float else 1
    huge, other = (left, right)[::flip]
    near = float(min(max(huge.known, -sys.float_info.max), sys.float_info.max))
    rounded = c.compare(COMPARISONS[operator], *(F64(near), other.only)[::flip])
    tie = BIT(operator(*(huge.known, near)[::flip]))
    return c.b.select(c.compare("==", other.only, near), tie, rounded)


def _integers(c: Code, operator: Any, left: Value, right: Value) -> Value:
    if operator is operators.pow:
        return _integer_power(c, left, right)
    if wide.is_among(left, right) or wide.is_called_for(c, operator):
        return wide.binary(c, operator, left, right)
    return narrow_binary(c, operator, left, right)


def narrow_binary(c: Code, operator: Any, left: Value, right: Value) -> Value:
    m, n = to_int(c, left), to_int(c, right)
    if operator in INTEGER_INSTRUCTIONS:
        if operator in BITWISE or prelude.is_wrapping(c.place.function):
            return integer(getattr(c.b, INTEGER_INSTRUCTIONS[operator])(m, n))
        result, has_overflowed = _with_overflow(c, operator, left, right)
        check_overflow(c, has_overflowed)
        return integer(result)
    check_right_side(c, operator, right)
    if operator in (operators.lshift, operators.rshift):
        result = shift(c, operator, m, n)
        if operator is operators.lshift:
            check_overflow(c, c.compare("!=", shift(c, operators.rshift, result, n), m))
        return integer(result)
    if operator is operators.truediv:
        return _true_division(c, left, right)
    if right.known is not MISSING and right.known > 0 and right.known.bit_count() == 1:
        low = c.b.and_(m, I64(right.known - 1))
        high = c.b.ashr(m, I64(right.known.bit_length() - 1))
        return integer(low if operator is operators.mod else high)
    if operator is operators.floordiv and right.known in (MISSING, -1):
        check_overflow(c, c.all(c.compare("==", m, -(2**63)), c.compare("==", n, -1)))
    return integer(integer_divmod(c, m, n)[operator is operators.mod])


def _with_overflow(c: Code, operator: Any, left: Value, right: Value) -> tuple[Llvm, Llvm]:
    """A hopeful loop has tests that vector instructions can make, and may doubt a right product."""
    m, n = to_int(c, left), to_int(c, right)
    if not c.unit.is_hopeful:
        return c.with_overflow(INTEGER_INSTRUCTIONS[operator], m, n)
    result = getattr(c.b, INTEGER_INSTRUCTIONS[operator])(m, n)
    if operator is not operators.mul:
        other = c.b.xor(result, n) if operator is operators.add else c.b.xor(m, n)
        return result, c.compare("<", c.b.and_(c.b.xor(result, m), other), 0)
    known = [int(each.known).bit_length() for each in (left, right) if each.known is not MISSING]
    bits = max(62 - known[0], 0) if known else 31
    sizes = [x for x, each in ((m, left), (n, right)) if each.known is MISSING or len(known) == 2]
    lifted = [c.b.lshr(c.b.add(each, I64(2**bits)), I64(bits + 1)) for each in sizes]
    return result, c.any(*(c.compare("!=", each, 0) for each in lifted))


def check_right_side(c: Code, operator: Any, right: Value) -> None:
    """That of a shift or a division."""
    if right.known is not MISSING and right.known > 0:
        return
    if operator in (operators.lshift, operators.rshift):
        c.fail_if(c.compare("<", to_int(c, right), 0), operator, 1, -1, raises=ValueError)
    else:
        c.fail_if(c.b.not_(right.kind.truth(c, right)), operator, 1, 0, raises=ZeroDivisionError)


def shift(c: Code, operator: Any, m: Llvm, n: Llvm) -> Llvm:
    is_long = c.b.icmp_unsigned(">", n, I64(63))
    count = c.b.select(is_long, I64(63), n)
    if operator is operators.rshift:
        return c.b.ashr(m, count)
    return c.b.select(is_long, I64(0), c.b.shl(m, count))


def integer_divmod(c: Code, m: Llvm, n: Llvm) -> tuple[Llvm, Llvm]:
    """Rounding down. `n` is not 0."""
    is_minus_one = c.compare("==", n, -1)  # The CPU traps on the lowest integer divided by it.
    divisor = c.b.select(is_minus_one, I64(1), n)
    quotient = c.b.sdiv(c.b.select(is_minus_one, c.b.neg(m), m), divisor)
    rest = c.b.srem(m, divisor)
    adjust = c.all(c.compare("!=", rest, 0), c.compare("<", c.b.xor(rest, n), 0))
    return c.b.sub(quotient, c.b.zext(adjust, I64)), c.b.add(rest, c.b.select(adjust, n, I64(0)))


def _true_division(c: Code, left: Value, right: Value) -> Value:
    def directly() -> Value:
        return real(c.b.fdiv(to_float(c, left), to_float(c, right)))

    sizes = [integer_unary(c, operators.abs, to_int(c, each)) for each in (left, right)]
    is_exact = c.all(*(c.b.icmp_unsigned("<=", size, I64(EXACT_IN_FLOAT)) for size in sizes))
    if c.unit.fastmath:
        return directly()
    return c.either(is_exact, directly, lambda: wide.ratio(c, left, right))


def _integer_power(c: Code, base: Value, exponent: Value) -> Value:
    def whole() -> Value:
        if exponent.known in (2, 3):
            square = _integers(c, operators.mul, base, base)
            return square if exponent.known == 2 else _integers(c, operators.mul, square, base)
        if base.known == 2 and wide.is_called_for(c, operators.lshift):
            return wide.binary(c, operators.lshift, number_constant(1), exponent)
        return c.run(numeric.power, integer(to_int(c, base)), integer(to_int(c, exponent)))

    def fraction() -> Value:
        return _floats(c, operators.pow, real(to_float(c, base)), exponent)

    if exponent.known is not MISSING:
        return whole() if exponent.known >= 0 else fraction()
    return c.either(c.compare(">=", to_int(c, exponent), 0), whole, fraction)


def _floats(c: Code, operator: Any, left: Value, right: Value) -> Value:
    if operator in (*BITWISE, operators.lshift, operators.rshift):
        raise Refusal(TypeError(f"{operator.__name__.strip('_')} takes whole numbers, not float."))
    x, y = to_float(c, left), to_float(c, right)
    kind = SINGLE if SINGLE in (left.kind, right.kind) else FLOAT
    if operator is operators.pow:
        return Value(kind, (_float_power(c, x, y, right.known),))
    may_raise = not c.unit.fastmath and right.known in (MISSING, 0)
    if operator in (operators.truediv, operators.floordiv, operators.mod) and may_raise:
        c.check(c.compare("==", y, 0), operator, 1.0, 0.0, raises=ZeroDivisionError)
    if operator is operators.floordiv and right.known in _POWERS_OF_TWO:
        return Value(kind, (_floor_of_ratio(c, x, y),))
    if operator not in FLOAT_INSTRUCTIONS:
        return Value(kind, (float_divmod(c, x, y)[operator is operators.mod],))
    if kind == SINGLE:
        x, y = c.b.fptrunc(x, F32), c.b.fptrunc(y, F32)
    result = getattr(c.b, FLOAT_INSTRUCTIONS[operator])(x, y, flags=FAST if c.unit.fastmath else ())
    return Value(kind, (c.b.fpext(result, F64),))


def _fmod(c: Code, x: Llvm, y: Llvm) -> Llvm:
    """libm is slow. Where the quotient is small, a fused multiply-add gives the exact remainder."""
    top, bottom = c.intrinsic("fabs", x), c.intrinsic("fabs", y)

    def divided() -> Value:
        ratio = c.b.fdiv(top, bottom)
        rest = c.intrinsic("fma", c.b.fneg(c.intrinsic("trunc", ratio)), bottom, top)
        # It is below 0 if the division was rounded up to a whole number.
        is_exact = c.all(c.compare("<", ratio, 2.0**52), c.compare(">=", rest, 0))
        return c.either(
            is_exact,
            lambda: real(c.intrinsic("copysign", rest, x)),
            lambda: real(c.external("fmod", F64, x, y, pure=True)),
        )

    # Wrapping a position or an angle mostly has nothing to do.
    return c.either(c.compare("<", top, bottom), lambda: real(x), divided).only


def _floor_of_ratio(c: Code, x: Llvm, y: Llvm) -> Llvm:
    """`x // y` for a power of 2 from 1 up, by which a division is exact unless it comes to 0."""
    floor = c.intrinsic("floor", c.b.fdiv(x, y))
    is_lost = c.all(c.compare("<", x, 0), c.compare("==", floor, 0))
    floor = c.b.select(is_lost, F64(-1.0), floor)
    return c.b.select(is_finite(c, x), floor, c.b.fsub(x, x))


def float_divmod(c: Code, x: Llvm, y: Llvm) -> tuple[Llvm, Llvm]:
    """The remainder has the sign of `y`, and the quotient is the whole number that goes with it."""
    b, zero, one = c.b, x.type(0.0), x.type(1.0)
    rest = b.fptrunc(_fmod(c, b.fpext(x, F64), b.fpext(y, F64)), x.type)
    ratio = b.fdiv(b.fsub(x, rest), y)
    has_rest = c.compare("!=", rest, 0)
    adjust = c.all(has_rest, b.xor(c.compare("<", y, 0), c.compare("<", rest, 0)))
    rest = b.select(
        has_rest, b.select(adjust, b.fadd(rest, y), rest), c.intrinsic("copysign", zero, y)
    )
    ratio = b.select(adjust, b.fsub(ratio, one), ratio)
    floor = c.intrinsic("floor", ratio)
    nearest = b.select(c.compare(">", b.fsub(ratio, floor), 0.5), b.fadd(floor, one), floor)
    signed_zero = c.intrinsic("copysign", zero, b.fdiv(x, y))
    return b.select(c.compare("!=", ratio, 0), nearest, signed_zero), rest


def libm_power(c: Code, x: Llvm, y: Llvm) -> Llvm:
    """For a signalling NaN libm gives NaN even where the result is 1 for any number."""
    is_one = c.any(c.compare("==", x, 1), c.compare("==", y, 0))
    return c.b.select(is_one, F64(1.0), c.external("pow", F64, x, y, pure=True))


def _float_power(c: Code, x: Llvm, y: Llvm, known_exponent: Any) -> Llvm:
    def by_libm() -> Value:
        return real(libm_power(c, x, y))

    if c.unit.fastmath:
        if known_exponent in (2, 3):
            square = c.b.fmul(x, x, flags=FAST)
            return square if known_exponent == 2 else c.b.fmul(square, x, flags=FAST)
        return c.intrinsic("sqrt", x) if known_exponent == 0.5 else by_libm().only
    if known_exponent == 2:
        # libm's pow can differ from x * x in the last bit, but not where the product is exact.
        square = c.b.fmul(x, x)
        is_short = c.compare("==", c.b.and_(c.b.bitcast(x, I64), I64(2**27 - 1)), 0)
        is_exact = c.all(is_short, c.any(c.compare(">", square, 1e-290), c.compare("==", x, 0)))
        result = c.either(is_exact, lambda: real(square), by_libm).only
    else:
        result = by_libm().only
    are_finite = c.all(is_finite(c, x), is_finite(c, y))
    is_fraction = c.compare("!=", c.intrinsic("floor", y), y)
    c.fail_if(
        c.all(are_finite, c.compare("<", x, 0), is_fraction), faults.complex_power, real(x), real(y)
    )
    with c.b.if_then(c.all(are_finite, is_infinite(c, result)), likely=False):
        c.fail_if(c.compare("==", x, 0), operators.pow, real(x), real(y), raises=ZeroDivisionError)
        c.fail(operators.pow, real(x), real(y), raises=OverflowError)
        c.b.unreachable()
    return result
