"""The structs and constants of core/quads.pxd, for Python."""

import struct

import numpy as np

from covey.sprite._batch import constants

CONSTANTS = constants()

LOOK = np.dtype(
    {
        "names": ["middle", "half_size", "texels", "numbers", "color", "flags", "style"],
        "formats": ["2f4", "2f4", "4u2", "2f4", "4f2", "u4", "u4"],
        "offsets": [0, 8, 16, 16, 24, 40, 44],
    }
)
CELL = struct.Struct("6f4H2I")
