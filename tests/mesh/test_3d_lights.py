"""How bright each pixel is, by the glTF specification's formulas."""

import math

import numpy as np
import pytest

from covey import Color, Quat, Vec3
from covey.mesh import (
    AmbientLight,
    DirectionalLight,
    Mesh,
    PointLight,
    SpotLight,
    ToneMapping,
    cuboid,
)
from covey.render import Unlit, Visibility

from ..canvas import RED, assert_close, assert_same, srgb
from ..studio import CORNERS, TRIANGLES, grey, quad, reflected, unit

FORWARD = np.array([0, 0, 1.0])
ROWS, COLUMNS = np.indices((48, 64)) + 0.5
POINTS = np.dstack([COLUMNS - 32, 24 - ROWS, 0 * ROWS])


def sun(studio, towards, **fields):
    studio.aim(studio.spawn(DirectionalLight(**{"shadows": False, **fields})), towards)


@pytest.mark.parametrize(("metallic", "roughness"), [(0, 1), (0, 0.3), (1, 0.6), (0.5, 0.4)])
def test_a_sun_is_reflected_as_gltf_says(studio, metallic, roughness):
    rays = studio.rays((0, -3, 5), (0, 0, 0))
    studio.show(quad(99, 99), studio.material(grey(0.4), metallic=metallic, roughness=roughness))
    sun(studio, (1, 2, 3), intensity=0.7)
    expected = 0.7 * reflected(FORWARD, (1, 2, 3), -rays, 0.4, metallic, roughness)
    assert_close(studio.shot()[..., 0], srgb(expected), 1.5)


def test_only_the_faces_towards_the_sun_are_lit(studio):
    studio.show(cuboid(20), studio.material(), rotation=Quat.from_rotation_y(math.pi / 4))
    sun(studio, (1, 0, 0))
    shot = studio.shot()
    assert_same(shot[16:32, 20:31], 0)
    assert_close(shot[16:32, 33:44], srgb(reflected((1, 0, 1), (1, 0, 0), FORWARD)))


@pytest.mark.parametrize("reach", [1e6, 30])
def test_a_point_light_falls_with_the_square_and_ends_at_its_range(studio, reach):
    studio.show(quad(64, 48), studio.material())
    studio.spawn(PointLight(RED, 80, reach, shadows=False), x=5, y=-3, z=10)
    offsets = (5, -3, 10) - POINTS
    distances = np.linalg.norm(offsets, axis=2)
    fade = np.clip(1 - (distances / reach) ** 4, 0, 1) ** 2
    shot = studio.shot()
    assert_close(
        shot[..., 0], srgb(80 * fade / distances**2 * reflected(FORWARD, offsets, FORWARD))
    )
    assert_same(shot[..., 1:], 0)


def test_a_spot_light_is_a_cone_with_a_soft_edge(studio):
    studio.show(quad(64, 48), studio.material())
    studio.spawn(SpotLight(intensity=300, range=1e6, shadows=False, spread=1.4, edge=0.5), z=20)
    offsets = (0, 0, 20) - POINTS
    cone = np.clip((unit(offsets)[..., 2] - math.cos(0.7)) / (math.cos(0.35) - math.cos(0.7)), 0, 1)
    expected = 300 * cone**2 / (offsets**2).sum(2) * reflected(FORWARD, offsets, FORWARD)
    assert_close(studio.shot()[..., 0], srgb(expected))


@pytest.mark.parametrize("metallic", [0, 1])
@pytest.mark.parametrize("roughness", [0, 0.5, 1])
def test_what_is_white_gives_back_all_of_an_even_ambient_light(studio, metallic, roughness):
    studio.flood(0.3)
    studio.show(quad(), studio.material(metallic=metallic, roughness=roughness))
    assert_close(studio.shot()[24, 32], srgb(0.3))


def test_ambient_lights_add_up_and_come_from_above(studio):
    studio.flood(0.1)
    studio.world.spawn(AmbientLight(intensity=0.6, ground=Color(0, 0, 0)))
    for x, angle in ((-10, -math.pi / 6), (10, math.pi / 6)):
        studio.show(quad(), studio.material(roughness=1), x=x, rotation=Quat.from_rotation_x(angle))
    assert_close(studio.shot()[24, [22, 42], 0], srgb(0.1 + 0.6 * np.array([0.75, 0.25])), 2)


