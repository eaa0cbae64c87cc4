"""Components, resources, events and timers in compiled code."""

import dataclasses
import enum
import functools
import operator as operators
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from covey.ecs import mistakes
from covey.ecs._core import MISSING, Field, Record, Schema, leaf_values
from covey.ecs.changes import is_added, is_changed, number_field, set_untracked
from covey.ecs.descriptors import RecordDescriptor
from covey.ecs.heap.shapes import Shape
from covey.ecs.native_fields import NativeField
from covey.ecs.object_fields import ArrayField
from covey.ecs.records import Component
from covey.jit.compiler import operations
from covey.jit.compiler.arrays.origins import assign_field, field_array
from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import equal
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.fields import decode, encode, wrong_kind
from covey.jit.compiler.holders import HolderKind, InField, ShapedSlot, layout_of
from covey.jit.compiler.independence import ANYWHERE, Origin
from covey.jit.compiler.kinds import BIT, I32, NEVER, POINTER, Arguments, Llvm, Value
from covey.jit.compiler.members import InstanceKind
from covey.jit.compiler.numbers import boolean, from_stored, number_constant, stored_type, to_stored
from covey.jit.compiler.registry import compiles
from covey.jit.refusal import Refusal

# Per object field that was given a constant: its name, and the constant with its type.
Objects = tuple[tuple[str, type, Any], ...]


class RecordLocation(enum.Enum):
    """Where a record is, which decides the parts that follow the addresses of its leaves."""

    UNSTAMPED = enum.auto()  # in the world; none
    STAMPED = enum.auto()  # in the world; the addresses of its changed and added ticks
    NEW = enum.auto()  # made by compiled code; its owner. Object fields are constants or defaults.
    COPY = enum.auto()  # an event that was read, or a constant; its owner


@functools.lru_cache(maxsize=4096)
def leaves_of(cls: Any) -> list[Any]:
    """With those that point to the cells of its lists, dicts and texts."""
    return [*cls.__schema__.leaves, *(field.cell for field in cls.__schema__.cell_fields)]


