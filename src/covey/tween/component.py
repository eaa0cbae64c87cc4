"""A tween as data, which scenes, saves and snapshots can hold."""

import enum
from typing import ClassVar

from covey import Component, Entity, Event
from covey.ecs import fields
from covey.tween.easing import Ease
from covey.tween.values import Value


class Ending(enum.Enum):
    """What becomes of a Tween that is done."""

    KEEP = 0
    REMOVE = 1
    """It is taken off its entity."""
    DESPAWN = 2
    """The entity that has it is despawned."""


class Tween(Component, category="Animation"):
    """Moves one field of a component to a value."""

    _plugin: ClassVar[str] = "TweenPlugin"

    field: str = fields.field(default="Transform.x", tooltip="Such as Sprite.color.a.")
    to: Value = 0.0
    seconds: float = fields.field(default=1.0, range=(0, 10), tooltip="Of one pass.")
    ease: Ease = Ease.QUAD_IN_OUT
    start: Value | None = fields.field(default=None, tooltip="None is the value as it begins.")
    delay: float = fields.field(default=0.0, range=(0, 10), tooltip="Seconds before it begins.")
    passes: int = fields.field(default=1, tooltip="0 goes on for ever.")
    ping_pong: bool = fields.field(default=False, tooltip="Every second pass runs backwards.")
    target: Entity | None = fields.field(default=None, tooltip="None is its own entity.")
    ending: Ending = Ending.KEEP
    paused: bool = False
    elapsed: float = 0.0
    """Seconds so far, the delay included."""
    done: bool = False


class TweenFinished(Event):
    """Sent once, when the Tween of this entity has made its last pass."""

    entity: Entity
