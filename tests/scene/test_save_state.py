"""The state of systems reaches its own owner after a load, also in a game that has changed."""

import enum
import sys
import types
from functools import partial

import numpy as np
import pytest

from covey import (
    AccessError,
    App,
    Changed,
    Commands,
    Component,
    Coroutines,
    Entity,
    Event,
    EventReader,
    EventWriter,
    Last,
    Local,
    Name,
    OnAdd,
    OnEnter,
    PreUpdate,
    Random,
    Removed,
    Res,
    ResMut,
    Resource,
    SceneError,
    Startup,
    System,
    Time,
    Update,
    World,
    chain,
    field,
    on_timer,
    wait_frames,
)
from covey.scene import ScenePlugin, Scenes, load, read_header, save
from tests.scene import every_field


class Log(Resource):
    lines: list[object] = field(default_factory=list)


class Count(Resource):
    n: int = 0


class Box(Component):
    held: object = None


class Hp(Component):
    now: int = 9


class Ping(Event): ...


@pytest.fixture
def file(tmp_path):
    return tmp_path / "game.covey"


def new_app():
    return App().insert_resource(Log())


def play(app, frames):
    for _ in range(frames):
        app.update(0.1)
    return app.world.resource(Log).lines[:]


def goes_on_alike(make, file, before=3, after=5):
    """The log, which is the same after a load into the running app and into a new one."""
    app = make()
    play(app, before)
    save(app.world, file)
    expected = play(app, after), app.world.checksum()
    for each in (app, make()):
        load(each.world, file, replace=True)
        assert (play(each, after), each.world.checksum()) == expected
    return expected[0]


def running(coroutine):
    def begin(world: World, coroutines: Coroutines):
        coroutines.start(coroutine(world, world.resource(Log).lines))

    return lambda: new_app().add_systems(Startup, begin)


# Classes that share a name.

NAMESAKES = """
from covey import Component, Event, Resource
class Hit(Event): n: int = 0
class Mark(Component): n: int = 0
class Tally(Resource): n: int = 0
"""


@pytest.fixture
def twins(monkeypatch):
    modules = [types.ModuleType(name) for name in ("melee", "archery")]
    for each in modules:
        monkeypatch.setitem(sys.modules, each.__name__, each)
        exec(NAMESAKES, vars(each))
    return modules


def test_classes_of_one_name_keep_their_own_data(twins, file):
    a, b = twins

    def act(world: World, one: Local[a.Tally], two: Local[b.Tally]):
        one.n, two.n = one.n + 1, two.n + 10
        for module, n in ((a, one.n), (b, two.n)):
            world.send(module.Hit(n))
            world.despawn(world.spawn(module.Mark()))
            world.spawn(Box([module.Hit(n), module.Mark(n), module.Tally(n)]))
        held = [type(each).__module__ for box in world.query(Box) for each in box.held]
        world.resource(Log).lines.append(held)

    def hear(
        log: ResMut[Log],
        one: EventReader[a.Hit],
        two: EventReader[b.Hit],
        first: Removed[a.Mark],
        second: Removed[b.Mark],
    ):
        log.lines.append([[e.n for e in one], [e.n for e in two], list(first), list(second)])

    log = goes_on_alike(lambda: new_app().add_systems(Update, chain(hear, act)), file)
    assert log[6][:2] == [[3], [30]]


# Versions.


def versioned(version):
    def migrate(fields, version):
        return {"cents": fields["coins"] * 100}

    line = {"version": version}
    body = {"__annotations__": {"coins": int}, "coins": 0}
    if version > 1:
        body = {"__annotations__": {"cents": int}, "cents": 0, "migrate": staticmethod(migrate)}
    names = {"Loot": Component, "Purse": Resource, "Paid": Event}
    return [type(base)(name, (base,), dict(body), **line) for name, base in names.items()]


async def carry(loot, log):
    await wait_frames(2)
    log.append(("coroutine", loot.cents))


