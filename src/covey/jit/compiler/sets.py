"""Sets. A local one has each key where CPython would have it; one in a field keeps its order."""

from dataclasses import dataclass
from typing import Any

from covey.jit.compiler.code import Code
from covey.jit.compiler.holders import COUNTED, InferredSlot, layout_of
from covey.jit.compiler.kinds import I32, I64, NEVER, Llvm, Value
from covey.jit.compiler.numbers import integer
from covey.jit.compiler.prelude import sets as prelude
from covey.jit.compiler.registry import takes_unions
from covey.jit.compiler.tables import HashTableKind, OrderedTable

_LINEAR_PROBES = 9
_SMALLEST = 8


@dataclass(frozen=True)
class _Set(HashTableKind):
    methods = prelude.Methods

    def __str__(self) -> str:
        return f"{self.cls.__name__}[{self.key}]"

    def hash(self, c: Code, value: Value) -> Llvm:
        return super().hash(c, value) if self.cls is set else c.run(prelude.hashed, value).only

    def repr(self, c: Code, value: Value) -> Value:
        return c.run(prelude.shown, value)

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        rule = prelude.OPERATORS.get(operator) or prelude.COMPARISONS.get(operator)
        are_sets = isinstance(left.kind, _Set) and isinstance(right.kind, _Set)
        return c.run(rule, left, right) if rule and are_sets else None

    def in_place(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        rule = prelude.IN_PLACE.get(operator)
        if self.cls is frozenset or rule is None or not isinstance(right.kind, _Set):
            return None
        return NEVER if c.run(rule, left, right).kind == NEVER.kind else left

    def call__is_ordered(self, c: Code, items: Value) -> Value:
        return c.constant(isinstance(self, OrderedTable))


@dataclass(frozen=True)
class OrderedSet(OrderedTable, _Set):
    @takes_unions
    def call_add(self, c: Code, items: Value, key: Value, /) -> None:
        first_word = self.first_word_for(c, key)
        with c.b.if_then(c.compare("<", self.find(c, items, key, first_word), 0)):
            self.add(c, items, key, first_word, [])

    call__add = call_add


@dataclass(frozen=True)
class SetKind(_Set):
    def _mark(self, c: Code, items: Value, position: Llvm) -> Llvm:
        """The place that says whether a key was removed from there."""
        return c.offset(c.member(items.parts[0], "Table.index"), position, 4)

    def find(
        self, c: Code, value: Value, key: Value, first_word: Llvm, reuses: bool = False
    ) -> Llvm:
        """For a key that it lacks, this is the complement of the position that it would get."""
        mask, hashed = c.member(value.parts[0], "Table.mask", I64), c.b.sub(first_word, I64(1))
        start, perturbation = c.variable(I64, hashed), c.variable(I64, hashed)
        found, reusable = c.variable(I64), c.variable(I64, -1)
        again, done = c.b.append_basic_block(), c.b.append_basic_block()
        c.b.branch(again)
        c.b.position_at_end(again)
        first = c.b.and_(c.b.load(start), mask)
        last = c.b.add(first, I64(_LINEAR_PROBES))
        last = c.b.select(c.compare("<=", last, mask), last, first)
        with c.counting(first, c.b.add(last, I64(1))) as position:
            entry = self.entry(c, value, position)
            word = self.first_word(c, entry)
            with c.b.if_then(c.compare("==", word, first_word)):
                c.b.store(position, found)
                with c.b.if_then(self.has_key(c, value, entry, key)):
                    c.b.branch(done)
            with c.b.if_then(c.compare("==", word, 0)):
                mark = c.load(self._mark(c, value, position), I32, "index")
                with c.b.if_then(c.compare("==", mark, 0)):
                    earlier = c.b.load(reusable)
                    free = c.b.select(c.compare("<", earlier, 0), position, earlier)
                    c.b.store(c.b.not_(free), found)
                    c.b.branch(done)
                if reuses:
                    c.b.store(position, reusable)
        shifted = c.b.lshr(c.b.load(perturbation), I64(5))
        c.b.store(shifted, perturbation)
        c.b.store(c.b.add(c.b.add(c.b.mul(first, I64(5)), I64(1)), shifted), start)
        c.b.branch(again)
        c.b.position_at_end(done)
        return c.b.load(found)

    def _put(self, c: Code, items: Value, position: Llvm, first_word: Llvm, key: Value) -> Llvm:
        """Returns whether the place had never been used."""
        converted, head = self.key.converted(c, key), items.parts[0]
        entry, mark = self.entry(c, items, position), self._mark(c, items, position)
        is_unused = c.compare("==", c.load(mark, I32, "index"), 0)
        c.store(mark, I32(0), "index")
        c.store(entry, first_word, "first word")
        self.key.put(c, items, c.offset(entry, 8), converted)
        c.add_to_member(head, "Table.size", 1)
        c.add_to_member(head, "List.version", 1)
        c.add_to_member(head, "Table.fill", c.b.zext(is_unused, I64))
        return is_unused

    @takes_unions
    def call_add(self, c: Code, items: Value, key: Value, /) -> None:
        self.note_change(c, items)
        first_word, head = self.first_word_for(c, key), items.parts[0]
        position = self.find(c, items, key, first_word, reuses=True)
        with c.b.if_then(c.compare("<", position, 0)):
            is_unused = self._put(c, items, c.b.not_(position), first_word, key)
            fill, mask = (c.member(head, f"Table.{name}", I64) for name in ("fill", "mask"))
            is_crowded = c.compare(">=", c.b.mul(fill, I64(5)), c.b.mul(mask, I64(3)))
            with c.b.if_then(c.all(is_unused, is_crowded), likely=False):
                self.call__grow(c, items)

    call__add = call_add

    def call_clear(self, c: Code, items: Value) -> None:
        c.run(prelude.clear, items)

    def call__grow(self, c: Code, items: Value) -> None:
        size = self.length(c, items)
        factor = c.b.select(c.compare(">", size, 50_000), I64(2), I64(4))
        self.call__resize(c, items, integer(c.b.mul(size, factor)))

    def call__resize(self, c: Code, items: Value, beyond: Value) -> None:
        has_room = c.external("resize_set", I64, items.parts[0], beyond.only)
        c.fail_if(c.compare("==", has_room, 0), MemoryError)

    @takes_unions
    def call__put(self, c: Code, items: Value, position: Value, key: Value) -> None:
        self._put(c, items, position.only, self.first_word_for(c, key), key)

    def call__remove(self, c: Code, items: Value, position: Value) -> None:
        self.note_change(c, items)
        entry = self.entry(c, items, position.only)
        self.key.drop(c, items, c.offset(entry, 8))
        self.empty(c, items, entry)
        c.store(self._mark(c, items, position.only), I32(1), "index")


def new_set(c: Code, cls: Any) -> Value:
    kind = SetKind(COUNTED, cls, InferredSlot(c.cell(cls)))
    return kind.made(c, c.new_object("new_set", *layout_of(kind.words(c)), I64(_SMALLEST)))
