"""Boids: each bird follows three rules about its neighbours, and flocks emerge.

    covey demo boids --headless --count 50000

The sky is a square with a corner at the origin. Birds that leave it come back on the far side.
"""

import math
from dataclasses import dataclass

import numpy as np

from covey import (
    App,
    Component,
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
from covey.spatial import Grid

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

    def build(self, app: App) -> None:
        side = math.sqrt(self.count * AREA_PER_BIRD)
        random = np.random.default_rng(seed=1)
        app.world.spawn_batch(
            self.count,
            batch(Position, value=random.uniform(0.0, side, (self.count, 2))),
            batch(Velocity, value=random.normal(0.0, MIN_SPEED, (self.count, 2))),
            Steering(),
        )
        app.insert_resource(Sky(side)).insert_resource(Grid(SIGHT))
        app.add_systems(Update, chain(fill_grid, steer, fly))


def create_app(count: int = 50_000) -> App:
    return App().add_plugins(Flock(count))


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
    return f"birds: {len(world)}\nalignment: {alignment(world):.2f}"