def shop(version, file):
    Loot, Purse, Paid = kinds = versioned(version)

    def begin(world: World, coroutines: Coroutines):
        world.spawn(Box({"bag": [shared := Loot(1), shared]}))
        coroutines.start(carry(Loot(2), world.resource(Log).lines))

    def earn(purse: Local[Purse], paid: EventReader[Paid], commands: Commands, log: ResMut[Log]):
        if version == 1:
            purse.coins = 3
            commands.spawn(Loot(5))
        else:
            log.lines.append((purse.cents, [each.cents for each in paid]))

    def autosave(world: World):
        if version == 1:
            world.send(Paid(4))
            save(world, file)

    app = new_app().add_systems(Startup, begin).configure_schedule(Last, apply_commands="end")
    return app.add_systems(Last, chain(earn, autosave)), kinds


def test_every_saved_record_is_migrated_once(file):
    play(shop(1, file)[0], 1)
    for _ in range(2):
        app, kinds = shop(2, file)
        load(app.world, file, kinds, replace=True)
        save(app.world, file)
        assert play(app, 2) == [(300, [400]), ("coroutine", 200), (300, [])]
        first, second = app.world.query(Box).single().held["bag"]
        assert first is second and first.cents == 100
        assert app.world.query(kinds[0]).single().cents == 500


def test_a_record_in_a_field_is_refused_if_it_is_of_a_newer_version(file):
    (world := World()).spawn(Box(versioned(2)[0]()))
    save(world, file)
    with pytest.raises(SceneError, match=r"Box.held.*Loot.*of version 2"):
        load(World(), file, [Box, versioned(1)[0]])


def test_migrate_gets_the_same_data_from_a_field_as_from_a_column(file):
    given = []

    class Values(Component, version=2):
        @staticmethod
        def migrate(fields, version):
            given.append(fields)
            return {}

    world = World()
    world.spawn(value := every_field.values(world.spawn()), Box(value))
    save(world, file)
    load(World(), file, [Box, Values])
    assert len(given) == 2 and given[0] == given[1]


def test_a_record_that_migrate_makes_is_not_migrated_again(file):
    Loot = versioned(2)[0]

    class Chest(Component, name="Box", version=2):
        held: object = None

        @staticmethod
        def migrate(fields, version):
            return {"held": [Loot(7), fields["held"]]}

    (world := World()).spawn(Box(versioned(1)[0](1)))
    save(world, file)
    load(world := World(), file, [Chest, Loot])
    assert [each.cents for each in world.query(Chest).single().held] == [7, 100]


# Renamed systems and parameters.


def reopened(file, earlier, later):
    app, newer = (new_app().add_systems(Update, *systems) for systems in (earlier, later))
    play(app, 3)
    save(app.world, file)
    load(newer.world, file, replace=True)
    return play(newer, 2)


async def toll(log):
    await wait_frames(3)
    log.lines.append("bell")


def test_renamed_parameters_pair_up_by_type(file, caplog):
    def ring(pings: EventWriter[Ping]):
        pings.send(Ping())

    def work(n: Local[Count], pings: EventReader[Ping], log: ResMut[Log], tasks: Coroutines):
        n.n += len(list(pings))
        if n.n == 1:
            tasks.start(toll(log))

    earlier = work

    def work(jobs: Coroutines, heard: EventReader[Ping], total: Local[Count], log: ResMut[Log]):
        total.n += len(list(heard))
        log.lines.append(total.n)

    assert reopened(file, [chain(ring, earlier)], [chain(ring, work)]) == [4, "bell", 5]
    assert not caplog.messages


def test_state_that_nothing_takes_is_named(file, caplog):
    class Waves(System):
        def update(self):
            self.wave = 3

    def gone(count: Local[Count]): ...

    def work(left: Local[Count], right: Local[Count], seen: Local[list[int]]):
        left.n, right.n, seen[:] = 1, 2, [3]

    earlier = work

    def work(one: Local[Count], two: Local[Count], seen: Local[set[int]], log: ResMut[Log]):
        log.lines.append((one.n, two.n, len(seen)))

    assert reopened(file, [Waves, gone, earlier], [work]) == [(0, 0, 0)] * 2
    subjects = ["count in gone", "left in work", "right in work", "seen in work", "system Waves"]
    assert len(caplog.messages) == 5
    assert all(each in line for each, line in zip(subjects, caplog.messages, strict=True))


