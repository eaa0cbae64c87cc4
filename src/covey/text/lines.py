"""Filling lines with a paragraph's text. Lengths are in ems."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from covey.text.breaking import SOFT_HYPHEN, SPACES, break_opportunities, cluster_starts
from covey.text.direction import visual_order
from covey.text.face import Face
from covey.text.runs import LATIN, TextRun, face_for, split_runs
from covey.text.shaping import ShapedRun, advances, shape

_LINE_SEPARATOR = "\u2028"
_TAB_SPACES = 8


class TextLine(NamedTuple):
    """Shaped runs from left to right. The width leaves out trailing spaces."""

    runs: list[ShapedRun]
    width: float


def fill_lines(paragraph: str, faces: tuple[Face, ...], limit: float) -> list[TextLine]:
    """At least one line. Only a line of one cluster can be wider than `limit`."""
    paragraph = paragraph.rstrip(SPACES)
    if not paragraph:
        return [TextLine([], 0.0)]
    if faces[0].plain.issuperset(paragraph):
        shaped = shape(paragraph, TextRun(0, len(paragraph), faces[0], LATIN, 0))
        if shaped.width <= limit:
            return [TextLine([shaped], shaped.width)]
    return list(_Paragraph(paragraph, faces).lines(limit))


class _Paragraph:
    def __init__(self, text: str, faces: tuple[Face, ...]) -> None:
        self._source = text
        # These hyphens differ from the plain one only in how they break, and few fonts have them.
        self._text = text.replace("\u2010", "-").replace("\u2011", "-")
        self._faces = faces
        self._clusters = cluster_starts(text)
        self._runs = split_runs(self._text, self._clusters, faces)
        self._run_ends = [run.end for run in self._runs]

    def lines(self, limit: float) -> Iterator[TextLine]:
        start = 0
        for part in self._text.split(_LINE_SEPARATOR):
            stop = start + len(part.rstrip(SPACES))
            if limit == math.inf or start == stop:
                yield self._line(start, stop)
            else:
                yield from self._wrap(start, stop, limit)
            start += len(part) + 1

    def _wrap(self, start: int, stop: int, limit: float) -> Iterator[TextLine]:
        while start < stop:
            reach = self._reach(start, stop, limit)
            while True:
                end = stop if reach == stop else min(self._break_before(start, reach), stop)
                line = self._line(start, end, hyphenate=end < stop)
                if line.width <= limit or end > reach:
                    break
                # A hyphen, or kerning or a ligature lost at the break, made it too long.
                reach = end - 1
                while reach > start and (self._text[reach] in SPACES or not self._advances[reach]):
                    reach -= 1
            yield line
            start = end

    def _reach(self, start: int, stop: int, limit: float) -> int:
        """The first character that does not fit on a line from `start`, or else `stop`."""
        text, widths = self._text, self._advances
        pen = 0.0
        for index in range(start, stop):
            pen += self._tab_width(pen) if text[index] == "\t" else widths[index]
            if pen > limit and text[index] not in SPACES:
                return index
        return stop

    def _break_before(self, start: int, reach: int) -> int:
        """Where the next line starts. It is past `reach` only if not even one cluster fits."""
        for places in (self._opportunities, self._clusters):
            count = bisect_right(places, reach)
            if count and places[count - 1] > start:
                return places[count - 1]
        end = self._clusters[bisect_right(self._clusters, start)]
        while end < len(self._text) and self._text[end] in SPACES + SOFT_HYPHEN:
            end += 1
        return end

    def _line(self, start: int, end: int, *, hyphenate: bool = False) -> TextLine:
        """Shapes a line afresh, so that no kerning or ligature reaches over its ends."""
        text = self._text
        hyphenate = hyphenate and text[end - 1] == SOFT_HYPHEN
        end = start + len(text[start:end].rstrip(SPACES))
        pieces: list[ShapedRun] = []
        levels: list[int] = []
        width = 0.0
        index = bisect_right(self._run_ends, start)
        while start < end:
            _, run_end, face, script, level = self._runs[index]
            if text[start] == "\t":
                piece = ShapedRun(face, [], [], [], self._tab_width(width))
            else:
                piece = shape(text, TextRun(start, min(run_end, end), face, script, level))
            pieces.append(piece)
            levels.append(level)
            width += piece.width
            start, index = run_end, index + 1
        if hyphenate:
            pieces.append(self._shape_alone("-"))
            levels.append(levels[-1])
            width += pieces[-1].width
        return TextLine([pieces[each] for each in visual_order(levels)], width)

    def _shape_alone(self, character: str) -> ShapedRun:
        face = face_for(character, self._faces) or self._faces[0]
        return shape(character, TextRun(0, 1, face, LATIN, 0))

    def _tab_width(self, pen: float) -> float:
        """The distance to the next tab stop that is at least half a space away."""
        stops = math.floor(pen / self._tab_interval + 0.5 / _TAB_SPACES) + 1
        return stops * self._tab_interval - pen

    @cached_property
    def _tab_interval(self) -> float:
        return _TAB_SPACES * self._shape_alone(" ").width or 1.0

    @cached_property
    def _advances(self) -> list[float]:
        return [advance for run in self._runs for advance in advances(self._text, run)]

    @cached_property
    def _opportunities(self) -> list[int]:
        return break_opportunities(self._source)
