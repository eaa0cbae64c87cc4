"""What a panel is, and how its widgets are found."""

from __future__ import annotations

import enum
from typing import TYPE_CHECKING, Protocol

from imgui_bundle import imgui

if TYPE_CHECKING:
    from covey.editor.editor import Editor

places: dict[str, tuple[float, float, float, float]] = {}
"""The left, top, right and bottom of each marked widget in the last frame."""


class Dock(enum.Enum):
    """Where a panel is at first. Those in one place are tabs."""

    CENTER = enum.auto()
    LEFT = enum.auto()
    RIGHT = enum.auto()
    BOTTOM_LEFT = enum.auto()
    BOTTOM = enum.auto()


class Panel(Protocol):
    title: str
    dock: Dock

    def draw(self, editor: Editor) -> None:
        """Fill its window, which has been begun. It is not called while the panel is hidden."""


def mark(name: str) -> None:
    """Name the last widget, so that injected input can find it."""
    if imgui.is_item_visible():
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        places[name] = low.x, low.y, high.x, high.y
