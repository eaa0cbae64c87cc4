"""Vectors in two and three dimensions.

Compiled systems compile the named methods from this source, so they keep to what compiles.
"""

import math
from abc import abstractmethod
from typing import Self, final

from covey.math.value import Vector, part

_store = object.__setattr__


class Euclidean(Vector):
    """The base of Vec2 and Vec3, with the methods that need only a dot product."""

    __slots__ = ()

    @abstractmethod
    def dot(self, other: Self) -> float: ...

    def length_squared(self) -> float:
        """Return the square of the vector's length, which needs no square root."""
        return self.dot(self)

    def length(self) -> float:
        """Return the length of the vector."""
        return math.sqrt(self.dot(self))

    def distance(self, other: Self) -> float:
        """Return the distance between this point and another."""
        return (self - other).length()

    def normalize(self) -> Self:
        """Return a vector in this direction with length 1. The zero vector stays zero."""
        length = self.length()
        return self / length if length > 0.0 else self

    def clamp_length(self, shortest: float, longest: float) -> Self:
        """Return this vector with its length limited to a range. The zero vector stays zero."""
        length = self.length()
        if length > longest:
            return self * (longest / length)
        if 0.0 < length < shortest:
            return self * (shortest / length)
        return self


@final
class Vec2(Euclidean):
    """An immutable 2D vector. Fields store it in 32 bits; arithmetic is done in 64."""

    __slots__ = __match_args__ = ("x", "y")
    x: float
    y: float

    def __init__(self, x: float = 0.0, y: float = 0.0) -> None:
        _store(self, "x", x if type(x) is float else part(x))
        _store(self, "y", y if type(y) is float else part(y))

    # These two are most of what a game does with vectors, so they skip the general loops.
    def __add__(self, other: "Vec2") -> "Vec2":
        if type(other) is not Vec2:
            return NotImplemented
        return Vec2(self.x + other.x, self.y + other.y)

    def __mul__(self, other: "Vec2 | float") -> "Vec2":
        if type(other) is float:
            return Vec2(self.x * other, self.y * other)
        return super().__mul__(other)

    @staticmethod
    def from_angle(radians: float) -> "Vec2":
        """Return the unit vector at this angle, anticlockwise from the x axis."""
        return Vec2(math.cos(radians), math.sin(radians))

    def angle(self) -> float:
        """Return the vector's angle in radians, anticlockwise from the x axis, from -pi to pi."""
        return math.atan2(self.y, self.x)

    def dot(self, other: "Vec2") -> float:
        """Return the dot product of this vector and another."""
        return self.x * other.x + self.y * other.y

    def cross(self, other: "Vec2") -> float:
        """Return the z of the 3D cross product. It is positive if `other` lies anticlockwise."""
        return self.x * other.y - self.y * other.x

    def rotate(self, radians: float) -> "Vec2":
        """Return this vector, rotated anticlockwise by an angle in radians."""
        cosine, sine = math.cos(radians), math.sin(radians)
        return Vec2(self.x * cosine - self.y * sine, self.x * sine + self.y * cosine)


@final
class Vec3(Euclidean):
    """An immutable 3D vector. Fields store it in 32 bits; arithmetic is done in 64."""

    __slots__ = __match_args__ = ("x", "y", "z")
    x: float
    y: float
    z: float

    def __init__(self, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> None:
        _store(self, "x", x if type(x) is float else part(x))
        _store(self, "y", y if type(y) is float else part(y))
        _store(self, "z", z if type(z) is float else part(z))

    @property
    def xy(self) -> Vec2:
        """The x and y of this vector, as a Vec2."""
        return Vec2(self.x, self.y)

    def dot(self, other: "Vec3") -> float:
        """Return the dot product of this vector and another."""
        return self.x * other.x + self.y * other.y + self.z * other.z

    def cross(self, other: "Vec3") -> "Vec3":
        """Return the right-handed cross product of this vector and another."""
        return Vec3(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
