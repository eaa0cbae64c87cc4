"""How a Python value is laid out as words of the native heap.

The interpreter converts values by their shapes, and the compiler makes its kinds from the same
shapes, so both agree on every word. `core/layout.pxd` has the objects that words point to.
"""

import types
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from covey.ecs.handle import Handle


@dataclass(frozen=True)
class Shape:
    """The base class of shapes, which say how a Python value is laid out in words of 64 bits."""

    @property
    def words(self) -> tuple[bool, ...]:
        """A flag for each word of the shape, which says whether it points to an object."""
        return (False,)


@dataclass(frozen=True)
class NumberShape(Shape):
    """The shape of a bool, an int, an Entity, a float or a NumPy scalar. Floats are doubles."""

    cls: Any


@dataclass(frozen=True)
class EnumShape(Shape):
    """The shape of an enum's member, which is held as the code that a field stores."""

    cls: Any


@dataclass(frozen=True)
class HandleShape(Shape):
    """The shape of a Handle, which is held as the id of its asset."""


@dataclass(frozen=True)
class VectorShape(Shape):
    """The shape of a Vec2, Vec3, Quat or Color, which is held as a double for each part."""

    cls: Any

    @property
    def words(self) -> tuple[bool, ...]:
        return (False,) * len(self.cls.__match_args__)


@dataclass(frozen=True)
class ArrayShape(Shape):
    """A NumPy array in rows, which is read in place: its object, its data and each of its sizes.

    Whoever packs one has to keep it alive. No field has this shape.
    """

    dtype: Any
    ndim: int
    cls: Any = np.ndarray

    @property
    def words(self) -> tuple[bool, ...]:
        return (False,) * (2 + self.ndim)


@dataclass(frozen=True, eq=False)
class ConstantShape(Shape):
    """One very object, such as None or a function. It takes no word."""

    value: Any

    words = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ConstantShape) and self.value is other.value

    def __hash__(self) -> int:
        return id(self.value)


@dataclass(frozen=True)
class TupleShape(Shape):
    """The shape of a tuple, with the words of each item in turn. `cls` may be a named tuple."""

    items: tuple[Shape, ...]
    cls: Any = tuple

    @property
    def words(self) -> tuple[bool, ...]:
        return tuple(word for item in self.items for word in item.words)


@dataclass(frozen=True)
class UnionShape(Shape):
    """The shape of a value that has one of several shapes.

    It is the position of the member that the value has, and then the words of every member.

    Those of the other members are 0. No member is a union.
    """

    members: tuple[Shape, ...]

    @property
    def words(self) -> tuple[bool, ...]:
        return (False, *(word for member in self.members for word in member.words))


@dataclass(frozen=True)
class ObjectShape(Shape):
    """One word, which points to an object."""

    words = (True,)


@dataclass(frozen=True)
class TextShape(ObjectShape):
    """The shape of a `str`, which is held as a pointer to a text in the heap."""


@dataclass(frozen=True)
class ListShape(ObjectShape):
    """The shape of a list, a deque or a tuple of any length, as `cls` says."""

    item: Shape
    cls: Any = list


@dataclass(frozen=True)
class DictShape(ObjectShape):
    """The shape of a dict, Counter, OrderedDict or defaultdict, as `cls` says.

    With `cls` set or frozenset it is a set that keeps the order of insertion, as those in fields
    do, and `value` is NOTHING. A defaultdict's `factory` is part of its shape.
    """

    key: Shape
    value: Shape
    cls: Any = dict
    factory: Any = None


@dataclass(frozen=True)
class SetShape(ObjectShape):
    """A Table of the form SET, with each key where CPython has it. `cls` is set or frozenset."""

    key: Shape
    cls: Any = set


@dataclass(frozen=True, eq=False)
class InstanceShape(ObjectShape):
    """The shape of an object of a class, with the words of each attribute in turn.

    An attribute may lead back to the same shape.

    In one that `is_partial`, a further word has a bit for each attribute that has a value. An
    object that has one of the attributes in `absent` does not fit.
    """

    cls: Any
    attributes: dict[str, Shape] = field(default_factory=dict, repr=False)
    is_partial: bool = False
    absent: set[str] = field(default_factory=set, repr=False)
    uneven: set[str] = field(default_factory=set, repr=False)
    """The attributes that it leaves out because only some of the objects have them."""

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)


@dataclass(frozen=True)
class CustomShape(Shape):
    """Its own methods convert it. They get the `state` that was given to `Packed` or `unpack`."""

    def fits(self, value: object) -> bool:
        raise NotImplementedError

    def to_words(self, value: Any, state: Any) -> Sequence[int]:
        raise NotImplementedError

    def from_words(self, words: Sequence[int], state: Any) -> Any:
        raise NotImplementedError


ALL_OTHERS = "*"
"""In `absent`, it stands for any attribute that the shape does not have."""
NOTHING = ConstantShape(None)
"""The shape of None, which takes no words."""


def class_of(shape: Shape) -> Any:
    """That of the values of a shape which is no union."""
    known = {TextShape(): str, HandleShape(): Handle, NOTHING: types.NoneType}
    return getattr(shape, "cls", None) or known[shape]


def references_in(words: tuple[bool, ...]) -> int:
    """The `references` of an object whose elements have these words."""
    return sum(1 << position for position, is_reference in enumerate(words) if is_reference)


def shapes_in(shape: Shape) -> Iterator[Shape]:
    """The shape of a field, and all that it is made of."""
    yield shape
    parts = [getattr(shape, name) for name in ("item", "key", "value") if hasattr(shape, name)]
    parts += [*getattr(shape, "items", ()), *getattr(shape, "members", ())]
    for part in (*parts, *getattr(shape, "attributes", {}).values()):
        if isinstance(part, Shape):
            yield from shapes_in(part)
