import numpy as np
import pytest

from covey import (
    AccessError,
    Added,
    Changed,
    Component,
    Entity,
    Mut,
    Name,
    Query,
    QueryError,
    Update,
    Vec3,
    With,
    batch,
    f32,
    u8,
)


class Point(Component):
    x: f32 = 0.0
    level: u8 = 0


class Speed(Component):
    x: f32 = 0.0


class Placement(Component):
    translation: Vec3 = Vec3()


class Burning(Component, storage="sparse"): ...


def test_a_system_updates_whole_tables(app, world):
    sizes = []

    def move(bodies: Query[tuple[Mut[Point], Speed]]):
        for point, speed in bodies.columns():
            sizes.append(len(point))
            point.x += speed.x * 0.5

    world.spawn_batch(3, Point(), batch(Speed, x=[2, 4, 6]))
    world.spawn(Point(), Speed(8), Name())
    app.add_systems(Update, move).update(0)
    assert sizes == [3, 1]
    assert [point.x for point in world.query(Point)] == [1, 2, 3, 4]


def test_columns_have_the_types_of_their_fields(world):
    ids = world.spawn_batch(2, Point())
    ((entities, point),) = world.query(Entity, Point).columns()
    assert (entities.tolist(), point.x.dtype, point.level.dtype) == (ids.tolist(), "f4", "u1")


def test_empty_tables_are_left_out(world):
    world.despawn(world.spawn(Point()))
    assert list(world.query(Point).columns()) == []


def test_an_optional_term_is_none_for_a_table_without_it(world):
    world.spawn(Point())
    world.spawn(Point(), Speed())
    assert [s is None for _, s in world.query(Point, Speed | None).columns()] == [True, False]


def test_the_parts_of_a_vector_are_columns(world):
    world.spawn_batch(2, Placement())
    for placement in world.query(Placement).columns():
        placement.translation = Vec3(1, 2, 3)
        placement.translation.x += np.array([10, 20])
        placement.translation.z = 0
    assert [each.translation for each in world.query(Placement)] == [Vec3(11, 2, 0), Vec3(21, 2, 0)]


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("level", np.array([1, 256]), OverflowError),
        ("level", np.array([0.5, 1.0]), TypeError),
        ("x", np.zeros(3), ValueError),
        ("xx", 0.0, AttributeError),
    ],
)
def test_an_assignment_that_does_not_fit_changes_nothing(world, name, value, error):
    world.spawn_batch(2, Point(1, 1))
    (point,) = world.query(Point).columns()
    with pytest.raises(error, match="Point"):
        setattr(point, name, value)
    assert list(world.query(Point)) == [Point(1, 1)] * 2


def test_columns_without_mut_cannot_be_written(app, world):
    rows = []

    def read(points: Query[tuple[Entity, Point]]):
        rows.extend(points.columns())

    world.spawn(Point(1))
    app.add_systems(Update, read).update(0)
    ((ids, point),) = rows
    with pytest.raises(AccessError, match=r"read writes Point\.x.*Mut\[Point\]"):
        point.x = 2.0
    for column in (ids, point.x):
        with pytest.raises(ValueError, match="read-only"):
            column[0] = 2
    assert world.query(Point).single() == Point(1)


def test_updating_a_read_only_column_in_place_gets_advice(app, world):
    def move(points: Query[Point]):
        for point in points.columns():
            point.x += 1

    world.spawn(Point())
    with pytest.raises(ValueError, match=r"(?s)read-only.*move.*ask for Mut"):
        app.add_systems(Update, move).update(0)


def test_everything_handed_out_as_mut_is_stamped(app, world):
    seen = []

    def take(bodies: Query[tuple[Mut[Point], Speed]]):
        list(bodies.columns())

    def watch(points: Query[Entity, Changed[Point]], speeds: Query[Entity, Changed[Speed]]):
        seen.append((len(points), len(speeds)))

    world.spawn_batch(600, Point(), Speed())
    app.add_systems(Update, take, watch).update(0)
    app.update(0)
    assert seen == [(600, 600), (600, 0)]


@pytest.mark.parametrize(
    ("terms", "where", "message"),
    [
        ((Point, Burning), (), "sparse storage"),
        ((Point,), With[Burning], "sparse storage"),
        ((Point,), Changed[Point], "Changed or Added"),
        ((Point,), Added[Point], "Changed or Added"),
    ],
)
def test_what_picks_single_rows_is_refused(world, terms, where, message):
    with pytest.raises(QueryError, match=f"{message}.*Loop over the query"):
        world.query(*terms, where=where).columns()


def test_an_object_field_has_no_column(world):
    world.spawn(Name("a"))
    (name,) = world.query(Name).columns()
    with pytest.raises(QueryError, match=r"Name\.value holds objects"):
        name.value = "b"


def test_a_structural_change_during_the_loop_raises(world):
    world.spawn(Point())
    with pytest.raises(AccessError, match="during a loop"):
        for _ in world.query(Point).columns():
            world.spawn(Point())
