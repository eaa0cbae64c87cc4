"""Native fields in snapshots, saves, scenes and clones, and the memory that they take."""

import copy
import ctypes
import gc
import json
import sys
import weakref
from collections import Counter, defaultdict, deque
from dataclasses import dataclass

import pytest

from covey import (
    App,
    Commands,
    Component,
    Coroutines,
    Entity,
    Event,
    EventReader,
    Mut,
    Name,
    Query,
    ResMut,
    Resource,
    Startup,
    Update,
    Vec2,
    World,
    compiled,
    field,
    wait_frames,
)
from covey.ecs.handle import Handle
from covey.ecs.holders import held_handles
from covey.scene import load, save


@dataclass
class Stop:
    place: Vec2
    visits: int = 0


class Walker(Component):
    route: list[Stop] = field(default_factory=list)
    met: set[Entity] = field(default_factory=set)
    words: frozenset[str] = frozenset()
    trail: deque[tuple[int, str]] = field(default_factory=deque)
    counts: Counter[str] = field(default_factory=Counter)


class Atlas(Resource):
    areas: dict[str, list[int]] = field(default_factory=dict)
    doors: defaultdict[int, set[int]] = field(default_factory=lambda: defaultdict(set))


class Said(Event):
    words: list[str] = field(default_factory=list)


class Icons(Component):
    images: dict[str, Handle[str]] = field(default_factory=dict)


def populated():
    world = App().world
    others = [world.spawn(Name(f"other {number}")) for number in range(20)]
    stops = [Stop(Vec2(1, 2), 3)]
    entity = world.spawn(
        Walker(stops, set(), frozenset("xyz"), deque([(1, "a")], 4), Counter("aab"))
    )
    world.get(entity, Walker).met.update(others[::-3])
    world.insert_resource(Atlas({"cave": [1, 2]}))
    world.resource(Atlas).doors[1].update([9, 2, 5])
    return world


def contents(world):
    (walker,) = world.query(Walker)
    met = [world.get(each, Name).value for each in walker.met]
    return met, repr([walker.route, walker.words, walker.trail, walker.counts])


def test_a_save_keeps_values_and_the_order_of_sets(tmp_path):
    world, other = populated(), App().world
    save(world, tmp_path / "a.covey")
    load(other, tmp_path / "a.covey", [Walker], replace=True)
    assert contents(other) == contents(world)
    assert list(other.resource(Atlas).doors[1]) == [9, 2, 5]
    assert other.checksum() == world.checksum()


def test_a_scene_has_them_as_plain_json_and_gives_sets_the_order_of_the_file(tmp_path):
    world, other, path = populated(), App().world, tmp_path / "a.json"
    save(world, path)
    assert "$type" not in path.read_text()
    assert json.loads(path.read_text())
    other.spawn()
    load(other, path, [Walker])
    (walker,) = other.query(Walker)
    assert list(walker.words) == ["x", "y", "z"]
    assert sorted(contents(other)[0]) == sorted(contents(world)[0])
    assert (walker.route, walker.trail.maxlen) == ([Stop(Vec2(1, 2), 3)], 4)


def test_a_scene_has_a_defaultdict_as_a_dict_and_gives_it_its_factory(tmp_path):
    class Index(Component):
        named: defaultdict[str, list[int]]
        numbered: defaultdict[int, set[int]]
        nested: list[defaultdict[str, Vec2] | None]
        of_objects: defaultdict[str, Counter[str]] = field(native=False)
        by_default: dict[int, float] = field(default_factory=lambda: defaultdict(float))

    index = Index(
        defaultdict(list, a=[1]),
        defaultdict(set, {1: {2}, 3: set()}),
        [None, defaultdict(Vec2, b=Vec2(1, 2))],
        defaultdict(Counter, c=Counter("a")),
        defaultdict(float, {4: 0.5}),
    )
    world, other, path = World(), World(), tmp_path / "a.json"
    world.spawn(copy.copy(index))
    save(world, path)
    assert "$type" not in path.read_text()
    load(other, path, [Index])
    (read,) = other.query(Index)
    assert repr(read) == repr(index)


def test_files_are_the_same_whether_or_not_a_field_is_native(tmp_path):
    def holder(native):
        class Holder(Component):
            stops: dict[str, list[Stop]] = field(native=native)
            again: dict[str, list[Stop]] = field(native=native)

        return Holder

    stops = {"a": [Stop(Vec2(1, 2))] * 2}
    for written, read in ((False, True), (True, False)):
        world, other, Old, New = World(), World(), holder(written), holder(read)
        record = world.get(world.spawn(Old({}, {})), Old)
        record.stops = record.again = stops  # As objects, they are shared in the save.
        save(world, tmp_path / "a.covey")
        load(other, tmp_path / "a.covey", [New])
        assert list(other.query(New)) == [New(stops, stops)]
        assert other.checksum() == world.checksum()


def test_a_handle_with_no_name_is_saved_as_one_in_any_other_field(tmp_path, caplog):
    world, other = World(), World()
    world.spawn(Icons({"made": Handle._counted(3), "read": Handle._of_path("a.png")}))
    save(world, tmp_path / "a.covey")
    load(other, tmp_path / "a.covey")
    (icons,) = other.query(Icons)
    assert icons.images["read"].path == "a.png"
    assert "without a name" in icons.images["made"].path
    assert "Icons.images" in caplog.text


