"""`snapshot` and `restore`, against NumPy copying as many bytes.

A snapshot of these bodies has 36 bytes for each: 16 of fields, 8 of its id, and 12 of the index
that leads from the id to the row. After a spawn, all 36 are copied, and NumPy copies 36 too. While
entities only move, the ids and the index are not copied again, and NumPy copies the 16.

A small world shows the fixed cost of `restore`. Its peer, and that of the checksum, is `pickle`.
"""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.bodies import Position, random_bodies, read_bodies, spawn_bodies
from benchmarks.race import Contender, Disagreement, Scale, race
from benchmarks.table import Row, time_ratio
from covey import App, Component, DefaultPlugins, Entity, Resource, Snapshot, World

_RESTORES_PER_ROUND = 100


class _Score(Resource):
    points: int


class _Inventory(Component):
    owner: str
    items: list[int]


class _Route(Component):
    steps: list[int]


class _Steps(Component):
    a: int
    b: int
    c: int
    d: int
    e: int
    f: int
    g: int
    h: int


class _Flock:
    """A world with a first snapshot, and the arrays that NumPy copies."""

    def __init__(self, scale: Scale, spawns: bool) -> None:
        self.count, self.spawns, self.world = scale.entities(1_000_000), spawns, World()
        self.bodies = random_bodies(self.count)
        ids = spawn_bodies(self.world, self.bodies)
        self.first = self.world.snapshot()
        everything = [*self.bodies, ids, np.ones((self.count + 1, 3), np.int32)]
        if sum(each.nbytes for each in everything) != self.first.nbytes:
            raise Disagreement("NumPy is not given as many bytes as a snapshot has.")
        self.arrays = everything if spawns else everything[:4]

    def spawn(self) -> None:
        if self.spawns:
            self.world.despawn(self.world.spawn())

    def play(self) -> None:
        self.spawn()
        for position in self.world.query(Position).columns():
            position.x += 1

    def row(self, call: str, contenders: list[Contender], scale: Scale) -> Row:
        ours, theirs = race(contenders, scale.repeats(40), expected=self.bodies)
        work = f"`{call}`, {self.count:,}, {'after a spawn' if self.spawns else 'that only move'}"
        peer = f"NumPy, {sum(each.nbytes for each in self.arrays) // self.count} bytes each"
        return time_ratio(work, ours / self.count, peer, theirs / self.count, at_most=2)


def speed(scale: Scale) -> Iterator[Row]:
    for work in (_take, _restore):
        for spawns in (True, False):
            yield work(_Flock(scale, spawns), scale)
    yield _take_lists(scale)
    yield _restore_small("in a bare world", World(), scale)
    with App().add_plugins(DefaultPlugins()) as app:
        app.update(1 / 60)
        yield _restore_small("with `DefaultPlugins`", app.world, scale)
    yield _checksum(scale)


def _take(flock: _Flock, scale: Scale) -> Row:
    """Both copy into new memory. Freeing it is timed for neither."""
    taken: list[Snapshot] = []
    copies: list[Any] = []

    def prepare() -> None:
        taken.clear()
        flock.spawn()

    def read_back() -> Any:
        flock.play()
        flock.world.restore(taken[0])
        return read_bodies(flock.world)

    contenders = [
        Contender("Covey", lambda: taken.append(flock.world.snapshot()), read_back, prepare),
        Contender(
            "NumPy",
            lambda: copies.extend(map(np.copy, flock.arrays)),
            lambda: copies[:4],
            copies.clear,
        ),
    ]
    return flock.row("snapshot", contenders, scale)


def _restore(flock: _Flock, scale: Scale) -> Row:
    """Both copy into memory that they have already."""
    world, targets = flock.world, [np.zeros_like(each) for each in flock.arrays]
    contenders = [
        Contender(
            "Covey", lambda: world.restore(flock.first), lambda: read_bodies(world), flock.play
        ),
        Contender(
            "NumPy",
            lambda: list(map(np.copyto, targets, flock.arrays)),
            lambda: targets[:4],
            lambda: np.add(targets[0], 1, out=targets[0]),
        ),
    ]
    return flock.row("restore", contenders, scale)


def _take_lists(scale: Scale) -> Row:
    """Each list has eight integers. The peer has them as eight fields."""
    count, lists, numbers = scale.entities(10_000), World(), World()
    for first in range(count):
        lists.spawn(_Route(list(range(first, first + 8))))
        numbers.spawn(_Steps(*range(first, first + 8)))

    def contender(name: str, world: World, read: Callable[[], list[Any]]) -> Contender:
        taken: list[Snapshot] = []

        def read_back() -> list[Any]:
            world.despawn(next(iter(world.query(Entity))))
            world.restore(taken[0])
            return [np.array(read())]

        return Contender(name, lambda: taken.append(world.snapshot()), read_back, taken.clear)

    def fields() -> list[Any]:
        return [[getattr(each, name) for name in "abcdefgh"] for each in numbers.query(_Steps)]

    contenders = [
        contender("Covey", lists, lambda: [each.steps for each in lists.query(_Route)]),
        contender("number fields", numbers, fields),
    ]
    ours, theirs = race(contenders, scale.repeats(40))
    work = f"`snapshot`, {count:,}, each with a list of 8 integers"
    return time_ratio(work, ours / count, "8 `int` fields", theirs / count, at_most=5)


def _restore_small(setting: str, world: World, scale: Scale) -> Row:
    """Ten bodies and a resource. The peer only unpickles the bodies' columns."""
    bodies = random_bodies(10)
    spawn_bodies(world, bodies)
    world.insert_resource(_Score(0))
    first, pickled = world.snapshot(), pickle.dumps(list(bodies))

    def play() -> None:
        for position in world.query(Position).columns():
            position.x += 1

    def restore() -> None:
        for _ in range(_RESTORES_PER_ROUND):
            world.restore(first)

    def unpickle() -> None:
        for _ in range(_RESTORES_PER_ROUND):
            pickle.loads(pickled)

    contenders = [
        Contender("Covey", restore, lambda: read_bodies(world), play),
        Contender("pickle", unpickle, lambda: pickle.loads(pickled)),
    ]
    times = race(contenders, scale.repeats(40), expected=bodies)
    ours, theirs = (each / _RESTORES_PER_ROUND for each in times)
    work = f"One `restore` of 10 entities, {setting}"
    return time_ratio(work, ours, "`pickle.loads`", theirs, None)


def _checksum(scale: Scale) -> Row:
    """The two digests differ, so each is only checked to notice a change in the last list."""
    count, world = scale.entities(10_000), World()
    rows = [(f"player {number}", [number, 2, 3]) for number in range(count)]
    entities = [world.spawn(_Inventory(owner, items[:])) for owner, items in rows]
    ours: list[str] = []
    theirs: list[str] = []

    def change_world() -> None:
        world.get(entities[-1], _Inventory).items[0] += 1

    def change_rows() -> None:
        rows[-1][1][0] += 1

    contenders = [
        Contender(
            "Covey", lambda: ours.append(world.checksum()), lambda: [len(set(ours))], change_world
        ),
        Contender(
            "pickle",
            lambda: theirs.append(hashlib.sha256(pickle.dumps(rows)).hexdigest()),
            lambda: [len(set(theirs))],
            change_rows,
        ),
    ]
    our_time, their_time = race(contenders, scale.repeats(20))
    work = f"`checksum`, {count:,}, each with a string and a list"
    return time_ratio(work, our_time / count, "SHA-256 of a pickle", their_time / count, None)
