"""The handles that move, turn and scale the selection."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from imgui_bundle import imgui

from covey import Quat, Vec3
from covey.editor import theme
from covey.editor.model.poses import Matrix
from covey.editor.view.screen_mapping import Points, ScreenMapping
from covey.transform import Transform

LENGTH, RADIUS, _NEAR, _SQUARE = 70.0, 58.0, 8.0, 7.0
ALL = -1
"""The grip that is of no single axis."""


@dataclass(frozen=True)
class DragStart:
    """How an entity was when a drag began."""

    own: Transform
    placed: Matrix
    into_parent: Matrix


class Pivot:
    """An entity's origin, as the viewport shows it."""

    def __init__(self, mapping: ScreenMapping, placed: Matrix, shift: Points) -> None:
        self.mapping, self.placed = mapping, placed
        self._origin = placed[:3, 3] + shift
        self.at = mapping.pixels(self._origin)
        self.axes = range(2 if mapping.lens is None else 3)

    def step(self, direction: Any) -> Points:
        """The pixels that one unit in this direction covers."""
        return (self.mapping.pixels(self._origin + np.array(direction) * 0.01) - self.at) * 100

    def tip(self, direction: Any) -> Points:
        step = self.step(direction)
        return self.at + step * LENGTH / max(float(np.hypot(*step)), 1e-12)


class Tool(ABC):
    label: ClassVar[str]
    snap: float

    @abstractmethod
    def grip_at(self, pivot: Pivot, mouse: Points) -> int | None: ...

    @abstractmethod
    def draw(self, paint: imgui.ImDrawList, pivot: Pivot, hot: int | None) -> None: ...

    @abstractmethod
    def dragged(
        self, pivot: Pivot, grip: int, path: tuple[Points, Points], start: DragStart, snaps: bool
    ) -> dict[str, Any]:
        """The new fields of a Transform. The pivot is as it was when the drag began."""

    def _snapped(self, number: Any, snaps: bool) -> Any:
        return np.round(number / self.snap) * self.snap if snaps and self.snap > 0 else number


class _Arms(Tool):
    """A line along each axis, and a square in the middle."""

    @abstractmethod
    def _direction(self, pivot: Pivot, axis: int) -> Points: ...

    @abstractmethod
    def _draw_tip(
        self, paint: imgui.ImDrawList, tip: Points, along: Points, color: int
    ) -> None: ...

    def grip_at(self, pivot: Pivot, mouse: Points) -> int | None:
        offset = mouse - pivot.at
        if np.abs(offset).max() <= _SQUARE + 2:
            return ALL
        for axis in pivot.axes:
            along = (pivot.tip(self._direction(pivot, axis)) - pivot.at) / LENGTH
            nearest = along * np.clip(offset @ along, 0, LENGTH + _NEAR)
            if np.hypot(*(offset - nearest)) <= _NEAR:
                return axis
        return None

    def draw(self, paint: imgui.ImDrawList, pivot: Pivot, hot: int | None) -> None:
        for axis in pivot.axes:
            tip = pivot.tip(self._direction(pivot, axis))
            color = theme.packed(theme.HOT if hot == axis else theme.AXES[axis])
            paint.add_line(point(pivot.at), point(tip), color, 2.5)
            self._draw_tip(paint, tip, (tip - pivot.at) / LENGTH, color)
        tint, box = theme.HOT if hot == ALL else theme.TEXT, _square(pivot.at, _SQUARE)
        paint.add_rect_filled(*box, theme.packed(tint, 0.3), 2)
        paint.add_rect(*box, theme.packed(tint), 2)


