"""TileMap, and what the engine notes on the entities that come from maps."""

import math
import operator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from covey import AssetError, Component, Entity, f32, field, i32
from covey.assets import Handle
from covey.math import Color, Vec2, Vec3
from covey.render import Anchor, InheritedVisibility
from covey.sprite import Filter
from covey.tilemap.chunks import FARTHEST, MOST_CELLS, SIDE, Chunks, Edits
from covey.tilemap.map import Map, by_rule, checked_ids
from covey.tilemap.tiles import ID_BITS, Tile
from covey.tilemap.views import VIEWS
from covey.transform import GlobalTransform, Transform

_NO_EDITS: Edits = {}


class SpawnedMap(Component, name="covey.SpawnedMap"):
    """What a TileMap has spawned, and with which settings."""

    _is_derived: ClassVar[bool] = True

    map: Handle[Map] | None = None
    anchor: Vec2 = Vec2()
    layer_spacing: f32 = 0.0
    parallax: bool = True
    filter: Filter = Filter.NEAREST
    time: float = 0.0
    """That of its animated tiles."""
    colliders: str = ""
    """What its colliders were built from, beside the edits below."""
    collider_edits: Any = None
    data: Any = field(default=None, transient=True)
    """The version of the Map. It is None after a save was loaded."""


class MapMember(Component, storage="sparse", name="covey.MapMember"):
    """It goes when its map does, and scenes leave it out."""

    _is_derived: ClassVar[bool] = True
    _marks_spawned: ClassVar[bool] = True

    root: Entity


class MapLayer(Component, requires=(Transform, InheritedVisibility), category="Tile maps"):
    """Draws the tiles or the image of one layer. Each layer of a spawned map has an entity."""

    color: Color = field(default=Color(1, 1, 1), tooltip="Multiplies the tiles, or the image.")
    map: Entity | None = field(default=None, tooltip="The entity that has the TileMap.")
    id: i32 = field(default=0, tooltip="That of the layer in the map.")


