"""Tuples, lists, sets and dicts as they are written, and as comprehensions build them."""

from collections.abc import Sequence

from covey.jit.compiler.code import Code
from covey.jit.compiler.constants import Static
from covey.jit.compiler.dicts import new_dict
from covey.jit.compiler.kinds import I64, Arguments, Value, members_of
from covey.jit.compiler.lists import list_of
from covey.jit.compiler.numbers import to_int
from covey.jit.compiler.operations import keep, set_item, spread
from covey.jit.compiler.prelude import dicts, lists, sets
from covey.jit.compiler.sets import new_set
from covey.jit.compiler.slices import checked_index, make_slice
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


def item_of_list(c: Code, items: Value, index: Value) -> Value:
    """`[a, b][index]`, where a tuple has the items. A number needs no list."""
    members = items.kind.unpack(c, items, None)

    def pick(at: Value) -> Value:
        if at.kind.python_type not in (int, bool):
            made = list_of(c, members)
            return made.kind.item(c, made, at)
        if at.known in range(-len(members), len(members)):
            return members[int(at.known)]
        error = IndexError("list index out of range")
        position = checked_index(c, to_int(c, at), I64(len(members)), error)
        return items.kind.element(c, items, position)  # type: ignore[attr-defined, no-any-return]

    return c.split(pick, index)


def as_it_is_now(c: Code, items: Value, *, cls: type) -> Value:
    """What has a star is gone through before a later call can change it."""
    return c.split(lambda v: v if isinstance(v.kind, Fixed | Static) else c.run(cls, v), items)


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