class MoveTool(_Arms):
    label, snap = "Move", 8.0

    def _direction(self, pivot: Pivot, axis: int) -> Points:
        return np.identity(3)[axis]  # type: ignore[no-any-return]

    def _draw_tip(self, paint: imgui.ImDrawList, tip: Points, along: Points, color: int) -> None:
        aside = along[::-1] * (6, -6)
        paint.add_triangle_filled(
            point(tip + along * 13), point(tip + aside), point(tip - aside), color
        )

    def dragged(
        self, pivot: Pivot, grip: int, path: tuple[Points, Points], start: DragStart, snaps: bool
    ) -> dict[str, Any]:
        free = [grip] if grip != ALL else [0, 1] if pivot.mapping.lens is None else [0, 2]
        steps = np.array([pivot.step(np.identity(3)[axis]) for axis in free])
        at = start.placed[:, 3].copy()
        at[free] += np.linalg.lstsq(steps.T, path[1] - path[0], rcond=None)[0]
        # It stops at a round number that is finer than a pixel, so that the file stays readable.
        digits = math.ceil(math.log10(max(np.abs(steps).max(), 1e-9)))
        at[free] = self._snapped(at[free], True) if snaps else np.round(at[free], digits)
        moved = (start.into_parent @ (at - start.placed[:, 3]))[:3]
        return {"translation": Vec3(*(tuple(start.own.translation) + moved).tolist())}


class ScaleTool(_Arms):
    label, snap = "Scale", 0.25

    def _direction(self, pivot: Pivot, axis: int) -> Points:
        own = pivot.placed[:3, axis]
        return own if own.any() else np.identity(3)[axis]

    def _draw_tip(self, paint: imgui.ImDrawList, tip: Points, along: Points, color: int) -> None:
        paint.add_rect_filled(*_square(tip, 5.5), color, 1)

    def dragged(
        self, pivot: Pivot, grip: int, path: tuple[Points, Points], start: DragStart, snaps: bool
    ) -> dict[str, Any]:
        free, along = list(pivot.axes), np.array((1.0, -1.0))
        if grip != ALL:
            free, along = [grip], (pivot.tip(self._direction(pivot, grip)) - pivot.at) / LENGTH
        factor = 1 + (path[1] - path[0]) @ along / LENGTH
        scale = np.array(tuple(start.own.scale))
        scale[free] = np.round(self._snapped(scale[free] * factor, snaps), 3)
        return {"scale": Vec3(*scale.tolist())}


class RotateTool(Tool):
    """About z in 2D, and about y in 3D."""

    label, snap = "Rotate", 15.0

    def grip_at(self, pivot: Pivot, mouse: Points) -> int | None:
        return ALL if abs(np.hypot(*(mouse - pivot.at)) - RADIUS) <= _NEAR else None

    def draw(self, paint: imgui.ImDrawList, pivot: Pivot, hot: int | None) -> None:
        own = theme.AXES[2 if pivot.mapping.lens is None else 1]
        color, at = theme.packed(own if hot is None else theme.HOT), pivot.at
        hand = at + (pivot.tip(pivot.placed[:3, 0]) - at) * RADIUS / LENGTH
        paint.add_circle(point(at), RADIUS, color, 64, 2.5)
        paint.add_line(point(at), point(hand), color, 1.5)
        paint.add_circle_filled(point(hand), 5, color)

    def dragged(
        self, pivot: Pivot, grip: int, path: tuple[Points, Points], start: DragStart, snaps: bool
    ) -> dict[str, Any]:
        first, last = (math.atan2(*(each - pivot.at)[::-1]) for each in path)
        angle = math.radians(self._snapped(round(math.degrees(first - last), 1), snaps))
        lens = pivot.mapping.lens
        axis = (0, 0, 1) if lens is None else (0, -math.copysign(1, lens.forward.y), 0)
        into = start.into_parent[:3, :3]
        local = Vec3(*(into @ axis * np.sign(np.linalg.det(into))).tolist()).normalize()
        return {"rotation": (Quat.from_axis_angle(local, angle) * start.own.rotation).normalize()}


def point(pixel: Points) -> imgui.ImVec2:
    return imgui.ImVec2(float(pixel[0]), float(pixel[1]))


def _square(middle: Points, half: float) -> tuple[imgui.ImVec2, imgui.ImVec2]:
    return point(middle - half), point(middle + half)
