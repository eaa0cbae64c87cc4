"""Bringing the sprite batch up to date with each map. Nothing here changes the game's world."""

import math

from covey import Entity, Query, Res
from covey.assets import AssetServer
from covey.render import InheritedVisibility, RenderWorld
from covey.render.textures import Textures
from covey.sprite import Filter
from covey.sprite.painter import Painter
from covey.sprite.quads import CONSTANTS
from covey.tilemap.components import MapLayer, SpawnedMap, TileMap
from covey.tilemap.palette import Images, Palette
from covey.tilemap.streaming import Stream, Streamed, StreamedImage, StreamedTiles
from covey.transform import GlobalTransform


class _Shown:
    def __init__(self, spawned: SpawnedMap, filter: Filter, images: Images) -> None:
        assert spawned.map is not None
        flags = CONSTANTS["NEAREST"] if filter is Filter.NEAREST else 0
        self.filter = filter
        self.stream = Stream(spawned.data, Palette(spawned.data, spawned.map, images, flags), {})
        self.groups: dict[int, Streamed] = {}
        for layer in spawned.data.layers:
            if layer._chunks is not None:
                self.groups[layer.id] = StreamedTiles(self.stream, layer)
            elif layer._picture is not None:
                self.groups[layer.id] = StreamedImage(self.stream, layer)


class Tiler:
    """A resource of the render world."""

    def __init__(self, painter: Painter, textures: Textures, server: AssetServer) -> None:
        self.batch = painter.batch
        self.source = painter.batch.add_source(CONSTANTS["GROUPS"])
        self.shown: dict[Entity | None, _Shown] = {}
        self._images = Images(painter, server)
        self._textures, self._textures_revision = textures, textures.revision

    def follow_images(self) -> None:
        has_new_targets = self._textures_revision != self._textures.revision
        self._textures_revision = self._textures.revision
        for key in list(self._images) if has_new_targets else self._images.outdated():
            self._images.forget(key)
            self.shown, self.source.is_stale = {}, True

    def follow_map(self, root: Entity, tilemap: TileMap, spawned: SpawnedMap) -> _Shown:
        shown, filter = self.shown.get(root), tilemap.filter
        if shown is None or shown.stream.data is not spawned.data or shown.filter is not filter:
            shown, self.source.is_stale = _Shown(spawned, filter, self._images), True
        stream, edits, time = shown.stream, tilemap._edits_of(spawned.map), spawned.time
        if edits is not stream.edits or not stream.steady[0] <= time < stream.steady[1]:
            stream.edits, stream.steady = edits, (-math.inf, math.inf)
            self.batch.touch()
        stream.time = time
        return shown


def extract_maps(
    render: Res[RenderWorld],
    maps: Query[tuple[Entity, TileMap, SpawnedMap]],
    layers: Query[tuple[MapLayer, GlobalTransform, InheritedVisibility]],
) -> None:
    tiler = render.world.resource(Tiler)
    tiler.follow_images()
    shown: dict[Entity | None, _Shown] = {
        root: tiler.follow_map(root, tilemap, spawned)
        for root, tilemap, spawned in maps
        if spawned.data is not None
    }
    tiler.source.is_stale |= len(shown) != len(tiler.shown)
    tiler.shown = shown

    def group_of(entity: int) -> Streamed | None:
        layer = layers[Entity(entity)][0]
        return shown[layer.map].groups.get(layer.id) if layer.map in shown else None

    tiler.source.sync(layers, group_of)
