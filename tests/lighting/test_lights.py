"""Lit pixels, against the formula."""

import math

import numpy as np
import pytest

from covey import App, ChildOf, Color, Mode, Quat, Vec2, Vec3
from covey.lighting import (
    AmbientLight2D,
    Flicker,
    LightingPlugin,
    Occluder2D,
    PointLight2D,
    SpotLight2D,
)
from covey.particles import ParticleEmitter
from covey.render import Camera, Camera2D, Parallax, ScreenAnchor, Unlit, Visibility, screenshot
from covey.scene import load, save
from covey.sprite import Blend, Gizmos, Material, Shader, Sprite
from covey.text import Text

from ..canvas import GREEN, RED, WHITE, assert_close, assert_same, light, noise, srgb

X, Y = np.meshgrid(np.arange(64) - 31.5, 23.5 - np.arange(48))


def glow(x, y, radius, falloff=2):
    return (np.maximum(1 - np.hypot(x, y) / radius, 0) ** falloff)[..., np.newaxis]


def test_it_has_no_ambiguities(room):
    assert room.app.ambiguities() == []


def test_with_no_light_nothing_changes_and_nothing_is_made(room):
    pixels = noise(48, 64)
    room.spawn(Sprite(room.image(pixels)), Occluder2D())
    assert not room.shot().any()
    room.world.despawn(room.ambient)
    assert_same(room.shot(), pixels)
    assert (room.draw_calls, room.painter.light_maps) == (1, {})


def test_lights_add_up_and_multiply_in_linear_light(room):
    pixels = noise(48, 64)
    room.spawn(Sprite(room.image(pixels)))
    room.world.spawn(AmbientLight2D(Color(0.2, 0.4, 0.6), 0.5))
    room.spawn(PointLight2D(Color(1, 0.6, 0), 3, 30, 1.5), x=10, y=5)
    room.spawn(PointLight2D(WHITE, 1, 10), x=-20, scale=Vec3(2, 2, 1))
    total = light([51, 102, 153]) / 2 + 3 * light([255, 153, 0]) * glow(X - 10, Y - 5, 30, 1.5)
    assert_close(room.shot(), srgb(light(pixels) * (total + glow(X + 20, Y, 20))), 1.5)
    assert room.draw_calls == 2


def test_without_ambient_light_a_lamp_only_brightens(room):
    room.world.despawn(room.ambient)
    room.world.get(room.floor, Sprite).color = Color(0.4, 0.4, 0.4)
    room.spawn(PointLight2D(WHITE, 2, 20))
    assert_close(room.shot(), srgb(light(102) * (1 + 2 * glow(X, Y, 20))))


@pytest.mark.parametrize(("mirror", "aim"), [(1, 3.2), (-1, 2.2 + math.pi - 1)])
def test_a_spot_is_a_cone_that_turns_with_its_entity(room, mirror, aim):
    spot = SpotLight2D(WHITE, 1, 40, direction=1, spread=2, edge=0.5)
    room.spawn(spot, rotation=Quat.from_rotation_z(2.2), scale=Vec3(mirror, 1, 1))
    aside = np.abs(np.angle((X + 1j * Y) * np.exp(-1j * aim)))
    inside = np.clip((1 - aside) / 0.5, 0, 1)[..., np.newaxis]
    assert_close(room.shot(), srgb(glow(X, Y, 40) * inside**2 * (3 - 2 * inside)), 1.5)


def test_each_camera_has_its_own_light(room):
    half = {"viewport_size": Vec2(0.5, 1)}
    room.spawn(Camera2D(), Camera(**half))
    turned = Quat.from_rotation_z(math.pi / 2)
    right = Camera(viewport_position=Vec2(0.5, 0), layers=3, **half)
    room.spawn(Camera2D(zoom=2), right, x=4, rotation=turned)
    room.spawn(PointLight2D(WHITE, 1, 12), x=6)
    room.world.spawn(AmbientLight2D(WHITE, 0.1), Visibility(layers=2))
    expected = np.where(X[..., np.newaxis] < 0, glow(X + 10, Y, 12), glow(X - 16, Y + 4, 24) + 0.1)
    assert_close(room.shot(), srgb(expected))


def test_a_camera_on_top_does_not_darken_the_one_below(room):
    room.world.spawn(AmbientLight2D(WHITE, 0.5), Visibility(layers=3))
    room.spawn(Camera2D())
    room.spawn(Camera2D(), Camera(order=1, layers=2))
    assert_close(room.shot(), srgb(0.5))


def test_a_render_target_is_lit(room):
    target = room.image(np.zeros((48, 64, 3)))
    room.spawn(Camera2D(), Camera(target=target))
    room.spawn(PointLight2D(WHITE, 1, 30), y=9)
    room.step()
    assert_close(screenshot(room.app, target).pixels[:, :, :3], srgb(glow(X, Y - 9, 30)))