def test_a_system_with_nothing_to_lose_goes_without_a_word(file, caplog):
    class Radio: ...

    class Idle(System):
        def __init__(self, radio: Radio):
            self.radio, self.target = radio, None

        def update(self, pings: EventReader[Ping], commands: Commands, buffer: Local[list[int]]):
            commands.spawn()

    app = new_app().provide(Radio()).add_systems(Update, Idle, run_if=on_timer(0.1))
    play(app, 3)
    save(app.world, file)
    load((newer := new_app()).world, file, replace=True)
    play(newer, 1)
    assert not caplog.messages


# What has first run since the save.


def open_chest(count: Local[Count], dice: Local[list[int]], log: ResMut[Log]):
    count.n += 1
    dice.append(count.n)
    log.lines.append((count.n, len(dice)))


def count_pings(ping: Ping, count: Local[Count], clock: Local[Time], log: ResMut[Log]):
    count.n += 1
    clock.scale *= 2
    log.lines.append((count.n, clock.scale))


def test_a_load_resets_what_has_first_run_since_the_save(file):
    app = new_app()
    play(app, 1)
    save(app.world, file)
    app.world.observe(Ping, count_pings)
    for _ in range(2):
        app.world.run_system(open_chest)
        app.world.trigger(Ping())
        assert play(app, 1) == [(1, 1), (1, 2.0)]
        load(app.world, file, replace=True)


def add(step, count: Local[Count], log: ResMut[Log]):
    count.n += step
    log.lines.append(count.n)


add_ten = partial(add, 10)


def test_a_one_off_that_is_a_closure_or_a_partial_keeps_its_state(file):
    def make(step=2):
        def helper(count: Local[Count], log: ResMut[Log]):
            add(step, count, log)

        def run_both(world: World):
            world.run_system(helper)
            world.run_system(add_ten)

        return new_app().add_systems(Update, run_both)

    assert goes_on_alike(make, file, before=1, after=1) == [2, 10, 4, 20]


# A scene that a restore has brought back.


class Waves(System):
    def start(self, coroutines: Coroutines, log: ResMut[Log]):
        self.wave = 0
        coroutines.start(toll(log))

    def update(self, world: World):
        self.wave += 1
        world.resource(Log).lines.append(("wave", self.wave))
        world.trigger(Ping())


def drop(commands: Commands, count: Local[Count]):
    count.n += 1
    commands.spawn(Hp(count.n))


class Drummer:
    beats = 0

    def beat(self, log: ResMut[Log]):
        self.beats += 1
        log.lines.append(("beat", self.beats))


def level(scene):
    scene.add_systems(Update, Drummer().beat)
    scene.add_systems(Update, Waves).add_systems(Last, Waves).observe(Ping, count_pings)
    scene.add_systems(Update, open_chest, drop, run_if=on_timer(0.15))


def game_over(scene): ...


@pytest.mark.parametrize("is_in_frame", [False, True])
def test_a_save_right_after_a_restore_has_the_state_of_the_scene(file, is_in_frame, caplog):
    def make():
        app = new_app().add_plugins(ScenePlugin(level, game_over)).add_systems(Update, drop)
        return app.add_systems(Last, obey, order=1)

    def obey(world: World):
        if orders:
            orders.pop()(world)

    def go_back(world):
        world.restore(checkpoint)
        save(world, file)

    orders = []
    app = make()
    play(app, 2)
    checkpoint = app.world.snapshot()
    expected = play(app, 4), app.world.checksum()
    app.world.resource(Scenes).switch(game_over)
    play(app, 2)
    if is_in_frame:
        orders.append(go_back)
        play(app, 1)
    else:
        go_back(app.world)
    load((newer := make()).world, file, replace=True)
    for each in (app, newer):
        assert (play(each, 4), each.world.checksum()) == expected
    app.world.restore(checkpoint)
    assert (play(app, 4), app.world.checksum()) == expected
    assert "bell" in expected[0] and not caplog.messages


# What coroutines and fields hold.


async def watch(world, log):
    first, _ = world.spawn_batch(2, Hp())
    hurt = also_hurt = world.query(Hp, where=Changed[Hp])
    while True:
        log.append((len(list(hurt)), len(list(also_hurt))))
        if len(log) % 3 == 0:
            world.get(first, Hp).now -= 1
        await wait_frames()


def test_a_query_in_a_coroutine_keeps_what_it_has_seen(file):
    assert goes_on_alike(running(watch), file)[:5] == [(2, 0), (0, 0), (0, 0), (1, 0), (0, 0)]


