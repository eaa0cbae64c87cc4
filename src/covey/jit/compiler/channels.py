"""EventWriter, EventReader and Removed in compiled code. Each is the address of a Reader."""

from dataclasses import dataclass
from typing import Any

from covey.ecs import _core
from covey.jit.compiler.code import Code
from covey.jit.compiler.emitter import LAYOUT
from covey.jit.compiler.kinds import BIT, I64, NONE, POINTER, Kind, Llvm, Value
from covey.jit.compiler.loops import Loop, Sequence
from covey.jit.compiler.numbers import ENTITY, boolean, from_stored, stored_type, to_entity
from covey.jit.compiler.records import RecordKind, RecordLocation, new_record
from covey.jit.refusal import Refusal


def append_bytes(c: Code, buffer: Llvm, size: int) -> Llvm:
    """Room at the end of a Bytes; or in the outbox, while threads share the loop."""
    outbox, place = c.member(c.call, "Call.outbox"), c.variable(POINTER)
    with c.b.if_else(c.is_null(outbox)) as (alone, shared):
        with alone:
            c.b.store(_append_now(c, buffer, size), place)
        with shared:
            c.b.store(c.external("append_later", POINTER, outbox, buffer, I64(size)), place)
    c.fail_if(c.is_null(c.b.load(place)), MemoryError)
    return c.b.load(place)


def _append_now(c: Code, buffer: Llvm, size: int) -> Llvm:
    """The core is called only when it has to grow."""
    used, place = c.member(buffer, "Bytes.size", I64), c.variable(POINTER)
    needed = c.b.add(used, I64(size))
    with c.b.if_else(
        c.compare("<=", needed, c.member(buffer, "Bytes.capacity", I64)), likely=True
    ) as (fits, grows):
        with fits:
            c.set_member(buffer, "Bytes.size", needed)
            c.b.store(c.offset(c.member(buffer, "Bytes.data"), used), place)
        with grows:
            c.b.store(c.external("append_bytes", POINTER, buffer, I64(size)), place)
    return c.b.load(place)


@dataclass(frozen=True)
class ChannelKind(Kind):
    cls: Any

    types = (POINTER,)

    def __str__(self) -> str:
        return f"{type(self).__name__.removesuffix('Kind')}[{self.cls.__name__}]"

    @property
    def python_type(self) -> type:
        return getattr(_core, type(self).__name__.removesuffix("Kind"))  # type: ignore[no-any-return]

    @property
    def item_size(self) -> int:
        return int(self.cls.__schema__.size)

    def items(self, c: Code, value: Value) -> Llvm:
        return c.offset(c.member(value.only, "Reader.queue"), LAYOUT["Queue.items"])

    def first(self, c: Code, value: Value) -> Llvm:
        return c.member(c.member(value.only, "Reader.queue"), "Queue.first", I64)

    def end(self, c: Code, value: Value) -> Llvm:
        count = c.b.udiv(c.member(self.items(c, value), "Bytes.size", I64), I64(self.item_size))
        return c.b.add(self.first(c, value), count)

    def oldest_unread(self, c: Code, value: Value) -> Llvm:
        return c.intrinsic("smax", c.member(value.only, "Reader.next", I64), self.first(c, value))

    def place(self, c: Code, value: Value, number: Llvm) -> Llvm:
        data = c.member(self.items(c, value), "Bytes.data")
        return c.offset(data, c.b.sub(number, self.first(c, value)), self.item_size)


@dataclass(frozen=True)
class EventWriterKind(ChannelKind):
    def truth(self, c: Code, value: Value) -> Llvm:
        return BIT(1)

    def call_send(self, c: Code, writer: Value, event: Value) -> None:
        if not (isinstance(event.kind, RecordKind) and event.kind.cls is self.cls):
            raise Refusal(
                TypeError(f"{self} cannot send {event.kind}. Send a {self.cls.__name__}(...).")
            )
        if event.kind.objects:
            raise Refusal(
                f"Compiled code sends {event.kind} only with default object fields. Use an enum."
            )
        leaves = event.kind.copied_leaves(c, event)
        event.kind.pack(c, leaves, append_bytes(c, self.items(c, writer), self.item_size))


@dataclass(frozen=True)
class EventReaderKind(ChannelKind):
    def length(self, c: Code, value: Value) -> Llvm:
        c.effects.is_ordered = True  # It would count what earlier rows have sent.
        return c.b.sub(self.end(c, value), self.oldest_unread(c, value))

    def call_clear(self, c: Code, reader: Value) -> None:
        c.effects.is_ordered = True
        c.set_member(reader.only, "Reader.next", self.end(c, reader))

    def iterate(self, c: Code, value: Value) -> Value:
        c.effects.is_ordered = True
        kind = EventLoop((self,))
        loop = kind.begin(c, value)
        kind.variables(loop)[0].set(c, self.end(c, value))
        return loop


@dataclass(frozen=True)
class EventLoop(Loop):
    """Each event is a run of its own, since the body may read on in the same reader."""

    state = (I64,)  # where the queue ended when the loop began

    def next_run(self, c: Code, loop: Value) -> Llvm:
        (reader,) = self.split(loop)
        assert isinstance(reader.kind, ChannelKind)
        number = reader.kind.oldest_unread(c, reader)
        self.set_run(c, loop, number, c.b.add(number, I64(1)))
        return c.compare("<", number, self.variables(loop)[0].get(c))

    def row(self, c: Code, loop: Value, row: Llvm) -> Value:
        (reader,) = self.split(loop)
        assert isinstance(reader.kind, ChannelKind)
        c.set_member(reader.only, "Reader.next", c.b.add(row, I64(1)))
        # It is a copy, because sending can move the queue.
        kind = RecordKind(reader.kind.cls, RecordLocation.COPY, False)
        packed = reader.kind.place(c, reader, row)
        leaves = [
            from_stored(
                c,
                leaf.dtype,
                c.load(c.offset(packed, leaf.offset), stored_type(leaf.dtype), "packed"),
            )
            for leaf in kind.leaves
        ]
        return new_record(c, kind, leaves)


@dataclass(frozen=True)
class RemovedKind(ChannelKind, Sequence):
    item_size = 8

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        if name != "has_missed":
            return super().attribute(c, value, name)
        return boolean(
            c.compare("<", c.member(value.only, "Reader.next", I64), self.first(c, value))
        )

    def length(self, c: Code, value: Value) -> Llvm:
        count = c.b.sub(c.member(value.only, "Reader.stop", I64), self.oldest_unread(c, value))
        return c.intrinsic("smax", count, I64(0))

    def element(self, c: Code, value: Value, index: Llvm) -> Value:
        place = self.place(c, value, c.b.add(self.oldest_unread(c, value), index))
        return Value(ENTITY, (c.load(place, I64, "packed"),))

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        if item.kind == NONE.kind:
            return BIT(0)
        wanted, found = to_entity(c, item), c.variable(BIT, 0)
        with c.counting(I64(0), self.length(c, value)) as index:
            matches = c.compare("==", self.element(c, value, index).only, wanted)
            c.b.store(c.b.or_(c.b.load(found), matches), found)
        return c.b.load(found)
