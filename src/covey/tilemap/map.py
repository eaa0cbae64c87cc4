"""A map as an asset."""

import bisect
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike

from covey import external
from covey.assets import Handle
from covey.math import Color, Vec2
from covey.plugin import Cloner, did_you_mean, wrong_type
from covey.plugin.kernels import CompilerExtension
from covey.render import Image
from covey.sprite import SpriteSheet
from covey.tilemap.chunks import SIDE, UNCHANGED, Chunks, Ids
from covey.tilemap.lattice import Box, Lattice, Orientation, Range, make_lattice
from covey.tilemap.layers import Layer
from covey.tilemap.tiles import ID_BITS, Tile, Tileset

_PLAIN = Tile()


def layer_error(map: "Map", name: str) -> Exception:
    if found := map._by_name.get(name):
        paths = " and ".join(repr(each.path) for each in found)
        return ValueError(
            f"The layers {paths} are all called {name!r}. Give a path, or rename one."
        )
    listing = ", ".join(repr(each.path) for each in map.layers) or "none"
    advice = did_you_mean(str(name), list(map._by_name)) or f" It has {listing}."
    return ValueError(f"The map has no layer {name!r}.{advice}")


by_rule = CompilerExtension("covey.tilemap.rules", {}, layer_error, uses=[SIDE, UNCHANGED])


