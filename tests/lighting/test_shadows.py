"""Shadows, against rays that are marched through the shapes."""

import math

import numpy as np
import pytest

from covey import Quat, Vec2, Vec3
from covey.lighting import Occluder2D, PointLight2D
from covey.render import Camera2D, Parallax, Visibility, screenshot
from covey.transform import Transform

from ..canvas import WHITE, light

X, Y = np.meshgrid(np.arange(64) - 31.5, 23.5 - np.arange(48))


def lamp(room, softness=0, shadows=True, **place):
    return room.spawn(PointLight2D(WHITE, 1, 200, 0, shadows, softness), **place)


def box(left, bottom, right, top):
    return Vec2(left, bottom), Vec2(right, bottom), Vec2(right, top), Vec2(left, top)


def marched(is_inside, x, y):
    """Whether each pixel is reached from x, y before the ray has left the shape."""
    along = np.linspace(0, 1, 400)[:, np.newaxis, np.newaxis]
    inside = is_inside(x + (X - x) * along, y + (Y - y) * along)
    return ~(inside[:-1] & ~inside[1:]).any(axis=0)


def assert_lit(shot, expected):
    """Pixels beside the edge of a shadow may be anything."""
    around = np.lib.stride_tricks.sliding_window_view(np.pad(expected, 1, "edge"), (3, 3))
    lit, dark = around.all(axis=(2, 3)), ~around.any(axis=(2, 3))
    assert lit.sum() > 100 < dark.sum()
    assert shot[lit].min() >= 235  # Where a shadow begins, it is thinner than a pixel.
    assert shot[dark].max() <= 5


@pytest.mark.parametrize("at", [(-20, 3), (25, 0), (2, -19)])
@pytest.mark.parametrize("mirror", [1, -1])
def test_a_turned_box(lazy_mode, room, at, mirror):
    lamp(room, x=at[0], y=at[1])
    place = {"rotation": Quat.from_rotation_z(0.6), "scale": Vec3(2 * mirror, 1, 1)}
    room.spawn(Occluder2D(Vec2(7, 6), offset=Vec2(1, 2)), **place)

    def is_inside(x, y):
        own = (x + 1j * y) * np.exp(-0.6j)
        return (abs(own.real - 2 * mirror) < 7) & (abs(own.imag - 2) < 3)

    assert_lit(room.shot(), marched(is_inside, *at))


def test_an_ellipse(room):
    lamp(room, x=-20, y=-10)
    room.spawn(Occluder2D(Vec2(20, 10), round=True))
    assert_lit(room.shot(), marched(lambda x, y: np.hypot(x / 10, y / 5) < 1, -20, -10))


def test_outlines_that_touch_are_one_shape_whichever_way_they_wind(room):
    lamp(room, x=-22, y=15)
    halves = (Vec2(10, -12), Vec2(20, -12), Vec2(20, 0)), (Vec2(10, -12), Vec2(10, 0), Vec2(20, 0))
    room.spawn(Occluder2D(outlines=(box(-20, -12, 10, 0), box(-5, 0, 5, 8)[::-1], *halves)))

    def is_inside(x, y):
        return (abs(x) < 20) & (y > -12) & (y < np.where(abs(x) < 5, 8, 0))

    assert_lit(room.shot(), marched(is_inside, -22, 15))


@pytest.mark.parametrize("side", [1, -1])
def test_two_points_are_a_wall_from_both_sides(room, side):
    lamp(room, x=10 * side)
    room.spawn(Occluder2D(outlines=((Vec2(0, -5), Vec2(0, 5)),)))
    assert_lit(room.shot(), (X * side > 0) | (abs(Y) > (10 - X * side) / 2))


def test_a_light_shines_out_of_an_occluder_until_it_meets_it_again(lazy_mode, room):
    lamp(room)
    entity = room.spawn(Occluder2D(Vec2(10, 10)))
    assert room.shot().min() == 255
    room.world.get(entity, Occluder2D).outlines = box(-5, -5, 5, 5), box(15, -99, 20, 99)
    assert_lit(room.shot(), X < 15)


def test_a_soft_edge_widens_as_geometry_says(room):
    """A lamp of radius 2, at 20 from an edge, has a penumbra of 2 x 3 at 30 behind that."""
    lamp(room, softness=2, x=-25)
    room.spawn(Occluder2D(outlines=((Vec2(-5, -99), Vec2(-5, 0)),)))
    shares = light(room.shot()[:, 56:58, 0]).mean(axis=1)
    aside = np.clip(Y[:, 0] / 3, -1, 1)
    of_a_disc = 0.5 + (aside * np.sqrt(1 - aside**2) + np.arcsin(aside)) / math.pi
    np.testing.assert_allclose(shares, of_a_disc, atol=0.09)


def test_each_light_has_its_own_shadows_in_one_draw_call(room):
    for x, shadows in (-20, True), (20, True), (-9, False), (900, True):
        room.spawn(PointLight2D(WHITE, 0.25, 200, 0, shadows, 0), x=x)
    room.spawn(PointLight2D(WHITE, 0.25, 200, 0), x=-10)
    room.spawn(Occluder2D(Vec2(2, 500)))
    np.testing.assert_allclose(light(room.shot()[24, [5, 60], 0]), [0.75, 0.5], atol=0.01)
    assert room.draw_calls == 2


def test_shadows_follow_the_world(room):
    def first_dark():
        return int(np.argmin(np.append(room.shot()[24, :, 0], 0) > 128))

    lamp(room, x=-30)
    camera, entity = room.spawn(Camera2D()), room.spawn(Occluder2D(Vec2(4, 200)))
    assert first_dark() == 34
    saved = room.world.snapshot()
    room.world.get(entity, Transform).x = 5
    assert first_dark() == 39
    room.world.get(entity, Occluder2D).size = Vec2(8, 200)
    assert first_dark() == 41
    room.world.get(camera, Transform).x = 10
    room.world.insert(entity, Parallax())
    assert first_dark() == 36
    for hidden in Visibility(visible=False), Visibility(layers=2):
        room.world.insert(entity, hidden)
        assert first_dark() == 64
    room.world.restore(saved)
    assert np.argmin(screenshot(room.app).pixels[24, :, 0] > 128) == 34
    room.world.despawn(entity)
    assert first_dark() == 64


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"size": Vec2(math.nan, 1)}, "must be finite"),
        ({"outlines": box(0, 0, 5, 5)}, "outlines=(points,)"),
        ({"outlines": ((Vec2(),),)}, "2 points or more"),
        ({"outlines": (box(0, 0, math.inf, 5),)}, "must be finite"),
    ],
)
def test_a_wrong_occluder_is_named(room, caplog, fields, words):
    lamp(room, x=-20)
    entity = room.spawn(Occluder2D(**fields))
    room.spawn(Occluder2D(Vec2()))
    room.spawn(Occluder2D(outlines=((Vec2(), Vec2(), Vec2()),)))
    for _ in range(2):
        assert room.shot().min() == 255
    (message,) = caplog.messages
    assert str(entity) in message
    assert words in message
