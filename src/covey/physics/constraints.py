"""The library's constraints that make up each kind of joint."""

import math
from dataclasses import dataclass
from typing import Any

from covey.math import Vec2
from covey.physics.errors import LARGEST, BadValueError
from covey.physics.joints import (
    DistanceJoint,
    HingeJoint,
    Joint,
    SliderJoint,
    SpringJoint,
    WeldJoint,
)

_MAY_BE_INFINITE = {"break_force", "min_angle", "max_angle", "motor_torque"}
_NOT_NEGATIVE = {"break_force", "motor_torque", "min_length", "length", "stiffness", "damping"}


@dataclass(frozen=True)
class ConstraintSpec:
    """The first constraint of a joint holds its anchors, and the others act on the angle."""

    kind: str
    arguments: tuple[Any, ...]
    slot: int = 0
    """Where its impulse is among the joint's four."""
    most_force: float = math.inf


def recipes_for(joint: Joint) -> list[ConstraintSpec]:
    """Raises BadValueError for values that make no joint."""
    _check_values(joint)
    anchors = tuple(joint.first_anchor), tuple(joint.second_anchor)
    match joint:
        case HingeJoint():
            _check_order(joint, "min_angle", "max_angle")
            recipes = [ConstraintSpec("PivotJoint", anchors)]
            if joint.motor_torque > 0:
                recipes.append(
                    ConstraintSpec("SimpleMotor", (-joint.motor_speed,), 2, joint.motor_torque)
                )
            low, high = max(joint.min_angle, -math.pi), min(joint.max_angle, math.pi)
            if math.isfinite(joint.min_angle) and math.isfinite(joint.max_angle):
                low, high = joint.min_angle, joint.max_angle
            if high - low < math.tau:
                recipes.append(ConstraintSpec("RotaryLimitJoint", (low, high), 3))
            return recipes
        case WeldJoint():
            return [
                ConstraintSpec("PivotJoint", anchors),
                ConstraintSpec("GearJoint", (joint.angle, 1), 2),
            ]
        case SliderJoint():
            end = joint.first_anchor + joint.travel
            if end.distance(joint.first_anchor) < 1e-3:
                raise BadValueError(
                    "Its SliderJoint.travel is zero. Give it a length, or use a WeldJoint"
                )
            rail = ConstraintSpec("GrooveJoint", (anchors[0], tuple(end), anchors[1]))
            return [rail, ConstraintSpec("GearJoint", (joint.angle, 1), 2)]
        case DistanceJoint():
            _check_order(joint, "min_length", "max_length")
            if joint.max_length == 0:  # A rod of no length has no direction.
                return [ConstraintSpec("PivotJoint", anchors)]
            if joint.min_length == joint.max_length:
                return [ConstraintSpec("PinJoint", (*anchors, joint.max_length))]
            return [ConstraintSpec("SlideJoint", (*anchors, joint.min_length, joint.max_length))]
    assert isinstance(joint, SpringJoint)
    return [
        ConstraintSpec("DampedSpring", (*anchors, joint.length, joint.stiffness, joint.damping))
    ]


def _check_values(joint: Joint) -> None:
    kind = type(joint).__name__
    if joint.first == joint.second:
        both = "no body" if joint.first is None else f"{joint.first!r} twice"
        raise BadValueError(f"Its {kind} names {both}. Set first and second to different bodies")
    for name in joint.__schema__.by_name:
        value = getattr(joint, name)
        largest = math.inf if name in _MAY_BE_INFINITE else LARGEST
        least = 0 if name in _NOT_NEGATIVE else -largest
        numbers = value if isinstance(value, Vec2) else [value] if type(value) is float else []
        if not all(least <= each <= largest for each in numbers):
            raise BadValueError(
                f"Its {kind}.{name} is {value}. It must be from {least:g} to {largest:g}"
            )


def _check_order(joint: Joint, lower: str, upper: str) -> None:
    low, high = getattr(joint, lower), getattr(joint, upper)
    if low > high or low == math.inf or high == -math.inf:
        raise BadValueError(
            f"Its {type(joint).__name__} has the {lower} {low:g} and the {upper} {high:g}. "
            "Put the lower one first"
        )
