"""The field's usual workloads, in Covey."""

import functools
import tempfile
import types
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.bodies import Position, Velocity, spawn_bodies
from benchmarks.field import rules
from benchmarks.field.rules import DELTA, INVERSIONS, TABLES, Simulation, invert
from benchmarks.move import move
from covey import App, Component, Mut, Query, Update, World, batch, compiled, f32
from covey.scene import load, save


class Rotation(Component):
    angle: f32 = 0.0


class Size(Component):
    value: f32 = 1.0


class Data(Component):
    value: f32 = 0.0


def _component(name: str, *fields: str) -> Any:
    annotations = {"__annotations__": dict.fromkeys(fields, f32), "__module__": __name__}
    return types.new_class(name, (Component,), exec_body=lambda body: body.update(annotations))


CELLS = "abcdefghijklmnop"
Matrix = _component("Matrix", *CELLS)
A, B, C, D, E = (_component(name, "value") for name in "ABCDE")
MARKERS = [_component(f"Kind{index}") for index in range(TABLES)]


@compiled
def count_up(items: Query[Mut[Data]]) -> None:
    for item in items:
        item.value += 1


@compiled
def invert_often(items: Query[tuple[Mut[Matrix], Mut[Data]]]) -> None:
    for m, data in items:
        cells = (m.a, m.b, m.c, m.d, m.e, m.f, m.g, m.h, m.i, m.j, m.k, m.l, m.m, m.n, m.o, m.p)
        for _ in range(INVERSIONS):
            cells = invert(cells)
        m.a, m.b, m.c, m.d, m.e, m.f, m.g, m.h, m.i, m.j, m.k, m.l, m.m, m.n, m.o, m.p = cells
        data.value += m.a


@compiled
def swap_ab(pairs: Query[tuple[Mut[A], Mut[B]]]) -> None:
    for a, b in pairs:
        a.value, b.value = b.value, a.value


@compiled
def swap_cd(pairs: Query[tuple[Mut[C], Mut[D]]]) -> None:
    for c, d in pairs:
        c.value, d.value = d.value, c.value


@compiled
def swap_ce(pairs: Query[tuple[Mut[C], Mut[E]]]) -> None:
    for c, e in pairs:
        c.value, e.value = e.value, c.value


def read(world: World, component: Any, *fields: str) -> list[Any]:
    tables = list(world.query(component).columns())
    return [np.concatenate([[], *(getattr(table, name) for table in tables)]) for name in fields]


def read_moving(world: World) -> list[Any]:
    return read(world, Position, "x", "y") + read(world, Velocity, "x", "y")


class Game(Simulation):
    """A frame is a whole `app.update`."""

    def __init__(self, threads: int | None, *systems: Any) -> None:
        self.app = App(threads=threads).add_systems(Update, *systems)
        self.world = self.app.world
        self.frame = functools.partial(self.app.update, DELTA)

    def close(self) -> None:
        self.app.close()


class SimpleInsert(Simulation):
    def __init__(self, count: int, threads: int | None) -> None:
        self.values = rules.values(count)

    def prepare(self) -> None:
        self.world = World()

    def frame(self) -> None:
        spawn_bodies(self.world, self.values, Rotation(2.0), Size(3.0))

    def result(self) -> Any:
        others = read(self.world, Rotation, "angle") + read(self.world, Size, "value")
        return read_moving(self.world) + others


class SimpleIteration(Game):
    def __init__(self, count: int, threads: int | None) -> None:
        super().__init__(threads, compiled(move))
        spawn_bodies(self.world, rules.values(count))

    def result(self) -> Any:
        return read(self.world, Position, "x", "y")


class FragmentedIteration(Game):
    def __init__(self, count: int, threads: int | None) -> None:
        super().__init__(threads, count_up)
        (values,) = rules.values(count, 1)
        for index, marker in enumerate(MARKERS):
            own = values[rules.part(count, index, TABLES)]
            self.world.spawn_batch(len(own), batch(Data, value=own), marker())

    def result(self) -> Any:
        return read(self.world, Data, "value")


class HeavyCompute(Game):
    def __init__(self, count: int, threads: int | None) -> None:
        super().__init__(threads, invert_often)
        cells = dict(zip(CELLS, rules.matrices(count), strict=True))
        self.world.spawn_batch(count, batch(Matrix, **cells), Data())

    def result(self) -> Any:
        return read(self.world, Data, "value") + read(self.world, Matrix, "b", "o")


class Schedule(Game):
    def __init__(self, count: int, threads: int | None) -> None:
        super().__init__(threads, swap_ab, swap_cd, swap_ce)
        values = rules.values(count)
        for index, kinds in enumerate([(A, B), (A, B, C), (A, B, C, D), (A, B, C, E)]):
            own = values[:, rules.part(count, index, 4)]
            parts = [batch(kind, value=row) for kind, row in zip(kinds, own, strict=False)]
            self.world.spawn_batch(own.shape[1], *parts)

    def result(self) -> Any:
        return [read(self.world, kind, "value")[0] for kind in (A, B, C, D, E)]


class Serialisation(Simulation):
    def __init__(self, count: int, threads: int | None) -> None:
        self.world = World()
        spawn_bodies(self.world, rules.values(count))
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "world.covey")

    def prepare(self) -> None:
        self.loaded = World()

    def frame(self) -> None:
        save(self.world, self.path)
        load(self.loaded, self.path, (Position, Velocity))

    def result(self) -> Any:
        return read_moving(self.loaded)

    def close(self) -> None:
        self.folder.cleanup()
