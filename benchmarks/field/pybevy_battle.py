"""The whole frame of a bullet-hell game, in pybevy.

Its messages and its `Changed` go entity by entity through Python, so arrays stand in for both.
"""

from typing import Any

import numba
import numpy as np
from pybevy.prelude import Commands, Mut, View, With, chain

from benchmarks.field import rules
from benchmarks.field.pybevy_usual import Game, Position, Velocity, bodies, declare, kernel, moving
from benchmarks.field.rules import CELL_SIZE, LIFE, RADIUS

Bullet, Ship = declare("Bullet", value=float), declare("Ship", value=float)


@numba.njit
def cell(at: float, columns: int) -> int:
    return min(max(int(at / CELL_SIZE), 0), columns - 1)


@numba.njit
def sort_by_cell(x: Any, y: Any, columns: int) -> Any:
    starts, points = np.zeros(columns * columns + 2, np.int32), np.empty((len(x), 3), np.float32)
    for row in range(len(x)):
        starts[cell(y[row], columns) * columns + cell(x[row], columns) + 2] += 1
    for index in range(2, len(starts)):
        starts[index] += starts[index - 1]
    for row in range(len(x)):
        index = cell(y[row], columns) * columns + cell(x[row], columns) + 1
        place = starts[index]
        points[place, 0], points[place, 1], points[place, 2] = x[row], y[row], row
        starts[index] += 1
    return starts, points


def count_hits(x: Any, y: Any, starts: Any, points: Any, columns: int, hits: Any) -> None:
    """Each part of the bullets has a row of `hits` to itself."""
    for part in numba.prange(len(hits)):
        for row in range(len(x) * part // len(hits), len(x) * (part + 1) // len(hits)):
            at_x, at_y = x[row], y[row]
            left, right = cell(at_x - RADIUS, columns), cell(at_x + RADIUS, columns)
            for line in range(cell(at_y - RADIUS, columns), cell(at_y + RADIUS, columns) + 1):
                first = line * columns
                for place in range(starts[first + left], starts[first + right + 1]):
                    dx, dy = points[place, 0] - at_x, points[place, 1] - at_y
                    if dx * dx + dy * dy <= RADIUS * RADIUS:
                        hits[part, int(points[place, 2])] += 1


@numba.njit
def hurt(damage: Any, hits: Any) -> float:
    redrawn = 0.0
    for row in range(len(damage)):
        if hits[row]:
            damage[row] += hits[row]
            redrawn += damage[row]
    return redrawn


@numba.njit
def age(life: Any) -> Any:
    ended, count = np.empty(len(life), np.int64), 0
    for row in range(len(life)):
        life[row] -= 1
        if life[row] <= 0:
            ended[count] = row
            count += 1
    return ended[:count]


class BulletHell(Game):
    def __init__(self, count: int) -> None:
        side, self.shots, self.redrawn = rules.arena_side(count), count, 0.0
        columns, search = int(side / CELL_SIZE) + 1, kernel(count_hits, count >= 100_000)

        def collide(
            ships: View[tuple[Position, Mut[Ship]]], bullets: View[Position, With[Bullet]]
        ) -> None:
            for fleet in ships.iter_batches():
                at = fleet.column(Position).value
                starts, points = sort_by_cell(at.x, at.y, columns)
                hits = np.zeros((numba.get_num_threads(), len(fleet)), np.int64)
                for batch in bullets.iter_batches():
                    at = batch.column(Position).value
                    search(at.x, at.y, starts, points, columns, hits)
                self.redrawn += hurt(fleet.column_mut(Ship).value, hits.sum(axis=0))

        def renew(commands: Commands, bullets: View[Mut[Bullet]]) -> None:
            for batch in bullets.iter_batches():
                entities = batch.entities()
                for row in age(batch.column_mut(Bullet).value).tolist():
                    commands.despawn(entities[row])
            shots = np.arange(self.shots, self.shots + count // LIFE)
            self.shots += len(shots)
            fired = np.array(rules.aim(shots, side), np.float32)
            commands.spawn_batch(*bodies(fired), Bullet(float(LIFE)))

        super().__init__(chain(moving(count), collide, renew))
        first = rules.first_bullets(count)
        self.spawn(*bodies(first), Bullet.from_numpy(value=first[4]))
        self.spawn(Position.from_numpy(value=rules.ships(count).T.copy()), Ship(0.0))

    def result(self) -> Any:
        bullets = self.read_pairs(Position, Velocity, where=Bullet)
        return [*bullets, *self.read_values(Bullet, Ship), [self.redrawn]]
