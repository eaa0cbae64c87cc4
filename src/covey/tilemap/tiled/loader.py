"""The loader of Tiled's maps."""

from covey.assets import LoadContext
from covey.assets.text_files import searchable_text
from covey.math import Vec2
from covey.tilemap.lattice import make_lattice
from covey.tilemap.map import Map
from covey.tilemap.tiled.layers import Layers
from covey.tilemap.tiled.properties import color_of
from covey.tilemap.tiled.reading import MapReader
from covey.tilemap.tiled.schema import MapElement
from covey.tilemap.tiled.tilesets import Tilesets


class TiledLoader:
    """It reads tile sets and templates too, so a change to any of them reloads the map."""

    kind = Map
    extensions: tuple[str, ...] = ("tmx", "tmj", "json")

    def recognises(self, data: bytes) -> bool:
        """Scenes and sprite sheets end in .json too."""
        text = searchable_text(data)
        return '"tilewidth"' in text and '"covey_scene"' not in text

    def load(self, data: bytes, context: LoadContext) -> Map:
        try:
            return _read_map(data, MapReader(context))
        except RecursionError:
            raise ValueError("It is nested too deeply.") from None


def _read_map(data: bytes, reading: MapReader) -> Map:
    element = reading.typed(reading.documents.parse(data, "map"), MapElement)
    lattice = make_lattice(
        element.orientation,
        (element.tilewidth, element.tileheight),
        element.height,
        element.renderorder,
        element.hexsidelength,
        element.staggeraxis,
        element.staggerindex,
    )
    reading.cell_size = lattice.width, lattice.height
    tilesets = Tilesets(reading, element.tilesets)
    layers = Layers(reading, element, tilesets, lattice)
    properties = reading.properties(element, "")
    return Map(
        orientation=element.orientation,
        cells=layers.cells(),
        layers=tuple(layers.found.values()),
        is_infinite=element.infinite,
        kind=element.kind,
        properties=properties,
        background=color_of(element.backgroundcolor) if element.backgroundcolor else None,
        problems=tuple(reading.problems.values()),
        _lattice=lattice,
        _tilesets=tilesets.sets,
        _tiles=tilesets.tiles,
        _sheets=tilesets.sheets,
        _parallax_origin=Vec2(element.parallaxoriginx, -element.parallaxoriginy),
    )