def test_a_query_in_a_field_keeps_what_it_has_seen(file):
    world = World()
    first, _ = world.spawn_batch(2, Hp())
    box = world.spawn(Box(hurt := world.query(Entity, where=Changed[Hp])))
    list(hurt)
    world.get(first, Hp).now = 1
    save(world, file)
    load(later := World(), file, [Box, Hp])
    assert list(later.get(box, Box).held) == [first]


async def outlast(world, log):
    world.insert_resource(Count(1))
    count = world.resource(Count)
    await wait_frames(4)
    count.n += 1
    log.append(world.resource(Count).n)
    world.insert_resource(Count(100))
    await wait_frames()
    log.append(count.n)


def test_a_coroutine_keeps_a_resource_that_is_replaced(file):
    assert goes_on_alike(running(outlast), file) == [2, 2]


# A save before the first frame.


class Stage(enum.Enum):
    CAVE = 1


class Weather(enum.Enum):
    RAIN = 1


@pytest.mark.parametrize("when", [Startup, OnEnter(Stage.CAVE), OnEnter(Weather.RAIN)], ids=repr)
def test_an_autosave_before_the_first_frame_doubles_nothing(file, when):
    def spawner(name):
        def spawn(commands: Commands, runs: Local[Count], random: ResMut[Random]):
            runs.n += 1
            commands.spawn(Name(name), Hp(runs.n + random.integer(0, 1000)))

        return spawn

    def autosave(world: World):
        save(world, file)

    def make():
        app = new_app().insert_resource(Random(1)).init_state(Stage.CAVE).init_state(Weather.RAIN)
        for label in (Startup, OnEnter(Stage.CAVE), OnEnter(Weather.RAIN)):
            app.add_systems(label, spawner(repr(label)))
        return app.add_systems(when, autosave, order=1).add_systems(Update, open_chest)

    app = make()
    expected = play(app, 3), app.world.checksum()
    written = file.read_bytes()
    for each in (app, make()):
        load(each.world, file, replace=True)
        assert (play(each, 3), each.world.checksum()) == expected
        assert len(each.world) == 3 and file.read_bytes() == written
    for between in (make().world, World()):
        load(between, file, [Hp, Log, Stage, Weather], replace=True)
        save(between, file)
    load((last := make()).world, file, replace=True)
    assert (play(last, 3), last.world.checksum()) == expected


def test_a_summary_takes_numpy_scalars_as_numbers(file):
    summary = {"hp": np.int64(3), np.uint8(1): [np.float32(0.5), np.bool(True)]}
    save(World(), file, summary=summary)
    assert read_header(file).summary == {"hp": 3, 1: [0.5, True]}


# Loading from an observer.


@pytest.mark.parametrize("way", ["load", "restore"])
def test_the_command_of_a_button_s_observer_can_replace_the_world(file, way):
    def go_back(world):
        load(world, file, replace=True) if way == "load" else world.restore(checkpoint)
        world.resource(Log).lines.append("back")

    def on_click(click: Ping, commands: Commands):
        commands.run(go_back)
        commands.spawn(Hp())

    def click(commands: Commands, time: Res[Time]):
        if buttons:
            commands.trigger(Ping(), buttons.pop())

    buttons = []
    app = new_app().add_systems(PreUpdate, click).add_systems(Update, open_chest)
    play(app, 1)
    save(app.world, file)
    checkpoint = app.world.snapshot()
    play(app, 3)
    buttons.append(app.world.spawn(Name("Load")))
    app.world.observe(Ping, on_click, buttons[0])
    assert play(app, 2) == [(1, 1), "back", (2, 2), (3, 3)]
    assert len(app.world) == 0


def test_an_observer_that_cannot_replace_the_world_is_told_a_way(file):
    def on_add(event: OnAdd[Hp], commands: Commands):
        commands.run(lambda world: load(world, file, replace=True))

    save(world := World(), file)
    world.observe(Ping, lambda ping: load(world, file, replace=True))
    world.observe(OnAdd[Hp], on_add)
    with pytest.raises(AccessError, match=r"commands\.run"):
        world.trigger(Ping())
    with pytest.raises(AccessError, match="Send an event"):
        world.spawn(Hp())
    assert (len(world), world.epoch) == (1, 0)
