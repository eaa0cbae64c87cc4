"""Rotations.

Compiled systems compile the named methods from this source, so they keep to what compiles.
"""

import math
from typing import final, overload

from covey.math.value import Floats, part
from covey.math.vectors import Vec3

_store = object.__setattr__


@final
class Quat(Floats):
    """An immutable rotation. `a * b` turns by `b` and then by `a`, and `a * vector` turns it."""

    __slots__ = __match_args__ = ("x", "y", "z", "w")
    x: float
    y: float
    z: float
    w: float

    def __init__(self, x: float = 0.0, y: float = 0.0, z: float = 0.0, w: float = 1.0) -> None:
        _store(self, "x", x if type(x) is float else part(x))
        _store(self, "y", y if type(y) is float else part(y))
        _store(self, "z", z if type(z) is float else part(z))
        _store(self, "w", w if type(w) is float else part(w))

    @overload
    def __mul__(self, other: "Quat") -> "Quat": ...
    @overload
    def __mul__(self, other: Vec3) -> Vec3: ...
    def __mul__(self, other: "Quat | Vec3") -> "Quat | Vec3":
        if isinstance(other, Quat):
            return self._after(other)
        if isinstance(other, Vec3):
            return self._turn(other)
        return NotImplemented

    def _after(self, other: "Quat") -> "Quat":
        return Quat(
            self.w * other.x + self.x * other.w + self.y * other.z - self.z * other.y,
            self.w * other.y - self.x * other.z + self.y * other.w + self.z * other.x,
            self.w * other.z + self.x * other.y - self.y * other.x + self.z * other.w,
            self.w * other.w - self.x * other.x - self.y * other.y - self.z * other.z,
        )

    def _turn(self, vector: Vec3) -> Vec3:
        axis = Vec3(self.x, self.y, self.z)
        twice = axis.cross(vector) * 2.0
        return vector + twice * self.w + axis.cross(twice)

    @staticmethod
    def from_axis_angle(axis: Vec3, radians: float) -> "Quat":
        """Return a right-handed rotation about `axis`, which may have any length but zero."""
        if not axis:
            raise ValueError("A rotation needs an axis that is not the zero vector.")
        scaled = axis.normalize() * math.sin(radians / 2)
        return Quat(scaled.x, scaled.y, scaled.z, math.cos(radians / 2))

    @staticmethod
    def from_rotation_x(radians: float) -> "Quat":
        """Return a right-handed rotation about the x axis."""
        return Quat(math.sin(radians / 2), 0.0, 0.0, math.cos(radians / 2))

    @staticmethod
    def from_rotation_y(radians: float) -> "Quat":
        """Return a right-handed rotation about the y axis."""
        return Quat(0.0, math.sin(radians / 2), 0.0, math.cos(radians / 2))

    @staticmethod
    def from_rotation_z(radians: float) -> "Quat":
        """Return a rotation about the z axis, as 2D games use: anticlockwise, with y up."""
        return Quat(0.0, 0.0, math.sin(radians / 2), math.cos(radians / 2))

    def dot(self, other: "Quat") -> float:
        """Return the dot product of two quaternions, which is 1 or -1 for equal rotations."""
        return self.x * other.x + self.y * other.y + self.z * other.z + self.w * other.w

    def inverse(self) -> "Quat":
        """Return the rotation that undoes this one."""
        return Quat(-self.x, -self.y, -self.z, self.w)

    def normalize(self) -> "Quat":
        """Return this rotation with length 1, which removes the drift of many products."""
        length = math.sqrt(self.dot(self))
        if length == 0.0:
            return Quat()
        return Quat(self.x / length, self.y / length, self.z / length, self.w / length)

    def slerp(self, other: "Quat", fraction: float) -> "Quat":
        """Return the rotation that lies a `fraction` of the way to `other`, by the shortest arc."""
        cosine = self.dot(other)
        mine, theirs = 1.0 - fraction, float(fraction)
        if abs(cosine) < 0.9995:  # Any closer, the sines vanish and a straight line is as good.
            angle = math.acos(abs(cosine))
            mine, theirs = math.sin(mine * angle), math.sin(theirs * angle)
        if cosine < 0.0:
            theirs = -theirs
        return Quat(
            self.x * mine + other.x * theirs,
            self.y * mine + other.y * theirs,
            self.z * mine + other.z * theirs,
            self.w * mine + other.w * theirs,
        ).normalize()
