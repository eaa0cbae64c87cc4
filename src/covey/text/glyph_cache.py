"""Glyphs in the atlas."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from covey.sprite.drawing import Atlas, QuadFlags, Region
from covey.text.face import Face
from covey.text.glyphs import rasterise

SHIFTS = 4
"""How many places a small glyph can have across a pixel."""
LARGEST_SHIFTED = 48


class Glyph(NamedTuple):
    region: Region
    left: int
    top: int
    width: int
    height: int
    flags: int


class GlyphCache:
    """It keeps the latest ones. A text that is shown keeps its own as well."""

    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        self._small = lru_cache(4096)(self._make)
        self._large = lru_cache(256)(self._make)

    def get(self, face: Face, glyph: int, em: float, shift: int) -> Glyph | None:
        return (self._small if em <= LARGEST_SHIFTED else self._large)(face, glyph, em, shift)

    def _make(self, face: Face, glyph: int, em: float, shift: int) -> Glyph | None:
        bitmap = rasterise(face, glyph, em, shift / SHIFTS)
        if bitmap is None:
            return None
        # A clear border keeps the edges smooth when it is turned or scaled.
        height, width = (side + 2 for side in bitmap.pixels.shape[:2])
        pixels = np.zeros((height, width, 4), np.uint8)
        pixels[1:-1, 1:-1] = bitmap.pixels
        flags = QuadFlags.PICTURE | QuadFlags.GLYPH
        flags |= QuadFlags.UNTINTED if bitmap.is_coloured else 0
        return Glyph(self._atlas.add(pixels), bitmap.left - 1, bitmap.top + 1, width, height, flags)
