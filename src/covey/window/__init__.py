"""The window, and the loop that runs a game in it."""

from covey.window.errors import WindowError
from covey.window.plugin import WindowPlugin
from covey.window.window import CloseRequested, CursorShape, Window, WindowResized

__all__ = [
    "CloseRequested",
    "CursorShape",
    "Window",
    "WindowError",
    "WindowPlugin",
    "WindowResized",
]
