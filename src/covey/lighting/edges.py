"""From outlines to edges: rows of x, y, x, y that have the inside on their left."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Edges = NDArray[np.float32]
ROUND_SIDES = 48


def edges_of(outlines: Iterable[Iterable[Iterable[float]]]) -> Edges:
    """Where polygons touch there is no edge, or they would shade each other. Raises ValueError."""
    try:
        shapes = [[(float(x), float(y)) for x, y in outline] for outline in outlines]
    except (TypeError, ValueError):
        raise ValueError(
            "Its outlines must be a tuple of outlines, each a tuple of Vec2. "
            "Write one alone as outlines=(points,)."
        ) from None
    sizes = np.array([len(each) for each in shapes])
    if sizes.min() < 2:
        raise ValueError(f"An outline needs 2 points or more, but one has {sizes.min()}.")
    starts = np.array([point for each in shapes for point in each])
    if not np.abs(starts).max() < 1e15:
        raise ValueError("The points of its outlines must be finite.")
    firsts = sizes.cumsum() - sizes
    following = np.arange(1, len(starts) + 1)
    following[firsts + sizes - 1] = firsts
    edges = np.hstack([starts, starts[following]])
    near = edges - np.tile(starts[firsts].repeat(sizes, axis=0), 2)
    areas = np.add.reduceat(near[:, 0] * near[:, 3] - near[:, 1] * near[:, 2], firsts).repeat(sizes)
    edges[areas < 0] = edges[areas < 0][:, [2, 3, 0, 1]]
    is_edge = (edges[:, :2] != edges[:, 2:]).any(axis=1)
    walls, sides = edges[is_edge & (areas == 0)], edges[is_edge & (areas != 0)]
    return np.vstack([walls, _without_shared(sides)]).astype(np.float32)


def _without_shared(edges: NDArray[np.float64]) -> NDArray[np.float64]:
    """Sweep along each straight line, and count the edges that run each way."""
    steps = edges[:, 2:] - edges[:, :2]
    steps = np.round(steps / np.hypot(*steps.T)[:, np.newaxis], 6)
    steps[(steps[:, 0] < 0) | ((steps[:, 0] == 0) & (steps[:, 1] < 0))] *= -1
    offsets = np.round(steps[:, 0] * edges[:, 1] - steps[:, 1] * edges[:, 0], 2)
    points, steps = edges.reshape(-1, 2), steps.repeat(2, axis=0)
    along = (points * steps).sum(axis=1)
    order = np.lexsort((along, offsets.repeat(2), steps[:, 1], steps[:, 0]))
    points = points[order]
    # Each line's sum ends at 0, so one running sum does for all of them.
    running = np.tile([1, -1], len(edges))[order].cumsum()[:-1]
    running[(points[:-1] == points[1:]).all(axis=1)] = 0
    pieces = np.hstack([points[:-1], points[1:]])
    pieces[running < 0] = pieces[running < 0][:, [2, 3, 0, 1]]
    return pieces.repeat(np.abs(running), axis=0)


def _ring(points: NDArray[np.float64]) -> Edges:
    return np.hstack([points, np.roll(points, -1, axis=0)]).astype(np.float32)


_TURNS = np.arange(ROUND_SIDES) * (2 * np.pi / ROUND_SIDES)
UNIT_BOX = _ring(np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]))
UNIT_CIRCLE = _ring(np.column_stack([np.cos(_TURNS), np.sin(_TURNS)]) / 2)