class TileMap(
    Component, requires=(Transform, InheritedVisibility, SpawnedMap), category="Tile maps"
):
    """Shows a map, and spawns its layers and objects once it has loaded.

    A cell is a column and a row, which count rightwards and down from 0, as in Tiled.
    """

    _plugin: ClassVar[str] = "TileMapPlugin"
    __covey_views__ = VIEWS

    map: Handle[Map] | None = field(default=None, tooltip="None is for no map.")
    anchor: Vec2 = field(default=Anchor.CENTER, tooltip="The point of it that is at the entity.")
    filter: Filter = field(default=Filter.NEAREST, tooltip="NEAREST suits pixel art.")
    layer_spacing: f32 = field(default=1.0, tooltip="How far each layer is behind the next, in z.")
    parallax: bool = field(default=True, tooltip="Whether the layers' parallax factors apply.")
    _edited: Handle[Map] | None = None  # Edits belong to one map.
    _edits: dict[tuple[int, int, int], bytes] | None = None  # It is replaced, and never changed.
    _loaded: Any = field(default=None, transient=True)  # a handle, and its Map

    @property
    def is_loaded(self) -> bool:
        """Whether the map has loaded. Until then, `data` and all methods raise AssetError."""
        return self._map_if_loaded() is not None

    @property
    def data(self) -> Map:
        """The Map as it was loaded, without this component's edits."""
        return self._whole(self._map())

    def get(self, layer: str, x: int, y: int) -> int:
        """The id of a cell's tile, without its flips. It is 0 if empty, or off the map."""
        x, y = operator.index(x), operator.index(y)
        return self._id_at(self._chunks_of(layer), x, y) & ID_BITS

    def tile(self, layer: str, x: int, y: int) -> Tile:
        """The class and the properties of a cell's tile."""
        return self.data.tile(self.get(layer, x, y))

    def read(self, layer: str, x: int, y: int, width: int, height: int) -> NDArray[np.uint32]:
        """A copy of the ids in a rectangle, with their flips, the top row first."""
        x, y, width, height = _checked_rectangle(x, y, width, height)
        return self._ids_in(self._chunks_of(layer), x, y, width, height)

    @by_rule
    def set(self, layer: str, x: int, y: int, tile: int) -> None:
        """Put a tile in a cell. 0 empties it."""
        self.fill(layer, x, y, 1, 1, tile)

    @by_rule
    def fill(self, layer: str, x: int, y: int, width: int, height: int, tiles: ArrayLike) -> None:
        """Fill a rectangle with one id, or with rows of them."""
        data, chunks, ids = self.data, self._chunks_of(layer), checked_ids(tiles)
        x, y, width, height = _checked_rectangle(x, y, width, height)
        if ids.ndim and ids.shape != (height, width):
            raise ValueError(f"These tiles have the shape {ids.shape}, not {(height, width)}.")
        left, top, right, bottom = (
            (-FARTHEST, -FARTHEST, FARTHEST, FARTHEST) if data.is_infinite else data.cells
        )
        if not (left <= x <= right - width and top <= y <= bottom - height):
            raise IndexError(
                f"{width} x {height} cells from ({x}, {y}) are not all on the map, whose cells go "
                f"from ({left}, {top}) to ({right - 1}, {bottom - 1})."
            )
        for id in np.unique(ids & ID_BITS).tolist():
            if id and not data._has(id):
                raise ValueError(f"No tile set of {self.map} has a tile with the id {id}.")
        edits = chunks.edited(self._edits_of(self.map), x, y, np.broadcast_to(ids, (height, width)))
        self._edits, self._edited = (edits, self.map) if edits else (None, None)

    def cell_at(
        self, point: Vec2 | Vec3, placed: GlobalTransform | None = None, layer: str | None = None
    ) -> tuple[int, int]:
        """The cell that a point lies in, which may be off the map.

        If the entity has been moved, pass its GlobalTransform. With `layer`, its offset counts.
        """
        at = Vec2(point.x, point.y)
        if placed is not None:
            at = into_space_of(placed, at - Vec2(placed.x, placed.y))
        if not math.isfinite(at.x + at.y):
            raise ValueError(f"No cell is at {point}. It, or the map's transform, is not finite.")
        return self._map()._lattice.cell_at(*(at - self._origin_of(layer)))

    def center_of(
        self, x: int, y: int, placed: GlobalTransform | None = None, layer: str | None = None
    ) -> Vec2:
        """The middle of a cell. `placed` and `layer` are as for `cell_at`."""
        at = Vec2(*self._map()._lattice.center(x, y)) + self._origin_of(layer)
        if placed is None:
            return at
        moved = placed.transform_point(Vec3(at.x, at.y, 0))
        return Vec2(moved.x, moved.y)

    def _map(self) -> Map:
        found = self._map_if_loaded()
        if found is None:
            raise AssetError(
                f"The TileMap's map, {self.map}, has not loaded. Check `is_loaded` first, or "
                "observe MapSpawned."
            )
        return found

    @by_rule
    def _map_if_loaded(self) -> Map | None:
        """In compiled code, it has only what the methods of this class need."""
        return self._loaded[1] if self._loaded is not None and self._loaded[0] == self.map else None

    @by_rule
    def _whole(self, map: Map) -> Map:
        return map

    @by_rule
    def _id_at(self, chunks: Chunks, x: int, y: int) -> int:
        chunk = chunks.chunk((x // SIDE, y // SIDE), self._edits_of(self.map))
        return int(chunk[y % SIDE, x % SIDE])

    @by_rule
    def _ids_in(
        self, chunks: Chunks, x: int, y: int, width: int, height: int
    ) -> NDArray[np.uint32]:
        return chunks.read((x, y, x + width, y + height), self._edits_of(self.map))

    def _origin_of(self, layer: str | None) -> Vec2:
        corner = self._map()._corner(self.anchor)
        return corner if layer is None else corner + self._map().layer(layer).offset

    def _chunks_of(self, layer: str) -> Chunks:
        if (chunks := self._map().layer(layer)._chunks) is None:
            raise ValueError(f"The layer {layer!r} has no cells. Name a tile layer.")
        return chunks

    def _edits_of(self, handle: Handle[Map] | None) -> Edits:
        return self._edits if self._edits and self._edited == handle else _NO_EDITS


def into_space_of(placed: GlobalTransform, step: Vec2) -> Vec2:
    """A step in the world, in an entity's own units."""
    across, along = Vec2(placed.x_axis.x, placed.x_axis.y), Vec2(placed.y_axis.x, placed.y_axis.y)
    area = across.cross(along)
    return Vec2(step.cross(along), across.cross(step)) / area if area else Vec2()


def _checked_rectangle(*numbers: int) -> tuple[int, int, int, int]:
    x, y, width, height = map(operator.index, numbers)
    if min(width, height) < 0 or width * height > MOST_CELLS:
        raise ValueError(f"A rectangle has 0 to {MOST_CELLS:,} cells, not {width} x {height}.")
    return x, y, width, height
