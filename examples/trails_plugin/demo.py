"""Comets weave around a planet, and a meteor wraps around the window. Each has a trail."""

import colorsys
import math

from covey_trails import Trail, Trails, TrailsPlugin

from covey import (
    App,
    ChildOf,
    Color,
    Commands,
    Component,
    DefaultPlugins,
    Entity,
    Mut,
    Query,
    Res,
    Startup,
    Time,
    Update,
    Vec2,
    With,
)
from covey.render import ClearColor
from covey.sprite import Circle
from covey.transform import Transform
from covey.window import WindowPlugin

COMETS = 7


class Comet(Component):
    tilt: float = 0.0


class Meteor(Component): ...


def set_up(commands: Commands) -> None:
    commands.spawn(Circle(70, Color(0.16, 0.2, 0.38)))
    for number in range(COMETS):
        color = Color(*colorsys.hsv_to_rgb(number / COMETS, 0.7, 1))
        comet = commands.spawn(Comet(math.tau * number / COMETS), Circle(9), Transform(z=1))
        # On a child with a lower z, a trail is behind its parent's own shape.
        commands.spawn(Trail(color, width=36, seconds=1.6), Transform(z=-0.5), ChildOf(comet))
    dotted = Trail(Color(1, 0.9, 0.6), width=20, seconds=1.2, spacing=22)
    commands.spawn(Meteor(), dotted, Transform(x=-100, y=210, z=-2))


def orbit(time: Res[Time], comets: Query[tuple[Comet, Mut[Transform]]]) -> None:
    for comet, place in comets:
        angle = 2 * time.elapsed + 2 * comet.tilt
        point = Vec2(240 * math.cos(angle), 110 * math.sin(angle)).rotate(comet.tilt)
        place.position = point * Vec2(1.75, 1)


def fly(
    time: Res[Time], meteors: Query[tuple[Entity, Mut[Transform]], With[Meteor]], trails: Trails
) -> None:
    for meteor, place in meteors:
        place.x += 500 * time.delta
        if place.x > 500:
            place.x = -500
            trails.cut(meteor)  # Or else the jump back would leave a line across the window.


app = App().add_plugins(
    DefaultPlugins(WindowPlugin(title="Trails", width=960, height=540)), TrailsPlugin()
)
app.insert_resource(ClearColor(Color(0.02, 0.02, 0.07)))
app.add_systems(Startup, set_up).add_systems(Update, orbit, fly)

if __name__ == "__main__":
    app.run()
