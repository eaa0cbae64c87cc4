"""A laid-out text as a group of quads, whose glyphs have the size that they have on the screen."""

import struct
from typing import NamedTuple

import numpy as np

from covey.math import Vec2
from covey.text.glyph_cache import LARGEST_SHIFTED, SHIFTS, Glyph, GlyphCache
from covey.text.layout import Layout

SMALLEST_EM, LARGEST_EM = 4.0, 512.0  # in pixels. Beyond these, glyphs are scaled.
_NEAR = 1.25
_MOST_VERSIONS = 8
_PART = struct.Struct("4f4H4e8x2I")  # a Look


class GlyphQuads(NamedTuple):
    parts: bytes
    glyphs: list[Glyph]
    """Their places in the atlas are taken for as long as this refers to them."""
    is_provisional: bool = False


class SharedGlyphs:
    """What all blocks share."""

    def __init__(self, glyphs: GlyphCache) -> None:
        self.glyphs = glyphs
        self.frame = 0


class TextBlock:
    def __init__(self, layout: Layout, size: float, anchor: Vec2, shared: SharedGlyphs) -> None:
        width, height = layout.width, layout.height
        # Marks, swashes and the ends of wide glyphs may reach beyond the lines.
        self.bounds = -anchor.x * width, -anchor.y * height, width / 2 + size, height / 2 + size
        self._corner = -(anchor.x + 0.5) * width, (0.5 - anchor.y) * height
        self._layout = layout
        self._size = size
        self._shared = shared
        self._versions: dict[float, GlyphQuads] = {}  # by the em
        self._missed: dict[float, int] = {}  # the frame in which each em was asked for in vain

    def at_scale(self, pixels_per_unit: float) -> GlyphQuads:
        """While the scale changes from frame to frame, a version near it will do."""
        em = min(max(self._size * pixels_per_unit, SMALLEST_EM), LARGEST_EM)
        if em in self._versions:
            return self._versions[em]
        frame = self._shared.frame
        self._missed = {each: at for each, at in self._missed.items() if at >= frame - 1}
        is_changing = em not in self._missed and frame - 1 in self._missed.values()
        self._missed[em] = frame
        if is_changing:
            for other, version in self._versions.items():
                if 1 / _NEAR < other / em < _NEAR:
                    return version._replace(is_provisional=True)
        if len(self._versions) == _MOST_VERSIONS:
            del self._versions[next(iter(self._versions))]
        self._versions[em] = self._build(em)
        return self._versions[em]

    def _build(self, em: float) -> GlyphQuads:
        """Each glyph lies whole pixels from the entity, which the shader puts on a pixel."""
        layout, scale = self._layout, em / self._size
        shifts = SHIFTS if em <= LARGEST_SHIFTED else 1
        exact = (layout.x.astype(float) + self._corner[0]) * scale
        # Halves all go left and up, so that they leave the gaps between glyphs and lines even.
        if layout.faces[0].fits_pixels(em):
            exact = np.floor(exact + 0.49)
        across = np.rint(exact * shifts).tolist()
        along = np.floor((self._corner[1] - layout.y.astype(float)) * scale + 0.51).tolist()
        rounded = round(em * 4) / 4 if em <= LARGEST_SHIFTED else round(em)
        parts, glyphs = [], []
        for face, number, x, y in zip(
            layout.face.tolist(), layout.glyph.tolist(), across, along, strict=True
        ):
            x, shift = divmod(x, shifts)
            if glyph := self._shared.glyphs.get(layout.faces[face], number, rounded, int(shift)):
                region, left, top, width, height, flags = glyph
                middle = (x + left + width / 2) / scale, (y + top - height / 2) / scale
                box = *middle, width / 2 / scale, height / 2 / scale
                texels = region.x, region.y, width, height
                parts.append(_PART.pack(*box, *texels, 1, 1, 1, 1, flags, region.page.number))
                glyphs.append(glyph)
        return GlyphQuads(b"".join(parts), glyphs)
