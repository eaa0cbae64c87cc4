"""The window, and the loop that runs a game in it."""

from covey.window.errors import WindowError
from covey.window.plugin import WindowPlugin
from covey.window.window import CloseRequested, Window, WindowResized

__all__ = ["CloseRequested", "Window", "WindowError", "WindowPlugin", "WindowResized"]
