"""From shape components to hulls: all within a radius of a point, a segment or a convex polygon."""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

from covey.physics.colliders import BoxCollider, CapsuleCollider, CircleCollider, PolygonCollider
from covey.physics.errors import LARGEST, BadValueError
from covey.physics.polygons import Point, convex_parts
from covey.plugin import read_field

Hull: TypeAlias = tuple[list[Point], float]

_SMALLEST = 1e-3
_FLAT = 1e-6  # A scale that is no more than this counts as zero.
_PLAIN_MOMENT = 128.0  # For a body with no solid shape: that of a default circle.


class Affine(NamedTuple):
    """The axes and the origin of one space in another. Complex numbers serve as 2D vectors."""

    x_axis: complex = 1
    y_axis: complex = 1j
    origin: complex = 0

    def vector(self, local: complex) -> complex:
        return self.x_axis * local.real + self.y_axis * local.imag

    def point(self, x: float, y: float) -> Point:
        moved = self.origin + self.x_axis * x + self.y_axis * y
        return moved.real, moved.imag

    def then(self, inner: "Affine") -> "Affine":
        origin = self.origin + self.vector(inner.origin)
        return Affine(self.vector(inner.x_axis), self.vector(inner.y_axis), origin)


def hulls_of(kind: type, values: tuple[Any, ...], space: Affine) -> list[Hull]:
    """The hulls of a shape, from the values of its fields. A bad one raises BadValueError.

    A good shape that is scaled to nothing has none.
    """
    if not (abs(space.x_axis) <= LARGEST and abs(space.y_axis) <= LARGEST):
        scale = f"({abs(space.x_axis):g}, {abs(space.y_axis):g})"
        raise BadValueError(f"Its {kind.__name__} is scaled by {scale}. Keep scales finite")
    return _MAKERS[kind](space, *values)


def _is_large_enough(label: str, value: object, *lengths: tuple[float, float]) -> bool:
    """Each length comes with its scale."""
    for length, scale in lengths:
        if not (length * max(scale, 1) >= _SMALLEST and length * scale <= LARGEST):
            raise BadValueError(
                f"Its {label} is {value}. With its scale, that must be from 0.001 to 1e9"
            )
    return all(length * scale >= _SMALLEST for length, scale in lengths)


def _checked_point(label: str, point: Point) -> Point:
    if not (abs(point[0]) <= LARGEST and abs(point[1]) <= LARGEST):
        raise BadValueError(f"Its {label} comes to {point}. Keep it within 1e9 of the origin")
    return point


def _circle(space: Affine, radius: float, offset: Any) -> list[Hull]:
    scales = abs(space.x_axis), abs(space.y_axis)
    is_there = _is_large_enough("CircleCollider.radius", radius, (radius, max(scales)))
    middle = _checked_point("CircleCollider.offset", space.point(offset.x, offset.y))
    return [([middle], radius * max(scales))] if is_there and min(scales) > _FLAT else []


def _has_size(label: str, space: Affine, size: Any) -> bool:
    return _is_large_enough(label, size, (size.x, abs(space.x_axis)), (size.y, abs(space.y_axis)))


def _box(space: Affine, size: Any, offset: Any) -> list[Hull]:
    _checked_point("BoxCollider.offset", space.point(offset.x, offset.y))
    if not _has_size("BoxCollider.size", space, size):
        return []
    signs = (-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)
    return _placed(space, [[(offset.x + size.x * x, offset.y + size.y * y) for x, y in signs]])


def _capsule(space: Affine, size: Any, offset: Any) -> list[Hull]:
    x, y = _checked_point("CapsuleCollider.offset", space.point(offset.x, offset.y))
    if not _has_size("CapsuleCollider.size", space, size):
        return []
    width, height = size.x * abs(space.x_axis), size.y * abs(space.y_axis)
    axis = space.x_axis if width > height else space.y_axis
    half = axis / abs(axis) * abs(width - height) / 2
    ends = [(x - half.real, y - half.imag), (x + half.real, y + half.imag)]
    return [(ends if abs(half) > _SMALLEST else [(x, y)], min(width, height) / 2)]


def _polygons(space: Affine, polygons: Any) -> list[Hull]:
    hulls = []
    for number, outline in enumerate(polygons):
        label = f"PolygonCollider.polygons[{number}]"
        try:
            corners = [(x + 0.0, y + 0.0) for x, y in outline]
        except (TypeError, ValueError):
            raise BadValueError(
                f"Its {label} is {outline!r}, and not a tuple of Vec2. "
                "Write PolygonCollider.from_points(corners)"
            ) from None
        for corner in corners:
            _checked_point(label, space.point(*corner))
        try:
            hulls += _placed(space, convex_parts(corners))
        except BadValueError as error:
            raise BadValueError(f"Its {label} {error}") from None
    return hulls


def _placed(space: Affine, parts: list[list[Point]]) -> list[Hull]:
    """Of convex parts that go anticlockwise, those that the space leaves an area."""
    growth = (space.x_axis.conjugate() * space.y_axis).imag
    if abs(growth) <= _FLAT * max(abs(space.x_axis), abs(space.y_axis), 1e-3):
        return []
    placed = (
        [space.point(*corner) for corner in part[:: 1 if growth > 0 else -1]] for part in parts
    )
    return [(corners, 0.0) for corners in placed if len(set(corners)) == len(corners)]


_MAKERS: dict[type, Callable[..., list[Hull]]] = {
    CircleCollider: _circle,
    BoxCollider: _box,
    CapsuleCollider: _capsule,
    PolygonCollider: _polygons,
}
SHAPES = tuple(_MAKERS)
VALUES_OF: dict[type, Callable[[Any], tuple[Any, ...]]] = {
    CircleCollider: attrgetter("radius", "offset"),
    BoxCollider: attrgetter("size", "offset"),
    CapsuleCollider: attrgetter("size", "offset"),
    PolygonCollider: lambda shape: (read_field(shape, "polygons"),),
}
"""What gives the values of a shape, as `hulls_of` takes them."""


def balance(hulls: Iterable[Hull]) -> tuple[Point, float]:
    """The centre of mass, and the moment of inertia about it for a mass of 1."""
    parts = [part for hull in hulls for part in _masses(*hull)]
    area = sum(each for each, _, _ in parts)
    if not area > 0:
        return (0.0, 0.0), _PLAIN_MOMENT
    centre = sum((each * middle for each, middle, _ in parts), 0j) / area
    moment = sum(each * (own + abs(middle - centre) ** 2) for each, middle, own in parts)
    return (centre.real, centre.imag), moment / area


def _masses(points: list[Point], radius: float) -> list[tuple[float, complex, float]]:
    """The area, the centre, and the moment for a mass of 1, of each simple part of a hull."""
    first, *others = (complex(*each) for each in points)
    disc = math.pi * radius**2
    if not others:
        return [(disc, first, radius**2 / 2)]
    if len(others) == 1:
        length, middle = abs(others[0] - first), (first + others[0]) / 2
        caps = radius**2 / 2 + length**2 / 4 + length * 4 * radius / (3 * math.pi)
        return [
            (disc, middle, caps),
            (2 * radius * length, middle, (length**2 + 4 * radius**2) / 12),
        ]
    return [
        (
            ((b - first).conjugate() * (c - first)).imag / 2,
            (first + b + c) / 3,
            (abs(b - first) ** 2 + abs(c - b) ** 2 + abs(first - c) ** 2) / 36,
        )
        for b, c in pairwise(others)
    ]
