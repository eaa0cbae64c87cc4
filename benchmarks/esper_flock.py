"""The rules of the boids demo on esper, written for speed: bare floats, and a dict for a grid."""

from collections import defaultdict
from math import hypot, sqrt

import esper

from benchmarks.esper_bodies import Position, Velocity
from covey.demos.boids import (
    ALIGNMENT,
    COHESION,
    MAX_SPEED,
    MIN_SPEED,
    PERSONAL_SPACE,
    SEPARATION,
    SIGHT,
)

Bird = tuple[float, float, float, float]


class Flock(esper.Processor):
    """The grid holds copies of what neighbours need, so a bird can steer and fly in one pass."""

    def __init__(self, side: float) -> None:
        self.side = side

    def process(self, delta: float) -> None:
        birds = esper.get_components(Position, Velocity)
        grid: defaultdict[tuple[int, int], list[Bird]] = defaultdict(list)
        members = defaultdict(list)
        for _, (position, velocity) in birds:
            cell = int(position.x / SIGHT), int(position.y / SIGHT)
            grid[cell].append((position.x, position.y, velocity.x, velocity.y))
            members[cell].append((position, velocity))
        for (column, row), residents in members.items():
            nearby: list[Bird] = []
            for x in (column - 1, column, column + 1):
                for y in (row - 1, row, row + 1):
                    nearby += grid.get((x, y), ())
            for position, velocity in residents:
                self.fly(position, velocity, nearby, delta)

    def fly(self, position: Position, velocity: Velocity, nearby: list[Bird], delta: float) -> None:
        x, y, speed_x, speed_y = position.x, position.y, velocity.x, velocity.y
        apart_x = apart_y = along_x = along_y = together_x = together_y = 0.0
        total_weight = 1.0
        limit = SIGHT * SIGHT
        for other_x, other_y, other_speed_x, other_speed_y in nearby:
            offset_x = other_x - x
            offset_y = other_y - y
            squared = offset_x * offset_x + offset_y * offset_y
            if squared > limit or squared == 0.0:
                continue
            distance = sqrt(squared)
            if distance < PERSONAL_SPACE:
                push = 1.0 / distance - 1.0 / PERSONAL_SPACE
                apart_x -= offset_x * push
                apart_y -= offset_y * push
            weight = 1.0 - distance / SIGHT
            along_x += (other_speed_x - speed_x) * weight
            along_y += (other_speed_y - speed_y) * weight
            together_x += offset_x * weight
            together_y += offset_y * weight
            total_weight += weight
        attraction_x = (along_x * ALIGNMENT + together_x * COHESION) / total_weight
        attraction_y = (along_y * ALIGNMENT + together_y * COHESION) / total_weight
        speed_x += (apart_x * SEPARATION + attraction_x) * delta
        speed_y += (apart_y * SEPARATION + attraction_y) * delta
        speed = hypot(speed_x, speed_y)
        if speed > MAX_SPEED or 0.0 < speed < MIN_SPEED:
            factor = (MAX_SPEED if speed > MAX_SPEED else MIN_SPEED) / speed
            speed_x *= factor
            speed_y *= factor
        velocity.x, velocity.y = speed_x, speed_y
        position.x = (x + speed_x * delta) % self.side
        position.y = (y + speed_y * delta) % self.side
