"""Saving and loading a world whose classes stay the same."""

import math
import re
import threading
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covey import (
    AccessError,
    App,
    ChildOf,
    Color,
    Component,
    Entity,
    Name,
    OnAdd,
    OnRemove,
    Quat,
    Query,
    Random,
    Resource,
    SceneError,
    State,
    Time,
    Timer,
    Vec2,
    Vec3,
    World,
    field,
)
from covey.assets import AssetPlugin, Assets, AssetServer, Handle, MemorySource
from covey.scene import load, read_header, save
from covey.spatial import Grid

from . import every_field as sample
from . import running_game
from .every_field import TYPES, Item, Layers, Level, Mood, Numbers, Objects, Stunned, Values


class Holder(Component):
    value: Any = None


class Target(Component):
    entity: Entity | None = None


@pytest.fixture
def file(tmp_path):
    return tmp_path / "game.covey"


def busy_world():
    """What is loaded into it gets other ids."""
    world = World()
    for entity in world.spawn_batch(20)[::3]:
        world.despawn(entity)
    return world


def test_a_file_of_version_1_opens_for_ever():
    app = sample.make_app()
    world = app.world
    ids = load(world, Path(__file__).parent / "formats" / "version-1.covey", TYPES)
    hero, first, second = map(Entity, ids[:3].tolist())
    assert ids.tolist() == [1 << 32 | 1, 2, 3, 5, 6]
    assert (world.get(hero, Numbers), world.get(hero, Stunned)) == (sample.NUMBERS, Stunned(3))
    assert world.get(second, Values) == sample.values(hero)
    assert world.get(first, Objects) == sample.objects(second)
    assert world.children(hero) == [second, first]
    assert world.resource(Level) == Level(np.array([[1, 2], [3, 4]]), hero)
    assert (world.resource(Time).elapsed, world.resource(Random).seed) == (0.5, 5)
    assert world.resource(State[Mood]).current is Mood.CALM
    app.update(0.25)
    assert [e for e, name in world.query(Entity, Name) if name.value == "drop"] == [5, 6, 7]
    assert world.spawn() == 8


def test_a_file_of_version_2_opens_for_ever(caplog):
    with running_game.create_app() as original, running_game.create_app() as loaded:
        load(loaded.world, running_game.FILE, replace=True)
        lines = running_game.play(loaded, 15)
        assert lines == running_game.play(original, running_game.SAVED_AT + 15)
    assert lines.count("the cat wakes") == 1 and any(each[:2] == "3 " for each in lines)
    assert (read_header(running_game.FILE).summary, caplog.messages) == ({"chapter": 1}, [])


def test_a_fresh_world_becomes_the_saved_one(file):
    world, loaded = sample.make_world(), World()
    save(world, file)
    load(loaded, file, TYPES)
    assert loaded.checksum() == world.checksum()
    assert list(loaded.query(Entity)) == list(world.query(Entity))
    assert [loaded.spawn() for _ in range(3)] == [world.spawn() for _ in range(3)]


def timeless(file):
    """Its bytes, without the time of saving and the checksums that cover that."""
    return re.sub(rb'"saved_at":"[^"]*"|"crc":\d+} *', b"", file.read_bytes()[24:-4])


def test_saving_what_was_loaded_gives_the_same_bytes(file, tmp_path):
    world, loaded = sample.make_world(), sample.make_app().world
    save(world, file)
    load(loaded, file, TYPES)
    save(loaded, tmp_path / "again.covey")
    assert timeless(tmp_path / "again.covey") == timeless(file)


def test_an_empty_world(file):
    save(World(), file)
    world = busy_world()
    assert len(load(world, file)) == 0
    assert len(load(world, file, replace=True)) == len(world) == 0


def test_adding_to_a_world_remaps_every_reference_each_time(file):
    save(sample.make_world(), file)
    world = busy_world()
    before = set(world.query(Entity))
    for _ in range(2):
        ids = load(world, file, TYPES)
        hero, first, second = map(Entity, ids[:3].tolist())
        assert before.isdisjoint(ids.tolist())
        assert world.get(second, Values) == sample.values(hero)
        assert world.get(first, Objects) == sample.objects(second)
        assert world.children(hero) == [second, first]
        assert world.resource(Level).boss == hero
        before |= set(ids.tolist())
    assert set(world.query(Entity)) == before


@pytest.mark.parametrize("make_world", [World, busy_world])
def test_a_reference_to_the_dead_never_names_the_living(file, make_world):
    world = World()
    dead = world.spawn()
    world.despawn(dead)
    world.spawn(Target(dead), Holder([dead]))  # It has the same index.
    save(world, file)
    world = make_world()
    (entity,) = load(world, file, (Target, Holder))
    world.spawn_batch(50)
    assert not world.is_alive(world.get(entity, Target).entity)
    assert not world.is_alive(world.get(entity, Holder).value[0])


