"""Moving bodies: the starting values that all contenders share, and Covey's components."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from covey import Component, Entity, World, batch, f32

DELTA = 1 / 60

Bodies: TypeAlias = NDArray[np.float32]
"""Four rows, with a column per entity: x, y, and the velocity's x and y."""


class Position(Component):
    x: f32 = 0.0
    y: f32 = 0.0


class Velocity(Component):
    x: f32 = 0.0
    y: f32 = 0.0


def random_bodies(count: int) -> Bodies:
    return np.random.default_rng(seed=1).uniform(-10, 10, (4, count)).astype(np.float32)


def spawn_bodies(world: World, bodies: Bodies, *others: Component) -> NDArray[np.int64]:
    x, y, speed_x, speed_y = bodies
    return world.spawn_batch(
        len(x), batch(Position, x=x, y=y), batch(Velocity, x=speed_x, y=speed_y), *others
    )


def read_bodies(world: World) -> NDArray[Any]:
    """The world's bodies, in the order of their ids."""
    tables = list(world.query(Entity, Position, Velocity).columns())
    ids = np.concatenate([entities for entities, _, _ in tables])
    values = np.hstack([[p.x, p.y, v.x, v.y] for _, p, v in tables])
    return values[:, np.argsort(ids)]
