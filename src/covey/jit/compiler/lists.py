"""Lists, deques, and tuples whose length is known only at run time."""

import operator as operators
from collections import abc, deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from covey.jit.compiler import hashing
from covey.jit.compiler.code import Code
from covey.jit.compiler.holders import COUNTED, END, HolderKind, InferredSlot, ItemSlot, layout_of
from covey.jit.compiler.kinds import I64, NEVER, NONE, POINTER, Kind, Llvm, Value
from covey.jit.compiler.loops import Sequence, SequenceLoop, looping
from covey.jit.compiler.numbers import COMPARISONS, as_number, integer, to_int
from covey.jit.compiler.prelude import lists as prelude
from covey.jit.compiler.registry import takes_unions
from covey.jit.compiler.slices import Slice, checked_index, clamped
from covey.jit.refusal import Refusal

_SHORT = 32  # To move so few elements is quicker than to lose the room in front of them.


@dataclass(frozen=True)
class ListKind(HolderKind, Sequence):
    """The kind of a list, a deque or a tuple of any length, as `cls` says."""

    cls: Any
    slot: ItemSlot
    methods = prelude.Methods

    def __str__(self) -> str:
        return f"{self.cls.__name__}[{self.slot}{', ...' * (self.cls is tuple)}]"

    @property
    def python_type(self) -> type:
        return self.cls  # type: ignore[no-any-return]

    @property
    def is_resizable(self) -> bool:
        return self.cls is not tuple

    def inner_kinds(self) -> Iterable[Kind]:
        return self.slot.kinds()

    def is_strided(self, c: Code) -> bool:
        return self.slot.words(c) != (False,)

    def new(self, c: Code, capacity: Llvm) -> Value:
        """Compile making an empty list of this kind, with room for `capacity` items."""
        return self.made(c, c.new_object("new_list", *layout_of(self.slot.words(c)), capacity))

    # Reading.

    def length(self, c: Code, value: Value) -> Llvm:
        length = c.member(value.parts[0], "List.length", I64)
        if not c.is_trial:
            length.set_metadata("range", c.function.module.add_metadata([I64(0), I64(2**43)]))
        return length

    def _size(self, c: Code) -> int:
        return 8 * len(self.slot.words(c))

    def _address(self, c: Code, value: Value, index: Llvm) -> Llvm:
        return c.offset(c.member(value.parts[0], "List.elements"), index, self._size(c))

    def element(self, c: Code, value: Value, index: Llvm) -> Value:
        return self.slot.load(c, value, self._address(c, value, index))

    def _position(self, c: Code, value: Value, index: Value, message: str) -> Llvm:
        number = as_number(c, index)
        if number is None or number.kind.is_float:  # type: ignore[attr-defined]
            name = getattr(index.kind.python_type, "__name__", index.kind)
            kinds = f"must be integers or slices, not {name}"
            raise Refusal(TypeError(f"{self.cls.__name__} indices {kinds}"))
        return checked_index(c, to_int(c, number), self.length(c, value), IndexError(message))

    def _is_slice(self, index: Value) -> bool:
        return isinstance(index.kind, Slice) and self.cls is not deque

    def item(self, c: Code, value: Value, index: Value) -> Value:
        if self._is_slice(index):
            return c.run(prelude.sliced, value, index)
        message = f"{self.cls.__name__} index out of range"
        return self.element(c, value, self._position(c, value, index, message))

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        if name != "maxlen" or self.cls is not deque:
            return super().attribute(c, value, name)
        limit = c.member(value.parts[0], "List.limit", I64)
        return c.either(c.compare("<", limit, 0), lambda: NONE, lambda: integer(limit))

    def iterate(self, c: Code, value: Value) -> Value:
        if self.cls is not deque:
            return super().iterate(c, value)
        kind = DequeLoop((self,))
        loop = kind.begin(c, value)
        kind.variables(loop)[0].set(c, c.member(value.parts[0], "List.version", I64))
        return loop

    def identity(self, c: Code, value: Value) -> Llvm:
        return None if self.cls is tuple else super().identity(c, value)

    def hash(self, c: Code, value: Value) -> Llvm:
        if self.cls is not tuple:
            return super().hash(c, value)
        state = c.variable(I64, hashing.START_OF_TUPLE)
        with looping(c, value) as item:
            c.b.store(hashing.with_item(c, c.b.load(state), hashing.hash_of(c, item)), state)
        return hashing.end_of_tuple(c, c.b.load(state), self.length(c, value))

    def repr(self, c: Code, value: Value) -> Value:
        return c.run(prelude.shown, value)

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if operator is operators.mul:
            items, times = (left, right) if left.kind == self else (right, left)
            return as_number(c, times) and c.run(prelude.repeated, items, integer(to_int(c, times)))
        if not all(issubclass(each.kind.python_type or object, self.cls) for each in (left, right)):
            return None
        if operator in (operators.eq, operators.ne):
            return c.run(prelude.are_equal, left, right, c.constant(operator is operators.eq))
        if operator in COMPARISONS:
            return c.run(prelude.compared, left, right, c.constant(operator))
        if operator is operators.add:
            return c.run(prelude.joined, left if left.kind == self else right, left, right)
        return None

    # Changing.

    def set_item(self, c: Code, value: Value, index: Value, new: Value) -> None:
        if self.cls is tuple:
            raise Refusal(TypeError("'tuple' object does not support item assignment"))
        if self._is_slice(index):
            c.run(prelude.assign_slice, value, index, new)
            return
        name = "list assignment" if self.cls is list else "deque"
        self.call__set(
            c, value, integer(self._position(c, value, index, f"{name} index out of range")), new
        )

    def delete_item(self, c: Code, value: Value, index: Value) -> None:
        if self.cls is tuple:
            raise Refusal(TypeError("'tuple' object doesn't support item deletion"))
        if self._is_slice(index):
            c.run(prelude.delete_slice, value, index)
            return
        name = "list assignment" if self.cls is list else "deque"
        self._remove(c, value, self._position(c, value, index, f"{name} index out of range"))

    def in_place(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if right.kind.python_type is np.ndarray:  # Its own operators come first.
            return None
        if self.cls is tuple or operator not in (operators.add, operators.mul):
            return None
        done = c.run(
            self.methods.extend if operator is operators.add else prelude.repeat, left, right
        )
        return NEVER if done.kind == NEVER.kind else left

    def _resized(self, c: Code, value: Value, change: Llvm) -> None:
        c.add_to_member(value.parts[0], "List.length", change)
        if self.cls is deque:
            c.add_to_member(value.parts[0], "List.version", 1)

    def _reserve(self, c: Code, value: Value, more: Llvm) -> None:
        room = c.b.sub(c.member(value.parts[0], "List.capacity", I64), self.length(c, value))
        with c.b.if_then(c.compare("<", room, more), likely=False):
            has_grown = c.external("grow_list", I64, value.parts[0], more)
            c.fail_if(c.compare("==", has_grown, 0), MemoryError)

    def _shift_start(self, c: Code, value: Value, count: int) -> None:
        c.set_member(value.parts[0], "List.elements", self._address(c, value, I64(count)))
        c.add_to_member(value.parts[0], "List.capacity", -count)

    def _move_tail(self, c: Code, value: Value, start: Llvm, target: Llvm) -> None:
        size = c.b.mul(c.b.sub(self.length(c, value), start), I64(self._size(c)))
        c.move_bytes(self._address(c, value, target), self._address(c, value, start), size)

    def _remove(self, c: Code, value: Value, position: Llvm, may_be_inside: bool = True) -> Value:
        self.note_change(c, value)
        item = self.slot.take(c, value, self._address(c, value, position))
        if may_be_inside:
            is_long = c.compare(">", self.length(c, value), 0 if self.cls is deque else _SHORT)
            with c.b.if_else(c.all(c.compare("==", position, 0), is_long)) as (first, later):
                with first:
                    self._shift_start(c, value, 1)
                with later:
                    self._move_tail(c, value, c.b.add(position, I64(1)), position)
        self._resized(c, value, -1)
        self.keeper.note_written(c, value.parts[0], position, END)
        return item

    def _is_over_limit(self, c: Code, value: Value) -> Llvm:
        limit = c.member(value.parts[0], "List.limit", I64)
        return c.b.icmp_unsigned(">", self.length(c, value), limit)

    @takes_unions
    def call_append(self, c: Code, items: Value, item: Value, /) -> None:
        """Compile the method `append` of a list or a deque."""
        converted = self.slot.converted(c, item)
        self.note_change(c, items)
        self._reserve(c, items, I64(1))
        self.slot.put(c, items, self._address(c, items, self.length(c, items)), converted)
        self._resized(c, items, 1)
        if self.cls is deque:
            with c.b.if_then(self._is_over_limit(c, items), likely=False):
                self.slot.drop(c, items, self._address(c, items, I64(0)))
                self._shift_start(c, items, 1)
                self._resized(c, items, -1)
                self.keeper.note_written(c, items.parts[0], I64(0), END)

    call__append = call_append

    @takes_unions
    def call_appendleft(self, c: Code, items: Value, item: Value, /) -> None:
        """Compile the method `appendleft` of a deque."""
        converted = self.slot.converted(c, item)
        self.note_change(c, items)
        c.fail_if(c.compare("==", c.external("grow_front", I64, items.parts[0]), 0), MemoryError)
        self.slot.put(c, items, self._address(c, items, I64(-1)), converted)
        self._shift_start(c, items, -1)
        self._resized(c, items, 1)
        with c.b.if_then(self._is_over_limit(c, items), likely=False):
            self._resized(c, items, -1)
            self.slot.drop(c, items, self._address(c, items, self.length(c, items)))
        self.keeper.note_written(c, items.parts[0], I64(0), END)

    @takes_unions
    def call_insert(self, c: Code, items: Value, index: Value, item: Value, /) -> None:
        """Compile the method `insert` of a list or a deque."""
        given = c.run(operators.index, index).only
        length = self.length(c, items)
        if self.cls is deque:
            is_full = c.compare("==", length, c.member(items.parts[0], "List.limit", I64))
            c.fail_if(is_full, IndexError("deque already at its maximum size"))
        position, converted = clamped(c, given, length), self.slot.converted(c, item)
        self.note_change(c, items)
        self._reserve(c, items, I64(1))
        self._move_tail(c, items, position, c.b.add(position, I64(1)))
        self.slot.put(c, items, self._address(c, items, position), converted)
        self._resized(c, items, 1)
        self.keeper.note_written(c, items.parts[0], position, END)

    def _check_not_empty(self, c: Code, items: Value) -> None:
        message = "pop from empty list" if self.cls is list else "pop from an empty deque"
        c.fail_if(c.compare("==", self.length(c, items), 0), IndexError(message))

    def call_pop(self, c: Code, items: Value, index: Value | None = None, /) -> Value:
        """Compile the method `pop` of a list or a deque."""
        self._check_not_empty(c, items)
        if index is None:
            return self._remove(c, items, c.b.sub(self.length(c, items), I64(1)), False)
        if self.cls is deque:
            raise Refusal(TypeError("deque.pop() takes no arguments (1 given)"))
        return self._remove(c, items, self._position(c, items, index, "pop index out of range"))

    def call_popleft(self, c: Code, items: Value) -> Value:
        """Compile the method `popleft` of a deque."""
        self._check_not_empty(c, items)
        return self._remove(c, items, I64(0))

    def call_clear(self, c: Code, items: Value) -> None:
        """Compile the method `clear` of a list or a deque."""
        self.call__cut(c, items, integer(I64(0)), integer(self.length(c, items)))

    # For the prelude, which has checked the positions.

    def call__new(self, c: Code, items: Value, capacity: Value) -> Value:
        """Compile making an empty list of the same class."""
        return new_list(c, self.cls, capacity.only)

    def call__may_be_seen_by(self, c: Code, items: Value, function: Value) -> Value:
        """Return whether this is a local list, and the function has objects that may reach it."""
        return c.constant(self.keeper.is_counted and not function.kind.is_flat)

    def call__get(self, c: Code, items: Value, position: Value) -> Value:
        """Compile reading the item at a position that is in range."""
        return self.element(c, items, position.only)

    @takes_unions
    def call__set(self, c: Code, items: Value, position: Value, item: Value) -> None:
        """Compile replacing the item at a position that is in range."""
        converted = self.slot.converted(c, item)
        self.note_change(c, items)
        self.slot.replace(c, items, self._address(c, items, position.only), converted)
        self.keeper.note_written(c, items.parts[0], position.only, c.b.add(position.only, I64(1)))

    def call__set_limit(self, c: Code, items: Value, limit: Value) -> None:
        """Compile setting the `maxlen` of a deque."""
        c.set_member(items.parts[0], "List.limit", to_int(c, limit))

    def call__reserve(self, c: Code, items: Value, more: Value) -> None:
        """Compile making room for `more` items."""
        self.note_change(c, items)
        self._reserve(c, items, more.only)

    def call__cut(self, c: Code, items: Value, start: Value, stop: Value) -> None:
        """Compile deleting the items from `start` up to `stop`."""
        with c.b.if_then(c.compare("<", start.only, stop.only)):
            self.note_change(c, items)
            self.keeper.note_written(c, items.parts[0], start.only, END)
        if any(self.slot.words(c)):
            with c.counting(start.only, stop.only) as position:
                self.slot.drop(c, items, self._address(c, items, position))
        self._move_tail(c, items, stop.only, start.only)
        self._resized(c, items, c.b.sub(start.only, stop.only))

    def call__swap(self, c: Code, items: Value, first: Value, second: Value) -> None:
        """Compile swapping two items. Objects keep their identity, even in a field."""
        self.note_change(c, items)
        one, other = (self._address(c, items, each.only) for each in (first, second))
        for at, is_reference in enumerate(self.slot.words(c)):
            places = c.offset(one, at, 8), c.offset(other, at, 8)
            words = [
                c.load(each, POINTER if is_reference else I64, self.slot.tag) for each in places
            ]
            for place, word in zip(places, words[::-1], strict=True):
                c.store(place, word, self.slot.tag)
        self.keeper.note_written(c, items.parts[0], I64(0), END)


@dataclass(frozen=True)
class DequeLoop(SequenceLoop):
    state = (I64,)  # the version with which it began

    def has_row(self, c: Code, loop: Value) -> Llvm:
        version = c.member(self.split(loop)[0].parts[0], "List.version", I64)
        has_changed = c.compare("!=", version, self.variables(loop)[0].get(c))
        c.fail_if(has_changed, RuntimeError("deque mutated during iteration"))
        return super().has_row(c, loop)


def new_list(c: Code, cls: Any, capacity: Llvm, label: Hashable = "") -> Value:
    """Compile making an empty list or deque, whose kind of item is inferred from its uses."""
    return ListKind(COUNTED, cls, InferredSlot(c.cell((cls, label)))).new(c, capacity)


def list_of(c: Code, items: abc.Sequence[Value], cls: Any = list, label: Hashable = "") -> Value:
    made = new_list(c, cls, I64(len(items) or 4), label)
    kind = made.kind
    assert isinstance(kind, ListKind)
    for position, converted in enumerate([kind.slot.converted(c, each) for each in items]):
        kind.slot.put(c, made, kind._address(c, made, I64(position)), converted)
    c.set_member(made.only, "List.length", I64(len(items)))
    return made
