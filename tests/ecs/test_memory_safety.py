"""Things that outlive what they came from, and code that runs when the world least expects it."""

import contextlib
import copy
import gc
import weakref

import numpy as np
import pytest

from covey import (
    AccessError,
    App,
    Array,
    Changed,
    Commands,
    Component,
    DeadEntityError,
    Entity,
    Event,
    EventReader,
    Local,
    Name,
    Query,
    Removed,
    ResMut,
    Resource,
    Update,
    World,
    batch,
    field,
)


class Point(Component):
    x: float = 0.0


class Finalizer:
    def __init__(self, action):
        self.action = action

    def __del__(self):
        self.action()


@pytest.fixture
def Box(storage):
    class Box(Component, storage=storage):
        content: object = None

    return Box


def test_a_view_outlives_its_tables_growth(world):
    world.spawn_batch(1000, Point(1))
    (view,) = (point.x for point in world.query(Point).columns())
    world.spawn_batch(100_000, Point(2))
    assert view.tolist() == [1] * 1000
    assert [point.x.sum() for point in world.query(Point).columns()] == [201_000]


def test_a_batch_may_be_fed_from_the_table_that_it_grows(world):
    world.spawn_batch(4, batch(Point, x=range(4)))
    (point,) = world.query(Point).columns()
    world.spawn_batch(4, batch(Point, x=point.x[::-1]))
    assert [each.x for each in world.query(Point)] == [0, 1, 2, 3, 3, 2, 1, 0]


def test_references_loops_and_views_outlive_the_last_name_of_their_world(Health):
    world = World()
    entity, _ = world.spawn_batch(2, Health(7), Point(8))
    kept, loop = world.get(entity, Health), iter(world.query(Health))
    (point,) = world.query(Point).columns()
    del world
    gc.collect()
    assert (kept.value, list(loop), point.x.tolist()) == (7, [Health(7)] * 2, [8, 8])


def test_an_array_outlives_its_field(world):
    class Heights(Resource):
        cells: Array[np.float64]

    world.insert_resource(Heights(np.ones(100_000)))
    old = world.resource(Heights).cells
    world.resource(Heights).cells = np.zeros(100_000)
    assert old.sum() == 100_000


def test_a_kept_loop_holds_the_world_until_it_is_dropped(world, Health):
    world.spawn_batch(2, Health())
    loop = iter(world.query(Health))
    with pytest.raises(AccessError):
        world.spawn()
    del loop
    assert world.is_alive(world.spawn())


@pytest.mark.parametrize("begin", [iter, Query.pairs, Query.columns])
def test_a_loop_that_a_system_leaves_open_raises_and_holds_up_nothing(app, world, begin):
    loops = []

    def leave_open(points: Query[Point]):
        loops.append(begin(points))

    def grow(world: World):
        world.spawn_batch(1000, Point(), Name())

    world.spawn_batch(2, Point())
    app.add_systems(Update, leave_open, grow).update(0)
    assert len(world) == 1002
    with pytest.raises(AccessError, match="left open"):
        next(loops[0])


def test_a_frame_that_moves_rows_ends_a_loop_around_it(app, world, Health):
    def grow(commands: Commands):
        commands.spawn_batch(1000, Health())

    world.spawn_batch(2, Health())
    app.add_systems(Update, grow)
    with pytest.raises(AccessError, match="left open"):
        for _ in world.query(Health):
            app.update(0)
    assert world.is_alive(world.spawn())


def test_kept_loops_over_expired_events_and_removals_read_nothing(app, world):
    class Hit(Event): ...

    loops = []

    def keep(hits: EventReader[Hit], removed: Removed[Point]):
        loops.append((iter(hits), iter(removed)))

    app.add_systems(Update, keep).update(0)
    world.send(Hit())
    world.despawn(world.spawn(Point()))
    for _ in range(3):
        app.update(1 / 60)
    hits, removed = loops[1]
    assert list(hits) == []
    with pytest.raises(AccessError, match="left open"):
        next(removed)


