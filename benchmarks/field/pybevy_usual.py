"""The workloads in pybevy, on the fastest path that its guides give: Numba kernels over batches.

As those advise, a kernel is parallel from 100,000 entities on. A `float` field has 64 bits there,
so pairs of numbers are `Vec2`, which has 32. pybevy cannot save a world.
"""

import functools
import types
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from pybevy.math import Vec2
from pybevy.prelude import (
    App,
    Commands,
    Component,
    Entity,
    Mut,
    PostUpdate,
    Query,
    Update,
    View,
    With,
    World,
    component,
)

from benchmarks.field import rules
from benchmarks.field.rules import DELTA, INVERSIONS, KEPT_FROM, TABLES, Simulation

invert = numba.njit(rules.invert, fastmath=True)


def declare(name: str, **fields: type) -> Any:
    body = {"__annotations__": fields, "__module__": __name__}
    return component(
        dataclass(types.new_class(name, (Component,), None, lambda it: it.update(body)))
    )


Position, Velocity = declare("Position", value=Vec2), declare("Velocity", value=Vec2)
Rotation, Size, Data, A, B, C, D, E = (
    declare(name, value=float) for name in ("Rotation", "Size", "Data", *"ABCDE")
)
PAIRS = ("ab", "cd", "ef", "gh", "ij", "kl", "mn", "op")
Matrix = declare("Matrix", **dict.fromkeys(PAIRS, Vec2))
MARKERS = [declare(f"Kind{index}") for index in range(TABLES)]
KEPT: list[Any] = []
"""pybevy takes a new system for an earlier one if that has been freed."""


@functools.cache
def kernel(function: Any, is_parallel: bool) -> Any:
    return numba.njit(function, parallel=is_parallel, fastmath=True)


def move(x: Any, y: Any, speed_x: Any, speed_y: Any, delta: Any) -> None:
    for row in numba.prange(len(x)):
        x[row] += speed_x[row] * delta
        y[row] += speed_y[row] * delta


def count_up(values: Any) -> None:
    for row in numba.prange(len(values)):
        values[row] += 1


def swap(one: Any, other: Any) -> None:
    for row in numba.prange(len(one)):
        one[row], other[row] = other[row], one[row]


def invert_often(total, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p):  # type: ignore  # noqa: E741
    for r in numba.prange(len(total)):
        # fmt: off
        cells = (float(a[r]), float(b[r]), float(c[r]), float(d[r]), float(e[r]), float(f[r]),
                 float(g[r]), float(h[r]), float(i[r]), float(j[r]), float(k[r]), float(l[r]),
                 float(m[r]), float(n[r]), float(o[r]), float(p[r]))
        # fmt: on
        for _ in range(INVERSIONS):
            cells = invert(cells)
        a[r], b[r], c[r], d[r], e[r], f[r], g[r], h[r] = cells[:8]
        i[r], j[r], k[r], l[r], m[r], n[r], o[r], p[r] = cells[8:]
        total[r] += a[r]


def bodies(values: Any) -> tuple[Any, Any]:
    x_y, speeds = np.ascontiguousarray(values[:2].T), np.ascontiguousarray(values[2:4].T)
    return Position.from_numpy(value=x_y), Velocity.from_numpy(value=speeds)


class Game(Simulation):
    def __init__(self, *systems: Any) -> None:
        KEPT.extend(systems)
        self.app = App().add_systems(Update, *systems) if systems else App()
        self.frame = self.app.update

    def spawn(self, *components: Any) -> None:
        def spawn(world: World) -> None:
            world.commands().spawn_batch(*components)

        self.app.world(spawn)

    def read(self, kind: Any, *paths: str, where: Any = None) -> list[Any]:
        rows: list[list[Any]] = [[[]] for _ in paths]

        def read(view: View[kind, With[where or kind]]) -> None:
            for batch in view.iter_batches():
                for row, path in zip(rows, paths, strict=True):
                    column = functools.reduce(getattr, path.split("."), batch.column(kind))
                    row.append(np.frombuffer(column.to_contiguous_bytes(), column.dtype))

        KEPT.append(read)
        self.app.run_system_once(read)
        return [np.concatenate(row) for row in rows]

    def read_pairs(self, *kinds: Any, where: Any = None) -> list[Any]:
        return [row for kind in kinds for row in self.read(kind, "value.x", "value.y", where=where)]

    def read_values(self, *kinds: Any) -> list[Any]:
        return [self.read(kind, "value")[0] for kind in kinds]


