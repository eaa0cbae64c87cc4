"""Cutting a polygon into convex parts. The library's own cutter aborts on bad outlines."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from covey.physics.errors import Unfit

Point: TypeAlias = tuple[float, float]

_STRAIGHT = 1e-9


def convex_parts(outline: list[Point]) -> list[list[Point]]:
    """Convex polygons that go anticlockwise, and together cover the outline."""
    corners = _without_straights(outline)
    if len(corners) < 3:
        raise Unfit("has no area. Give it three or more corners that are not on one line")
    turns = {_turn(*each) > 0 for each in _triples(corners)}
    if (len(corners) > 4 or len(turns) > 1) and _crosses_itself(corners):
        raise Unfit("crosses itself. List its corners in their order round the outline")
    area = sum(_turn(corners[0], b, c) for _, b, c in _triples(corners)) / 2
    if abs(area) < 1e-6:
        raise Unfit("has no area. Make it larger")
    if area < 0:
        corners.reverse()
    if len(turns) > 1:
        return _merged(_triangles(corners))
    if len(set(corners)) < len(corners):
        raise Unfit("overlaps itself. List each corner once")
    return [corners]


def _turn(a: Point, b: Point, c: Point) -> float:
    """Positive for a turn to the left."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _triples(corners: list[Point]) -> Iterator[tuple[Point, Point, Point]]:
    return zip(corners[-1:] + corners[:-1], corners, corners[1:] + corners[:1], strict=True)


def _without_straights(outline: list[Point]) -> list[Point]:
    """That also drops repeated corners, and spikes with no width."""
    kept: list[Point] = []
    for corner in outline:
        while len(kept) > 1 and abs(_turn(kept[-2], kept[-1], corner)) <= _STRAIGHT:
            kept.pop()
        kept.append(corner)
    while len(kept) > 2:
        if abs(_turn(kept[-2], kept[-1], kept[0])) <= _STRAIGHT:
            kept.pop()
        elif abs(_turn(kept[-1], kept[0], kept[1])) <= _STRAIGHT:
            del kept[0]
        else:
            break
    return kept


def _crosses_itself(corners: list[Point]) -> bool:
    starts = np.array([complex(*each) for each in corners])
    edges = np.roll(starts, -1) - starts
    for at, (start, edge) in enumerate(zip(starts[:-2], edges, strict=False)):
        others, their_edges = starts[at + 2 :], edges[at + 2 :]
        apart = _straddle(edge, others - start, their_edges)
        if (apart & _straddle(their_edges, start - others, edge)).any():
            return True
    return False


def _straddle(line: np.ndarray, start: np.ndarray, edge: np.ndarray) -> np.ndarray:
    """Whether the ends of an edge are on different sides of a line through the origin."""
    one, other = (line.conjugate() * start).imag, (line.conjugate() * (start + edge)).imag
    return np.asarray((np.minimum(one, other) < -1e-6) & (np.maximum(one, other) > 1e-6))


def _triangles(corners: list[Point]) -> list[list[Point]]:
    """Ear clipping."""
    triangles = []
    while len(corners) >= 3:
        hollows = [b for a, b, c in _triples(corners) if _turn(a, b, c) < 0]
        for at, (a, b, c) in enumerate(_triples(corners)):
            if _turn(a, b, c) > 0 and not any(_is_within(a, b, c, each) for each in hollows):
                triangles.append([a, b, c])
                corners = _without_straights(corners[at + 1 :] + corners[:at])
                break
        else:
            raise Unfit("overlaps itself. List its corners in their order round the outline")
    return triangles


def _is_within(a: Point, b: Point, c: Point, point: Point) -> bool:
    return (
        _turn(c, a, point) >= -_STRAIGHT
        and _turn(a, b, point) >= -_STRAIGHT
        and _turn(b, c, point) >= -_STRAIGHT
        and point not in (a, b, c)
    )


def _merged(triangles: list[list[Point]]) -> list[list[Point]]:
    """Join neighbours for as long as they stay convex."""
    parts: dict[int, list[Point]] = {}
    owners: dict[tuple[Point, Point], int] = {}
    for number, part in enumerate(triangles):
        for _, start, end in list(_triples(part)):
            if (neighbour := owners.get((end, start), -1)) in parts:
                other = parts[neighbour]
                joined = _from(part, end)[:-1] + _from(other, start)[:-1]
                if all(_turn(*each) >= 0 for each in _triples(joined)):
                    part = joined
                    del parts[neighbour]
        parts[number] = part
        owners.update({(start, end): number for _, start, end in _triples(part)})
    return [kept for part in parts.values() if len(kept := _without_straights(part)) >= 3]


def _from(corners: list[Point], first: Point) -> list[Point]:
    at = corners.index(first)
    return corners[at:] + corners[:at]