def test_lights_obey_parallax_and_visibility_and_are_culled(room):
    room.spawn(Camera2D(), x=1000)
    room.spawn(PointLight2D(WHITE, 1, 100))
    entity = room.spawn(PointLight2D(WHITE, 1, 50), Parallax(Vec2(0.05, 1)))
    assert_close(room.shot(), srgb(glow(X + 50, Y, 50)))
    room.world.insert(entity, Visibility(visible=False))
    assert not room.shot().any()
    assert room.draw_calls == 1


def test_what_stays_unlit(room):
    box = {"size": Vec2(4, 4), "color": GREEN}
    puff = {
        "image": room.image([[(0, 255, 0)]]),
        "speed": 0,
        "color_over_life": (WHITE,),
        "size": 4,
    }
    parent = room.spawn(Unlit())
    room.spawn(Sprite(**box), ChildOf(parent), x=-28)
    room.spawn(ParticleEmitter(**puff), ChildOf(parent), x=-20)
    room.spawn(Sprite(**box, blend=Blend.ADD), x=-12)
    room.spawn(Sprite(**box), ScreenAnchor(), x=-4)
    room.spawn(Sprite(**box), x=12)
    room.spawn(ParticleEmitter(**puff), x=20)
    shader = room.add(Shader("fn fragment(in: Fragment) -> vec4f { return in.color; }"))
    room.spawn(Sprite(**box, material=room.add(Material(shader))), x=28)
    room.spawn(Text("H", size=14), ChildOf(parent), y=15)
    room.step()
    room.world.resource(Gizmos).line(Vec2(4, -4), Vec2(4, 4), GREEN, 4)
    shot = screenshot(room.app).pixels
    assert shot[24, 4::8, 1].tolist() == [255] * 5 + [0] * 3
    assert shot[:16, :, 0].max() > 200
    room.world.remove(parent, Unlit)
    shot = room.shot()
    assert shot[24, 4::8, 1].tolist() == [0, 0, 255, 255] + [0] * 4
    assert not shot[:16].any()


def test_flicker_is_smooth_seeded_and_within_its_amount(room):
    flickers = [room.world.spawn(Flicker(0.5, seed=seed)) for seed in (7, 7, 0, 0)]
    levels = []
    for _ in range(600):
        room.step()
        levels.append([room.world.get(each, Flicker).level for each in flickers])
    levels = np.array(levels).T
    assert 0.5 <= levels.min() < 0.58
    assert 0.92 < levels.max() <= 1
    assert np.abs(np.diff(levels)).max() < 0.16
    assert levels[0].tolist() == levels[1].tolist()
    assert abs(np.corrcoef(levels[2:])[0, 1]) < 0.4


def test_a_seed_always_gives_this_flicker(lazy_mode):
    with App().add_plugins(LightingPlugin()) as app:
        entities = [app.world.spawn(Flicker(seed=seed)) for seed in (3, -(2**63))]
        for _ in range(3):
            app.update(0.1)
        levels = [app.world.get(each, Flicker).level for each in entities]
    assert levels == [0.8598455488681793, 0.9288173317909241]


def test_flicker_shows_in_a_preview_and_leaves_the_scene_alone(room, tmp_path):
    room.app.mode = Mode.EDIT
    wall = Occluder2D(outlines=((Vec2(90, 0), Vec2(90, 9), Vec2(99, 0)),))
    entity = room.spawn(PointLight2D(WHITE, 1, 30), Flicker(0.9), wall)
    room.spawn(SpotLight2D(RED, spread=0.5), x=500)
    assert_close(room.shot(), srgb(glow(X, Y, 30)))
    save(room.world, tmp_path / "before.json")
    room.app.mode = Mode.PREVIEW
    shot, level = room.shot(), room.world.get(entity, Flicker).level
    assert level < 0.95
    assert_close(shot, srgb(level * glow(X, Y, 30)))
    save(room.world, tmp_path / "after.json")
    assert (tmp_path / "after.json").read_text() == (tmp_path / "before.json").read_text()
    loaded = load(room.world, tmp_path / "after.json")
    assert wall in [room.world.try_get(each, Occluder2D) for each in loaded]


def test_wrong_lights_are_named_once_and_the_others_shine(room, caplog):
    room.spawn(PointLight2D(WHITE, 1, 30))
    wrong = {
        "radius": room.spawn(PointLight2D(radius=-1)),
        "color": room.spawn(PointLight2D(Color(1, math.nan, 1))),
        "position": room.spawn(PointLight2D(), x=math.inf),
        "Flicker": room.spawn(PointLight2D(), Flicker(speed=math.nan)),
        "direction": room.spawn(SpotLight2D(direction=math.nan)),
        "intensity": room.spawn(AmbientLight2D(intensity=math.inf)),
    }
    for _ in range(2):
        assert_close(room.shot(), srgb(glow(X, Y, 30)))
    assert len(caplog.messages) == len(wrong)
    for name, entity in wrong.items():
        assert f"{entity} gives no light. Its {name}" in caplog.text
