"""Everyday cut-scenes go on alike after a restore, after a load, and in a clone."""

import contextlib
import copy
import enum
import gc
import inspect
import itertools
import math
import operator
import random
import re
import threading
import warnings
from collections import Counter, OrderedDict, deque
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import pytest

import covey
from covey import (
    AccessError,
    App,
    Component,
    Coroutines,
    Entity,
    Resource,
    ScheduleError,
    Startup,
    Vec2,
    World,
    current_coroutine,
    wait_frames,
    wait_seconds,
    wait_until,
)
from covey.scene import load, save
from covey.scripting import Script, ScriptPlugin


class Log(Resource):
    lines: list[object] = covey.field(default_factory=list)


class Party(Resource):
    hp: dict[str, int] = covey.field(default_factory=lambda: dict.fromkeys("abcde", 9))
    queue: list[str] = covey.field(default_factory=lambda: list("uvwxyz"))


class Actor(Component):
    at: Vec2 = Vec2()
    plan: object = None


class Mood(enum.Enum):
    CALM, ANGRY, SAD = range(3)


class Line(NamedTuple):
    speaker: str
    text: str


class Knock(covey.Event): ...


class Skipped(Exception): ...


@dataclass
class Node:
    text: str
    choices: dict[str, "Node"] = field(default_factory=dict)


@dataclass
class Letterbox:
    log: list

    async def __aenter__(self):
        await say(self.log, "bars in")

    async def __aexit__(self, *details):
        await say(self.log, "bars out")

    def close(self):
        self.log.append("closed")


SCRIPT = [Line("ann", "Hi"), Line("ann", "You?"), Line("bob", "Me"), Line("ann", "Oh")]
PRICES = {"sword": 5, "rope": 1, "lamp": 2}
SCENES = []


def scene(function):
    SCENES.append(function)
    return function


async def say(log, what, frames=1):
    log.append(what)
    await wait_frames(frames)
    return what


async def in_turn(*steps):
    for step in steps:
        await step


@scene
async def poison(world, log, coroutines):
    for hp in (dict.fromkeys("abc", 9), OrderedDict(a=5, b=5), world.resource(Party).hp):
        for (name, points), last in zip(hp.items(), reversed(hp.values()), strict=True):
            hp.update({other: hp[other] - 1 for other in hp})
            await say(log, (name, points, last))


@scene
async def shrinking_lists(world, log, coroutines):
    queue = world.resource(Party).queue
    for name in queue:
        queue.pop()
        await say(log, name)
    for name in reversed(queue):
        await say(log, name)
    queue.clear()
    for wave in (waves := [1]):
        waves += [wave + 1] * (wave < 4)
        await say(log, wave)
    waves.clear()


@scene
async def deques_and_sets(world, log, coroutines):
    turns, left = deque([1, 2, 3, 4]), {"x", "y", "z"}
    for at, turn in enumerate(turns):
        turns[-1] += at
        await say(log, turn)
    names = world.resource(Party).hp.keys()
    for _ in left:
        world.resource(Party).hp.popitem()
        await say(log, len(names))
    for name in left:
        left.remove(name)
        await say(log, len(left), 2)
        break


@scene
async def arrays(world, log, coroutines):
    grid = np.arange(4.0).reshape(2, 2)
    for row in grid:
        grid += 1
        await say(log, row.tolist())
    for cell in grid.flat:
        grid += 1
        await say(log, float(cell))
    for entity in world.spawn_batch(3, Actor()):
        await say(log, world.has(entity, Actor))
        world.despawn(entity)
    for at, (x, y) in zip(np.ndindex(1, 2), np.eye(2), strict=True):
        await say(log, (at, float(x + y)))


@scene
async def patrol(world, log, coroutines):
    guard = world.spawn(Actor())
    for start, end in itertools.pairwise(itertools.cycle([Vec2(0, 0), Vec2(4, 0), Vec2(0, 3)])):
        for part in np.linspace(0, 1, 2):
            world.get(guard, Actor).at = start + (end - start) * part
            await say(log, round(math.hypot(*world.get(guard, Actor).at)))


@scene
async def dialogue(world, log, coroutines):
    for speaker, lines in itertools.groupby(SCRIPT, operator.itemgetter(0)):
        await say(log, speaker)
        for line in lines:
            for shown in itertools.accumulate(line.text):
                await say(log, shown)


