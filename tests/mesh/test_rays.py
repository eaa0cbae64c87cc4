import math

import numpy as np
import pytest

from covey import App, Quat, Query, ResMut, Resource, Update, Vec2, Vec3
from covey.mesh import Camera3D, Mesh, MeshPlugin, Ray, Topology, cuboid, plane, sphere
from covey.transform import GlobalTransform, Transform

DOWN = Ray(Vec3(0, 10, 0), Vec3(0, -5, 0))


def test_a_direction_gets_the_length_one():
    assert DOWN.at(4) == Vec3(0, 6, 0)
    with pytest.raises(ValueError, match="zero vector"):
        Ray(Vec3(), Vec3())


def test_planes():
    assert Ray(Vec3(0, 3, 0), Vec3(4, -3, 0)).hit_plane() == pytest.approx(5)
    assert DOWN.hit_plane(Vec3(7, 2, 7), Vec3(0, -9, 0)) == 8
    assert DOWN.hit_plane(Vec3(0, 11, 0)) is None
    assert DOWN.hit_plane(Vec3(1, 0, 0), Vec3(1, 0, 0)) is None


def test_spheres():
    assert DOWN.hit_sphere(Vec3(3, 0, 0), 5) == 6
    assert DOWN.hit_sphere(Vec3(0, 11, 0), 3) == 2  # from inside
    assert DOWN.hit_sphere(Vec3(0, 14, 0), 3) is None
    assert DOWN.hit_sphere(Vec3(3, 0, 0), 2.9) is None
    assert DOWN.hit_sphere(Vec3(math.nan, 0, 0), 1) is None


def test_the_nearest_triangle_of_a_placed_mesh():
    half = math.sqrt(0.5)
    diamond = GlobalTransform(Vec3(0.5, 1, 0), Vec3(half, half, 0) * 2, Vec3(-half, half, 0) * 2)
    assert DOWN.hit_mesh(cuboid(2)) == 9
    assert DOWN.hit_mesh(cuboid(), diamond) == pytest.approx(9 - math.sqrt(2) + 0.5)
    assert Ray(Vec3(), Vec3(1, 0, 0)).hit_mesh(cuboid(4)) == 2
    assert Ray(Vec3(0.51, 9, 0), DOWN.direction).hit_mesh(cuboid()) is None
    assert Ray(Vec3(0, 0.6, 0), Vec3(0, 1, 0)).hit_mesh(cuboid()) is None


def test_a_mirrored_or_flattened_mesh_is_hit():
    assert DOWN.hit_mesh(cuboid(), GlobalTransform(x_axis=Vec3(-1, 0, 0))) == 9.5
    assert DOWN.hit_mesh(plane(), GlobalTransform(y_axis=Vec3())) == 10


def test_no_ray_slips_between_triangles():
    ball = sphere(1, segments=12)
    for corner in ball.positions.tolist():
        assert Ray(Vec3(*corner) * 3, -Vec3(*corner)).hit_mesh(ball) == pytest.approx(2)


def test_what_has_no_triangles_is_missed():
    line = Mesh([(0, 0, -1), (0, 0, 1)], topology=Topology.LINES)
    assert [DOWN.hit_mesh(each) for each in (None, line, Mesh(np.zeros((0, 3))))] == [None] * 3
    with pytest.raises(TypeError, match="GlobalTransform"):
        DOWN.hit_mesh(cuboid(), Transform())
    with pytest.raises(TypeError, match=r"meshes\.get"):
        DOWN.hit_mesh("cube")


class Found(Resource):
    ground: Vec3 = Vec3()
    back: Vec2 = Vec2()
    ball: float = 0.0
    facing: Vec3 = Vec3()


def test_picking_in_a_system(mode):
    @mode
    def pick(cameras: Query[tuple[Camera3D, Transform]], found: ResMut[Found]) -> None:
        for camera, transform in cameras:
            ray = camera.screen_to_ray(Vec2(1000, 360))
            if (distance := ray.hit_plane()) is not None:
                found.ground = ray.at(distance)
            if (point := camera.world_to_screen(found.ground)) is not None:
                found.back = point
            if (distance := ray.hit_sphere(found.ground, 1.0)) is not None:
                found.ball = distance
            found.facing = transform.looking_at(Vec3(9, 4, 0)).forward

    with App().add_plugins(MeshPlugin()).insert_resource(Found()) as app:
        above = Transform(y=4, rotation=Quat.from_rotation_x(-math.pi / 2))
        app.world.spawn(Camera3D(field_of_view=math.pi / 2), above)
        app.update(1 / 60)
        app.add_systems(Update, pick).update(1 / 60)
        found = app.world.resource(Found)
        assert (*found.ground, *found.facing) == pytest.approx((4, 0, 0, 1, 0, 0), abs=1e-5)
        assert (*found.back, found.ball) == pytest.approx((1000, 360, math.sqrt(32) - 1))
