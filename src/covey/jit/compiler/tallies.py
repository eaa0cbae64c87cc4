"""Sums of integers that a loop only adds to. They are checked when they are read, not at each step.

That keeps such a loop vectorised.
"""

import operator as operators
from dataclasses import dataclass
from typing import Any

from covey.jit import faults
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import I64, Kind, Llvm, Value, members_of
from covey.jit.compiler.numbers import BOOL, INT, integer, to_int

_MOST_TERMS = 2**31


@dataclass(frozen=True)
class Tally(Kind):
    """Its parts are the wrapped sum, the sum of the terms' upper halves, and a count of terms.

    The lower halves carry less than 1 for each term into the upper half. So the two sums agree to
    within that count if the whole one has not wrapped, and otherwise differ by about 2**32.
    """

    types = (I64, I64, I64)

    def __str__(self) -> str:
        return "int"

    def merged(self, other: Kind) -> Kind | None:
        if other == INT:
            return self
        return other.merged(self) if other.python_type is int else None

    def promote(self, c: Code, value: Value, kind: Kind) -> Value:
        from covey.jit.compiler import wide

        whole, upper, _ = (c.b.sext(each, wide.I128) for each in value.parts)
        wraps = c.b.ashr(
            c.b.add(c.b.sub(upper, c.b.ashr(whole, wide.I128(32))), wide.I128(2**32 - 1)),
            wide.I128(32),
        )
        exact = Value(wide.Wide(int), (c.b.add(whole, c.b.shl(wraps, wide.I128(64))),))
        return wide.extended(c, exact, kind)


TALLY = Tally()


def begun(c: Code, number: Llvm) -> Value:
    return Value(TALLY, (number, c.b.ashr(number, I64(32)), I64(0)))


def added(c: Code, total: Value, term: Value, operator: Any = operators.add) -> Value | None:
    """None is for any other operands than whole numbers."""
    if total.kind not in (INT, TALLY) or term.kind not in (INT, BOOL):
        return None
    whole, upper, count = (total if total.kind == TALLY else begun(c, total.only)).parts
    number = to_int(c, term)
    if operator is operators.add and (term.kind == BOOL or term.known in (0, 1)):
        return Value(TALLY, (c.b.add(whole, number), upper, count))
    if operator is operators.sub:  # The upper half of its complement, which has no overflow.
        half, number = c.b.ashr(c.b.not_(number), I64(32)), c.b.neg(number)
    else:
        half = c.b.ashr(number, I64(32))
    count = count if term.kind == BOOL else c.b.add(count, I64(1))
    return Value(TALLY, (c.b.add(whole, number), c.b.add(upper, half), count))


def settled(c: Code, value: Value) -> Value:
    """The value, with an int in place of a tally."""

    def check(each: Value) -> Value:
        if each.kind != TALLY:
            return each
        whole, upper, count = each.parts
        carried = c.b.sub(c.b.ashr(whole, I64(32)), upper)
        is_too_far = [c.b.icmp_unsigned(">", n, I64(_MOST_TERMS)) for n in (carried, count)]
        c.fail_if(c.any(*is_too_far), faults.too_large)
        return integer(whole)

    return c.split(check, value) if TALLY in members_of(value.kind) else value
