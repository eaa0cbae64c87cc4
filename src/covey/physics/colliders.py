"""The shapes that collide, and the settings that an entity's shapes share."""

from collections.abc import Iterable
from typing import ClassVar, Self

from covey import Component, f32, field, u32
from covey.math import Vec2
from covey.transform import Transform

ALL_LAYERS = 0xFFFFFFFF
_OFFSET = "Where its middle is, in the entity's own space."


class Collider(Component, requires=(Transform,), category="Physics"):
    """How an entity's shapes collide. Each shape brings one, with these defaults.

    With no RigidBody or CharacterController on the entity or above it, the shapes are static.
    """

    _plugin: ClassVar[str] = "PhysicsPlugin"

    friction: f32 = field(default=0.6, range=(0, 2), tooltip="At 0 it is like ice.")
    restitution: f32 = field(default=0.0, range=(0, 1), tooltip="At 1 a bounce loses no speed.")
    layers: u32 = field(default=1, tooltip="The layers that it is in, one bit each.")
    mask: u32 = field(default=ALL_LAYERS, tooltip="The layers that it meets, one bit each.")
    sensor: bool = field(default=False, tooltip="It reports contacts, and stops nothing.")
    one_way: bool = field(default=False, tooltip="It stops only what comes from above.")
    report_contacts: bool = field(default=False, tooltip="Send ContactBegan and ContactEnded.")
    part_of_parent: bool = field(
        default=False, tooltip="Its shapes count as those of its parent's Collider."
    )


class CircleCollider(Component, requires=(Collider,), category="Physics"):
    """A collider in the shape of a disc."""

    radius: f32 = field(default=16.0, range=(0.1, 1000))
    offset: Vec2 = field(default=Vec2(), tooltip=_OFFSET)


class BoxCollider(Component, requires=(Collider,), category="Physics"):
    """A collider in the shape of a rectangle."""

    size: Vec2 = field(default=Vec2(32.0, 32.0), tooltip="Its whole width and height.")
    offset: Vec2 = field(default=Vec2(), tooltip=_OFFSET)


class CapsuleCollider(Component, requires=(Collider,), category="Physics"):
    """A collider in the shape of a rectangle whose two shorter sides are half circles."""

    size: Vec2 = field(default=Vec2(16.0, 32.0), tooltip="Its whole width and height.")
    offset: Vec2 = field(default=Vec2(), tooltip=_OFFSET)


class PolygonCollider(Component, requires=(Collider,), category="Physics"):
    """Any number of polygons, each a tuple of corners in the entity's own space.

    A polygon may be concave and go either way round, but must not cross itself. Bodies do not
    catch on the seams between static ones. To change them, assign the field.
    """

    polygons: tuple[tuple[Vec2, ...], ...] = field(
        native=False,
        default=((Vec2(-16.0, -16.0), Vec2(16.0, -16.0), Vec2(0.0, 16.0)),),
        tooltip="The corners of each polygon.",
    )

    @classmethod
    def from_points(cls, *polygons: Iterable[Vec2 | tuple[float, float]]) -> Self:
        """Make a collider with one polygon for each argument, which gives its corners."""
        return cls(tuple(tuple(Vec2(x, y) for x, y in corners) for corners in polygons))


Shape = CircleCollider | BoxCollider | CapsuleCollider | PolygonCollider
