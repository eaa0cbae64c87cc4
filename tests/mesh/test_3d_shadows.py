"""Shadows, against rays that are traced through the same scene."""

import numpy as np
import pytest

from covey import Color, Quat, Vec3
from covey.mesh import (
    AlphaMode,
    DirectionalLight,
    Mesh3D,
    PointLight,
    SpotLight,
    TextureMap,
    cuboid,
    plane,
    sphere,
)
from covey.sprite import Filter
from covey.transform import Transform

from ..canvas import assert_close, assert_same, box_of
from ..studio import quad


def entry(starts, directions, low, high):
    """How many times its direction a ray goes until it enters a box, or infinity."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ends = np.stack([(low - starts) / directions, (high - starts) / directions])
    near, far = ends.min(0).max(-1), ends.max(0).min(-1)
    return np.where((near <= far) & (far > 0), near, np.inf)


def inside(mask):
    """Without the pixels on its edge."""
    padded = np.pad(mask, 1, mode="edge")
    return np.lib.stride_tricks.sliding_window_view(padded, (3, 3)).all((2, 3))


def check(studio, light, rays, eye, boxes, towards):
    """The ground is black where a box is in the way. All else is as with no shadows."""
    entity, kind = light
    shot = studio.shot()
    studio.world.get(entity, kind).shadows = False
    plain = studio.shot()
    depths = np.where(rays[..., 1] < 0, -eye[1] / rays[..., 1], np.nan)
    ground = eye + rays * depths[..., np.newaxis]
    is_box = np.any([entry(eye, rays, *box) < np.inf for box in boxes], 0)
    is_dark = np.any([entry(ground, towards(ground), *box) < 1 for box in boxes], 0) & ~is_box
    assert (inside(is_dark) & (plain[..., 0] > 20)).sum() > 30
    assert_same(shot[inside(is_dark)], 0)
    assert_close(shot[inside(~is_dark & ~is_box)], plain[inside(~is_dark & ~is_box)])
    return shot, plain, is_box


@pytest.mark.parametrize(
    ("scale", "ground", "towards"),
    [
        (1, 10, (-3, 4, 2)),
        (1, 2000, (-3, 4, 2)),
        (1, 10, (-5, 0.8, -1)),
        (0.001, 10, (-3, 4, -2)),
        (1000, 10, (3, 4, -2)),
    ],
)
@pytest.mark.parametrize("kind", [DirectionalLight, PointLight, SpotLight])
def test_a_shadow_falls_where_the_rays_say(make_studio, kind, scale, ground, towards):
    studio = make_studio(128, 96)
    eye, place = np.array([1.0, 4, 5]) * scale, np.array(towards) * scale * 1.5
    rays = studio.rays(eye, (0, 0, 0))
    studio.lens.near, studio.lens.far = 0.01 * scale, 5000 * scale
    studio.show(plane(ground * scale), studio.material())
    studio.show(cuboid(scale), studio.material(), y=scale / 2)
    is_sun = kind is DirectionalLight
    light = studio.spawn(kind() if is_sun else kind(intensity=60 * scale**2))
    studio.aim(light, place)
    box = np.array([(-0.5, 0, -0.5), (0.5, 1, 0.5)]) * scale
    shot, plain, is_box = check(
        studio, (light, kind), rays, eye, [box], lambda at: place - (0 if is_sun else at)
    )
    assert_close(shot[inside(is_box)], plain[inside(is_box)], 3)  # It does not shade itself.


def test_a_point_light_casts_all_round_and_shines_out_of_its_bulb(make_studio):
    studio = make_studio(128, 96)
    eye, place = np.array([0.3, 14, 3]), np.array([0, 2.2, 0])
    rays = studio.rays(eye, (0, 0, 0))
    studio.show(plane(99), studio.material())
    light = studio.show(sphere(0.01), studio.material(), PointLight(intensity=40), y=2.2)
    middles = np.array([(2, 0.5, 0), (-2, 0.5, 2), (0, 0.5, 2), (-2, 0.5, 0), (0, 0.5, -2)])
    for middle in middles:
        studio.show(cuboid(), studio.material(), translation=Vec3(*middle))
    boxes = [(middle - 0.5, middle + 0.5) for middle in middles]
    check(studio, (light, PointLight), rays, eye, boxes, lambda at: place - at)


def test_cascades_are_sharp_nearby_and_reach_the_distance(make_studio):
    studio = make_studio(192, 128)
    eye, towards = np.array([0, 2.0, 3]), np.array([-400.0, 400, -200])
    rays = studio.rays(eye, (0, 0, -3))
    studio.show(plane(1000), studio.material())
    boxes = []
    for x, z, size in ((-0.5, 0, 0.2), (-2, -5, 1), (0, -20, 3), (-30, -70, 15), (60, -200, 20)):
        studio.show(cuboid(size), studio.material(), x=x, y=size / 2, z=z)
        boxes.append((x, size / 2, z) + np.array([[-size], [size]]) / 2)
    light = studio.spawn(DirectionalLight())
    studio.aim(light, towards)
    studio.shot()
    assert len(studio.stage.casting[True]) > 2
    check(studio, (light, DirectionalLight), rays, eye, boxes, lambda at: towards)


def test_a_shadow_does_not_shimmer_as_the_camera_moves(studio):
    studio.show(quad(9000, 9000), studio.material())
    studio.show(quad(9, 9), studio.material(), x=-30, z=30, rotation=Quat.from_rotation_z(0.3))
    studio.aim(studio.spawn(DirectionalLight()), (-1, 0, 1))
    first = studio.shot()
    for step in (1, 2, 3):
        studio.world.get(studio.camera, Transform).x = step
        assert_close(studio.shot()[:, 20 - step : 44 - step], first[:, 20:44], 2)
    assert len(np.unique(first[:, 20:44])) > 5


def test_no_light_leaks_into_a_closed_room(make_studio):
    studio = make_studio(96, 96)
    studio.rays((0.1, 0.2, 0.3), (-0.5, -0.3, -0.5), 1.5)
    studio.lens.near, studio.lens.msaa = 0.01, False
    studio.show(cuboid(), studio.material(double_sided=True))
    studio.aim(studio.spawn(DirectionalLight()), (1, 2, 3))
    assert_same(studio.shot(), 0)


@pytest.fixture
def wall(studio):
    """A sun throws the shadow of what is at x = -100, z = 100 onto the middle of the view."""
    entity = studio.show(quad(64, 48), studio.material())
    studio.aim(studio.spawn(DirectionalLight()), (-1, 0, 1))
    return entity


def shadow(studio):
    return box_of(studio.shot()[..., 0] < 100)


def test_what_is_out_of_sight_casts_and_its_shadow_follows_it(studio, wall):
    caster = studio.show(quad(), x=-100, z=100)
    assert (shadow(studio), studio.instances) == ((24, 16, 16, 16), 1)
    studio.world.insert(caster, Transform(x=-100, y=5, z=100, scale=Vec3(-1, 1, -1)))
    assert shadow(studio) == (24, 11, 16, 16)
    studio.world.despawn(caster)
    assert shadow(studio) is None


def test_an_entity_can_opt_out(studio, wall):
    caster = studio.show(quad(), x=-100, z=100)
    for entity, flag in ((caster, "casts_shadows"), (wall, "receives_shadows")):
        setattr(studio.world.get(entity, Mesh3D), flag, False)
        assert shadow(studio) is None
        setattr(studio.world.get(entity, Mesh3D), flag, True)
        assert shadow(studio) is not None
    studio.world.get(caster, Mesh3D).color = Color(1, 1, 1, 0.5)
    assert shadow(studio) is None


def test_a_mask_cuts_the_shadow_too(studio, wall):
    image = TextureMap(studio.image([[(9, 9, 9, 200), (9, 9, 9, 100)]]), filter=Filter.NEAREST)
    handle = studio.material(color_map=image, alpha_mode=AlphaMode.MASK)
    studio.show(quad(), handle, x=-100, z=100)
    assert shadow(studio) == (24, 16, 8, 16)
    studio.value(handle).alpha_cutoff = 0.3
    assert shadow(studio) == (24, 16, 16, 16)


def test_shadows_end_at_the_shadow_distance(studio, wall):
    studio.show(quad(), x=-100, z=100)
    light = studio.world.query(DirectionalLight).single()
    light.shadow_distance = 120
    assert shadow(studio) == (24, 16, 16, 16)
    light.shadow_distance = 99
    assert shadow(studio) is None


def test_too_many_shadows_are_reported_and_the_lights_still_shine(studio, caplog):
    studio.show(quad(), studio.material())
    studio.show(quad(), x=-100, z=100)
    for _ in range(3):
        studio.aim(studio.spawn(DirectionalLight(intensity=0.3)), (-1, 0, 1))
    for _ in range(9):
        studio.spawn(SpotLight(), z=-1)
    assert 110 < studio.shot()[24, 32, 0] < 135  # a fifth of white
    assert "first 2 directional" in caplog.text
    assert "nearest 8 point and spot" in caplog.text
