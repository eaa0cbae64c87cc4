"""SpriteImages of the game."""

from covey import App, AssetError, ScheduleError
from covey.assets import Assets, Handle
from covey.plugin.frames import frame_status
from covey.render.gpu import again_after_loss
from covey.render.image import Image
from covey.render.renderer import Renderer
from covey.render.targets import read_back
from covey.render.textures import Textures


def screenshot(app: App, target: Handle[Image] | None = None) -> Image:
    """Draw the world as the last frame left it, at the window's size. It needs no window.

    With a `target`, it gives what cameras have drawn onto that image instead.
    """
    if not app.world.has_resource(Renderer):
        raise ScheduleError(
            "This app draws nothing, so it has no screenshot. Add DefaultPlugins() to it."
        )
    if not frame_status(app).has_started:
        raise ScheduleError("There is no frame to take a screenshot of. Call app.update() first.")
    return again_after_loss(lambda: _draw_and_read(app, target))


def _draw_and_read(app: App, target: Handle[Image] | None) -> Image:
    renderer = app.world.resource(Renderer)
    canvas = renderer.extract_offscreen()
    renderer.draw(renderer.world)
    texture = canvas.texture
    if target is not None:
        image = app.world.resource(Assets[Image]).get(target)
        texture = None if image is None else renderer.world.resource(Textures).find(image)
    if texture is None or not texture.is_target:
        raise AssetError(f"No camera has drawn onto {target}. Make it the target of a Camera.")
    return read_back(texture)
