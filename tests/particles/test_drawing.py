"""Particles' pixels. In the window of 64 x 48, the world's origin is at the corner (32, 24)."""

import math

import numpy as np
import pytest

from covey import Color, Quat, Vec2, Vec3
from covey.particles import ParticleEmitter, ParticleFrames, ParticlePlugin
from covey.render import Camera, Camera2D, Parallax, ScreenAnchor, Visibility, screenshot
from covey.sprite import Blend, Filter, Frame, Sprite, SpriteSheet
from covey.transform import Transform

from ..canvas import (
    BLUE,
    GREEN,
    RED,
    WHITE,
    assert_close,
    assert_same,
    box_of,
    enlarged,
    noise,
    pasted,
    placeholder,
    srgb,
)


@pytest.fixture
def canvas(canvas):
    canvas.app.add_plugins(ParticlePlugin())
    canvas.white = canvas.image([[(255, 255, 255)]])
    return canvas


def one(image, **fields):
    """It has a single particle of 8 x 8, which stands still for a second."""
    plain = {"rate": 0, "burst": 1, "speed": 0, "size": 8, "filter": Filter.NEAREST}
    plain |= dict.fromkeys(("spread", "speed_variation", "life_variation", "size_variation"), 0)
    plain |= {"size_over_life": (1,), "color_over_life": (WHITE,)}
    return ParticleEmitter(image, **plain | fields)


def test_it_has_no_ambiguities(canvas):
    assert canvas.app.ambiguities() == []


def test_the_default_is_a_soft_dot(canvas):
    canvas.spawn(one(None, size=40))
    y, x = np.indices((48, 64)) + 0.5
    inside = np.maximum(1 - ((x - 32) ** 2 + (y - 24) ** 2) / 400, 0)
    assert_close(canvas.shot(), srgb(inside**3)[..., np.newaxis], 1.5)


def test_an_image_keeps_its_texels_and_its_shape_and_spins(canvas):
    pixels = noise(2, 4)
    canvas.spawn(one(canvas.image(pixels), spin=2 * math.pi))
    assert_close(canvas.shot(0.25), pasted(enlarged(np.rot90(pixels), 2), 30, 20))


def test_align_points_it_along_its_path(lazy_mode, canvas):
    pixels = noise(2, 4)
    canvas.spawn(one(canvas.image(pixels), align=True, speed=40))
    assert_close(canvas.shot(0.25), pasted(enlarged(np.rot90(pixels), 2), 30, 10))


