"""A moon is carried round by the turning of its planet.

Output:
    moon at 10, 2
    moon at 8, 0
"""

import math

from covey import App, ChildOf, Last, Mut, Query, Update, With, Without
from covey.transform import GlobalTransform, Transform, TransformPlugin


def turn(planets: Query[Mut[Transform], Without[ChildOf]]) -> None:
    for planet in planets:
        planet.angle += math.pi / 2


def report(moons: Query[GlobalTransform, With[ChildOf]]) -> None:
    for moon in moons:
        print(f"moon at {round(moon.x)}, {round(moon.y)}")


app = App().add_plugins(TransformPlugin()).add_systems(Update, turn).add_systems(Last, report)
planet = app.world.spawn(Transform(x=10))
app.world.spawn(Transform(x=2), ChildOf(planet))
app.update(1 / 60)
app.update(1 / 60)
