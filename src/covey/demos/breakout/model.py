"""The game's data. The origin is the centre of the court, and y points up."""

from enum import Enum, auto

from covey import Color, Component, Entity, Event, Resource, SystemSet, Vec2, f32

COURT = Vec2(800, 600)
VIEW = Vec2(880, 720)  # The window shows at least this, whatever its size.
LIVES = 3

# In each Update, the systems that change the game come before those that show it.
PLAY, SHOW = SystemSet("play"), SystemSet("show")


class Game(Enum):
    MENU = auto()
    PLAYING = auto()
    PAUSED = auto()
    GAME_OVER = auto()
    WON = auto()


class Act(Enum):
    MOVE = auto()
    SERVE = auto()
    PAUSE = auto()
    SAVE = auto()
    LOAD = auto()
    FULL_SCREEN = auto()
    MUTE = auto()


# Components are the data on entities.


class Position(Component):
    x: f32 = 0.0
    y: f32 = 0.0


class Size(Component):
    width: f32
    height: f32


class Velocity(Component):
    x: f32 = 0.0
    y: f32 = 0.0


class PlayerControlled(Component):
    speed: f32 = 0.0


class Ball(Component):
    held: bool = True
    """Whether it lies on the paddle, waiting to be served."""
    combo: int = 0
    """The bricks that it has broken in a row. Each is worth more than the last."""
    on_fire: bool = False
    """Whether it burns straight through the bricks."""


class Brick(Component):
    color: Color
    armoured: bool = False
    """Armour takes one hit to knock off."""


# The world has one of each resource.


class Score(Resource):
    value: int = 0
    best: int = 0
    lives: int = LIVES
    level: int = 1


# Events carry news. The rules send these, and know nothing of the sparks and sounds that follow.


class Hit(Enum):
    WALL = auto()
    PADDLE = auto()
    ARMOUR = auto()
    BRICK = auto()
    FLOOR = auto()


class Impact(Event):
    hit: Hit
    place: Vec2
    entity: Entity | None = None
    color: Color = Color()
    points: int = 0


class LevelCleared(Event): ...
