"""What dicts and sets share: entries that begin with their key's hash, and loops over those."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import is_same_item
from covey.jit.compiler.hashing import hash_of
from covey.jit.compiler.holders import END, HolderKind, ItemSlot, layout_of
from covey.jit.compiler.kinds import BIT, I32, I64, POINTER, Kind, Llvm, Value
from covey.jit.compiler.loops import Loop
from covey.jit.compiler.numbers import boolean, integer
from covey.jit.compiler.registry import takes_unions
from covey.jit.compiler.tuples import make_tuple

_SPREAD = 0x9E3779B97F4A7C15 - 2**64  # as in the heap's `first_slot`


@dataclass(frozen=True)
class HashTableKind(HolderKind):
    cls: Any
    key: ItemSlot

    @property
    def python_type(self) -> type:
        return self.cls  # type: ignore[no-any-return]

    def inner_kinds(self) -> Iterable[Kind]:
        return self.key.kinds()

    def words(self, c: Code) -> tuple[bool, ...]:
        return (False, *self.key.words(c))

    def length(self, c: Code, value: Value) -> Llvm:
        return c.member(value.parts[0], "Table.size", I64)

    def entry(self, c: Code, value: Value, position: Llvm) -> Llvm:
        return c.offset(c.member(value.parts[0], "List.elements"), position, 8 * len(self.words(c)))

    def first_word(self, c: Code, entry: Llvm) -> Llvm:
        return c.load(entry, I64, "first word")

    def first_word_for(self, c: Code, key: Value) -> Llvm:
        return c.b.add(hash_of(c, key), I64(1))

    def key_in(self, c: Code, value: Value, entry: Llvm) -> Value:
        return self.key.load(c, value, c.offset(entry, 8))

    def find(self, c: Code, value: Value, key: Value, first_word: Llvm) -> Llvm:
        """The key's position, or a negative number."""
        raise NotImplementedError

    def has_key(self, c: Code, value: Value, entry: Llvm, key: Value) -> Llvm:
        return is_same_item(c, self.key_in(c, value, entry), key)

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        return c.compare(">=", self.find(c, value, item, self.first_word_for(c, item)), 0)

    def iterate(self, c: Code, value: Value) -> Value:
        return entries(c, value, "keys")

    def empty(self, c: Code, value: Value, entry: Llvm) -> None:
        """Make a hole of an entry whose objects have been let go."""
        c.clear_bytes(entry, 8 * len(self.words(c)))
        c.add_to_member(value.parts[0], "Table.size", -1)
        c.add_to_member(value.parts[0], "List.version", 1)

    @takes_unions
    def call__find(self, c: Code, table: Value, key: Value) -> Value:
        return integer(self.find(c, table, key, self.first_word_for(c, key)))

    def call__key(self, c: Code, table: Value, position: Value) -> Value:
        return self.key_in(c, table, self.entry(c, table, position.only))

    def call__is_hole(self, c: Code, table: Value, position: Value) -> Value:
        entry = self.entry(c, table, position.only)
        return boolean(c.compare("==", self.first_word(c, entry), 0))

    def call__member(self, c: Code, table: Value, name: Value) -> Value:
        return integer(c.member(table.parts[0], name.known, I64))

    def call__set_member(self, c: Code, table: Value, name: Value, number: Value) -> None:
        c.set_member(table.parts[0], name.known, number.only)


