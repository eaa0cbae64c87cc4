"""The plugin that loads, spawns and draws tile maps."""

from dataclasses import dataclass

from covey import App, First, FixedFirst, LateUpdate, Mode, OnAdd, OnLoad, World
from covey.assets import AssetServer, PublishAssets
from covey.plugin import EVERY_MODE
from covey.render import Extract, RenderStartup
from covey.render.drawing import track_drawn
from covey.scene import spawn_scenes
from covey.sprite.drawing import SpriteRenderer, StartSprites, extract_sprites
from covey.text import TextPlugin
from covey.tilemap.colliders import build_tile_colliders
from covey.tilemap.components import MapLayer, TileMap
from covey.tilemap.extraction import Tiler, extract_maps
from covey.tilemap.spawning import animate_tiles, bind_loaded_map, bind_new_map, spawn_maps
from covey.tilemap.tiled.loader import TiledLoader


@dataclass(frozen=True)
class TileMapPlugin:
    """Loads Tiled's maps, and spawns and draws each TileMap."""

    def build(self, app: App) -> None:
        """Add the loader of Tiled's maps, and the systems that spawn and draw them."""
        app.require_plugin(TextPlugin)
        server = app.world.resource(AssetServer).add_loader(TiledLoader())
        track_drawn(app.world, MapLayer)
        app.world.observe(OnAdd[TileMap], bind_new_map, priority=1000)
        app.world.observe(OnLoad[TileMap], bind_loaded_map, priority=1000)
        arrivals = PublishAssets, spawn_scenes
        app.add_systems(First, spawn_maps, after=arrivals, order=-1e9, modes=EVERY_MODE)
        app.add_systems(First, build_tile_colliders, after=spawn_maps, order=-1e9, modes=EVERY_MODE)
        app.add_systems(FixedFirst, build_tile_colliders, order=-1e9)  # for edits within a step
        app.add_systems(LateUpdate, animate_tiles, modes=Mode.PREVIEW | Mode.PLAY)
        app.add_systems(Extract, extract_maps, after=extract_sprites)

        def start_tiler(world: World) -> None:
            world.insert_resource(Tiler(world.resource(SpriteRenderer), server))

        # It starts after text does, so an entity's tiles are drawn over its Text.
        app.sub_app("render").add_systems(RenderStartup, start_tiler, after=StartSprites, order=1)
