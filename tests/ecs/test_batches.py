import enum

import numpy as np
import pytest

from covey import Component, Entity, Name, Timer, Vec2, World, batch, field, u8


class Kind(enum.Enum):
    ANT = 1
    BEE = 2


@pytest.fixture
def Bug(storage):
    class Bug(Component, storage=storage):
        level: u8 = 1
        kind: Kind = Kind.ANT
        home: Vec2 = Vec2()
        queen: Entity | None = None
        rest: Timer = Timer(2.0)
        label: str = ""
        load: list[int] = field(default_factory=list)

    return Bug


def test_a_batch_equals_spawning_one_by_one(world, Position, Velocity):
    xs = np.linspace(0, 1, 1000)
    ids = world.spawn_batch(1000, batch(Position, x=xs, y=2.0), (Velocity(1, 0),))
    slow = World()
    assert ids.dtype == np.int64
    assert ids.tolist() == [slow.spawn(Position(x, 2), Velocity(1, 0)) for x in xs]
    assert [world.get(entity, Position) for entity in ids] == list(slow.query(Position))
    assert list(world.query(Velocity)) == list(slow.query(Velocity))


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("level", range(2), [0, 1]),
        ("level", (3, 4), [3, 4]),
        ("level", np.arange(4)[::2], [0, 2]),
        ("level", np.array(5), [5, 5]),
        ("kind", [Kind.BEE, Kind.ANT], [Kind.BEE, Kind.ANT]),
        ("kind", Kind.BEE, [Kind.BEE, Kind.BEE]),
        ("home", np.array([[1, 2], [3, 4]]), [Vec2(1, 2), Vec2(3, 4)]),
        ("home", [Vec2(1, 2), Vec2(3, 4)], [Vec2(1, 2), Vec2(3, 4)]),
        ("home", Vec2(1, 2), [Vec2(1, 2), Vec2(1, 2)]),
        ("queen", [None, Entity(4)], [None, 4]),
        ("queen", np.array([3, 4]), [3, 4]),
        ("rest", [Timer(1), Timer(3, True)], [Timer(1), Timer(3, True)]),
        ("label", "ab", ["ab", "ab"]),
        ("label", ["a", "b"], ["a", "b"]),
        ("label", ("a", "b"), ["a", "b"]),
        ("load", [[1], [2, 3]], [[1], [2, 3]]),
    ],
)
def test_a_field_takes_one_value_or_one_for_each(world, Bug, name, given, expected):
    ids = world.spawn_batch(2, batch(Bug, **{name: given}))
    assert [world.get(entity, Bug) for entity in ids] == [Bug(**{name: each}) for each in expected]


def test_a_tuple_is_one_value_for_a_field_that_holds_tuples(world):
    class Route(Component):
        stops: tuple[int, ...] = ()

    world.spawn_batch(2, batch(Route, stops=(1, 2)))
    assert list(world.query(Route)) == [Route((1, 2))] * 2


def test_entities_share_no_container(world, Bug):
    world.spawn_batch(2, Bug(load=[1]))
    world.spawn_batch(2, batch(Bug))
    assert len({id(bug.load) for bug in world.query(Bug)}) == 4


def test_post_init_runs_for_each_entity(world, storage):
    class Life(Component, storage=storage):
        most: int = 1
        now: int = 0

        def __post_init__(self):
            self.now = self.most

    world.spawn_batch(2, batch(Life, most=np.array([5, 6])))
    assert [life.now for life in world.query(Life)] == [5, 6]


def test_a_batch_may_be_empty(world, Bug):
    assert world.spawn_batch(0, batch(Bug, level=[]), Name()).tolist() == []
    assert len(world) == 0


def test_a_batch_reuses_places_without_reusing_ids(world, Health):
    old = world.spawn_batch(5, Health(1))
    for entity in old[1:4]:
        world.despawn(entity)
    new = world.spawn_batch(6, batch(Health, value=range(6)))
    assert not set(old) & set(new)
    assert [world.get(entity, Health).value for entity in new] == list(range(6))


def test_the_returned_ids_are_the_callers_own(world):
    world.spawn_batch(2)[:] = 0
    assert list(world.query(Entity)) == [1, 2]


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({"level": np.ones(3, int), "home": np.ones((2, 2))}, ValueError, "2 values for 3.*Pass"),
        ({"label": ["a"]}, ValueError, "1 values for 3 entities"),
        ({"home": np.ones((3, 3))}, ValueError, r"shape \(3, 2\)"),
        ({"level": np.array([1, 2, 256])}, OverflowError, "0 to 255"),
        ({"level": [1, 2, -1]}, OverflowError, "0 to 255"),
        ({"level": np.ones(3)}, TypeError, "astype"),
        ({"kind": np.array([1, 2, 3])}, ValueError, "3 stands for no Kind"),
        ({"queen": np.array([1, 2, -3])}, OverflowError, "not the id of one"),
        ({"label": ["a", "b", 3]}, TypeError, "takes str"),
        ({"levle": 1}, TypeError, "Did you mean 'level'"),
    ],
)
def test_a_bad_batch_leaves_the_world_as_it_was(world, Bug, fields, error, message):
    before = world.checksum()
    with pytest.raises(error, match=message):
        world.spawn_batch(3, Name(), batch(Bug, **fields))
    assert world.checksum() == before
    assert world.spawn() == World().spawn()


@pytest.mark.parametrize(
    ("count", "error"),
    [(-1, ValueError), (2.0, TypeError), (Name(), TypeError), (2**40, OverflowError)],
)
def test_a_bad_count_is_refused(world, count, error):
    with pytest.raises(error):
        world.spawn_batch(count, Name())