@dataclass(frozen=True)
class RecordKind(InstanceKind):
    """The kind of a component, resource or event. Its parts are the addresses of its leaves."""

    home: RecordLocation
    writable: bool
    holder: Field | None = None  # the field that a nested record is
    root: Any = None  # and the class that has that field
    is_constant: bool = False
    objects: Objects = ()
    origin: Origin = ANYWHERE
    is_own_row: bool = False  # of the loop that may be split
    is_lent: bool = False  # It is a copy of a function's argument.
    is_plain = True
    is_flat = True

    @property
    def schema(self) -> Schema:
        """The schema of the record's class, which lists its fields and leaves."""
        return self.cls.__schema__  # type: ignore[no-any-return]

    @property
    def is_stamped(self) -> bool:
        """Whether a write to the record must update its change tick."""
        return self.home is RecordLocation.STAMPED

    @property
    def leaves(self) -> list[Any]:
        """The record's leaves, including those that point to its containers and texts."""
        return leaves_of(self.cls)

    @functools.cached_property
    def types(self) -> tuple[Llvm, ...]:
        extra = {RecordLocation.UNSTAMPED: 0, RecordLocation.STAMPED: 2}.get(self.home, 1)
        return (POINTER,) * (len(self.leaves) + extra)

    @property
    def counted(self) -> tuple[int, ...]:
        return (len(self.leaves),) if self.home in (RecordLocation.NEW, RecordLocation.COPY) else ()

    def at(self, c: Code, packed: Llvm, *extra: Llvm) -> Value:
        """Return the Value of a record whose leaves are packed at an address."""
        return Value(self, (*(c.offset(packed, leaf.offset) for leaf in self.leaves), *extra))

    def missing(self, name: str) -> Exception:
        return mistakes.no_such_field(self.cls, name)

    def _tag(self, position: int) -> object:
        return (self.root or self.cls, position + (self.holder.first_leaf if self.holder else 0))

    def note_read(self, c: Code, *tags: object) -> None:
        """Record reads of memory with these tags, which decide whether a loop can be split."""
        if not self.counted and not self.is_own_row:
            c.effects.reads.update((tag, self.origin) for tag in tags)

    def load(self, c: Code, value: Value, leaves: Sequence[Any]) -> list[Llvm]:
        """Load these leaves of a record, and return their LLVM scalars."""
        self.note_read(c, *(self._tag(leaf.position) for leaf in leaves))
        stored = [
            c.load(value.parts[f.position], stored_type(f.dtype), self._tag(f.position))
            for f in leaves
        ]
        return [from_stored(c, leaf.dtype, each) for leaf, each in zip(leaves, stored, strict=True)]

    def store(self, c: Code, value: Value, leaves: Sequence[Any], held: Sequence[Llvm]) -> None:
        """Store LLVM scalars in these leaves of a record. This does not mark it as changed."""
        if self.is_own_row:
            c.effects.writes.update(self._tag(leaf.position) for leaf in leaves)
        for leaf, each in zip(leaves, held, strict=True):
            c.store(
                value.parts[leaf.position], to_stored(c, leaf.dtype, each), self._tag(leaf.position)
            )

    def check_writable(self, c: Code, name: str) -> None:
        """Raise a Refusal that names a field, unless the system may write the record."""
        if self.is_constant:
            raise Refusal(
                f"Compiled code takes this {self} as a constant. Keep what changes in a Resource."
            )
        if not self.writable:
            path = f"{self.holder.name}.{name}" if self.holder else name
            raise Refusal(mistakes.read_only(c.unit.name, self.root or self.cls, path))
        c.effects.is_ordered |= not self.counted and not self.is_own_row

    def stamp(self, c: Code, value: Value) -> None:
        """Mark a record as changed in this run, if its changes are tracked."""
        if self.is_stamped:
            self.stamp_at(c, value.parts[-2])

    def stamp_at(self, c: Code, place: Llvm) -> None:
        """Store this run's tick at the address of a record's change tick."""
        c.effects.writes.add((self.root or self.cls, "changed"))
        c.store(place, c.this_run, (self.root or self.cls, "changed"))

    def cell_of(self, c: Code, value: Value, field: Field) -> Llvm:
        """Return the address of the cell that holds a field's container or text."""
        return c.b.inttoptr(self.load(c, value, [field.cell])[0], POINTER)

    def _content(self, c: Code, value: Value, field: Field) -> tuple[ShapedSlot, Value, Llvm]:
        """A native field's slot, its cell, and the address of the slot in that."""
        keeper, cell = InField(self, field.name), self.cell_of(c, value, field)
        anchor = (cell, *value.parts[-2:-1])[: len(keeper.anchor)]
        slot = ShapedSlot(_shape_of(field), field.label)
        return (
            slot,
            Value(HolderKind(keeper), (cell, *anchor)),
            c.offset(cell, LAYOUT["Object"] + 8),
        )

    def twin_place(self, c: Code, value: Value) -> Llvm:
        """Return where the copy of a constant record keeps the address of its original."""
        return c.offset(value.parts[-1], LAYOUT["Head"] + self.schema.size)

    def identity(self, c: Code, value: Value) -> Llvm | None:
        if not self.counted or self.holder:
            return None
        return (
            c.load(self.twin_place(c, value), POINTER, "twin")
            if self.is_constant
            else value.parts[-1]
        )

    def holds_float(self, name: str) -> bool:
        field = self.schema.by_name.get(name)
        return field is not None and [each.dtype.kind for each in field.leaves] == ["f"]

    def field_names(self, c: Code) -> list[str]:
        return [f.name for f in self.schema.fields if f.cell or not f.type.has_object]

    def has_attribute(self, c: Code, value: Value, name: str) -> Llvm:
        return BIT(hasattr(self.cls, name))

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        if name not in self.schema.by_name:
            return super().method(c, value, name, arguments)
        return c.split(lambda v: v.kind.call(c, v, arguments), self.attribute(c, value, name))

    def repr(self, c: Code, value: Value) -> Value:
        from covey.jit.compiler.formatting import listing

        # The interpreter shortens the containers and texts of a record that is in the world.
        if (
            self.hook("repr")
            or self.schema.kept_count
            or (self.schema.cell_fields and not self.counted)
        ):
            return super().repr(c, value)
        names = [each.name for each in self.schema.fields if each.name[0] != "_"]
        return listing(c, f"{self}(", [self.attribute(c, value, n) for n in names], ")", names)

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        field = self.schema.by_name.get(name)
        if field is None:
            return super().attribute(c, value, name)
        if field.cell:
            slot, cell, place = self._content(c, value, field)
            return slot.load(c, cell, place)
        if box := self._box_for(c, field):
            return box.kind.item(c, box, c.constant(0))
        if field.type.nested is not None:
            kind = dataclasses.replace(self, cls=field.type.nested.cls, holder=field, root=self.cls)
            own = [value.parts[leaf.position] for leaf in field.leaves]
            return Value(kind, (*own, *value.parts[len(self.leaves) :]))
        if field.type.is_buffer and self.writable:
            self.stamp(c, value)
        leaves = self.load(c, value, field.leaves)
        if isinstance(field.type, ArrayField):
            why = None if self.writable else str(mistakes.read_only(c.unit.name, self.cls, name))
            return field_array(c, self.cls, field, leaves, why)
        return decode(field.type, c, field, leaves)

    def _box_for(self, c: Code, field: Field) -> Value | None:
        from covey.jit.compiler.borrowing import field_box

        return field_box(c, self.cls, field.name) if self.is_stamped else None

    def set_attribute(self, c: Code, value: Value, name: str, new: Value) -> None:
        field = self.schema.by_name.get(name)
        if field is None:
            super().set_attribute(c, value, name, new)
            return
        self.check_writable(c, name)
        if field.cell:
            slot, cell, place = self._content(c, value, field)
            converted = slot.converted(c, new)
            HolderKind(InField(self, name)).note_change(c, cell)
            slot.replace(c, cell, place, converted)
            return
        store = partial(self.store, c, value, field.leaves)
        if isinstance(field.type, ArrayField):
            assign_field(c, self.cls, field, new, store)
        elif box := self._box_for(c, field):
            box.kind.set_item(c, box, c.constant(0), new)
        else:
            store(encode(field.type, c, field, new))
        self.stamp(c, value)

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if result := super().binary(c, operator, left, right):
            return result
        first, second = left.kind, right.kind
        if not (isinstance(first, RecordKind) and isinstance(second, RecordKind)):
            return None
        if operator not in (operators.eq, operators.ne) or first.cls is not second.cls:
            return None
        if self.schema.kept_count:
            raise Refusal(f"{self} has object fields, which compiled code cannot compare.")
        leaves = self.schema.leaves
        pairs = zip(first.load(c, left, leaves), second.load(c, right, leaves), strict=True)
        same = [c.compare("==", one, other) for one, other in pairs]
        for name in (field.name for field in self.schema.cell_fields):
            same.append(equal(c, first.attribute(c, left, name), second.attribute(c, right, name)))
        return boolean(c.all(*same) if operator is operators.eq else c.b.not_(c.all(*same)))

    def copied_leaves(self, c: Code, value: Value) -> list[Llvm]:
        """Return copies of a record's leaves. The caller owns the new cells among them."""
        if self.schema.kept_count and self.home is not RecordLocation.NEW:
            raise Refusal(
                f"{self} has object fields, which compiled code cannot copy. "
                f"Make a new {self}(...)."
            )
        cells = [
            InField(self, f.name).hold(c, self.cell_of(c, value, f))
            for f in self.schema.cell_fields
        ]
        return [*self.load(c, value, self.schema.leaves), *map(c.to_word, cells)]

    def pack(self, c: Code, leaves: Sequence[Llvm], packed: Llvm) -> None:
        """Put copied leaves into a command or an event queue."""
        for leaf, held in zip(self.leaves, leaves, strict=True):
            c.store(c.offset(packed, leaf.offset), to_stored(c, leaf.dtype, held), "packed")


