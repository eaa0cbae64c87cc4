"""The workloads in microecs, as its manual advises: NumPy expressions over whole queries."""

import json
import os
import tempfile
import types
from pathlib import Path
from typing import Any

import numpy as np
from microecs import Component, World, f32

from benchmarks.field import rules
from benchmarks.field.rules import DELTA, INVERSIONS, KEPT_FROM, TABLES, Simulation


def declare(name: str, *shape: int) -> Any:
    """A component with one field, which is its name in lower case."""
    body = {"__annotations__": {name.lower(): np.ndarray}, name.lower(): f32(shape=shape)}
    return types.new_class(name, (Component,), None, lambda it: it.update(body))


Position, Velocity, Matrix = declare("Position", 2), declare("Velocity", 2), declare("Matrix", 16)
Rotation, Scale, Value, A, B, C, D, E = (
    declare(name, 1) for name in ("Rotation", "Scale", "Value", *"ABCDE")
)
MARKERS = [types.new_class(f"Kind{index}", (Component,)) for index in range(TABLES)]


def spawn(world: World, kinds: list[Any], **fields: Any) -> None:
    """Each field is given as rows of numbers. microecs has no call that adds many entities."""
    for values in zip(*(rows.T for rows in fields.values()), strict=True):
        world.add_entity(kinds, **dict(zip(fields, values, strict=True)))


def moving_world(values: Any, *others: Any) -> World:
    world = World([Position, Velocity, *others])
    spawn(world, [Position, Velocity], position=values[:2], velocity=values[2:])
    world.update()
    return world


def read(world: World, *kinds: Any) -> list[Any]:
    fields = [getattr(world.query(kind), kind.__name__.lower()).numpy() for kind in kinds]
    return [row for field in fields for row in field.T]


class SimpleInsert(Simulation):
    def __init__(self, count: int) -> None:
        values, ones = rules.values(count), np.ones((1, count), np.float32)
        self.fields = {"position": values[:2], "velocity": values[2:]}
        self.fields |= {"rotation": 2 * ones, "scale": 3 * ones}

    def prepare(self) -> None:
        self.world = World([Position, Velocity, Rotation, Scale])

    def frame(self) -> None:
        spawn(self.world, [Position, Velocity, Rotation, Scale], **self.fields)
        self.world.update()

    def result(self) -> Any:
        return read(self.world, Position, Velocity, Rotation, Scale)


class SimpleIteration(Simulation):
    def __init__(self, count: int) -> None:
        self.world = moving_world(rules.values(count))

    def frame(self) -> None:
        bodies = self.world.query(Position, Velocity)
        bodies.position += bodies.velocity * DELTA
        self.world.update()

    def result(self) -> Any:
        return read(self.world, Position)


class FragmentedIteration(Simulation):
    def __init__(self, count: int) -> None:
        self.world, values = World([Value, *MARKERS]), rules.values(count, 1)
        for index, marker in enumerate(MARKERS):
            spawn(self.world, [Value, marker], value=values[:, rules.part(count, index, TABLES)])
        self.world.update()

    def frame(self) -> None:
        self.world.query(Value).value += 1
        self.world.update()

    def result(self) -> Any:
        return read(self.world, Value)


class HeavyCompute(Simulation):
    def __init__(self, count: int) -> None:
        self.world, zeros = World([Matrix, Value]), np.zeros((1, count), np.float32)
        spawn(self.world, [Matrix, Value], matrix=rules.matrices(count), value=zeros)
        self.world.update()

    def frame(self) -> None:
        """This is many times faster than `numpy.linalg.inv`."""
        items = self.world.query(Matrix, Value)
        cells = tuple(items.matrix.numpy().T.copy())
        for _ in range(INVERSIONS):
            cells = rules.invert(cells)
        items.matrix = np.array(cells).T
        items.value += cells[0][:, None]
        self.world.update()

    def result(self) -> Any:
        cells = read(self.world, Matrix)
        return [*read(self.world, Value), cells[1], cells[14]]


class Schedule(Simulation):
    def __init__(self, count: int) -> None:
        self.world, values = World([A, B, C, D, E]), rules.values(count)
        for index, kinds in enumerate([[A, B], [A, B, C], [A, B, C, D], [A, B, C, E]]):
            own = values[:, None, rules.part(count, index, 4)]
            names = [kind.__name__.lower() for kind in kinds]
            spawn(self.world, kinds, **dict(zip(names, own, strict=False)))
        self.world.update()

    def frame(self) -> None:
        ab, cd, ce = self.world.query(A, B), self.world.query(C, D), self.world.query(C, E)
        for one, other in ((ab.a, ab.b), (cd.c, cd.d), (ce.c, ce.e)):
            for left, right in zip(one.parts, other.parts, strict=True):
                left[:], right[:] = right, left.copy()
        self.world.update()

    def result(self) -> Any:
        return read(self.world, A, B, C, D, E)


class AddRemove(Simulation):
    def __init__(self, count: int) -> None:
        self.world = moving_world(rules.values(count), Value)

    def frame(self) -> None:
        world = self.world
        kept, bare = world.query(Position, Value), world.query(Position, exclude=[Value])
        kept.value = kept.position[:, :1]
        for entity, x in zip(bare.entity_ids.tolist(), bare.position.numpy()[:, :1], strict=True):
            world.get_entity(entity).add_component(Value, value=x)
        world.update()
        items = world.query(Value)
        for entity in items.entity_ids[items.value.numpy()[:, 0] < KEPT_FROM].tolist():
            world.get_entity(entity).remove_component(Value)
        world.update()

    def result(self) -> Any:
        return [*read(self.world, Value), read(self.world, Position)[0]]


class Serialisation(Simulation):
    """`Entity.to_dict` is its way to save. The file is flushed, as Covey's is."""

    def __init__(self, count: int) -> None:
        self.world = moving_world(rules.values(count))
        self.folder = tempfile.TemporaryDirectory()

    def prepare(self) -> None:
        self.loaded = World([Position, Velocity])

    def frame(self) -> None:
        path, world = Path(self.folder.name, "world.json"), self.world
        with path.open("w") as file:
            file.write(json.dumps([world.get_entity(it).to_dict() for it in world.live_entities]))
            file.flush()
            os.fsync(file.fileno())
        for entity in json.loads(path.read_text()):
            kinds = [self.loaded.component_name_to_type[name] for name in entity["components"]]
            self.loaded.add_entity(kinds, **entity["data"])
        self.loaded.update()

    def result(self) -> Any:
        return read(self.loaded, Position, Velocity)

    def close(self) -> None:
        self.folder.cleanup()