def test_a_deep_family_keeps_the_order_of_its_siblings(file):
    world = World()
    ids = world.spawn_batch(300).tolist()
    order = np.random.default_rng(1).permutation(ids).tolist()
    for at, child in enumerate(order[1:]):
        world.insert(child, ChildOf(order[at - at % 3]))
    save(world, file)
    for loaded in (World(), busy_world()):
        new = dict(zip(ids, load(loaded, file).tolist(), strict=True))
        assert all(loaded.children(new[e]) == [new[c] for c in world.children(e)] for e in ids)


def test_a_grid_finds_the_entities_by_their_new_ids(file):
    world = World()
    world.insert_resource(grid := Grid(4.0))
    grid.add(world.spawn(), Vec2(1, 1))
    save(world, file)
    (entity,) = load(loaded := busy_world(), file)
    assert list(loaded.resource(Grid).near(Vec2(), 2)) == [(entity, Vec2(1, 1))]


def test_what_is_transient_is_left_out(file):
    class Cache(Component, transient=True):
        lock: object = None

    class Body(Component, requires=(Cache,)):
        contacts: list[object] = field(default_factory=list, transient=True)

    class Link(Resource):
        socket: object = field(transient=True)
        sent: int = 0

    world = World()
    world.spawn(Cache(threading.Lock()))
    body = world.spawn(Body([threading.Lock()]), Cache(1))
    world.insert_resource(link := Link(socket := threading.Lock(), 3))
    save(world, file)
    link.sent = 9
    load(world, file, replace=True)
    assert list(world.query(Entity, Body, Cache)) == [(body, Body(), Cache())]
    assert (len(world), len(world.query(Cache))) == (2, 1)
    assert world.resource(Link) is link
    assert (link.socket, link.sent) == (socket, 3)


def test_a_requirement_that_was_removed_stays_removed(file):
    world = World()
    world.remove(world.spawn(sample.Tag()), Name)
    save(world, file)
    load(loaded := World(), file, TYPES)
    assert loaded.checksum() == world.checksum()


def test_observers_hear_the_old_go_and_the_new_come_once_all_is_there(file):
    world, heard = World(), []
    parent = world.spawn(Name("saved"))
    world.spawn(ChildOf(parent))
    save(world, file)
    world.get(parent, Name).value = "later"
    for kind in (OnRemove[Name], OnAdd[Name]):
        world.observe(kind, lambda e: heard.append((str(world.get(e.entity, Name)), len(world))))
    load(world, file, replace=True)
    assert heard == [("later", 2), ("saved", 2)]


def test_loading_during_a_query_of_a_system_is_refused(file):
    world = World()
    world.spawn(Name())
    save(world, file)

    def reach_around(names: Query[Name]):
        for _ in names:
            load(world, file, replace=True)

    with pytest.raises(AccessError):
        world.run_system(reach_around)
    assert len(world) == 1


class Reader:
    extensions = ("txt",)

    def __init__(self, kind, read):
        self.kind, self.read = kind, read

    def load(self, data, context):
        return self.read(data)


class Sign(Component):
    text: Handle[str]


def app_with_signs():
    app = App().add_plugins(AssetPlugin())
    server = app.world.resource(AssetServer).add_source("mem", MemorySource({"a.txt": "Stop"}))
    server.add_loader(Reader(str, bytes.decode)).add_loader(Reader(bytes, bytes))
    return app, server, app.world.resource(Assets[str])


def test_assets_load_as_the_type_of_their_field(file):
    app, server, texts = app_with_signs()
    app.world.spawn(Sign(server.load("mem://a.txt", str)))
    app.world.spawn(Sign(texts.add("Go", name="go")))
    save(app.world, file)
    app, server, texts = app_with_signs()
    load(app.world, file, [Sign])
    texts.add("Go on", name="go")
    server.wait()
    app.update(0)
    assert [texts.get(sign.text) for sign in app.world.query(Sign)] == ["Stop", "Go on"]


class Forgetful(Component):
    lock: object = field(transient=True)


@pytest.mark.parametrize(
    ("make", "place", "cause"),
    [
        (lambda: Holder([1, {"a": threading.Lock()}]), "Holder.value", "type lock cannot be"),
        (lambda: Holder(threading.current_thread), "Holder.value", "not the game's own"),
        (lambda: Holder(np.array(["a"])), "Holder.value", "Use one of numbers"),
        (lambda: Holder(Handle._counted(9999)), "Holder.value", 'name="ball"'),
        (lambda: Sign(Handle._counted(9999)), "Sign.text", 'name="ball"'),
    ],
)
def test_a_value_that_cannot_be_stored_is_named_and_costs_nothing_else(
    file, make, place, cause, caplog
):
    world = World()
    fine = world.spawn(Name("fine"), Holder([1]), Sign(sample.PICTURE))
    culprit = world.spawn(Name("culprit"), Holder(), Sign(sample.PICTURE))
    world.insert(culprit, make())
    save(world, file)
    (message,) = caplog.messages
    for part in (str(file), f"in {place} of {culprit} ('culprit')", cause):
        assert part in message
    load(loaded := World(), file)
    assert (loaded.get(fine, Holder).value, loaded.get(fine, Sign).text) == ([1], sample.PICTURE)
    assert loaded.get(culprit, Name).value == "culprit"


