"""Integers of more than 64 bits, for the steps of hashes and generators.

A kind says how many bits its values can need. Past 256 it keeps the low ones, which is all that a
mask asks for, and a flag that makes any other use raise.
"""

import enum
import operator as operators
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

from covey.ecs._core import MISSING
from covey.jit import faults
from covey.jit.compiler import prelude
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import BIT, F64, I64, Kind, Llvm, Value
from covey.jit.compiler.numbers import INT, Number, integer, number_constant, real, to_int
from covey.jit.compiler.tallies import TALLY

I128, I256 = ir.IntType(128), ir.IntType(256)
_LOSSY = 257
_STEPS = (65, 128, 129, 256, _LOSSY)  # A variable's bits grow in these, so that inference ends.
_GROWING = (operators.add, operators.sub, operators.mul, operators.lshift)
_BITWISE = {operators.and_: "and_", operators.or_: "or_", operators.xor: "xor"}


class Width(enum.IntEnum):
    """When the result of an operation may have more than 64 bits."""

    NARROW = enum.auto()
    IF_WIDE = enum.auto()  # if an operand has
    ALWAYS = enum.auto()


@dataclass(frozen=True)
class Wide(Number):
    bits: int = 128  # with the sign

    @property
    def types(self) -> tuple[Llvm, ...]:
        return (I128,) if self.bits <= 128 else (I256,) if self.bits < _LOSSY else (I256, BIT)

    def merged(self, other: Kind) -> Kind | None:
        if other in (INT, TALLY):
            return self if other == INT or self.bits >= 128 else Wide(int)
        if not isinstance(other, Wide):
            return None
        return Wide(int, bits=next(n for n in _STEPS if n >= max(self.bits, other.bits)))

    def to_int(self, c: Code, value: Value) -> Llvm:
        c.fail_if(c.b.not_(_fits(c, value)), faults.too_large)
        return c.b.trunc(value.parts[0], I64)

    def to_float(self, c: Code, value: Value) -> Llvm:
        low = c.b.trunc(value.parts[0], I64)
        return c.either(
            _fits(c, value),
            lambda: real(c.b.sitofp(low, F64)),
            lambda: ratio(c, value, number_constant(1)),
        ).only

    def truth(self, c: Code, value: Value) -> Llvm:
        return c.compare("!=", exactly(c, value, self.types[0]), 0)

    def for_message(self, c: Code, value: Value) -> Any:
        if self.bits == _LOSSY:
            return Kind.for_message(self, c, value)
        number = _low(c, value, I256)
        for position in range(4):
            c.report(c.b.trunc(c.b.lshr(number, I256(64 * position)), I64))
        return ["wide"]

    def hash(self, c: Code, value: Value) -> Llvm:
        from covey.jit.compiler import hashing

        size = _divided(
            c, operators.mod, unary(c, operators.abs, value), number_constant(2**61 - 1)
        )
        is_negative = c.compare("<", value.parts[0], 0)
        return hashing.of_int(c, c.b.select(is_negative, c.b.neg(size.only), size.only))


def is_among(*values: Value) -> bool:
    return any(isinstance(each.kind, Wide) for each in values)


def _width(c: Code) -> Width:
    if c.operation is None or prelude.is_wrapping(c.place.function):
        return Width.NARROW
    width: Width = c.operation.data.get("width", Width.NARROW)
    return width


def is_called_for(c: Code, operator: Any) -> bool:
    return operator in _GROWING and _width(c) is Width.ALWAYS


def constant(number: int) -> Value:
    kind = Wide(int, bits=min(_bits_of(number), _LOSSY))
    wrapped = (number + 2**255) % 2**256 - 2**255
    return Value(kind, (kind.types[0](wrapped), BIT(1))[: len(kind.types)], number)


def _bits_of(number: int) -> int:
    return (~number if number < 0 else number).bit_length() + 1


def _bits(value: Value) -> int:
    if value.known is not MISSING:
        return min(_bits_of(int(value.known)), _LOSSY)
    return value.kind.bits if isinstance(value.kind, Wide) else 64


def _is_lost(value: Value) -> Llvm:
    return value.parts[1] if len(value.parts) > 1 else BIT(0)


