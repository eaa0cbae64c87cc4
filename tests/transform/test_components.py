import numpy as np
import pytest

from covey import Commands, CompileError, Component, Mut, Quat, Query, Vec3, World, batch, compiled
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
