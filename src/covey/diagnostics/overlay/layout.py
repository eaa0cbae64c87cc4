"""How the overlay looks. Its shapes and text are entities of a world of its own."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from covey import ChildOf, Color, Component, Entity, Vec2, Vec3, World
from covey.diagnostics.overlay.meter import FRAMES, Meter, slowest
from covey.render import Anchor, ScreenAnchor
from covey.sprite import Rectangle
from covey.text import Text, measure_text
from covey.transform import Transform

# In logical pixels, from the overlay's top left corner, with y down.
_MARGIN, _PADDING, _INNER, _ROW = 8, 12, 2 * FRAMES, 17
_WIDTH = _INNER + 2 * _PADDING
_GRAPH_TOP, _GRAPH_HEIGHT = 42, 56
_COUNTS_TOP = _GRAPH_TOP + _GRAPH_HEIGHT + 10
_LISTS_TOP = _COUNTS_TOP + 42
_LISTS = (("Slowest systems", 6), ("Slowest scripts and markers", 4))
_SIXTY_HERTZ = 1000 / 60

_WHITE, _DIM = Color(0.94, 0.95, 0.98), Color(0.62, 0.66, 0.74)
_GOOD, _TIGHT, _LATE = Color(0.33, 0.82, 0.58), Color(0.98, 0.75, 0.28), Color(0.97, 0.38, 0.38)
_BACK, _WELL = Color(0.06, 0.07, 0.1, 0.99), Color(0.11, 0.125, 0.17)
_IDLE, _SHARE = Color(0.24, 0.28, 0.37), Color(0.16, 0.23, 0.38)


class _Bar(Component):
    slot: int = 0
    is_work: bool = False


class OverlayLayout:
    def __init__(self, world: World) -> None:
        self._world = world
        self._root = world.spawn(Transform(), ScreenAnchor(Anchor.TOP_RIGHT))
        self._height = 0.0
        self._back = self._box(0, 0, 0, Vec2(), _BACK, 8)
        self._rate = self._text(_PADDING, 22, 20, _WHITE)
        self._times = self._text(_PADDING + _INNER, 24, 12, _DIM, Anchor.RIGHT)
        self._add_graph()
        self._counts = []
        for column, name in enumerate(("entities", "tables", "draw calls")):
            x = _PADDING + column * (_INNER // 3 + 8)
            self._counts.append(self._text(x, _COUNTS_TOP + 9, 15, _WHITE))
            self._write(self._text(x, _COUNTS_TOP + 25, 11, _DIM), name)
        self._rows = [self._add_row(at) for at in range(sum(count + 2 for _, count in _LISTS))]

    def show_graph(self, frames: Sequence[tuple[float, float]]) -> None:
        times = np.zeros((FRAMES, 2))
        if frames:
            times[-len(frames) :] = frames
        heights = np.minimum(times / (2 * _SIXTY_HERTZ), 1) * _GRAPH_HEIGHT
        heights[times > 0] = np.maximum(heights[times > 0], 1)
        levels = np.maximum(times[:, 1] > 0.75 * _SIXTY_HERTZ, 2 * (times[:, 1] > _SIXTY_HERTZ))
        colors = np.array([tuple(each) for each in (_GOOD, _TIGHT, _LATE, _IDLE)])
        columns: Any
        for columns in self._world.query(_Bar, Rectangle).columns():
            bars, boxes = columns
            boxes.size.y[:] = heights[bars.slot, bars.is_work.astype(int)]
            red, green, blue, _ = colors[np.where(bars.is_work, levels[bars.slot], 3)].T
            boxes.color.r[:], boxes.color.g[:], boxes.color.b[:] = red, green, blue

    def show_figures(self, meter: Meter, counts: Sequence[int]) -> None:
        if recent := list(meter.frames)[-30:]:
            interval, work = np.mean(recent, axis=0)
            self._write(self._rate, f"{1000 / interval:.0f} fps")
            self._write(self._times, f"{work:.1f} ms work of {interval:.1f}")
        else:
            self._write(self._rate, "- fps")
        for entity, count in zip(self._counts, counts, strict=True):
            self._write(entity, f"{count:,}")
        lists = [
            slowest(t, n) for t, (_, n) in zip((meter.systems, meter.markers), _LISTS, strict=True)
        ]
        longest = max((time for each in lists for _, time in each), default=0.0)
        lines: list[tuple[str, str, float | None]] = []
        for (title, _), ranked in zip(_LISTS, lists, strict=True):
            if ranked:
                lines += [("", "", None)] * bool(lines) + [(title, "ms", None)]
                lines += [(name, f"{ms:.2f}", ms / (longest or 1)) for name, ms in ranked]
        self._show_lines(lines)

    def fit(self, width: float, height: float) -> None:
        """Keep to the top right corner of a window, and shrink if that is too small."""
        scale = min(1.0, width / (_WIDTH + 2 * _MARGIN), height / (self._height + 2 * _MARGIN))
        place = Vec3(-(_WIDTH + _MARGIN) * scale, -_MARGIN * scale, 0)
        transform = self._world.get(self._root, Transform)
        if transform.translation != place:
            transform.translation, transform.scale = place, Vec3(scale, scale, 1)

    def _show_lines(self, lines: list[tuple[str, str, float | None]]) -> None:
        for at, (label, figure, bar) in enumerate(self._rows):
            name, number, share = lines[at] if at < len(lines) else ("", "", None)
            color = _DIM if share is None else _WHITE
            self._write(label, _shortened(name), color)
            self._write(figure, number, color)
            self._world.get(bar, Rectangle).size = Vec2(max(share or 0, 0) * (_INNER + 8), _ROW - 2)
        self._height = _LISTS_TOP + len(lines) * _ROW + (_PADDING - 2) * bool(lines)
        self._world.get(self._back, Rectangle).size = Vec2(_WIDTH, self._height)

    def _add_graph(self) -> None:
        self._box(_PADDING, _GRAPH_TOP, 1, Vec2(_INNER, _GRAPH_HEIGHT), _WELL)
        for is_work in (False, True):
            for slot in range(FRAMES):
                bar = Rectangle(Vec2(2, 0), anchor=Anchor.BOTTOM_LEFT)
                x, y = _PADDING + 2 * slot, _GRAPH_TOP + _GRAPH_HEIGHT
                self._add(x, y, 2 + is_work, bar, _Bar(slot, is_work))
        middle = _GRAPH_TOP + _GRAPH_HEIGHT // 2
        self._box(_PADDING, middle, 4, Vec2(_INNER, 1), Color(1, 1, 1, 0.45))
        self._box(_PADDING, middle - 14, 4, Vec2(36, 14), _WELL)
        self._write(self._text(_PADDING + 4, middle - 7, 10, _DIM), "60 Hz")

    def _add_row(self, at: int) -> tuple[Entity, Entity, Entity]:
        y = _LISTS_TOP + at * _ROW
        return (
            self._text(_PADDING, y + 8, 12, _WHITE),
            self._text(_PADDING + _INNER, y + 8, 12, _WHITE, Anchor.RIGHT),
            self._box(_PADDING - 4, y + 1, 1, Vec2(), _SHARE, 3),
        )

    def _box(
        self, x: float, y: float, z: float, size: Vec2, color: Color, radius: float = 0
    ) -> Entity:
        box = Rectangle(size, color, corner_radius=radius, anchor=Anchor.TOP_LEFT)
        return self._add(x, y, z, box)

    def _text(
        self, x: float, y: float, size: float, color: Color, anchor: Vec2 = Anchor.LEFT
    ) -> Entity:
        return self._add(x, y, 5, Text("", size, color, anchor=anchor))

    def _add(self, x: float, y: float, z: float, *looks: Component) -> Entity:
        return self._world.spawn(Transform(Vec3(x, -y, z)), ChildOf(self._root), *looks)

    def _write(self, entity: Entity, value: str, color: Color | None = None) -> None:
        text = self._world.get(entity, Text)
        if text.value != value:
            text.value, text.color = value, color or text.color


@functools.lru_cache(256)
def _shortened(name: str) -> str:
    line = " ".join(name.split())
    shown, length = line[:60], min(len(line), 60)
    while measure_text(Text(shown, 12)).x > _INNER - 44:
        length -= 1
        shown = line[:length] + "…"
    return shown
