import math
import random

import pytest
from pytest import approx

from covey import Vec2
from covey.physics import polygons
from covey.physics.errors import BadValueError
from covey.physics.polygons import convex_parts


def edges(outline):
    return [(Vec2(*a), Vec2(*b)) for a, b in zip(outline, outline[1:] + outline[:1], strict=True)]


def area(outline):
    return sum(a.cross(b) for a, b in edges(outline)) / 2


def winding(outline, point):
    crossing = [(a, b) for a, b in edges(outline) if (a.y <= point.y) != (b.y <= point.y)]
    return sum(math.copysign(1, (b - a).cross(point - a)) for a, b in crossing) / 2


def check(outline, chance):
    parts = convex_parts(outline)
    assert sum(map(area, parts)) == approx(abs(area(outline)))
    for part in parts:
        assert all((b - a).cross(Vec2(*c) - a) > -1e-9 for a, b in edges(part) for c in part)
    for _ in range(20):
        point = Vec2(chance.uniform(-9, 9), chance.uniform(-9, 9))
        assert sum(winding(each, point) for each in parts) == abs(winding(outline, point)) <= 1


@pytest.mark.parametrize("angle", [0, math.pi / 2, 0.7])
def test_an_outline_on_a_small_grid_is_covered_exactly_or_refused(angle):
    """Such outlines are full of corners that touch, and of edges that are upright or in line."""
    chance, covered = random.Random(1), 0
    for _ in range(400):
        corners = [
            Vec2(chance.randrange(5), chance.randrange(5)) for _ in range(chance.randint(4, 8))
        ]
        try:
            check([tuple(each.rotate(angle)) for each in corners], chance)
            covered += 1
        except BadValueError:
            pass
    assert 100 < covered < 200


def test_stars_and_rings_are_covered_exactly():
    chance = random.Random(2)
    ring = [(0, 0), (9, 0), (9, 9), (0, 9), (0, 0), (3, 3), (3, 6), (6, 6), (6, 3), (3, 3)]
    for turn in range(40):
        star = [Vec2.from_angle(at * math.tau / 30) * chance.uniform(1, 9) for at in range(30)]
        check([tuple(each) for each in star], chance)
        check([tuple(Vec2(*each).rotate(turn * math.pi / 20)) for each in ring], chance)


@pytest.mark.parametrize("angle", [0, math.pi / 2])
def test_the_work_grows_as_n_log_n(monkeypatch, angle):
    def turns(count):
        hills = [Vec2(4 * at, 50 + 20 * math.sin(at * 0.7)) for at in range(count)]
        outline = [tuple(each.rotate(angle)) for each in (*hills, Vec2(4 * count, 0), Vec2())]
        calls.clear()
        convex_parts(outline)
        return len(calls)

    calls, turn = [], polygons._turn
    monkeypatch.setattr(polygons, "_turn", lambda *corners: calls.append(0) or turn(*corners))
    assert turns(3000) < 16 * turns(300)
