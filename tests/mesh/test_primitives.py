import math
from collections import Counter

import numpy as np
import pytest

from covey import App
from covey.assets import Assets, AssetServer
from covey.mesh import Mesh, Mesh3D, MeshPlugin, capsule, cuboid, cylinder, plane, sphere
from covey.scene import load, save

PI = math.pi
# A mesh, half its size each way, and the volume of the ideal shape.
SOLIDS = {
    "cube": (cuboid(2), (1, 1, 1), 8),
    "cuboid": (cuboid(1, 2, 3), (0.5, 1, 1.5), 6),
    "sphere": (sphere(2), (2, 2, 2), 4 / 3 * PI * 8),
    "cylinder": (cylinder(2, 3), (2, 1.5, 2), PI * 4 * 3),
    "capsule": (capsule(1, 5), (1, 2.5, 1), PI * 3 + 4 / 3 * PI),
    "round capsule": (capsule(1, 2), (1, 1, 1), 4 / 3 * PI),
}
COARSE = [make(segments=n) for make in (sphere, cylinder, capsule) for n in (3, 4, 7)]
CLOSED = [mesh for mesh, _, _ in SOLIDS.values()] + COARSE


def corners_of(mesh, values=None):
    values = mesh.positions if values is None else values
    return values.astype(float)[mesh.indices.reshape(-1, 3).T]


@pytest.mark.parametrize("name", SOLIDS)
def test_size_and_volume(name):
    mesh, half, volume = SOLIDS[name]
    a, b, c = corners_of(mesh)
    assert (a * np.cross(b, c)).sum() / 6 == pytest.approx(volume, rel=0.01)
    assert np.allclose([tuple(each) for each in mesh.bounds], [np.negative(half), half])


@pytest.mark.parametrize("mesh", CLOSED, ids=repr)
def test_each_edge_is_walked_once_each_way(mesh):
    a, b, c = (list(map(tuple, each)) for each in corners_of(mesh))
    edges = Counter(zip(a + b + c, b + c + a, strict=True))
    assert set(edges.values()) == {1}
    assert all(start != end and (end, start) in edges for start, end in edges)


@pytest.mark.parametrize("mesh", CLOSED, ids=repr)
def test_faces_and_normals_point_outwards(mesh):
    a, b, c = corners_of(mesh)
    faces = np.cross(b - a, c - a)
    assert ((faces * a).sum(1) > 0).all()
    assert ((faces * corners_of(mesh, mesh.normals)).sum(2) > 0).all()
    assert np.allclose(np.linalg.norm(mesh.normals, axis=1), 1)


def test_round_normals_are_those_of_the_ideal_shape():
    ball, pill = sphere(2), capsule(2, 10)
    assert np.allclose(ball.normals, ball.positions / 2, atol=1e-6)
    nearest_on_axis = pill.positions.clip((0, -3, 0), (0, 3, 0))
    assert np.allclose(pill.normals, (pill.positions - nearest_on_axis) / 2, atol=1e-6)


@pytest.mark.parametrize("mesh", [*CLOSED, plane()], ids=repr)
def test_an_image_is_whole_and_not_mirrored(mesh):
    a, b, c = corners_of(mesh, mesh.uvs)
    (du, dv), (eu, ev) = (b - a).T, (c - a).T
    assert (du * ev - dv * eu < 0).all()  # anticlockwise, since v points down
    assert np.allclose([mesh.uvs.min(0), mesh.uvs.max(0)], [(0, 0), (1, 1)], atol=1e-6)


def test_the_middle_of_a_globe_s_image_faces_the_usual_camera():
    globe = sphere(1)
    assert np.allclose(globe.uvs[np.argmax(globe.positions[:, 2])], 0.5)


def test_a_plane_faces_up_with_its_image_away_from_the_usual_camera():
    floor = plane(4, 2)
    a, b, c = corners_of(floor)
    assert np.cross(b - a, c - a).sum(0).tolist() == [0, 2 * 8, 0]
    assert (floor.normals == (0, 1, 0)).all()
    assert floor.positions[(floor.uvs == 0).all(1)].tolist() == [[-2, 0, -1]]


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: cuboid(1, -2), ValueError, "cuboid's height must be finite and above 0, not -2"),
        (lambda: cuboid((1, 2, 3)), TypeError, "cuboid's width"),
        (lambda: plane(math.nan), ValueError, "plane's width"),
        (lambda: sphere(segments=2), ValueError, "from 3 to 2048 segments, not 2"),
        (lambda: cylinder(segments=8.5), TypeError, "segments"),
        (lambda: capsule(1, 1), ValueError, "at least 2, not 1"),
    ],
)
def test_a_bad_size_is_named(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_a_scene_holds_a_primitive_by_its_path(tmp_path):
    with App().add_plugins(MeshPlugin()) as app:
        app.world.spawn(Mesh3D(app.world.resource(AssetServer).load("code://shapes/capsule")))
        save(app.world, tmp_path / "scene.json")
    with App().add_plugins(MeshPlugin()) as app:
        (entity,) = load(app.world, tmp_path / "scene.json", types=[Mesh3D])
        mesh = app.world.resource(Assets[Mesh]).get(app.world.get(entity, Mesh3D).mesh)
    assert np.array_equal(mesh.positions, capsule().positions)