def _shape_of(field: Field) -> Shape:
    assert isinstance(field.type, NativeField)
    return field.type.shape


def new_record(c: Code, kind: RecordKind, leaves: Sequence[Llvm] | None = None) -> Value:
    owner, packed = c.allocate(kind.schema.size + 8)
    value = kind.at(c, packed, owner)
    if leaves is not None:
        kind.store(c, value, kind.leaves, leaves)
    return value


def _blank_record(c: Code, cls: Any, objects: Objects = ()) -> tuple[RecordKind, Value]:
    """Its cells last until the kernel's next run, as its fields' values may outlast it."""
    kind = RecordKind(cls, RecordLocation.NEW, True, objects=objects)
    value = new_record(c, kind)
    for field in kind.schema.cell_fields:
        cell = c.external("new_instance", POINTER, *layout_of((False, *_shape_of(field).words)))
        c.fail_if(c.is_null(cell), MemoryError)
        c.external("bury", None, c.heap, cell)
        kind.store(c, value, [field.cell], [c.to_word(cell)])
    return kind, value


def record_from_attributes(c: Code, cls: Any, attributes: dict[str, Value], twin: Llvm) -> Value:
    """A copy of a constant. The address of the original follows its leaves."""
    _, value = _blank_record(c, cls)
    for name, each in attributes.items():
        operations.set_attribute(c, value, each, name=name)
    kind = RecordKind(cls, RecordLocation.COPY, False, is_constant=True)
    c.store(kind.twin_place(c, value), twin, "twin")
    return Value(kind, value.parts)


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
        or not given.keys() <= {*cls.__schema__.by_name, *cls._keywords}
    ):
        raise Refusal(mistakes.bad_arguments(cls, len(arguments.positional), arguments.named))
    objects = _constant_objects(fields, given)
    kind = RecordKind(cls, RecordLocation.NEW, True, objects=objects)
    if (
        objects
        and not kind.schema.cell_fields
        and hasattr(cls, "__post_init__")
        and all(v.known is not MISSING for v in given.values())
    ):
        return _made_now(c, kind, {name: each.known for name, each in given.items()})
    kind, value = _blank_record(c, cls, objects)
    for field in (*fields, *(alias for alias in cls.__schema__.aliases if alias.name in given)):
        if field.type.has_object and not field.cell:
            continue
        if field.name in given:
            new = given[field.name]
        elif field.options.default is not MISSING:
            new = c.constant(field.options.default)
        else:
            with c.at_site(((cls, field.name), None)):
                new = c.run(field.options.default_factory)
        if operations.set_attribute(c, value, new, name=field.name).kind == NEVER.kind:
            return NEVER
    for name in (each for each in cls._keywords if each in given):
        if operations.set_attribute(c, value, given[name], name=name).kind == NEVER.kind:
            return NEVER
    if hasattr(cls, "__post_init__"):
        c.run(cls.__post_init__, value)
    return Value(dataclasses.replace(kind, writable=not kind.schema.options.frozen), value.parts)


