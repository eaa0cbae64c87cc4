"""Layers as streamed groups of the sprite batch. Only what is round a camera has quads."""

import dataclasses
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from covey.render.drawing import StillLoading, Undrawable
from covey.sprite.drawing import QUAD, QuadFlags
from covey.tilemap.chunks import SIDE, Edits, Key, cells_of, changed_keys
from covey.tilemap.lattice import Box, Orientation, Range
from covey.tilemap.layers import Layer
from covey.tilemap.map import Map
from covey.tilemap.palette import Palette
from covey.tilemap.placing import overhang
from covey.tilemap.tiles import ID_BITS

_AHEAD = 8  # cells that are made ready beyond each side of a view
_MANY, _MOST = 1 << 18, 1 << 21  # quads of one layer in one view
_SMALLEST = 2.0  # Where there are many, a cell of fewer pixels stands in for its neighbours.
_FARTHEST = 1e12
_ROW = np.dtype((np.void, QUAD.itemsize))  # NumPy copies these far faster than structs.


@dataclass
class Stream:
    """What the layers of one TileMap share. Extraction keeps it up to date."""

    data: Map
    palette: Palette
    edits: Edits
    time: float = 0.0
    steady: tuple[float, float] = (-math.inf, math.inf)
    """No animated tile that is shown changes between these times."""


class QuadCells(NamedTuple):
    """Of each quad: which of `ids` it shows, and where its cell is."""

    ids: list[int]
    choices: np.ndarray
    corners: np.ndarray


@dataclass(frozen=True, slots=True)
class VisibleParts:
    """The parts that one view has of a layer."""

    owner: object
    box: Box
    """It has all that touches this."""
    parts: bytes = b""
    stride: int = 1
    edits: Edits | None = None
    cells: QuadCells | None = None
    steady: tuple[float, float] = (-math.inf, math.inf)
    is_provisional: bool = False


class Streamed(ABC):
    is_streamed = True
    bounds = 0.0, 0.0, _FARTHEST, _FARTHEST  # `in_view` does the culling.

    def __init__(self, stream: Stream, layer: Layer) -> None:
        self._stream, self._layer = stream, layer

    @abstractmethod
    def in_view(self, box: Box, scale: float, last: VisibleParts | None) -> VisibleParts: ...

    def _covers(self, last: VisibleParts, box: Box, slack: float) -> bool:
        """It does not if the view has become far smaller."""
        left, bottom, right, top = last.box
        return (
            last.owner is self
            and left <= box[0] <= box[2] <= right
            and bottom <= box[1] <= box[3] <= top
            and right - left <= 1.25 * (box[2] - box[0]) + 3 * slack
        )

    def _bytes_of(self, looks: np.ndarray) -> bytes:
        if self._layer._is_additive:
            looks["flags"] |= QuadFlags.ADD
        return looks.view(np.uint8).tobytes()


