"""What lists, dicts, sets and instances share: whose they are, and how a value is kept in one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import GeneratorType
from typing import TYPE_CHECKING, Any, ClassVar

from covey.ecs.heap.shapes import Shape, references_in
from covey.jit import faults
from covey.jit.compiler.cells import KindCell
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.kinds import I64, NEVER, POINTER, Kind, Llvm, Value, members_of
from covey.jit.compiler.ownership import release, retain
from covey.jit.compiler.words import load_parts, reference_words, store_parts
from covey.jit.refusal import Refusal

if TYPE_CHECKING:
    from covey.jit.compiler.records import RecordKind

END = I64(2**63 - 1)


@dataclass(frozen=True)
class Keeper:
    """Objects that the kernel made, whose references are counted.

    The *anchor* is what a value needs, beside its object's address, in order to change it.
    """

    is_counted: ClassVar[bool] = True

    @property
    def anchor(self) -> tuple[Llvm, ...]:
        return ()

    def note_change(self, c: Code, anchor: Sequence[Llvm]) -> None:
        """Call this before each."""

    def note_written(self, c: Code, items: Llvm, start: Llvm, stop: Llvm) -> None:
        """These elements were replaced; or with END, may have moved."""

    def hold(self, c: Code, head: Llvm) -> Llvm:
        retain(c, head)
        return head

    def drop(self, c: Code, head: Llvm) -> None:
        release(c, head)


@dataclass(frozen=True)
class InConstant(Keeper):
    is_counted = False

    def note_change(self, c: Code, anchor: Sequence[Llvm]) -> None:
        raise Refusal(
            "Compiled code reads what a module, a class or a Res of an ordinary class holds, but "
            "cannot change it. Reach what changes through ResMut or Local, or work on a copy."
        )


@dataclass(frozen=True)
class InArgument(InConstant):
    def note_change(self, c: Code, anchor: Sequence[Llvm]) -> None:
        raise Refusal(
            "When Python calls a compiled function, that gets a copy of each container and object, "
            "and so cannot change them. Change a copy of your own and return it, or pass an array."
        )


@dataclass(frozen=True)
class InField(Keeper):
    """The anchor is the field's cell, and the change stamp of its record if that has one."""

    record: "RecordKind"
    name: str
    is_counted = False

    @property
    def anchor(self) -> tuple[Llvm, ...]:
        return (POINTER,) * (self.record.writable * (1 + self.record.is_stamped))

    def note_change(self, c: Code, anchor: Sequence[Llvm]) -> None:
        if self.record.is_lent:
            InArgument().note_change(c, anchor)
        self.record.check_writable(c, self.name)
        c.effects.is_ordered |= not self.record.counted  # A failed split loop could not undo it.
        c.store(c.offset(anchor[0], LAYOUT["Object"]), I64(LAYOUT["WRITTEN"]), "state")
        if self.record.is_stamped:
            self.record.stamp_at(c, anchor[1])

    def note_written(self, c: Code, items: Llvm, start: Llvm, stop: Llvm) -> None:
        for name, choose, bound in (("from", "smin", start), ("to", "smax", stop)):
            member = f"List.written_{name}"
            c.set_member(items, member, c.intrinsic(choose, c.member(items, member, I64), bound))

    def hold(self, c: Code, head: Llvm) -> Llvm:
        copy = c.variable(POINTER, POINTER(None))
        with c.b.if_then(c.b.not_(c.is_null(head))):
            c.b.store(c.external("owned_copy", POINTER, head), copy)
            c.fail_if(c.is_null(c.b.load(copy)), MemoryError)
        return c.b.load(copy)

    def drop(self, c: Code, head: Llvm) -> None:
        c.external("bury", None, c.heap, head)


COUNTED, IN_CONSTANT = Keeper(), InConstant()


