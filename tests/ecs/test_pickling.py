import enum
import inspect
import pickle
import subprocess
import sys
from typing import Generic, TypeVar

import cloudpickle
import pytest

from covey import Component, Entity, Event, Resource, State, Timer, Vec2, World, field, u8
from covey.assets import Assets, Handle
from covey.input import Actions

GAME = """
import enum
from dataclasses import dataclass
import numpy as np
from covey import *
from covey.scripting import Script, ScriptPlugin
from covey.assets import Handle
from covey.reflect import Descriptor

class Hex:
    def __init__(self, q, r): self.q, self.r = q, r
    def place(self): return Place()

class HexDescriptor(Descriptor):
    cls, dtypes, part_names = Hex, (np.int32, np.int32), ("q", "r")
    def split(self, value): return value.q, value.r
    def join(self, parts): return Hex(*parts)

class Tile(Component):
    at: Hex

class Mood(enum.Enum):
    CALM = "calm"
    WILD = "wild"

@dataclass
class Bag:
    coins: int = 0
    def owner(self): return Ball()

class Place(Component):
    at: Vec2 = Vec2(1, 2)

class Ball(Component, requires=Place, name="Sphere", version=2):
    x: f32 = field(default=0.0, range=(0, 9), was="old")
    mood: Mood = Mood.CALM
    target: Entity | None = None
    picture: Handle | None = None
    timer: Timer = field(default_factory=lambda: Timer(1))
    bag: Bag = field(default_factory=Bag)
    def __post_init__(self): self.x += 1
    def is_first(self): return self == FIRST
    def heavier(self): return Heavy()

class Heavy(Ball, storage="sparse"):
    mood = Mood.WILD
    mass: u8 = 7

FIRST = Ball(2)

class Score(Resource):
    cells: Array[np.int32]
    points: int = 0

class Hit(Event):
    points: int

class Kicker(Script):
    kicks: int = 0
    def update(self, hits: EventWriter[Hit]):
        self.kicks += 1
        hits.send(Hit(self.kicks))

class Judge(System):
    def update(self, hits: EventReader[Hit], score: ResMut[Score], state: State[Mood]):
        score.points += sum(hit.points for hit in hits)
        state.set(Mood.WILD)

def doubled(x):
    return 2 * x
# cell
@compiled
def roll(balls: Query[Mut[Ball]]):
    for ball in balls:
        ball.x = doubled(ball.x)

def make_env():
    app = App().add_plugins(ScriptPlugin()).init_state(Mood.CALM)
    app.add_systems(Update, roll, Judge).insert_resource(Score(np.arange(3)))
    app.world.spawn(FIRST, Kicker(), Tile(Hex(1, 2)))
    return app

def play():
    with make_env() as app:
        for _ in range(3):
            app.update(0.1)
        world = app.world
        ball, place = world.query(Ball, Place).single()
        print(ball, place, ball.heavier(), ball.bag.owner().x, FIRST.is_first())
        assert [each.at.r.tolist() for each in world.query(Tile).columns()] == [[2]]
        print(world.resource(Score), world.resource(State[Mood]), world.checksum())
"""
SEND = """
import cloudpickle, os, subprocess, sys
play()
sys.stdout.flush()
os.environ["COVEY_CACHE_DIR"] = "empty cache"
receive = "import pickle, sys; pickle.load(sys.stdin.buffer)()"
subprocess.run([sys.executable, "-c", receive], input=cloudpickle.dumps(play), check=True)
"""
AS_CELLS = """
import linecache
for number, cell in enumerate({cells!r}):
    name = f"<cell {{number}}>"
    linecache.cache[name] = len(cell), None, cell.splitlines(True), name
    exec(compile(cell, name, "exec"))
"""
PROGRAMS = {
    "script": GAME,
    "postponed annotations": "from __future__ import annotations\n" + GAME,
    "notebook": AS_CELLS.format(cells=GAME.split("# cell\n")),
}


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_game_from_the_main_module_plays_alike_in_a_new_process(tmp_path, program):
    (tmp_path / "main.py").write_text(PROGRAMS[program] + SEND, encoding="utf-8")
    run = subprocess.run([sys.executable, "main.py"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0 and not run.stderr, run.stderr
    lines = run.stdout.splitlines()
    assert lines[:2] == lines[2:]
    assert "Ball(x=24.0" in lines[0] and "mass=7" in lines[0] and "WILD" in lines[1]


class Mode(enum.Enum):
    ON = 1


class Everything(Component):
    mode: Mode
    owner: Entity
    picture: Handle
    at: Vec2
    timer: Timer
    items: list[int]


class Lives(Resource, frozen=True):
    count: u8


class Jump(Event): ...


def test_values_of_importable_classes_survive_plain_pickle(world):
    value = Everything(Mode.ON, Entity(3), Handle._of_path("a.png"), Vec2(1, 2), Timer(2), [1])
    reference = world.get(world.spawn(value), Everything)
    for each in (value, reference, Lives(3), Jump()):
        assert pickle.loads(pickle.dumps(each)) == each


@pytest.mark.parametrize("library", [pickle, cloudpickle])
@pytest.mark.parametrize("cls", [State[Mode], Actions[Mode], Assets[Mode], Lives])
def test_a_class_that_is_made_once_comes_back_as_itself(library, cls):
    assert pickle.loads(library.dumps(cls)) is cls


def test_a_round_trip_in_one_process_leaves_the_class_as_it_was():
    T = TypeVar("T")

    class Box(Component, Generic[T]):
        size: int = 1
        content: list[T] = field(default_factory=list)
        weight: float

    world, schema = World(), Box.__schema__
    entity = world.spawn(Box(weight=2))
    value = pickle.loads(cloudpickle.dumps(Box(3, weight=4)))
    world.insert(entity, value)
    assert (Box.__schema__, world.get(entity, Box)) == (schema, Box(3, weight=4))
    assert str(inspect.signature(Box)) == "(size=1, content=Ellipsis, weight)"
