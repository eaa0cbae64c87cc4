"""Joints. Each is a component that names two bodies, and can be on any entity."""

import math
from typing import ClassVar

from covey import Component, Entity, f32, field
from covey.math import Vec2

_ANGLE = "The second body's angle less the first's, in radians."


class Joint(Component):
    """The fields that all joints have."""

    _plugin: ClassVar[str] = "PhysicsPlugin"

    first: Entity | None = field(default=None, tooltip="A body. With none, it is the world.")
    second: Entity | None = field(default=None, tooltip="A body. With none, it is the world.")
    first_anchor: Vec2 = field(default=Vec2(), tooltip="In the first body's space, unscaled.")
    second_anchor: Vec2 = field(default=Vec2(), tooltip="In the second body's space, unscaled.")
    collide: bool = field(default=False, tooltip="The two bodies still collide with each other.")
    break_force: f32 = field(default=math.inf, tooltip="A greater pull on the anchors breaks it.")


class HingeJoint(Joint, category="Physics"):
    """Keeps the anchors together, and lets the bodies turn."""

    min_angle: f32 = field(default=-math.inf, range=(-math.pi, math.pi), tooltip=_ANGLE)
    max_angle: f32 = field(default=math.inf, range=(-math.pi, math.pi), tooltip=_ANGLE)
    motor_speed: f32 = field(default=0.0, tooltip="How fast the motor turns the second body.")
    motor_torque: f32 = field(default=0.0, tooltip="The most that the motor gives. 0 is no motor.")


class WeldJoint(Joint, category="Physics"):
    """Keeps the anchors together, and the bodies at one angle."""

    angle: f32 = field(default=0.0, range=(-math.pi, math.pi), tooltip=_ANGLE)


class SliderJoint(Joint, category="Physics"):
    """Keeps the second anchor on a rail that starts at the first, and the bodies at one angle."""

    travel: Vec2 = field(default=Vec2(100.0, 0.0), tooltip="The rail, in the first body's space.")
    angle: f32 = field(default=0.0, range=(-math.pi, math.pi), tooltip=_ANGLE)


class DistanceJoint(Joint, category="Physics"):
    """A rope between the anchors, or a rod if the two lengths are equal."""

    min_length: f32 = field(default=0.0, range=(0, 1000))
    max_length: f32 = field(default=100.0, range=(0, 1000))


class SpringJoint(Joint, category="Physics"):
    """A damped spring between the anchors."""

    length: f32 = field(default=100.0, range=(0, 1000), tooltip="At rest.")
    stiffness: f32 = field(default=100.0, range=(0, 3000), tooltip="Force per unit of stretch.")
    damping: f32 = field(default=1.0, range=(0, 100), tooltip="Force per unit of speed.")


JOINTS = (HingeJoint, WeldJoint, SliderJoint, DistanceJoint, SpringJoint)  # Saves have this order.
