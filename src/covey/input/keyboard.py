"""The keyboard. Compiled systems compile its public methods, so they keep to what compiles."""

from collections.abc import Iterable
from typing import ClassVar

import numpy as np

from covey import Array, Resource, field
from covey.input.keys import Key
from covey.input.queue import ADD_THE_PLUGIN

_WORD = 63  # The keys fill two integers, whose sign bits stay clear.


class Keyboard(Resource, transient=True):
    """The keys, and the text that they typed. "Just" is this frame, or this fixed step."""

    text: str = ""
    """What was just typed, in the player's layout. Enter, Tab and Backspace type nothing."""
    code_points: Array[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32))
    """The same text, as numbers."""
    _held_low: int = 0
    _held_high: int = 0
    _pressed_low: int = 0
    _pressed_high: int = 0
    _released_low: int = 0
    _released_high: int = 0
    _typed_low: int = 0
    _typed_high: int = 0

    _advice_when_missing: ClassVar[str] = ADD_THE_PLUGIN

    def held(self, key: Key) -> bool:
        """Return whether a key is down."""
        return _has(self._held_low, self._held_high, key)

    def just_pressed(self, key: Key) -> bool:
        """Return whether a key went down in this frame, or this fixed step."""
        return _has(self._pressed_low, self._pressed_high, key)

    def just_released(self, key: Key) -> bool:
        """Return whether a key came up in this frame, or this fixed step."""
        return _has(self._released_low, self._released_high, key)

    def just_typed(self, key: Key) -> bool:
        """Return whether a key was just pressed, or has repeated because it is kept down."""
        return _has(self._typed_low, self._typed_high, key)

    def _show(
        self, held: list[Key], pressed: list[Key], released: list[Key], typed: list[Key], text: str
    ) -> None:
        """It writes only what differs, since a write counts as a change."""
        if (words := _words(held)) != (self._held_low, self._held_high):
            self._held_low, self._held_high = words
        if (words := _words(pressed)) != (self._pressed_low, self._pressed_high):
            self._pressed_low, self._pressed_high = words
        if (words := _words(released)) != (self._released_low, self._released_high):
            self._released_low, self._released_high = words
        if (words := _words(typed)) != (self._typed_low, self._typed_high):
            self._typed_low, self._typed_high = words
        if text != self.text:
            self.text, self.code_points = text, np.array([ord(each) for each in text], np.int32)


def _has(low: int, high: int, key: Key) -> bool:
    if not isinstance(key, Key):
        raise TypeError("Keyboard takes a Key, such as Key.SPACE.")
    bit = key.value
    return (low >> bit if bit < _WORD else high >> (bit - _WORD)) & 1 == 1


def _words(keys: Iterable[Key]) -> tuple[int, int]:
    bits = 0
    for key in keys:
        bits |= 1 << key.value
    return bits & ((1 << _WORD) - 1), bits >> _WORD
