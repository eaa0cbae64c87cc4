"""Cutting a polygon into convex parts. The library's own cutter aborts on bad outlines.

A line sweeps from left to right, and cuts upright at each hollow corner. That takes n log n, finds
any crossing on the way, and gives terrain parts as narrow as its bumps.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from covey.physics.errors import BadValueError

Point: TypeAlias = tuple[float, float]

_STRAIGHT = 1e-9
_ON_LINE = 1e-7
_THINNEST = 1e-5
_IN_ORDER = "List its corners in their order round the outline"


def convex_parts(outline: list[Point]) -> list[list[Point]]:
    """Convex polygons that go anticlockwise, and together cover the outline."""
    corners = _without_straights(outline)
    if len(corners) < 3:
        raise BadValueError("has no area. Give it three or more corners that are not on one line")
    area = sum(_turn(corners[0], b, c) for _, b, c in _triples(corners)) / 2
    if area < 0:
        corners.reverse()
    parts = [corners] if _is_convex(corners) else _SweepLine().cut(_aligned(corners))
    if abs(area) < 1e-6:
        raise BadValueError("has no area. Make it larger")
    return parts


def _turn(a: Point, b: Point, c: Point) -> float:
    """Positive for a turn to the left."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _triples(corners: list[Point]) -> Iterator[tuple[Point, Point, Point]]:
    return zip(corners[-1:] + corners[:-1], corners, corners[1:] + corners[:1], strict=True)


def _is_convex(corners: list[Point]) -> bool:
    """It turns only left, and goes round once."""
    lefts = sum(a > b < c for a, b, c in _triples(corners))
    return lefts == 1 and all(_turn(*each) > 0 for each in _triples(corners))


def _without_straights(outline: list[Point]) -> list[Point]:
    """That also drops repeated corners, and spikes with no width."""
    kept: list[Point] = []
    for corner in outline:
        while len(kept) > 1 and abs(_turn(kept[-2], kept[-1], corner)) <= _STRAIGHT:
            kept.pop()
        kept.append(corner)
    first = 0
    while len(kept) - first > 2:
        if abs(_turn(kept[-2], kept[-1], kept[first])) <= _STRAIGHT:
            kept.pop()
        elif abs(_turn(kept[-1], kept[first], kept[first + 1])) <= _STRAIGHT:
            first += 1
        else:
            break
    return kept[first:]


def _aligned(corners: list[Point]) -> list[Point]:
    """Corners whose x differs by mere rounding get the same, so that no part is a hairline."""
    xs = sorted({x for x, _ in corners})
    nearest = _THINNEST * min(xs[-1] - xs[0], 1)
    same = {xs[0]: (last := xs[0])}
    for x in xs[1:]:
        same[x] = last = last if x - last < nearest else x
    return [(same[x], y) for x, y in corners]


@dataclass(slots=True)
class _ConvexPart:
    """A convex part, as far as the sweep has come. Both sides go from left to right."""

    bottom: list[Point]
    top: list[Point]
    ceiling: "_Edge"


@dataclass(slots=True, eq=False)
class _Edge:
    left: Point
    right: Point
    is_floor: bool
    """The polygon is above it."""
    part: _ConvexPart | None = None

    def at(self, x: float) -> Point:
        (x0, y0), (x1, y1) = self.left, self.right
        return x, y1 if x == x1 else y0 + (y1 - y0) * (x - x0) / (x1 - x0)

    def side(self, point: Point) -> int:
        """1 if the point is to the left of its way, which is above it. 0 if it is on its line."""
        length = self.right[0] - self.left[0] + abs(self.right[1] - self.left[1])
        distance = _turn(self.left, self.right, point) / length
        return (distance > _ON_LINE) - (distance < -_ON_LINE)

    def crosses(self, other: "_Edge") -> bool:
        return (
            self.side(other.left) * self.side(other.right) < 0
            and other.side(self.left) * other.side(self.right) < 0
        )


