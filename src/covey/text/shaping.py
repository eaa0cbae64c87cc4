"""Turning runs of characters into positioned glyphs. Lengths are in ems."""

from typing import Any, NamedTuple

from covey.text.face import Face
from covey.text.runs import TextRun

# How many characters HarfBuzz looks at on each side of a run, to join letters across its ends.
_CONTEXT = 5


class ShapedRun(NamedTuple):
    """A run's inked glyphs from left to right, placed from its left end, with y down."""

    face: Face
    glyphs: list[int]
    x: list[float]
    y: list[float]
    width: float


def shape(text: str, run: TextRun) -> ShapedRun:
    buffer = _shaped_buffer(text, run)
    inked, unit = run.face.inked, run.face.unit
    glyphs, x, y = [], [], []
    pen = 0
    for info, position in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        glyph = info.codepoint
        if inked[glyph]:
            glyphs.append(glyph)
            x.append((pen + position.x_offset) * unit)
            y.append(-position.y_offset * unit)
        pen += position.x_advance
    return ShapedRun(run.face, glyphs, x, y, pen * unit)


def advances(text: str, run: TextRun) -> list[float]:
    """How far each character of the run moves the pen. A ligature's first has all of it."""
    buffer = _shaped_buffer(text, run)
    first, unit = min(run.start, _CONTEXT), run.face.unit
    found = [0.0] * (run.end - run.start)
    for info, position in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        found[info.cluster - first] += position.x_advance * unit
    return found


def _shaped_buffer(text: str, run: TextRun) -> Any:
    import uharfbuzz

    start, end, face, script, level = run
    first = min(start, _CONTEXT)
    buffer = uharfbuzz.Buffer()
    # The whole text would be copied for each run. The language stays unset, because HarfBuzz
    # would guess it from the locale, and the picture would differ between machines.
    buffer.add_str(text[start - first : end + _CONTEXT], first, end - start)
    buffer.script = script
    buffer.direction = "rtl" if level & 1 else "ltr"
    uharfbuzz.shape(face.harfbuzz, buffer)
    return buffer
