"""Asset handles in compiled code, where they can be copied and compared."""

import operator as operators
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from covey.ecs._core import Field
from covey.ecs.descriptors import HandleDescriptor
from covey.ecs.handle import Handle
from covey.jit.compiler import hashing
from covey.jit.compiler.code import Code
from covey.jit.compiler.fields import decode, encode, or_none, wrong_kind
from covey.jit.compiler.kinds import BIT, I64, NONE, Kind, Llvm, Value
from covey.jit.compiler.numbers import boolean, integer


@dataclass(frozen=True)
class HandleKind(Kind):
    is_plain = True
    python_type = Handle
    has_singletons = True
    types = (I64,)

    def __str__(self) -> str:
        return "Handle"

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        return integer(value.only) if name == "id" else super().attribute(c, value, name)

    def truth(self, c: Code, value: Value) -> Llvm:
        return BIT(1)

    def hash(self, c: Code, value: Value) -> Llvm:
        return hashing.of_int(c, value.only)

    def for_message(self, c: Code, value: Value) -> Any:
        c.report(value.only)
        return ["handle"]

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if left.kind == right.kind and operator in (operators.eq, operators.ne):
            sign = "==" if operator is operators.eq else "!="
            return boolean(c.compare(sign, left.only, right.only))
        return None


HANDLE = HandleKind()
"""The kind of a Handle, whose one part is the id of its asset."""


def handle_constant(handle: Handle[Any]) -> Value:
    return Value(HANDLE, (I64(handle._id),), handle)


@decode.register
def _decode_handle(kind: HandleDescriptor, c: Code, field: Field, leaves: Sequence[Llvm]) -> Value:
    handle = Value(HANDLE, tuple(leaves))
    return or_none(c, handle) if kind.optional else handle


@encode.register
def _encode_handle(kind: HandleDescriptor, c: Code, field: Field, value: Value) -> Sequence[Llvm]:
    if kind.optional and value.kind == NONE.kind:
        return [I64(0)]
    if value.kind != HANDLE:
        raise wrong_kind(field, "a Handle", value)
    return value.parts
