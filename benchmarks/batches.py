"""`spawn_batch`: its speed, and the memory that the entities then take."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.allocation import bytes_held
from benchmarks.bodies import Bodies, random_bodies, read_bodies, spawn_bodies
from benchmarks.race import Contender, Disagreement, Scale, race
from benchmarks.table import Row, size, time_ratio
from covey import World


def speed(scale: Scale) -> Iterator[Row]:
    count = scale.entities(1_000_000)
    bodies = random_bodies(count)
    # What a round made is kept, so that freeing it is timed for neither.
    spawned: list[Any] = []
    copied: list[Bodies] = []
    contenders = [
        Contender(
            "Covey",
            lambda: spawned.extend(_filled_world(bodies)),
            lambda: read_bodies(spawned[0]),
            spawned.clear,
        ),
        Contender("NumPy", lambda: copied.extend(_copies(bodies)), lambda: copied, copied.clear),
    ]
    ours, theirs = race(contenders, scale.repeats(40))
    yield time_ratio(f"`spawn_batch`, {count:,}", ours / count, "NumPy", theirs / count, at_most=5)


def memory(scale: Scale) -> Iterator[Row]:
    count = scale.entities(1_000_000)
    bodies = random_bodies(count)
    world, _ = _filled_world(bodies)
    if not np.array_equal(read_bodies(world), bodies):
        raise Disagreement("The world does not hold the values that it was given.")
    ours = bytes_held(lambda: _filled_world(bodies))
    theirs = bytes_held(lambda: _copies(bodies))
    work = f"Memory after `spawn_batch` of {count:,}, with the returned ids"
    yield size(work, ours / count, "NumPy", theirs / count, at_most=48)


def _filled_world(bodies: Bodies) -> tuple[World, object]:
    world = World()
    return world, spawn_bodies(world, bodies)


def _copies(bodies: Bodies) -> list[Bodies]:
    return [field.copy() for field in bodies]