def moving(count: int) -> Any:
    run = kernel(move, count >= 100_000)

    def system(view: View[tuple[Mut[Position], Velocity]]) -> None:
        for batch in view.iter_batches():
            position, velocity = batch.column_mut(Position).value, batch.column(Velocity).value
            run(position.x, position.y, velocity.x, velocity.y, np.float32(DELTA))

    return system


class SimpleInsert(Game):
    def __init__(self, count: int) -> None:
        self.bodies = bodies(rules.values(count))

    def prepare(self) -> None:
        self.app = App()

    def frame(self) -> None:
        self.spawn(*self.bodies, Rotation(2.0), Size(3.0))

    def result(self) -> Any:
        return self.read_pairs(Position, Velocity) + self.read_values(Rotation, Size)


class SimpleIteration(Game):
    def __init__(self, count: int) -> None:
        super().__init__(moving(count))
        self.spawn(*bodies(rules.values(count)))

    def result(self) -> Any:
        return self.read_pairs(Position)


class FragmentedIteration(Game):
    def __init__(self, count: int) -> None:
        run = kernel(count_up, count // TABLES >= 100_000)

        def system(view: View[Mut[Data]]) -> None:
            for batch in view.iter_batches():
                run(batch.column_mut(Data).value)

        super().__init__(system)
        (values,) = rules.values(count, 1)
        for index, marker in enumerate(MARKERS):
            self.spawn(Data.from_numpy(value=values[rules.part(count, index, TABLES)]), marker())

    def result(self) -> Any:
        return self.read_values(Data)


class HeavyCompute(Game):
    def __init__(self, count: int) -> None:
        run = kernel(invert_often, True)  # Each row is work enough to be worth it at any size.

        def system(view: View[tuple[Mut[Matrix], Mut[Data]]]) -> None:
            for batch in view.iter_batches():
                matrix = batch.column_mut(Matrix)
                pairs = [getattr(matrix, name) for name in PAIRS]
                run(batch.column_mut(Data).value, *[c for it in pairs for c in (it.x, it.y)])

        super().__init__(system)
        pairs = np.ascontiguousarray(rules.matrices(count).reshape(8, 2, count).transpose(0, 2, 1))
        self.spawn(Matrix.from_numpy(**dict(zip(PAIRS, pairs, strict=True))), Data(0.0))

    def result(self) -> Any:
        return self.read_values(Data) + self.read(Matrix, "ab.y", "op.x")


class Schedule(Game):
    def __init__(self, count: int) -> None:
        run = kernel(swap, count // 4 >= 100_000)

        def swapping(one: Any, other: Any) -> Any:
            def system(view: View[tuple[Mut[one], Mut[other]]]) -> None:
                for batch in view.iter_batches():
                    run(batch.column_mut(one).value, batch.column_mut(other).value)

            return system

        super().__init__(swapping(A, B), swapping(C, D), swapping(C, E))
        values = rules.values(count)
        for index, kinds in enumerate([(A, B), (A, B, C), (A, B, C, D), (A, B, C, E)]):
            own = values[:, rules.part(count, index, 4)]
            self.spawn(*[kind.from_numpy(value=row) for kind, row in zip(kinds, own, strict=False)])

    def result(self) -> Any:
        return self.read_values(A, B, C, D, E)


class AddRemove(Game):
    def __init__(self, count: int) -> None:
        def add(commands: Commands, query: Query[tuple[Entity, Position]]) -> None:
            for entity, position in query:
                commands.entity(entity).insert(Data(position.value.x))

        def remove(commands: Commands, query: Query[tuple[Entity, Data]]) -> None:
            for entity, data in query:
                if data.value < KEPT_FROM:
                    commands.entity(entity).remove(Data)

        super().__init__(add)
        KEPT.append(remove)
        self.app.add_systems(PostUpdate, remove)
        self.spawn(*bodies(rules.values(count)))

    def result(self) -> Any:
        return self.read_values(Data) + self.read(Position, "value.x")
