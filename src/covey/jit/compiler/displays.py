"""Tuples, lists, sets and dicts as they are written, and as comprehensions build them."""

from collections.abc import Sequence

from covey.jit.compiler.code import Code
from covey.jit.compiler.dicts import new_dict
from covey.jit.compiler.kinds import I64, Arguments, Value, members_of
from covey.jit.compiler.lists import list_of
from covey.jit.compiler.operations import keep, set_item, spread
from covey.jit.compiler.prelude import dicts, lists, sets
from covey.jit.compiler.sets import new_set
from covey.jit.compiler.slices import make_slice
from covey.jit.compiler.tuples import Fixed, make_tuple

of_slice = make_slice


def of_tuple(c: Code, *items: Value, starred: Sequence[bool]) -> Value:
    sources = [each for each, has_star in zip(items, starred, strict=True) if has_star]
    if all(isinstance(kind, Fixed) for each in sources for kind in members_of(each.kind)):
        return spread(c, items, starred, lambda values: make_tuple([keep(c, v) for v in values]))
    return of_list(c, *items, starred=starred, cls=tuple)


def of_list(c: Code, *items: Value, starred: Sequence[bool], cls: type = list) -> Value:
    count = [*starred, True].index(True)
    made = list_of(c, items[:count], cls)
    for item, has_star in zip(items[count:], starred[count:], strict=True):
        if has_star:
            c.run(lists.fill, made, item)
        else:
            append(c, made, item)
    return made


def append(c: Code, items: Value, item: Value) -> None:
    items.kind.call_append(c, items, item)  # type: ignore[attr-defined]


def of_set(c: Code, *items: Value, starred: Sequence[bool]) -> Value:
    made = new_set(c, set)
    for item, has_star in zip(items, starred, strict=True):
        if has_star:
            c.run(sets.update, made, item)
        else:
            add(c, made, item)
    return made


def add(c: Code, items: Value, item: Value) -> None:
    items.kind.method(c, items, "add", Arguments([item], {}))


def of_dict(c: Code, *items: Value, starred: Sequence[bool]) -> Value:
    made, given = new_dict(c, dict, I64(max(len(starred), 4))), iter(items)
    for has_stars in starred:
        if has_stars:
            c.run(dicts.fill, made, next(given))
        else:
            set_item(c, made, next(given), next(given))
    return made
