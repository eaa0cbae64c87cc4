"""Commands in compiled code: each is appended to the system's Log, for the core to apply.

Those that the Log has no form for are deferred calls, of which it has only the place.
"""

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from covey.ecs import mistakes
from covey.ecs.commands import Commands
from covey.ecs.record_type import is_record_type
from covey.jit import faults
from covey.jit.compiler.batches import BatchKind, as_array, checked_count, new_column
from covey.jit.compiler.channels import append_bytes
from covey.jit.compiler.code import Code
from covey.jit.compiler.constants import Static
from covey.jit.compiler.deferred import defer, defer_method, described_as, keep_for_deferred_calls
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.kinds import BIT, I32, I64, NONE, POINTER, Kind, Llvm, Value
from covey.jit.compiler.loops import looping
from covey.jit.compiler.numbers import ENTITY, to_entity
from covey.jit.compiler.records import RecordKind, RecordLocation, copy_of
from covey.jit.compiler.tuples import Tuple
from covey.jit.refusal import Refusal


@dataclass(frozen=True)
class CommandsKind(Kind):
    position: int
    """That of its parameter."""

    types = (POINTER,)
    python_type = Commands

    def __str__(self) -> str:
        return "Commands"

    def for_message(self, c: Code, value: Value) -> Any:
        return ["argument", self.position]

    def truth(self, c: Code, value: Value) -> Llvm:
        return BIT(1)

    def call_spawn(self, c: Code, commands: Value, /, *components: Value) -> Value:
        def spawn(values: Sequence[Value]) -> Value:
            types, entity = _types_of(values), _new_id(c, commands)
            _write(c, commands, "SPAWN", entity.only, types, values)
            return entity

        return _flattened(c, components, spawn)

    def method_with_list(
        self, c: Code, value: Value, name: str, every: Callable[[], Value], named: dict[str, Value]
    ) -> Value | None:
        """The Log has no form for `spawn(*components)`, whose types are known only as it runs."""
        if name != "spawn" or named:
            return None
        components, numbers = every(), dict[type, int]()

        def check(each: Value) -> None:
            (cls,) = _types_of([each])
            if (number := numbers.setdefault(cls, len(numbers))) == 63:
                raise Refusal("This list has too many classes of components. Keep it to 63.")
            bit = I64(1 << number)
            c.fail_if(c.compare("!=", c.b.and_(c.b.load(given), bit), 0), mistakes.given_twice, cls)
            c.b.store(c.b.or_(c.b.load(given), bit), given)

        given = c.variable(I64, 0)
        with looping(c, components) as item:
            c.split(check, item)
        with looping(c, components) as item:
            c.split(lambda each: defer(c, faults.gather, _handed_over(c, copy_of(c, each))), item)
        entity = _new_id(c, value)
        _defer(c, value, "_spawn_as", entity, described_as(["gathered"]))
        return entity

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

    def call_spawn_batch(
        self, c: Code, commands: Value, /, count: Value, *components: Value
    ) -> Value:
        def spawn(values: Sequence[Value]) -> Value:
            _types_of(values, takes_batches=True)
            contents = [
                each.kind.handed_over(c, each, number)
                if isinstance(each.kind, BatchKind)
                else _handed_over(c, copy_of(c, each))
                for each in values
            ]
            c.effects.is_ordered = True
            ids = new_column(c, number, 1)
            has_ids = c.external("take_ids", I64, commands.only, number, ids)
            c.fail_if(c.compare("==", has_ids, 0), mistakes.too_many_entities)
            _defer(c, commands, "_spawn_batch_as", described_as(["ids"], ids, number), *contents)
            return as_array(c, ids, number)

        number = checked_count(c, count)
        return _flattened(c, components, spawn)

    def call_insert_resource(self, c: Code, commands: Value, /, resource: Value) -> None:
        kind = resource.kind
        is_new = isinstance(kind, RecordKind) and kind.home is RecordLocation.NEW
        if not (is_new and is_record_type(kind.python_type, "resource")):
            raise Refusal(
                "Compiled code can insert only a resource that it has made, of a class that "
                f"derives from Resource. This is {kind}."
            )
        # It is not copied, so what the system goes on to do with it counts, as in the interpreter.
        _defer(c, commands, "insert_resource", _handed_over(c, resource))

    def call_remove_resource(self, c: Code, commands: Value, /, kind: Value) -> None:
        if not (isinstance(kind.kind, Static) and isinstance(kind.kind.target, type)):
            raise Refusal(TypeError(f"remove_resource takes a class, and not {kind.kind}."))
        _defer(c, commands, "remove_resource", kind.kind.target)

    def call_trigger(self, c: Code, commands: Value, /, event: Value, entity: Value = NONE) -> None:
        if not (isinstance(event.kind, RecordKind) and is_record_type(event.kind.cls, "event")):
            raise Refusal(
                TypeError(f"{event.kind} is not an event. Its class must derive from Event.")
            )
        target = None if entity.kind == NONE.kind else Value(ENTITY, (to_entity(c, entity),))
        _defer(c, commands, "trigger", _handed_over(c, copy_of(c, event)), target)

    def call_run(self, c: Code, commands: Value, /, function: Value) -> None:
        if not (isinstance(function.kind, Static) and callable(function.kind.target)):
            raise Refusal(
                "In compiled code, commands.run takes a function that is defined outside the "
                "system. To pass values on, trigger an event and observe it."
            )
        _defer(c, commands, "run", function.kind.target)


