"""The plugin that draws sprites, shapes and gizmos."""

from dataclasses import dataclass

from covey import App, First, FixedFirst, FixedLast, PostUpdate, SystemSet, World
from covey.assets import AssetServer
from covey.plugin import EVERY_MODE
from covey.render import (
    Extract,
    Gpu,
    Render,
    RenderBegin,
    RenderPlugin,
    RenderStartup,
    propagate_visibility,
)
from covey.render.drawing import Textures, extract_views, track_drawn, update_cameras
from covey.sprite import gizmos
from covey.sprite.animation import add_animation
from covey.sprite.camera_motion import CameraMotion, track_camera_motion
from covey.sprite.components import Circle, Line, Rectangle, Sprite
from covey.sprite.extraction import Rewinding, extract_sprites
from covey.sprite.gizmos import Gizmos
from covey.sprite.material import Material
from covey.sprite.renderer import SpriteRenderer, draw_background, draw_sprites, prepare_sprites
from covey.sprite.shader import ShaderLoader

StartSprites = SystemSet("StartSprites")
"""The set in RenderStartup that inserts the SpriteRenderer."""


@dataclass(frozen=True)
class SpritePlugin:
    """Draws Sprite, Circle, Rectangle, Line and Gizmos, and plays each Animation."""

    def build(self, app: App) -> None:
        """Add the systems that animate and draw sprites, and the loaders of their assets."""
        app.require_plugin(RenderPlugin)
        server = app.world.resource(AssetServer)
        server.add_loader(ShaderLoader()).add_type(Material)
        track_drawn(app.world, Rectangle, Circle, Line, Sprite)
        add_animation(app)
        _add_gizmos(app)
        _add_camera_motion(app)
        app.add_systems(Extract, extract_sprites, after=extract_views)

        def start_sprites(world: World) -> None:
            world.insert_resource(
                SpriteRenderer(world.resource(Gpu), world.resource(Textures), server)
            )

        drawing = app.sub_app("render")
        app.world.add_extension(Rewinding(drawing.world))
        drawing.add_systems(RenderStartup, start_sprites, in_set=StartSprites)
        drawing.add_systems(RenderBegin, prepare_sprites)
        drawing.add_systems(Render, draw_background, before=draw_sprites, order=-1000)
        drawing.add_systems(Render, draw_sprites)


def _add_gizmos(app: App) -> None:
    app.insert_resource(Gizmos())
    app.world.add_extension(gizmos.DrawnGizmos(app.world))
    for schedule, clear in ((First, gizmos.clear_gizmos), (FixedFirst, gizmos.begin_step_gizmos)):
        app.add_systems(schedule, clear, before_readers_of=Gizmos, modes=EVERY_MODE)
    app.add_systems(FixedLast, gizmos.end_step_gizmos, after_readers_of=Gizmos, modes=EVERY_MODE)


def _add_camera_motion(app: App) -> None:
    motion = CameraMotion(app.world)
    app.insert_resource(motion).world.add_extension(motion)
    after = propagate_visibility, update_cameras
    app.add_systems(PostUpdate, track_camera_motion, after=after, modes=EVERY_MODE)