def test_size_and_colour_pass_through_their_stops(canvas):
    stops = {"size_over_life": (1, 2, 0), "color_over_life": (RED, GREEN, BLUE.with_alpha(0))}
    canvas.spawn(one(canvas.white, color=Color(1, 0.5, 1), **stops))
    green = srgb(0.214 * 0.214)  # 0.5 in sRGB is 0.214 of the light.
    for side, color in (
        (12, (127.5, green, 0)),
        (16, (0, 127.5, 0)),
        (8, srgb([0, 0.214**2 / 2, 0.107])),
    ):
        expected = pasted(np.full((side, side, 3), color), 32 - side // 2, 24 - side // 2)
        assert_close(canvas.shot(0.25), expected)
    assert box_of(canvas.shot(0.25)) is None


@pytest.mark.parametrize(("blend", "red"), [(Blend.ALPHA, 0.5), (Blend.ADD, 1)])
def test_blending(canvas, blend, red):
    canvas.spawn(Sprite(color=RED, size=Vec2(64, 48)))
    canvas.spawn(one(canvas.white, color=GREEN.with_alpha(0.5), blend=blend))
    assert_close(canvas.shot()[24, 32], srgb([red, 0.5, 0]))


def test_frames_also_from_several_pages(canvas):
    large = canvas.image(np.full((1, 1100, 3), (0, 0, 255)))
    small = canvas.image([[(255, 0, 0), (0, 255, 0)]])
    frames = Frame(small, 0, 0, 1, 1), Frame(small, 1, 0, 1, 1), Frame(large, 5, 0, 1, 1)
    sheet = canvas.add(SpriteSheet(frames))
    canvas.spawn(one(sheet, frames=ParticleFrames.OVER_LIFE, life=0.6), x=-20, y=20)
    canvas.spawn(one(sheet, frame=1), x=20, y=20)
    canvas.spawn(one(sheet, frames=ParticleFrames.RANDOM, burst=300, area=Vec2(60, 20), size=2))
    shots = [canvas.shot(delta) for delta in (0.1, 0.2, 0.2)]
    assert_same([each[4, 12] for each in shots], 255 * np.eye(3))
    assert_same([each[4, 52] for each in shots], (0, 255, 0))
    assert_same(shots[0][10:], shots[2][10:])
    assert (shots[0][10:] == 255).sum(axis=(0, 1)).min() > 120


def test_they_take_their_emitters_depth_and_share_draw_calls(canvas):
    canvas.spawn(one(canvas.white, color=BLUE, size=4), z=3)
    wall = canvas.spawn(Sprite(color=GREEN, size=Vec2(8, 8)), z=2)
    canvas.spawn(one(canvas.white, color=RED, size=12), z=1)
    for number in range(20):
        canvas.spawn(one(None, blend=Blend(number % 2)), x=-20, z=4)
    assert_same(canvas.shot()[24, [32, 35, 37]], [(0, 0, 255), (0, 255, 0), (255, 0, 0)])
    assert canvas.draw_calls == 3
    canvas.world.get(wall, Transform).z = 9
    assert_same(canvas.shot()[24, [32, 35, 37]], [(0, 255, 0), (0, 255, 0), (255, 0, 0)])
    assert canvas.draw_calls == 2


@pytest.mark.parametrize(("local", "box"), [(False, (34, 16, 16, 16)), (True, (24, 1, 16, 16))])
def test_only_local_ones_follow_their_emitter(canvas, local, box):
    entity = canvas.spawn(one(canvas.white, local=local, direction=0, speed=40))
    canvas.step(1, 0.25)
    turned = Transform(y=-5, rotation=Quat.from_rotation_z(math.pi / 2), scale=Vec3(2, 2, 1))
    canvas.world.insert(entity, turned)
    assert box_of(canvas.shot(0)) == box


def test_they_are_seen_far_from_their_emitter_and_culled_one_by_one(canvas):
    canvas.spawn(one(canvas.white, direction=0, speed=4000), x=-1034)
    assert box_of(canvas.shot(0.25)) == (0, 20, 2, 8)
    assert box_of(canvas.shot(0.25)) is None
    assert canvas.draw_calls == 0


def test_visibility_layers_parallax_and_anchors(lazy_mode, canvas):
    canvas.spawn(Camera2D(), x=1000)
    entity = canvas.spawn(one(canvas.white), Parallax(Vec2(0.01, 1)))
    assert box_of(canvas.shot()) == (18, 20, 8, 8)
    for hidden in Visibility(visible=False), Visibility(layers=2):
        canvas.world.insert(entity, hidden)
        assert box_of(canvas.shot()) is None
    canvas.world.insert(entity, ScreenAnchor(Vec2(-0.5, 0.5)))
    assert box_of(canvas.shot()) == (0, 0, 4, 4)


def test_a_camera_leaves_out_particles_that_show_its_own_target(canvas):
    target = canvas.image(np.zeros((8, 8, 3)))
    canvas.spawn(Camera2D(), Camera(target=target, background=RED))
    canvas.spawn(Camera2D())
    canvas.spawn(one(target))
    assert_same(canvas.shot(), pasted(np.full((8, 8, 3), (255, 0, 0)), 28, 20))


def test_a_restored_snapshot_looks_as_it_did_and_drawing_changes_nothing(canvas, make_canvas):
    entity = canvas.spawn(ParticleEmitter(speed=40))
    first = [canvas.shot(0.1) for _ in range(3)][-1]
    saved = canvas.world.snapshot()
    canvas.world.despawn(entity)
    assert box_of(canvas.shot()) is None
    canvas.world.restore(saved)
    assert_same(screenshot(canvas.app).pixels[:, :, :3], first)
    unseen = make_canvas()
    unseen.app.add_plugins(ParticlePlugin())
    unseen.spawn(ParticleEmitter(speed=40))
    unseen.step(2, 0.1)
    assert first.any()
    assert_same(unseen.shot(0.1), first)


def test_a_wrong_frame_is_a_placeholder_and_a_wrong_value_is_not_drawn(canvas, caplog):
    sheet = canvas.add(SpriteSheet.from_grid(canvas.white, 1, 1))
    entity = canvas.spawn(one(sheet, frame=3))
    assert_same(canvas.shot(), pasted(placeholder(8), 28, 20))
    assert "A ParticleEmitter's frame is not in" in caplog.text
    canvas.world.get(entity, ParticleEmitter).size_over_life = ()
    assert box_of(canvas.shot()) is None
