"""The Window resource, and its events."""

import enum
from typing import Any, ClassVar

from covey import Event, Resource, Vec2, external, field
from covey.assets import Handle

LONGEST_SIDE = 16384


class CursorShape(enum.Enum):
    """The desktop's own cursors. The resizing ones are named by compass directions."""

    ARROW = 0
    IBEAM = 1
    CROSSHAIR = 2
    POINTING_HAND = 3
    RESIZE_EW = 4
    RESIZE_NS = 5
    RESIZE_NWSE = 6
    RESIZE_NESW = 7
    RESIZE_ALL = 8
    NOT_ALLOWED = 9


@external
class Window(Resource):
    """The game's window. Write a field, and the real one follows by the next frame."""

    title: str = "Covey"
    width: float = field(default=1280.0, transient=True)
    """In logical pixels. A minimised window keeps the size that it had."""
    height: float = field(default=720.0, transient=True)
    scale_factor: float = field(default=1.0, transient=True)
    """Physical pixels per logical pixel. The screen decides it."""
    fullscreen: bool = False
    resizable: bool = True
    vsync: bool = True
    max_fps: float | None = None
    """The most frames a second, or None for no cap."""
    focused: bool = field(default=True, transient=True)
    """Whether keys go to this window. Setting it to True asks for the focus."""
    cursor_visible: bool = True
    cursor_captured: bool = False
    """Hides the cursor and holds it in place. `Mouse.motion` is then raw, and has no bounds."""
    cursor_shape: CursorShape = CursorShape.ARROW
    cursor_image: Handle[Any] | None = None
    """An Image that takes the place of the shape once it has loaded."""
    cursor_hotspot: Vec2 = Vec2(0.0, 0.0)
    """The pixel of that image which points, from its top left corner."""
    icon: Handle[Any] | None = None
    """An Image for the title bar and the task bar."""

    _advice_when_missing: ClassVar[str] = "Call app.add_plugins(WindowPlugin())"

    @property
    def has_valid_size(self) -> bool:
        """Whether the width and the height are ones that a window can have."""
        return is_size(self.width, self.height)


class WindowResized(Event):
    """The window's size or scale factor has changed, to these."""

    width: float
    height: float
    scale_factor: float


class CloseRequested(Event):
    """The player wants the window closed."""


def is_size(width: float, height: float) -> bool:
    return 1 <= width <= LONGEST_SIDE and 1 <= height <= LONGEST_SIDE


def mistake_in(window: Window) -> str:
    """What is impossible about it, or an empty string."""
    if not is_size(window.width, window.height):
        given = f"{window.width} and {window.height}"
        return f"A window's width and height are from 1 to {LONGEST_SIDE}, not {given}."
    if window.max_fps is not None and not window.max_fps > 0:
        return f"max_fps is a number above 0, or None for no cap, not {window.max_fps}."
    return ""
