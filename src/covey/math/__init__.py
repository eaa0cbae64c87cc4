"""Vectors, rotations and colours: immutable values that work alike in compiled code."""

from covey.math.color import Color
from covey.math.quaternion import Quat
from covey.math.vectors import Vec2, Vec3

__all__ = ["Color", "Quat", "Vec2", "Vec3"]
