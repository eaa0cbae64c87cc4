"""An emitter as a group of the sprite batch. Its parts only hold its place in the order."""

import math
import struct

import numpy as np

from covey.particles.emitter import ParticleEmitter, ParticleFrames
from covey.particles.packing import style_of
from covey.sprite import Blend, Filter
from covey.sprite.drawing import CELL, CustomDraw, QuadFlags, Quads


class EmitterLook:
    """It has a part for each page that its `cells` are on."""

    def __init__(
        self, entity: int, emitter: ParticleEmitter, cells: bytes, draw: CustomDraw
    ) -> None:
        self.entity = entity
        self.cells = cells
        unpacked = list(CELL.iter_unpack(cells))
        pages = sorted({cell[-1] for cell in unpacked})
        self.place = draw.place(entity, pages)  # Each particle is culled by itself.
        self.bounds = self.place.bounds
        sizes, colors = emitter.size_over_life, emitter.color_over_life
        reach = max(sizes) * max(_reach_of(*cell[:6]) for cell in unpacked)
        self.style = style_of(emitter, reach)
        flags = QuadFlags.ADD if emitter.blend is Blend.ADD else 0
        flags |= QuadFlags.NEAREST if emitter.filter is Filter.NEAREST else 0
        plays = emitter.frames is ParticleFrames.OVER_LIFE
        head = len(unpacked), plays, flags, emitter.local, len(sizes), len(colors)
        stops = np.array([*sizes, *(part for color in colors for part in color)], np.float32)
        self.words = struct.pack("6I", *head) + stops.tobytes()
        """The end of its record: see particles.wgsl."""

    def at_scale(self, pixels_per_unit: float) -> Quads:
        return self.place


def _reach_of(
    width: float, height: float, x: float, y: float, half_width: float, half_height: float
) -> float:
    return math.hypot(abs(x) + half_width, (abs(y) + half_height) * height / width)