def _low(c: Code, value: Value, llvm_type: Llvm) -> Llvm:
    held = value.parts[0] if isinstance(value.kind, Wide) else to_int(c, value)
    return (c.b.sext if held.type.width < llvm_type.width else c.b.trunc)(held, llvm_type)


def exactly(c: Code, value: Value, llvm_type: Llvm = I256) -> Llvm:
    c.fail_if(_is_lost(value), faults.too_large)
    return _low(c, value, llvm_type)


def _fits(c: Code, value: Value) -> Llvm:
    if not isinstance(value.kind, Wide):
        return BIT(1)
    again = c.b.sext(_low(c, value, I64), value.parts[0].type)
    return c.all(c.b.not_(_is_lost(value)), c.compare("==", again, value.parts[0]))


def _type_for(bits: int) -> Llvm:
    return I64 if bits <= 64 else I128 if bits <= 128 else I256


def _made(c: Code, bits: int, held: Llvm, is_lost: Llvm = None) -> Value:
    held = c.b.trunc(held, _type_for(bits))
    if bits <= 64:
        return integer(held)
    kind = Wide(int, bits=min(bits, _LOSSY))
    return Value(kind, (held, BIT(0) if is_lost is None else is_lost)[: len(kind.types)])


def extended(c: Code, value: Value, kind: Kind) -> Value:
    return Value(kind, (_low(c, value, kind.types[0]), _is_lost(value))[: len(kind.types)])


def _size(c: Code, held: Llvm) -> Llvm:
    """The bits that it needs."""
    magnitude = c.b.xor(held, c.b.ashr(held, I256(255)))
    return c.b.sub(I64(257), c.b.trunc(c.intrinsic("ctlz", magnitude, BIT(0)), I64))


def compare(c: Code, symbol: str, left: Value, right: Value) -> Llvm:
    sides = []
    for each in (left, right):
        is_huge = each.known is not MISSING and _bits(each) == _LOSSY
        sides.append(
            I256((2**255 - 1) * (1 if each.known > 0 else -1)) if is_huge else exactly(c, each)
        )
    return c.compare(symbol, *sides)


def unary(c: Code, operator: Any, value: Value) -> Value:
    if operator is operators.pos:
        return value
    if operator is operators.invert:
        return Value(value.kind, (c.b.not_(value.parts[0]), *value.parts[1:]))
    negated = _grown(c, operators.sub, number_constant(0), value)
    if operator is operators.neg:
        return negated
    return c.either(c.compare("<", exactly(c, value), 0), lambda: negated, lambda: value)


def binary(c: Code, operator: Any, left: Value, right: Value) -> Value:
    from covey.jit.compiler import arithmetic

    if operator in _BITWISE:
        return _bitwise(c, operator, left, right)
    if operator not in (operators.add, operators.sub, operators.mul):
        arithmetic.check_right_side(c, operator, right)
    if operator in _GROWING:
        result = _grown(c, operator, left, right)
        # A constant of that size is there to make a large result.
        has_large = any(each.known is not MISSING and _bits(each) > 64 for each in (left, right))
        return integer(to_int(c, result)) if _width(c) is Width.NARROW and not has_large else result
    if operator is operators.rshift:
        bits = max(_bits(left), 65)
        llvm_type = _type_for(bits)
        count = c.intrinsic("smin", to_int(c, right), I64(llvm_type.width - 1))
        held = c.b.ashr(exactly(c, left, llvm_type), c.b.zext(count, llvm_type))
        return _made(c, min(bits, 256) - (0 if right.known is MISSING else right.known), held)
    if operator is operators.mod and _is_power_of_two(right):
        return _bitwise(c, operators.and_, left, number_constant(right.known - 1))

    def narrowly() -> Value:
        both = [v if not is_among(v) else integer(_low(c, v, I64)) for v in (left, right)]
        return arithmetic.narrow_binary(c, operator, *both)

    fit = c.all(_fits(c, left), _fits(c, right))
    if operator is operators.truediv:
        return c.either(fit, narrowly, lambda: ratio(c, left, right))
    return c.either(fit, narrowly, lambda: _divided(c, operator, left, right))


