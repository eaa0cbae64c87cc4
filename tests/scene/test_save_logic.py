"""A game goes on alike after a restore, a load in mid-game, and a load into a new app."""

import itertools
import subprocess
import sys
import threading
from collections import defaultdict, deque
from dataclasses import dataclass, field
from functools import partial

import pytest

import covey
from covey import (
    Added,
    App,
    Attached,
    Changed,
    Commands,
    Component,
    Coroutines,
    Entity,
    Event,
    EventReader,
    EventWriter,
    First,
    FixedUpdate,
    Last,
    Local,
    Mut,
    OnAdd,
    OnLoad,
    Query,
    Removed,
    Res,
    ResMut,
    Resource,
    Snapshot,
    Startup,
    System,
    Time,
    Timer,
    Update,
    With,
    World,
    any_of,
    chain,
    external,
    on_event,
    on_timer,
    wait_frames,
    wait_seconds,
    wait_until,
)
from covey.scene import ScenePlugin, load, save
from covey.scripting import Script, ScriptPlugin


class Log(Resource):
    lines: list[object] = covey.field(default_factory=list)


class Hp(Component):
    now: int = 0
    timer: Timer = Timer(0.25, repeating=True)


class Held(Component):
    value: object = None


class Hit(Event):
    amounts: list[int]


class Count(Resource):
    n: int = 0


@dataclass
class Purse:
    coins: list[int] = field(default_factory=list)

    def __post_init__(self):
        self.spent = 0


def note(world, *what):
    world.resource(Log).lines.append((world.resource(Time).frame, *what))


GAMES = {}


def game(set_up):
    GAMES[set_up.__name__] = set_up
    return set_up


@game
def locals_and_conditions(app):
    def count(log: ResMut[Log], n: Local[Count], seen: Local[list[int]], purse: Local[Purse]):
        n.n += 1
        seen.append(n.n)
        purse.spent += 2
        log.lines.append((n.n, len(seen), purse.spent))

    app.add_systems(Update, count, run_if=any_of(on_timer(0.25), on_timer(0.4)))
    app.add_systems(FixedUpdate, count, run_if=on_timer(0.3))


