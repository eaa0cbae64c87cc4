import math

import numpy as np
import pytest

from covey import (
    AccessError,
    App,
    Component,
    Entity,
    Mut,
    Name,
    Query,
    Res,
    ResMut,
    Update,
    Vec2,
    Vec3,
    batch,
    chain,
)
from covey.spatial import Grid


@pytest.mark.parametrize("vector", [Vec2, Vec3])
def test_systems_find_neighbours_across_tables(mode, storage, vector):
    class Bird(Component, storage=storage):
        position: vector
        near: int = 0
        touching: int = 0

    @mode
    def fill(grid: ResMut[Grid], birds: Query[tuple[Entity, Bird]]):
        grid.clear()
        for entity, bird in birds:
            grid.add(entity, bird.position, 0.5)

    @mode
    def look(grid: Res[Grid], birds: Query[Mut[Bird]]):
        for bird in birds:
            bird.near = bird.touching = 0
            for other, position in grid.near(bird.position, 5.0):
                bird.near += other * int(position.x)
            for other, _position in grid.overlapping(bird.position, 1.5):
                bird.touching += other

    app = App().insert_resource(Grid(3.0)).add_systems(Update, chain(fill, look))
    places = np.random.default_rng(2).integers(-8, 8, (300, len(vector())))
    ids = app.world.spawn_batch(300, batch(Bird, position=places))
    for entity in ids[::3]:
        app.world.insert(entity, Name())
    app.update(0)
    app.update(0)
    offsets = places[:, None] - places
    birds = [app.world.get(entity, Bird) for entity in ids]
    near, touching = (offsets**2).sum(axis=2) <= 25, (abs(offsets) <= 2).all(axis=2)
    assert [bird.near for bird in birds] == (near @ (ids * places[:, 0])).tolist()
    assert [bird.touching for bird in birds] == (touching @ ids).tolist()


def test_a_bad_position_raises_in_a_system(mode):
    @mode
    def fill(grid: ResMut[Grid], entities: Query[Entity]):
        for entity in entities:
            grid.add(entity, Vec2(math.nan, 0.0))

    app = App().insert_resource(Grid(1.0)).add_systems(Update, fill)
    app.world.spawn()
    with pytest.raises(ValueError, match="NaN or infinite"):
        app.update(0)


def test_adding_during_a_search_raises_in_a_system(mode):
    @mode
    def breed(grid: ResMut[Grid]):
        for entity, position in grid.near(Vec2(), 1.0):
            grid.add(entity, position)

    app = App().insert_resource(Grid(1.0)).add_systems(Update, breed)
    app.world.resource(Grid).add(Entity(1), Vec2())
    with pytest.raises(AccessError, match="Change it after the loop"):
        app.update(0)


def test_a_reader_cannot_change_the_grid():
    def wipe(grid: Res[Grid]):
        grid.clear()

    with pytest.raises(AccessError, match=r"wipe calls Grid\.clear\(\).*ResMut\[Grid\]"):
        App().insert_resource(Grid(1.0)).add_systems(Update, wipe).update(0)


class Probe(Component):
    x: float
    y: float
    size: float
    near: int = 0
    touching: int = 0


def probe_all(grid: Res[Grid], probes: Query[Mut[Probe]]):
    for probe in probes:
        probe.near = probe.touching = 0
        for other, _position in grid.near(Vec2(probe.x, probe.y), probe.size):
            probe.near += other
        for other, _position in grid.overlapping(Vec2(probe.x, probe.y), Vec2(probe.size, 1)):
            probe.touching += other


def test_searches_of_nearly_empty_space_miss_nothing(mode):
    app, random = App().add_systems(Update, mode(probe_all)), np.random.default_rng(4)
    ids = app.world.spawn_batch(1500, Probe(0, 0, 0))
    for cell_size, origin, late in [(4.0, 0, 0), (0.7, -300, 0), (3.0, 2.9e8, 0), (4.0, 0, 3)]:
        places = random.integers(-60, 60, (60, 2)) + origin
        halves = random.integers(0, 2, len(places))
        app.world.insert_resource(Grid(cell_size))
        grid = app.world.resource(Grid)
        for number, place in enumerate(places.tolist()):
            if number == len(places) - late:
                list(grid.near(Vec2(0, 0), 1))  # The rest then stay unsorted.
            grid.add(ids[number], Vec2(*place), float(halves[number]))
        at = random.integers(-70, 70, (len(ids), 2)) + origin
        sizes = random.integers(0, 6, len(ids))
        for probes in app.world.query(Probe).columns():
            probes.x, probes.y, probes.size = *at.T, sizes
        app.update(0)
        dx, dy = abs(at[:, None] - places).transpose(2, 0, 1)
        near = dx**2 + dy**2 <= sizes[:, None] ** 2
        touching = (dx <= sizes[:, None] + halves) & (dy <= 1 + halves)
        assert 0 < near.any(axis=1).mean() < 0.95
        (probes,) = app.world.query(Probe).columns()
        assert probes.near.tolist() == (near @ ids[: len(places)]).tolist()
        assert probes.touching.tolist() == (touching @ ids[: len(places)]).tolist()


@pytest.mark.parametrize("bad", [(math.nan, 0, 1), (0, math.inf, 1), (0, 0, -1), (0, 0, math.nan)])
def test_a_bad_search_of_empty_space_raises(mode, bad):
    app = App().insert_resource(Grid(1.0)).add_systems(Update, mode(probe_all))
    for index in range(50):
        app.world.resource(Grid).add(app.world.spawn(), Vec2(9, 9 + index))
    app.world.spawn(Probe(0, 0, 1))
    app.world.spawn(Probe(*bad))
    with pytest.raises(ValueError):
        app.update(0)
