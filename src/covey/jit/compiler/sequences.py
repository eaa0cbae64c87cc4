"""Tuples and ranges, and `enumerate`, `zip` and `reversed`."""

import operator as operators
from collections import abc
from dataclasses import dataclass
from typing import Any

from covey.ecs._core import MISSING
from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import binary, equal, truth
from covey.jit.compiler.kinds import BIT, I64, NEVER, Arguments, Compound, Llvm, Union, Value
from covey.jit.compiler.loops import Loop, Sequence, iterator
from covey.jit.compiler.numbers import COMPARISONS, INT, boolean, integer, to_int
from covey.jit.compiler.registry import compiles
from covey.jit.refusal import Refusal


def checked_index(c: Code, index: Llvm, length: Llvm, fault: Any, *arguments: Any) -> Llvm:
    """Counting from the end if it is negative."""
    index = c.b.select(c.compare("<", index, 0), c.b.add(index, length), index)
    c.fail_if(c.b.icmp_unsigned(">=", index, length), fault, *arguments)
    return index


@dataclass(frozen=True)
class Fixed(Sequence):
    """A sequence whose length is part of its kind."""

    def length(self, c: Code, value: Value) -> Llvm:
        return I64(len(self.unpack(c, value, None)))

    def element(self, c: Code, value: Value, index: Llvm) -> Value:
        items = self.unpack(c, value, None)
        return c.switch(index, [lambda item=item: item for item in items]) if items else NEVER

    def item(self, c: Code, value: Value, index: Value) -> Value:
        items = self.unpack(c, value, None)
        if isinstance(index.known, slice):
            raise self.cannot("take a slice of")
        position, error = to_int(c, index), IndexError("tuple index out of range")
        if index.known is MISSING:
            return self.element(c, value, checked_index(c, position, I64(len(items)), error))
        if not -len(items) <= index.known < len(items):
            raise Refusal(error)
        return items[int(index.known)]

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        return c.any(*(equal(c, each, item) for each in self.unpack(c, value, None)))


@dataclass(frozen=True)
class Tuple(Compound, Fixed):
    is_plain = True

    def __str__(self) -> str:
        return f"tuple[{', '.join(map(str, self.members))}]"

    @property
    def python_type(self) -> type:
        return tuple

    def unpack(self, c: Code, value: Value, count: int | None) -> list[Value]:
        return self.split(value)

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        if hasattr(list, name) and not hasattr(tuple, name):
            raise Refusal(
                f"Compiled code takes a list as a constant, so it cannot call .{name}(). "
                "Keep what changes in a Resource, or send an event."
            )
        return super().method(c, value, name, arguments)

    def for_message(self, c: Code, value: Value) -> Any:
        if any(isinstance(member, Union) for member in self.members):
            return super().for_message(c, value)
        return ["tuple", *map(c.describe, self.split(value))]

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if not (isinstance(left.kind, Tuple) and isinstance(right.kind, Tuple)):
            return None
        first, second = left.kind.split(left), right.kind.split(right)
        if operator is operators.add:
            return make_tuple(first + second)
        return _compare(c, operator, first, second) if operator in COMPARISONS else None


def _compare(c: Code, operator: Any, first: list[Value], second: list[Value]) -> Value:
    if not first or not second:
        return boolean(BIT(operator(len(first), len(second))))
    return c.either(
        equal(c, first[0], second[0]),
        lambda: _compare(c, operator, first[1:], second[1:]),
        lambda: boolean(truth(c, binary(c, operator, first[0], second[0]))),
    )


def make_tuple(items: abc.Sequence[Value]) -> Value:
    kind = Tuple(tuple(item.kind for item in items))
    if kind.depth > 12 or len(kind.types) > 2000:
        raise Refusal(
            "This tuple keeps growing, and compiled tuples have a fixed size. Use an array."
        )
    return NEVER if NEVER.kind in kind.members else kind.join(items)


@dataclass(frozen=True)
class Range(Sequence):
    """Its parts are the start, the step and the length."""

    def __str__(self) -> str:
        return "a range"

    @property
    def python_type(self) -> type:
        return range

    @property
    def types(self) -> tuple[Llvm, ...]:
        return (I64, I64, I64)

    def length(self, c: Code, value: Value) -> Llvm:
        return value.parts[2]

    def element(self, c: Code, value: Value, index: Llvm) -> Value:
        return integer(c.b.add(value.parts[0], c.b.mul(index, value.parts[1])))

    def item(self, c: Code, value: Value, index: Value) -> Value:
        error = IndexError("range object index out of range")
        return self.element(c, value, checked_index(c, to_int(c, index), value.parts[2], error))

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        if item.kind != INT:
            return super().contains(c, value, item)
        start, step, length = value.parts
        gap, stride, is_ahead = _towards(c, start, item.only, step)
        is_inside = c.b.icmp_unsigned("<", c.b.udiv(gap, stride), length)
        return c.all(is_ahead, is_inside, c.compare("==", c.b.urem(gap, stride), 0))


