"""What orbiting and flying share: a heading that keeps the horizon level."""

import math
from array import array

from covey import Component
from covey.math import Quat, Vec2, Vec3
from covey.transform import Transform

STEEPEST = math.pi / 2 - 1e-3
"""Straight up or down, a direction would no longer tell the yaw."""


def angles_of(direction: Vec3, transform: Transform) -> tuple[float, float]:
    """The yaw and the pitch of facing that way. If it is upright, the transform gives the yaw."""
    level = math.hypot(direction.x, direction.z)
    pitch = math.atan2(direction.y, level)
    if level > abs(direction.y) * 1e-4:
        return math.atan2(-direction.x, -direction.z), pitch
    right = transform.right
    return math.atan2(-right.z, right.x) if are_finite(*right) else 0.0, pitch


def rotation_of(yaw: float, pitch: float) -> Quat:
    return Quat.from_rotation_y(yaw) * Quat.from_rotation_x(pitch)


def bounded(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def are_finite(*values: float) -> bool:
    return all(map(math.isfinite, values))


def write(component: Component, **values: float | Vec2 | Vec3 | Quat) -> None:
    """Only those that differ once they are stored in 32 bits, so that `Changed` means something."""
    for name, value in values.items():
        old = getattr(component, name)
        parts = ([old], [value]) if isinstance(value, float | int) else (list(old), list(value))
        if array("f", parts[0]).tobytes() != array("f", parts[1]).tobytes() and old != value:
            setattr(component, name, value)