def test_with_no_light_at_all_a_mesh_can_still_be_seen(studio):
    studio.world.despawn(studio.ambient)
    studio.show(quad(), studio.material())
    assert studio.shot()[24, 32].min() > 100


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1), (-1, -1, 1), (2, 1, 0.5), (1, -1, 3)])
@pytest.mark.parametrize("flat", [False, True])
def test_normals_stay_upright_under_any_scale(studio, scale, flat):
    ramp = Mesh(CORNERS * 16 @ [(1, 0, 1), (0, 1, 0), (0, 0, 1)], TRIANGLES, flat=flat)  # z = x
    studio.show(ramp, studio.material(), scale=Vec3(*scale))
    sun(studio, (-1, 0.5, 4))
    expected = reflected((-scale[2] / scale[0], 0, 1), (-1, 0.5, 4), FORWARD)
    assert_close(studio.shot()[20:28, 28:36], srgb(expected))


def test_the_back_of_a_double_sided_mesh_is_lit_from_behind(studio):
    material = studio.material(grey(0.5), double_sided=True)
    studio.show(quad(), material, rotation=Quat.from_rotation_y(math.pi))
    sun(studio, (1, 0, 1))
    assert_close(studio.shot()[24, 32], srgb(reflected(FORWARD, (1, 0, 1), FORWARD, 0.5)))


@pytest.mark.parametrize(
    ("curve", "light", "expected"),
    [
        (ToneMapping.NONE, 0.5, 0.5),
        (ToneMapping.NEUTRAL, 0.5, 0.46),
        (ToneMapping.NEUTRAL, 1.04, 0.88),
        (ToneMapping.FILMIC, 1 / 0.6, 2.54 / 3.16),
    ],
)
def test_exposure_and_tone_mapping_leave_only_the_unlit_alone(studio, curve, light, expected):
    studio.lens.tone_mapping, studio.lens.exposure = curve, 0.25
    glowing = studio.material(grey(0.3), emissive=grey(0.5), emissive_strength=8 * light)
    studio.show(quad(), glowing, x=-16)
    studio.show(quad(), glowing, Unlit(), x=16)
    assert_close(studio.shot()[24, [16, 48], 0], srgb(np.array([expected, 0.3])))


def test_a_light_follows_its_changes(studio):
    studio.show(quad(), studio.material())
    light = studio.spawn(DirectionalLight(intensity=0.2, shadows=False), Visibility())
    head_on = reflected(FORWARD, FORWARD, FORWARD)
    assert_close(studio.shot()[24, 32], srgb(0.2 * head_on))
    studio.world.get(light, DirectionalLight).intensity = 0.5
    assert_close(studio.shot()[24, 32], srgb(0.5 * head_on))
    for hidden in (Visibility(layers=2), Visibility(False)):
        studio.world.insert(light, hidden)
        assert_same(studio.shot(), 0)
    studio.world.insert(light, Visibility())
    assert studio.shot().any()
    studio.world.despawn(light)
    assert_same(studio.shot(), 0)


def test_lights_beyond_the_limit_are_reported_and_those_out_of_sight_do_not_count(studio, caplog):
    studio.show(quad(), studio.material())
    for _ in range(200):
        studio.spawn(PointLight(range=10, shadows=False), x=500)
    for _ in range(128):
        studio.spawn(PointLight(intensity=0.3, range=1e4, shadows=False), x=0.5, y=-0.5, z=10)
    expected = srgb(128 * 0.003 * reflected(FORWARD, FORWARD, FORWARD))
    assert_close(studio.shot()[24, 32], expected)
    assert not caplog.text
    studio.spawn(PointLight(RED, 100, shadows=False), z=5)
    assert_close(studio.shot()[24, 32], expected)
    assert "more than 128 lights" in caplog.text


@pytest.mark.parametrize("wild", [math.nan, math.inf, -math.inf, 1e38, -1.0, 0.0, 1e-44])
def test_wild_values_spoil_nothing_else(studio, wild):
    studio.flood(0.1)
    studio.show(quad(), color=RED, x=-16)
    studio.show(quad(), studio.material(), x=16)
    studio.show(quad(2, 2), studio.material(), x=16, z=wild, color=Color(wild, wild, wild, wild))
    studio.show(quad(), studio.material(), y=1e3, z=-1e4, scale=Vec3(wild, 1, 1))
    studio.spawn(PointLight(intensity=wild), z=5)
    studio.spawn(PointLight(range=wild), z=wild)
    studio.spawn(SpotLight(spread=wild, edge=wild), z=5, scale=Vec3(wild, wild, wild))
    studio.spawn(DirectionalLight(Color(wild, 1, 1), shadow_distance=wild))
    studio.spawn(DirectionalLight(shadow_distance=wild), scale=Vec3(wild, wild, wild))
    studio.spawn(AmbientLight(intensity=wild))
    shot = studio.shot()
    assert_same(shot[16:32, 8:24], (255, 0, 0))
    assert shot[18, 42].min() > 0
