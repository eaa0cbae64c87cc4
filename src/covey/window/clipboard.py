"""The desktop's clipboard. glfw allows it on the main thread only, so it is used between frames."""

from typing import Any

from covey import World
from covey.input.backend import answer_clipboard
from covey.window.library import printable


def read_clipboard(glfw: Any) -> str:
    """Its text, with "\\n" between lines. It is empty if the clipboard holds something else."""
    data: bytes = glfw.get_clipboard_string(None) or b""
    return data.decode(errors="replace").replace("\r\n", "\n")


def write_clipboard(glfw: Any, text: str) -> None:
    glfw.set_clipboard_string(None, printable(text))


def serve_clipboard(glfw: Any, world: World) -> None:
    answer_clipboard(world, lambda: read_clipboard(glfw), lambda text: write_clipboard(glfw, text))