@dataclass(frozen=True)
class HolderKind(Kind):
    """The base kind of containers and objects in the heap.

    A value's parts are the address of its object, and its keeper's anchor.
    """

    keeper: Keeper
    is_plain = True
    has_all_operators = True
    takes_unions = True

    @property
    def types(self) -> tuple[Llvm, ...]:
        return (POINTER, *self.keeper.anchor)

    @property
    def counted(self) -> tuple[int, ...]:
        return (0,) if self.keeper.is_counted else ()

    @property
    def cells(self) -> list[KindCell]:
        """The cells in which the kinds of the container's contents are inferred."""
        return [slot.cell for slot in vars(self).values() if isinstance(slot, InferredSlot)]

    def is_like(self, other: Kind) -> bool:
        """Return whether two kinds differ only in what has been put into them."""
        is_same = type(other) is type(self) and other.python_type is self.python_type
        return is_same and isinstance(other, HolderKind) and bool(self.cells and other.cells)

    def merged(self, other: Kind) -> Kind | None:
        if not (isinstance(other, HolderKind) and self.is_like(other)):
            return None
        for own, others in zip(self.cells, other.cells, strict=True):
            own.join(others)
        return self

    def promote(self, c: Code, value: Value, kind: Kind) -> Value:
        return Value(kind, value.parts)

    def anchor_of(self, value: Value) -> tuple[Llvm, ...]:
        """Return the parts of a value by which its keeper finds the field that owns it."""
        return value.parts[1 : 1 + len(self.keeper.anchor)]

    def note_change(self, c: Code, value: Value) -> None:
        """Compile what must come before a change of the object, such as a change stamp."""
        self.keeper.note_change(c, self.anchor_of(value))
        if self.keeper.is_counted and c.unit.boxes:
            count = c.load(value.parts[0], I64, "count")
            c.fail_if(c.compare("==", count, LAYOUT["TWINNED"]), faults.changed_twin)

    def identity(self, c: Code, value: Value) -> Llvm:
        """Two constants, or a box, may each have a copy of one object, which is their twin."""
        head = value.parts[0]
        if self.keeper.is_counted and c.unit.boxes:
            place = c.variable(POINTER, head)
            with c.b.if_then(c.compare("<", c.load(head, I64, "count"), 0)):
                c.b.store(c.member(head, "Object.twin"), place)
            return c.b.load(place)
        return c.member(head, "Object.twin") if isinstance(self.keeper, InConstant) else head

    def made(self, c: Code, head: Llvm, *rest: Llvm) -> Value:
        """Return the Value of a new object, and track that if it could be part of a cycle."""
        if not c.is_trial and _may_hold_itself(self):
            c.effects.is_ordered = True
            c.fail_if(
                c.compare("==", c.external("watch_for_cycles", I64, c.heap, head), 0), MemoryError
            )
        return Value(self, (head, *rest))


def _may_hold_itself(start: HolderKind) -> bool:
    seen, pending = set[Kind](), [*start.inner_kinds()]
    while pending:
        if (kind := pending.pop()) not in seen:
            seen.add(kind)
            pending += kind.inner_kinds()
    roots = {cell.root for cell in start.cells}
    inner = {cell.root for kind in seen if isinstance(kind, HolderKind) for cell in kind.cells}
    has_frame = any(kind.python_type is GeneratorType for kind in seen)  # It may hold anything.
    return has_frame or start in seen or not roots.isdisjoint(inner)


def layout_of(words: Sequence[bool]) -> tuple[Llvm, Llvm]:
    """The stride and the references of an object whose elements have these words."""
    if any(words[LAYOUT["MOST_REFERENCE_WORDS"] :]):
        raise Refusal("One item here is too large. Keep its parts in a class of their own.")
    mask = references_in(tuple(words))
    return I64(len(words)), I64(mask - 2**64 * (mask >> 63))


class ItemSlot:
    """The place of one value in a holder: an item, a key, or an attribute."""

    @property
    def tag(self) -> object:
        """Slots with different tags never share memory."""
        return self

    def words(self, c: Code) -> tuple[bool, ...]:
        """For each, whether it is a reference. A trial needs no layout, and may be given none."""
        raise NotImplementedError

    def kinds(self) -> Iterable[Kind]:
        return ()

    def load(self, c: Code, owner: Value, address: Llvm) -> Value:
        raise NotImplementedError

    def converted(self, c: Code, value: Value) -> Any:
        """What `put` takes. This is the step that can fail, so it comes before any change."""
        raise NotImplementedError

    def put(self, c: Code, owner: Value, address: Llvm, converted: Any) -> None:
        """Into words that hold nothing."""
        raise NotImplementedError

    def heads(self, c: Code, address: Llvm) -> list[Llvm]:
        positions = [at for at, is_reference in enumerate(self.words(c)) if is_reference]
        return [c.load(c.offset(address, at, 8), POINTER, self.tag) for at in positions]

    def drop(self, c: Code, owner: Value, address: Llvm) -> None:
        for head in self.heads(c, address):
            _keeper_of(owner).drop(c, head)

    def replace(self, c: Code, owner: Value, address: Llvm, converted: Any) -> None:
        old = self.heads(c, address)
        self.put(c, owner, address, converted)
        for head in old:
            release(c, head)

    def take(self, c: Code, owner: Value, address: Llvm) -> Value:
        """The value, which the holder gives up."""
        value = self.load(c, owner, address)
        for head in self.heads(c, address):
            if _keeper_of(owner).is_counted:
                c.adopt(head)
            else:
                _keeper_of(owner).drop(c, head)
        return value