def _constant_objects(fields: Sequence[Field], given: dict[str, Value]) -> Objects:
    """Compiled code cannot hold objects, but a command can name the constants that they are."""
    objects = []
    for field in (
        each for each in fields if each.type.has_object and not each.cell and each.name in given
    ):
        value = given[field.name]
        known = value.known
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
    return value.kind.load(c, value, value.kind.leaves)


def copy_of(c: Code, x: Value) -> Value:
    assert isinstance(x.kind, RecordKind)
    leaves = x.kind.copied_leaves(c, x)
    for cell in leaves[len(x.kind.schema.leaves) :]:
        c.external("bury", None, c.heap, c.b.inttoptr(cell, POINTER))
    is_frozen = x.kind.schema.options.frozen
    return new_record(
        c, RecordKind(x.kind.cls, RecordLocation.NEW, not is_frozen, objects=x.kind.objects), leaves
    )


def _is_newer(stamp: str, c: Code, reference: Value) -> Value:
    kind = reference.kind
    if not (isinstance(kind, RecordKind) and kind.home is RecordLocation.STAMPED):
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


@compiles(set_untracked)
def _set_untracked(c: Code, component: Value, /, **values: Value) -> None:
    kind = component.kind
    is_in_world = isinstance(kind, RecordKind) and not (kind.counted or kind.is_lent or kind.holder)
    if not (isinstance(kind, RecordKind) and is_in_world and issubclass(kind.cls, Component)):
        raise Refusal(TypeError(f"set_untracked takes a component from a query, not {kind}."))
    for name, new in values.items():
        try:
            field = number_field(kind.cls, name)
        except (AttributeError, TypeError) as error:
            raise Refusal(error) from None
        kind.check_writable(c, name)
        kind.store(c, component, field.leaves, encode(field.type, c, field, new))
