"""What a plugin needs that feeds the InputQueue from real devices, as WindowPlugin does."""

from collections.abc import Callable

from covey import World
from covey.input.clipboard import Clipboard
from covey.input.controls import MOST_PADS
from covey.input.plugin import EARLY
from covey.input.queue import InputQueue

__all__ = ["EARLY", "MOST_PADS", "answer_clipboard"]


def answer_clipboard(world: World, read: Callable[[], str], write: Callable[[str], None]) -> None:
    """Copy and paste as the game has asked, with these functions. Call it between frames.

    Unless the game has asked to paste, nothing is read, and so nothing is recorded.
    """
    clipboard = world.resource(Clipboard)
    if clipboard._wants_copy:
        clipboard._wants_copy = False
        write(clipboard.text)
    if clipboard._wants_paste:
        clipboard._wants_paste = False
        world.resource(InputQueue).paste(read())
