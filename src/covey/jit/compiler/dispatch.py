"""Python's rules for which operand decides an operation."""

import operator as operators
from collections import deque
from typing import Any

from covey.ecs._core import MISSING
from covey.jit import faults
from covey.jit.compiler import unions
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import BIT, NONE, Llvm, Value
from covey.jit.compiler.numbers import COMPARISONS, FLOAT, SINGLE, Number, boolean, is_nan
from covey.jit.refusal import Refusal
from covey.math import Vec2, Vec3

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
    """Compile `bool(value)` for a value of any kind, even a union, and return its bit."""
    result = c.split(lambda each: boolean(each.kind.truth(c, each)), value)
    return result.only if result.parts else BIT(0)


def equal(c: Code, left: Value, right: Value) -> Llvm:
    return truth(c, binary(c, operators.eq, left, right))


def is_same_item(c: Code, left: Value, right: Value) -> Llvm:
    """As containers compare their items: one that is the very same object is equal."""

    def decide(first: Value, second: Value) -> Value:
        if all(isinstance(v.kind, Number) and v.kind.is_float for v in (first, second)):
            are_nan = c.all(is_nan(c, first.only), is_nan(c, second.only))
            c.fail_if(are_nan, faults.identity_of_nan)
        one, other = first.kind.identity(c, first), second.kind.identity(c, second)
        is_same = BIT(0) if one is None or other is None else c.compare("==", one, other)
        return c.either(is_same, lambda: boolean(BIT(1)), lambda: boolean(equal(c, first, second)))

    return truth(c, c.split(decide, left, right))


def contains(c: Code, container: Value, item: Value) -> Value:
    return c.split(lambda each, one: boolean(each.kind.contains(c, each, one)), container, item)


def binary(c: Code, operator: Any, left: Value, right: Value, in_place: bool = False) -> Value:
    def decide(first: Value, second: Value) -> Value:
        result = first.kind.in_place(c, operator, first, second) if in_place else None
        result = result or first.kind.binary(c, operator, first, second)
        result = result or second.kind.binary(c, operator, first, second)
        if result is not None:
            return result
        if _is_broadcast(first, second) or _is_broadcast(second, first):
            raise Refusal(
                f"NumPy would make an array of this {SYMBOLS[operator]} between {first.kind} and "
                f"{second.kind}. Call np.array on the one, or .item() on the other."
            )
        has_none = NONE.kind in (first.kind, second.kind)
        if operator in (operators.eq, operators.ne) and (has_none or _are_unrelated(first, second)):
            is_same = identical(c, first, second).only
            return boolean(is_same if operator is operators.eq else c.b.not_(is_same))
        message = f"{SYMBOLS[operator]} between {first.kind} and {second.kind}"
        if has_none or (first.kind.has_all_operators and second.kind.has_all_operators):
            raise Refusal(TypeError(f"There is no {message}."))
        raise Refusal(f"Compiled code has no {message}.")

    return c.split(decide, *_mixed_as_floats(operator, left, right))


def _is_broadcast(scalar: Value, items: Value) -> bool:
    is_numpy = isinstance(scalar.kind, Number) and scalar.kind.is_numpy
    return is_numpy and issubclass(items.kind.python_type or object, tuple | list | deque | range)


def _are_unrelated(*values: Value) -> bool:
    return all(each.kind.is_plain or each.kind.has_all_operators for each in values)


def _mixed_as_floats(operator: Any, left: Value, right: Value) -> tuple[Value, Value]:
    """Beside a float, an int that may be a float gives what the float would."""

    def beside(value: Value, other: Value) -> Value:
        if operator in COMPARISONS:
            converts = type(other.known) in (int, float) and abs(other.known) < 2**53
        else:
            converts = other.kind in (FLOAT, SINGLE) or other.kind.python_type in (Vec2, Vec3)
        return unions.as_float(value) if converts else value

    return beside(left, right), beside(right, left)


def identical(c: Code, left: Value, right: Value) -> Value:
    def decide(first: Value, second: Value) -> Value:
        if MISSING is not first.known and second.known is not MISSING:
            return boolean(BIT(first.known is second.known))
        one, other = first.kind.identity(c, first), second.kind.identity(c, second)
        if one is not None and other is not None:
            return boolean(c.compare("==", one, other))
        classes = first.kind.python_type, second.kind.python_type
        if None not in classes and classes[0] is not classes[1]:
            return boolean(BIT(0))
        if not (first.kind.has_singletons or second.kind.has_singletons):
            raise Refusal(
                f"Whether {first.kind} `is` {second.kind} depends on how the interpreter happens "
                "to keep them. Use ==, or compare entities."
            )
        if first.kind != second.kind:
            return boolean(BIT(0))
        return boolean(c.all(*map(c.compare, ["=="] * len(first.parts), first.parts, second.parts)))

    return c.split(decide, left, right)
