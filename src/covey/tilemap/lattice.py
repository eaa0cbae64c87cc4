"""Where cells lie. Lengths are in a map's pixels, with y up from its top left corner."""

import enum
import math
from dataclasses import dataclass
from typing import Any

Box = tuple[float, float, float, float]
"""Left, bottom, right, top."""
Range = tuple[int, int, int, int]
"""Of cells: the first column and row, and those beyond the last."""
Point = tuple[float, float]


class Orientation(enum.Enum):
    """The shape of a map's cells."""

    ORTHOGONAL = "orthogonal"
    ISOMETRIC = "isometric"
    """Diamonds, whose columns and rows run diagonally."""
    STAGGERED = "staggered"
    """Diamonds, with every other row or column shifted."""
    HEXAGONAL = "hexagonal"


@dataclass(frozen=True)
class Lattice:
    """Rectangles. Each cell of any lattice has a box of `width` x `height` round it."""

    width: int
    height: int
    goes_left: bool = False
    goes_up: bool = False

    def corner(self, x: Any, y: Any) -> tuple[Any, Any]:
        """The bottom left of a cell's box. It takes arrays too."""
        return x * self.width, -(y + 1) * self.height

    def center(self, x: int, y: int) -> Point:
        left, bottom = self.corner(x, y)
        return left + self.width / 2, bottom + self.height / 2

    def cell_at(self, x: float, y: float) -> tuple[int, int]:
        return math.floor(x / self.width), math.floor(-y / self.height)

    def outline(self) -> list[Point]:
        """Of a cell, anticlockwise, from the bottom left of its box."""
        return [(0, 0), (self.width, 0), (self.width, self.height), (0, self.height)]

    def cells_in(self, box: Box) -> Range:
        """At least those that touch it."""
        corners = [self.cell_at(x, y) for x in box[::2] for y in box[1::2]]
        columns, rows = zip(*corners, strict=True)
        return min(columns) - 1, min(rows) - 1, max(columns) + 2, max(rows) + 2

    def box_of(self, cells: Range) -> Box:
        left, top, right, bottom = cells
        columns = {left, min(left + 1, right - 1), max(left, right - 2), right - 1}
        rows = {top, min(top + 1, bottom - 1), max(top, bottom - 2), bottom - 1}
        xs, ys = zip(*(self.corner(x, y) for x in columns for y in rows), strict=True)
        return min(xs), min(ys), max(xs) + self.width, max(ys) + self.height

    def project(self, x: float, y: float) -> Point:
        """From the coordinates that Tiled gives an object."""
        return x, -y


@dataclass(frozen=True)
class Isometric(Lattice):
    rows: int = 0

    def corner(self, x: Any, y: Any) -> tuple[Any, Any]:
        return (x - y + self.rows - 1) * (self.width / 2), -(x + y + 2) * (self.height / 2)

    def cell_at(self, x: float, y: float) -> tuple[int, int]:
        across, down = x / self.width - self.rows / 2, -y / self.height
        return math.floor(down + across), math.floor(down - across)

    def outline(self) -> list[Point]:
        x, y = self.width / 2, self.height / 2
        return [(x, 0), (self.width, y), (x, self.height), (0, y)]

    def project(self, x: float, y: float) -> Point:
        return ((x - y) / self.height + self.rows) * self.width / 2, -(x + y) / 2


@dataclass(frozen=True)
class Staggered(Lattice):
    """Hexagons; or diamonds, which are hexagons whose `side` is 0."""

    side: int = 0
    shifts_columns: bool = False
    shifts_even: bool = False

    def corner(self, x: Any, y: Any) -> tuple[Any, Any]:
        if self.shifts_columns:
            lowered = (x + self.shifts_even) % 2 * (self.height // 2)
            return x * self._step(self.width), -(y + 1) * self.height - lowered
        shifted = (y + self.shifts_even) % 2 * (self.width // 2)
        return x * self.width + shifted, -y * self._step(self.height) - self.height

    def cell_at(self, x: float, y: float) -> tuple[int, int]:
        column = math.floor(x / (self._step(self.width) if self.shifts_columns else self.width))
        row = math.floor(-y / (self.height if self.shifts_columns else self._step(self.height)))
        near = [(column - i, row - j) for j in (0, 1) for i in (0, 1)]
        return min(near, key=lambda cell: self._distance(cell, x, y))

    def outline(self) -> list[Point]:
        long, wide = self._long_and_wide()
        tip = long - self._step(long)
        points: list[Point] = [(0, wide / 2), (tip, 0), (long - tip, 0), (long, wide / 2)]
        points = list(dict.fromkeys([*points, (long - tip, wide), (tip, wide)]))
        return points if self.shifts_columns else [(y, x) for x, y in reversed(points)]

    def _step(self, length: int) -> int:
        return (length - self.side) // 2 + self.side

    def _long_and_wide(self) -> tuple[int, int]:
        """From tip to tip, and from side to side."""
        return (self.width, self.height) if self.shifts_columns else (self.height, self.width)

    def _distance(self, cell: tuple[int, int], x: float, y: float) -> float:
        """From the middle of a cell, in a measure that is 1 all along its edge."""
        center_x, center_y = self.center(*cell)
        along, across = (abs(x - center_x), abs(y - center_y))[:: 1 if self.shifts_columns else -1]
        long, wide = self._long_and_wide()
        aside = 2 * across / wide
        return max(aside, 2 * (along + aside * (long - self._step(long))) / long)


def make_lattice(
    orientation: Orientation,
    cell_size: tuple[int, int],
    rows: int,
    render_order: str = "right-down",
    hex_side: int = 0,
    stagger_axis: str = "y",
    stagger_index: str = "odd",
) -> Lattice:
    width, height = cell_size
    is_staggered = orientation in (Orientation.STAGGERED, Orientation.HEXAGONAL)
    if not 1 + is_staggered <= min(cell_size) <= max(cell_size) <= 8192:
        raise ValueError(
            f"Its cells are {width} x {height} pixels. Make a side {1 + is_staggered} to 8192."
        )
    if orientation is Orientation.ORTHOGONAL:
        return Lattice(width, height, "left" in render_order, "up" in render_order)
    if orientation is Orientation.ISOMETRIC:
        return Isometric(width, height, rows=rows)
    if stagger_axis not in ("x", "y") or stagger_index not in ("odd", "even"):
        raise ValueError(
            "The stagger axis is 'x' or 'y', and the stagger index 'odd' or 'even', "
            f"not {stagger_axis!r} and {stagger_index!r}."
        )
    side = hex_side if orientation is Orientation.HEXAGONAL else 0
    if not 0 <= side <= (most := width if stagger_axis == "x" else height):
        raise ValueError(f"Its hexagons' side is {side} pixels. Make that 0 to {most}.")
    across, down = (side, 0) if stagger_axis == "x" else (0, side)
    return Staggered(  # As in Tiled, both tips of a cell have the same whole length.
        width - (width - across) % 2,
        height - (height - down) % 2,
        side=side,
        shifts_columns=stagger_axis == "x",
        shifts_even=stagger_index == "even",
    )
