"""The components that move."""

import enum
import math
from typing import ClassVar

from covey import Component, Entity, f32, field
from covey.math import Vec2
from covey.transform import Transform

_CENTRE = Vec2()
_GRAVITY_SCALE = "How much of the world's gravity acts on it."


class BodyKind(enum.Enum):
    """What moves a RigidBody."""

    DYNAMIC = 0
    """Gravity, forces, contacts and joints."""
    KINEMATIC = 1
    """Its velocity, and writes to its Transform. It pushes dynamic bodies, and nothing stops it."""
    STATIC = 2
    """Nothing."""


class RigidBody(Component, requires=(Transform,), category="Physics"):
    """Makes physics move the entity, with its colliders and those below it.

    Vectors are in the world's axes, and angles go anticlockwise, in radians.
    """

    _plugin: ClassVar[str] = "PhysicsPlugin"

    kind: BodyKind = field(default=BodyKind.DYNAMIC, tooltip="What moves it.")
    velocity: Vec2 = field(default=Vec2(), tooltip="Of its centre of mass, in units a second.")
    angular_velocity: f32 = field(default=0.0, tooltip="In radians a second.")
    mass: f32 = field(default=1.0, range=(0.001, 1000), tooltip="Spread evenly over its shapes.")
    gravity_scale: f32 = field(default=1.0, range=(-10, 10), tooltip=_GRAVITY_SCALE)
    damping: f32 = field(default=0.0, range=(0, 20), tooltip="How fast it loses velocity.")
    angular_damping: f32 = field(default=0.0, range=(0, 20), tooltip="How fast it loses spin.")
    fixed_rotation: bool = field(default=False, tooltip="Nothing turns it.")
    force: Vec2 = field(default=Vec2(), tooltip="Acts during the next step, which clears it.")
    torque: f32 = field(default=0.0, tooltip="Acts during the next step, which clears it.")
    bullet: bool = field(default=False, tooltip="At no speed does it pass through dynamic bodies.")
    can_sleep: bool = field(
        default=True, tooltip="At rest, it costs nothing until it is disturbed."
    )

    _rest: int = 0  # While it sleeps, the digest of all that keeps it at rest.

    @property
    def sleeping(self) -> bool:
        """Whether the last step left the body asleep. Any change to it, or next to it, wakes it."""
        return self._rest != 0

    def apply_impulse(self, impulse: Vec2) -> None:
        """Change the body's velocity by an impulse at its centre of mass."""
        self.velocity += impulse / self.mass

    def apply_force(self, force: Vec2, offset: Vec2 = _CENTRE) -> None:
        """Push the body during the next step, at `offset` from its centre of mass."""
        self.force += force
        self.torque += offset.cross(force)


class CharacterController(Component, requires=(Transform,), category="Physics"):
    """Moves the entity's collider by `velocity`, and slides it along what it meets. Up is +y.

    Each step adds gravity to `velocity`, takes out what was blocked, and fills in the fields from
    `on_ground` to `air_time`. With `top_down`, there is no gravity, and every side is a wall.
    """

    _plugin: ClassVar[str] = "PhysicsPlugin"

    velocity: Vec2 = field(default=Vec2(), tooltip="Relative to the ground that carries it.")
    gravity_scale: f32 = field(default=1.0, range=(0, 10), tooltip=_GRAVITY_SCALE)
    max_slope: f32 = field(
        default=math.radians(50), range=(0, 1.5), tooltip="The steepest ground, in radians."
    )
    step_height: f32 = field(default=4.0, range=(0, 64), tooltip="It walks up and down this much.")
    push_force: f32 = field(default=3000.0, range=(0, 1e5), tooltip="Against dynamic bodies.")
    drop_through: bool = field(default=False, tooltip="Leave a one-way platform. A step clears it.")

    on_ground: bool = field(default=False, tooltip="It stands on something.")
    on_wall: bool = field(default=False, tooltip="A wall stopped it in the last step.")
    on_ceiling: bool = field(default=False, tooltip="A ceiling stopped it in the last step.")
    ground: Entity | None = field(default=None, tooltip="The collider that it stands on.")
    ground_normal: Vec2 = field(default=Vec2(), tooltip="Points out of the ground.")
    ground_velocity: Vec2 = field(default=Vec2(), tooltip="How fast the ground carried it.")
    wall_normal: Vec2 = field(default=Vec2(), tooltip="Points out of the wall.")
    air_time: f32 = field(default=0.0, tooltip="Seconds since it last stood on something.")
    top_down: bool = field(default=False, tooltip="It has no gravity and no floor, only walls.")

    # The body that it stands on, the point on that, and where that point was in the world.
    _carrier: Entity | None = None
    _foothold: Vec2 = Vec2()
    _foothold_in_world: Vec2 = Vec2()
    _drop_left: f32 = 0.0  # How far it has yet to fall before one-way platforms hold it again.
