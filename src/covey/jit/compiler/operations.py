"""The rules of the graph's operations. Each takes a Code, then its operands, then fixed data."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from covey.jit.compiler import tallies, unions
from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import binary, contains, identical, truth
from covey.jit.compiler.graph import KnownOperand, Operation
from covey.jit.compiler.kinds import (
    I64,
    NEVER,
    NONE,
    Arguments,
    Unbound,
    Value,
    members_of,
)
from covey.jit.compiler.loops import Loop
from covey.jit.compiler.numbers import boolean
from covey.jit.compiler.prelude import is_prelude, iterators
from covey.jit.refusal import Refusal


def perform(c: Code, operation: Operation, values: Sequence[Value]) -> Value:
    """`values` are those of its variables."""
    c.place, c.operation = operation.place, operation
    is_lenient = is_prelude(operation.place.function)

    def write() -> Value:
        given = iter(values)
        operands = [
            c.constant(each.value) if isinstance(each, KnownOperand) else next(given)
            for each in operation.operands
        ]
        first = int(operation.rule is add_to_tally)
        operands[first:] = [tallies.settled(c, each) for each in operands[first:]]
        if not operation.takes_unbound:
            operands = [bound(c, each) for each in operands]
        if any(each.kind == NEVER.kind for each in operands):
            return NEVER
        result: Value = operation.rule(c, *operands, **operation.data) or NONE
        if operation.tests and result.kind != NEVER.kind:
            return boolean(truth(c, result))
        return keep(c, result) if operation.keeps and not is_lenient else result

    return c.or_fail(write, []) if is_lenient or operation.handler else write()


def bound(c: Code, value: Value, is_free: bool = False) -> Value:
    """A free variable may yet be assigned in a function that is still to be typed."""

    def check(each: Value) -> Value:
        if not isinstance(each.kind, Unbound):
            return each
        where = "where it is not associated with a value"
        error = UnboundLocalError(f"cannot access local variable '{each.kind.name}' {where}")
        if is_free:
            return c.fail(error)
        raise Refusal(error)

    may_be_unbound = any(isinstance(kind, Unbound) for kind in members_of(value.kind))
    return c.split(check, value) if may_be_unbound else value


def keep(c: Code, value: Value) -> Value:
    """A value on its way into a variable, a container or a user's function."""
    if not any(kind.is_one_shot for kind in members_of(value.kind)):
        return value
    return c.split(lambda v: c.run(iterators.each_of, v) if v.kind.is_one_shot else v, value)


def refuse(c: Code, *, reason: str | Exception) -> Value:
    raise Refusal(reason)


def same(c: Code, value: Value) -> Value:
    return value


def unbound(c: Code, *, name: str) -> Value:
    return Value(Unbound(name))


def exhausted(c: Code) -> Value:
    return c.fail(StopIteration)


def spread(
    c: Code, values: Sequence[Value], starred: Sequence[bool], then: Callable[[list[Value]], Value]
) -> Value:
    """Go on with the values, where those that have a `*` are replaced by their items."""
    if not any(starred):
        return then(list(values))
    at = list(starred).index(True)

    def with_items(value: Value) -> Value:
        items = value.kind.unpack(c, value, None)
        flags = [False] * (at + len(items)) + list(starred[at + 1 :])
        return spread(c, [*values[:at], *items, *values[at + 1 :]], flags, then)

    return c.split(with_items, values[at])


def call(
    c: Code,
    target: Value,
    *values: Value,
    method: str | None,
    starred: Sequence[bool],
    names: Sequence[str],
) -> Value:
    """`target(...)`, or `target.method(...)`."""
    from covey.jit.compiler.keywords import call_with_keywords
    from covey.jit.compiler.unpacking import call_with_stars

    named = dict(zip(names, values[len(starred) :], strict=True))
    keywords = named.pop("**", None)

    def with_arguments(positional: list[Value]) -> Value:
        arguments = Arguments(positional, named)
        if keywords:
            rule = partial(call_with_keywords, c, method=method, arguments=arguments)
            return c.split(rule, target, keywords)
        if method is None:
            return c.split(lambda each: each.kind.call(c, each, arguments), target)
        return c.split(lambda each: each.kind.method(c, each, method, arguments), target)

    positional = values[: len(starred)]
    result = None if keywords else call_with_stars(c, target, method, positional, starred, named)
    return result or spread(c, positional, starred, with_arguments)


def attribute(c: Code, value: Value, *, name: str) -> Value:
    return c.split(lambda each: each.kind.attribute(c, each, name), value)


def set_attribute(c: Code, value: Value, new: Value, *, name: str) -> Value:
    def assign(each: Value) -> Value:
        given = unions.as_float(new) if each.kind.holds_float(name) else new
        return _with_new(c, each, partial(each.kind.set_attribute, c, each, name), given)

    return c.split(assign, value)


def item(c: Code, value: Value, index: Value) -> Value:
    return c.split(lambda each, at: each.kind.item(c, each, at), value, index)


def set_item(c: Code, value: Value, index: Value, new: Value) -> Value:
    def assign(each: Value, at: Value) -> Value:
        return _with_new(c, each, partial(each.kind.set_item, c, each, at), new)

    return c.split(assign, value, index)


def _with_new(c: Code, owner: Value, assign: Callable[[Value], None], new: Value) -> Value:
    if not owner.kind.takes_unions:
        return c.split(assign, new)
    assign(new)
    return NONE


def delete_item(c: Code, value: Value, index: Value) -> Value:
    return c.split(lambda each, at: each.kind.delete_item(c, each, at), value, index)


def unpack(c: Code, value: Value, *, count: int, stars: Sequence[int]) -> Value:
    from covey.jit.compiler.unpacking import to_targets

    return c.split(lambda each: to_targets(c, each, count, stars), value)


def unary(c: Code, value: Value, *, operator: Any) -> Value:
    return c.split(lambda each: each.kind.unary(c, operator, each), value)


def negation(c: Code, value: Value) -> Value:
    return boolean(c.b.not_(truth(c, value)))


def combine(
    c: Code, left: Value, right: Value, *, operator: Any, in_place: bool = False, width: Any = None
) -> Value:
    """covey.jit.compiler.wide finds the width in the operation."""
    return binary(c, operator, left, right, in_place)


def add_to_tally(c: Code, total: Value, term: Value, *, operator: Any, in_place: bool) -> Value:
    """`total += term` or `-=`, in a loop that does nothing else with the variable."""
    tally = tallies.added(c, total, term, operator)
    return tally or binary(c, operator, tallies.settled(c, total), term, in_place)


def is_same(c: Code, left: Value, right: Value, *, negate: bool) -> Value:
    return _negated(c, identical(c, left, right), negate)


def is_in(c: Code, left: Value, right: Value, *, negate: bool) -> Value:
    return _negated(c, contains(c, right, left), negate)


def _negated(c: Code, value: Value, negate: bool) -> Value:
    return boolean(c.b.not_(value.only)) if negate and value.parts else value


def go_round(c: Code) -> Value:
    """One round of a `while`."""
    c.effects.is_straight = False
    c.burn(I64(1))
    return NONE


def iterate(c: Code, value: Value) -> Value:
    return c.split(lambda each: each.kind.iterate(c, each), value)


def advance(c: Code, loop: Value, *, step: str) -> Value:
    """`step` is next_run, has_row or take_row."""

    def run(each: Value) -> Value:
        assert isinstance(each.kind, Loop)
        result = getattr(each.kind, step)(c, each)
        return result if isinstance(result, Value) else boolean(result)

    return c.split(run, loop)
