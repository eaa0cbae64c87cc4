"""Propagating transforms, in whole frames: when nothing has moved, and when everything has."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from benchmarks.bodies import DELTA
from benchmarks.race import Contender, Scale, race
from benchmarks.table import Row, share
from covey import App, ChildOf, Entity, Query, batch
from covey.transform import GlobalTransform, Transform, TransformPlugin


def at_rest(scale: Scale) -> Iterator[Row]:
    count = scale.entities(100_000)
    for family, shape in ((1, "without parents"), (10, "in families of 10")):
        contenders = [
            _Scene(count, family).contender("None moved", moves=False),
            _Scene(count, family).contender("All moved", moves=True),
        ]
        still, moving = race(contenders, scale.repeats(200), expected=np.zeros(count))
        work = f"A frame of {count:,} transforms {shape}, none moved"
        yield share(work, still, "all moved", moving, at_most=0.02)


class _Scene:
    """The moving is not timed, so a frame holds nothing but the propagation."""

    def __init__(self, count: int, family: int) -> None:
        self.app = App(threads=1).add_plugins(TransformPlugin())
        world = self.app.world
        roots = world.spawn_batch(count // family, batch(Transform, x=np.arange(count // family)))
        self.parents = np.repeat(roots, family - 1)
        self.children = world.spawn_batch(
            len(self.parents), Transform(x=1), batch(ChildOf, parent=self.parents)
        )

    def contender(self, name: str, moves: bool) -> Contender:
        prepare = self._move if moves else lambda: None
        return Contender(name, lambda: self.app.update(DELTA), self._errors, prepare)

    def _move(self) -> None:
        for transforms in self.app.world.query(Transform).columns():
            transforms.x += 1

    def _errors(self) -> NDArray[np.float64]:
        rows = np.hstack(self.app.world.run_system(_read_rows))
        ids, expected, found = rows[:, np.argsort(rows[0])]
        expected[ids.searchsorted(self.children)] += expected[ids.searchsorted(self.parents)]
        return found - expected


def _read_rows(rows: Query[tuple[Entity, Transform, GlobalTransform]]) -> list[NDArray[np.float64]]:
    """It is a system because the columns of `world.query` are writable, and count as changed."""
    return [np.array([ids, own.x, placed.x]) for ids, own, placed in rows.columns()]
