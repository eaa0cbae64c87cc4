"""Moving bodies on esper: dataclass components, with slots since those are faster."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import esper
import numpy as np
from numpy.typing import NDArray

from benchmarks.bodies import DELTA, Bodies
from benchmarks.race import Contender


@dataclass(slots=True)
class Position:
    x: float = 0.0
    y: float = 0.0


@dataclass(slots=True)
class Velocity:
    x: float = 0.0
    y: float = 0.0


@contextmanager
def empty_world() -> Iterator[None]:
    """esper's world is global, so each workload switches to one of its own."""
    esper.switch_world("benchmark")
    try:
        yield
    finally:
        esper.switch_world("default")
        esper.delete_world("benchmark")


def spawn_bodies(bodies: Bodies) -> list[int]:
    return [
        esper.create_entity(Position(x, y), Velocity(speed_x, speed_y))
        for x, y, speed_x, speed_y in bodies.T.tolist()
    ]


def read_bodies() -> NDArray[Any]:
    """The world's bodies, in the order of their ids."""
    rows = sorted(esper.get_components(Position, Velocity), key=lambda row: row[0])
    return np.array([(p.x, p.y, v.x, v.y) for _, (p, v) in rows]).T


def contender(frames: int, *processors: esper.Processor) -> Contender:
    """Runs whole frames of these processors, in this order."""
    for index, processor in enumerate(processors):
        esper.add_processor(processor, priority=-index)

    def run() -> None:
        for _ in range(frames):
            esper.process(DELTA)

    return Contender("esper", run, read_bodies)
