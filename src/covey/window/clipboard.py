"""The desktop's clipboard. glfw allows it on the main thread only, so it is used between frames."""

from typing import Any

from covey import World
from covey.input import Clipboard, InputQueue
from covey.window.library import printable


def read_clipboard(glfw: Any) -> str:
    """Its text, with "\\n" between lines. It is empty if the clipboard holds something else."""
    data: bytes = glfw.get_clipboard_string(None) or b""
    return data.decode(errors="replace").replace("\r\n", "\n")


def write_clipboard(glfw: Any, text: str) -> None:
    glfw.set_clipboard_string(None, printable(text))


def serve_clipboard(glfw: Any, world: World) -> None:
    """Copy and paste as the game has asked. Unasked, nothing is read, and so nothing recorded."""
    clipboard = world.resource(Clipboard)
    if clipboard._wants_copy:
        clipboard._wants_copy = False
        write_clipboard(glfw, clipboard.text)
    if clipboard._wants_paste:
        clipboard._wants_paste = False
        world.resource(InputQueue).paste(read_clipboard(glfw))
