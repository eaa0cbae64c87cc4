"""Converting a value between kinds of which one takes in the other. None of it branches."""

from typing import TYPE_CHECKING

from covey.jit.compiler.kinds import (
    F64,
    I8,
    I64,
    NEVER,
    Kind,
    Llvm,
    Union,
    Value,
    members_of,
    zero_of,
)

if TYPE_CHECKING:
    from covey.jit.compiler.code import Code


def _members(value: Value) -> list[Value]:
    return value.kind.split(value) if isinstance(value.kind, Union) else [value]


def widen(c: "Code", value: Value, kind: Kind) -> Value:
    if value.kind == kind:
        return Value(kind, value.parts)
    if value.kind == NEVER.kind:
        return zero_of(kind)
    wanted = members_of(kind)
    values, tags = [zero_of(each) for each in wanted], []
    for member in _members(value):
        if member.kind in wanted:
            tags.append(wanted.index(member.kind))
            values[tags[-1]] = member
        else:
            tags.append(next(at for at, k in enumerate(wanted) if k.merged(member.kind)))
            values[tags[-1]] = member.kind.promote(c, member, wanted[tags[-1]])
    if not isinstance(kind, Union):
        return Value(kind, values[0].parts)
    tag = _translated(c, value, dict(enumerate(tags)))
    return kind.join(values if _mixed(value.kind) else mirrored(c, kind, tag, values, tags), tag)


def narrow(c: "Code", value: Value, kind: Kind) -> Value:
    """The value is known to have one of the members that this kind keeps."""
    if value.kind == kind:
        return value
    had, members = members_of(value.kind), _members(value)
    positions = [had.index(each) for each in members_of(kind)]
    if not isinstance(kind, Union):
        return members[positions[0]]
    tag = _translated(c, value, {old: new for new, old in enumerate(positions)})
    return kind.join([members[each] for each in positions], tag)


def _translated(c: "Code", value: Value, tags: dict[int, int]) -> Llvm:
    if len(tags) > 1 and all(old == new for old, new in tags.items()):
        return value.parts[0]
    (_, first), *others = tags.items()
    tag = I8(first)
    for old, new in others:
        tag = c.b.select(c.compare("==", value.parts[0], old), I8(new), tag)
    return tag


def _mixed(kind: Kind) -> tuple[int, int] | None:
    """The positions of the int and the float, if it has both."""
    classes = [
        each.python_type if each.types in ((I64,), (F64,)) else None for each in members_of(kind)
    ]
    return (classes.index(int), classes.index(float)) if {int, float} <= {*classes} else None


def mirrored(
    c: "Code", kind: Union, tag: Llvm, values: list[Value], possible: list[int] | None = None
) -> list[Value]:
    """The members, with the int's value in the float if the tag is the int's."""
    if (positions := _mixed(kind)) is None:
        return values
    whole, real = positions
    if possible is not None and whole not in possible:
        return values
    mirror = c.b.sitofp(values[whole].parts[0], F64)
    if possible != [whole]:
        mirror = c.b.select(c.compare("==", tag, whole), mirror, values[real].only)
    return [*values[:real], Value(values[real].kind, (mirror,)), *values[real + 1 :]]


def as_float(value: Value) -> Value:
    """For a use that would convert an int: a value that is an int or a float, as the float."""
    positions = _mixed(value.kind)
    is_plain = positions and len(value.parts) == 3 and len(members_of(value.kind)) == 2
    return _members(value)[positions[1]] if positions and is_plain else value
