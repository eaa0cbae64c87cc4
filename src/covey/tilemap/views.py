"""What compiled systems see of the TileMaps that they query.

A TileMap is known by the address of its `map` field, and any other object by its `id`.
"""

import dataclasses
import functools
from collections.abc import Iterable, Iterator
from typing import Any

from covey.math import Vec2
from covey.plugin import read_field
from covey.plugin.fields import column_address
from covey.plugin.kernels import (
    NOTHING,
    DictShape,
    HandleShape,
    InstanceShape,
    KernelView,
    ListShape,
    NumberShape,
    TextShape,
    TupleShape,
    UnionShape,
    VectorShape,
)
from covey.tilemap.chunks import Chunks, Ids, unpack_runs
from covey.tilemap.lattice import Isometric, Lattice, Staggered
from covey.tilemap.layers import Layer
from covey.tilemap.map import Map

_INT, _BOOL = NumberShape(int), NumberShape(bool)
_SIZE = {"width": _INT, "height": _INT}
_STAGGER = {"side": _INT, "shifts_columns": _BOOL, "shifts_even": _BOOL}
_LATTICES = (
    InstanceShape(Lattice, {**_SIZE}),
    InstanceShape(Isometric, {**_SIZE, "rows": _INT}),
    InstanceShape(Staggered, {**_SIZE, **_STAGGER}),
)
_CHUNKS = UnionShape((NOTHING, InstanceShape(Chunks, {"layer_id": _INT})))
_LAYER = InstanceShape(Layer, {"offset": VectorShape(Vec2), "_chunks": _CHUNKS})
_MAP = InstanceShape(
    Map,
    {
        "_lattice": UnionShape(_LATTICES),
        "_box": TupleShape((UnionShape((_INT, NumberShape(float))),) * 4),
        "_by_name": DictShape(TextShape(), ListShape(_LAYER)),
    },
)


@dataclasses.dataclass
class ChunkTable:
    """The addresses of the ids of chunks, which it keeps alive."""

    chunks: dict[tuple[int, ...], Ids]

    def __post_init__(self) -> None:
        self.addresses = {key: ids.ctypes.data for key, ids in self.chunks.items()}


def _table_shape(key_length: int) -> InstanceShape:
    return InstanceShape(
        ChunkTable, {"addresses": DictShape(TupleShape((_INT,) * key_length), _INT)}
    )


def _loaded(tilemaps: Iterable[Any]) -> list[Any]:
    return [part for t in tilemaps for part in (column_address(t, "map"), read_field(t, "_loaded"))]


def _maps(tilemaps: Iterable[Any]) -> list[Map]:
    return [
        *dict.fromkeys(loaded[1] for each in tilemaps if (loaded := read_field(each, "_loaded")))
    ]


def _edits(tilemaps: Iterable[Any]) -> list[Any]:
    found = []
    for each in tilemaps:
        loaded, edits = read_field(each, "_loaded"), read_field(each, "_edits")
        if loaded and edits and read_field(each, "_edited") == loaded[0]:
            found += [column_address(each, "map"), edits]
    return found


def _pairs(parts: tuple[Any, ...]) -> Iterator[tuple[Any, Any]]:
    return zip(parts[::2], parts[1::2], strict=True)


def _original_chunks(*maps: Map) -> ChunkTable:
    layers = [layer._chunks for each in maps for layer in each.layers if layer._chunks]
    return ChunkTable(
        {(id(each), *key): ids for each in layers for key, ids in each.by_key.items()}
    )


_unpacked = functools.lru_cache(maxsize=1024)(unpack_runs)


def _edited_chunks(*parts: Any) -> ChunkTable:
    return ChunkTable(
        {
            (owner, *key): _unpacked(runs)
            for owner, own in _pairs(parts)
            for key, runs in own.items()
        }
    )


def _without_cells(whole: Map) -> Map:
    layers = tuple(dataclasses.replace(each, _chunks=None) for each in whole.layers)
    copy = dataclasses.replace(whole, layers=layers)
    _ = copy._box, copy._by_name  # Compiled code can read a cached property, but not run it.
    return copy


MAPS = KernelView(
    ["_map_if_loaded"],
    _loaded,
    lambda *parts: dict(_pairs(parts)),
    DictShape(_INT, UnionShape((NOTHING, TupleShape((HandleShape(), _MAP))))),
)
ORIGINAL_CHUNKS = KernelView(["_id_at", "_ids_in"], _maps, _original_chunks, _table_shape(3))
EDITED_CHUNKS = KernelView(["_id_at", "_ids_in"], _edits, _edited_chunks, _table_shape(4))
WHOLE_MAPS = KernelView(
    ["_whole"], _maps, lambda *maps: {id(each): _without_cells(each) for each in maps}
)
VIEWS = (MAPS, ORIGINAL_CHUNKS, EDITED_CHUNKS, WHOLE_MAPS)
