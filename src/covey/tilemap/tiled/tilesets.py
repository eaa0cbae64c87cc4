"""The tile sets of a map, and those of its templates."""

import numpy as np

from covey.assets import Handle
from covey.sprite import Frame, SpriteSheet
from covey.tilemap.chunks import Chunks
from covey.tilemap.map import tileset_of
from covey.tilemap.objects import MapObject
from covey.tilemap.tiled.outlines import read_outline
from covey.tilemap.tiled.reading import MapReader, beside
from covey.tilemap.tiled.schema import (
    LayerElement,
    ObjectElement,
    Plain,
    TileElement,
    TilesetElement,
    TilesetReference,
)
from covey.tilemap.tiles import ID_BITS, Cut, Tile, Tileset


class Tilesets:
    def __init__(self, reading: MapReader, entries: list[Plain]) -> None:
        self.sets: list[Tileset] = []
        self.tiles: dict[int, Tile] = {}
        self.sheets: dict[int, Handle[SpriteSheet]] = {}
        self._reading = reading
        self._first_ids: dict[str, int] = {}  # by file
        references = [(reading.typed(each, TilesetReference), each) for each in entries]
        for reference, plain in sorted(references, key=lambda pair: pair[0].firstgid):
            self._add(reference.firstgid, reference.source and beside("", reference.source), plain)

    def first_id_of(self, file: str) -> int:
        """A template's tile set may be one that the map lacks."""
        if file not in self._first_ids:
            self._add(self.sets[-1].last_id + 1 if self.sets else 1, file, {})
        return self._first_ids[file]

    def cut(self, id: int) -> Cut | None:
        """An unknown id is noted as a problem."""
        tileset = tileset_of(self.sets, id)
        if (cut := tileset.cut(id) if tileset else None) is None:
            self._reading.note(f"No tile set has the tile id {id}, so a placeholder is drawn")
        return cut

    def check(self, chunks: Chunks) -> None:
        every = list(chunks.by_key.values())
        used: set[int] = set()
        for start in range(0, len(every), 1024):
            ids = np.concatenate(every[start : start + 1024]).ravel() & ID_BITS
            found = np.flatnonzero(np.bincount(ids)) if ids.max() < 1 << 20 else np.unique(ids)
            used.update(found[:100_000].tolist())
        for id in sorted(used - {0}):
            self.cut(id)

    def add_sheet(self, id: int) -> None:
        """An object shows its tile as a Sprite."""
        if id not in self.sheets:
            frames = (self.tiles[id].frames if id in self.tiles else ()) or [(id, 1.0)]
            cuts = [(self.cut(shown), seconds) for shown, seconds in frames]
            if pictures := [Frame(*cut, seconds=seconds) for cut, seconds in cuts if cut]:
                self.sheets[id] = self._reading.context.add(f"tile {id}", SpriteSheet(pictures))

    def _add(self, first_id: int, file: str, plain: Plain) -> None:
        reading = self._reading
        with reading.within(
            f"the tile set {file or plain.get('name', '')!r}", None if file else plain
        ):
            element = reading.typed(
                reading.open(file, "tileset") if file else plain, TilesetElement
            )
            whole, cuts = reading.picture(element, file), dict[int, Cut]()
            if whole and not (element.tilewidth and element.tileheight):
                raise ValueError("Its tiles have no size.")
            is_stated = bool(element.imagewidth and element.imageheight)
            is_measured = whole and (element.imagedata or reading.size_of(element, file))
            tileset = Tileset(
                name=element.name,
                first_id=first_id,
                size=(element.tilewidth, element.tileheight),
                image=whole.image if whole else None,
                image_size=(whole.width, whole.height) if whole else None,
                is_unmeasured=bool(whole and not (is_stated or is_measured)),
                margin=element.margin,
                spacing=element.spacing,
                cuts=cuts,
                offset=(element.tileoffset.x, -element.tileoffset.y),
                fills_cell=element.tilerendersize == "grid",
                keeps_aspect=element.fillmode != "stretch",
                alignment=element.objectalignment,
                plain=Tile(properties=reading.properties(element, file)),
            )
            if whole and is_stated:
                self._check_columns(tileset, element, whole)
            # Where the ids of two sets overlap, the later set has them.
            self.tiles = {id: tile for id, tile in self.tiles.items() if id < first_id}
            self.sets.append(tileset)
            self._first_ids[file] = first_id
            for each in element.tiles:
                with reading.within(f"the tile {each.get('id')}", each):
                    tile = reading.typed(each, TileElement)
                    if not whole and (cut := self._cut_of(tile, file)):
                        cuts[first_id + tile.id] = cut
                    self.tiles[first_id + tile.id] = self._tile(tile, tileset, file)
            if tileset.last_id >= ID_BITS:
                raise ValueError(f"Its tile ids go beyond {ID_BITS:,}.")
            for id, known in self.tiles.items():
                for shown, _ in known.frames if id >= first_id else ():
                    self.cut(shown)

    def _check_columns(self, tileset: Tileset, element: TilesetElement, whole: Cut) -> None:
        """Ids count along the rows, so they name other tiles once the rows have another length."""
        before, rows = tileset.columns_and_rows((element.imagewidth, element.imageheight))
        now, _ = tileset.columns_and_rows((whole.width, whole.height))
        if now != before and rows > 1:
            self._reading.note(
                f"{element.image!r} has {now} columns of tiles and had {before}, so tiles have "
                "moved. Open the map in Tiled, let it adjust them, and save both files"
            )

    def _cut_of(self, tile: TileElement, file: str) -> Cut | None:
        """The picture of a tile of a collection: its rectangle, as far as the image reaches."""
        if (whole := self._reading.picture(tile, file)) is None:
            return None
        if (tile.x, tile.y, tile.width, tile.height) == (0, 0, tile.imagewidth, tile.imageheight):
            return whole
        width, height = tile.width or whole.width, tile.height or whole.height
        if tile.imagedata or self._reading.size_of(tile, file):
            width, height = min(width, whole.width - tile.x), min(height, whole.height - tile.y)
        if min(width, height) <= 0:
            self._reading.note(f"A tile's rectangle lies outside its image {tile.image!r}")
            return None
        return Cut(whole.image, tile.x, tile.y, width, height)

    def _tile(self, tile: TileElement, tileset: Tileset, file: str) -> Tile:
        reading, shapes = self._reading, list[MapObject]()
        cut = tileset.cut(tileset.first_id + tile.id)
        height = cut.height if cut else tileset.size[1]
        for each in reading.typed(tile.objectgroup or {}, LayerElement).objects:
            shape = reading.typed(each, ObjectElement)
            outline = read_outline(shape, lambda x, y: (x, height - y))
            properties, kind = reading.properties(shape, file), shape.kind or shape.type
            shapes.append(
                MapObject(id=shape.id, name=shape.name, kind=kind, properties=properties, **outline)
            )
        return Tile(
            kind=tile.kind or tile.type,
            properties={**tileset.plain.properties, **reading.properties(tile, file)},
            frames=tuple((tileset.first_id + f.tileid, f.duration / 1000) for f in tile.animation),
            shapes=tuple(shapes),
        )
