"""Components, resources, events and timers in compiled code."""

import copy
import dataclasses
import enum
import operator as operators
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from covey.ecs import mistakes
from covey.ecs._core import MISSING, Field, Record, Schema, leaf_values
from covey.ecs.changes import is_added, is_changed
from covey.ecs.descriptors import RecordDescriptor
from covey.ecs.object_fields import ArrayField
from covey.jit.compiler.arrays import ArrayKind
from covey.jit.compiler.code import Code
from covey.jit.compiler.fields import decode, encode, wrong_kind
from covey.jit.compiler.independence import ANYWHERE, Origin
from covey.jit.compiler.kinds import I32, NEVER, POINTER, Arguments, Llvm, Value
from covey.jit.compiler.members import Instance
from covey.jit.compiler.numbers import boolean, from_stored, number_constant, stored_type, to_stored
from covey.jit.compiler.registry import compiles
from covey.jit.refusal import Refusal

# Per object field that was given a constant: its name, and the constant with its type.
Objects = tuple[tuple[str, type, Any], ...]


class Home(enum.Enum):
    """Where a record is, which decides the parts that follow the addresses of its leaves."""

    UNSTAMPED = enum.auto()  # in the world; none
    STAMPED = enum.auto()  # in the world; the addresses of its changed and added ticks
    NEW = enum.auto()  # made by compiled code; its owner. Object fields are constants or defaults.
    COPY = enum.auto()  # an event that was read, or a constant; its owner


