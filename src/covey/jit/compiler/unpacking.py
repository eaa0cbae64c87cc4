"""Taking an iterable apart, for `a, *b = x` and for `f(*x)`."""

import itertools
from collections.abc import Sequence
from functools import partial

from covey.jit import faults
from covey.jit.compiler import loops
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import I64, NEVER, Arguments, Value
from covey.jit.compiler.lists import ListKind, list_of
from covey.jit.compiler.numbers import integer
from covey.jit.compiler.prelude import iterators
from covey.jit.compiler.slices import make_slice
from covey.jit.compiler.tuples import Fixed, make_tuple
from covey.jit.refusal import Refusal


def unpack_iterable(c: Code, value: Value, count: int | None) -> list[Value]:
    """For a kind whose length is known only at run time."""
    if value.kind.lacks("__iter__", "__getitem__"):
        name = getattr(value.kind.python_type, "__name__", "")
        raise Refusal(TypeError(f"cannot unpack non-iterable {name} object"))
    if count is None:
        raise Refusal(
            f"How many items {value.kind} has is not known while compiling, so `*` cannot spread "
            "it here. Unpack it first, as in `x, y = items`."
        )
    if not isinstance(value.kind, loops.Sequence) or value.kind.is_one_shot:
        value = c.run(iterators.first_few, value, c.constant(count + 1))
    if not isinstance(value.kind, loops.Sequence):
        return [NEVER] * count
    length = value.kind.length(c, value)
    c.fail_if(c.compare("!=", length, count), faults.unpacking, count, integer(length), False)
    return [value.kind.element(c, value, I64(position)) for position in range(count)]


def to_targets(c: Code, value: Value, count: int, stars: Sequence[int]) -> Value:
    """A tuple with a value for each target."""
    if not stars:
        items = value.kind.unpack(c, value, count)
        if len(items) != count:
            raise Refusal(faults.unpacking(count, len(items), False))
        return make_tuple(items)
    (before,), after = stars, count - stars[0] - 1
    if isinstance(value.kind, Fixed):
        items = value.kind.unpack(c, value, None)
        if len(items) < count - 1:
            raise Refusal(faults.unpacking(count - 1, len(items), True))
        rest = list_of(c, items[before : len(items) - after])
        return make_tuple([*items[:before], rest, *items[len(items) - after :]])
    every = c.run(list, value)
    if not isinstance(every.kind, ListKind):
        return NEVER
    length = every.kind.length(c, every)
    c.fail_if(c.compare("<", length, count - 1), faults.unpacking, count - 1, integer(length), True)
    stop = c.b.sub(length, I64(after))
    rest = every.kind.item(c, every, make_slice(c, c.constant(before), integer(stop)))
    first = [every.kind.element(c, every, I64(at)) for at in range(before)]
    last = [every.kind.element(c, every, c.b.add(stop, I64(at))) for at in range(after)]
    return make_tuple([*first, rest, *last])


def call_with_stars(
    c: Code,
    target: Value,
    method: str | None,
    values: Sequence[Value],
    starred: Sequence[bool],
    named: dict[str, Value],
) -> Value | None:
    """Some built-ins take any number of arguments, so a list of any length can be spread."""
    from covey.jit.compiler.displays import of_list

    if all(isinstance(v.kind, Fixed) for v in itertools.compress(values, starred)):
        return None
    if method is not None:
        gather = partial(of_list, c, *values, starred=starred)
        return target.kind.method_with_list(c, target, method, gather, named)
    function = getattr(target.kind, "target", None)
    for built_in, replacement in iterators.FOR_ANY_NUMBER:
        if function is built_in:
            every = of_list(c, *values, starred=starred)
            return c.unit.call(c, replacement, Arguments([every], named))
    count = _count_taken_by(function)
    if count is None or sum(starred) > 1:
        return None
    at = list(starred).index(True)
    wanted = count - (len(values) - 1) - len(named)

    def with_items(value: Value) -> Value:
        if isinstance(value.kind, Fixed):
            items = value.kind.unpack(c, value, None)
        else:
            value = c.run(iterators.exactly, value, c.constant(wanted))
            items = [NEVER] if value.kind == NEVER.kind else value.kind.unpack(c, value, wanted)
        return target.kind.call(
            c, target, Arguments([*values[:at], *items, *values[at + 1 :]], named)
        )

    return c.split(with_items, values[at])


def _count_taken_by(function: object) -> int | None:
    """The most arguments that it takes."""
    if isinstance(function, type):
        schema = getattr(function, "__schema__", None)
        return len(schema.fields if schema else getattr(function, "__match_args__", ())) or None
    return getattr(getattr(function, "__code__", None), "co_argcount", None)
