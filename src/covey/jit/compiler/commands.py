"""Commands in compiled code: each is appended to the system's Log, for the core to apply."""

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from covey.ecs import mistakes
from covey.ecs.record_type import is_record_type
from covey.jit.compiler.channels import append_bytes
from covey.jit.compiler.code import Code
from covey.jit.compiler.constants import Static
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.kinds import BIT, I32, I64, POINTER, Kind, Llvm, Value
from covey.jit.compiler.numbers import ENTITY, to_entity
from covey.jit.compiler.records import RecordKind
from covey.jit.compiler.tuples import Tuple
from covey.jit.refusal import Refusal


@dataclass(frozen=True)
class CommandsKind(Kind):
    def __str__(self) -> str:
        return "Commands"

    @property
    def types(self) -> tuple[Llvm, ...]:
        return (POINTER,)

    def truth(self, c: Code, value: Value) -> Llvm:
        return BIT(1)

    def call_spawn(self, c: Code, commands: Value, /, *components: Value) -> Value:
        def spawn(values: Sequence[Value]) -> Value:
            types = _types_of(values)
            c.effects.is_ordered = True  # Ids are drawn one after another.
            entity = c.external("take_id", I64, commands.only)
            c.fail_if(c.compare("==", entity, 0), mistakes.too_many_entities)
            _write(c, commands, "SPAWN", entity, types, values)
            return Value(ENTITY, (entity,))

        return _flattened(c, components, spawn)

    def call_insert(self, c: Code, commands: Value, entity: Value, /, *components: Value) -> Value:
        number = to_entity(c, entity)
        return _flattened(
            c,
            components,
            lambda values: _write(c, commands, "INSERT", number, _types_of(values), values),
        )

    def call_remove(self, c: Code, commands: Value, entity: Value, /, *types: Value) -> Value:
        def remove(values: Sequence[Value]) -> None:
            classes = [
                each.kind.target if isinstance(each.kind, Static) else None for each in values
            ]
            for cls, value in zip(classes, values, strict=True):
                if not is_record_type(cls, "component"):
                    raise Refusal(
                        TypeError(f"remove takes component classes, and not {value.kind}.")
                    )
            _write(c, commands, "REMOVE", to_entity(c, entity), list(dict.fromkeys(classes)), ())

        return _flattened(c, types, remove)

    def call_despawn(self, c: Code, commands: Value, /, entity: Value) -> None:
        _write(c, commands, "DESPAWN", to_entity(c, entity), [], ())


def _flattened(
    c: Code, values: Sequence[Value], then: Callable[[Sequence[Value]], Value | None]
) -> Value:
    def flatten(*each: Value) -> Value | None:
        if not any(isinstance(value.kind, Tuple) for value in each):
            return then(each)
        inner = [v.kind.split(v) if isinstance(v.kind, Tuple) else [v] for v in each]
        return _flattened(c, [value for group in inner for value in group], then)

    return c.split(flatten, *values)


def _types_of(values: Sequence[Value]) -> list[Any]:
    types: list[Any] = []
    for value in values:
        if isinstance(value.kind, Static):
            raise Refusal(mistakes.not_a_component(value.kind.target))
        if not (isinstance(value.kind, RecordKind) and is_record_type(value.kind.cls, "component")):
            raise Refusal(
                TypeError(f"{value.kind} is not a component. Its class must derive from Component.")
            )
        if value.kind.cls in types:
            raise Refusal(mistakes.given_twice(value.kind.cls))
        types.append(value.kind.cls)
    return types


def _constants(c: Code, value: Value) -> dict[str, Any]:
    """The object fields, as covey.jit.faults can rebuild them."""
    assert isinstance(value.kind, RecordKind)
    return {
        name: ["member", c.describe(cls), known.name] if isinstance(known, enum.Enum) else known
        for name, cls, known in value.kind.objects
    }


def _write(
    c: Code, commands: Value, kind: str, entity: Llvm, types: list[Any], values: Sequence[Value]
) -> None:
    sizes = [cls.__schema__.size for cls in types[: len(values)]]
    records = [
        (v.kind, v.kind.copied_leaves(c, v)) for v in values if isinstance(v.kind, RecordKind)
    ]
    command = append_bytes(
        c, c.offset(commands.only, LAYOUT["Log.commands"]), LAYOUT["Command"] + sum(sizes)
    )
    bundle = 0 if c.is_trial else c.unit.bundle(types, [_constants(c, each) for each in values])
    for name, value in (("kind", I32(LAYOUT[kind])), ("bundle", I32(bundle)), ("entity", entity)):
        c.store(c.offset(command, LAYOUT[f"Command.{name}"]), value, "packed")
    for position, (record, leaves) in enumerate(records):
        record.pack(c, leaves, c.offset(command, LAYOUT["Command"] + sum(sizes[:position])))
