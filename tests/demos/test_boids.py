import pytest

from covey.demos.boids import SIGHT, Position, Sky, alignment, create_app
from covey.spatial import Grid


def fly(app, frames):
    for _ in range(frames):
        app.update(1 / 60)


def mean_neighbours(world):
    grid = world.resource(Grid)
    seen = sum(len(list(grid.near(bird.value, SIGHT))) - 1 for bird in world.query(Position))
    return seen / len(world)


def test_there_are_fifty_thousand_birds_by_default():
    assert len(create_app().world) == 50_000


def test_the_sky_grows_so_that_density_stays_the_same():
    small, large = (create_app(count).world.resource(Sky).side for count in (100, 400))
    assert large == pytest.approx(2 * small)


def test_scattered_birds_come_to_fly_the_same_way_as_their_neighbours():
    app = create_app(1000)
    assert abs(alignment(app.world)) < 0.1
    fly(app, 300)
    assert alignment(app.world) > 0.8


def test_birds_gather_but_flocks_never_grow_dense():
    app = create_app(1000)
    fly(app, 1)
    scattered = mean_neighbours(app.world)
    fly(app, 3000)
    assert 1.2 * scattered < mean_neighbours(app.world) < 3 * scattered


def test_compiled_and_interpreted_flocks_end_the_same(checksum_after):
    native = checksum_after(create_app(500), 60, interpret=False)
    assert native == checksum_after(create_app(500), 60, interpret=True)
