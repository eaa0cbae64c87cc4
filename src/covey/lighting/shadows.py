"""Shadow maps. Each is a row that says how far a light gets in each direction, from -pi up."""

import math

import numpy as np
from numpy.typing import NDArray

from covey import compiled

RAYS = 2048
Floats = NDArray[np.float32]

_ANGLES = (np.arange(RAYS) + 0.5) * math.tau / RAYS - math.pi
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32)


def cast_shadows(
    lights: Floats,
    occluders: NDArray[np.void],
    edges: Floats,
    shift_x: float,
    shift_y: float,
    layers: int,
    maps: Floats,
) -> list[int]:
    """Take each light's x, y and radius. Return those that are shaded, each of which gets a map.

    The shift and the layers are the view's. It stops when the maps are full.
    """
    shapes = occluders["place"], occluders["bounds"], occluders["shift"], occluders["edges"]
    view = float(shift_x), float(shift_y), int(layers)
    with np.errstate(all="ignore"):  # A ray may run along an edge.
        return _cast(lights, *shapes, occluders["layers"], edges, view, maps[: len(lights)])


@compiled(lazy=True)
def _cast(
    lights: Floats,
    places: Floats,
    bounds: Floats,
    shifts: Floats,
    spans: NDArray[np.uint32],
    layers: NDArray[np.uint32],
    edges: Floats,
    view: tuple[float, float, int],
    maps: Floats,
) -> list[int]:
    shift_x, shift_y, seen_layers = view
    seen = []
    for at in range(len(places)):
        if int(layers[at]) & seen_layers and spans[at, 1]:
            x, y = float(places[at, 0]), float(places[at, 1])
            x, y = x + float(shifts[at, 0]) * shift_x, y + float(shifts[at, 1]) * shift_y
            seen.append((at, x, y, _box_around(bounds[at], x, y, _four(places[at], 2))))

    shaded: list[int] = []
    for light in range(len(lights)):
        if len(shaded) == len(maps):
            break
        light_x, light_y, radius, _ = _four(lights[light], 0)
        reaches, is_shaded = maps[len(shaded)], False
        for at, x, y, (middle_x, middle_y, across, along) in seen:
            if max(abs(middle_x - light_x) - across, abs(middle_y - light_y) - along) < radius:
                if not is_shaded:
                    reaches[:] = 2 * radius
                own = edges[spans[at, 0] : spans[at, 0] + spans[at, 1]]
                axes = _four(places[at], 2)
                is_shaded |= _occlude(reaches, own, x - light_x, y - light_y, axes, radius)
        if is_shaded:
            shaded.append(light)
    return shaded


def _four(row: Floats, start: int) -> tuple[float, float, float, float]:
    return float(row[start]), float(row[start + 1]), float(row[start + 2]), float(row[start + 3])


def _box_around(
    bounds: Floats, x: float, y: float, axes: tuple[float, ...]
) -> tuple[float, float, float, float]:
    """Return the middle and the half size of the upright box around an occluder's bounds."""
    (left, bottom, right, top), (a, b, c, d) = _four(bounds, 0), axes
    u, v = (left + right) / 2, (bottom + top) / 2
    across = abs(a) * (right - u) + abs(c) * (top - v)
    along = abs(b) * (right - u) + abs(d) * (top - v)
    return x + a * u + c * v, y + b * u + d * v, across, along


def _occlude(
    reaches: Floats, edges: Floats, x: float, y: float, axes: tuple[float, ...], radius: float
) -> bool:
    """End the rays where they leave an occluder or, if they start inside, where they enter again.

    Here and below, the light is at the origin. Return whether any edge was within its reach.
    """
    a, b, c, d = axes
    area = a * d - b * c
    is_inside = area != 0 and _encloses(edges, (c * y - d * x) / area, (b * x - a * y) / area)
    is_flipped, is_shaded = (area < 0) != is_inside, False
    for edge in edges:
        u0, v0, u1, v1 = _four(edge, 0)
        x0, y0 = x + a * u0 + c * v0, y + b * u0 + d * v0
        x1, y1 = x + a * u1 + c * v1, y + b * u1 + d * v1
        if is_flipped:
            x0, y0, x1, y1 = x1, y1, x0, y0
        if x0 * y1 > y0 * x1 and max(min(x0, x1), min(y0, y1), -max(x0, x1), -max(y0, y1)) < radius:
            _shade(reaches, x0, y0, x1, y1)
            is_shaded = True
    return is_shaded


def _encloses(edges: Floats, x: float, y: float) -> bool:
    """Return whether the edges wind round a point."""
    turns = 0
    for edge in edges:
        x0, y0, x1, y1 = _four(edge, 0)
        if (y0 <= y) != (y1 <= y):
            side = (x0 - x) * (y1 - y) - (y0 - y) * (x1 - x)
            turns += int(side > 0) if y0 <= y else -int(side < 0)
    return turns != 0


def _shade(reaches: Floats, x0: float, y0: float, x1: float, y1: float) -> None:
    """End the rays that hit an edge which runs anticlockwise round the light."""
    start, stop = math.atan2(y0, x0), math.atan2(y1, x1)
    if stop < start - math.pi / 2:
        stop += math.tau
    first = math.ceil((start + math.pi) * RAYS / math.tau - 0.5)
    last = math.ceil((stop + math.pi) * RAYS / math.tau - 0.5)
    area, x, y = np.float32(x0 * y1 - y0 * x1), np.float32(x1 - x0), np.float32(y1 - y0)
    while first < last:  # It goes round again for the rays beyond pi.
        own, rays = reaches[first:last], _DIRECTIONS[:, first:last]
        for ray in range(min(len(own), rays.shape[1])):
            own[ray] = min(own[ray], abs(area / (rays[0, ray] * y - rays[1, ray] * x)))
        first, last = 0, last - RAYS
