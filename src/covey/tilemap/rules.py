"""What a TileMap's ways to its map and its cells compile to: look-ups in the data of its views."""

from typing import Any

import numpy as np

from covey.plugin.rules import (
    I32,
    I64,
    NONE,
    POINTER,
    Code,
    Refusal,
    Value,
    beyond_reach,
    compiles,
    described_as,
    integer,
    viewed,
)
from covey.tilemap.chunks import SIDE, UNCHANGED
from covey.tilemap.components import TileMap
from covey.tilemap.map import Map, layer_error
from covey.tilemap.views import EDITED_CHUNKS, MAPS, ORIGINAL_CHUNKS, WHOLE_MAPS


def _key_of(c: Code, tilemap: Value) -> Value:
    return integer(c.to_word(tilemap.parts[TileMap.__schema__.by_name["map"].first_leaf]))


def _id_of(c: Code, instance: Value) -> Value:
    return integer(c.to_word(instance.kind.identity(c, instance)))


def _find_map(maps: Any, key: int, handle: Any) -> Any:
    if key not in maps:
        beyond_reach("This TileMap did not pass its query's filter as the system began.")
    loaded = maps[key]
    return loaded[1] if loaded is not None and loaded[0] == handle else None


@compiles(TileMap._map_if_loaded)
def _map_if_loaded(c: Code, tilemap: Value) -> Value:
    if tilemap.kind.counted:  # The system has only just made it.
        return NONE
    maps, handle = (
        viewed(c, tilemap.kind.python_type, MAPS),
        tilemap.kind.attribute(c, tilemap, "map"),
    )
    return c.run(_find_map, maps, _key_of(c, tilemap), handle)


@compiles(TileMap._whole)
def _whole(c: Code, tilemap: Value, map: Value) -> Value:
    maps = viewed(c, tilemap.kind.python_type, WHOLE_MAPS)
    return maps.kind.item(c, maps, _id_of(c, map))


def _number_at(address: int, position: int) -> Any:
    """One of the ids of a chunk."""


@compiles(_number_at)
def _read_number(c: Code, address: Value, position: Value) -> Value:
    place = c.offset(c.b.inttoptr(address.only, POINTER), position.only, 4)
    return integer(c.b.zext(c.load(place, I32, "input"), I64))


def _find_id(originals: Any, edited: Any, key: int, chunks: int, layer: int, x: int, y: int) -> Any:
    column, row, position = x // SIDE, y // SIDE, y % SIDE * SIDE + x % SIDE
    address = edited.addresses.get((key, layer, column, row), 0) if edited.addresses else 0
    if address and _number_at(address, position) != UNCHANGED:
        return _number_at(address, position)
    address = originals.addresses.get((chunks, column, row), 0)
    return _number_at(address, position) if address else 0


@compiles(TileMap._id_at)
def _id_at(c: Code, tilemap: Value, chunks: Value, x: Value, y: Value) -> Value:
    tables = [
        viewed(c, tilemap.kind.python_type, each) for each in (ORIGINAL_CHUNKS, EDITED_CHUNKS)
    ]
    layer = chunks.kind.attribute(c, chunks, "layer_id")
    return c.run(_find_id, *tables, _key_of(c, tilemap), _id_of(c, chunks), layer, x, y)


def _find_ids(tilemap: TileMap, chunks: Any, x: int, y: int, width: int, height: int) -> Any:
    ids = np.zeros((height, width), np.uint32)
    for row in range(height):
        for column in range(width):
            ids[row, column] = tilemap._id_at(chunks, x + column, y + row)
    return ids


@compiles(TileMap._ids_in)
def _ids_in(c: Code, *arguments: Value) -> Value:
    return c.run(_find_ids, *arguments)


@compiles(Map._refuse_layer)
def _refuse_layer(c: Code, map: Value, name: Value) -> Value:
    original = described_as(["original"], _id_of(c, map).only)
    return c.fail(layer_error, original, name, raises=ValueError)


@compiles(TileMap.set, TileMap.fill)
def _change(c: Code, *positional: Value, **named: Value) -> None:
    raise Refusal(
        "Compiled code reads tiles, but cannot change them. Send an event, and change them in an "
        "interpreted system."
    )
