"""Values go to the words of the native heap, and come back the same."""

import ctypes
import enum
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pytest

from covey import Color, Component, Entity, Vec2, f32
from covey.ecs.heap._runtime import Packed, layout, unpack
from covey.ecs.heap.field_shapes import shape_of_field
from covey.ecs.heap.shapes import (
    NOTHING,
    DictShape,
    InstanceShape,
    ListShape,
    NumberShape,
    SetShape,
    TextShape,
    TupleShape,
    UnionShape,
)

INT = NumberShape(int)


class Mood(enum.Enum):
    CALM = "calm"
    ANGRY = "angry"


class Step(NamedTuple):
    x: int
    name: str


@dataclass(frozen=True, slots=True)
class Item:
    name: str
    weight: f32


@dataclass
class Node:
    next: "Node | None"


@dataclass(eq=False)
class Room:
    size: int


class Health(Component):
    points: int


def word(address: int) -> int:
    return ctypes.c_int64.from_address(address).value


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (str, "naïve 🐦"),
        (Literal["a", "b"], "b"),
        (list[tuple[int, bool, float]], [(-(2**63), True, -0.0)]),
        (dict[str, list[Entity]], {"a": [Entity(3)], "": []}),
        (set[Mood], {Mood.ANGRY}),
        (frozenset[Item], frozenset([Item("axe", 2.5)])),
        (deque[Vec2 | None], deque([None, Vec2(1, 2)], 5)),
        (defaultdict[int, list[Color]], defaultdict(list, {-1: [Color()]})),
        (Counter[Step], Counter([Step(1, "up"), Step(1, "up")])),
        (tuple[int | str, ...], (1, "one")),
    ],
)
def test_a_value_comes_back_the_same(annotation: Any, value: Any) -> None:
    shape = shape_of_field(annotation)
    assert shape is not None
    packed = Packed(shape, value)
    assert repr(packed.value()) == repr(unpack(shape, packed.address)) == repr(value)


@pytest.mark.parametrize(
    "annotation", [list, list[Any], Node, Room, dict[Room, int], list[int] | list[str], Health]
)
def test_other_annotations_have_no_shape(annotation: Any) -> None:
    assert shape_of_field(annotation) is None


def test_numpy_scalars_ordered_dicts_and_records_come_back() -> None:
    numbers = (np.uint64(2**64 - 1), np.float32(0.1), np.True_)
    value = (*numbers, OrderedDict(b=1, a=2), Health(3))
    items = [NumberShape(type(each)) for each in numbers]
    others = DictShape(TextShape(), INT, OrderedDict), InstanceShape(Health, {"points": INT})
    assert repr(Packed(TupleShape((*items, *others)), value).value()) == repr(value)


def test_what_appears_twice_is_shared_and_knows_its_twin() -> None:
    row = [1, 2]
    packed = Packed(TupleShape((ListShape(INT), ListShape(INT))), (row, row))
    assert word(packed.address) == word(packed.address + 8)
    assert word(word(packed.address) + layout()["Object.twin"]) == id(row)
    first, second = packed.value()
    assert first is second == row


def test_a_long_ring_of_instances_comes_back() -> None:
    shape = InstanceShape(Node)
    shape.attributes["next"] = UnionShape((NOTHING, shape))
    first = last = Node(None)
    for _ in range(49_999):
        first = Node(first)
    last.next = first
    node = copy = Packed(shape, first).value()
    for _ in range(50_000):
        node = node.next
    assert node is copy is not first


def test_a_set_keeps_its_order_and_its_later_orders() -> None:
    value = set(range(0, 400, 8))
    value -= {8, 80}
    value.pop()
    copy = Packed(SetShape(INT), value).value()
    for each in (value, copy):
        each.update([1000, 80, 3])
        each.pop()
    assert list(copy) == list(value)


def test_a_union_takes_the_first_member_that_fits() -> None:
    shape = UnionShape((ListShape(INT), ListShape(TextShape())))
    packed = Packed(shape, ["a"])
    assert (word(packed.address), word(packed.address + 8), packed.value()) == (1, 0, ["a"])


def test_a_misfit_is_named_by_its_path() -> None:
    shape = DictShape(TextShape(), ListShape(INT))
    with pytest.raises(TypeError, match=r"TABLE\['a'\]\[1\] must be int, not bool"):
        Packed(shape, {"a": [1, True]}, "TABLE")
    with pytest.raises(OverflowError, match="64 bits"):
        Packed(shape, {"a": [2**63]})
