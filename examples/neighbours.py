"""A grid finds each sheep's neighbours without looking at every pair.

Output:
    [1, 2, 1, 0]
"""

from covey import App, Component, Entity, Mut, Query, Res, ResMut, Update, Vec2, chain, compiled
from covey.spatial import Grid

SIGHT = 1.5


class Sheep(Component):
    position: Vec2
    neighbours: int = 0


@compiled
def index(grid: ResMut[Grid], flock: Query[tuple[Entity, Sheep]]) -> None:
    grid.clear()
    for entity, sheep in flock:
        grid.add(entity, sheep.position)


@compiled
def count(grid: Res[Grid], flock: Query[tuple[Entity, Mut[Sheep]]]) -> None:
    for entity, sheep in flock:
        sheep.neighbours = 0
        for other, _ in grid.near(sheep.position, SIGHT):
            if other != entity:
                sheep.neighbours += 1


app = App().insert_resource(Grid(SIGHT)).add_systems(Update, chain(index, count))
for x in (0, 1, 2, 10):
    app.world.spawn(Sheep(Vec2(x, 0)))
app.update(1 / 60)
print([sheep.neighbours for sheep in app.world.query(Sheep)])