@dataclass(frozen=True)
class RecordKind(Instance):
    home: Home
    writable: bool
    holder: Field | None = None  # the field that a nested record is
    root: Any = None  # and the class that has that field
    is_constant: bool = False
    objects: Objects = ()
    origin: Origin = ANYWHERE
    is_own_row: bool = False  # of the loop that may be split
    is_plain = True

    @property
    def schema(self) -> Schema:
        return self.cls.__schema__  # type: ignore[no-any-return]

    @property
    def types(self) -> tuple[Llvm, ...]:
        extra = {Home.UNSTAMPED: 0, Home.STAMPED: 2}.get(self.home, 1)
        return (POINTER,) * (len(self.schema.leaves) + extra)

    @property
    def counted(self) -> tuple[int, ...]:
        return (len(self.schema.leaves),) if self.home in (Home.NEW, Home.COPY) else ()

    def at(self, c: Code, packed: Llvm, *extra: Llvm) -> Value:
        return Value(
            self, (*(c.offset(packed, leaf.offset) for leaf in self.schema.leaves), *extra)
        )

    def missing(self, name: str) -> Exception:
        return mistakes.no_such_field(self.cls, name)

    def _tag(self, position: int) -> object:
        return (self.root or self.cls, position + (self.holder.first_leaf if self.holder else 0))

    def note_read(self, c: Code, *tags: object) -> None:
        if not self.counted and not self.is_own_row:
            c.effects.reads.update((tag, self.origin) for tag in tags)

    def load(self, c: Code, value: Value, leaves: Sequence[Any]) -> list[Llvm]:
        self.note_read(c, *(self._tag(leaf.position) for leaf in leaves))
        stored = [
            c.load(value.parts[f.position], stored_type(f.dtype), self._tag(f.position))
            for f in leaves
        ]
        return [from_stored(c, leaf.dtype, each) for leaf, each in zip(leaves, stored, strict=True)]

    def store(self, c: Code, value: Value, leaves: Sequence[Any], held: Sequence[Llvm]) -> None:
        if self.is_own_row:
            c.effects.writes.update(self._tag(leaf.position) for leaf in leaves)
        for leaf, each in zip(leaves, held, strict=True):
            c.store(
                value.parts[leaf.position], to_stored(c, leaf.dtype, each), self._tag(leaf.position)
            )

    def check_writable(self, c: Code, name: str) -> None:
        if self.is_constant:
            raise Refusal(
                f"Compiled code takes this {self} as a constant. Keep what changes in a Resource."
            )
        if not self.writable:
            path = f"{self.holder.name}.{name}" if self.holder else name
            raise Refusal(mistakes.read_only(c.unit.name, self.root or self.cls, path))
        c.effects.is_ordered |= not self.counted and not self.is_own_row

    def stamp(self, c: Code, value: Value) -> None:
        if self.home is Home.STAMPED:
            c.effects.writes.add((self.root or self.cls, "changed"))
            c.store(value.parts[-2], c.this_run, (self.root or self.cls, "changed"))

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        field = self.schema.by_name.get(name)
        if field is None:
            return super().attribute(c, value, name)
        if field.type.nested is not None:
            kind = dataclasses.replace(self, cls=field.type.nested.cls, holder=field, root=self.cls)
            own = [value.parts[leaf.position] for leaf in field.leaves]
            return Value(kind, (*own, *value.parts[len(self.schema.leaves) :]))
        if field.type.is_buffer and self.writable:
            self.stamp(c, value)
        leaves = self.load(c, value, field.leaves)
        if isinstance(field.type, ArrayField):
            why = None if self.writable else str(mistakes.read_only(c.unit.name, self.cls, name))
            data = c.b.inttoptr(leaves[0], POINTER)
            array = ArrayKind(field.type.element, why, is_shared=True)
            return Value(array, (POINTER(None), data, *leaves[1:]))
        return decode(field.type, c, field, leaves)

    def set_attribute(self, c: Code, value: Value, name: str, new: Value) -> None:
        field = self.schema.by_name.get(name)
        if field is None:
            super().set_attribute(c, value, name, new)
            return
        self.check_writable(c, name)
        self.store(c, value, field.leaves, encode(field.type, c, field, new))
        self.stamp(c, value)

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if result := super().binary(c, operator, left, right):
            return result
        first, second = left.kind, right.kind
        if not (isinstance(first, RecordKind) and isinstance(second, RecordKind)):
            return None
        if operator not in (operators.eq, operators.ne) or first.cls is not second.cls:
            return None
        if self.schema.object_count:
            raise Refusal(f"{self} has object fields, which compiled code cannot compare.")
        leaves = self.schema.leaves
        same = c.all(
            *map(
                partial(c.compare, "=="), first.load(c, left, leaves), second.load(c, right, leaves)
            )
        )
        return boolean(same if operator is operators.eq else c.b.not_(same))

    def pack(self, c: Code, value: Value, packed: Llvm) -> None:
        """Copy the value into a command or an event queue."""
        self._check_copyable()
        for leaf, held in zip(
            self.schema.leaves, self.load(c, value, self.schema.leaves), strict=True
        ):
            c.store(c.offset(packed, leaf.offset), to_stored(c, leaf.dtype, held), "packed")
        for cell in filter(None, (field.cell for field in self.schema.cell_fields)):
            c.store(c.offset(packed, cell.offset), number_constant(0).only, "packed")

    def _check_copyable(self) -> None:
        if self.schema.object_count and self.home is not Home.NEW:
            raise Refusal(
                f"{self} has object fields, which compiled code cannot copy. "
                f"Make a new {self}(...)."
            )


def new_record(c: Code, kind: RecordKind, leaves: Sequence[Llvm] | None = None) -> Value:
    owner, packed = c.allocate(kind.schema.size)
    value = kind.at(c, packed, owner)
    if leaves is not None:
        kind.store(c, value, kind.schema.leaves, leaves)
    return value


def record_constant(c: Code, record: Any) -> Value:
    if any(field.type.is_buffer for field in record.__schema__.fields):
        raise Refusal(
            f"Compiled code cannot take a {type(record).__name__} as a constant. "
            "Ask for it with Res."
        )
    kind = RecordKind(type(record), Home.COPY, False, is_constant=True)
    return new_record(c, kind, [number_constant(each).only for each in leaf_values(record)])