@external
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Map:
    """A map from Tiled, or from `from_arrays`. It never changes: a `TileMap` has the edits."""

    orientation: Orientation
    cells: Range
    """The first column and row, and those beyond the last. An infinite map's cover its tiles."""
    layers: tuple[Layer, ...]
    """From back to front, with each group before what is in it."""
    is_infinite: bool = False
    kind: str = ""
    properties: Mapping[str, Any] = field(default_factory=dict)
    background: Color | None = None
    problems: tuple[str, ...] = ()
    """What the file has that is unknown or not supported."""
    _lattice: Lattice
    _tilesets: Sequence[Tileset]  # by their first ids
    _tiles: Mapping[int, Tile]
    _sheets: Mapping[int, Handle[SpriteSheet]] = field(default_factory=dict)  # of objects' tiles
    _parallax_origin: Vec2 = field(default=Vec2())

    @classmethod
    def from_arrays(
        cls,
        layers: Mapping[str, ArrayLike],
        image: Handle[Image],
        tile_size: int | tuple[int, int],
        *,
        tiles: Mapping[int, Tile] | None = None,
        margin: int = 0,
        spacing: int = 0,
        cell_size: int | tuple[int, int] | None = None,
        orientation: Orientation = Orientation.ORTHOGONAL,
        hex_side: int = 0,
        stagger_axis: str = "y",
        stagger_index: str = "odd",
        is_infinite: bool = False,
    ) -> Self:
        """Make a map from the ids of its tiles.

        Each layer is rows of ids, from the top. 0 is empty, and 1 the image's first tile.
        """
        if not isinstance(layers, Mapping) or not layers:
            raise wrong_type("Map.from_arrays", 'layers such as {"ground": ids}', layers)
        if not isinstance(image, Handle):
            raise wrong_type("Map.from_arrays", "the handle of an image", image)
        if margin < 0 or spacing < 0:
            raise ValueError(f"margin and spacing are 0 or more, not {margin} and {spacing}.")
        size = _both_ways("tile_size", tile_size)
        made, columns, rows = [], 1, 1
        for number, (name, given) in enumerate(layers.items(), 1):
            if (ids := checked_ids(given)).ndim != 2:
                raise ValueError(f"The layer {name!r} has the shape {ids.shape}. Give rows of ids.")
            (chunks := Chunks(number)).add(0, 0, ids)
            made.append(Layer(id=number, name=name, path=name, _chunks=chunks))
            columns, rows = max(columns, ids.shape[1]), max(rows, ids.shape[0])
        cell = size if cell_size is None else _both_ways("cell_size", cell_size)
        orientation, stagger = Orientation(orientation), (hex_side, stagger_axis, stagger_index)
        only = Tileset(name="", first_id=1, size=size, image=image, margin=margin, spacing=spacing)
        return cls(
            orientation=orientation,
            cells=(0, 0, columns, rows),
            layers=tuple(made),
            is_infinite=is_infinite,
            _lattice=make_lattice(orientation, cell, rows, "right-down", *stagger),
            _tilesets=[only],
            _tiles=dict(tiles or {}),
        )

    @property
    def cell_size(self) -> Vec2:
        """The width and the height of one cell, in pixels."""
        return Vec2(self._lattice.width, self._lattice.height)

    @property
    def size(self) -> Vec2:
        """The width and the height of the whole map, in pixels."""
        left, bottom, right, top = self._box
        return Vec2(right - left, top - bottom)

    def layer(self, name: str) -> Layer:
        """Return a layer by its path, or by its name if no other layer has that."""
        found = self._by_name.get(name)
        if found is None or len(found) > 1:
            self._refuse_layer(name)
        return found[0]

    def tile(self, id: int) -> Tile:
        """Return the class and the properties of the tile with an id. Most tiles have none."""
        return tile_of(self._tiles, self._tilesets, int(id) & ID_BITS)

    def __repr__(self) -> str:
        left, top, right, bottom = self.cells
        return f"<Map {right - left} x {bottom - top}, {self.orientation.value}>"

    @by_rule
    def _refuse_layer(self, name: str) -> NoReturn:
        raise layer_error(self, name)

    def _tileset_of(self, id: int) -> Tileset | None:
        return tileset_of(self._tilesets, id)

    def _has(self, id: int) -> bool:
        """As far as can be told without the images."""
        if (tileset := self._tileset_of(id)) is None:
            return False
        return tileset.last_id == ID_BITS or tileset.cut(id) is not None

    def _corner(self, anchor: Vec2) -> Vec2:
        """Where the lattice's origin is, from the entity. Whole pixels keep the tiles crisp."""
        left, bottom, right, top = self._box
        x, y = left + (anchor.x + 0.5) * (right - left), bottom + (anchor.y + 0.5) * (top - bottom)
        return Vec2(0.0 - x // 1, 0.0 - y // 1)

    @cached_property
    def _box(self) -> Box:
        return self._lattice.box_of(self.cells)

    @cached_property
    def _by_name(self) -> dict[str, list[Layer]]:
        by_name: dict[str, list[Layer]] = {}
        by_path: dict[str, list[Layer]] = {}
        for each in self.layers:
            by_name.setdefault(each.name, []).append(each)
            by_path.setdefault(each.path, []).append(each)
        return by_name | by_path

    @cached_property
    def _digest(self) -> int:
        """Of what colliders are made from. It tells whether a save had another version."""
        tiles = [(id, _simple(t.properties), t.kind, t.shapes) for id, t in self._tiles.items()]
        layers = [(each, each.objects) for each in self.layers]
        sets = [(each.first_id, each.size, each.offset, each.plain) for each in self._tilesets]
        digest = zlib.crc32(repr((self._lattice, self.cells, layers, tiles, sets)).encode())
        for layer in self.layers:
            for key, chunk in layer._chunks.by_key.items() if layer._chunks else ():
                digest = zlib.crc32(chunk.data, zlib.crc32(repr(key).encode(), digest))
        return digest


def tileset_of(tilesets: Sequence[Tileset], id: int) -> Tileset | None:
    at = bisect.bisect(tilesets, id, key=lambda each: each.first_id)
    return tilesets[at - 1] if at else None


def tile_of(tiles: Mapping[int, Tile], tilesets: Sequence[Tileset], id: int) -> Tile:
    if id in tiles:
        return tiles[id]
    return tileset.plain if (tileset := tileset_of(tilesets, id)) else _PLAIN


def checked_ids(given: ArrayLike) -> Ids:
    ids = np.asarray(given)
    if ids.dtype.kind not in "biu":
        raise TypeError(f"Tile ids are whole numbers, but these are {ids.dtype}.")
    if ids.size and not 0 <= int(ids.min()) <= int(ids.max()) < 0xFFFFFFFF:
        raise ValueError(
            f"Tile ids are 0 for an empty cell, and count from 1, but these go from {ids.min()} "
            f"to {ids.max()}."
        )
    return ids.astype(np.uint32, copy=False)


def _simple(properties: Mapping[str, Any]) -> dict[str, float]:
    """A game may give any object, whose repr could differ from run to run."""
    return {name: value for name, value in properties.items() if isinstance(value, int | float)}


def _both_ways(name: str, size: int | tuple[int, int]) -> tuple[int, int]:
    pair = np.asarray(size)
    if pair.dtype.kind not in "iu" or pair.shape not in ((), (2,)) or pair.min() < 1:
        raise ValueError(f"{name} is a whole number of pixels above 0, or two, not {size!r}.")
    width, height = np.broadcast_to(pair, 2).tolist()
    return width, height


Cloner.share(Map)
