"""Dividing input among frames, so that quick input means the same as slow input.

imgui knows only how the keys and the cursor stand when a frame begins. If D went down and Ctrl
came up since the last frame, it would see a plain D. So a frame gets at most one action, which is
a key press, a change of a mouse button, a text or a turn of the wheel, and the rest waits.
"""

from collections import deque

from covey.tooling.input import Entry

_MODIFIERS = {
    f"Key.{side}_{name}"
    for side in ("LEFT", "RIGHT")
    for name in ("CONTROL", "SHIFT", "ALT", "SUPER")
}
_FRAMES_TO_FOCUS = 4
"""A text field that a key or a click opens takes text this many frames later at the latest."""


class InputBacklog:
    """The entries that imgui has not been given yet, in the order in which they happened."""

    def __init__(self) -> None:
        self.waiting: deque[Entry] = deque()
        self._frames_until_text = 0

    def take(self) -> list[Entry]:
        """Remove and return the entries of the next frame."""
        self._frames_until_text = max(0, self._frames_until_text - 1)
        taken: list[Entry] = []
        while self.waiting and not self._must_wait(self.waiting[0], taken):
            taken.append(entry := self.waiting.popleft())
            if _is_action(entry):
                taken += self._rest_of(entry)
                break
        return taken

    def _must_wait(self, entry: Entry, taken: list[Entry]) -> bool:
        """Whether the entry cannot share a frame with these, none of which is an action."""
        if entry[0] == "type_text":
            return self._frames_until_text > 0
        if _is_of_mouse_button(entry):  # A widget learns that it is hovered, and then clicked.
            return any(each[0] in ("move_cursor", "focus") for each in taken)
        if _is_action(entry):
            return ("release", entry[1]) in taken or ("focus", False) in taken
        return False

    def _rest_of(self, action: Entry) -> list[Entry]:
        """Remove the text that a key types, or the further turns of the wheel."""
        kinds = ("scroll",) if action[0] == "scroll" else ("type_text", "repeat")
        is_continued = bool(self.waiting) and self.waiting[0][0] in kinds
        if _is_of_mouse_button(action) or (action[0] == "press" and not is_continued):
            self._frames_until_text = _FRAMES_TO_FOCUS
        rest: list[Entry] = []
        while self.waiting and self.waiting[0][0] in kinds:
            if self._must_wait(self.waiting[0], rest):
                break
            rest.append(self.waiting.popleft())
        return rest


def _is_of_mouse_button(entry: Entry) -> bool:
    return entry[0] in ("press", "release") and entry[1].startswith("MouseButton.")


def _is_action(entry: Entry) -> bool:
    if entry[0] == "press" and entry[1].startswith("Key."):
        return entry[1] not in _MODIFIERS
    return entry[0] in ("type_text", "scroll") or _is_of_mouse_button(entry)
