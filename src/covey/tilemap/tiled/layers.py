"""The layers of a map, with their groups made flat."""

import numpy as np

from covey.math import Color, Vec2
from covey.tilemap.chunks import MOST_CELLS, SIDE, Chunks
from covey.tilemap.lattice import Lattice, Range
from covey.tilemap.layers import Layer
from covey.tilemap.tiled.encodings import decode_ids
from covey.tilemap.tiled.objects import Objects
from covey.tilemap.tiled.properties import color_of
from covey.tilemap.tiled.reading import MapReader
from covey.tilemap.tiled.schema import Chunk, LayerElement, MapElement, Plain
from covey.tilemap.tiled.tilesets import Tilesets
from covey.tilemap.tiles import ID_BITS

_TYPES = ("tilelayer", "objectgroup", "imagelayer", "group")
_TOP = Layer(id=0, name="", path="")


class Layers:
    def __init__(
        self, reading: MapReader, whole: MapElement, tilesets: Tilesets, lattice: Lattice
    ) -> None:
        self.found: dict[int, Layer] = {}
        self._reading, self._whole, self._tilesets = reading, whole, tilesets
        self._objects = Objects(reading, tilesets, lattice)
        self._used: list[Range] = []
        self._count = 0
        self._add_all(whole.layers, None)

    def cells(self) -> Range:
        if not (self._whole.infinite and self._used):
            return 0, 0, max(self._whole.width, 1), max(self._whole.height, 1)
        left, top, right, bottom = zip(*self._used, strict=True)
        return min(left), min(top), max(right), max(bottom)

    def _add_all(self, entries: list[Plain], group: Layer | None) -> None:
        for plain in entries:
            with self._reading.within(f"the layer {plain.get('name', '')!r}", plain):
                element = self._reading.typed(plain, LayerElement)
                if element.type not in _TYPES:
                    self._reading.note(f"Layers of the type {element.type!r} are not supported")
                layer = self._read(element, group)
                self.found[layer.id] = layer
            self._add_all(element.layers, layer)

    def _read(self, element: LayerElement, group: Layer | None) -> Layer:
        above, reading = group or _TOP, self._reading
        # The layers of old files have no ids.
        id = (
            element.id if element.id and element.id not in self.found else ID_BITS + len(self.found)
        )
        if element.mode not in ("normal", "add"):
            reading.note(f"The blend mode {element.mode!r} is not supported, and has no effect")
        red, green, blue, alpha = color_of(element.tintcolor or "#ffffff")
        own = red, green, blue, alpha * min(max(element.opacity, 0), 1)
        offset, parallax = (
            Vec2(element.offsetx, -element.offsety),
            Vec2(element.parallaxx, element.parallaxy),
        )
        if element.type == "imagelayer":
            offset += Vec2(element.x, -element.y)
        return Layer(
            id=id,
            name=element.name,
            path=f"{group.path}/{element.name}" if group else element.name,
            kind=element.kind,
            properties=reading.properties(element, ""),
            visible=element.visible,
            offset=above.offset + offset,
            parallax=above.parallax * parallax,
            color=Color(*(a * b for a, b in zip(above.color, own, strict=True))),
            objects=self._objects.of_layer(element),
            _group=group,
            _own_parallax=parallax,
            _chunks=self._read_tiles(element, id) if element.type == "tilelayer" else None,
            _picture=reading.picture(element, ""),
            _repeats=(element.repeatx, element.repeaty),
            _is_additive=element.mode == "add" or above._is_additive,
        )

    def _read_tiles(self, element: LayerElement, id: int) -> Chunks:
        chunks, pieces = Chunks(id), element.chunks
        is_blank = not (element.data.strip() if isinstance(element.data, str) else element.data)
        if not pieces and not (is_blank and self._whole.infinite):
            width = self._whole.width if element.width is None else element.width
            height = self._whole.height if element.height is None else element.height
            pieces = [Chunk(0, 0, width, height, element.data)]
        for piece in pieces:
            self._count += -(-piece.width // SIDE) * -(-piece.height // SIDE) * SIDE * SIDE
            if self._count > MOST_CELLS:
                raise ValueError(f"A map's layers may have {MOST_CELLS:,} cells in all. Split it.")
            ids = decode_ids(
                piece.data, element.encoding, element.compression, piece.width, piece.height
            )
            x, y = piece.x + int(element.x), piece.y + int(element.y)
            if self._whole.infinite and ids.any():
                rows, columns = (np.flatnonzero(ids.any(axis=axis)).tolist() for axis in (1, 0))
                self._used.append(
                    (x + columns[0], y + rows[0], x + columns[-1] + 1, y + rows[-1] + 1)
                )
            chunks.add(x, y, ids)
        self._tilesets.check(chunks)
        return chunks
