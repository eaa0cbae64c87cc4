"""A world with every kind of field. formats/version-1.covey is a save of it, and never changes."""

import enum
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from covey import (
    App,
    Array,
    ChildOf,
    Color,
    Commands,
    Component,
    Entity,
    Name,
    Quat,
    Random,
    Resource,
    Timer,
    Update,
    Vec2,
    Vec3,
    f32,
    field,
    i8,
    i16,
    i32,
    u8,
    u16,
    u32,
)
from covey.assets import Handle


class Mood(enum.Enum):
    CALM = "calm"
    CROSS = "cross"


class Layers(enum.Flag):
    GROUND = 1
    AIR = 1 << 40


@dataclass
class Item:
    name: str
    owner: Entity | None = None


class Numbers(Component):
    flag: bool
    tiny: i8
    short: i16
    medium: i32
    whole: int
    byte: u8
    word: u16
    double_word: u32
    single: f32
    double: float


class Values(Component):
    flat: Vec2
    deep: Vec3
    turn: Quat
    color: Color
    timer: Timer
    mood: Mood
    layers: Layers
    friend: Entity
    enemy: Entity | None
    picture: Handle[str]
    sound: Handle[str] | None


class Objects(Component, version=2):
    text: str
    items: list[Item]
    anything: Any
    cache: object = field(default=None, transient=True)


class Stunned(Component, storage="sparse"):
    seconds: f32 = 1.0


class Tag(Component, requires=(Name,)): ...


class Level(Resource):
    heights: Array[np.int16]
    boss: Entity


TYPES = (Numbers, Values, Objects, Stunned, Tag, Level, Mood, Item)
NUMBERS = Numbers(True, -128, -300, -70_000, -(2**63), 255, 65_535, 2**32 - 1, 0.5, -math.inf)
PICTURE = Handle._of_path("art/héro.txt")


def values(friend):
    vectors = Vec2(1, 2), Vec3(3, 4, 5), Quat(0, 0, 1, 0), Color(1, 0.5, 0.25, 1)
    timer = Timer(2.0, repeating=True)
    timer.tick(0.5)
    return Values(*vectors, timer, Mood.CROSS, ~Layers(0), friend, None, PICTURE, None)


def objects(owner):
    anything = {(1, 2): {b"\0\xff"}, "$type": [math.inf, None, Mood.CALM, Vec2(1, 2), PICTURE]}
    return Objects("Grüße 🐦", [Item("sword", owner)], anything)


def rain(commands: Commands):
    commands.spawn(Name("drop"))


def make_app():
    return App(threads=1).init_state(Mood.CALM).add_systems(Update, rain)


def make_world():
    app = make_app()
    world = app.world
    world._keep_births()
    world.despawn(world.spawn())
    hero = world.spawn(Name("hero"), NUMBERS, Stunned(3))
    first, second, dead = world.spawn(Tag()), world.spawn(), world.spawn()
    world.insert(second, ChildOf(hero), values(hero))
    world.insert(first, ChildOf(hero), objects(second))
    world.insert_resource(Level(np.array([[1, 2], [3, 4]]), hero))
    world.insert_resource(Random(seed=5))
    app.update(0.25)
    app.update(0.25)
    world.despawn(dead)
    return world
