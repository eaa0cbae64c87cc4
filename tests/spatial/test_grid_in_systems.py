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
