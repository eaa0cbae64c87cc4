"""What the rewritten source calls. Each takes a Code, then fixed data, then its operands."""

import operator as operators
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from covey.ecs._core import MISSING
from covey.jit import faults
from covey.jit.compiler.arrays import ArrayKind
from covey.jit.compiler.code import Code
from covey.jit.compiler.constants import Static, constant
from covey.jit.compiler.dispatch import binary, contains, identical, truth
from covey.jit.compiler.kinds import BIT, I64, NEVER, NONE, Arguments, Unbound, Value, members_of
from covey.jit.compiler.loops import Loop
from covey.jit.compiler.numbers import boolean
from covey.jit.compiler.sequences import Tuple, make_tuple
from covey.jit.refusal import Place, Refusal


@dataclass(frozen=True, eq=False)
class Operation:
    """One use of a rule. Constant operands are kept here, and MISSING stands for each other one."""

    rule: Callable[..., Value]
    operands: tuple[Any, ...]
    place: Place

    def write(self, c: Code, values: Sequence[Value]) -> Value:
        c.place = self.place
        given = iter(values)
        try:
            operands = [
                _bound(c, next(given)) if o is MISSING else constant(c, o) for o in self.operands
            ]
            return NEVER if any(v.kind == NEVER.kind for v in operands) else self.rule(c, *operands)
        except Refusal as refusal:
            failure = Refusal(refusal.error or str(refusal), *refusal.places, self.place)
            raise failure from None


def _bound(c: Code, value: Value) -> Value:
    def check(each: Value) -> Value:
        if isinstance(each.kind, Unbound):
            message = (
                f"cannot access local variable '{each.kind.name}' "
                "where it is not associated with a value"
            )
            raise Refusal(UnboundLocalError(message))
        return each

    may_be_unbound = any(isinstance(kind, Unbound) for kind in members_of(value.kind))
    return c.split(check, value) if may_be_unbound else value


def unbound(c: Code, *, name: str) -> Value:
    return Value(Unbound(name))


def keep(c: Code, value: Value) -> Value:
    """A value on its way into a variable, a tuple or a call."""
    for kind in members_of(value.kind):
        if kind.is_one_shot:
            raise Refusal(f"Compiled code cannot keep {kind}. Write it in the head of the `for`.")
    return value


def build_tuple(c: Code, *items: Value) -> Value:
    return make_tuple([keep(c, item) for item in items])


def group(c: Code, *values: Value) -> Value:
    return make_tuple(values)


def ungroup(c: Code, *groups: Value, then: Callable[..., Value]) -> Value:
    def joined(*tuples: Value) -> Value:
        return then(c, *(item for each in tuples for item in each.kind.unpack(c, each, None)))

    return c.split(joined, *groups)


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


def display(c: Code, *items: Value, starred: Sequence[bool]) -> Value:
    return spread(c, items, starred, lambda values: build_tuple(c, *values))


def call(
    c: Code,
    target: Value,
    *values: Value,
    method: str | None,
    starred: Sequence[bool],
    names: Sequence[str],
) -> Value:
    """`target(...)`, or `target.method(...)`."""
    named = dict(zip(names, values[len(starred) :], strict=True))

    def with_arguments(positional: list[Value]) -> Value:
        arguments = Arguments(positional, named)
        if method is None:
            return c.split(lambda each: each.kind.call(c, each, arguments), target)
        return c.split(lambda each: each.kind.method(c, each, method, arguments), target)

    return spread(c, values[: len(starred)], starred, with_arguments)


def attribute(c: Code, value: Value, *, name: str) -> Value:
    return c.split(lambda each: each.kind.attribute(c, each, name), value)


def set_attribute(c: Code, value: Value, new: Value, *, name: str) -> Value:
    return c.split(lambda each, item: each.kind.set_attribute(c, each, name, item), value, new)


def item(c: Code, value: Value, *indices: Value) -> Value:
    """`value[i][j]...`"""
    return _indexed(c, value, indices, lambda each, index: each.kind.item(c, each, index))


def set_item(c: Code, new: Value, value: Value, *indices: Value) -> Value:
    def assign(each: Value, index: Value) -> Value:
        return c.split(lambda one: each.kind.set_item(c, each, index, one), new)

    return _indexed(c, value, indices, assign)


def _indexed(
    c: Code, value: Value, indices: Sequence[Value], last: Callable[[Value, Value], Value]
) -> Value:
    def step(each: Value, *rest: Value) -> Value:
        if len(rest) == 1:
            return last(each, rest[0])
        if isinstance(each.kind, ArrayKind):  # It has no rows to hand out, so a[i][j] is a[i, j].
            return last(each, make_tuple(rest))
        return _indexed(c, each.kind.item(c, each, rest[0]), rest[1:], last)

    return c.split(step, value, *indices)


def unpack(c: Code, value: Value, *, count: int) -> Value:
    def to_tuple(each: Value) -> Value:
        items = each.kind.unpack(c, each, count)
        if len(items) > count:
            raise Refusal(ValueError(f"too many values to unpack (expected {count})"))
        if len(items) < count:
            raise Refusal(
                ValueError(f"not enough values to unpack (expected {count}, got {len(items)})")
            )
        return make_tuple(items)

    return c.split(to_tuple, value)


def match_tuple(c: Code, value: Value, *, count: int) -> Value:
    """The value, if a sequence pattern of this length takes it; and otherwise None."""

    def match(each: Value) -> Value:
        if isinstance(each.kind, Tuple):
            return each if len(each.kind.members) == count else NONE
        if issubclass(each.kind.python_type or object, Sequence):
            raise each.kind.cannot("match a sequence pattern against")
        return NONE

    return c.split(match, value)


def succeed(c: Code, value: Value) -> Value:
    return boolean(BIT(1))


def unary(c: Code, value: Value, *, operator: Any) -> Value:
    if operator is operators.not_:
        return boolean(c.b.not_(truth(c, value)))
    return c.split(lambda each: each.kind.unary(c, operator, each), value)


def test(c: Code, value: Value) -> Value:
    return boolean(truth(c, value))


def combine(c: Code, left: Value, right: Value, *, operator: Any, in_place: bool = False) -> Value:
    return binary(c, operator, left, right, in_place)


def is_same(c: Code, left: Value, right: Value, *, negate: bool) -> Value:
    return _negated(c, identical(c, left, right), negate)


def is_in(c: Code, left: Value, right: Value, *, negate: bool) -> Value:
    return _negated(c, contains(c, right, left), negate)


def _negated(c: Code, value: Value, negate: bool) -> Value:
    return boolean(c.b.not_(value.only)) if negate and value.parts else value


def go_round(c: Code) -> Value:
    """One round of a `while`."""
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


def throw(c: Code, kind: Value, *values: Value, template: str | None) -> Value:
    """`raise kind(*values)`; or with a template, `raise kind(template.format(*values))`."""
    if not (
        isinstance(kind.kind, Static)
        and isinstance(kind.kind.target, type)
        and issubclass(kind.kind.target, BaseException)
    ):
        raise Refusal('Compiled code raises a class by its name, as in `raise ValueError("...")`.')
    cls = kind.kind.target
    if template is None:
        return c.split(lambda *each: c.fail(cls, *each), *values)
    return c.split(lambda *each: c.fail(faults.formatted, cls, template, *each), *values)
