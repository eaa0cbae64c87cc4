"""Gives tools the renderer and its targets. It is not public."""

from covey.render.gpu import again_after_loss, working_gpu
from covey.render.image import _FORMATS, MAX_SIDE
from covey.render.image_loader import ImageLoader
from covey.render.projection import of_screen
from covey.render.renderer import Renderer
from covey.render.surface import Surface
from covey.render.targets import Offscreen, RenderTarget, read_back
from covey.render.views import pixels_of

__all__ = [
    "MAX_SIDE",
    "_FORMATS",
    "ImageLoader",
    "Offscreen",
    "RenderTarget",
    "Renderer",
    "Surface",
    "again_after_loss",
    "of_screen",
    "pixels_of",
    "read_back",
    "working_gpu",
]
