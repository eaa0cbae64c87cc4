"""Bringing the sprite batch up to date with each map. Nothing here changes the game's world."""

import math

from covey import Entity, Query, Res
from covey.assets import AssetServer
from covey.render import InheritedVisibility, RenderWorld
from covey.sprite import Filter
from covey.sprite.drawing import QuadFlags, QuadGroups, SpriteRenderer
from covey.tilemap.components import MapLayer, SpawnedMap, TileMap
from covey.tilemap.palette import Images, Palette
from covey.tilemap.streaming import Stream, Streamed, StreamedImage, StreamedTiles
from covey.transform import GlobalTransform


class _Shown:
    def __init__(self, spawned: SpawnedMap, filter: Filter, images: Images) -> None:
        assert spawned.map is not None
        flags = QuadFlags.NEAREST if filter is Filter.NEAREST else 0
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

    def __init__(self, renderer: SpriteRenderer, server: AssetServer) -> None:
        self.groups = QuadGroups(renderer)
        self.shown: dict[Entity | None, _Shown] = {}
        self._images = Images(renderer, server)

    def follow_images(self) -> None:
        if self._images.drop_outdated():
            self.shown = {}
            self.groups.mark_stale()

    def follow_map(self, root: Entity, tilemap: TileMap, spawned: SpawnedMap) -> _Shown:
        shown, filter = self.shown.get(root), tilemap.filter
        if shown is None or shown.stream.data is not spawned.data or shown.filter is not filter:
            shown = _Shown(spawned, filter, self._images)
            self.groups.mark_stale()
        stream, edits, time = shown.stream, tilemap._edits_of(spawned.map), spawned.time
        if edits is not stream.edits or not stream.steady[0] <= time < stream.steady[1]:
            stream.edits, stream.steady = edits, (-math.inf, math.inf)
            self.groups.restream()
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
    if len(shown) != len(tiler.shown):
        tiler.groups.mark_stale()
    tiler.shown = shown

    def group_of(entity: int) -> Streamed | None:
        layer = layers[Entity(entity)][0]
        return shown[layer.map].groups.get(layer.id) if layer.map in shown else None

    tiler.groups.sync(layers, MapLayer, group_of)
