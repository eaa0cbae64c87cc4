"""What it takes to show all of a map."""

import numpy as np

from covey.assets import Handle
from covey.render import Image
from covey.tilemap.chunks import SIDE
from covey.tilemap.lattice import Box, Point
from covey.tilemap.layers import Layer
from covey.tilemap.map import Map
from covey.tilemap.placing import overhang, place_tile
from covey.tilemap.tiles import ID_BITS


def is_shown(layer: Layer) -> bool:
    return layer.visible and (layer._group is None or is_shown(layer._group))


def images_of(data: Map) -> list[Handle[Image]]:
    found = [each.image for each in data._tilesets]
    found += [cut.image for each in data._tilesets for cut in each.cuts.values()]
    found += [each._picture.image for each in data.layers if each._picture]
    return [each for each in dict.fromkeys(found) if each is not None]


def extent_of(data: Map) -> Box:
    """Of its cells, and of the tiles, images and objects that stick out of them."""
    left, bottom, right, top = data._box
    points = [(left, bottom), (right, top)]
    for layer in filter(is_shown, data.layers):
        own = _corners_of_tiles(data, layer)
        own += [point for each in layer.objects if each.visible for point in each._outline()]
        if layer._picture is not None:
            own += [(0, 0), (layer._picture.width, -layer._picture.height)]
        points += [(x + layer.offset.x, y + layer.offset.y) for x, y in own]
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _corners_of_tiles(data: Map, layer: Layer) -> list[Point]:
    """Only those in the chunks along the map's edges can stick out."""
    left, top, right, bottom = data.cells
    near = SIDE + 2 * overhang(data) / min(data.cell_size)
    points: list[Point] = []
    for (column, row), ids in layer._chunks.by_key.items() if layer._chunks else ():
        x, y = column * SIDE, row * SIDE
        if min(x - left, right - x, y - top, bottom - y) > near:
            continue
        for id in np.unique(ids).tolist():
            if (tileset := data._tileset_of(id & ID_BITS)) and (cut := tileset.cut(id & ID_BITS)):
                rows, columns = np.nonzero(ids == id)
                xs, ys = data._lattice.corner(x + columns, y + rows)
                place = place_tile(data, id, (cut.width, cut.height))
                for across, along in (place.apply(0, 0), place.apply(1, 1)):
                    points += [(xs.min() + across, ys.min() + along)]
                    points += [(xs.max() + across, ys.max() + along)]
    return [(float(x), float(y)) for x, y in points]
