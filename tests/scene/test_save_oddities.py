"""Whatever a game holds, `save` refuses and keeps the old file, or `load` takes what it wrote."""

import datetime
import enum
import functools
from collections import defaultdict, deque
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest

import covey
from covey import ChildOf, Component, CoveyError, Entity, Event, Name, Resource, Timer, Vec2, World
from covey.scene import load, save


class Flags(enum.Flag):
    A = 1
    B = 2


class Numbers(Component):
    flag: bool = False
    flags: Flags = Flags.A
    target: Entity | None = None
    timer: Timer = Timer(1.0)


@dataclass(frozen=True)
class Link:
    next: object = None


class Pair(NamedTuple):
    first: int
    second: Vec2


@dataclass
class Typed:
    count: int
    place: tuple[int, int] = (0, 0)


class Held(Component):
    value: object = None
    points: list[Vec2] = covey.field(default_factory=list, native=False)
    names: dict[int, str] = covey.field(default_factory=dict, native=False)
    rows: list[tuple[int, Entity]] = covey.field(default_factory=list, native=False)
    typed: list[Typed] = covey.field(default_factory=list, native=False)


class Strict(Component):
    link: Link


class Linked(Resource):
    socket: object = covey.field(transient=True)
    count: int = 0


class Noise(Event):
    value: object


class Keyed:
    def __init__(self, key):
        self.key, self.friends = key, set()

    def __hash__(self):
        return hash(self.key)

    def __eq__(self, other):
        return self is other


class Fussy:
    def __getstate__(self):
        return 1

    def __setstate__(self, state):
        raise RuntimeError("no")


class Secretive:
    def __getstate__(self):
        raise TypeError("no")


class Slotted:
    __slots__ = ("__hidden", "a", "unset")

    def __init__(self):
        self.a = self.__hidden = 1


class Odd:
    pass


class Text(str):
    pass


class Items(list):
    pass


def chain(link, count=5000):
    return functools.reduce(lambda value, _: link(value), range(count), None)


def closure(inner):
    return lambda: inner


def with_attributes(attributes):
    vars(made := Odd()).update(attributes)
    return made


def friends():
    first, second = Keyed(1), Keyed(2)
    first.friends, second.friends = {first, second}, {first, second}
    first.key = vars(first).pop("key")  # It now comes after the set that needs it.
    return [first, {second: first}]


def tuple_in_a_cycle():
    (inner := []).append(outer := (inner,))
    return outer


def frozen_in_a_cycle():
    object.__setattr__(link := Link(), "next", link)
    return link


def without(value, name):
    delattr(value, name)
    return value


def local_twins():
    def make(fields):
        return dataclass(type("Twin", (), {"__annotations__": dict.fromkeys(fields, int)}))

    return [make("a")(1), make("bc")(1, 2)]


VALUES = {
    "frozen chain": lambda: chain(Link),
    "tuple chain": lambda: chain(lambda each: (each,)),
    "list chain": lambda: chain(lambda each: [each]),
    "closure chain": lambda: chain(closure),
    "partial chain": lambda: chain(lambda each: functools.partial(closure, each), 500),
    "shared frozen chain": lambda: list(
        functools.reduce(lambda links, _: [Link(links[0]), *links], range(600), [None])
    ),
    "reversed shared frozen chain": lambda: list(
        functools.reduce(lambda links, _: [*links, Link(links[-1])], range(600), [None])
    ),
    "set chain": lambda: chain(lambda each: frozenset([each]), 500),
    "hashes in a cycle": friends,
    "tuple in a cycle": tuple_in_a_cycle,
    "frozen in a cycle": frozen_in_a_cycle,
    "refusing setstate": Fussy,
    "shared refusing setstate": lambda: [Fussy()] * 2,
    "refusing getstate": Secretive,
    "slots": Slotted,
    "attribute named as a tag": lambda: with_attributes({"$type": 1, "$state": 2, "$items": 3}),
    "attribute with no name": lambda: with_attributes({"": Odd(), 1: 2}),
    "deleted field": lambda: without(Typed(1), "count"),
    "surrogates": lambda: {"\ud800": ["\udfff\ud800", "\0"]},
    "tag as a key": lambda: {"$type": "$shared", "value": 0},
    "items as a key": lambda: ({"items": 1},),
    "odd keys": lambda: {float("nan"): 1, None: 2, (1, Link()): 3, 1 << 20000: 4},
    "impossible entities": lambda: [Entity(0), Entity(-1), Entity(1 << 70)],
    "misfit in a named tuple": lambda: Pair("one", [1, 2]),
    "subclasses": lambda: [Text("a"), Items([1]), defaultdict(list), deque([1], 1)],
    "arrays": lambda: [np.array([None]), np.zeros(0), np.array("é"), np.zeros(1, "i4,f4")],
    "slice of text": lambda: slice("a", 1.5),
    "dates": lambda: [datetime.datetime.now(datetime.UTC), datetime.timedelta.max],
    "unnamed flag": lambda: [Flags(0), Flags.A | Flags.B],
    "twins": local_twins,
    "record": lambda: Linked(socket=1),
    "record with a chain": lambda: Strict(chain(Link, 100)),
}


