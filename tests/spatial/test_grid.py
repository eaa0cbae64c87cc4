import copy
import math

import numpy as np
import pytest

from covey import AccessError, Entity, Vec2, Vec3, World
from covey.spatial import Grid


def ids(results):
    return [entity for entity, _ in results]


@pytest.fixture(params=[Vec2, Vec3])
def vector(request):
    return request.param


@pytest.mark.parametrize("cell_size", [0.3, 4.0, 1000.0])
def test_searches_agree_with_brute_force(vector, cell_size):
    # Whole and half numbers put many points exactly on the edges of cells and of searches.
    random, dimensions = np.random.default_rng(1), len(vector())
    centres = random.integers(-40, 40, (600, dimensions)) / 2
    halves = random.choice([0, 0, 0, 0.5, 2, 30], (600, dimensions))
    halves[::2] = 0
    grid = Grid(cell_size)
    for row in range(600):
        grid.add(Entity(row + 1), vector(*centres[row]), vector(*halves[row]))
    for size in [0, 0.5, 2.5, 5, 13, 100] * 8:
        centre = random.integers(-50, 50, dimensions) / 2
        offsets, reach = centres - centre, size * random.choice([0.5, 1], dimensions)
        for results, inside in [
            (grid.near(vector(*centre), size), (offsets**2).sum(axis=1) <= size**2),
            (
                grid.overlapping(vector(*centre), vector(*reach)),
                (abs(offsets) <= halves + reach).all(axis=1),
            ),
        ]:
            assert sorted(results) == [(r + 1, vector(*centres[r])) for r in np.flatnonzero(inside)]


def test_results_are_entities_and_vectors(vector):
    grid = Grid(1.0)
    grid.add(np.int64(5), vector(0.1, 0.2))
    ((entity, position),) = grid.near(vector(), 1)
    assert (type(entity), entity, position) == (Entity, 5, vector(0.1, 0.2))


def test_an_empty_grid_finds_nothing(vector):
    assert [*Grid(1.0).near(vector(), 5), *Grid(1.0).overlapping(vector(), 5)] == []


def test_far_positions_and_endless_searches_work(vector):
    grid = Grid(0.001)
    for entity, x in enumerate([-1e30, 0.0, 1e15, 1e30], 1):
        grid.add(Entity(entity), vector(x, x))
    assert ids(grid.near(vector(1e30, 1e30), 1)) == [4]
    assert sorted(ids(grid.near(vector(), math.inf))) == [1, 2, 3, 4]


def test_the_order_depends_only_on_what_was_added():
    fresh, used = Grid(1.0), Grid(1.0)
    for number in range(1, 2000):
        used.add(Entity(number), Vec2(number, -number))
    used.clear()
    for grid in (fresh, used):
        for number in range(1, 200):
            grid.add(Entity(number), Vec2(number * 7 % 11, number * 3 % 13))
    for radius in (3, 50):
        orders = [ids(grid.near(Vec2(5, 5), radius)) for grid in (fresh, used, copy.copy(used))]
        assert orders[0] == orders[1] == orders[2] != []


def test_clear_empties_it_and_lets_it_change_dimensions():
    grid = Grid(1.0)
    grid.add(Entity(1), Vec2())
    grid.clear()
    grid.add(Entity(2), Vec3())
    assert ids(grid.near(Vec3(), 1)) == [2]


def test_searches_nest():
    grid = Grid(1.0)
    for number in range(1, 101):
        grid.add(Entity(number), Vec2(number / 100, 0))
    assert sum(1 for _, at in grid.near(Vec2(), 2) for _ in grid.near(at, 2)) == 100 * 100


@pytest.mark.parametrize("change", [Grid.clear, lambda grid: grid.add(Entity(2), Vec2())])
def test_a_change_during_a_search_raises(change):
    grid = Grid(1.0)
    grid.add(Entity(1), Vec2())
    with pytest.raises(AccessError, match="Change it after the loop"):
        for _ in grid.near(Vec2(), 1):
            change(grid)


def test_a_search_outlives_the_last_name_of_its_grid():
    grid = Grid(1.0)
    grid.add(Entity(1), Vec2())
    search = grid.near(Vec2(), 1)
    del grid
    assert ids(search) == [1]


def test_subclasses_and_worlds_have_grids_of_their_own():
    class Food(Grid): ...

    first, second, grid = World(), World(), Grid(1.0)
    for world in (first, second):
        world.insert_resource(grid)
    first.insert_resource(Food(1.0))
    first.resource(Grid).add(Entity(1), Vec2())
    others = [first.resource(Food), second.resource(Grid)]
    assert [ids(other.near(Vec2(), 1)) for other in others] == [[], []]


def test_its_contents_are_part_of_the_checksum():
    world = World()
    world.insert_resource(Grid(1.0))
    empty = world.checksum()
    world.resource(Grid).add(Entity(1), Vec2())
    assert world.checksum() != empty
    world.resource(Grid).clear()
    assert world.checksum() == empty


@pytest.mark.parametrize("cell_size", [0, -1, math.nan, math.inf])
def test_an_impossible_cell_size_is_refused(cell_size):
    with pytest.raises(ValueError, match="cell_size must be finite and above 0"):
        Grid(cell_size)


@pytest.mark.parametrize(
    ("method", "arguments", "error", "message"),
    [
        ("add", (2, Vec2(math.nan, 0)), ValueError, "NaN or infinite"),
        ("add", (2, Vec2(), -1), ValueError, "below 0"),
        ("add", (2, Vec3()), ValueError, "both Vec2 and Vec3"),
        ("add", (2, (0, 0)), TypeError, "a Vec2 or a Vec3"),
        ("add", (2, Vec2(), Vec3()), TypeError, "half size"),
        ("add", (None, Vec2()), TypeError, "an Entity"),
        ("near", (Vec2(math.inf, 0), 1), ValueError, "NaN or infinite"),
        ("near", (Vec2(), math.nan), ValueError, "below 0, or NaN"),
        ("near", (Vec2(), Vec2()), TypeError, "radius"),
        ("overlapping", (Vec3(), 1), ValueError, "both Vec2 and Vec3"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(method, arguments, error, message):
    grid = Grid(1.0)
    grid.add(Entity(1), Vec2())
    before = copy.copy(grid)
    with pytest.raises(error, match=message):
        getattr(grid, method)(*arguments)
    assert grid == before
