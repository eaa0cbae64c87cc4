"""Random graphs of objects keep their shape, and all that they share, in every kind of copy."""

import copy
import random
from collections import defaultdict, deque
from dataclasses import dataclass, field

import numpy as np
import pytest

from covey import Array, Component, Resource, World
from covey.reflect import Descriptor
from covey.scene import load, save


class Box(Component):
    value: object = None


class Room:
    def __init__(self, number):
        self.number, self.exits = number, []


@dataclass(frozen=True)
class Junction:
    number: int
    exits: dict = field(default_factory=dict, compare=False)


class Party:
    def __init__(self, number, exits=()):
        self.number, self.exits = number, list(exits)


class PartyDescriptor(Descriptor):
    cls = Party

    def split(self, value):
        return [value.number, *value.exits]

    def join(self, parts):
        return Party(parts[0], parts[1:])


def random_graph(seed):
    """A party leads only to rooms, since one that is made of its parts cannot be one of them."""
    chance = random.Random(seed)
    kinds = chance.choice([[Room], [Junction], [Room, Junction], [Room, Room, Junction, Party]])
    nodes = [chance.choice(kinds)(number) for number in range(chance.choice([3, 12, 70]))]
    for node in nodes:
        near = [nodes[(node.number + step) % len(nodes)] for step in (1, -1, chance.randrange(9))]
        near = near[: chance.randint(1, 3)]
        if type(node) is Party:
            node.exits += [each for each in near if type(each) is Room]
        elif type(node) is Junction:
            node.exits.update(dict.fromkeys(near))
        else:
            table = defaultdict(list, dict.fromkeys(near))
            node.exits = chance.choice([near, tuple(near), deque(near), table])
    return chance.sample(nodes, chance.randint(1, len(nodes)))


def shape_of(roots):
    found, numbers, shape = list(roots), {id(each): at for at, each in enumerate(roots)}, []
    for node in found:
        for each in node.exits:
            assert each in node.exits
            if numbers.setdefault(id(each), len(found)) == len(found):
                found.append(each)
        exits = [numbers[id(each)] for each in node.exits]
        shape.append((type(node), node.number, type(node.exits), exits))
    return shape


def copies_of(world, path):
    save(world, path)
    load(loaded := World(), path)
    twin = copy.deepcopy(world)
    world.restore(world.snapshot())
    return world, loaded, twin


@pytest.mark.parametrize("seed", range(60))
def test_a_graph_keeps_its_shape(seed, tmp_path, caplog):
    world, roots = World(), random_graph(seed)
    for each in roots:
        world.get(world.spawn(Box()), Box).value = each
    expected = shape_of(roots), world.checksum()
    for each in copies_of(world, tmp_path / "slot.covey"):
        assert (shape_of([box.value for box in each.query(Box)]), each.checksum()) == expected
    assert caplog.messages == []


class Level(Resource):
    tiles: Array[np.int32]


@pytest.mark.parametrize(
    "view", [np.s_[:], np.s_[1:3, 1:], np.s_[::-1, ::2], np.s_[2], np.s_[:, 3], np.s_[3, None]]
)
def test_a_view_of_an_array_stays_one(view, tmp_path):
    world, tiles = World(), np.arange(16, dtype=np.int32).reshape(4, 4).copy()
    world.insert_resource(Level(tiles))
    tiles, heights = world.resource(Level).tiles, np.zeros((4, 4))
    for value in (tiles[view], heights[view].T, heights):
        world.get(world.spawn(Box()), Box).value = value
    for each in copies_of(world, tmp_path / "slot.covey"):
        room, hill, heights = (box.value for box in each.query(Box))
        room[...], hill[...] = -1, 1
        expected = np.zeros((4, 4), bool)
        expected[view] = True
        assert ((each.resource(Level).tiles == -1) == expected).all()
        assert (heights == expected).all()


def test_a_save_has_only_the_part_of_an_array_that_the_game_holds(tmp_path):
    world = World()
    world.get(world.spawn(Box()), Box).value = np.ones(1 << 18)[:4]
    save(world, path := tmp_path / "slot.covey")
    assert path.stat().st_size < 10_000


class Gold(int):
    def __new__(cls, coins, *, owner):
        made = super().__new__(cls, coins)
        made.owners = [owner]
        return made


class Word(str):
    __slots__ = ()


class Path(tuple): ...


def test_a_class_may_derive_from_a_built_in_value(tmp_path):
    world, values = World(), [Gold(7, owner="ann"), Word("hello"), Path([1, [2]])]
    world.get(world.spawn(Box()), Box).value = values
    for each in copies_of(world, tmp_path / "slot.covey"):
        found = each.query(Box).single().value
        assert (found, list(map(type, found))) == (values, [Gold, Word, Path])
        assert found[0].owners == ["ann"] and found[0].owners is not values[0].owners
