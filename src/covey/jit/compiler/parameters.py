"""How a kernel gets each kind of parameter, from the address that the core passes for it."""

from dataclasses import dataclass
from enum import Enum
from functools import singledispatch
from typing import Any

from covey.ecs import mistakes
from covey.ecs._core import EventReader, EventWriter, Removed
from covey.ecs.external import is_external
from covey.ecs.parameters import (
    ChannelParameter,
    CommandsParameter,
    LocalParameter,
    Parameter,
    QueryParameter,
    ResourceParameter,
    WorldParameter,
)
from covey.ecs.record_type import is_record_type
from covey.ecs.relations import RelatedParameter
from covey.ecs.system import SystemFunction
from covey.jit.borrowing import is_borrowed
from covey.jit.compiler.borrowing import parameter_box
from covey.jit.compiler.channels import EventReaderKind, EventWriterKind, RemovedKind
from covey.jit.compiler.code import Code
from covey.jit.compiler.commands import CommandsKind
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.enums import EnumKind
from covey.jit.compiler.kinds import I64, NONE, POINTER, Arguments, Kind, Llvm, Value
from covey.jit.compiler.numbers import ENTITY, Number, boolean, to_int
from covey.jit.compiler.queries import QueryKind
from covey.jit.compiler.records import RecordKind, RecordLocation
from covey.jit.compiler.relations import RelatedKind
from covey.jit.compiler.services import ServiceKind, viewed
from covey.jit.objects import why_not_plain
from covey.jit.refusal import Refusal
from covey.jit.supplies import CONTENTS, IS_PRESENT, MEMBER, is_readable
from covey.reflect.origins import is_engine


@dataclass(frozen=True)
class SelfKind(Kind):
    """The instance of a class system, which is a Python object."""

    def __str__(self) -> str:
        return "self"

    def cannot(self, what: str, *hooks: str) -> Refusal:
        return Refusal(
            f"Compiled code cannot {what} self, which is a Python object. "
            "Keep that in a Resource or a Local, or call a plain function."
        )

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        raise self.cannot(f"call .{name}() of")


def _address(c: Code, position: int) -> Llvm:
    return c.load(c.offset(c.member(c.call, "Call.arguments"), position, 8), POINTER)


@singledispatch
def receive(parameter: Parameter, c: Code, position: int) -> Value:
    raise Refusal(
        f"A compiled system cannot take {type(parameter).__name__.removesuffix('Parameter')}."
    )


@receive.register
def _world(parameter: WorldParameter, c: Code, position: int) -> Value:
    raise Refusal(
        "A compiled system cannot take the World. Ask for queries, resources and Commands, "
        "and for Related[ChildOf] to find parents and children."
    )


@receive.register
def _query(parameter: QueryParameter, c: Code, position: int) -> Value:
    return Value(QueryKind(parameter.spec, c.unit.stamped), (_address(c, position),))


@receive.register
def _related(parameter: RelatedParameter, c: Code, position: int) -> Value:
    query = _query(parameter, c, position)
    return RelatedKind((query.kind,)).join([query])


@receive.register
def _commands(parameter: CommandsParameter, c: Code, position: int) -> Value:
    return Value(CommandsKind(position), (_address(c, position),))


@receive.register
def _channel(parameter: ChannelParameter, c: Code, position: int) -> Value:
    kinds: dict[Any, Any] = {
        EventWriter: EventWriterKind,
        EventReader: EventReaderKind,
        Removed: RemovedKind,
    }
    return Value(kinds[parameter.channel](parameter.kind), (_address(c, position),))


@receive.register
def _resource(parameter: ResourceParameter, c: Code, position: int) -> Value:
    if is_borrowed(parameter):
        return _borrowed(c, position)
    if not is_record_type(parameter.kind):
        return _python_resource(parameter, c, position)
    slot = _address(c, position)

    def present() -> Value:
        return _in_slot(c, parameter.kind, parameter.writable, slot)

    if not parameter.optional:
        return present()
    return c.either(c.is_null(c.member(slot, "Slot.data")), lambda: NONE, present)


def _python_resource(parameter: ResourceParameter, c: Code, position: int) -> Value:
    cls = parameter.kind
    is_service = hasattr(cls, "__covey_views__")
    can_read = issubclass(cls, Enum) or is_readable(cls)
    if not is_service and (parameter.writable or not can_read):
        raise _not_a_record(cls, "change" if can_read else "read")

    def present() -> Value:
        if is_service:
            return Value(ServiceKind(cls, position, parameter.writable))
        if issubclass(cls, Enum):
            return Value(EnumKind(cls), viewed(c, cls, MEMBER).parts)
        found = viewed(c, cls, CONTENTS)
        return found.kind.item(c, found, c.constant(0))

    if not parameter.optional:
        return present()
    return c.either(viewed(c, cls, IS_PRESENT).only, present, lambda: NONE)


def _not_a_record(cls: type, verb: str) -> Refusal:
    is_the_engines = is_engine(cls.__module__)
    why = "It is @external." if is_external(cls) else why_not_plain(cls)
    return Refusal(
        f"{cls.__name__} is an ordinary Python class, whose objects compiled code cannot {verb}. "
        + ("" if is_the_engines else f"{why} ")
        + "Leave it to an interpreted system."
    )


@receive.register
def _local(parameter: LocalParameter, c: Code, position: int) -> Value:
    if is_borrowed(parameter):
        return _borrowed(c, position)
    if not is_record_type(parameter.kind):
        raise _not_a_record(parameter.kind, "change")
    return _in_slot(c, parameter.kind, True, _address(c, position))


def _borrowed(c: Code, position: int) -> Value:
    box = parameter_box(c, position)
    return box.kind.item(c, box, c.constant(0))


def _in_slot(c: Code, cls: Any, writable: bool, slot: Llvm) -> Value:
    data = c.member(slot, "Slot.data")
    c.mark_readable(data, cls.__schema__.size, 8)
    stamps = (c.offset(slot, LAYOUT[name]) for name in ("Slot.changed", "Slot.added"))
    return RecordKind(cls, RecordLocation.STAMPED, writable).at(c, data, *stamps)


def hand_back(c: Code, value: Value, system: SystemFunction) -> None:
    """Put what the system returned into the Call."""
    if system.is_condition:
        if value.kind == NONE.kind:
            raise Refusal(mistakes.no_answer(system.name))
        value = boolean(value.kind.truth(c, value))
    kind = value.kind
    if kind == NONE.kind:
        name, bits = "NO", I64(0)
    elif not isinstance(kind, Number):
        raise Refusal(f"A compiled system returns a number, an entity or None, and not {kind}.")
    elif kind.is_float:
        name, bits = "REAL", c.b.bitcast(value.only, I64)
    else:
        name = "BOOL" if kind.is_bool else "ENTITY" if kind == ENTITY else "INT"
        bits = to_int(c, value)
    c.set_member(c.call, "Call.result", bits)
    c.set_member(c.call, "Call.result_type", I64(LAYOUT[f"{name}_RESULT"]))
