"""Circles, rectangles and lines, against how much of each pixel they truly cover."""

import math

import numpy as np
import pytest

from covey import Color, Quat, Vec2, Vec3
from covey.render import Anchor, Camera2D
from covey.sprite import Blend, Circle, Line, Rectangle

from ..canvas import assert_close, assert_same, light, pasted, srgb

FINE = 16
X, Y = np.meshgrid(
    (np.arange(64 * FINE) + 0.5) / FINE - 32, 24 - (np.arange(48 * FINE) + 0.5) / FINE
)


def assert_covers(canvas, inside, area):
    """`inside` says which of the points X, Y are."""
    drawn = light(canvas.shot()[:, :, 0])
    assert drawn.sum() == pytest.approx(area, rel=0.02)
    assert_close(drawn, inside.reshape(48, FINE, 64, FINE).mean(axis=(1, 3)), 0.2)


def in_box(x, y, width, height, radius=0.0):
    beyond = np.maximum(abs(x) - width / 2 + radius, 0), np.maximum(abs(y) - height / 2 + radius, 0)
    return np.hypot(*beyond) <= radius


@pytest.mark.parametrize("radius", [3, 20.3, -10])
def test_a_circle(canvas, radius):
    canvas.spawn(Circle(radius), x=1.3, y=-0.6)
    assert_covers(canvas, np.hypot(X - 1.3, Y + 0.6) < abs(radius), math.pi * radius**2)


@pytest.mark.parametrize("outline", [0.5, 4, 25])
def test_a_ring_grows_inwards(canvas, outline):
    canvas.spawn(Circle(20, outline=outline))
    inner, distance = max(20 - outline, 0), np.hypot(X, Y)
    assert_covers(canvas, (inner <= distance) & (distance < 20), math.pi * (400 - inner**2))


def test_an_ellipse_has_an_edge_of_one_pixel_all_round(canvas):
    canvas.spawn(Circle(1), scale=Vec3(28, -7, 1))
    assert_covers(canvas, np.hypot(X / 28, Y / 7) < 1, math.pi * 28 * 7)


@pytest.mark.parametrize("zoom", [0.02, 50])
def test_edges_are_as_smooth_at_any_zoom(canvas, zoom):
    canvas.spawn(Camera2D(zoom))
    canvas.spawn(Circle(15 / zoom))
    assert_covers(canvas, np.hypot(X, Y) < 15, math.pi * 225)


def test_a_rectangle_on_the_grid_is_crisp(canvas):
    entity = canvas.spawn(Rectangle(Vec2(10, 6), anchor=Anchor.BOTTOM_LEFT))
    pixels = np.full((6, 10, 3), 255)
    assert_same(canvas.shot(), pasted(pixels, 32, 18))
    canvas.world.get(entity, Rectangle).outline = 2
    pixels[2:-2, 2:-2] = 0
    assert_same(canvas.shot(), pasted(pixels, 32, 18))


def test_a_rectangle_off_the_grid_covers_parts_of_pixels(canvas):
    canvas.spawn(Rectangle(Vec2(10, 100)), x=0.25)
    row = np.zeros(64)
    row[27:38] = 0.75, *[1] * 9, 0.25
    assert_close(canvas.shot(), srgb(row)[:, np.newaxis])


@pytest.mark.parametrize("radius", [0, 6, 100])
def test_a_turned_rectangle_with_round_corners(canvas, radius):
    canvas.spawn(Rectangle(Vec2(40, 20), corner_radius=radius), rotation=Quat.from_rotation_z(0.4))
    cos, sin, radius = math.cos(0.4), math.sin(0.4), min(radius, 10)
    inside = in_box(X * cos + Y * sin, Y * cos - X * sin, 40, 20, radius)
    assert_covers(canvas, inside, 800 - (4 - math.pi) * radius**2)


@pytest.mark.parametrize("width", [0.3, 1, 7])
def test_a_line_has_round_ends(canvas, width):
    canvas.spawn(Line(Vec2(-20, -10), Vec2(20, 20), width=width), y=-4)
    along, aside = X * 0.8 + (Y - 1) * 0.6, (Y - 1) * 0.8 - X * 0.6
    inside = in_box(along, aside, 50 + width, width, width / 2)
    assert_covers(canvas, inside, 50 * width + math.pi * width**2 / 4)


def test_a_line_of_no_length_is_a_dot(canvas):
    canvas.spawn(Line(Vec2(3, 3), Vec2(3, 3), width=12))
    assert_covers(canvas, np.hypot(X - 3, Y - 3) < 6, math.pi * 36)


def test_shapes_of_no_size_draw_nothing(canvas):
    for shape in (Circle(0), Rectangle(Vec2(0, 9)), Line(width=0)):
        canvas.spawn(shape, x=0.5, y=0.5)
    canvas.spawn(Circle(), scale=Vec3(0, 1, 1))
    assert_same(canvas.shot(), 0)


@pytest.mark.parametrize("kind", [Circle, Rectangle, Line])
def test_colours_and_blending(canvas, kind):
    size = {"width": 100} if kind is Line else {}
    canvas.spawn(kind(color=Color(0.6, 0.2, 0), **size))
    top = canvas.spawn(kind(color=Color(0.4, 0.4, 1, 0.5), **size))
    behind, over = light((153, 51, 0)), light((102, 102, 255)) / 2
    assert_close(canvas.shot(), srgb(behind / 2 + over))
    canvas.world.get(top, kind).blend = Blend.ADD
    assert_close(canvas.shot(), srgb(behind + over))
