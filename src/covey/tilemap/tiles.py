"""Tiles, and the sets that give them their pictures."""

import enum
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from covey.assets import Handle
from covey.render import Image
from covey.tilemap.objects import MapObject

ID_BITS = (1 << 28) - 1
_UNMEASURED_TILES = 1 << 20


class Flip(enum.IntFlag):
    """The upper bits of a tile's id, as in Tiled: write `7 | Flip.HORIZONTAL`."""

    HORIZONTAL = 1 << 31
    VERTICAL = 1 << 30
    DIAGONAL = 1 << 29
    """Swaps x and y, before the other two. A hexagon is turned by 60 degrees instead."""
    THIRD_TURN = 1 << 28
    """Turns a hexagon by 120 degrees."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Tile:
    """The class, the properties and the other data that a tileset gives a tile."""

    kind: str = ""
    """What Tiled calls its class, or its type."""
    properties: Mapping[str, Any] = field(default_factory=dict)
    frames: Sequence[tuple[int, float]] = ()
    """Its animation: the ids of the tiles to show, each with its seconds."""
    shapes: Sequence[MapObject] = ()
    """What it collides with, measured from the bottom left of its picture."""


class Cut(NamedTuple):
    """A rectangle of an image."""

    image: Handle[Image]
    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True, kw_only=True, eq=False)
class Tileset:
    name: str
    first_id: int
    size: tuple[int, int]
    image: Handle[Image] | None = None
    """None for a collection of images, which has `cuts`."""
    image_size: tuple[int, int] | None = None
    """None where only the image itself can tell."""
    is_unmeasured: bool = False
    """Its image is missing, and no size is stated. So any id is taken to be a tile."""
    margin: int = 0
    spacing: int = 0
    cuts: Mapping[int, Cut] = field(default_factory=dict)
    offset: tuple[float, float] = (0, 0)
    """With y up."""
    fills_cell: bool = False
    keeps_aspect: bool = False
    alignment: str = "unspecified"
    plain: Tile = field(default_factory=Tile)
    """Any tile of which nothing more is said. It has the set's own properties."""

    def cut(self, id: int, image_size: tuple[int, int] | None = None) -> Cut | None:
        """None if it has no such tile."""
        if self.image is None:
            return self.cuts.get(id)
        (width, height), spacing = self.size, self.spacing
        if self.is_unmeasured:
            return Cut(self.image, 0, 0, width, height) if id <= self.last_id else None
        columns, rows = self.columns_and_rows(self.image_size or image_size or (0, 0))
        if not 0 <= id - self.first_id < columns * rows:
            return None
        row, column = divmod(id - self.first_id, columns)
        x, y = self.margin + column * (width + spacing), self.margin + row * (height + spacing)
        return Cut(self.image, x, y, width, height)

    @property
    def last_id(self) -> int:
        if self.image is None:
            return max(self.cuts, default=self.first_id)
        if self.is_unmeasured:
            return self.first_id + _UNMEASURED_TILES - 1
        if self.image_size is None:
            return ID_BITS
        columns, rows = self.columns_and_rows(self.image_size)
        return self.first_id + columns * rows - 1

    def placement(
        self, picture: tuple[float, float], room: tuple[float, float]
    ) -> tuple[float, float, float, float]:
        """For a picture that is stretched over `room`: its offset, and its size."""
        across, along = room[0] / picture[0], room[1] / picture[1]
        if self.keeps_aspect:
            across = along = min(across, along)
        x, y = self.offset
        return x * across, y * along, picture[0] * across, picture[1] * along

    def columns_and_rows(self, image_size: tuple[int, int]) -> tuple[int, int]:
        """How many tiles an image of this size has, across and down."""
        columns, rows = (
            max(0, (whole - self.margin + self.spacing) // (side + self.spacing))
            for whole, side in zip(image_size, self.size, strict=True)
        )
        return columns, rows
