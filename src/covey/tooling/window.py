"""Gives tools the native window, its runner and the clipboard. It is not public."""

from covey.window.clipboard import read_clipboard, serve_clipboard, write_clipboard
from covey.window.interrupts import Interrupts
from covey.window.library import start_glfw
from covey.window.plugin import WindowHistory
from covey.window.runner import close_window, open_window, run_in_window
from covey.window.window import LONGEST_SIDE

__all__ = [
    "LONGEST_SIDE",
    "Interrupts",
    "WindowHistory",
    "close_window",
    "open_window",
    "read_clipboard",
    "run_in_window",
    "serve_clipboard",
    "start_glfw",
    "write_clipboard",
]
