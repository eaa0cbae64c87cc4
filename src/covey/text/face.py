"""One typeface: its metrics, the characters that it has, and HarfBuzz's view of it."""

from functools import cached_property
from typing import Any

import numpy as np

from covey.text.sfnt import checked_font

# Latin letters and punctuation. None joins its neighbour, is invisible or runs right to left.
_PLAIN = (*range(0x20, 0x7F), *range(0xA0, 0xAD), *range(0xAE, 0x180), *range(0x2013, 0x2027))


class Face:
    """A typeface. Its metrics are in ems, and it is equal only to itself.

    Any thread may make or use one.
    """

    def __init__(self, data: bytes, index: int = 0) -> None:
        import uharfbuzz

        tables = uharfbuzz.Face(checked_font(data, index), index)
        tags = set(tables.table_tags)
        for tag in ("cmap", "head", "hhea", "hmtx", "maxp"):
            if tag not in tags:
                raise ValueError(f"The font is damaged: it has no {tag!r} table.")
        self.has_strikes: bool = tables.has_color_png
        self.has_paint: bool = tables.has_color_layers or tables.has_color_paint
        if not (self.has_strikes or tags & {"glyf", "CFF ", "CFF2"}):
            raise ValueError(
                "The font has neither outlines nor colour bitmaps. Use an outline version of it."
            )
        self.harfbuzz: Any = uharfbuzz.Font(tables)
        self.plain = frozenset(filter(self.has, map(chr, _PLAIN)))
        """Text of only these characters is one left-to-right run."""
        if not tables.glyph_count or not (self.plain or len(tables.unicodes)):
            raise ValueError("The font is damaged: it has a glyph for no Unicode character.")

        self.name: str = tables.get_name(uharfbuzz.OTNameIdPredefined.FULL_NAME) or "unnamed"
        self.unit: float = 1 / tables.upem
        extents = self.harfbuzz.get_font_extents("ltr")
        self.ascent: float = extents.ascender * self.unit
        self.descent: float = -extents.descender * self.unit
        self.line_gap: float = extents.line_gap * self.unit
        if self.ascent + self.descent <= 0:
            # Some home-made fonts leave these at zero, which would put every line on the first.
            self.ascent, self.descent = 0.9, 0.3
        self.inked = _Inked(self.harfbuzz)
        """Whether a glyph draws anything, by its id."""

    def has(self, character: str) -> bool:
        return bool(self.harfbuzz.get_nominal_glyph(ord(character)))

    def fits_pixels(self, em: float) -> bool:
        """Whether most letters advance by whole pixels at this em, as those of a pixel font do."""
        pixels = self._advances * em
        return bool(2 * np.count_nonzero(abs(pixels - np.rint(pixels)) < 0.02) >= len(pixels))

    @cached_property
    def _advances(self) -> np.ndarray:
        glyphs = (self.harfbuzz.get_nominal_glyph(ord(each)) for each in self.plain)
        return np.array([self.harfbuzz.get_glyph_h_advance(each) * self.unit for each in glyphs])

    @property
    def is_coloured(self) -> bool:
        return self.has_strikes or self.has_paint

    def __repr__(self) -> str:
        return f"<Face {self.name}>"


class _Inked(dict[int, bool]):
    def __init__(self, harfbuzz: Any) -> None:
        self._harfbuzz = harfbuzz

    def __missing__(self, glyph: int) -> bool:
        extents = self._harfbuzz.get_glyph_extents(glyph)
        inked = self[glyph] = bool(extents and extents.width and extents.height)
        return inked
