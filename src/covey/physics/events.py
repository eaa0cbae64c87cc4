"""What a step reports."""

from covey import Entity, Event
from covey.math import Vec2


class ContactBegan(Event):
    """Two colliders have begun to touch.

    `first` is the sensor, or else the one with `report_contacts`, or else the character. Between
    equals it is the lower id. `normal` points from it to `second`.
    """

    first: Entity
    second: Entity
    point: Vec2
    normal: Vec2
    impulse: float
    """How hard they hit: the momentum that passed between them in this step."""


class ContactEnded(Event):
    """Two colliders have parted, or one is gone. They come in the order that ContactBegan had."""

    first: Entity
    second: Entity


class JointBroke(Event):
    """A joint was overloaded or has lost a body, and its component is removed from this entity."""

    entity: Entity