def _is_power_of_two(value: Value) -> bool:
    return value.known is not MISSING and value.known > 0 and value.known.bit_count() == 1


def _grown(c: Code, operator: Any, left: Value, right: Value) -> Value:
    first, second = _bits(left), _bits(right)
    if operator is operators.lshift:
        bits = first + (_LOSSY if right.known is MISSING else max(right.known, 0))
    else:
        bits = first + second if operator is operators.mul else max(first, second) + 1
    llvm_type = _type_for(bits)
    m, is_lost = _low(c, left, llvm_type), c.any(_is_lost(left), _is_lost(right))
    if operator is operators.lshift:
        count = c.intrinsic("smin", to_int(c, right), I64(_LOSSY))
        moved = c.b.shl(m, c.b.zext(count, llvm_type))
        held = c.b.select(c.compare("<", count, llvm_type.width), moved, llvm_type(0))
    else:
        n = _low(c, right, llvm_type)
        held = getattr(c.b, operator.__name__)(m, n)
    if bits >= _LOSSY:
        if operator in (operators.add, operators.sub):
            needed = c.b.add(c.intrinsic("smax", _size(c, m), _size(c, n)), I64(1))
        else:
            needed = c.b.add(_size(c, m), count if operator is operators.lshift else _size(c, n))
        is_lost = c.any(is_lost, c.compare(">", needed, 256))
    return _made(c, bits, held, is_lost)


def _bitwise(c: Code, operator: Any, left: Value, right: Value) -> Value:
    bits = max(_bits(left), _bits(right))
    masks = [_bits(each) for each in (left, right) if each.known is not MISSING and each.known >= 0]
    if operator is operators.and_ and masks and min(masks) < _LOSSY:
        bits = min(masks)
    llvm_type = _type_for(bits)
    m, n = _low(c, left, llvm_type), _low(c, right, llvm_type)
    is_lost = c.any(_is_lost(left), _is_lost(right))
    if operator is operators.and_ and bits == _LOSSY:
        for value, held in ((left, m), (right, n)):
            is_lost = c.all(is_lost, c.any(_is_lost(value), c.compare("<", held, 0)))
    result = _made(c, bits, getattr(c.b, _BITWISE[operator])(m, n), is_lost)
    are_variables = left.known is MISSING and right.known is MISSING
    has_narrow_mask = (
        operator is operators.and_ and are_variables and not (is_among(left) and is_among(right))
    )
    return integer(to_int(c, result)) if has_narrow_mask else result


def magnitudes(c: Code, *numbers: Llvm) -> Llvm:
    """As the heap's functions take them."""
    place = c.scratch(32 * len(numbers))
    for position, each in enumerate(numbers):
        c.b.store(c.intrinsic("abs", each, BIT(0)), c.offset(place, position, 32), align=8)
    return place


def ratio(c: Code, left: Value, right: Value) -> Value:
    """`left / right`, rounded once."""
    m, n = exactly(c, left), exactly(c, right)
    size = c.external("ratio_of_wide", F64, magnitudes(c, m, n))
    return real(c.b.select(c.compare("<", c.b.xor(m, n), 0), c.b.fneg(size), size))


def _divided(c: Code, operator: Any, left: Value, right: Value) -> Value:
    m, n = exactly(c, left), exactly(c, right)
    place = magnitudes(c, m, n)
    c.external("divide_wide", None, place)
    quotient, rest = (c.b.load(c.offset(place, at), typ=I256, align=8) for at in (0, 32))
    is_negative = c.compare("<", c.b.xor(m, n), 0)
    adjust = c.all(is_negative, c.compare("!=", rest, 0))
    if operator is operators.mod:
        rest = c.b.select(c.compare("<", m, 0), c.b.neg(rest), rest)
        return _made(c, min(_bits(right), 256), c.b.add(rest, c.b.select(adjust, n, I256(0))))
    quotient = c.b.sub(c.b.select(is_negative, c.b.neg(quotient), quotient), c.b.zext(adjust, I256))
    return integer(to_int(c, _made(c, 256, quotient)))