@dataclass(frozen=True)
class OrderedTable(HashTableKind):
    """Its entries are in the order of insertion, and have a value."""

    value: ItemSlot

    def inner_kinds(self) -> Iterable[Kind]:
        return [*self.key.kinds(), *self.value.kinds()]

    def words(self, c: Code) -> tuple[bool, ...]:
        return (*super().words(c), *self.value.words(c))

    def new(self, c: Code, capacity: Llvm, *rest: Llvm) -> Value:
        return self.made(c, c.new_object("new_dict", *layout_of(self.words(c)), capacity), *rest)

    def value_place(self, c: Code, entry: Llvm) -> Llvm:
        return c.offset(entry, 1 + len(self.key.words(c)), 8)

    def value_at(self, c: Code, value: Value, position: Llvm) -> Value:
        return self.value.load(c, value, self.value_place(c, self.entry(c, value, position)))

    def find(self, c: Code, value: Value, key: Value, first_word: Llvm) -> Llvm:
        table = value.parts[0]
        index, mask = c.member(table, "Table.index"), c.member(table, "Table.mask", I64)
        slot = c.variable(I64, c.b.lshr(c.b.mul(first_word, I64(_SPREAD)), I64(32)))
        probe, look, done = (c.b.append_basic_block() for _ in range(3))
        c.b.branch(probe)
        c.b.position_at_end(probe)
        at = c.b.and_(c.b.load(slot), mask)
        c.b.store(c.b.add(at, I64(1)), slot)
        position = c.b.sub(c.b.zext(c.load(c.offset(index, at, 4), I32, "index"), I64), I64(1))
        c.b.cbranch(c.compare("<", position, 0), done, look)
        c.b.position_at_end(look)
        with c.b.if_then(c.compare("<", position, c.member(table, "List.length", I64))):
            entry = self.entry(c, value, position)
            with c.b.if_then(c.compare("==", self.first_word(c, entry), first_word)):
                c.b.cbranch(self.has_key(c, value, entry, key), done, probe)
        c.b.branch(probe)
        c.b.position_at_end(done)
        return position

    def add(self, c: Code, table: Value, key: Value, first_word: Llvm, new: Any) -> None:
        """An entry for a key that it lacks. The new value is converted."""
        converted = self.key.converted(c, key)
        self.note_change(c, table)
        entry = c.external("add_entry", POINTER, table.parts[0], first_word)
        c.fail_if(c.is_null(entry), MemoryError)
        self.key.put(c, table, c.offset(entry, 8), converted)
        self.value.put(c, table, self.value_place(c, entry), new)

    def call__remove(self, c: Code, table: Value, position: Value) -> None:
        self.note_change(c, table)
        entry = self.entry(c, table, position.only)
        self.key.drop(c, table, c.offset(entry, 8))
        self.value.drop(c, table, self.value_place(c, entry))
        self.empty(c, table, entry)
        self.keeper.note_written(c, table.parts[0], position.only, END)

    def call__last(self, c: Code, table: Value) -> Value:
        """The position of the last entry, of which there is one. Holes after it are dropped."""
        self.note_change(c, table)
        again, done = c.b.append_basic_block(), c.b.append_basic_block()
        c.b.branch(again)
        c.b.position_at_end(again)
        last = integer(c.b.sub(c.member(table.parts[0], "List.length", I64), I64(1)))
        with c.b.if_then(self.call__is_hole(c, table, last).only):
            c.set_member(table.parts[0], "List.length", last.only)
            c.b.branch(again)
        c.b.branch(done)
        c.b.position_at_end(done)
        return last

    def call_clear(self, c: Code, table: Value) -> None:
        with c.b.if_then(c.compare(">", self.length(c, table), 0)):
            self._clear(c, table)

    def _clear(self, c: Code, table: Value) -> None:
        self.note_change(c, table)
        head = table.parts[0]
        with c.counting(I64(0), c.member(head, "List.length", I64)) as position:
            entry = self.entry(c, table, position)
            self.key.drop(c, table, c.offset(entry, 8))
            self.value.drop(c, table, self.value_place(c, entry))
        slots = c.b.add(c.member(head, "Table.mask", I64), I64(1))
        c.clear_bytes(c.member(head, "Table.index"), c.b.mul(slots, I64(4)))
        for name in ("List.length", "Table.size", "Table.fill"):
            c.set_member(head, name, I64(0))
        c.add_to_member(head, "List.version", 1)
        self.keeper.note_written(c, head, I64(0), END)


@dataclass(frozen=True)
class EntryLoop(Loop):
    """It is one run. Its variables are the size and the version with which it began."""

    gives: str  # keys, values or items
    state = (I64, I64, BIT)

    def next_run(self, c: Code, loop: Value) -> Llvm:
        size, _, has_begun = self.variables(loop)
        is_first = c.b.not_(has_begun.get(c))
        has_begun.set(c, BIT(1))
        c.burn(size.get(c))
        return is_first

    def has_row(self, c: Code, loop: Value) -> Llvm:
        (table,) = self.split(loop)
        size, version, _ = self.variables(loop)
        position = self.position(loop)
        assert isinstance(table.kind, HashTableKind)
        head, name = table.parts[0], "dictionary" if issubclass(table.kind.cls, dict) else "Set"
        with c.b.if_then(
            c.compare("!=", c.member(head, "List.version", I64), version.get(c)), False
        ):
            has_changed = c.compare("!=", table.kind.length(c, table), size.get(c))
            c.fail_if(has_changed, RuntimeError(f"{name} changed size during iteration"))
            if isinstance(table.kind, OrderedTable):  # What CPython does then depends on its holes.
                c.fail(RuntimeError(f"{name} keys changed during iteration"), raises=BaseException)
        skip, done = c.b.append_basic_block(), c.b.append_basic_block()
        c.b.branch(skip)
        c.b.position_at_end(skip)
        at = position.get(c)
        is_inside = c.compare("<", at, c.member(head, "List.length", I64))
        with (
            c.b.if_then(is_inside),
            c.b.if_then(table.kind.call__is_hole(c, table, integer(at)).only),
        ):
            position.set(c, c.b.add(at, I64(1)))
            c.b.branch(skip)
        c.b.branch(done)
        c.b.position_at_end(done)
        return is_inside

    def row(self, c: Code, loop: Value, row: Llvm) -> Value:
        (table,) = self.split(loop)
        kind: Any = table.kind
        if self.gives == "values":
            return kind.value_at(c, table, row)  # type: ignore[no-any-return]
        key: Value = kind.key_in(c, table, kind.entry(c, table, row))
        return key if self.gives == "keys" else make_tuple([key, kind.value_at(c, table, row)])


def entries(c: Code, table: Value, gives: str) -> Value:
    kind = EntryLoop((table.kind,), gives)
    loop = kind.begin(c, table)
    size, version, _ = kind.variables(loop)
    size.set(c, table.kind.length(c, table))
    version.set(c, c.member(table.parts[0], "List.version", I64))
    return loop