def check(world, path, types=()):
    """Returns whether it was saved."""
    save(World(), path)
    good = path.read_bytes()
    try:
        save(world, path)
    except CoveyError:
        assert path.read_bytes() == good
        return False
    for replace in (True, False):
        (other := World()).spawn()
        load(other, path, types, replace=replace)
        assert len(other) == len(world) + (not replace)
    return True


@pytest.fixture
def path(tmp_path):
    return tmp_path / "slot.covey"


@pytest.mark.parametrize("name", VALUES)
def test_an_odd_value_never_costs_the_rest_of_the_save(path, name):
    world = World()
    world.get(world.spawn(Held(), Name("\ud800")), Held).value = VALUES[name]()
    world.insert_resource(with_attributes({"value": VALUES[name]()}))
    assert check(world, path)


@pytest.mark.parametrize("field", ["points", "names", "rows", "typed"])
def test_a_container_may_have_come_to_hold_what_its_annotation_does_not_allow(path, field):
    items = [
        1,
        "a",
        None,
        2.5,
        [1],
        {"a": 1},
        (1,),
        (1.5, -3),
        Typed("a", [1]),
        Vec2(1, 2),
        1 << 70,
    ]
    for item in items:
        world = World()
        held = getattr(world.get(world.spawn(Held()), Held), field)
        held.update({"key": item}) if field == "names" else held.append(item)
        assert check(world, path)
        load(other := World(), path)
        assert getattr(other.query(Held).single(), field) == held


@pytest.mark.parametrize(
    ("cls", "field", "value"),
    [
        (Numbers, "flag", 7),
        (Numbers, "flags", 64),
        (Numbers, "target", -1),
        (Numbers, "target", 1 << 40),
    ],
)
def test_a_column_may_have_been_given_anything(path, cls, field, value):
    world = World()
    world.spawn(Numbers(), ChildOf(world.spawn()))
    world.spawn()
    (part,) = [each for each in world._stores[cls].parts if len(each.table)]
    column = part.column(cls.__schema__.by_name[field].first_leaf)
    column.view(np.uint8 if field == "flag" else column.dtype)[:] = value
    assert check(world, path) == (value in (7, 1 << 40))


def test_a_resource_with_a_transient_field_and_no_default_is_kept_until_there_is_one(path):
    (world := World()).insert_resource(Linked("socket", 3))
    assert check(world, path)
    (other := World()).insert_resource(Linked("other"))
    load(other, path)
    assert (other.resource(Linked).socket, other.resource(Linked).count) == ("other", 3)


class Menu:
    @dataclass
    class Settings:
        page: int = 0


class Sound:
    @dataclass
    class Settings:
        volume: float = 1.0


@pytest.mark.parametrize("has_both", [True, False])
def test_plain_resources_may_share_a_name(path, has_both):
    (world := World()).insert_resource(Menu.Settings(3))
    world.insert_resource(Sound.Settings(0.5))
    if not has_both:
        world.remove_resource(Menu.Settings)
    save(world, path)
    (used := World()).insert_resource(Menu.Settings(9))
    for other in (World(), used):
        load(other, path, replace=True)
        assert other.resource(Sound.Settings).volume == 0.5
        assert other.has_resource(Menu.Settings) == has_both
        assert other.checksum() == world.checksum()


def test_a_chain_of_closures_comes_back_whole(path):
    (world := World()).insert_resource(with_attributes({"first": chain(closure)}))
    save(world, path)
    load(other := World(), path)
    link, length = other.resource(Odd).first, 0
    while link is not None:
        link, length = link(), length + 1
    assert length == 5000


def test_two_classes_with_one_name(path):
    def define(base, **fields):
        return type(base)("Twin", (base,), {"__annotations__": fields})

    first, second = local_twins()
    (world := World()).insert_resource(first)
    world.insert_resource(second)
    assert not check(world, path)
    (world := World()).spawn(define(Component, a=int)(1))
    world.query(stale := define(Component, b=str))
    world.despawn(world.spawn(stale("b"), Name("b")))
    assert check(world, path)
