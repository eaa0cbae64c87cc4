"""Globals, output and `random` follow the linear order, whatever runs on which thread."""

import contextlib
import io
import logging
import random
import threading

import pytest

from covey import App, CompileError, Update, compiled

GAME = """
import logging, random, time
import numpy as np
from covey import *

class A(Component):
    x: float = 0.0
class B(Component):
    x: float = 0.0
class C(Component):
    x: float = 0.0
class Seen(Resource):
    total: float = 0.0
class Summed(Resource):
    total: float = 0.0

class Options:
    volume = 1.0

log = logging.getLogger("outside")

def reset():
    global SPEED, OPTIONS, TABLE, WEIGHTS, TALKS, move
    SPEED, OPTIONS, TABLE, WEIGHTS, TALKS, move = 1.0, Options(), [1], np.ones(3), False, walk
    Options.volume, OPTIONS.zoom = 1.0, 2
    turn(-turn(0))

def walk(x): return x + 1
def sprint(x): return x + 10

def with_closure():
    level = 0
    def turn(by):
        nonlocal level
        level += by
        return level
    def read_closure(seen: ResMut[Seen]):
        seen.total = seen.total * 0.5 + level
    return turn, read_closure

turn, read_closure = with_closure()

def set_numbers():
    global SPEED
    time.sleep(0.001)
    SPEED = random.random()
    turn(1)

def set_objects(clock: Res[Time]):
    global move
    Options.volume += 1
    OPTIONS.zoom += 1
    TABLE.append(len(TABLE))
    WEIGHTS[clock.frame % 3] += 1
    move = sprint if clock.frame % 2 else walk

def set_talks(clock: Res[Time]):
    global TALKS
    TALKS = clock.frame == 2
    print("talks", TALKS, random.gauss())

def sweep_a(rows: Query[Mut[A]]):
    for row in rows:
        row.x = row.x * 0.5 + 1
def sweep_a_again(rows: Query[Mut[A]]):
    for row in rows:
        row.x += SPEED + OPTIONS.zoom
def sweep_b(rows: Query[Mut[B]]):
    for row in rows:
        row.x = move(row.x) * Options.volume + TABLE[-1]
    if TALKS:
        print("swept", random.random())
def read_array(summed: ResMut[Summed]):
    for step in range(30_000):
        summed.total += WEIGHTS[step % 3]
def report(rows: Query[Mut[C]]):
    for row in rows:
        row.x += SPEED
    print("report", SPEED)
def roll(commands: Commands):
    commands.spawn(C(random.gauss(0, SPEED)))
def warn():
    log.warning("roll %d of %d", random.randint(1, 6), len(TABLE))
def is_fast():
    return SPEED > 0.3

INTERPRETED = [set_numbers, set_objects, set_talks]
COMPILED = [sweep_a, sweep_a_again, sweep_b, read_array, report, roll, warn, read_closure]
"""


def play(game, seed, threads, prepare):
    systems = [*game.INTERPRETED, *game.COMPILED]
    chance, output = random.Random(seed), io.StringIO()
    chance.shuffle(systems)
    if seed % 2:  # Neighbours are fused.
        systems = [each for each in systems if each not in game.COMPILED[:3]]
        systems[5:5] = game.COMPILED[:3]
    game.reset()
    random.seed(seed)
    game.log.addHandler(handler := logging.StreamHandler(output))
    with App(threads=threads) as app, contextlib.redirect_stdout(output):
        app.insert_resource(game.Seen()).insert_resource(game.Summed())
        app.world.spawn_batch(33_000, game.A(), game.B())
        for system in systems:
            conditions = [prepare(game.is_fast)] if chance.random() < 0.15 else []
            system = prepare(system) if system in game.COMPILED else system
            app.add_systems(Update, system, run_if=conditions)
        for _ in range(4):
            app.update(1 / 64)
            print(app.world.checksum())
            game.SPEED += 0.125
    game.log.removeHandler(handler)
    return output.getvalue().splitlines(), random.getstate()


def test_any_order_of_systems_gives_the_interpreters_frames(load):
    game = load(GAME)
    for seed in range(12):
        expected = play(game, seed, 1, lambda system: system)
        for threads in (1, 4):
            assert play(game, seed, threads, compiled) == expected, (seed, threads)


def test_a_change_that_cannot_be_compiled_raises_until_it_is_undone(load):
    game = load("""
        from covey import *
        class Total(Resource):
            value: int = 0
        STEP, WANTED = 1, 1
        def choose():
            global STEP
            STEP = WANTED
        @compiled
        def count(total: ResMut[Total]):
            total.value += STEP
    """)
    app = App().insert_resource(game.Total()).add_systems(Update, game.choose, game.count)
    app.update()
    game.WANTED = 1j
    for _ in range(2):
        with pytest.raises(CompileError, match="count"):
            app.update()
    game.STEP = game.WANTED = 1
    app.update()
    assert app.world.resource(game.Total).value == 2


def test_a_system_that_reads_no_variable_runs_beside_an_earlier_interpreted_one(load):
    game = load("""
        import math
        import numpy as np
        from covey import *
        class Flag(Resource):
            raised: Array[np.int64]
        def one(): return math.floor(1.5)
        @compiled
        def signal(flag: ResMut[Flag]):
            flag.raised[0] = one()
    """)
    flag, seen = game.Flag(game.np.zeros(1, int)), []

    def wait():
        for _ in range(2000):
            if view[0] or threading.Event().wait(0.005):
                break
        seen.append(int(view[0]))

    with App(threads=2).insert_resource(flag).add_systems(Update, wait, game.signal) as app:
        view = app.world.resource(game.Flag).raised
        app.update()
    assert seen == [1]


class Tuning(dict):
    def __init__(self):
        self.scale = 2.0

    def __missing__(self, key):
        raise AssertionError(f"{key} is an attribute, and no key.")


TUNING = Tuning()


def test_an_attribute_of_a_subclass_of_dict_is_watched_as_an_attribute(monkeypatch):
    @compiled
    def scale():
        return TUNING.scale

    assert scale() == 2.0
    monkeypatch.setattr(TUNING, "scale", 3.0)
    assert scale() == 3.0
