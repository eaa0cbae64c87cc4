"""What an object layer holds, and what a tile's collision shapes are."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from covey.math import Vec2
from covey.text import Text

Shape = Literal["rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "tile", "text"]


@dataclass(frozen=True, kw_only=True, eq=False)
class MapObject:
    """An object, with what its template and its tile give it. Lengths are pixels, with y up."""

    id: int = 0
    name: str = ""
    kind: str = ""
    """What Tiled calls its class, or its type."""
    shape: Shape = "polygon"
    position: Vec2 = field(default=Vec2())
    """Its middle; but for a point, a polygon or a polyline, its origin. It is measured from the
    map's top left corner, or from a tile's bottom left."""
    rotation: float = 0.0
    """In radians, anticlockwise."""
    size: Vec2 = field(default=Vec2())
    points: tuple[Vec2, ...] = ()
    """Its outline, whatever its shape: from `position`, and before `rotation`."""
    tile: int = 0
    """The id of the tile that it shows, with its `Flip` bits."""
    text: str = ""
    visible: bool = True
    properties: Mapping[str, Any] = field(default_factory=dict)
    _style: Text | None = field(default=None, repr=False)
    _opacity: float = field(default=1.0, repr=False)

    def _outline(self) -> list[tuple[float, float]]:
        """`points`, turned and put in place."""
        cosine, sine, (x, y) = math.cos(self.rotation), math.sin(self.rotation), self.position
        return [(x + cosine * p.x - sine * p.y, y + sine * p.x + cosine * p.y) for p in self.points]