class StreamedTiles(Streamed):
    def __init__(self, stream: Stream, layer: Layer) -> None:
        super().__init__(stream, layer)
        assert layer._chunks is not None
        self._chunks, self._lattice = layer._chunks, stream.data._lattice
        self._overhang = overhang(stream.data)
        self._ahead = _AHEAD * max(stream.data.cell_size)
        self._edits: Edits = {}
        self._extent = cells_of(self._chunks.by_key)

    def in_view(self, box: Box, scale: float, last: VisibleParts | None) -> VisibleParts:
        stream = self._stream
        if last is None or not self._covers(last, box, self._ahead):
            window = self._build(_grown(box, self._ahead), scale)
        elif last.edits is not stream.edits and self._is_edited_in(last):
            window = self._build(last.box, scale)
        elif not last.steady[0] <= stream.time < last.steady[1]:
            window = self._painted(last)
        else:
            window = last
        stream.steady = _both(stream.steady, window.steady)
        return window

    def _is_edited_in(self, window: VisibleParts) -> bool:
        left, top, right, bottom = self._lattice.cells_in(_grown(window.box, self._overhang))
        return any(
            left - SIDE < x * SIDE < right and top - SIDE < y * SIDE < bottom
            for x, y in self._edited_since(window.edits or {})
        )

    def _edited_since(self, edits: Edits) -> list[Key]:
        keys = changed_keys(edits, self._stream.edits)
        return [(x, y) for layer, x, y in keys if layer == self._chunks.layer_id]

    def _build(self, box: Box, scale: float) -> VisibleParts:
        edits, wide = self._stream.edits, _grown(box, self._overhang)
        left, top, right, bottom = self._clipped(self._lattice.cells_in(wide))
        if left >= right or top >= bottom:
            return VisibleParts(self, box, edits=edits)
        count, pixels = (right - left) * (bottom - top), scale * max(self._stream.data.cell_size)
        wanted = min(math.sqrt(count / _MANY), _SMALLEST / max(pixels, 1e-9))
        # Cells at an odd stride make the same lattice, staggered or not, only larger.
        stride = math.ceil(max(wanted, math.sqrt(count / _MOST))) | 1
        left, top = left - left % stride, top - top % stride
        ids = self._chunks.read((left, top, right, bottom), edits, stride)
        ids &= np.where(ids & ID_BITS, np.uint32(0xFFFFFFFF), np.uint32(0))
        rows, columns = np.nonzero(ids)
        x, y = self._lattice.corner(left + columns * stride, top + rows * stride)
        order = self._order(x, y, _grown(wide, stride * max(self._stream.data.cell_size)))
        used, choices = np.unique(ids[rows, columns][order], return_inverse=True)
        corners = np.stack([x[order], y[order]], axis=1).astype(np.float32)
        cells = QuadCells(used.tolist(), choices, corners)
        return self._painted(VisibleParts(self, box, stride=stride, edits=edits, cells=cells))

    def _clipped(self, cells: Range) -> Range:
        if self._edits is not self._stream.edits:
            corners = [] if (old := self._extent) is None else [old[:2], (old[2] - 1, old[3] - 1)]
            keys = [(x // SIDE, y // SIDE) for x, y in corners] + self._edited_since(self._edits)
            self._extent, self._edits = cells_of(keys), self._stream.edits
        left, top, right, bottom = self._extent or (0, 0, 0, 0)
        return max(left, cells[0]), max(top, cells[1]), min(right, cells[2]), min(bottom, cells[3])

    def _order(self, x: np.ndarray, y: np.ndarray, box: Box) -> np.ndarray | slice:
        """From back to front. The cells come row by row."""
        lattice = self._lattice
        if self._stream.data.orientation is not Orientation.ORTHOGONAL:
            near = np.flatnonzero((box[0] <= x) & (x <= box[2]) & (box[1] <= y) & (y <= box[3]))
            return near[np.lexsort((x[near], -y[near]))]
        if lattice.goes_left or lattice.goes_up:
            return np.lexsort((-x if lattice.goes_left else x, y if lattice.goes_up else -y))
        return slice(None)

    def _painted(self, window: VisibleParts) -> VisibleParts:
        assert window.cells is not None
        palette, steady, shown = self._stream.palette, (-math.inf, math.inf), []
        for id in window.cells.ids:
            if palette.is_animated(id):
                id, start, end = palette.frame_at(id, self._stream.time)
                steady = _both(steady, (start, end))
            shown.append(palette[id])
        looks = np.frombuffer(b"".join(shown), _ROW).take(window.cells.choices).view(QUAD)
        if window.stride > 1:
            cell = np.array(tuple(self._stream.data.cell_size), np.float32) / 2
            looks["middle"] = (looks["middle"] - cell) * window.stride + cell
            looks["half_size"] *= window.stride
        looks["middle"] += window.cells.corners
        return dataclasses.replace(window, parts=self._bytes_of(looks), steady=steady)


class StreamedImage(Streamed):
    """An image layer. One that repeats goes on for ever."""

    def in_view(self, box: Box, scale: float, last: VisibleParts | None) -> VisibleParts:
        cut = self._layer._picture
        assert cut is not None
        ahead = max(cut.width, cut.height, 128)
        if last is not None and self._covers(last, box, ahead):
            return last
        box = left, bottom, right, top = _grown(box, ahead)
        try:
            look = self._stream.palette.look_of(cut)
        except StillLoading:
            return VisibleParts(self, box)
        except Undrawable as problem:
            self._stream.palette.report(problem)
            look = np.zeros(1, QUAD)
            look["flags"] = QuadFlags.MISSING
        across, down = self._layer._repeats
        most = math.isqrt(_MANY) if across and down else _MANY
        xs, width = _repeated(left, right, cut.width, most) if across else ([0], cut.width)
        ys, height = _repeated(-top, -bottom, cut.height, most) if down else ([0], cut.height)
        looks = np.repeat(look.view(_ROW), len(xs) * len(ys)).view(QUAD)
        x, y = np.meshgrid(xs, ys)
        looks["middle"] = np.stack([x.ravel() + width / 2, -y.ravel() - height / 2], axis=1)
        looks["half_size"] = width / 2, height / 2
        return VisibleParts(self, box, self._bytes_of(looks))


def _repeated(start: float, stop: float, side: int, most: int) -> tuple[list[int], int]:
    """Where the copies begin, and their size. Where they would be too many, they are stretched."""
    side *= max(1, math.ceil((stop - start) / side / most))
    return list(range(math.floor(start / side) * side, math.ceil(stop), side)), side


def _grown(box: Box, by: float) -> Box:
    left, bottom, right, top = (min(max(side, -_FARTHEST), _FARTHEST) for side in box)
    return left - by, bottom - by, right + by, top + by


def _both(one: tuple[float, float], other: tuple[float, float]) -> tuple[float, float]:
    return max(one[0], other[0]), min(one[1], other[1])
