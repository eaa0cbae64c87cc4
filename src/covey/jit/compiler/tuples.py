"""Tuples whose length is part of their kind, and named tuples."""

import dataclasses
import operator as operators
from collections import abc
from dataclasses import dataclass
from functools import partial
from typing import Any

from covey.ecs._core import MISSING
from covey.jit.compiler import hashing
from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import binary, is_same_item, truth
from covey.jit.compiler.kinds import (
    BIT,
    I64,
    NEVER,
    Arguments,
    Compound,
    Kind,
    Llvm,
    Value,
    union_of,
)
from covey.jit.compiler.loops import Sequence
from covey.jit.compiler.members import InstanceKind, represented
from covey.jit.compiler.numbers import COMPARISONS, as_number, boolean, to_int
from covey.jit.compiler.slices import Slice, checked_index
from covey.jit.refusal import Refusal

_LONGEST_JOINED = 12  # A tuple that `+` or `*` makes longer has its length at run time.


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
        if isinstance(index.kind, Slice):
            if index.kind.bounds is None or index.kind.bounds[2] == 0:
                elastic = _elastic(c, value)
                return elastic.kind.item(c, elastic, index)
            return make_tuple(items[slice(*index.kind.bounds)])
        position, error = to_int(c, index), IndexError("tuple index out of range")
        if index.known is MISSING:
            return self.element(c, value, checked_index(c, position, I64(len(items)), error))
        if not -len(items) <= index.known < len(items):
            raise Refusal(error)
        return items[int(index.known)]

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        return c.any(*(is_same_item(c, each, item) for each in self.unpack(c, value, None)))

    def hash(self, c: Code, value: Value) -> Llvm:
        return hashing.of_tuple(c, self.unpack(c, value, None))


def _elastic(c: Code, value: Value) -> Value:
    from covey.jit.compiler.lists import list_of

    return list_of(c, value.kind.unpack(c, value, None), tuple, label="elastic")


@dataclass(frozen=True)
class Tuple(Compound, Fixed):
    is_plain = True
    has_all_operators = True

    def __str__(self) -> str:
        return f"tuple[{', '.join(map(str, self.members))}]"

    @property
    def python_type(self) -> type:
        return tuple

    def merged(self, other: Kind) -> Kind | None:
        if not isinstance(other, Tuple) or other.python_type is not self.python_type:
            return None
        if len(other.members) != len(self.members):
            return None
        members = tuple(map(union_of, zip(self.members, other.members, strict=True)))
        return _checked(dataclasses.replace(self, members=members))

    def promote(self, c: Code, value: Value, kind: Kind) -> Value:
        assert isinstance(kind, Tuple)
        return kind.join(map(c.widen, self.split(value), kind.members))

    def unpack(self, c: Code, value: Value, count: int | None) -> list[Value]:
        return self.split(value)

    def repr(self, c: Code, value: Value) -> Value:
        from covey.jit.compiler.formatting import listing

        return listing(c, "(", self.split(value), ",)" if len(self.members) == 1 else ")")

    def for_message(self, c: Code, value: Value) -> Any:
        return ["tuple", *(c.describe(represented(c, each)) for each in self.split(value))]

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if operator is operators.mul:
            items, times = (left, right) if left.kind == self else (right, left)
            if as_number(c, times) is None:
                return None
            if type(times.known) is int and times.known * len(self.members) <= _LONGEST_JOINED:
                return make_tuple(self.split(items) * times.known)
            return binary(c, operator, _elastic(c, items), times)
        if not (isinstance(left.kind, Tuple) and isinstance(right.kind, Tuple)):
            return None
        first, second = left.kind.split(left), right.kind.split(right)
        if operator is operators.add:
            joined = make_tuple(first + second)
            return joined if len(first + second) <= _LONGEST_JOINED else _elastic(c, joined)
        return compare_items(c, operator, first, second) if operator in COMPARISONS else None


def compare_items(c: Code, operator: Any, first: list[Value], second: list[Value]) -> Value:
    """Items that have no order are wrong only if it comes to them."""
    is_equality = operator in (operators.eq, operators.ne)
    if not first or not second or (is_equality and len(first) != len(second)):
        return boolean(BIT(operator(len(first), len(second))))

    def by_first() -> Value:
        if is_equality:
            return boolean(BIT(operator is operators.ne))
        return c.or_fail(lambda: boolean(truth(c, binary(c, operator, first[0], second[0]))), [])

    by_rest = partial(compare_items, c, operator, first[1:], second[1:])
    return c.either(is_same_item(c, first[0], second[0]), by_rest, by_first)


def _checked(kind: Tuple) -> Tuple:
    if kind.depth > 12 or len(kind.types) > 2000:
        raise Refusal("This tuple is nested ever more deeply. Use a list, or a class.")
    return kind


def make_tuple(items: abc.Sequence[Value], cls: Any = tuple) -> Value:
    """Return the Value of a tuple of these items. `cls` may be a named tuple."""
    members = tuple(item.kind for item in items)
    kind = _checked(Tuple(members) if cls is tuple else NamedTuple(cls, members))
    return NEVER if NEVER.kind in members else kind.join(items)


@dataclass(frozen=True)
class NamedTuple(Tuple, InstanceKind):
    def __str__(self) -> str:
        return str(self.cls.__name__)

    @property
    def python_type(self) -> type:
        return self.cls  # type: ignore[no-any-return]

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        if name in self.cls._fields:
            return self.split(value)[self.cls._fields.index(name)]  # type: ignore[no-any-return]
        return InstanceKind.attribute(self, c, value, name)

    def set_attribute(self, c: Code, value: Value, name: str, new: Value) -> None:
        raise Refusal(AttributeError("can't set attribute"))

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        is_inherited = name in ("index", "count", "_replace") and name not in self.cls._fields
        return (Kind if is_inherited else InstanceKind).method(self, c, value, name, arguments)

    def call__replace(self, c: Code, value: Value, /, **changes: Value) -> Value:
        if unknown := [name for name in changes if name not in self.cls._fields]:
            raise Refusal(f"{self} has no field {unknown[0]}.")
        fields = dict(zip(self.cls._fields, self.split(value), strict=True))
        return make_tuple([*(fields | changes).values()], self.cls)

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        own = InstanceKind.binary(self, c, operator, left, right)
        return own or Tuple.binary(self, c, operator, left, right)

    def repr(self, c: Code, value: Value) -> Value:
        from covey.jit.compiler.formatting import listing

        if self.hook("repr"):
            return InstanceKind.repr(self, c, value)
        return listing(c, f"{self}(", self.split(value), ")", self.cls._fields)

    def for_message(self, c: Code, value: Value) -> Any:
        return ["make", c.describe(self.cls), *super().for_message(c, value)[1:]]
