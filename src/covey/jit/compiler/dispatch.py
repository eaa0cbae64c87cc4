"""Python's rules for which operand decides an operation."""

import operator as operators
from typing import Any

from covey.ecs._core import MISSING
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import BIT, NONE, Llvm, Value
from covey.jit.compiler.numbers import COMPARISONS, boolean
from covey.jit.refusal import Refusal

SYMBOLS = COMPARISONS | {
    operators.add: "+",
    operators.sub: "-",
    operators.mul: "*",
    operators.truediv: "/",
    operators.floordiv: "//",
    operators.mod: "%",
    operators.pow: "**",
    operators.and_: "&",
    operators.or_: "|",
    operators.xor: "^",
    operators.lshift: "<<",
    operators.rshift: ">>",
    operators.matmul: "@",
}


def truth(c: Code, value: Value) -> Llvm:
    result = c.split(lambda each: boolean(each.kind.truth(c, each)), value)
    return result.only if result.parts else BIT(0)


def equal(c: Code, left: Value, right: Value) -> Llvm:
    return truth(c, binary(c, operators.eq, left, right))


def contains(c: Code, container: Value, item: Value) -> Value:
    return c.split(lambda each, one: boolean(each.kind.contains(c, each, one)), container, item)


def binary(c: Code, operator: Any, left: Value, right: Value, in_place: bool = False) -> Value:
    def decide(first: Value, second: Value) -> Value:
        result = first.kind.in_place(c, operator, first, second) if in_place else None
        result = result or first.kind.binary(c, operator, first, second)
        result = result or second.kind.binary(c, operator, first, second)
        if result is not None:
            return result
        has_none = NONE.kind in (first.kind, second.kind)
        if operator in (operators.eq, operators.ne) and (
            has_none or (first.kind.is_plain and second.kind.is_plain)
        ):
            return boolean(BIT((first.kind == second.kind) == (operator is operators.eq)))
        message = f"{SYMBOLS[operator]} between {first.kind} and {second.kind}"
        if has_none or (first.kind.has_all_operators and second.kind.has_all_operators):
            raise Refusal(TypeError(f"There is no {message}."))
        raise Refusal(f"Compiled code has no {message}.")

    return c.split(decide, left, right)


def identical(c: Code, left: Value, right: Value) -> Value:
    def decide(first: Value, second: Value) -> Value:
        if MISSING is not first.known and second.known is not MISSING:
            return boolean(BIT(first.known is second.known))
        if not (first.kind.has_singletons or second.kind.has_singletons):
            raise Refusal(
                f"In compiled code `is` compares with None, True, False or an enum's member, "
                f"and not {first.kind} with {second.kind}. Use ==, or compare entities."
            )
        if first.kind != second.kind:
            return boolean(BIT(0))
        return boolean(c.all(*map(c.compare, ["=="] * len(first.parts), first.parts, second.parts)))

    return c.split(decide, left, right)
