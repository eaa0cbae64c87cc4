"""The clipboard. Compiled systems compile its public methods, so they keep to what compiles."""

from typing import ClassVar

from covey import Resource
from covey.input.queue import ADD_THE_PLUGIN


class Clipboard(Resource, transient=True):
    """Copies and pastes text. With a window it is the desktop's, and otherwise the app's own."""

    pasted: str = ""
    """The text that was just pasted. "Just" is this frame, or this fixed step."""
    text: str = ""
    """What the game last copied or pasted. The desktop may have something newer."""
    _wants_copy: bool = False
    _wants_paste: bool = False

    _advice_when_missing: ClassVar[str] = ADD_THE_PLUGIN

    def copy(self, text: str) -> None:
        """Put the text on the clipboard."""
        if not isinstance(text, str):
            raise TypeError("Clipboard.copy takes a str. Convert the value with str().")
        self.text = text
        self._wants_copy = True

    def paste(self) -> None:
        """Ask for the clipboard's text, which the next frame has as `pasted`."""
        self._wants_paste = True
