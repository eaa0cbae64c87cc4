import math

import numpy as np
import pytest

from covey import (
    Changed,
    ChildOf,
    Commands,
    CompileError,
    Component,
    Mut,
    Quat,
    Query,
    Vec2,
    Vec3,
    World,
    batch,
    compiled,
)
from covey.transform import GlobalTransform, Transform, propagate_transforms


class Reading(Component):
    rotation: Quat = Quat()
    scale: Vec3 = Vec3()
    point: Vec3 = Vec3()


def placed(transform):
    world = World()
    entity = world.spawn(transform)
    world.run_system(propagate_transforms)
    return world.get(entity, GlobalTransform)


def test_a_transform_brings_a_global_transform():
    assert placed(Transform()) == GlobalTransform()


def test_x_y_and_z_are_the_parts_of_the_translation(mode):
    @mode
    def move(transforms: Query[Mut[Transform]], commands: Commands):
        for transform in transforms:
            transform.x += 1
            commands.spawn(Transform(Vec3(7, 8, 9), y=transform.z), Reading())
            commands.spawn(Transform(x=1))

    world = World()
    world.spawn(Transform(x=1, z=3))
    world.run_system(move)
    found = {each.translation for each in world.query(Transform)}
    assert found == {Vec3(2, 0, 3), Vec3(7, 3, 9), Vec3(1, 0, 0)}


def test_x_cannot_be_given_by_position():
    def make(commands: Commands):
        commands.spawn(Transform(Vec3(), Quat(), Vec3(), 1.0))

    with pytest.raises(TypeError):
        World().run_system(make)
    with pytest.raises(CompileError):
        World().run_system(compiled(make))


def test_batches_and_columns_know_the_parts():
    world = World()
    ids = world.spawn_batch(3, batch(Transform, x=np.arange(3), y=5.0))
    for columns in world.query(Transform).columns():
        columns.x += columns.translation.y
    assert world.get(ids[2], Transform) == Transform(Vec3(7, 5, 0))


@pytest.mark.parametrize("axis", [Vec3(3, 1, 1), Vec3(1, 3, 1), Vec3(1, 1, 3)])
@pytest.mark.parametrize("angle", [0.5, 3.1])
@pytest.mark.parametrize("scale", [(2, 3, 4), (-2, 3, 4), (0, 3, 4), (2, 0, 4), (2, 3, 0)], ids=str)
def test_rotation_and_scale_are_recovered_from_the_matrix(axis, angle, scale):
    rotation = Quat.from_axis_angle(axis, angle)
    result = placed(Transform(rotation=rotation, scale=Vec3(*scale)))
    assert abs(result.rotation.dot(rotation)) == pytest.approx(1)
    assert tuple(result.scale) == pytest.approx(scale)


def test_an_entity_that_is_scaled_to_nothing_has_no_rotation():
    assert placed(Transform(scale=Vec3())).rotation == Quat()


def test_systems_can_read_rotation_scale_and_points(mode):
    @mode
    def read(rows: Query[tuple[GlobalTransform, Mut[Reading]]]):
        for where, reading in rows:
            reading.rotation = where.rotation
            reading.scale = where.scale
            reading.point = where.transform_point(Vec3(1.0, 2.0, where.x))

    world = World()
    transform = Transform(Vec3(5, 0, 0), Quat.from_rotation_z(1), Vec3(2, 3, 4))
    entity = world.spawn(transform, Reading())
    world.run_system(propagate_transforms)
    world.run_system(read)
    where, reading = world.get(entity, GlobalTransform), world.get(entity, Reading)
    assert reading == Reading(where.rotation, where.scale, where.transform_point(Vec3(1, 2, 5)))
    assert reading.point.distance(transform.rotation * Vec3(2, 6, 20) + Vec3(5, 0, 0)) < 1e-5


def test_position_is_x_and_y_and_leaves_z_alone(mode):
    @mode
    def move(query: Query[tuple[Mut[Transform], GlobalTransform]], commands: Commands):
        for transform, shown in query:
            transform.position = transform.position * 2
            transform.position += shown.position + shown.translation.xy
            commands.spawn(Transform(position=transform.position, z=9, angle=1.0))

    world = World()
    world.spawn(Transform(x=1, y=2, z=3))
    world.run_system(propagate_transforms)
    world.run_system(move)
    assert list(world.query(Transform)) == [
        Transform(Vec3(4, 8, 3)),
        Transform(Vec3(4, 8, 9), Quat.from_rotation_z(1.0)),
    ]


