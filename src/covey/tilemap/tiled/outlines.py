"""From an object's place and shape in Tiled to the same with y up."""

import math
from collections.abc import Callable
from typing import Any

from covey.math import Vec2
from covey.tilemap.lattice import Point
from covey.tilemap.objects import Shape
from covey.tilemap.tiled.schema import ObjectElement

_ARC = 8  # sides to a quarter of an ellipse


def read_outline(
    element: ObjectElement, project: Callable[[float, float], Point]
) -> dict[str, Any]:
    """The fields of a MapObject that is no tile or text. An isometric map skews it."""
    shape, (width, height) = _shape_of(element), (element.width, element.height)
    middle = Vec2(width, height) / 2 if shape in ("rectangle", "ellipse", "capsule") else Vec2()
    if shape in ("polygon", "polyline"):
        points = [Vec2(each.x, each.y) for each in element.polygon or element.polyline or ()]
    elif shape == "point":
        points = []
    else:
        radius = {"ellipse": middle, "capsule": Vec2(1, 1) * min(middle), "rectangle": Vec2()}[
            shape
        ]
        points = [middle + each for each in _rounded_box(middle, radius)]
    origin = Vec2(element.x, element.y)
    pivot, center = Vec2(*project(*origin)), Vec2(*project(*origin + middle))
    outline = tuple(Vec2(*project(*origin + each)) - center for each in points)
    xs, ys = zip(*outline or [(0, 0)], strict=True)
    return {
        "shape": shape,
        **_turned(element, pivot, center - pivot),
        "size": Vec2(max(xs) - min(xs), max(ys) - min(ys)),
        "points": outline,
    }


def read_box(element: ObjectElement, pivot: Vec2, middle: Vec2, size: Vec2) -> dict[str, Any]:
    """The same for a tile or a text, which stays upright. `middle` is from the pivot."""
    corners = tuple(each * Vec2(1, -1) for each in _rounded_box(size / 2, Vec2()))
    return {**_turned(element, pivot, middle), "size": size, "points": corners}


def _turned(element: ObjectElement, pivot: Vec2, middle: Vec2) -> dict[str, Any]:
    rotation = 0.0 - math.radians(element.rotation)
    return {"position": pivot + middle.rotate(rotation), "rotation": rotation}


def _shape_of(element: ObjectElement) -> Shape:
    if element.polygon is not None:
        return "polygon"
    if element.polyline is not None:
        return "polyline"
    if element.ellipse or element.capsule:
        return "ellipse" if element.ellipse else "capsule"
    return "point" if element.point else "rectangle"


def _rounded_box(half: Vec2, radius: Vec2) -> list[Vec2]:
    points = []
    for quarter, signs in enumerate([Vec2(1, 1), Vec2(-1, 1), Vec2(-1, -1), Vec2(1, -1)]):
        for step in range(_ARC + 1):
            angle = (quarter + step / _ARC) * math.pi / 2
            x, y = (half - radius) * signs + radius * Vec2(math.cos(angle), math.sin(angle))
            points.append((round(x, 6), round(y, 6)))
    return [Vec2(*each) for each in dict.fromkeys(points)]
