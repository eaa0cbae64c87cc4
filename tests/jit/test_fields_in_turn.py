"""Compiled and interpreted systems take turns with the same native fields."""

import heapq
import random
from collections import deque
from dataclasses import dataclass

import pytest

from covey import (
    App,
    Commands,
    Component,
    Entity,
    Event,
    EventReader,
    EventWriter,
    Mut,
    Name,
    Query,
    ResMut,
    Resource,
    Update,
    compiled,
    field,
)


@dataclass
class Slot:
    name: str
    count: int


class Pack(Component):
    age: int = 0
    queue: list[int] = field(default_factory=list)
    rows: list[list[int]] = field(default_factory=lambda: [[], []])
    scores: dict[str, float] = field(default_factory=dict)
    seen: set[int] = field(default_factory=set)
    trail: deque[int] = field(default_factory=lambda: deque(maxlen=5))
    slots: list[Slot] = field(default_factory=list)


class Diary(Resource):
    lines: list[str] = field(default_factory=list)


class Dropped(Event):
    numbers: list[int]


def grow(packs: Query[Mut[Pack]]):
    for pack in packs:
        pack.age += 1
        heapq.heappush(pack.queue, pack.age * 7 % 11)
        pack.rows[pack.age % 2].append(pack.age)
        pack.scores[f"key {pack.age % 5}"] = pack.age / 2
        pack.seen.add(pack.age * 5 % 9)
        pack.trail.append(pack.age)
        pack.slots.append(Slot(f"slot {pack.age}", 1))


def adjust(packs: Query[Mut[Pack]]):
    for pack in packs:
        if pack.rows[0]:
            pack.rows[0][0] += 1
        for key in pack.scores:
            pack.scores[key] += 1.0
        for slot in pack.slots:
            slot.count += 1
        if pack.age % 4 == 0:
            pack.rows.reverse()


def shrink(packs: Query[Mut[Pack]], dropped: EventWriter[Dropped]):
    for pack in packs:
        if pack.age % 3 == 0 and len(pack.queue) > 1:
            dropped.send(Dropped([heapq.heappop(pack.queue), pack.trail.popleft()]))
            pack.scores.pop(f"key {pack.age % 4}", 0.0)
            pack.seen.discard(pack.age % 9)
            del pack.slots[0]


def breed(packs: Query[tuple[Entity, Pack]], commands: Commands):
    for entity, pack in packs:
        if pack.age == 4:
            commands.spawn(Pack(queue=pack.queue, slots=pack.slots), Name(f"heir {pack.age}"))
        if pack.age == 6:
            commands.insert(entity, Name(f"elder {len(pack.seen)}"))
        if pack.age == 11:
            commands.despawn(entity)


def note(dropped: EventReader[Dropped], diary: ResMut[Diary]):
    for event in dropped:
        diary.lines.append(f"{event.numbers[0]} and {event.numbers[1]}")


SYSTEMS = [grow, adjust, shrink, breed, note]


def game(kernels):
    app = App().insert_resource(Diary())
    app.add_systems(Update, *(compiled(each) if each in kernels else each for each in SYSTEMS))
    app.world.spawn_batch(3, Pack())
    return app


def shown(world):
    return repr([[*map(list, vars_of(pack))] for pack in world.query(Pack)])


def vars_of(pack):
    return pack.queue, pack.rows, pack.scores.items(), pack.seen, pack.trail, pack.slots


@pytest.mark.parametrize("chosen", ["11111", "10101", "01010", "10010", "01101"])
def test_they_agree_with_the_interpreter_alone(chosen):
    rng = random.Random(chosen)
    apps = game([]), game([each for each, mark in zip(SYSTEMS, chosen, strict=True) if mark == "1"])
    held, snapshots = [[], []], []
    for _ in range(40):
        for app in apps:
            app.update(0.1)
        assert repr(held[0]) == repr(held[1])
        match rng.randrange(8):
            case 0:
                held = [
                    [p.rows[0], p.slots] for p in (next(iter(a.world.query(Pack))) for a in apps)
                ]
            case 1:
                snapshots = [app.world.snapshot() for app in apps]
            case 2 if snapshots:
                for app, snapshot in zip(apps, snapshots, strict=True):
                    app.world.restore(snapshot)
            case 3 | 4:
                assert shown(apps[0].world) == shown(apps[1].world)
            case 5:
                assert apps[0].world.checksum() == apps[1].world.checksum()
    assert apps[1].world.resource(Diary).lines == apps[0].world.resource(Diary).lines != []
