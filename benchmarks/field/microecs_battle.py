"""The whole frame of a bullet-hell game, in microecs. Arrays stand in for events and changes."""

from typing import Any

import numpy as np
from microecs import World

from benchmarks.field import rules
from benchmarks.field.microecs_usual import Position, Velocity, declare, read, spawn
from benchmarks.field.rules import CELL_SIZE, DELTA, LIFE, RADIUS, Simulation

Life, Damage = declare("Life", 1), declare("Damage", 1)
CORNERS = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]], np.float32) * RADIUS


def find_hits(bullets: Any, ships: Any, side: int) -> Any:
    """The ship of each hit. A cell is as wide as a ship, which is put in the four that it meets."""
    columns = int(side / CELL_SIZE) + 5

    def cells(positions: Any) -> Any:
        at = (positions * (1 / CELL_SIZE) + 2).astype(np.int32).clip(0, columns - 1)
        return at[..., 1] * columns + at[..., 0]

    covered = cells(ships[:, None] + CORNERS).ravel()
    in_order = np.argsort(covered) // len(CORNERS)
    counts = np.bincount(covered, minlength=columns * columns)
    starts = np.cumsum(counts) - counts
    own = cells(bullets)
    rows, hits, depth = np.flatnonzero(counts[own]), [np.zeros(0, np.int64)], 0
    while len(rows):
        near = in_order[starts[own[rows]] + depth]
        gap = bullets[rows] - ships[near]
        hits.append(near[gap[:, 0] * gap[:, 0] + gap[:, 1] * gap[:, 1] <= RADIUS * RADIUS])
        depth += 1
        rows = rows[counts[own[rows]] > depth]
    return np.concatenate(hits)


class BulletHell(Simulation):
    def __init__(self, count: int) -> None:
        self.world = World([Position, Velocity, Life, Damage])
        self.shots, self.rate, self.side = count, count // LIFE, rules.arena_side(count)
        self.redrawn = 0.0
        self.fire(rules.first_bullets(count))
        ships = rules.ships(count)
        spawn(self.world, [Position, Damage], position=ships, damage=np.zeros_like(ships[:1]))
        self.world.update()

    def fire(self, fields: Any) -> None:
        kinds = [Position, Velocity, Life]
        spawn(self.world, kinds, position=fields[:2], velocity=fields[2:4], life=fields[4:])

    def frame(self) -> None:
        world = self.world
        bullets, ships = world.query(Position, Velocity, Life), world.query(Position, Damage)
        bullets.position += bullets.velocity * DELTA
        hits = find_hits(bullets.position.numpy(), ships.position.numpy(), self.side)
        counts, damage = np.bincount(hits, minlength=len(ships)), ships.damage.numpy()[:, 0]
        damage += counts
        self.redrawn += float(damage[counts > 0].sum(dtype=np.float64))
        bullets.life -= 1
        for entity in bullets.entity_ids[bullets.life.numpy()[:, 0] <= 0].tolist():
            world.remove_entity(entity)
        shots = np.arange(self.shots, self.shots + self.rate)
        self.shots += self.rate
        self.fire(np.array([*rules.aim(shots, self.side), np.full(self.rate, LIFE)], np.float32))
        world.update()

    def result(self) -> Any:
        positions = self.world.query(Position, Life).position.numpy().T
        return [*positions, *read(self.world, Velocity, Life, Damage), [self.redrawn]]
