"""A game with every kind of state. formats/version-2.covey is a save of it, so it never changes.

`python -c "from tests.scene.running_game import write; write()"` wrote that file.
"""

import itertools
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from covey import (
    Added,
    App,
    Commands,
    Component,
    Coroutines,
    Entity,
    Event,
    EventReader,
    EventWriter,
    Local,
    Query,
    Random,
    ResMut,
    Startup,
    System,
    Update,
    Vec2,
    World,
    chain,
    on_timer,
    wait_seconds,
    wait_until,
)
from covey.input import InputPlugin, InputQueue, Key, Keyboard
from covey.scene import save
from covey.scripting import Script, ScriptPlugin

FILE = Path(__file__).parent / "formats" / "version-2.covey"
SAVED_AT = 5


@dataclass
class Diary:
    lines: list[str] = field(default_factory=list)


class Room:
    def __init__(self, place):
        self.place, self.doors = place, deque()


class Visitor(Component):
    room: object = None


class Knock(Event):
    times: int


class Cat(Script):
    naps: int = 0

    def start(self, diary: ResMut[Diary]):
        diary.lines.append("the cat wakes")

    def update(self, diary: ResMut[Diary]):
        self.naps += 1
        diary.lines.append(f"nap {self.naps}")


class Clock(System):
    strokes: int = 0

    def update(self, diary: ResMut[Diary], knocks: EventWriter[Knock]):
        self.strokes += 1
        knocks.send(Knock(self.strokes))


async def tour(world, commands, diary):
    hall, cellar = Room(Vec2(0, 0)), Room(Vec2(0, -3))
    hall.doors.append(cellar)
    cellar.doors.append(hall)
    for step, room in enumerate(itertools.islice(itertools.cycle([hall, cellar]), 4)):
        visitor = commands.spawn(Visitor(room))
        await wait_seconds(0.25)
        await wait_until(lambda visitor=visitor: world.is_alive(visitor))
        is_shared = world.get(visitor, Visitor).room is room is room.doors[0].doors[0]
        diary.lines.append(f"{step} {room.place} {is_shared} {world.resource(Random).random()}")


def begin(world: World, commands: Commands, coroutines: Coroutines, diary: ResMut[Diary]):
    commands.spawn(Cat())
    coroutines.start(tour(world, commands, diary))
    world.resource(InputQueue).press(Key.A)


def listen(knocks: EventReader[Knock], heard: Local[list[int]], diary: ResMut[Diary]):
    heard += [each.times for each in knocks]
    diary.lines.append(f"heard {heard}")


def greet(new: Query[Entity, Added[Visitor]], keys: ResMut[Keyboard], diary: ResMut[Diary]):
    diary.lines.append(f"new {list(new)} {keys.held(Key.A)}")


def create_app():
    app = App().add_plugins(InputPlugin(), ScriptPlugin())
    app.insert_resource(Diary()).insert_resource(Random(7))
    app.add_systems(Startup, begin).add_systems(Update, chain(listen, Clock))
    return app.add_systems(Update, greet, run_if=on_timer(0.35))


def play(app, frames):
    for _ in range(frames):
        app.update(0.1)
    return app.world.resource(Diary).lines


def write():
    with create_app() as app:
        play(app, SAVED_AT)
        save(app.world, FILE, summary={"chapter": 1})
