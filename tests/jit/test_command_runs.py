"""The core applies a kernel's like commands together. The interpreter's go one by one."""

import random

import numpy as np
import pytest

from covey import (
    Added,
    App,
    Array,
    Changed,
    ChildOf,
    Commands,
    Component,
    Entity,
    Last,
    Name,
    OnRemove,
    Query,
    Removed,
    Res,
    Resource,
    Update,
    compiled,
    f32,
    i16,
    u8,
)


class Mass(Component):
    value: float = 2.5


class Body(Component, requires=Mass):
    x: f32 = 0.0
    small: u8 = 0
    medium: i16 = 0


class Tag(Component):
    number: int = 0


class Hot(Component, storage="sparse"):
    heat: f32 = 0.0


class Watched(Component, storage="sparse"): ...


class Orders(Resource):
    kinds: Array[np.int64]
    targets: Array[np.int64]


def obey(commands: Commands, orders: Res[Orders]) -> None:
    for at in range(len(orders.kinds)):
        kind, entity = orders.kinds[at], Entity(orders.targets[at])
        if kind == 0:
            commands.spawn(Body(at, at % 256, -at))
        elif kind == 1:
            commands.spawn(Hot(at), Tag(at), Mass(at))
        elif kind == 2:
            commands.despawn(entity)
        elif kind == 3:
            commands.insert(entity, Tag(at))
        elif kind == 4:
            commands.insert(entity, Hot(at))
        elif kind == 5:
            commands.insert(entity, Body(-at, 1, 2), Hot(-at))
        elif kind == 6:
            commands.remove(entity, Tag)
        elif kind == 7:
            commands.remove(entity, Hot)
        else:
            commands.remove(entity, Body, Hot)


def reader_of(kind, log):
    def read(
        changed: Query[Entity, Changed[kind]],
        added: Query[Entity, Added[kind]],
        removed: Removed[kind],
    ) -> None:
        log.append((kind.__name__, list(changed), list(added), list(removed)))

    return read


def play(system, seed):
    chance, log = random.Random(seed), []
    app = App(threads=1).add_systems(Update, system)
    app.add_systems(Last, *(reader_of(kind, log) for kind in (Body, Mass, Tag, Hot)[: seed % 5]))
    world = app.world
    world.observe(OnRemove[Watched], lambda event: log.append((event.entity, len(world))))
    known = [world.spawn()]
    for _ in range(25):
        living = list(world.query(Entity))
        known = sorted({*known[-900:], *living})
        for entity in chance.sample(living, min(3, len(living))):
            world.insert(entity, chance.choice([Watched(), Name("object")]))
            world.spawn(ChildOf(entity))
        kinds, targets = [], []
        for _ in range(4):
            count = chance.choice([1, 2, 40, 600])
            kinds += [chance.randrange(9)] * count
            pool = chance.choice([known, living or known])
            neighbours = (pool[chance.randrange(len(pool)) :] * count)[:count]
            targets += chance.choice([neighbours, chance.choices(pool, k=count)])
        app.insert_resource(Orders(np.array(kinds), np.array(targets))).update(0.01)
        log.append((world.checksum(), list(world.query(Entity)), list(world.query(Entity, Hot))))
        log[-1] = repr(log[-1])
    return log


@pytest.mark.parametrize("seed", range(10))
def test_runs_of_commands_end_as_if_applied_one_by_one(seed):
    assert play(compiled(obey), seed) == play(obey, seed)