def _keeper_of(owner: Value) -> Keeper:
    assert isinstance(owner.kind, HolderKind)
    return owner.kind.keeper


@dataclass(frozen=True)
class InferredSlot(ItemSlot):
    """A slot whose kind includes whatever is put into it, anywhere in the kernel."""

    cell: KindCell

    def __str__(self) -> str:
        names = [
            getattr(each.python_type, "__name__", "object") for each in members_of(self.cell.latest)
        ]
        return " | ".join(dict.fromkeys(names)) or "..."

    @property
    def tag(self) -> object:
        return self.cell.root

    def words(self, c: Code) -> tuple[bool, ...]:
        return () if c.is_trial else reference_words(self.cell.kind)

    def kinds(self) -> Iterable[Kind]:
        return [self.cell.latest]

    def load(self, c: Code, owner: Value, address: Llvm) -> Value:
        return load_parts(c, self.cell.kind, address, self.tag)

    def converted(self, c: Code, value: Value) -> Value:
        from covey.jit.compiler.operations import keep

        value = keep(c, value)
        self.cell.admit(value.kind)
        return NEVER if c.is_trial else c.widen(value, self.cell.kind)

    def put(self, c: Code, owner: Value, address: Llvm, converted: Value) -> None:
        for position in converted.kind.counted:
            retain(c, converted.parts[position])
        store_parts(c, converted, address, self.tag)


@dataclass(frozen=True)
class ShapedSlot(ItemSlot):
    """A slot with the shape that a field's annotation, or a constant, gives it."""

    shape: Shape
    label: str = ""
    keeper: Keeper = COUNTED

    def __str__(self) -> str:
        from covey.jit.compiler.shaped import name_of

        return name_of(self.shape)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ShapedSlot) and other.shape == self.shape

    def __hash__(self) -> int:
        return hash(self.shape)

    def words(self, c: Code) -> tuple[bool, ...]:
        return self.shape.words

    def load(self, c: Code, owner: Value, address: Llvm) -> Value:
        from covey.jit.compiler.shaped import ShapedSource

        assert isinstance(owner.kind, HolderKind)
        anchor = owner.kind.anchor_of(owner)
        return ShapedSource(c, owner.kind.keeper, anchor, self, self.label).value(
            self.shape, address
        )

    def converted(self, c: Code, value: Value) -> list[Llvm]:
        from covey.jit.compiler.shaped import to_words

        if isinstance(self.keeper, InConstant):
            self.keeper.note_change(c, ())
        return to_words(c, self.shape, value, self.label)

    def put(self, c: Code, owner: Value, address: Llvm, converted: list[Llvm]) -> None:
        for at, (word, is_reference) in enumerate(zip(converted, self.shape.words, strict=True)):
            held = _keeper_of(owner).hold(c, word) if is_reference else word
            c.store(c.offset(address, at, 8), held, self)

    def replace(self, c: Code, owner: Value, address: Llvm, converted: list[Llvm]) -> None:
        """An object that is stored over itself stays."""
        for at, (word, is_reference) in enumerate(zip(converted, self.shape.words, strict=True)):
            place = c.offset(address, at, 8)
            if not is_reference:
                c.store(place, word, self)
                continue
            old = c.load(place, POINTER, self)
            with c.b.if_then(c.compare("!=", old, word)):
                c.store(place, _keeper_of(owner).hold(c, word), self)
                _keeper_of(owner).drop(c, old)
