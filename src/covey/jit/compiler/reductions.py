"""`sum`, `min`, `max`, `any` and `all`.

Each takes its items one by one into a state. A state is a tuple, so that a sum which is still an
int, or a minimum which is still missing, keeps a kind of its own in a loop.
"""

import operator as operators
import sys
from functools import partial, reduce
from typing import Any

from covey.jit.compiler import operations, tallies
from covey.jit.compiler.code import Code
from covey.jit.compiler.constants import Static, constant
from covey.jit.compiler.dispatch import binary, truth
from covey.jit.compiler.kinds import F64, NEVER, NONE, Arguments, Value, union_of
from covey.jit.compiler.numbers import (
    BOOL,
    ENTITY,
    FLOAT,
    INT,
    boolean,
    is_finite,
    number_constant,
    real,
    to_float,
)
from covey.jit.compiler.prelude import iterators
from covey.jit.compiler.registry import compiles, takes_unions
from covey.jit.compiler.tuples import Fixed, make_tuple
from covey.jit.refusal import Refusal

NO_DEFAULT = NotImplemented
_COMPENSATES_FLOATS = sys.version_info >= (3, 12)
_COMPENSATES_INTS = sys.version_info >= (3, 14)
_WHOLE = (BOOL, INT, ENTITY)
_ZERO = number_constant(0)


def _items(c: Code, value: Value) -> list[Value]:
    return value.kind.unpack(c, value, None)


def _is_fixed(items: Value) -> bool:
    return isinstance(items.kind, (Fixed, Static))


def begin_sum(c: Code, start: Value) -> Value:
    """The state is the total; and while CPython keeps what adding floats loses, that too."""

    def state(total: Value) -> Value:
        compensates = _COMPENSATES_FLOATS and total.kind == FLOAT and not c.unit.fastmath
        return make_tuple([total, real(F64(0.0))] if compensates else [total])

    return c.split(state, start)


def add_to_sum(c: Code, state: Value, item: Value) -> Value:
    def add(before: Value, term: Value) -> Value:
        total, *lost = _items(c, before)
        if tally := tallies.added(c, total, term):
            return make_tuple([tally])
        if not lost or term.kind not in (FLOAT, *_WHOLE):
            after = binary(c, operators.add, end_sum(c, before), term)
            return (
                begin_sum(c, after) if total.kind in (INT, tallies.TALLY) else make_tuple([after])
            )
        x, y, error = total.only, to_float(c, term), lost[0].only
        rounded = c.b.fadd(x, y)
        if term.kind == FLOAT or _COMPENSATES_INTS:
            is_larger = c.compare(">=", c.intrinsic("fabs", x), c.intrinsic("fabs", y))
            larger, smaller = c.b.select(is_larger, x, y), c.b.select(is_larger, y, x)
            error = c.b.fadd(error, c.b.fadd(c.b.fsub(larger, rounded), smaller))
        return make_tuple([real(rounded), real(error)])

    return c.split(add, state, item)


def end_sum(c: Code, state: Value) -> Value:
    def end(each: Value) -> Value:
        total, *lost = _items(c, each)
        if not lost:
            return tallies.settled(c, total)
        counts = c.all(truth(c, lost[0]), is_finite(c, lost[0].only))
        return real(c.b.select(counts, c.b.fadd(total.only, lost[0].only), total.only))

    return c.split(end, state)


@compiles(sum)
def _sum(c: Code, items: Value, /, start: Value = _ZERO) -> Value:
    if not _is_fixed(items):
        return c.run(iterators.sum_of, items, start)
    state = begin_sum(c, start)
    for item in _items(c, items):
        state = add_to_sum(c, state, item)
    return end_sum(c, state)


def _entry(c: Code, item: Value, key: Value) -> Value:
    """A tuple of the item and its key, unless it is its own."""

    def with_key(function: Value) -> Value:
        if function.kind == NONE.kind:
            return make_tuple([item])
        return make_tuple([item, function.kind.call(c, function, Arguments([item], {}))])

    return c.split(with_key, key)


def _better(c: Code, function: Any, best: Value, new: Value) -> Value:
    """The first of equals wins, and so does a NaN in front."""

    def choose(old: Value, other: Value) -> Value:
        operator = operators.lt if function is min else operators.gt
        wins = binary(c, operator, _items(c, other)[-1], _items(c, old)[-1])
        if wins.kind == NEVER.kind:
            return NEVER
        kind, bit = union_of([old.kind, other.kind]), truth(c, wins)
        pairs = zip(c.widen(other, kind).parts, c.widen(old, kind).parts, strict=True)
        return Value(kind, tuple(c.b.select(bit, one, two) for one, two in pairs))

    return c.split(choose, best, new)


def keep_extreme(c: Code, state: Value, item: Value, key: Value, *, function: Any) -> Value:
    """The state is empty, or is the best entry so far."""
    new = _entry(c, operations.keep(c, item), key)
    return c.split(lambda best: _better(c, function, best, new) if _items(c, best) else new, state)


def end_extreme(c: Code, state: Value, default: Value, *, function: Any) -> Value:
    def end(each: Value) -> Value:
        if best := _items(c, each):
            return best[0]
        return (
            c.fail(function, each, raises=ValueError)
            if default.kind == Static(NO_DEFAULT)
            else default
        )

    return c.split(end, state)


def _extreme(
    function: Any,
    c: Code,
    first: Value,
    /,
    *others: Value,
    default: Value | None = None,
    key: Value = NONE,
) -> Value:
    if others and default is not None:
        raise Refusal(TypeError(f"{function.__name__}() takes a default only with one iterable."))
    default = default or constant(c, NO_DEFAULT)
    if not others:
        return c.run(iterators.min_of if function is min else iterators.max_of, first, key, default)
    best = reduce(
        partial(_better, c, function), [_entry(c, each, key) for each in (first, *others)]
    )
    return end_extreme(c, best, default, function=function)


compiles(min)(takes_unions(partial(_extreme, min)))
compiles(max)(takes_unions(partial(_extreme, max)))


@compiles(any)
def _any(c: Code, items: Value, /) -> Value:
    if not _is_fixed(items):
        return c.run(iterators.any_of, items)
    return boolean(c.any(*(truth(c, each) for each in _items(c, items))))


@compiles(all)
def _all(c: Code, items: Value, /) -> Value:
    if not _is_fixed(items):
        return c.run(iterators.all_of, items)
    return boolean(c.all(*(truth(c, each) for each in _items(c, items))))
