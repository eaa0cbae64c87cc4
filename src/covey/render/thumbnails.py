"""The small picture that a save keeps of the last frame."""

import io
import logging

from covey.render.renderer import Renderer
from covey.render.targets import read_back

LONGEST_SIDE = 256

_log = logging.getLogger("covey")


def take_thumbnail(renderer: Renderer) -> bytes:
    """A PNG, or no bytes if nothing has been drawn. It does not touch the game's world."""
    import PIL.Image

    try:
        if (texture := renderer.last_picture()) is None:
            return b""
        pixels = read_back(texture).pixels
    except Exception as error:  # A picture is not worth the player's save.
        _log.warning("The save has no thumbnail, since drawing it failed: %s", error)
        return b""
    picture, encoded = PIL.Image.fromarray(pixels).convert("RGB"), io.BytesIO()
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), PIL.Image.Resampling.BOX, reducing_gap=1.0)
    picture.save(encoded, "PNG", compress_level=1)
    return encoded.getvalue()
