"""An app and its clone each go on as an app that was never cloned."""

import copy
import enum
import functools
import gc
import weakref

import numpy as np
import pytest

from covey import (
    Added,
    App,
    Array,
    Attached,
    Changed,
    ChildOf,
    Commands,
    Component,
    Coroutines,
    DefaultPlugins,
    Entity,
    Event,
    EventReader,
    EventWriter,
    FixedUpdate,
    Headless,
    Local,
    Mut,
    OnAdd,
    OnEnter,
    Query,
    Random,
    Removed,
    Res,
    ResMut,
    Resource,
    Startup,
    State,
    System,
    Time,
    Update,
    World,
    batch,
    compiled,
    in_state,
    on_timer,
    wait_frames,
)
from covey.demos import boids, breakout, platformer, scene3d
from covey.render import screenshot

from ..canvas import assert_same


class Dot(Component):
    x: float = 0.0


class Mark(Component, storage="sparse"):
    notes: list[int]


class Ping(Event):
    frames: list


class Log(Resource):
    lines: list[object]


class Board(Resource):
    cells: Array[np.int64]


class Phase(enum.Enum):
    DAY = 0
    NIGHT = 1


class Tally:
    count = 0

    def add(self, log: ResMut[Log]):
        self.count += 1
        log.lines.append(self.count)


SWORD, AXE = Tally(), Tally()
DAMAGE = {AXE: 3}
GAMES = []


def game(plugin):
    GAMES.append(plugin)
    return plugin


def play(app, frames):
    checksums = []
    for _ in range(frames):
        app.update(1 / 50)
        checksums.append(app.world.checksum())
    return checksums


@game
def nothing(app):
    pass


@game
def default_plugins(app):
    app.add_plugins(DefaultPlugins()).insert_resource(Headless())


@game
def locals_and_timers(app):
    def remember(seen: Local[list[int]], random: ResMut[Random], log: ResMut[Log]):
        seen.append(random.integer(0, 99))
        log.lines.append(sum(seen))

    app.add_systems(Update, remember, run_if=on_timer(0.07)).add_systems(FixedUpdate, remember)


@game
def closures_and_methods(app):
    count, seen, log, dots = 0, [], app.world.resource(Log), app.world.query(Mut[Dot])
    hero = app.world.get(app.world.spawn(Dot()), Dot)

    def write():
        nonlocal count
        count += 1
        seen.append(count)
        hero.x += 1

    def read(world: World):
        log.lines.append((count, len(seen), dots.single().x, world is app.world))

    app.add_systems(Update, write).add_systems(Update, read, after=write)
    app.add_systems(Update, Tally().add, functools.partial(Tally.add, Tally()))


@game
def disabled_systems(app):
    tally, count = Tally(), 0

    def step(log: ResMut[Log]):
        nonlocal count
        log.lines.append(count := count + 1)

    def toggle(world: World):
        if (frame := world.resource(Time).frame) % 3 == 0:
            app.set_enabled([step, tally.add, Counter], frame % 2 == 0)

    app.provide(Tally()).add_systems(Update, step, tally.add, Counter, toggle)


class Counter(System):
    def __init__(self, tally: Tally):
        self.tally = tally

    def start(self, world: World):
        self.dot = world.get(world.spawn(Dot()), Dot)

    def update(self, log: ResMut[Log]):
        self.tally.add(log)
        self.dot.x += 1

    def stop(self, world: World):
        world.resource(Log).lines.clear()


@game
def class_systems(app):
    def meddle(counter: Attached[Counter]):
        counter.tally.count *= 2

    app.provide(Tally()).add_systems(Update, Counter, meddle)


@game
def coroutines(app):
    async def leg(log, steps):
        for step in range(steps):
            log.lines.append(step)
            await wait_frames(2)
        return steps

    async def walk(log, coroutines):
        try:
            for steps in range(1, 99):
                log.lines.append(await coroutines.start(leg(log, steps)))
        finally:
            log.lines.clear()

    def start(log: ResMut[Log], coroutines: Coroutines):
        coroutines.start(walk(log, coroutines))

    app.add_systems(Startup, start)


@game
def events_and_observers(app):
    heard = []

    def send(time: Res[Time], pings: EventWriter[Ping], commands: Commands):
        pings.send(Ping([time.frame]))
        commands.spawn(Dot())

    def read(pings: EventReader[Ping], log: ResMut[Log]):
        for ping in pings:
            ping.frames.append(len(heard))
            log.lines.append(ping.frames)

    app.world.observe(OnAdd[Dot], heard.append)
    app.add_systems(Update, send).add_systems(Update, read, before=send, run_if=on_timer(0.03))