def assign_a_part(transforms: Query[Mut[Transform]]):
    for transform in transforms:
        transform.position.x = 1


def assign_a_vec3(transforms: Query[Mut[Transform]]):
    for transform in transforms:
        transform.position = Vec3(1, 2, 3)


def turn_without_mut(transforms: Query[Transform]):
    for transform in transforms:
        transform.angle += 1


def move_a_global_transform(transforms: Query[Mut[GlobalTransform]]):
    for transform in transforms:
        transform.position = Vec2(1, 2)


@pytest.mark.parametrize(
    ("system", "cause"),
    [
        (assign_a_part, "Vec2 is immutable"),
        (assign_a_vec3, "position takes a Vec2"),
        (turn_without_mut, r"Ask for Mut\[Transform\]"),
        (move_a_global_transform, "position.* has no setter"),
    ],
)
def test_a_write_that_cannot_work_raises(mode, system, cause):
    world = World()
    entity = world.spawn(Transform())
    with pytest.raises(Exception, match=cause):
        world.run_system(mode(system))
    assert world.get(entity, Transform) == Transform()


def test_a_misspelt_keyword_is_the_one_that_is_named():
    with pytest.raises(TypeError, match=r"no field 'angel'\. Did you mean 'angle'"):
        Transform(x=1, position=Vec2(), angel=1)


POSES = {
    "upright": Quat(),
    "flipped": Quat.from_rotation_y(math.pi),
    "edge on": Quat.from_rotation_y(math.pi / 2),
    "tilted": Quat.from_rotation_x(0.7) * Quat.from_rotation_y(2.0),
    "lying": Quat.from_rotation_x(-math.pi / 2),
}


def test_angle_turns_about_z_and_keeps_a_flip_or_a_tilt(mode):
    @mode
    def turn(transforms: Query[Mut[Transform]]):
        for transform in transforms:
            transform.angle = -1.0
            for _ in range(100):
                transform.angle += 0.1

    @mode
    def read(query: Query[tuple[Transform, GlobalTransform, Mut[Reading]]]):
        for transform, shown, reading in query:
            reading.point = Vec3(transform.angle, shown.angle)

    world = World()
    entities = [world.spawn(Transform(rotation=pose), Reading()) for pose in POSES.values()]
    assert [each.angle for each in world.query(Transform)] == pytest.approx([0] * 5, abs=1e-6)
    for system in (turn, propagate_transforms, read):
        world.run_system(system)
    for entity, pose in zip(entities, POSES.values(), strict=True):
        assert world.get(entity, Reading).point.xy.distance(Vec2(1, 1) * (9 - math.tau)) < 1e-4
        expected, found = Quat.from_rotation_z(9) * pose, world.get(entity, Transform).rotation
        for axis in (Vec3(x=1), Vec3(y=1)):
            assert (found * axis).distance(expected * axis) < 1e-4


def test_the_global_angle_adds_the_parents_and_ignores_a_mirrored_x():
    world = World()
    parent = world.spawn(Transform(position=Vec2(5, 0), angle=math.pi / 2))
    child = world.spawn(Transform(scale=Vec3(-2, 3, 0), x=1, angle=0.5), ChildOf(parent))
    world.run_system(propagate_transforms)
    shown = world.get(child, GlobalTransform)
    assert (*shown.position, shown.angle) == pytest.approx((5, 1, math.pi / 2 + 0.5))


@pytest.mark.parametrize(("name", "value"), [("position", Vec2(1, 2)), ("angle", 1.0)])
def test_assigning_position_or_angle_is_a_change(name, value):
    counts = []

    def count(changed: Query[Transform, Changed[Transform]]):
        counts.append(sum(1 for _ in changed))

    world = World()
    transform = world.get(world.spawn(Transform()), Transform)
    world.run_system(count)
    getattr(transform, name)
    world.run_system(count)
    setattr(transform, name, value)
    world.run_system(count)
    assert counts == [1, 0, 1]