async def walk(walker: Walker, atlas: Atlas):
    route, cave, doors = walker.route, atlas.areas["cave"], atlas.doors[1]
    stop, taken = route[0], copy.copy(walker.met)
    while True:
        await wait_frames(1)
        stop.visits += 1
        route.append(Stop(Vec2(stop.visits, taken.pop())))
        cave.append(len(route))
        doors.add(100 - len(cave))


def begin(walkers: Query[Mut[Walker]], atlas: ResMut[Atlas], coroutines: Coroutines):
    coroutines.start(walk(walkers.single(), atlas))


def walking_game():
    app = App().insert_resource(Atlas({"cave": []})).add_systems(Startup, begin)
    walker = app.world.get(app.world.spawn(Walker([Stop(Vec2())])), Walker)
    walker.met.update(map(Entity, range(90, 0, -7)))
    return app


def outcome(app, frames):
    for _ in range(frames):
        app.update(0.1)
    (walker,) = app.world.query(Walker)
    return repr([walker.route, copy.copy(walker).route, copy.copy(app.world.resource(Atlas))])


@pytest.mark.parametrize("way", ["restore", "load", "clone", "restore in a clone"])
def test_a_coroutine_goes_on_changing_the_parts_that_it_holds(way, tmp_path):
    expected, app = outcome(walking_game(), 7), walking_game()
    outcome(app, 3)
    if way == "load":
        save(app.world, tmp_path / "a.covey")
        outcome(app := walking_game(), 1)
        load(app.world, tmp_path / "a.covey", replace=True)
    elif way == "clone":
        app = copy.deepcopy(first := app)
        assert outcome(first, 4) == expected
    else:
        snapshot = app.world.snapshot()
        outcome(app, 2)
        if way != "restore":
            app, snapshot = copy.deepcopy((app, snapshot))
        app.world.restore(snapshot)
    assert outcome(app, 4) == expected


def test_a_list_that_was_taken_after_a_snapshot_leaves_its_field_in_the_restore():
    world = populated()
    snapshot = world.snapshot()
    route = next(iter(world.query(Mut[Walker]))).route
    world.restore(snapshot)
    route.clear()
    assert contents(world) == contents(populated())


def test_events_go_back_with_their_lists():
    def heard(events: EventReader[Said]):
        return [list(each.words) for each in events]

    app = App()
    app.world.send(Said(["a"]))
    app.world.send(Said(["b", "c"]))
    snapshot, twin = app.world.snapshot(), copy.deepcopy(app)
    for _ in range(3):
        app.update()
    app.world.restore(snapshot)
    assert app.world.run_system(heard) == twin.world.run_system(heard) == [["a"], ["b", "c"]]


def test_a_handle_in_a_container_keeps_its_asset():
    class Shown(Event):
        images: list[Handle[str]]

    gc.collect()  # The handles of earlier tests have the same ids.
    world, ids = World(), {-1, -2, -3, -4, -5}
    entity = world.spawn(Icons({"a": Handle._counted(1)}))
    snapshot = world.snapshot()
    world.insert(entity, Icons({"a": Handle._counted(2)}))
    world.send(Shown([Handle._counted(3)]))
    plain = Icons({"a": Handle._counted(4)})
    assert held_handles(world, ids) == {-1, -2, -3, -4}
    del snapshot, plain
    assert held_handles(world, ids) == {-2, -3}


def test_a_world_whose_lists_have_been_used_is_freed():
    world = populated()
    route, gone = next(iter(world.query(Mut[Walker]))).route, weakref.ref(world)
    del world
    gc.collect()
    route.append("anything")
    assert gone() is None


class _Usage(ctypes.Structure):
    _fields_ = [("fields", ctypes.c_size_t * 10)]


def allocated():
    """The bytes that glibc's malloc has given out."""
    gc.collect()
    read = ctypes.CDLL(None).mallinfo2
    read.restype = _Usage
    usage = read().fields
    return usage[4] + usage[7]


@pytest.mark.skipif(
    sys.platform != "linux" or not hasattr(ctypes.CDLL(None), "mallinfo2"), reason="It needs glibc."
)
def test_memory_stays_flat():
    class Tag(Component): ...

    def fill(walkers: Query[tuple[Entity, Mut[Walker]]], atlas: ResMut[Atlas], commands: Commands):
        for entity, walker in walkers:
            walker.route = [Stop(Vec2())] * 8
            walker.counts.update("some words")
            commands.insert(entity, Name(f"walker {entity}"), Walker(walker.route))
        atlas.areas = {str(number): [number] * 50 for number in range(20)}
        for _ in range(40):
            commands.spawn(Walker([Stop(Vec2())] * 8))

    @compiled
    def thin(walkers: Query[tuple[Entity, Walker]], commands: Commands) -> None:
        count = 0
        for entity, _ in walkers:
            count = count + 1
            if count > 30:
                commands.despawn(entity)
        for _ in range(10):
            commands.spawn(Name("spawned"), Walker())

    @compiled
    def tag(walkers: Query[tuple[Entity, Name]], commands: Commands) -> None:
        for entity, _ in walkers:
            commands.insert(entity, Tag())
        for entity, _ in walkers:
            commands.remove(entity, Name)

    app = App().insert_resource(Atlas()).add_systems(Update, fill, thin, tag)

    def play():
        for _ in range(40):
            app.world.send(Said(["word"] * 100))
            snapshot = app.world.snapshot()
            app.update()
            app.world.restore(snapshot)
            app.update()
        copy.deepcopy(app).close()
        return allocated()

    sizes = [play() for _ in range(5)]
    assert sizes[-1] - sizes[1] < 40_000