def test_what_could_not_be_loaded_is_refused_before_anything_is_written(file):
    world = World()
    world.spawn(Name("culprit"), Forgetful(1))
    file.write_text("old")
    with pytest.raises(SceneError, match=r"In Forgetful.lock of .*culprit.*no default"):
        save(world, file)
    assert [each.read_text() for each in file.parent.iterdir()] == ["old"]


def test_a_resource_that_cannot_be_stored_is_named(file, caplog):
    class Network(Resource):
        peers: list[object]

    world = World()
    world.insert_resource(Network([object()]))
    save(world, file)
    assert "the resource Network.peers. A value of the type object" in caplog.text


def test_two_classes_with_one_name_are_refused(file):
    class Other(Component, name="Holder"): ...

    world = World()
    world.spawn(Holder(), Other())
    with pytest.raises(SceneError, match="name="):
        save(world, file)


def whole(bits, signed=True):
    return st.integers(-signed << bits - 1, (1 << bits - signed) - 1)


def vectors(cls):
    return st.builds(cls, *[st.floats(width=32, allow_nan=False)] * len(cls.__match_args__))


ENTITIES = st.integers(1, 3).map(Entity)
HANDLES = st.text(min_size=1).map(Handle._of_path)
FLAGS = st.sampled_from([Layers(0), *Layers, ~Layers(0)])
TIMERS = st.builds(Timer, st.floats(0.1, 9), repeating=st.booleans())
TEXT = st.text(st.characters() | st.sampled_from("\ud800\0")) | st.sampled_from(["$type", "nan"])
KEYS = st.one_of(
    st.none(), st.booleans(), st.integers(), TEXT, st.binary(), st.sampled_from(Mood), FLAGS
)
ARRAYS = st.builds(np.full, st.lists(st.integers(0, 2), max_size=3), st.floats() | whole(64))
ATOMS = st.one_of(KEYS, st.floats(), ENTITIES, HANDLES, vectors(Vec3), TIMERS, ARRAYS)
ANYTHING = st.recursive(
    ATOMS | st.frozensets(KEYS) | st.sets(KEYS),
    lambda inner: st.one_of(
        st.lists(inner),
        st.lists(inner).map(tuple),
        st.lists(inner).map(deque),
        st.dictionaries(KEYS | st.tuples(KEYS), inner),
    ),
    max_leaves=8,
)
INTEGERS = [*map(whole, (8, 16, 32, 64)), *(whole(bits, signed=False) for bits in (8, 16, 32))]
COMPONENTS = st.one_of(
    st.builds(Numbers, st.booleans(), *INTEGERS, st.floats(width=32), st.floats()),
    st.builds(
        Values,
        *map(vectors, (Vec2, Vec3, Quat, Color)),
        *(TIMERS, st.sampled_from(Mood), FLAGS),
        *(ENTITIES, st.none() | ENTITIES, HANDLES, st.none() | HANDLES),
    ),
    st.builds(Objects, TEXT, st.lists(st.builds(Item, TEXT, ENTITIES)), ANYTHING),
    st.builds(Stunned, st.floats(width=32)),
)


@settings(max_examples=60, deadline=None, database=None, derandomize=True)
@given(st.lists(st.lists(COMPONENTS, unique_by=type), max_size=6), st.sets(st.integers(0, 5)))
def test_any_world_comes_back_the_same(tmp_path_factory, entities, dying):
    file = tmp_path_factory.getbasetemp() / "any.covey"
    world = World()
    for at, entity in enumerate([world.spawn(*components) for components in entities]):
        if at in dying:
            world.despawn(entity)
    world.spawn(Holder(math.nan))
    save(world, file)
    load(loaded := busy_world(), file, (*TYPES, Holder, Layers), replace=True)
    assert loaded.checksum() == world.checksum()
    assert loaded.spawn_batch(8).tolist() == world.spawn_batch(8).tolist()


class Curve(Component):
    end: float | Vec2 = field(default=0.0, native=False)
    stops: tuple[float, ...] = field(default=(), native=False)
    weights: dict[str, list[float]] = field(default_factory=dict, native=False)


def test_a_whole_number_where_a_float_is_expected_stays_whole(tmp_path):
    world, later = World(), World()
    entity = world.spawn(Curve(80, (1, 0.5), {"a": [2, 2.0]}))
    save(world, tmp_path / "slot.covey")
    load(later, tmp_path / "slot.covey", types=[Curve])
    curve = later.get(entity, Curve)
    assert repr((curve.end, curve.stops, curve.weights)) == "(80, (1, 0.5), {'a': [2, 2.0]})"
    assert later.checksum() == world.checksum()
