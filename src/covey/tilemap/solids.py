"""Which of a layer's tiles and objects collide, as few polygons."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from covey.tilemap.chunks import SIDE, Ids, Key
from covey.tilemap.lattice import Box, Orientation, Point
from covey.tilemap.layers import Layer
from covey.tilemap.map import Map
from covey.tilemap.objects import MapObject
from covey.tilemap.placing import place_tile
from covey.tilemap.tiles import ID_BITS

_log = logging.getLogger("covey")
_TYPES = {"solid": bool, "one_way": bool, "sensor": bool, "friction": float, "restitution": float}

Polygon = tuple[Point, ...]


class ColliderGroup(NamedTuple):
    """Polygons that have this in common can share an entity."""

    one_way: bool
    sensor: bool
    friction: float | None
    restitution: float | None
    name: str
    """The class of a sensor."""


class Solids:
    def __init__(self, data: Map, layer: Layer, solid_layers: Sequence[Layer]) -> None:
        self._data, self._layer = data, layer
        self._given: dict[str, Any] = {}
        above: Layer | None = layer
        while above is not None:
            own = {**above.properties, **({"solid": True} if above in solid_layers else {})}
            self._given, above = own | self._given, above._group
        self._pieces: dict[int, list[tuple[ColliderGroup, Polygon]]] = {}

    @property
    def may_collide(self) -> bool:
        """A layer with parallax is drawn elsewhere than it is, so it has to ask for that."""
        return bool(self._given.get("solid", tuple(self._layer.parallax) == (1, 1)))

    def of_objects(self) -> dict[ColliderGroup, list[Polygon]]:
        found = defaultdict(list)
        for each in self._layer.objects:
            if _is_solid(properties := {**self._given, **each.properties}):
                for polygon in _polygon_of(each, f"The object {each.id}"):
                    found[_surface_of(properties, each.kind)].append(polygon)
        return found

    def of_chunk(self, key: Key, ids: Ids) -> dict[ColliderGroup, list[Polygon]]:
        alike = defaultdict(list)
        for id in np.unique(ids).tolist():
            if id not in self._pieces:
                self._pieces[id] = list(self._pieces_of(id))
            for piece in self._pieces[id]:
                alike[piece].append(id)
        found: dict[ColliderGroup, list[Polygon]] = defaultdict(list)
        for (surface, polygon), tiles in alike.items():
            cells = ids == tiles[0] if len(tiles) == 1 else np.isin(ids, tiles)
            found[surface] += self._placed(polygon, cells, key, surface)
        return found

    def _pieces_of(self, id: int) -> Iterator[tuple[ColliderGroup, Polygon]]:
        """From the bottom left of the cell."""
        data, tile = self._data, self._data.tile(id)
        properties = {**self._given, **tile.properties}
        if not id & ID_BITS or not _is_solid(properties, bool(tile.shapes)):
            return
        if not tile.shapes or (tileset := data._tileset_of(id & ID_BITS)) is None:
            yield _surface_of(properties, tile.kind), _tidy(data._lattice.outline())
            return
        cut = tileset.cut(id & ID_BITS)
        width, height = (cut.width, cut.height) if cut else tileset.size
        place = place_tile(data, id, (width, height))
        for shape in tile.shapes:
            if _is_solid(own := {**properties, **shape.properties}, True):
                for polygon in _polygon_of(shape, f"A shape of the tile {id & ID_BITS}"):
                    points = [place.apply(x / width, y / height) for x, y in polygon]
                    yield _surface_of(own, shape.kind or tile.kind), _tidy(points)

    def _placed(
        self, polygon: Polygon, cells: np.ndarray, key: Key, surface: ColliderGroup
    ) -> list[Polygon]:
        lattice, box = self._data._lattice, _as_box(polygon)
        first_x, first_y = key[0] * SIDE, key[1] * SIDE
        if box is None or self._data.orientation is not Orientation.ORTHOGONAL:
            corners = [
                lattice.corner(first_x + x, first_y + y) for y, x in np.argwhere(cells).tolist()
            ]
            return [tuple((left + x, bottom + y) for x, y in polygon) for left, bottom in corners]
        # Each row of one-way tiles is a platform of its own.
        stacks = box[3] - box[1] >= lattice.height and not surface.one_way
        found: list[Polygon] = []
        for x, y, last_x, last_y in merged(cells, box[2] - box[0] >= lattice.width, stacks):
            left, bottom = lattice.corner(first_x + x, first_y + last_y)
            right, top = lattice.corner(first_x + last_x, first_y + y)
            left, bottom, right, top = left + box[0], bottom + box[1], right + box[2], top + box[3]
            found.append(((left, bottom), (right, bottom), (right, top), (left, top)))
        return found


def merged(cells: np.ndarray, across: bool, down: bool) -> list[list[int]]:
    """Rectangles that cover the true cells, each as its first and last column and row.

    Rows are joined first, so that a floor is one piece for as long as it can be.
    """
    if across:
        edges = np.argwhere(np.diff(cells, axis=1, prepend=False, append=False)).tolist()
        runs = [(y, x, stop - 1) for (y, x), (_, stop) in zip(edges[::2], edges[1::2], strict=True)]
    else:
        runs = [(y, x, x) for y, x in np.argwhere(cells).tolist()]
    found: list[list[int]] = []
    open_ended: dict[tuple[int, int, int], list[int]] = {}
    for y, first, last in runs:
        if (rectangle := open_ended.pop((y, first, last), None)) is None:
            found.append(rectangle := [first, y, last, y])
        rectangle[3] = y
        if down:
            open_ended[y + 1, first, last] = rectangle
    return found


def _is_solid(properties: Mapping[str, Any], has_shapes: bool = False) -> bool:
    implied = has_shapes or properties.get("one_way") or properties.get("sensor")
    return bool(properties.get("solid", implied))


def _surface_of(properties: Mapping[str, Any], kind: str) -> ColliderGroup:
    for name, wanted in _TYPES.items():
        if not isinstance(value := properties.get(name, 0), int | float):
            raise TypeError(
                f"The property {name!r} is {value!r}. In Tiled, give it the type {wanted.__name__}."
            )
    one_way, sensor = bool(properties.get("one_way")), bool(properties.get("sensor"))
    numbers = properties.get("friction"), properties.get("restitution")
    return ColliderGroup(one_way, sensor, *numbers, kind if sensor else "")


def _polygon_of(shape: MapObject, label: str) -> list[Polygon]:
    """One, or none."""
    points = _tidy(shape._outline())
    sides = zip(points, points[1:] + points[:1], strict=True)
    if shape.shape != "polyline" and abs(sum(a[0] * b[1] - a[1] * b[0] for a, b in sides)) > 1e-3:
        return [points]
    _log.warning("%s is a %s with no area, so nothing collides with it.", label, shape.shape)
    return []


def _tidy(points: Sequence[Point]) -> Polygon:
    """Equal boxes come out equal, however their tiles were flipped."""
    polygon = tuple(dict.fromkeys((round(x, 4) + 0.0, round(y, 4) + 0.0) for x, y in points))
    if (box := _as_box(polygon)) is None:
        return polygon
    left, bottom, right, top = box
    return (left, bottom), (right, bottom), (right, top), (left, top)


def _as_box(polygon: Polygon) -> Box | None:
    xs, ys = sorted({x for x, _ in polygon}), sorted({y for _, y in polygon})
    return (xs[0], ys[0], xs[1], ys[1]) if (len(polygon), len(xs), len(ys)) == (4, 2, 2) else None
