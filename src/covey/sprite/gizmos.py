"""Debug drawing. Compiled systems compile its public methods, so they keep to what compiles."""

from typing import Any, ClassVar

import numpy as np

from covey import Array, ResMut, Resource, World, external, field
from covey.math import Color, Vec2
from covey.plugin import Rewindable, read_field, resource_slot
from covey.sprite.quads import CONSTANTS, QUAD

FIRST_CAPACITY = 8192
_WHITE = Color(1, 1, 1)
_LINE, _RECTANGLE, _CIRCLE = 0, 1, 2
_OF_FRAME, _OF_STEP = 0, 1


def _new_shapes() -> Array[np.float64]:
    return np.zeros((2, FIRST_CAPACITY, 10), np.float64)


@external
class Gizmos(Resource):
    """Outlines in the world, over all else, that last for this frame or this fixed step.

    A `width` is in logical pixels, whatever the zoom.
    """

    enabled: bool = field(default=True, transient=True)
    # For the frame and for the step, rows of: the kind, two points, the colour, the width.
    _shapes: Array[np.float64] = field(default_factory=_new_shapes, transient=True)
    _frame_count: int = field(default=0, transient=True)
    _step_count: int = field(default=0, transient=True)
    _is_in_step: bool = field(default=False, transient=True)

    _advice_when_missing: ClassVar[str] = "Call app.add_plugins(DefaultPlugins())"

    def line(self, start: Vec2, end: Vec2, color: Color = _WHITE, width: float = 1.0) -> None:
        """Draw a line between two points."""
        self._add(_LINE, start, end, color, width)

    def arrow(self, start: Vec2, end: Vec2, color: Color = _WHITE, width: float = 1.0) -> None:
        """Draw a line with an arrowhead at its end."""
        back = (start - end) * 0.2
        aside = Vec2(-back.y, back.x) * 0.5
        self._add(_LINE, start, end, color, width)
        self._add(_LINE, end, end + back + aside, color, width)
        self._add(_LINE, end, end + back - aside, color, width)

    def circle(
        self, middle: Vec2, radius: float, color: Color = _WHITE, width: float = 1.0
    ) -> None:
        """Draw the outline of a circle."""
        self._add(_CIRCLE, middle, Vec2(radius, radius), color, width)

    def rectangle(
        self, middle: Vec2, size: Vec2, color: Color = _WHITE, width: float = 1.0
    ) -> None:
        """Draw the outline of an upright rectangle."""
        self._add(_RECTANGLE, middle, size * 0.5, color, width)

    def _add(self, kind: int, first: Vec2, second: Vec2, color: Color, width: float) -> None:
        if not self.enabled:
            return
        if self._is_in_step:
            part, row = _OF_STEP, self._step_count
            self._step_count = row + 1
        else:
            part, row = _OF_FRAME, self._frame_count
            self._frame_count = row + 1
        shapes = self._shapes
        if row < shapes.shape[1]:  # Compiled code cannot make room. The next frame has it.
            shapes[part, row, 0] = kind
            shapes[part, row, 1], shapes[part, row, 2] = first.x, first.y
            shapes[part, row, 3], shapes[part, row, 4] = second.x, second.y
            shapes[part, row, 5], shapes[part, row, 6] = color.r, color.g
            shapes[part, row, 7], shapes[part, row, 8] = color.b, color.a
            shapes[part, row, 9] = width

    def _copy(self) -> np.ndarray | None:
        if not (self.enabled and (self._frame_count or self._step_count)):
            return None
        of_frame, of_step = self._shapes
        return np.concatenate([of_step[: self._step_count], of_frame[: self._frame_count]])


class DrawnGizmos(Rewindable):
    """Gizmos is external, so that a snapshot copies only the rows that are in use."""

    def __init__(self, world: World) -> None:
        self._slot = resource_slot(world, Gizmos)

    def capture(self) -> tuple[np.ndarray, int, int] | None:
        if (gizmos := self._slot.value) is None:
            return None
        counts = gizmos._frame_count, gizmos._step_count
        return read_field(gizmos, "_shapes")[:, : max(counts)].copy(), *counts

    def rewind(self, captured: tuple[np.ndarray, int, int] | None) -> None:
        if (gizmos := self._slot.value) is None:
            return
        rows, frame_count, step_count = captured or (np.zeros((2, 0, 10)), 0, 0)
        if room := rows.shape[1]:
            room = min(room, gizmos._shapes.shape[1])
            gizmos._shapes[:, :room] = rows[:, :room]
            frame_count, step_count = min(frame_count, room), min(step_count, room)
        gizmos._frame_count, gizmos._step_count = frame_count, step_count

    def to_save(self) -> Any:
        """What the last step drew, which stays until the next step."""
        if (gizmos := self._slot.value) is None:
            return None
        return read_field(gizmos, "_shapes")[_OF_STEP, : gizmos._step_count].tolist() or None

    def from_save(self, state: Any) -> None:
        rows = np.array(state, np.float64).reshape(-1, 10)
        if (gizmos := self._slot.value) is not None:
            lacking = max(len(rows) - gizmos._shapes.shape[1], 0)
            gizmos._shapes = np.pad(gizmos._shapes, [(0, 0), (0, lacking), (0, 0)])
            gizmos._shapes[_OF_STEP, : len(rows)], gizmos._step_count = rows, len(rows)


def clear_gizmos(gizmos: ResMut[Gizmos]) -> None:
    if wanted := max(gizmos._frame_count, gizmos._step_count):
        if (lacking := wanted - gizmos._shapes.shape[1]) > 0:
            gizmos._shapes = np.pad(gizmos._shapes, [(0, 0), (0, lacking + wanted), (0, 0)])
        gizmos._frame_count = 0


def begin_step_gizmos(gizmos: ResMut[Gizmos]) -> None:
    gizmos._step_count, gizmos._is_in_step = 0, True


def end_step_gizmos(gizmos: ResMut[Gizmos]) -> None:
    gizmos._is_in_step = False


def parts_of_gizmos(shapes: np.ndarray, pixel: float) -> bytes:
    """`pixel` is the length in the world of a logical one."""
    shapes = shapes[np.isfinite(shapes).all(axis=1)]
    kind, first, second = shapes[:, :1], shapes[:, 1:3], shapes[:, 3:5]
    parts, is_line = np.zeros(len(shapes), QUAD), kind == _LINE
    with np.errstate(all="ignore"):
        width = np.abs(shapes[:, 9:]) * pixel
        length = np.hypot(*(second - first).T)[:, np.newaxis]
        direction = np.where(length > 0, (second - first) / length, (1, 0))
        half_size = np.where(is_line, length * (0.5, 0), np.abs(second)) + width / 2
        corners = np.hstack([half_size[:, :1] * (kind == _CIRCLE), np.maximum(width, 1e-30)])
        parts["middle"] = np.where(is_line, (first + second) / 2, first)
        parts["half_size"] = half_size
        parts["texels"].view(np.float32)[:] = np.where(is_line, direction, corners)
    parts["color"] = np.clip(shapes[:, 5:9], 0, 1)
    parts["flags"] = np.where(is_line[:, 0], CONSTANTS["LINE"], CONSTANTS["BOX"])
    return parts.tobytes()
