"""Graphs of objects, through snapshots, saves and the checksum."""

import datetime
import random
from collections import OrderedDict, defaultdict, deque
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from covey import App, Component, Random, Update, Vec2, World
from covey.reflect.digests import digest
from covey.scene import load, save


class Box(Component):
    content: object = None


@dataclass(eq=False)
class Room:
    exits: list = field(default_factory=list)


class Node:
    def __init__(self, value, rest=None):
        self.value, self.rest = value, rest

    def doubled(self):
        return 2 * self.value


class Slotted:
    __slots__ = ("__hidden", "shown", "unset")

    def __init__(self):
        self.shown, self.__hidden = [1], 2


class Deck(list):
    drawn = 0


class Cached:
    def __init__(self, n):
        self.__setstate__([n])

    def __getstate__(self):
        return [self.n]

    def __setstate__(self, state):
        self.n, self.square = state[0], state[0] ** 2


SWORD = Node("sword")


def dungeon(size, container=list):
    rooms = {(x, y): Room() for x in range(size) for y in range(size)}
    for (x, y), room in rooms.items():
        near = ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1))
        room.exits = container(rooms[key] for key in near if key in rooms)
    return rooms


def chain(length):
    head = None
    for value in range(length):
        head = Node(value, head)
    return head


def deck():
    (cards := Deck([[1], [2]])).drawn = 3
    return cards


def looped():
    (items := []).append((items, {"again": items}))
    return items


def holding(*values):
    world = World()
    for value in values:
        world.get(world.spawn(Box()), Box).content = value
    return world


@pytest.fixture(params=["restore", "load"])
def again(request, tmp_path, caplog):
    """Gives what a world's boxes hold after a restore or a load, with its checksum unchanged."""

    def again(world):
        before = world.checksum()
        if request.param == "restore":
            world.restore(world.snapshot())
        else:
            save(world, tmp_path / "game.covey")
            load(world, tmp_path / "game.covey", replace=True)
        assert world.checksum() == before and caplog.messages == []
        return [box.content for box in world.query(Box)]

    return again


@pytest.mark.parametrize(
    "make",
    [
        *(partial(dungeon, 40, container) for container in (list, set)),
        partial(chain, 5000),
        *(Slotted, deck, looped, partial(Cached, 3), partial(random.Random, 1), Random),
        lambda: defaultdict(list, a=[1]),
        lambda: OrderedDict(b=1, a=deque([1], 2)),
        lambda: SimpleNamespace(a=[Vec2(1, 2)]),
        lambda: bytearray(b"a"),
    ],
)
def test_an_object_comes_back_as_a_copy(again, make):
    value = make()
    (copy,) = again(holding(value))
    assert copy is not value and type(copy) is type(value) and digest([copy]) == digest([value])


@pytest.mark.parametrize(
    "value",
    [
        *(np.float32(0.1), np.int8(3), 1 + 2j, Fraction(1, 3), Decimal("1.10"), range(1, 9, 2)),
        *(datetime.datetime(2020, 1, 2, tzinfo=datetime.UTC), datetime.timedelta(1, 2)),
        *(Node, list, dungeon, len, pytest.param(-(10**5000), id="huge")),
    ],
)
def test_a_constant_keeps_its_type(again, value):
    (copy,) = again(holding(value))
    assert copy == value and type(copy) is type(value)


def test_what_was_shared_is_still_shared(again):
    rooms = dungeon(3)
    whole, corner, exits = again(holding(rooms, rooms[0, 0], (rooms[0, 0].exits,)))
    assert whole[0, 0] is corner and corner.exits is exits[0] and corner in exits[0][0].exits


def test_callbacks_work_on_the_objects_that_came_back(again):
    def counter():
        def count():
            nonlocal calls
            calls += 1
            return calls

        calls = 5
        return count, lambda: calls

    node, items = Node(4), []
    values = node, node.doubled, items, items.append, partial(max, 3), counter(), iter([1, 2, 3])
    next(values[-1])
    node, doubled, items, append, at_least, (count, peek), rest = again(holding(*values))
    node.value = 10
    append(count())
    assert (doubled(), items, peek(), at_least(1), list(rest)) == (20, [6], 6, 3, [2, 3])


def test_an_object_that_a_module_names_stays_that_object(again):
    def play(): ...

    world = App().add_systems(Update, play).world
    world.get(world.spawn(Box()), Box).content = [SWORD]
    assert again(world) == [[SWORD]]


def test_the_checksum_tells_the_rooms_of_a_dungeon_apart():
    rooms = dungeon(30)
    assert len({digest([rooms, rooms[15, y]]) for y in range(10, 20)}) == 10
    before = digest([rooms[0, 0]])
    rooms[29, 29].exits.reverse()
    assert digest([rooms[0, 0]]) != before


def test_the_checksum_visits_an_object_once_however_many_ways_lead_to_it():
    layer = [1]
    for _ in range(200):
        layer = [layer, (layer, layer)]
    assert digest([layer]) != digest([layer[0]])


def test_sharing_does_not_change_the_checksum():
    node = Node([1.5, "é"])
    assert digest([node, node]) == digest([Node([1.5, "é"]), Node([np.float32(1.5), "é"])])


def test_values_that_look_alike_differ():
    values = [
        ["a, b"],
        ["a", "b"],
        ["'a', 'b'"],
        [1],
        [True],
        [1.0],
        ["1"],
        (1,),
        {1},
        {1: 1},
        [[1]],
    ]
    values += ["x" * 300, "x" * 301, [], [None], ["None"], [[], []], [[[]]], Node(1), Room([1])]
    assert len({digest([each]) for each in values}) == len(values)