@game
def changes_and_families(app):
    def grow(world: World, random: ResMut[Random]):
        dots = list(world.query(Entity))
        world.spawn(Dot(), Mark([1]), *[ChildOf(dot) for dot in dots[-1:]])
        if dots and random.random() < 0.3:
            world.despawn(dots[random.integer(0, len(dots))])
        for mark in world.query(Mut[Mark]):
            mark.notes.append(len(dots))

    def watch(
        added: Query[Entity, Added[Dot]],
        changed: Query[Entity, Changed[Mark]],
        removed: Removed[Dot],
        log: ResMut[Log],
    ):
        log.lines.append((list(added), list(changed), list(removed)))

    app.add_systems(Update, watch).add_systems(Update, grow, after=watch)


@game
def states(app):
    def turn(state: ResMut[State[Phase]]):
        state.set(Phase(1 - state.current.value))

    app.init_state(Phase.DAY).add_systems(Update, turn, run_if=on_timer(0.05))
    app.add_systems(OnEnter(Phase.NIGHT), Tally().add)
    app.add_systems(Update, Tally().add, run_if=in_state(Phase.DAY))


@compiled
def drift(dots: Query[Mut[Dot]], board: Res[Board]):
    for dot in dots:
        dot.x = dot.x * 0.5 + board.cells[0]


@compiled
def scatter(board: ResMut[Board], commands: Commands):
    board.cells[0] += 1
    commands.spawn(Dot(1.0))


@game
def split_loops(app):
    app.world.spawn_batch(300_000, batch(Dot, x=np.arange(300_000.0)))
    app.insert_resource(Board(np.zeros(2, np.int64))).add_systems(Update, drift, scatter)


@game
def views(app):
    app.insert_resource(Board(np.zeros((2, 3), np.int64))).world.spawn_batch(5, Dot())
    row, (columns,) = app.world.resource(Board).cells[1, ::-1], app.world.query(Mut[Dot]).columns()
    some, (read_only,) = columns.x[1::2], app.world.query(Dot).columns()

    def write(world: World):
        some[:] += 1
        columns.x += 1
        row[0] += read_only.x.sum()

    app.add_systems(Update, write)


@game
def sub_apps(app):
    def extract(main: World, own: World):
        main.resource(Log).lines.append(own.checksum())

    app.add_sub_app("inner", new_app(class_systems), extract)


@game
def constants_of_the_module(app):
    def look(log: ResMut[Log]):
        log.lines.append((held[0] is SWORD, DAMAGE[held[1]]))

    held = [SWORD, AXE]
    app.add_systems(Update, look)


def new_app(plugin):
    app = App(threads=3).insert_resource(Log([])).insert_resource(Random(1))
    return app.add_plugins(plugin)


@pytest.mark.parametrize("age", [0, 1, 4])
@pytest.mark.parametrize("plugin", GAMES, ids=lambda plugin: plugin.__name__)
def test_each_goes_on_whatever_becomes_of_the_others(plugin, age):
    with new_app(plugin) as untouched:
        expected = play(untouched, age + 12)[age:]
    with new_app(plugin) as app:
        play(app, age)
        with copy.deepcopy(app) as first:
            assert play(first, 4) == expected[:4]
            second = copy.deepcopy(first)
        third, before = copy.deepcopy(app), app.world.checksum()
        assert play(app, 12) == expected
    with second, third:
        assert third.world.checksum() == before
        assert play(second, 8) == expected[4:]


@pytest.mark.parametrize("plugin", GAMES, ids=lambda plugin: plugin.__name__)
def test_a_closed_clone_is_freed(plugin):
    with new_app(plugin) as app:
        play(app, 2)
        with copy.deepcopy(app) as clone:
            play(clone, 2)
        clone = weakref.ref(clone)
        gc.collect()
        assert clone() is None


def test_a_clone_takes_new_systems_and_knows_the_old_by_their_originals():
    def count(log: ResMut[Log]):
        log.lines.append(step)

    step, app = 1, new_app(nothing).add_systems(Update, count)
    app.update(0)
    clone = copy.deepcopy(app).add_systems(Update, Tally().add, before=count)
    clone.update(0)
    clone.set_enabled(count, False).update(0)
    app.update(0)
    assert [each.world.resource(Log).lines for each in (app, clone)] == [[1, 1], [1, 1, 1, 2]]


@pytest.mark.parametrize(
    ("create_app", "frames"),
    [
        (breakout.create_app, 70),
        (lambda: boids.create_app(60), 4),
        (platformer.create_app, 40),
        (scene3d.create_app, 2),
    ],
    ids=["breakout", "boids", "platformer", "scene3d"],
)
def test_a_demo_plays_and_draws_the_same(create_app, frames, gpu, monkeypatch):
    monkeypatch.setenv("COVEY_INTERPRET", "1")  # Compiling them takes long.
    with create_app().insert_resource(Headless()) as app:
        for _ in range(3):
            with copy.deepcopy(app) as clone:
                checksums, pixels = play(clone, frames), screenshot(clone).pixels
            assert play(app, frames) == checksums
            assert_same(screenshot(app).pixels, pixels)
