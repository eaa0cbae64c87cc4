import math

import numpy as np
import pytest

from covey import App, ChildOf, Mode, Quat, Vec2, Vec3
from covey.assets import Assets
from covey.input import InputQueue
from covey.mesh import Camera3D, MeshPlugin
from covey.mesh.projection import of_camera
from covey.render import Camera, Image
from covey.transform import GlobalTransform, Transform

SQUARE = math.pi / 2  # At a depth of 1 it sees 1 up and 1 down.


@pytest.fixture
def app():
    with App(mode=Mode.EDIT).add_plugins(MeshPlugin()) as app:
        yield app


def lens_of(app, *components):
    entity = app.world.spawn(*components)
    app.update(1 / 60)
    return app.world.get(entity, Camera3D)


def near(*values):
    return pytest.approx(values, abs=1e-4)


def test_perspective(app):
    lens = lens_of(app, Camera3D(SQUARE), Transform(z=10))
    assert tuple(lens.world_to_screen(Vec3(5, 10, 0))) == near(640 + 180, 0)
    assert lens.world_to_screen(Vec3(0, 0, 11)) is None
    assert lens.world_to_screen(Vec3(0, 0, 10)) is None
    ray = lens.screen_to_ray(Vec2(640 + 270, 360))
    assert (*ray.origin, *ray.direction) == near(0, 0, 10, 0.6, 0, -0.8)


def test_orthographic(app):
    lens = lens_of(app, Camera3D(orthographic=True, height=7.2), Transform(z=10))
    assert tuple(lens.world_to_screen(Vec3(1, 2, -50))) == near(740, 160)
    ray = lens.screen_to_ray(Vec2(740, 160))
    assert (*ray.origin, *ray.direction) == near(1, 2, 10, 0, 0, -1)


def test_a_viewport_on_a_dense_screen_follows_a_resize(app):
    quarter = Camera(viewport_position=Vec2(0.5, 0.5), viewport_size=Vec2(0.5, 0.5))
    lens = lens_of(app, quarter, Camera3D(SQUARE))
    app.world.resource(InputQueue).resize(800, 400, scale_factor=2)
    app.update(1 / 60)
    assert tuple(lens.world_to_screen(Vec3(1, 1, -1))) == near(700, 200)
    assert [lens.covers(Vec2(x, 300)) for x in (399, 401, 799, 801)] == [False, True, True, False]


def test_an_image_is_measured_in_its_own_pixels(app):
    image = app.world.resource(Assets[Image]).add(Image.blank(100, 50))
    lens = lens_of(app, Camera(target=image), Camera3D(SQUARE))
    assert tuple(lens.world_to_screen(Vec3(2, -1, -1))) == near(100, 50)


def test_a_parent_turns_it_and_scale_plays_no_part(app):
    rig = app.world.spawn(Transform(rotation=Quat.from_rotation_y(SQUARE), scale=Vec3(2, 3, 4)))
    lens = lens_of(app, Camera3D(SQUARE), Transform(z=1), ChildOf(rig))
    assert tuple(lens.world_to_screen(Vec3(0, 2, -4))) == near(1000, 180)


@pytest.mark.parametrize(
    ("lens", "corner", "depths"),
    [
        (Camera3D(SQUARE, near=1, far=9), (2, 1), {1: 1, 3: 0.25, 9: 0}),
        (Camera3D(SQUARE, near=1, far=math.inf), (2, 1), {1: 1, 4: 0.25, 1e9: 0}),
        (Camera3D(orthographic=True, height=6, near=-1, far=7), (6, 3), {-1: 1, 5: 0.25, 7: 0}),
    ],
)
def test_matrices_lead_to_clip_space_with_reversed_depth(lens, corner, depths):
    facing_x = GlobalTransform(Vec3(1, 2, 3), Vec3(0, 0, 1), Vec3(0, 1, 0), Vec3(-1, 0, 0))
    found = of_camera(Camera(), lens, facing_x, (200, 100))
    for depth, expected in depths.items():
        right, up = np.multiply(corner, 1 if lens.orthographic else depth)
        clip = found.clip_from_view() @ found.view_from_world() @ (1 + depth, 2 + up, 3 + right, 1)
        assert tuple(clip[:3] / clip[3]) == near(1, 1, expected)


@pytest.mark.parametrize(
    ("components", "cause"),
    [
        (Camera3D(field_of_view=60), "field_of_view is in radians"),
        (Camera3D(field_of_view=math.nan), "field_of_view"),
        (Camera3D(near=5, far=5), "near must be less than its far"),
        (Camera3D(far=math.nan), "near must be less than its far"),
        (Camera3D(near=0), "near must be above 0"),
        (Camera3D(exposure=math.nan), "exposure"),
        (Camera3D(orthographic=True, height=0), "height"),
        (Camera3D(orthographic=True, far=math.inf), "since it is orthographic"),
        ((Camera3D(), Transform(x=math.nan)), "position"),
        ((Camera3D(), Transform(scale=Vec3())), "scale"),
        ((Camera3D(), Transform(rotation=Quat(math.nan))), "rotation"),
        ((Camera3D(), Camera(viewport_size=Vec2(math.inf, 1))), "viewport"),
    ],
)
def test_a_bad_value_is_named_once(app, caplog, components, cause):
    lens = lens_of(app, components)
    app.world.resource(InputQueue).resize(800, 400)
    app.update(1 / 60)
    (message,) = caplog.messages
    assert "draws nothing" in message
    assert cause in message
    assert not lens.covers(Vec2(400, 200))


@pytest.mark.parametrize(
    ("target", "right", "up"),
    [
        (Vec3(0, 0, -2), (1, 0, 0), (0, 1, 0)),
        (Vec3(0, 0, 2), (-1, 0, 0), (0, 1, 0)),
        (Vec3(4, -3, 0), (0, 0, 1), (0.6, 0.8, 0)),
        (Vec3(0, -2, 0), (1, 0, 0), (0, 0, -1)),
        (Vec3(0, 2, 0), (1, 0, 0), (0, 0, 1)),
    ],
)
def test_looking_at_a_point(app, target, right, up):
    start = Transform(Vec3(1, 2, 3), scale=Vec3(2, 2, 2))
    turned = start.looking_at(target + Vec3(1, 2, 3))
    entity = app.world.spawn(turned)
    app.update(1 / 60)
    for each in (turned, app.world.get(entity, GlobalTransform)):
        assert (*each.forward, *each.right, *each.up) == near(*target.normalize(), *right, *up)
    assert (start.rotation, turned.scale) == (Quat(), start.scale)


def test_looking_with_another_up_or_at_itself():
    transform = Transform()
    transform.look_at(Vec3(0, 0, -1), up=Vec3(3, 0, 0))
    transform.look_at(Vec3())
    assert tuple(transform.up) == near(1, 0, 0)
