"""How a tile's picture lies in its cell. Drawing and colliders both go by this."""

import math
from typing import NamedTuple

from covey.tilemap.lattice import Orientation, Point
from covey.tilemap.map import Map
from covey.tilemap.tiles import ID_BITS, Flip


class Placement(NamedTuple):
    """The picture is stretched, transposed, mirrored, turned, and moved, in that order."""

    width: float
    height: float
    is_transposed: bool
    across: int
    """-1 mirrors it, and so does `along`."""
    along: int
    sixth_turns: int
    """Clockwise."""
    x: float
    """Its middle, from the bottom left of the cell."""
    y: float

    def apply(self, right: float, up: float) -> Point:
        """Where a point lies that is given in fractions of the picture, from its bottom left."""
        x, y = (right - 0.5) * self.width, (up - 0.5) * self.height
        x, y = (-y, -x) if self.is_transposed else (x, y)
        x, y, angle = x * self.across, y * self.along, -self.sixth_turns * math.pi / 3
        cosine, sine = math.cos(angle), math.sin(angle)
        return self.x + cosine * x - sine * y, self.y + sine * x + cosine * y


def place_tile(data: Map, id: int, picture: tuple[int, int]) -> Placement:
    """`id` has its flips, and belongs to a tile set."""
    tileset, lattice = data._tileset_of(id & ID_BITS), data._lattice
    assert tileset is not None
    room = (lattice.width, lattice.height) if tileset.fills_cell else picture
    x, y, width, height = tileset.placement(picture, room)
    is_diagonal, is_hexagon = bool(id & Flip.DIAGONAL), data.orientation is Orientation.HEXAGONAL
    is_transposed = is_diagonal and not is_hexagon
    return Placement(
        width,
        height,
        is_transposed,
        -1 if id & Flip.HORIZONTAL else 1,
        -1 if id & Flip.VERTICAL else 1,
        is_diagonal + 2 * bool(id & Flip.THIRD_TURN) if is_hexagon else 0,
        x + room[is_transposed] / 2,
        y + room[not is_transposed] / 2,
    )


def overhang(data: Map) -> float:
    """No picture reaches further than this from the bottom left of its cell."""
    longest, offset = max(data.cell_size), 0.0
    for each in data._tilesets:
        sizes = [each.size, *((cut.width, cut.height) for cut in each.cuts.values())]
        stretch = max(data.cell_size) / max(min(map(min, sizes)), 1) if each.fills_cell else 1
        longest = max(longest, *map(max, sizes))
        offset = max(offset, *(abs(part) * stretch for part in each.offset))
    return 1.25 * longest + offset  # A turned hexagon sticks out.
