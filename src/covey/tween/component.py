"""A tween as data, which scenes, saves and snapshots can hold."""

import enum
from typing import ClassVar

import covey
from covey import Component, Entity, Event
from covey.tween.easing import Ease
from covey.tween.values import Value


class Ending(enum.Enum):
    """An Ending says what becomes of a Tween that is done."""

    KEEP = 0
    REMOVE = 1
    """It is taken off its entity."""
    DESPAWN = 2
    """The entity that has it is despawned."""


class Tween(Component, category="Animation"):
    """A Tween moves one field of a component to a value."""

    _plugin: ClassVar[str] = "TweenPlugin"

    field: str = covey.field(default="Transform.x", tooltip="Such as Sprite.color.a.")
    to: Value = 0.0
    seconds: float = covey.field(default=1.0, range=(0, 10), tooltip="Of one pass.")
    ease: Ease = Ease.QUAD_IN_OUT
    start: Value | None = covey.field(default=None, tooltip="None is the value as it begins.")
    delay: float = covey.field(default=0.0, range=(0, 10), tooltip="Seconds before it begins.")
    passes: int = covey.field(default=1, tooltip="0 goes on for ever.")
    ping_pong: bool = covey.field(default=False, tooltip="Every second pass runs backwards.")
    target: Entity | None = covey.field(default=None, tooltip="None is its own entity.")
    ending: Ending = Ending.KEEP
    paused: bool = False
    elapsed: float = 0.0
    """Seconds so far, the delay included."""
    done: bool = False


class TweenFinished(Event):
    """This event is sent once, when the Tween of this entity has made its last pass."""

    entity: Entity
