"""Commands spawn and despawn from inside a loop, and `chain` makes them visible at once.

Output:
    sizes: [2, 2]
    sizes: [1, 1, 1, 1]
    sizes: []
"""

from covey import App, Commands, Component, Entity, Query, Update, chain


class Asteroid(Component):
    size: int


def split(commands: Commands, asteroids: Query[tuple[Entity, Asteroid]]) -> None:
    for entity, asteroid in asteroids:
        commands.despawn(entity)
        if asteroid.size > 1:
            commands.spawn_batch(2, Asteroid(asteroid.size // 2))


def report(asteroids: Query[Asteroid]) -> None:
    print("sizes:", [asteroid.size for asteroid in asteroids])


app = App().add_systems(Update, chain(split, report))
app.world.spawn(Asteroid(4))
for _ in range(3):
    app.update(1 / 60)
