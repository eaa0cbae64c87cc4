"""The structs and constants of core/quads.pxd, for Python."""

import struct

import numpy as np

from covey.sprite._batch import constants

CONSTANTS = constants()

QUAD = np.dtype(
    {
        "names": ["middle", "half_size", "texels", "numbers", "color", "flags", "style"],
        "formats": ["2f4", "2f4", "4u2", "2f4", "4f2", "u4", "u4"],
        "offsets": [0, 8, 16, 16, 24, 40, 44],
    }
)
"""The NumPy type of one quad, in the space of its entity.

`middle` and `half_size` place it, and a negative half mirrors it. `color` is sRGB, and multiplies
that of the group. `flags` are QuadFlags. A picture has the x, y, width and height of its `texels`
on an atlas page, whose number is its `style`. `numbers` is the renderer's own.
"""
CELL = struct.Struct("6f4H2I")
"""One frame of a sheet, or a whole image.

It has its width and height in world units; its middle and half size, as fractions of those; and
the texels, the flags and the page of its quad.
"""


class QuadFlags:
    """The bits of a quad's `flags`. With none, the quad is filled with its colour."""

    PICTURE = CONSTANTS["PICTURE"]
    """The quad shows its texels."""
    MISSING = CONSTANTS["MISSING"]
    """The quad shows the placeholder's squares instead."""
    NEAREST = CONSTANTS["NEAREST"]
    """Texels are crisp squares."""
    ADD = CONSTANTS["ADD"]
    """The quad adds its light to what is behind it."""
    ROTATED = CONSTANTS["ROTATED"]
    """The picture lies on its page turned by a quarter, as a sheet's rotated frame does."""
    PREMULTIPLIED = CONSTANTS["PREMULTIPLIED"]
    """The page has premultiplied alpha, as a camera's target does."""
    GLYPH = CONSTANTS["GLYPH"]
    """The quad is kept on the grid of pixels."""
    UNTINTED = CONSTANTS["UNTINTED"]
    """Of its group's colour, the quad takes only the alpha."""
    ONLY_FRAME = CONSTANTS["ONLY_FRAME"]
    """The CELL is a whole image, which is shown whatever frame is asked for."""
    SIXTH_TURN = CONSTANTS["SIXTH_TURN"]
    """Up to five times this turns the quad clockwise, by 60 degrees each."""
