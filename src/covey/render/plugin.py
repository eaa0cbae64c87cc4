"""The plugin that adds the render app."""

from dataclasses import dataclass
from functools import partial

from covey import App, Mode, PostUpdate, Update
from covey.assets import AssetPlugin, AssetServer
from covey.plugin import EVERY_MODE, Thumbnails, track_spawn_order
from covey.render.camera import Camera2D, ClearColor
from covey.render.follow import follow_targets
from covey.render.image_loader import ImageLoader
from covey.render.inheritance import propagate_visibility
from covey.render.renderer import Renderer
from covey.render.schedules import Extract, RenderWorld
from covey.render.thumbnails import take_thumbnail
from covey.render.views import extract_views, update_cameras
from covey.transform import TransformPlugin, interpolate_transforms, propagate_transforms
from covey.window import WindowPlugin
from covey.window.native import WindowHooks


@dataclass(frozen=True)
class RenderPlugin:
    """Adds cameras, visibility, images, and the sub-app "render".

    A frame is drawn when there is a window. With `offscreen`, it is drawn without one too.
    """

    offscreen: bool = False

    is_unique = True

    def build(self, app: App) -> None:
        """Add the loader of images, the systems of cameras and visibility, and the render app."""
        for needed in (TransformPlugin, AssetPlugin, WindowPlugin):
            app.require_plugin(needed)
        app.world.resource(AssetServer).add_loader(ImageLoader())
        if not app.world.has_resource(ClearColor):
            app.insert_resource(ClearColor())
        track_spawn_order(app.world)  # Cameras of equal order go by them.
        _add_game_systems(app)

        drawing = App()
        renderer = Renderer(app, drawing, always_draws=self.offscreen)
        drawing.add_systems(Update, renderer.draw, modes=EVERY_MODE)
        app.add_sub_app("render", drawing, renderer.extract)
        app.insert_resource(renderer)
        app.insert_resource(RenderWorld(drawing.world, renderer.frame, app.world))
        app.world.extension(Thumbnails).take = partial(take_thumbnail, renderer)
        hooks = app.world.extension(WindowHooks)
        hooks.on_open.append(renderer.open_surface)
        hooks.on_close.append(renderer.close_surface)


def _add_game_systems(app: App) -> None:
    app.add_systems(
        PostUpdate,
        follow_targets,
        after=interpolate_transforms,
        before=propagate_transforms,
        modes=Mode.PREVIEW | Mode.PLAY,
    )
    # Both sweeps keep their marks in the hierarchy itself, so they must not overlap.
    app.add_systems(PostUpdate, propagate_visibility, after=propagate_transforms, modes=EVERY_MODE)
    app.add_systems(
        PostUpdate,
        update_cameras,
        after=propagate_transforms,
        before_readers_of=Camera2D,
        modes=EVERY_MODE,
    )
    app.add_systems(Extract, extract_views, order=-1000)
