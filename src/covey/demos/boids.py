"""Boids: each bird follows three rules about its neighbours, and flocks emerge.

    covey demo boids --count 50000

The sky is a square with a corner at the origin. Birds that leave it come back on the far side.
The mouse wheel zooms, and dragging moves the view.
"""

import math
from dataclasses import dataclass

import numpy as np

from covey import (
    App,
    Color,
    Component,
    DefaultPlugins,
    Entity,
    Mut,
    Query,
    Res,
    ResMut,
    Resource,
    Time,
    Update,
    Vec2,
    World,
    batch,
    chain,
    compiled,
)
from covey.assets import Assets
from covey.input import Mouse, MouseButton
from covey.render import Camera2D, ClearColor, Image, Scaling
from covey.spatial import Grid
from covey.sprite import Sprite
from covey.transform import Transform
from covey.window import WindowPlugin

AREA_PER_BIRD = 200.0  # The sky grows with the flock, so a bird costs the same in any number.
SIGHT = 20.0
PERSONAL_SPACE = 12.0
MIN_SPEED = 30.0
MAX_SPEED = 60.0

# How hard each rule pulls.
SEPARATION = 200.0
ALIGNMENT = 6.0
COHESION = 9.0


class Position(Component):
    value: Vec2 = Vec2()


class Velocity(Component):
    value: Vec2 = Vec2()


class Steering(Component):
    """The acceleration that a bird has decided on."""

    value: Vec2 = Vec2()


class Sky(Resource):
    side: float


@compiled
def fill_grid(grid: ResMut[Grid], birds: Query[tuple[Entity, Position]]) -> None:
    grid.clear()
    for bird, position in birds:
        grid.add(bird, position.value)


@compiled
def steer(
    grid: Res[Grid],
    birds: Query[tuple[Position, Velocity, Mut[Steering]]],
    velocities: Query[Velocity],
) -> None:
    """A bird reads its neighbours and writes only its own Steering, so their order is free."""
    for position, velocity, steering in birds:
        here, own_velocity = position.value, velocity.value
        apart = Vec2()  # separation: away from those that are too close
        along = Vec2()  # alignment: towards the neighbours' velocity
        together = Vec2()  # cohesion: towards their centre
        total_weight = 0.0
        for other, there in grid.near(here, SIGHT):  # The bird finds itself too, and counts.
            offset = there - here
            distance = max(offset.length(), 1e-9)
            apart -= offset * max(1.0 / distance - 1.0 / PERSONAL_SPACE, 0.0)
            weight = 1.0 - distance / SIGHT
            along += (velocities[other].value - own_velocity) * weight
            together += offset * weight
            total_weight += weight
        # Separation adds up while the other two are averaged, so a flock never collapses.
        attraction = (along * ALIGNMENT + together * COHESION) / total_weight
        steering.value = apart * SEPARATION + attraction


@compiled
def fly(
    time: Res[Time], sky: Res[Sky], birds: Query[tuple[Mut[Position], Mut[Velocity], Steering]]
) -> None:
    for position, velocity, steering in birds:
        wanted = velocity.value + steering.value * time.delta
        velocity.value = wanted.clamp_length(MIN_SPEED, MAX_SPEED)
        moved = position.value + velocity.value * time.delta
        position.value = Vec2(moved.x % sky.side, moved.y % sky.side)


@dataclass(frozen=True)
class Flock:
    """A plugin: `count` birds, scattered at random, and the systems that fly them."""

    count: int
    looks: tuple[Component, ...] = ()
    """More components for every bird. A flock that nobody watches needs none."""

    def build(self, app: App) -> None:
        side = math.sqrt(self.count * AREA_PER_BIRD)
        random = np.random.default_rng(seed=1)
        app.world.spawn_batch(
            self.count,
            batch(Position, value=random.uniform(0.0, side, (self.count, 2))),
            batch(Velocity, value=random.normal(0.0, MIN_SPEED, (self.count, 2))),
            Steering(),
            *self.looks,
        )
        app.insert_resource(Sky(side)).insert_resource(Grid(SIGHT))
        app.add_systems(Update, chain(fill_grid, steer, fly))


# The flock knows nothing of being drawn. That is all below.


def draw_dart(length: int = 24, width: int = 16) -> Image:
    """A white arrowhead that points along x, with a notch in its tail."""
    along = np.arange(length) + 0.5
    across = abs(np.arange(width) + 0.5 - width / 2)[:, np.newaxis]
    inside = np.minimum((length - along) * width / length / 2 - across, along + across - width / 2)
    return Image(np.dstack([np.ones_like(inside), (inside + 0.5).clip(0, 1)]))


@compiled
def show_birds(birds: Query[tuple[Position, Velocity, Mut[Transform], Mut[Sprite]]]) -> None:
    """The colour goes round the rainbow with the heading, so each flock has its own."""
    for position, velocity, transform, sprite in birds:
        transform.position = position.value
        transform.angle = velocity.value.angle()
        x, y = velocity.value.normalize() * 0.35
        sprite.color = Color(0.65 + x, 0.65 - x / 2 + y * 0.86, 0.65 - x / 2 - y * 0.86)


def look_around(
    mouse: Res[Mouse], sky: Res[Sky], cameras: Query[tuple[Mut[Camera2D], Mut[Transform]]]
) -> None:
    """Zooming keeps the point under the cursor where it is. The view stays over the sky."""
    camera, transform = cameras.single()
    drag = mouse.motion if mouse.held(MouseButton.LEFT) else Vec2()
    if not (mouse.wheel.y or drag):
        return
    zoom = min(max(camera.zoom * 1.25**mouse.wheel.y, 1.0), 40.0)
    offset = camera.screen_to_world(mouse.position) - transform.position
    middle = camera.screen_to_world(mouse.position - drag) - offset * (camera.zoom / zoom)
    margin = sky.side / zoom / 2
    transform.x, transform.y = (min(max(part, margin), sky.side - margin) for part in middle)
    camera.zoom = zoom


def create_app(count: int = 50_000) -> App:
    app = App().add_plugins(DefaultPlugins(WindowPlugin("Boids", 800, 800)))
    dart = app.world.resource(Assets[Image]).add(draw_dart())
    app.add_plugins(Flock(count, looks=(Sprite(dart, size=Vec2(12, 8)),)))
    side = app.world.resource(Sky).side
    camera = Camera2D(scaling=Scaling.FIT, size=Vec2(side, side))
    app.world.spawn(camera, Transform(x=side / 2, y=side / 2))
    app.insert_resource(ClearColor(Color.from_hex("#0c0a22")))
    return app.add_systems(Update, chain(look_around, show_birds), after=fly)


def alignment(world: World) -> float:
    """How much birds in the same patch of sky agree on their heading: 0 by chance, at most 1."""
    patches: dict[tuple[float, float], list[Vec2]] = {}
    for position, velocity in world.query(Position, Velocity):
        patch = position.value.x // SIGHT, position.value.y // SIGHT
        patches.setdefault(patch, []).append(velocity.value.normalize())
    cosines = [
        heading.dot(other)
        for headings in patches.values()
        for index, heading in enumerate(headings)
        for other in headings[:index]
    ]
    return sum(cosines) / max(len(cosines), 1)


def summary(world: World) -> str:
    return f"birds: {len(world.query(Position))}\nalignment: {alignment(world):.2f}"