def construct(c: Code, cls: Any, arguments: Arguments) -> Value:
    fields = cls.__schema__.fields
    if cls.__init__ is not Record.__init__ or any(field.type.is_buffer for field in fields):
        raise Refusal(
            f"Compiled code cannot make a {cls.__name__}, which has an __init__ or an array."
        )
    names = [field.name for field in fields]
    given = dict(zip(names, arguments.positional, strict=False)) | arguments.named
    is_complete = all(field.name in given or field.options.has_default for field in fields)
    if (
        len(given) != len(arguments.positional) + len(arguments.named)
        or not is_complete
        or not given.keys() <= cls.__schema__.by_name.keys()
    ):
        raise Refusal(mistakes.bad_arguments(cls, len(arguments.positional), arguments.named))
    objects = _constant_objects(fields, given)
    kind = RecordKind(cls, Home.NEW, True, objects=objects)
    if (
        objects
        and hasattr(cls, "__post_init__")
        and all(v.known is not MISSING for v in given.values())
    ):
        return _made_now(c, kind, {name: each.known for name, each in given.items()})
    value = new_record(c, kind)
    for field in (*fields, *(alias for alias in cls.__schema__.aliases if alias.name in given)):
        if field.type.has_object:
            continue
        if field.name in given:
            new = given[field.name]
        elif field.options.default is not MISSING:
            new = c.unit.constant(c, field.options.default)
        else:
            new = c.unit.call(c, field.options.default_factory)
        if c.split(partial(kind.set_attribute, c, value, field.name), new).kind == NEVER.kind:
            return NEVER
    if hasattr(cls, "__post_init__"):
        c.unit.call(c, cls.__post_init__, value)
    return Value(dataclasses.replace(kind, writable=not kind.schema.options.frozen), value.parts)


def _constant_objects(fields: Sequence[Field], given: dict[str, Value]) -> Objects:
    """Compiled code cannot hold objects, but a command can name the constants that they are."""
    objects = []
    for field in (each for each in fields if each.type.has_object and each.name in given):
        value = given[field.name]
        known = getattr(value.kind, "target", value.known)  # A string is known by its kind.
        if not (known is None or type(known) is str or isinstance(known, enum.Enum)):
            raise Refusal(
                f"{field.label} holds Python objects, so compiled code can only give it a constant "
                "string or enum member. Make it a number, an enum or an entity."
            )
        try:
            field.check(known)
        except TypeError as error:
            raise Refusal(error) from None
        objects.append((field.name, type(known), known))
    return tuple(objects)


def _made_now(c: Code, kind: RecordKind, arguments: dict[str, Any]) -> Value:
    """Its `__post_init__` may look at the objects, so Python has to run that."""
    try:
        record = kind.cls(**arguments)
    except Exception as error:
        raise Refusal(error) from None
    fields = [each for each in kind.schema.fields if each.type.has_object]
    made = {f.name: Value(NEVER.kind, known=getattr(record, f.name)) for f in fields}
    kind = dataclasses.replace(
        kind, objects=_constant_objects(fields, made), writable=not kind.schema.options.frozen
    )
    return new_record(c, kind, [number_constant(each).only for each in leaf_values(record)])


@encode.register
def _encode_nested(kind: RecordDescriptor, c: Code, field: Field, value: Value) -> Sequence[Llvm]:
    if not (isinstance(value.kind, RecordKind) and value.kind.cls is kind.cls):
        raise wrong_kind(field, f"a {kind.cls.__name__}", value)
    return value.kind.load(c, value, value.kind.schema.leaves)


@compiles(copy.copy)
def _copy(c: Code, x: Value) -> Value:
    if not isinstance(x.kind, RecordKind):
        raise Refusal(f"Compiled code copies components, events and timers, and not {x.kind}.")
    x.kind._check_copyable()
    kind = RecordKind(
        x.kind.cls, Home.NEW, not x.kind.schema.options.frozen, objects=x.kind.objects
    )
    return new_record(c, kind, x.kind.load(c, x, x.kind.schema.leaves))


def _is_newer(stamp: str, c: Code, reference: Value) -> Value:
    kind = reference.kind
    if not (isinstance(kind, RecordKind) and kind.home is Home.STAMPED):
        raise Refusal(
            TypeError(
                f"This {kind} has no change stamps. Pass a component from a query, or a resource."
            )
        )
    kind.note_read(c, (kind.root or kind.cls, stamp))
    tick = c.load(
        reference.parts[-2 if stamp == "changed" else -1], I32, (kind.root or kind.cls, stamp)
    )
    return boolean(c.b.icmp_unsigned(">", tick, c.last_run))


compiles(is_changed)(partial(_is_newer, "changed"))
compiles(is_added)(partial(_is_newer, "added"))