class _SweepLine:
    def __init__(self) -> None:
        self._edges: list[_Edge] = []  # Those that the line cuts, from the bottom up.
        self._parts: list[_ConvexPart] = []

    def cut(self, corners: list[Point]) -> list[list[Point]]:
        ending: dict[float, list[_Edge]] = defaultdict(list)
        starting: dict[float, list[_Edge]] = defaultdict(list)
        for _, a, b in _triples(corners):
            if a[0] != b[0]:
                edge = _Edge(min(a, b), max(a, b), a < b)
                starting[edge.left[0]].append(edge)
                ending[edge.right[0]].append(edge)
        for x in sorted(starting.keys() | ending.keys()):
            self._pass(x, ending[x], starting[x])
        outlines = (_without_straights(each.bottom + each.top[::-1]) for each in self._parts)
        return [each for each in outlines if len(each) >= 3]

    def _pass(self, x: float, ending: list[_Edge], starting: list[_Edge]) -> None:
        edges, touched = self._edges, []
        for edge in ending:
            at = self._place_of(edge, edge.right, edge.left)
            touched += edges[max(at - 1, 0) : at + 2]
            del edges[at]
        for edge in starting:
            at = self._first_not_below(edge.left, edge.right)
            edges.insert(at, edge)
            touched += edges[max(at - 1, 0) : at + 2]
        going_on = [each for each in dict.fromkeys(touched) if each.right[0] > x]
        places = sorted(self._place_of(each, each.at(x), each.right) for each in going_on)
        self._check(places)
        closed: dict[tuple[Point, Point], _ConvexPart] = {}
        floors = [(edges[at], edges[at + 1]) for at in places if at % 2 == 0]
        for floor, ceiling in [*floors, *((each, None) for each in ending)]:
            if (part := floor.part) is not None and part.ceiling is not ceiling:
                part.bottom.append(floor.at(x))
                part.top.append(part.ceiling.at(x))
                closed[part.bottom[-1], part.top[-1]], floor.part = part, None
        for floor, ceiling in floors:
            if floor.part is None:
                floor.part = self._part_between(floor, ceiling, x, closed)

    def _first_not_below(self, point: Point, other_end: Point) -> int:
        return bisect_left(
            self._edges, True, key=lambda each: (each.side(point) or each.side(other_end)) <= 0
        )

    def _place_of(self, edge: _Edge, point: Point, other_end: Point) -> int:
        """Only edges that meet it at the point can come between it and the search's result."""
        edges, near = self._edges, self._first_not_below(point, other_end)
        for away in range(len(edges) + 1):
            for at in (near + away, near - away):
                if 0 <= at < len(edges) and edges[at] is edge:
                    return at
        raise AssertionError("The sweep has lost an edge.")

    def _check(self, places: list[int]) -> None:
        """Floors and ceilings must take turns. Two that lie on each other are put in that order."""
        edges = self._edges
        for at in places:
            if at + 1 < len(edges):
                edge, above = edges[at], edges[at + 1]
                if edge.crosses(above):
                    raise BadValueError(f"crosses itself. {_IN_ORDER}")
                if edge.is_floor == at % 2 and edge.side(above.left) == edge.side(above.right) == 0:
                    edges[at], edges[at + 1] = above, edge
        if any(edges[at].is_floor == at % 2 for at in places):
            raise BadValueError(f"crosses itself, or overlaps itself. {_IN_ORDER}")

    def _part_between(
        self, floor: _Edge, ceiling: _Edge, x: float, closed: dict[tuple[Point, Point], _ConvexPart]
    ) -> _ConvexPart:
        """One that has just ended here goes on, if that leaves it convex."""
        low, high = floor.at(x), ceiling.at(x)
        part = closed.pop((low, high), None)
        if (
            part is None
            or low[1] >= high[1]
            or _turn(part.bottom[-2], low, floor.right) < -_STRAIGHT
            or _turn(part.top[-2], high, ceiling.right) > _STRAIGHT
        ):
            self._parts.append(part := _ConvexPart([low], [high], ceiling))
        part.ceiling = ceiling
        return part
