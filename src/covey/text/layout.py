"""Laying out a block of text: which glyphs to draw, and where."""

import math
import re
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from covey.text.face import Face
from covey.text.font import Font
from covey.text.lines import fill_lines

_PARAGRAPH_END = re.compile("\r\n|[\n\r\x85\u2029]")
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]")
# Text still fits in its own measured width after that has been stored as a float32.
_SLACK = 1 + 1e-6
_LONGEST = 1e30  # Positions are float32.


class Align(IntEnum):
    """Where each line lies within its block, whichever way the text runs."""

    LEFT = 0
    CENTER = 1
    RIGHT = 2


@dataclass(slots=True, eq=False)
class Layout:
    """A block's size, and parallel arrays of the glyphs that draw something.

    `x` and `y` are pen positions on the baseline, from the block's top left, with y down.
    The glyphs go line by line, from left to right.
    """

    width: float
    height: float
    faces: tuple[Face, ...]
    face: NDArray[np.int32]
    """Indices into `faces`."""
    glyph: NDArray[np.int32]
    x: NDArray[np.float32]
    y: NDArray[np.float32]


def lay_out(
    text: str,
    font: Font,
    size: float,
    *,
    width: float = 0.0,
    align: Align = Align.LEFT,
    line_spacing: float = 1.0,
) -> Layout:
    """Lays out text with an em of `size`, wrapped at `width` unless that is 0.

    Lines are as high as the font says, whatever its fallbacks add, and `line_spacing` scales the
    distance between them. Empty text is one line high.
    """
    if not (0 <= size < math.inf and 0 <= width < math.inf and 0 <= line_spacing < math.inf):
        raise ValueError(
            "Text's size, width and line spacing must be finite and not negative, "
            f"but they are {size}, {width} and {line_spacing}."
        )
    # NumPy's float32 would make every sum below both slow and coarse.
    size, width, line_spacing = float(size), float(width), float(line_spacing)
    faces = font._faces
    limit = width / size * _SLACK if width and size else math.inf
    lines = [line for each in _paragraphs(text) for line in fill_lines(each, faces, limit)]
    width = width or max(line.width for line in lines) * size

    first = faces[0]
    pitch = (first.ascent + first.descent + first.line_gap) * line_spacing * size
    height = (first.ascent + first.descent) * size + (len(lines) - 1) * pitch
    if max(width, height) > _LONGEST:
        raise ValueError(
            f"Text can be {_LONGEST:g} units each way, but this is {width:g} x {height:g}."
        )
    indices: list[int] = []
    glyphs: list[int] = []
    x: list[float] = []
    y: list[float] = []
    for number, line in enumerate(lines):
        left = (width - line.width * size) * align / 2
        baseline = first.ascent * size + number * pitch
        for run in line.runs:
            indices += [faces.index(run.face)] * len(run.glyphs)
            glyphs += run.glyphs
            x += [left + each * size for each in run.x]
            y += [baseline + each * size for each in run.y]
            left += run.width * size
    return Layout(
        width,
        height,
        faces,
        np.array(indices, np.int32),
        np.array(glyphs, np.int32),
        np.array(x, np.float32),
        np.array(y, np.float32),
    )


def _paragraphs(text: str) -> list[str]:
    """The paragraphs, without control characters, and with U+FFFD for each lone surrogate."""
    if text.isprintable():
        return [text]
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    text = text.replace("\v", "\u2028").replace("\f", "\u2028")
    return _PARAGRAPH_END.split(_CONTROL.sub("", text))
