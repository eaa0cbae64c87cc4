"""The game's data. A unit is a pixel of the art, and the origin is the map's bottom left corner."""

from enum import Enum, auto

from covey import Component, Entity, Event, Resource, Vec2, f32, field

GRAVITY = Vec2(0, -860)
HEARTS = 3
# The physics layers, one bit each. The prefabs give them as numbers.
GROUND, HERO, OTHERS, SENSORS, RAFTS = 1, 2, 4, 8, 16


class Game(Enum):
    PLAYING = auto()
    ENDING = auto()
    FINISHED = auto()


class Act(Enum):
    RUN = auto()
    JUMP = auto()
    DROP = auto()
    PAUSE = auto()
    RESTART = auto()
    SAVE = auto()
    CONTINUE = auto()
    FULL_SCREEN = auto()
    MUTE = auto()


class Progress(Resource):
    hearts: int = HEARTS
    embers: int = 0
    stomps: int = 0
    hurts: int = 0
    seconds: float = 0.0
    camp: Vec2 = Vec2()
    """Where the hero comes back after a fall."""


class Cue(Enum):
    JUMP = auto()
    LAND = auto()
    EMBER = auto()
    STOMP = auto()
    HURT = auto()
    CAMP = auto()
    BLAZE = auto()


class Happened(Event):
    """The rules send it. Effects, sounds and saving each make of it what they like."""

    cue: Cue
    place: Vec2


# A field of the type Entity names another part of the same prefab.


class Hero(Component, category="Emberwood"):
    body: Entity
    """It has the sprite, so that it can be squashed while the collider is not."""
    dust: Entity
    speed: f32 = field(default=112.0, range=(0, 300), tooltip="At a full run.")
    jump_speed: f32 = field(default=325.0, range=(0, 600), tooltip="As it leaves the ground.")
    is_jumping: bool = False
    can_cut_jump: bool = False
    fall_speed: f32 = 0.0
    # These are moments of game time. Unlike a countdown, they need no write in each step.
    wants_jump_until: float = 0.0
    safe_until: float = 0.0


class Beetle(Component, category="Emberwood"):
    speed: f32 = field(default=-24.0, range=(-100, 100), tooltip="Below 0 it walks left.")


class Bat(Component, category="Emberwood"):
    home: Vec2 = Vec2()
    sight: f32 = field(default=64.0, range=(0, 200), tooltip="How far from home it hunts.")


class Enemy(Component, category="Emberwood"):
    """A sensor that hurts, unless the hero lands on it. Then its `body` goes."""

    body: Entity


class Raft(Component, category="Emberwood"):
    home: Vec2 = Vec2()
    trip: Vec2 = field(default=Vec2(), tooltip="From its home to its other stop.")
    seconds: f32 = field(default=6.0, range=(1, 20), tooltip="There and back.")
    phase: f32 = field(default=0.0, range=(0, 1), tooltip="How much of that is done.")


class Ember(Component, category="Emberwood"): ...


class Hazard(Component, category="Emberwood"): ...


class Campfire(Component, category="Emberwood"):
    flame: Entity


class Beacon(Component, category="Emberwood"):
    spark: Entity
    blaze: Entity
    glow: Entity


class Heart(Component, category="Emberwood"):
    number: int = 0


class Hud(Component, category="Emberwood"):
    count: Entity
    notice: Entity
    top_bar: Entity
    bottom_bar: Entity
    banner: Entity
    tally: Entity


class Notice(Resource):
    text: str = ""
    until: float = 0.0
