"""Fields in compiled code: between a value and the leaves that hold it."""

from collections.abc import Sequence
from functools import singledispatch
from typing import Any

from covey.ecs import mistakes
from covey.ecs._core import Field
from covey.ecs.descriptors import EntityDescriptor
from covey.jit.compiler.code import Code
from covey.jit.compiler.enums import EnumKind
from covey.jit.compiler.kinds import I64, NONE, Llvm, Value
from covey.jit.compiler.numbers import (
    BOOL,
    ENTITY,
    FLOAT,
    INT,
    SINGLE,
    for_leaf,
    integer,
    to_entity,
)
from covey.jit.compiler.vectors import VectorKind
from covey.jit.refusal import Refusal
from covey.reflect.scalars import EnumDescriptor, ScalarDescriptor, VectorDescriptor


def _not_native(field: Field) -> Refusal:
    return Refusal(
        f"{field.label} holds Python objects, which compiled code cannot touch. Annotate it with "
        "all that it holds, as in list[str] or Counter[str]; the manual's page on container "
        "fields says what is native. Or use it from an interpreted system."
    )


@singledispatch
def decode(kind: Any, c: Code, field: Field, leaves: Sequence[Llvm]) -> Value:
    """The value of a field. Leaves are held as numbers are: one bit, 64 bits, or a double."""
    raise _not_native(field)


@singledispatch
def encode(kind: Any, c: Code, field: Field, value: Value) -> Sequence[Llvm]:
    """Check a value as the interpreter does, and return its leaves."""
    raise _not_native(field)


def wrong_kind(field: Field, wanted: str, value: Value) -> Refusal:
    return Refusal(TypeError(f"{field.label} takes {wanted}, not {value.kind}."))


@decode.register
def _decode_number(kind: ScalarDescriptor, c: Code, field: Field, leaves: Sequence[Llvm]) -> Value:
    dtype = field.leaves[0].dtype
    real = SINGLE if c.unit.fastmath and dtype.itemsize == 4 else FLOAT
    return Value({"f": real, "b": BOOL}.get(dtype.kind, INT), tuple(leaves))


@encode.register
def _encode_number(kind: ScalarDescriptor, c: Code, field: Field, value: Value) -> Sequence[Llvm]:
    return [for_leaf(c, field.leaves[0].dtype, field.label, value)]


@decode.register
def _decode_entity(kind: EntityDescriptor, c: Code, field: Field, leaves: Sequence[Llvm]) -> Value:
    entity = Value(ENTITY, tuple(leaves))
    return or_none(c, entity) if kind.optional else entity


def or_none(c: Code, value: Value) -> Value:
    """For an id, of which 0 stands for None."""
    return c.either(c.compare("!=", value.only, 0), lambda: value, lambda: NONE)


@encode.register
def _encode_entity(kind: EntityDescriptor, c: Code, field: Field, value: Value) -> Sequence[Llvm]:
    return [
        I64(0)
        if kind.optional and value.kind == NONE.kind
        else possible_entity(c, field.label, value)
    ]


def possible_entity(c: Code, label: str, value: Value) -> Llvm:
    """Return an entity's id as `to_entity` does, and fail at run time unless it is positive."""
    try:
        number = to_entity(c, value)
    except Refusal:
        raise Refusal(TypeError(f"{label} takes an Entity, not {value.kind}.")) from None
    c.check(c.compare("<=", number, 0), mistakes.impossible_entity, label, integer(number))
    return number


@decode.register
def _decode_enum(kind: EnumDescriptor, c: Code, field: Field, leaves: Sequence[Llvm]) -> Value:
    return Value(EnumKind(kind.cls), tuple(leaves))


@encode.register
def _encode_enum(kind: EnumDescriptor, c: Code, field: Field, value: Value) -> Sequence[Llvm]:
    if value.kind != EnumKind(kind.cls):
        raise wrong_kind(field, f"a member of {kind.cls.__name__}", value)
    return value.parts


@decode.register
def _decode_vector(kind: VectorDescriptor, c: Code, field: Field, leaves: Sequence[Llvm]) -> Value:
    return Value(VectorKind(kind.cls), tuple(leaves))


@encode.register
def _encode_vector(kind: VectorDescriptor, c: Code, field: Field, value: Value) -> Sequence[Llvm]:
    if value.kind != VectorKind(kind.cls):
        raise wrong_kind(field, f"a {kind.cls.__name__}", value)
    return value.parts
