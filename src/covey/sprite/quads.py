"""The structs and constants of core/quads.pxd, for Python."""

import struct

import numpy as np

from covey.sprite._batch import constants

CONSTANTS = constants()

# With a gap or an overlap between its fields, np.concatenate would give another type.
QUAD = np.dtype(
    [
        ("middle", "2f4"),
        ("half_size", "2f4"),
        ("texels", "4u2"),
        ("color", "4f2"),
        ("reserved", "2f4"),
        ("flags", "u4"),
        ("style", "u4"),
    ]
)
"""The NumPy type of one quad. Begin with `np.zeros(count, QUAD)`.

`middle` and `half_size` place it in the space of its entity, and a negative half mirrors it.
`color` is sRGB and alpha, from 0 to 1, and multiplies that of the group. `flags` are QuadFlags.
A picture has the x, y, width and height of its `texels` on an atlas page, whose number is its
`style`. Leave `reserved` at zero.
"""
CELL = struct.Struct("6f4H2I")
"""One frame of a sheet, or a whole image.

It has its width and height in world units; its middle and half size, as fractions of those; and
the texels, the flags and the page of its quad.
"""


class QuadFlags:
    """The bits of a quad's `flags`. With none, the quad is filled with its colour."""

    PICTURE = CONSTANTS["PICTURE"]
    """The quad shows its `texels` of the atlas page `style`, multiplied by its colour."""
    MISSING = CONSTANTS["MISSING"]
    """The quad shows the magenta and black squares of a missing picture. Do not add PICTURE."""
    NEAREST = CONSTANTS["NEAREST"]
    """The texels are crisp squares, and are not smoothed."""
    ADD = CONSTANTS["ADD"]
    """The quad adds its light to what is behind it."""
    ROTATED = CONSTANTS["ROTATED"]
    """The picture lies on its page turned by a quarter, as a sheet's rotated frame does."""
    PREMULTIPLIED = CONSTANTS["PREMULTIPLIED"]
    """The page has premultiplied alpha, as a camera's target does."""
    GLYPH = CONSTANTS["GLYPH"]
    """The quad is kept on the grid of pixels. Unless UNTINTED, it takes only its texels' alpha."""
    UNTINTED = CONSTANTS["UNTINTED"]
    """Of its group's colour, the quad takes only the alpha."""
    ONLY_FRAME = CONSTANTS["ONLY_FRAME"]
    """The CELL is a whole image, which is shown whatever frame is asked for."""
    SIXTH_TURN = CONSTANTS["SIXTH_TURN"]
    """Up to five times this turns the quad clockwise, by 60 degrees each."""
