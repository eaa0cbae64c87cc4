"""The layers of a map."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from covey.math import Color, Vec2
from covey.tilemap.chunks import Chunks
from covey.tilemap.objects import MapObject
from covey.tilemap.tiles import Cut


@dataclass(frozen=True, kw_only=True, eq=False)
class Layer:
    """A layer of tiles, of objects or of one image, or a group of layers.

    `offset`, `parallax` and `color` include those of the groups that it is in.
    """

    id: int
    name: str
    path: str
    """Its name after those of its groups, as in "Back/Trees"."""
    kind: str = ""
    """What Tiled calls its class."""
    properties: Mapping[str, Any] = field(default_factory=dict)
    visible: bool = True
    offset: Vec2 = field(default=Vec2())
    parallax: Vec2 = field(default=Vec2(1, 1))
    color: Color = field(default=Color(1, 1, 1))
    """Its tint, with its opacity."""
    objects: tuple[MapObject, ...] = field(default=(), repr=False)
    """From back to front."""
    _group: "Layer | None" = field(default=None, repr=False)
    _own_parallax: Vec2 = field(default=Vec2(1, 1), repr=False)
    _chunks: Chunks | None = field(default=None, repr=False)
    _picture: Cut | None = field(default=None, repr=False)
    _repeats: tuple[bool, bool] = field(default=(False, False), repr=False)
    _is_additive: bool = field(default=False, repr=False)