@pytest.mark.parametrize("how", ["despawn", "remove", "insert", "assign"])
def test_a_finalizer_sees_the_finished_change_and_may_make_more(world, Box, how):
    def refill():
        world.despawn(bystander)
        world.spawn_batch(100, Box("new"))

    entity, bystander = world.spawn(Box(Finalizer(refill))), world.spawn(Box("bystander"))
    {
        "despawn": lambda: world.despawn(entity),
        "remove": lambda: world.remove(entity, Box),
        "insert": lambda: world.insert(entity, Box("new"), Name()),
        "assign": lambda: setattr(world.get(entity, Box), "content", "new"),
    }[how]()
    kept = how in ("insert", "assign")
    assert [box.content for box in world.query(Box)] == ["new"] * (100 + kept)


def test_finalizers_that_the_collector_runs_may_use_the_world_at_any_moment(world, storage, Box):
    made, running = [], True

    def meddle():
        with contextlib.suppress(AccessError):
            made.extend(world.spawn_batch(7, Box("meddler"), Point(1)))
        if running and len(made) < 3000:
            litter()

    def litter():
        cycle = [Finalizer(meddle)]
        cycle.append(cycle)

    markers = [type(Component)(f"M{n}", (Component,), {}, storage=storage) for n in range(12)]
    thresholds = gc.get_threshold()
    gc.set_threshold(1, 1, 10**6)
    try:
        for marker in markers:
            litter()
            ids = world.spawn_batch(5, Box("own"), Point(2), marker())
            world.query(Entity, where=(Changed[marker], Changed[Point]))
            for entity in ids:
                litter()
                world.remove(entity, marker)
                world.insert(entity, Name())
    finally:
        running = False
        gc.set_threshold(*thresholds)
    gc.collect()
    rows = [(box.content, point.x) for box, point in world.query(Box, Point)]
    assert sorted(rows) == [("meddler", 1)] * len(made) + [("own", 2)] * 60
    assert made


@pytest.mark.parametrize("enabled", [True, False])
def test_a_change_leaves_the_collector_as_it_was(world, enabled):
    entity = world.spawn()
    (gc.enable if enabled else gc.disable)()
    try:
        world.insert(entity, Point())
        with pytest.raises(AccessError):
            for _ in world.query(Point):
                world.remove(entity, Point)
        assert gc.isenabled() is enabled
    finally:
        gc.enable()


def test_a_default_factory_may_remove_what_the_insert_counted_on(world, storage, Health):
    class Thief(Component, storage=storage):
        loot: object = field(default_factory=lambda: world.remove(entity, Health))

    class Quest(Component, requires=(Health, Thief)): ...

    entity = world.spawn(Health(1))
    world.insert(entity, Quest())
    assert world.get(entity, Health) == Health()


def test_a_default_factory_may_despawn_the_entity(world, storage):
    class Doom(Component, storage=storage):
        result: object = field(default_factory=lambda: world.despawn(entity))

    class Curse(Component, requires=(Doom,)): ...

    entity = world.spawn()
    with pytest.raises(DeadEntityError):
        world.insert(entity, Curse())
    assert len(world) == len(world.query(Doom)) == 0


def test_a_conversion_may_move_the_row_that_it_is_stored_in(world, Health):
    class Sly:
        def __index__(self):
            world.insert(entity, Name())
            world.spawn_batch(1000, Health(0))
            return 7

    entity = world.spawn(Health(0))
    world.get(entity, Health).value = Sly()
    assert [e for e, health in world.query(Entity, Health) if health.value == 7] == [entity]


def test_an_object_is_released_with_its_row(world, Box):
    content = Finalizer(int)
    alive = weakref.ref(content)
    entity = world.spawn(Box(content))
    del content
    world.insert(entity, Name())
    assert alive()
    world.despawn(entity)
    assert alive() is None


def test_the_collector_frees_an_app_with_everything_in_it(Box):
    class Score(Resource): ...

    def use(boxes: Query[Box], score: ResMut[Score], own: Local[Score], lost: Removed[Box]): ...

    # Weak references would not do: they are cleared even if the objects then stay.
    def count():
        gc.collect()
        return sum(type(each).__name__ in ("World", "Table") for each in gc.get_objects())

    before = count()
    app = App().insert_resource(Score()).add_systems(Update, use)
    app.world.spawn(Box(app), Point())
    app.update(0)
    del app
    assert count() <= before


def test_worlds_and_queries_refuse_to_be_copied(world):
    for original in (world, world.query(Entity)):
        with pytest.raises(TypeError):
            copy.copy(original)