@scene
async def moods_and_shop(world, log, coroutines):
    for number, mood in enumerate(Mood, 1):
        await say(log, (number, mood))
    for (item, price), mood in itertools.zip_longest(PRICES.items(), reversed(Mood)):
        await say(log, f"{item}: {price:>3} {mood.name}")
    for text in map(str.upper, filter(None, ["a", "", "b"])):
        await say(log, text)
    for text in map(str, Counter(a=2, b=1).elements()):
        await say(log, text)
    for x, y in itertools.product(range(2), repeat=2):
        await say(log, (x, y))


@scene
async def tree(world, log, coroutines):
    dice, node = random.Random(3), Node("hello")
    node.choices = {"ask": Node("what", {"back": node}), "stay": node}
    while True:
        await say(log, node.text)
        match await say(log, dice.choice(sorted(node.choices))):
            case "stay":
                await wait_seconds(dice.random() / 10)
            case choice:
                node = node.choices[choice]


@scene
async def managers(world, log, coroutines):
    with contextlib.suppress(KeyError, Skipped, ScheduleError), contextlib.nullcontext(3) as n:
        await say(log, "before", n)
        raise Skipped
    with contextlib.closing(box := Letterbox(log)):
        async with box:
            await say(log, "inside", 2)


@scene
async def steps(world, log, coroutines):
    planned = [say(log, "a"), "text", say(log, "b", 2), in_turn(say(log, "c"), wait_frames(2))]
    last = planned[-1]
    for step in planned:
        log.append((inspect.iscoroutine(step), step is last))
        await (step if inspect.isawaitable(step) else say(log, step))
    with contextlib.suppress(RuntimeError):
        await last


@scene
async def planned_in_fields(world, log, coroutines):
    count = 0

    async def counted():
        nonlocal count
        count += 1
        await say(log, count)

    one = world.spawn(Actor(plan=counted()))
    many = world.spawn(Actor(plan=[say(log, "x"), counted(), counted()]))
    await wait_frames(2)
    await world.get(one, Actor).plan
    while plan := world.get(many, Actor).plan:
        await coroutines.start(plan.pop())
    log.append(count)


@scene
async def race(world, log, coroutines):
    pending = {name: say(log, name, at + 2) for at, name in enumerate("abc")}
    await wait_frames(2)
    runners = [coroutines.start(each) for each in pending.values()]
    await wait_until(lambda: any(each.done for each in runners))
    runners[-1].cancel()
    for each in runners:
        log.append(await each)


@scene
async def callbacks(world, log, coroutines):
    actions = deque([partial(say, log, "p"), lambda: say(log, "l", 2), partial(wait_seconds, 0.1)])
    lines = iter(SCRIPT)
    current_coroutine().cancel_if(lambda: len(log) > 9)
    while line := next(lines, None):
        actions.rotate()
        await actions[0]()
        await say(log, line._replace(text=line.text * 2))


@scene
async def fade_at_the_end(world, log, coroutines):
    try:
        for name in ("a", "b"):
            world.spawn(Actor(plan=name))
        for entity, actor in list(world.query(Entity, Actor)):
            await say(log, actor.plan, 2)
            world.despawn(entity)
    finally:
        await say(log, "fade", 3)


def create(function):
    def begin(world: World, coroutines: Coroutines):
        coroutines.start(function(world, world.resource(Log).lines, coroutines))

    return App().insert_resource(Log()).insert_resource(Party()).add_systems(Startup, begin)


def play(app, frames):
    seen = []
    for _ in range(frames):
        app.update(0.05)
        seen.append((list(app.world.resource(Log).lines), app.world.checksum()))
    return seen


@pytest.fixture
def file(tmp_path):
    return tmp_path / "game.covey"


@pytest.mark.parametrize("function", SCENES)
def test_a_scene_goes_on_alike_from_every_frame(function, file, caplog):
    gc.collect()
    with warnings.catch_warnings(record=True, action="always") as heard:
        expected = play(create(function), 20)
        for frame in range(1, 16):
            play(app := create(function), frame)
            snapshot, clone, fresh = app.world.snapshot(), copy.deepcopy(app), create(function)
            save(app.world, file)
            load(fresh.world, file, replace=True)
            assert play(app, 1) == expected[frame : frame + 1]
            for _ in range(2):
                app.world.restore(snapshot)
                assert play(app, 20 - frame) == expected[frame:]
            load(app.world, file, replace=True)
            for each in (clone, fresh, app):
                assert play(each, 20 - frame) == expected[frame:]
        del app, snapshot, clone, fresh, each
        gc.collect()
    assert (caplog.messages, [str(each.message) for each in heard]) == ([], [])


