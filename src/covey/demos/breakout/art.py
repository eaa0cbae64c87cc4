"""The palette, and pictures worked out with NumPy. They are grey, and each Sprite tints its own."""

import numpy as np

from covey import Color, Resource
from covey.assets import Handle
from covey.render import Image

NIGHT = Color.from_hex("#0c0a22")
DUSK = Color.from_hex("#6a45f0")
FAINT = Color.from_hex("#9a96cc")
NEON = Color.from_hex("#5ce6ff")
FIRE = Color.from_hex("#ff9a2e")
STEEL = Color.from_hex("#dfe4f7")
RAINBOW = tuple(
    Color.from_hex(code)
    for code in ("#ff4f87", "#ff9447", "#ffdd55", "#4ff0a5", "#45b8ff", "#b07cff")
)
BRICK_HALO = 10  # How far a brick's picture reaches beyond the brick


class Art(Resource):
    brick: Handle[Image]
    glow: Handle[Image]


def draw_brick(width: int = 74, height: int = 24, radius: int = 5) -> Image:
    """A glossy tile with a bright rim and a halo, at two texels to the unit."""
    reach_x, reach_y = width / 2 + BRICK_HALO, height / 2 + BRICK_HALO
    x = np.arange(0.25 - reach_x, reach_x, 0.5)
    y = np.arange(0.25 - reach_y, reach_y, 0.5)[:, np.newaxis]
    beyond_x, beyond_y = abs(x) - width / 2 + radius, abs(y) - height / 2 + radius
    outside = np.hypot(beyond_x.clip(0), beyond_y.clip(0)) - radius
    rim = (outside + 2.5).clip(0, 1)
    face = (0.76 - 0.3 * y / height + 0.07 * (y < -2)).clip(rim, 1)
    halo = 0.16 * (1 - outside / BRICK_HALO).clip(0, 1) ** 3
    return Image(np.dstack([face, (0.5 - 2 * outside).clip(halo, 1)]))


def draw_glow(side: int = 64) -> Image:
    """A soft spot of light."""
    across = np.linspace(-1, 1, side)
    light = (1 - np.hypot(across, across[:, np.newaxis])).clip(0) ** 3
    return Image(np.dstack([np.ones_like(light), light]))
