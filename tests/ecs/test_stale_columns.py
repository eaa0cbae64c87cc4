import copy
import operator
import pickle
import weakref

import numpy as np
import pytest

from covey import AccessError, Commands, Component, Name, Vec2, f32
from covey.scene import load, save


class Point(Component):
    x: f32 = 1.0
    size: Vec2 = Vec2()


class Marker(Component): ...


@pytest.fixture
def ids(world):
    return world.spawn_batch(8, Point())


def columns(world):
    return next(iter(world.query(Point).columns()))


def queued(world, action):
    def system(commands: Commands):
        action(commands)

    world.run_system(system)


MOVES = {
    "growth": lambda world, ids: world.spawn_batch(1000, Point()),
    "despawn": lambda world, ids: world.despawn(ids[0]),
    "insert": lambda world, ids: world.insert(ids[0], Name("a")),
    "remove": lambda world, ids: world.remove(ids[0], Point),
    "queued despawns": lambda world, ids: queued(world, lambda c: [c.despawn(e) for e in ids[:4]]),
    "queued inserts": lambda world, ids: queued(
        world, lambda c: [c.insert(e, Marker()) for e in ids[:4]]
    ),
    "restore": lambda world, ids: world.restore(world.snapshot()),
}
WRITES = {
    "item": lambda view: operator.setitem(view, 0, 5),
    "mask": lambda view: operator.setitem(view, view > 0, 5),
    "in place": lambda view: operator.iadd(view, 4),
    "out": lambda view: np.add(view, 4, out=view),
    "positional out": lambda view: np.add(4, 1, view),
    "at": lambda view: np.add.at(view, [0], 4),
    "clip": lambda view: np.clip(view, 5, 6, out=view),
    "fill": lambda view: view.fill(5),
    "copyto": lambda view: np.copyto(view, 5),
    "put": lambda view: np.put(view, 0, 5),
}
VIEWS = {
    "whole": lambda view: view,
    "slice": lambda view: view[:4],
    "slice of a slice": lambda view: view[:6][::2],
    "reshaped": lambda view: view.reshape(2, 4).T,
    "split": lambda view: np.split(view, 2)[0],
}


@pytest.mark.parametrize("move", MOVES)
def test_a_write_after_the_rows_have_moved_raises(world, ids, move):
    view = columns(world).x
    MOVES[move](world, ids)
    with pytest.raises(AccessError, match=r"Point\.x is out of date.*columns\(\) again"):
        view[0] = 5
    assert {point.x for point in world.query(Point)} == {1}
    columns(world).x[0] = 5
    assert {point.x for point in world.query(Point)} == {1, 5}


def test_a_write_after_a_load_raises(world, ids, tmp_path):
    save(world, tmp_path / "slot.covey")
    view = columns(world).x
    load(world, tmp_path / "slot.covey", replace=True)
    with pytest.raises(AccessError, match="out of date"):
        view[0] = 5


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("derive", VIEWS)
def test_every_write_to_every_view_lands_or_raises(world, ids, derive, write):
    whole = columns(world).x
    view = VIEWS[derive](whole)
    WRITES[write](view)
    assert world.get(ids[0], Point).x == 5
    world.spawn_batch(1000, Point())
    for stale in (view, VIEWS[derive](whole)):
        with pytest.raises(AccessError, match="out of date"):
            WRITES[write](stale)


def test_kept_columns_refuse_fields_that_were_not_asked_for_before(world, ids):
    point = columns(world)
    world.despawn(ids[0])
    for target, name, value in [(point, "x", 2), (point, "size", Vec2()), (point.size, "y", 2)]:
        with pytest.raises(AccessError, match="out of date"):
            setattr(target, name, value)


def test_a_change_to_another_table_leaves_a_view_writable(world, ids):
    view = columns(world).x
    world.despawn(world.spawn_batch(1000, Point(), Marker())[0])
    world.insert(ids[1], Point(2))
    view[0] = 5
    assert world.get(ids[0], Point).x == 5


def test_a_stale_view_can_be_read(world, ids):
    view = columns(world).x
    world.spawn_batch(1000, Point())
    total = np.zeros(8, np.float32)
    total += view
    assert (total.sum(), view.sum(), np.concatenate([view, view * 2]).sum()) == (8, 8, 24)


@pytest.mark.parametrize("duplicate", [lambda v: v.astype(int), lambda v: v[v > 0], np.empty_like])
def test_copies_stay_writable(world, ids, duplicate):
    view = columns(world).x
    before = duplicate(view)
    world.despawn(ids[0])
    for each in (before, duplicate(view)):
        each[:] = 3
        assert each.sum() == 24


def test_what_is_computed_from_a_view_is_a_plain_array(world, ids):
    view = columns(world).x
    made = [view + 1, view.copy(), copy.deepcopy(view), pickle.loads(pickle.dumps(view))]
    assert {type(each) for each in made} == {np.ndarray}
    assert (type(view.sum()), repr(view[:1])) == (np.float32, "array([1.], dtype=float32)")


def test_the_table_does_not_keep_its_views_alive(world, ids):
    kept, dropped = columns(world).x, weakref.ref(columns(world).x)
    for _ in range(200):
        kept[:2].fill(1)
    world.despawn(ids[0])
    assert dropped() is None and not kept.flags.writeable