@pytest.mark.parametrize("function", [steps, planned_in_fields, race])
@pytest.mark.parametrize("is_load", [False, True])
def test_python_does_not_warn_of_the_coroutines_that_are_replaced(function, is_load, file):
    app = create(function)
    snapshot = app.world.snapshot()
    with warnings.catch_warnings(record=True, action="always") as heard:
        filters = list(warnings.filters)
        play(app, 1)
        save(app.world, file)
        load(app.world, file, replace=True) if is_load else app.world.restore(snapshot)
        del app, snapshot
        gc.collect()
        assert warnings.filters == filters
    assert heard == []


def test_a_clone_can_be_dropped_before_its_coroutines_have_begun():
    def begin(coroutines: Coroutines):
        coroutines.start(wait_frames())

    with App() as app, warnings.catch_warnings(record=True, action="always") as heard:
        app.world.run_system(begin)
        copy.deepcopy(app)
        gc.collect()
    assert heard == []


async def fading(heard):
    try:
        try:
            await wait_frames(9)
        finally:
            heard("fading")
            await wait_frames(2)
            heard("faded")
    finally:
        heard("outer")


class Fader(Script):
    async def start(self):
        await fading(print)


@pytest.mark.parametrize("is_load", [False, True])
@pytest.mark.parametrize("is_script", [False, True])
def test_the_finally_of_a_replaced_coroutine_ends_at_its_wait(is_script, is_load, file, capsys):
    def begin(coroutines: Coroutines):
        coroutines.start(fading(print))

    with App().add_plugins(ScriptPlugin()) as app:
        app.update(0)
        snapshot = app.world.snapshot()
        save(app.world, file)
        app.world.spawn(Fader()) if is_script else app.world.run_system(begin)
        app.update(0), app.update(0)
        load(app.world, file, replace=True) if is_load else app.world.restore(snapshot)
        app.update(0)
    assert capsys.readouterr().out == "fading\nouter\n"


def test_a_coroutine_that_loads_may_have_a_finally_that_waits(file):
    async def retry(world, log, coroutines):
        try:
            load(world, file, replace=True)
            await wait_frames()
        finally:
            await wait_frames()

    save(App().insert_resource(Log(["saved"])).world, file)
    assert play(create(retry), 1)[-1][0] == ["saved"]


@contextlib.contextmanager
def paused():
    yield


async def ticks():
    yield 1


async def in_generated_manager(world, log, coroutines):
    with paused():
        await wait_frames(5)


async def in_stack(world, log, coroutines):
    with contextlib.ExitStack():
        await wait_frames(5)


async def over_generator(world, log, coroutines):
    for _ in enumerate(line for line in SCRIPT):
        await wait_frames(5)


async def over_matches(world, log, coroutines):
    for _ in map(operator.itemgetter(0), re.finditer(".", "abc")):
        await wait_frames(5)


async def over_events(world, log, coroutines):
    def read(knocks: covey.EventReader[Knock]):
        return knocks

    knocks = world.run_system(read)
    world.send(Knock())
    for _ in knocks:
        await wait_frames(5)


async def over_async_generator(world, log, coroutines):
    async for _ in ticks():
        await wait_frames(5)


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (in_generated_manager, "`with` of paused, which is made of a generator. Use `try`"),
        (in_stack, "`with` of an ExitStack. Use `try`"),
        (over_generator, "loop over the generator <genexpr>. Loop over a list"),
        (over_matches, "loop over the result of finditer. Loop over a list"),
        (over_events, "Loop over a list"),
        (over_async_generator, "async generator. Use a list"),
    ],
)
def test_what_cannot_be_stored_is_named_with_advice(function, advice, file, caplog):
    with create(function) as app:
        play(app, 2)
        with pytest.raises(AccessError, match=advice):
            copy.deepcopy(app)
        save(app.world, file)
        app.world.restore(app.world.snapshot())
    assert [advice in each for each in caplog.messages] == [True, True]


def test_a_coroutine_whose_loop_has_lost_a_part_is_left_out(file, caplog):
    async def locking(world, log, coroutines):
        for _ in enumerate(itertools.repeat(threading.Lock())):
            await say(log, "turn")

    play(app := create(locking), 1)
    save(app.world, file)
    load(app.world, file, replace=True)
    assert play(app, 2)[-1][0] == ["turn"]
    saving, loading = caplog.messages
    assert "`del` the variable" in saving and "The coroutine locking is left out" in loading
