import math
import random

import pytest

from covey import App, Component, Entity, Mut, Query, Res, Vec2, Vec3, compiled
from covey.spatial import Grid


@pytest.mark.parametrize("vector", [Vec2, Vec3])
@pytest.mark.parametrize("size", [0, 1, 30, 2000])
def test_nearest_and_count_agree_with_looking_at_everything(vector, size):
    generator, grid = random.Random(size), Grid(4.0)

    def somewhere(reach):
        return vector(*(generator.randint(-reach, reach) for _ in vector()))

    points = [(Entity(n + 1), somewhere(60)) for n in range(size)]
    generator.shuffle(points)
    for entity, position in points:
        grid.add(entity, position)
    for _ in range(40):
        at, within = somewhere(generator.choice([60, 900])), generator.choice([0, 3, 25, math.inf])
        near = [(d, e, p) for e, p in points if (d := (p - at).dot(p - at)) <= within**2]
        assert grid.nearest(at, within) == (min(near)[1:] if near else None)
        assert grid.count(at, within) == len(near)


def test_a_bad_search_raises():
    grid = Grid(1.0)
    grid.add(Entity(1), Vec2())
    for method in (grid.nearest, grid.count):
        with pytest.raises(ValueError, match="below 0"):
            method(Vec2(), -1)
        with pytest.raises(ValueError, match="both Vec2 and Vec3"):
            method(Vec3(), 1)
        with pytest.raises(TypeError, match="a number as its radius"):
            method(Vec2(), Vec2())


class Hunter(Component):
    at: Vec2 = Vec2()
    prey: Entity | None = None
    nearest: Vec2 = Vec2()
    crowd: int = 0


def hunt(grid: Res[Grid], hunters: Query[Mut[Hunter]]):
    for hunter in hunters:
        found = grid.nearest(hunter.at, within=5)
        hunter.prey = found[0] if found else None
        _, hunter.nearest = grid.nearest(hunter.at)
        hunter.crowd = grid.count(hunter.at, 12)


def test_a_compiled_system_gets_the_same():
    results = []
    for system in (hunt, compiled(hunt)):
        generator, grid, app = random.Random(1), Grid(8.0), App()
        for _ in range(300):
            x, y, u, v = (generator.uniform(-100, 100) for _ in range(4))
            grid.add(app.world.spawn(Hunter(Vec2(x, y))), Vec2(u, v))
        app.insert_resource(grid).world.run_system(system)
        results.append([(each.prey, each.nearest, each.crowd) for each in app.world.query(Hunter)])
    assert results[1] == results[0]
    assert {prey is None for prey, _, _ in results[0]} == {True, False}