def _new_id(c: Code, commands: Value) -> Value:
    c.effects.is_ordered = True  # Ids are drawn one after another.
    entity = c.external("take_id", I64, commands.only)
    c.fail_if(c.compare("==", entity, 0), mistakes.too_many_entities)
    return Value(ENTITY, (entity,))


def _defer(c: Code, commands: Value, method: str, *arguments: Any) -> None:
    defer_method(c, commands, method, *arguments)
    _write(c, commands, "NEXT_CALL", I64(0), [], ())


def _handed_over(c: Code, record: Value) -> Value:
    """A new record, as it will be when the system ends."""
    assert isinstance(record.kind, RecordKind)
    head = record.parts[-1]
    keep_for_deferred_calls(c, head)
    description = ["record", c.describe(record.kind.cls), described_objects(c, record.kind)]
    return described_as(description, c.offset(head, LAYOUT["Head"]))


def _flattened(
    c: Code, values: Sequence[Value], then: Callable[[Sequence[Value]], Value | None]
) -> Value:
    def flatten(*each: Value) -> Value | None:
        if not any(isinstance(value.kind, Tuple) for value in each):
            return then(each)
        inner = [v.kind.split(v) if isinstance(v.kind, Tuple) else [v] for v in each]
        return _flattened(c, [value for group in inner for value in group], then)

    return c.split(flatten, *values)


def _types_of(values: Sequence[Value], takes_batches: bool = False) -> list[Any]:
    types: list[Any] = []
    for value in values:
        if isinstance(value.kind, Static):
            raise Refusal(mistakes.not_a_component(value.kind.target))
        cls: Any = getattr(value.kind, "cls", None)
        is_record = isinstance(value.kind, RecordKind | BatchKind if takes_batches else RecordKind)
        if not (is_record and is_record_type(cls, "component")):
            raise Refusal(
                TypeError(f"{value.kind} is not a component. Its class must derive from Component.")
            )
        if cls in types:
            raise Refusal(mistakes.given_twice(cls))
        types.append(cls)
    return types


def described_objects(c: Code, kind: Kind) -> dict[str, Any]:
    """The object fields, as covey.jit.faults can rebuild them."""
    assert isinstance(kind, RecordKind)
    return {
        name: ["member", c.describe(cls), known.name] if isinstance(known, enum.Enum) else known
        for name, cls, known in kind.objects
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
    bundle = (
        0
        if c.is_trial
        else c.unit.bundle(types, [described_objects(c, each.kind) for each in values])
    )
    for name, value in (("kind", I32(LAYOUT[kind])), ("bundle", I32(bundle)), ("entity", entity)):
        c.store(c.offset(command, LAYOUT[f"Command.{name}"]), value, "packed")
    for position, (record, leaves) in enumerate(records):
        record.pack(c, leaves, c.offset(command, LAYOUT["Command"] + sum(sizes[:position])))