@game
def switches(app):
    class Drum(System):
        def update(self, world: World):
            note(world, "drum", self is drums[0])

    def hum(world: World):
        note(world, "hum")

    def conduct(world: World):
        frame = world.resource(Time).frame
        if frame % 4 == 0:
            app.set_enabled([hum, drums[1], choir][frame // 4 % 3], frame % 8 == 0)

    drums, choir = (Drum(), Drum()), covey.SystemSet("choir")
    app.add_systems(Update, chain(hum, *drums), in_set=choir).add_systems(First, conduct)
    app.set_enabled(hum, False)


class Quest:
    def __init__(self):
        self.kills = 0

    def on_hit(self, hit: Hit):
        self.kills += 1

    def __call__(self, world: World):
        self.kills += 1
        note(world, self.kills)


def strike(commands: Commands, quests: Query[Held], log: ResMut[Log]):
    commands.trigger(Hit([]))
    log.lines.append([each.value.kills for each in quests])


@game
def objects_as_systems(app):
    first, second = Quest(), Quest()
    app.add_systems(Update, chain(first, second.__call__)).add_systems(FixedUpdate, first)


@game
def observers_of_the_set_up(app):
    def begin(world: World):
        world.spawn(Held(quest := Quest()))
        world.observe(Hit, quest.on_hit)
        hp, seen = world.get(world.spawn(Hp()), Hp), []

        def on_hit(hit: Hit, log: ResMut[Log]):
            hp.now += 1
            seen.append(hp.now)
            log.lines.append(len(seen))

        world.observe(Hit, on_hit)
        world.observe(Hit, on_hit).close()

    class Tutorial(System):
        def start(self, world: World):
            self.hints = [world.observe(Hit, self.on_hit) for _ in range(3)]

        def on_hit(self, hit: Hit, world: World, n: Local[Count]):
            n.n += 1
            note(world, "hint", n.n)

        def update(self, time: Res[Time]):
            if time.frame % 4 == 0 and self.hints:
                self.hints.pop(0).close()

    app.add_systems(Startup, begin).add_systems(Update, chain(Tutorial, strike))


async def hunt(world, wanted):
    kills = 0

    def on_hit(hit: Hit):
        nonlocal kills
        kills += 1

    def is_over():
        return kills >= wanted

    for _ in range(3):
        with world.observe(Hit, on_hit):
            await wait_until(is_over)
        note(world, "hunted", kills)
        kills = 0
        await wait_frames(2)


@game
def observers_of_coroutines(app):
    def begin(world: World, coroutines: Coroutines):
        coroutines.start(hunt(world, 4))

    app.add_systems(Startup, begin).add_systems(Update, strike)


@game
def events(app):
    def send(hits: EventWriter[Hit], time: Res[Time]):
        hits.send(Hit([time.frame]))

    def read(hits: EventReader[Hit], log: ResMut[Log]):
        log.lines += [each.amounts for each in hits]

    app.add_systems(Update, chain(read, send)).add_systems(FixedUpdate, read)
    app.add_systems(First, read, run_if=[on_timer(0.15), on_event(Hit)])


@game
def changes(app):
    def react(
        new: Query[Entity, Added[Hp]],
        hurt: Query[Entity, Changed[Hp]],
        gone: Removed[Hp],
        log: ResMut[Log],
    ):
        log.lines.append((list(new), list(hurt), list(gone)))

    def churn(commands: Commands, all_: Query[tuple[Entity, Mut[Hp]]], time: Res[Time]):
        commands.spawn(Hp())
        for entity, hp in all_:
            if (entity + time.frame) % 3 == 0:
                hp.now += 1
            if hp.now > 1:
                commands.despawn(entity)

    app.add_systems(Update, chain(react, churn))
    app.world.observe(OnAdd[Hp], partial(lambda world, added: note(world, "added"), app.world))


@game
def class_systems(app):
    class Spawner(System):
        def __init__(self):
            self.ids = itertools.count()
            self.recent = deque(maxlen=3)
            self.by_kind = defaultdict(list)

        def start(self, commands: Commands):
            self.first = commands.spawn(Hp(5))

        def update(self, log: ResMut[Log]):
            self.recent.append(next(self.ids))
            self.by_kind[self.recent[-1] % 2].append(self.first)
            log.lines.append((list(self.recent), len(self.by_kind[0])))

    def watch(spawner: Attached[Spawner], log: ResMut[Log]):
        log.lines.append(sum(spawner.recent))

    app.add_systems(Update, chain(Spawner, watch))


@game
def plain_resources(app):
    def set_up(world: World):
        world.insert_resource(purse := Purse())
        world.spawn(Held()), world.observe(Hit, lambda hit: purse.coins.append(hit.amounts[0]))
        world.query(Held).single().value = purse.coins

    def earn(world: World):
        world.trigger(Hit([world.resource(Time).frame]))
        world.resource(Purse).spent += 1
        note(world, len(world.query(Held).single().value))

    app.add_systems(Startup, set_up).add_systems(Update, earn)


async def blink(hp, times):
    for turn in range(times):
        hp.now += turn
        await wait_seconds(0.15)
    return hp.now


async def cut_scene(world, commands, log, hits, coroutines):
    hero = commands.spawn(Hp(1))
    await wait_frames(1)
    hp, everyone = world.get(hero, Hp), world.query(Entity, Hp | None, where=With[Hp])
    timer, side = hp.timer, coroutines.start(blink(hp, 4), scope=hero)
    try:
        for line, voice in zip(["a", "b", "c"], itertools.cycle("xy")):
            log.lines.append((line, voice, await blink(hp, 2), len(everyone), timer.tick(0.1)))
            hits.send(Hit([hp.now]))
            await wait_until(lambda: world.resource(Time).frame % 3 == 0 and hp.now > 0)
        log.lines.append(await side)
    finally:
        commands.spawn(Hp(-1))


@game
def coroutines(app):
    def begin(
        world: World, c: Coroutines, commands: Commands, log: ResMut[Log], hits: EventWriter[Hit]
    ):
        if world.resource(Time).frame % 8 == 1:
            handle = c.start(cut_scene(world, commands, log, hits, c))
            commands.spawn(Held(handle))
        log.lines.append([each.value.done for each in world.query(Held)])

    app.add_systems(Update, begin)


async def fade(entity, commands, log):
    await wait_seconds(0.35)
    log.lines.append(commands.spawn(Hp(entity)))


@game
def observers_and_one_offs(app):
    def on_hit(hit: Hit, c: Coroutines, commands: Commands, log: ResMut[Log], n: Local[Count]):
        n.n += 1
        c.start(fade(n.n, commands, log))

    def tally(n: Local[Count], log: ResMut[Log]):
        n.n += 1
        log.lines.append(n.n)

    def play(world: World):
        world.observe(Hit, on_hit, world.spawn(Held()))
        for at, entity in enumerate(list(world.query(Entity, where=With[Held]))):
            world.trigger(Hit([]), entity)
            if at == 0 and len(world.query(Held)) > 2:
                world.despawn(entity)
        world.run_system(count_calls)

    app.add_systems(Update, play, tally)


def count_calls(n: Local[Count], log: ResMut[Log]):
    n.n += 1
    log.lines.append(("called", n.n))


class Guard(Script):
    heard: int = 0

    async def start(self, commands: Commands):
        self.observe(Hit, self.hear)
        bonus = [1]
        self.observe(Hit, lambda hit: bonus.append(sum(bonus) + self.heard))
        while True:
            await wait_seconds(0.25)
            commands.spawn(Hp(sum(bonus) % 1000))

    def hear(self, hit):
        self.heard += 1

    def update(self, n: Local[Count]):
        n.n += 1
        self.world.trigger(Hit([n.n]))
        self.enabled = n.n < 14 or self.entity % 2 == 0


@game
def scripts(app):
    def recruit(commands: Commands):
        commands.spawn(Guard())

    app.add_plugins(ScriptPlugin()).add_systems(Update, recruit, run_if=on_timer(0.3))


class Waves(System):
    n = 0

    def start(self, commands: Commands, c: Coroutines):
        commands.spawn(Hp(100))
        c.start(self.count())

    async def count(self):
        while True:
            self.n += 10
            await wait_frames(2)

    def update(self, log: ResMut[Log], time: Res[Time], scenes: ResMut[covey.scene.Scenes]):
        self.n += 1
        log.lines.append(self.n)
        if time.frame == 15:
            scenes.switch(other_level)


def level(scene):
    scene.add_systems(Update, Waves)


def other_level(scene):
    scene.add_systems(Update, count_calls)


@game
def scenes(app):
    app.add_plugins(ScenePlugin(level, other_level))


def make(name):
    app = App(threads=2, fixed_hz=7).insert_resource(Log())
    GAMES[name](app)
    return app


def play(app, frames):
    sums = []
    for _ in range(frames):
        app.update(0.05 + app.world.resource(Time).frame % 3 * 0.04)
        sums.append((app.world.resource(Log).lines[-2:], app.world.checksum()))
    return sums


@pytest.fixture
def file(tmp_path):
    return tmp_path / "game.covey"


@pytest.mark.parametrize("frame", [1, 6, 11])
@pytest.mark.parametrize("name", GAMES)
def test_every_later_frame_is_the_same(name, frame, file, caplog):
    app, fresh = make(name), make(name)
    play(app, frame)
    snapshot = app.world.snapshot()
    save(app.world, file)
    expected = play(app, 14)
    for _ in range(2):
        app.world.restore(snapshot)
        assert play(app, 14) == expected
    for each in (app, fresh):
        load(each.world, file, replace=True)
        loaded = each.world.snapshot()
        assert play(each, 14) == expected
        each.world.restore(loaded)
        assert play(each, 14) == expected
    assert caplog.messages == []


@pytest.mark.parametrize("name", GAMES)
def test_a_snapshot_from_before_the_first_frame_starts_the_game_again(name):
    app = make(name)
    snapshot = app.world.snapshot()
    expected = play(app, 8)
    app.world.restore(snapshot)
    assert play(app, 8) == expected


@pytest.mark.parametrize("name", GAMES)
def test_a_save_that_is_loaded_and_saved_again_without_a_frame_loses_nothing(name, file):
    app = make(name)
    play(app, 6)
    save(app.world, file)
    for between in (make(name).world, World()):
        load(between, file, replace=True)
        save(between, file)
    load((last := make(name)).world, file, replace=True)
    assert play(last, 14) == play(app, 14)


@pytest.mark.parametrize("name", GAMES)
def test_a_game_that_saves_in_last_can_be_loaded_between_frames(name, file):
    def autosave(world: World):
        if world.resource(Time).frame == 6:
            save(world, file)

    app, fresh = (make(name).add_systems(Last, autosave) for _ in range(2))
    play(app, 6)
    load(fresh.world, file, replace=True)
    assert play(fresh, 14) == play(app, 14)


def test_a_new_process_goes_on_with_every_kind_of_game(tmp_path):
    script = tmp_path / "game.py"
    with open(__file__) as source:
        script.write_text(source.read() + RUNNER)
    first, second = (
        subprocess.check_output([sys.executable, script, step], cwd=tmp_path, text=True)
        for step in ("save", "load")
    )
    assert first == second and first.count("\n") == len(GAMES)


RUNNER = """
for name in GAMES:
    app = make(name)
    if sys.argv[1] == "save":
        play(app, 6)
        save(app.world, name + ".covey")
    else:
        load(app.world, name + ".covey", replace=True)
    print(play(app, 14))
"""


def test_commands_that_wait_are_saved(file, mode):
    def order(commands: Commands, all_: Query[Entity, With[Hp]]):
        for entity in all_:
            commands.insert(entity, Hp(7))
        for entity in commands.spawn_batch(2, Hp(2)):
            commands.insert(entity, Hp(3))
        commands.spawn(Hp(1))

    def autosave(world: World):
        if world.resource(Time).frame == 2:
            save(world, file)

    def create():
        app = App().insert_resource(Log()).configure_schedule(Last, apply_commands="end")
        return app.add_systems(Last, chain(mode(order), autosave))

    app, fresh = create(), create()
    play(app, 2)
    load(fresh.world, file, replace=True)
    assert play(fresh, 3) == play(app, 3)


def test_on_load_comes_in_place_of_on_add(file):
    def create(heard):
        app = App()
        for moment in (OnAdd, OnLoad):
            app.world.observe(moment[Hp], heard.append)
        return app

    app, fresh = create([]), create(heard := [])
    entity = app.world.spawn(Hp())
    app.update(0.1)
    save(app.world, file)
    load(fresh.world, file, replace=True)
    fresh.update(0.1)
    assert heard == [OnLoad(entity)]


def test_a_coroutine_whose_code_has_changed_is_named_and_the_others_go_on(tmp_path):
    script = tmp_path / "game.py"
    script.write_text(CHANGING)
    subprocess.check_call([sys.executable, "-B", script, "save"], cwd=tmp_path)
    script.write_text("# A new line.\n" + CHANGING.replace('"door"', '"gate"'))
    command = [sys.executable, "-B", script, "load"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert result.stdout == "bell\n"
    assert "The coroutine door is left out" in result.stderr and "has changed" in result.stderr


CHANGING = """
import sys
from covey import *
from covey.scene import load, save

async def door():
    await wait_frames(3)
    print("door")

async def bell():
    await wait_frames(3)
    print("bell")

def begin(coroutines: Coroutines):
    coroutines.start(door()), coroutines.start(bell())

app = App().add_systems(Startup, begin)
if sys.argv[1] == "save":
    app.update(0)
    save(app.world, "s.covey")
else:
    load(app.world, "s.covey", replace=True)
    for _ in range(5):
        app.update(0)
"""


def test_a_system_keeps_what_could_not_be_stored_and_gets_the_rest(file, caplog):
    @external
    class Radio: ...

    class Network(System):
        def start(self):
            self.lock, self.radio, self.sent = threading.Lock(), Radio(), 0

        def update(self):
            self.sent += 1

    app, fresh = App().add_systems(Update, Network), App().add_systems(Update, network := Network())
    app.update(0), app.update(0)
    save(app.world, file)
    (message,) = caplog.messages
    assert "the system Network, at lock" in message
    load(fresh.world, file, replace=True)
    fresh.update(0)
    assert network.sent == 3 and type(network.radio) is Radio and not network.lock.locked()


def test_a_class_system_can_keep_a_history_of_snapshots():
    class Rewinder(System):
        def __init__(self):
            self.history: list[Snapshot] = []

        def update(self, world: World):
            self.history.append(world.snapshot())

    app = App().add_systems(Last, rewinder := Rewinder())
    for _ in range(4):
        app.update(0)
    for at in (0, 3, 1):
        app.world.restore(rewinder.history[at])
        assert (app.world.resource(Time).frame, len(rewinder.history)) == (at + 1, 4)


def test_a_coroutine_that_saves_goes_on_after_that_call(file):
    async def checkpoint(world):
        await wait_frames(1)
        save(world, file)
        note(world, "saved")
        await wait_frames(2)
        note(world, "went on")

    def begin(world: World, coroutines: Coroutines):
        coroutines.start(checkpoint(world))

    app, fresh = (App().insert_resource(Log()).add_systems(Startup, begin) for _ in range(2))
    play(app, 2)
    load(fresh.world, file, replace=True)
    play(fresh, 5)
    assert [line for _, line in fresh.world.resource(Log).lines] == ["saved", "went on"]


def test_a_class_system_keeps_the_fields_that_it_has_gained_since_the_save(file):
    class Earlier(System):
        n = 0

        def update(self):
            self.n += 1

    class Later(Earlier):
        def __init__(self):
            self.step = 10

        def update(self):
            self.n += self.step
            self.has_run = True

    Later.__name__ = "Earlier"
    app, newer = App().add_systems(Update, Earlier), App().add_systems(Update, later := Later())
    app.update(0), newer.update(0)
    save(app.world, file)
    load(newer.world, file, replace=True)
    assert vars(later) == {"n": 1, "step": 10}


def test_a_system_that_a_tool_has_switched_off_stays_off(file):
    def hum(world: World):
        note(world, "hum")

    app = App().insert_resource(Log()).add_systems(Update, hum)
    play(app, 1)
    snapshot = app.world.snapshot()
    save(app.world, file)
    app.set_enabled(hum, False)
    for go_back in (
        lambda: app.world.restore(snapshot),
        lambda: load(app.world, file, replace=True),
    ):
        go_back()
        play(app, 2)
        assert app.world.resource(Log).lines == [(1, "hum")]
