"""Debug drawing."""

import numpy as np
import pytest

from covey import Color, FixedUpdate, Res, ResMut, Time, Update, Vec2
from covey.render import Camera, Camera2D, Image, screenshot
from covey.sprite import Circle, Gizmos, Line, Rectangle, Sprite
from covey.sprite.gizmos import FIRST_CAPACITY

from ..canvas import BLUE, GREEN, RED, assert_close, assert_same, box_of, pasted, srgb


def test_they_look_like_the_shapes(canvas, make_canvas, mode):
    @mode
    def draw(gizmos: ResMut[Gizmos]):
        gizmos.line(Vec2(-30, -20), Vec2(5, 13), RED, 3.0)
        gizmos.circle(Vec2(10, 2), 12.0, color=Color(0, 1, 0, 0.5), width=2.0)
        gizmos.rectangle(Vec2(-9, 9), Vec2(21, 11))
        gizmos.arrow(Vec2(0, -15), Vec2(30, -15), BLUE)

    canvas.app.add_systems(Update, draw)
    shapes = make_canvas()
    shapes.spawn(Line(Vec2(-30, -20), Vec2(5, 13), RED, 3))
    shapes.spawn(Circle(13, Color(0, 1, 0, 0.5), 2), x=10, y=2)
    shapes.spawn(Rectangle(Vec2(22, 12), outline=1), x=-9, y=9)
    for end in (Vec2(0, -15), Vec2(24, -18), Vec2(24, -12)):
        shapes.spawn(Line(Vec2(30, -15), end, BLUE))
    assert_close(canvas.shot(), shapes.shot())


@pytest.mark.parametrize("scale", [1, 2])
def test_they_are_in_front_and_as_wide_at_any_zoom(canvas, scale):
    def draw(gizmos: ResMut[Gizmos]):
        gizmos.rectangle(Vec2(100, 0), Vec2(2, 1), GREEN, 2)

    canvas.app.add_systems(Update, draw)
    canvas.inputs.resize(64 / scale, 48 / scale, scale)
    target = canvas.add(Image.blank(64, 48))
    canvas.spawn(Camera2D(zoom=20 / scale), x=100)
    canvas.spawn(Camera(target=target), Camera2D(zoom=20), x=100)
    canvas.spawn(Sprite(color=Color(0, 0, 0), size=Vec2(500, 500)), z=1e30)
    for shot, width in [(canvas.shot(), scale), (screenshot(canvas.app, target).pixels, 1)]:
        frame = np.full((20 + 2 * width, 40 + 2 * width, 3), (0, 255, 0))
        frame[2 * width : -2 * width, 2 * width : -2 * width] = 0
        assert_same(shot[:, :, :3], pasted(frame, 12 - width, 14 - width))


def test_those_of_a_frame_last_for_that_frame(canvas):
    def draw(gizmos: ResMut[Gizmos], time: Res[Time]):
        if time.elapsed < 0.15:
            gizmos.circle(Vec2(), 9.5)

    canvas.app.add_systems(Update, draw)
    assert [box_of(canvas.shot(0.1)) for _ in range(2)] == [(22, 14, 20, 20), None]


def test_those_of_a_step_last_until_the_next(canvas, mode):
    @mode
    def draw(gizmos: ResMut[Gizmos], time: Res[Time]):
        x = round(time.elapsed * 60) * 4.0
        gizmos.line(Vec2(x, -99), Vec2(x, 99), Color(1, 1, 1, 0.5), 2.0)

    canvas.app.add_systems(FixedUpdate, draw)
    for steps, x in [(1, 4), (0.4, 4), (0.4, 4), (3.2, 20)]:
        expected = pasted(np.full((48, 2, 3), srgb(0.5)), 31 + x, 0)
        assert_close(canvas.shot(steps / 60), expected)


def test_a_step_that_fails_does_not_make_later_ones_stay(canvas):
    def fail():
        raise KeyError

    canvas.app.add_systems(FixedUpdate, fail)
    with pytest.raises(KeyError):
        canvas.step()
    canvas.step(delta=0)
    canvas.world.resource(Gizmos).circle(Vec2(), 9)
    assert_same(canvas.shot(0), 0)


def test_they_can_be_switched_off(canvas):
    def draw(gizmos: ResMut[Gizmos]):
        gizmos.circle(Vec2(), 9.5)

    canvas.app.add_systems(FixedUpdate, draw)
    assert box_of(canvas.shot()) == (22, 14, 20, 20)
    canvas.world.resource(Gizmos).enabled = False
    assert_same([canvas.shot(0), canvas.shot()], 0)


@pytest.mark.parametrize("schedule", [Update, FixedUpdate])
def test_too_many_are_all_drawn_from_the_next_frame_on(canvas, mode, schedule):
    @mode
    def draw(gizmos: ResMut[Gizmos]):
        for _ in range(FIRST_CAPACITY):
            gizmos.circle(Vec2(500, 0), 1.0)
        gizmos.circle(Vec2(), 9.5)

    canvas.app.add_systems(schedule, draw)
    assert [box_of(canvas.shot()) for _ in range(2)] == [None, (22, 14, 20, 20)]
    assert canvas.draw_calls == 1