def _towards(c: Code, start: Llvm, end: Llvm, step: Llvm) -> tuple[Llvm, Llvm, Llvm]:
    """The unsigned distance and step, and whether the step does not lead away from `end`."""
    rises = c.compare(">", step, 0)
    low, high = c.b.select(rises, start, end), c.b.select(rises, end, start)
    return c.b.sub(high, low), c.b.select(rises, step, c.b.neg(step)), c.compare("<=", low, high)


@compiles(range)
def make_range(
    c: Code, first: Value, second: Value | None = None, third: Value | None = None, /
) -> Value:
    start, stop = (
        (I64(0), to_int(c, first)) if second is None else (to_int(c, first), to_int(c, second))
    )
    step = I64(1) if third is None else to_int(c, third)
    c.fail_if(c.compare("==", step, 0), range, 0, 0, 0)
    gap, stride, is_ahead = _towards(c, start, stop, step)
    count = c.intrinsic(
        "umin", c.b.add(c.b.udiv(c.b.sub(gap, I64(1)), stride), I64(1)), I64(2**63 - 1)
    )
    return Value(
        Range(), (start, step, c.b.select(c.all(is_ahead, c.compare("!=", gap, 0)), count, I64(0)))
    )


@dataclass(frozen=True)
class Zip(Compound, Sequence):
    is_one_shot = True

    def __str__(self) -> str:
        return "the iterator of zip()"

    def length(self, c: Code, value: Value) -> Llvm:
        first, *others = (each.kind.length(c, each) for each in self.split(value))
        for other in others:
            first = c.intrinsic("smin", first, other)
        return first

    def element(self, c: Code, value: Value, index: Llvm) -> Value:
        return make_tuple(
            [_sequence(each, "zip").element(c, each, index) for each in self.split(value)]
        )


@dataclass(frozen=True)
class Reversed(Compound, Sequence):
    is_one_shot = True

    def __str__(self) -> str:
        return "the iterator of reversed()"

    def length(self, c: Code, value: Value) -> Llvm:
        return self.members[0].length(c, self.split(value)[0])

    def element(self, c: Code, value: Value, index: Llvm) -> Value:
        (source,) = self.split(value)
        mirrored = c.b.sub(c.b.sub(self.length(c, value), I64(1)), index)
        return _sequence(source, "reversed").element(c, source, mirrored)


def _sequence(value: Value, user: str) -> Sequence:
    if not isinstance(value.kind, Sequence):
        raise Refusal(
            f"In compiled code {user}() takes tuples, ranges and arrays, not {value.kind}."
        )
    return value.kind


@compiles(zip)
def _zip(c: Code, first: Value, /, *others: Value, strict: Value | None = None) -> Value:
    kind = Zip(tuple(_sequence(each, "zip") for each in (first, *others)))
    for other in others if strict is not None else ():
        assert strict is not None
        differs = c.compare("!=", first.kind.length(c, first), other.kind.length(c, other))
        c.fail_if(c.all(truth(c, strict), differs), ValueError("zip() arguments differ in length"))
    return kind.join((first, *others))


@compiles(reversed)
def _reversed(c: Code, items: Value, /) -> Value:
    return Reversed((_sequence(items, "reversed"),)).join((items,))


@dataclass(frozen=True)
class Enumerate(Loop):
    """It has no runs of its own, and counts the rows of the loop that is its member."""

    state = (I64,)

    def _inner(self, loop: Value) -> tuple[Loop, Value]:
        (inner,) = self.split(loop)
        assert isinstance(inner.kind, Loop)
        return inner.kind, inner

    def next_run(self, c: Code, loop: Value) -> Llvm:
        kind, inner = self._inner(loop)
        return kind.next_run(c, inner)

    def has_row(self, c: Code, loop: Value) -> Llvm:
        kind, inner = self._inner(loop)
        return kind.has_row(c, inner)

    def take_row(self, c: Code, loop: Value) -> Value:
        (kind, inner), (counter,) = self._inner(loop), self.variables(loop)
        count = c.b.load(counter)
        c.b.store(c.b.add(count, I64(1)), counter)
        return make_tuple([integer(count), kind.take_row(c, inner)])


@compiles(enumerate)
def _enumerate(c: Code, iterable: Value, start: Value | None = None) -> Value:
    inner = iterable.kind.iterate(c, iterable)
    kind = Enumerate((inner.kind,))
    loop = kind.begin(c, inner)
    if start is not None:
        c.b.store(to_int(c, start), kind.variables(loop)[0])
    return iterator("enumerate()", loop)
