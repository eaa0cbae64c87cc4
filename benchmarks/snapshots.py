"""`snapshot` and `restore`, against NumPy copying as many bytes.

A snapshot of these bodies has 36 bytes for each: 16 of fields, 8 of its id and 12 of the index that
leads from the id to the row. The target is against all of those. The other rows are against the
fields alone.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.bodies import Position, random_bodies, read_bodies, spawn_bodies
from benchmarks.race import Contender, Disagreement, Scale, race
from benchmarks.table import Row, time_ratio
from covey import Entity, Snapshot, World


class _Flock:
    """A world, and arrays of the sizes of all that a snapshot of it has."""

    def __init__(self, count: int) -> None:
        self.count, self.bodies, self.world = count, random_bodies(count), World()
        ids = spawn_bodies(self.world, self.bodies)
        self.fields = list(self.bodies)
        self.everything = [*self.fields, ids, np.ones((count + 1, 3), np.int32)]
        if abs(sum(each.nbytes for each in self.everything) - self.world.snapshot().nbytes) > 64:
            raise Disagreement("NumPy is not given as many bytes as a snapshot has.")

    def disturb(self) -> None:
        """Every entity moves, one dies and one is born."""
        for position in self.world.query(Position).columns():
            position.x += 1
        self.world.despawn(next(iter(self.world.query(Entity))))
        self.world.spawn(Position())

    def rows(self, call: str, times: list[float]) -> Iterator[Row]:
        ours, whole, fields = (each / self.count for each in times)
        work = f"`{call}`, {self.count:,}"
        yield time_ratio(work, ours, "NumPy, the same bytes", whole, at_most=2)
        yield time_ratio(work, ours, "NumPy, the fields alone", fields, at_most=None)


def taking(scale: Scale) -> Iterator[Row]:
    """Each copies into new memory. Freeing it is timed for none."""
    flock = _Flock(scale.entities(1_000_000))
    taken: list[Snapshot] = []

    def read_back() -> Any:
        flock.disturb()
        flock.world.restore(taken[0])
        return read_bodies(flock.world)

    def numpy(arrays: list[Any]) -> Contender:
        copies: list[Any] = []
        return Contender(
            "NumPy", lambda: copies.extend(map(np.copy, arrays)), lambda: copies[:4], copies.clear
        )

    ours = Contender("Covey", lambda: taken.append(flock.world.snapshot()), read_back, taken.clear)
    contenders = [ours, numpy(flock.everything), numpy(flock.fields)]
    yield from flock.rows("snapshot", race(contenders, scale.repeats(40), expected=flock.bodies))


def restoring(scale: Scale) -> Iterator[Row]:
    """Each copies into memory that it has already."""
    flock = _Flock(scale.entities(1_000_000))
    world, saved = flock.world, flock.world.snapshot()

    def numpy(arrays: list[Any]) -> Contender:
        targets = [np.zeros_like(each) for each in arrays]
        return Contender(
            "NumPy",
            lambda: list(map(np.copyto, targets, arrays)),
            lambda: targets[:4],
            lambda: np.add(targets[0], 1, out=targets[0]),
        )

    ours = Contender(
        "Covey", lambda: world.restore(saved), lambda: read_bodies(world), flock.disturb
    )
    contenders = [ours, numpy(flock.everything), numpy(flock.fields)]
    yield from flock.rows("restore", race(contenders, scale.repeats(40), expected=flock.bodies))
