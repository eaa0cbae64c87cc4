"""The mouse. Compiled systems compile its public methods, so they keep to what compiles."""

from typing import ClassVar

from covey import Resource, Vec2
from covey.input.controls import MouseButton
from covey.input.queue import ADD_THE_PLUGIN


class Mouse(Resource, transient=True):
    """The cursor, the buttons and the wheel. "Just" is this frame, or this fixed step."""

    position: Vec2 = Vec2(0.0, 0.0)
    """Logical pixels from the window's top left corner, with y down. A drag can leave it."""
    motion: Vec2 = Vec2(0.0, 0.0)
    """How far the cursor just moved, or the mouse itself while the cursor is captured."""
    wheel: Vec2 = Vec2(0.0, 0.0)
    """The notches just scrolled, to the right and up. A touchpad gives fractions."""
    inside: bool = False
    """Whether the cursor is over the window. A captured one is over nothing."""
    _held: int = 0
    _pressed: int = 0
    _released: int = 0

    _advice_when_missing: ClassVar[str] = ADD_THE_PLUGIN

    def held(self, button: MouseButton) -> bool:
        """Return whether a mouse button is down."""
        return _has(self._held, button)

    def just_pressed(self, button: MouseButton) -> bool:
        """Return whether a mouse button went down in this frame, or this fixed step."""
        return _has(self._pressed, button)

    def just_released(self, button: MouseButton) -> bool:
        """Return whether a mouse button came up in this frame, or this fixed step."""
        return _has(self._released, button)

    def _show(self, buttons: list[list[MouseButton]], motion: Vec2, wheel: Vec2) -> None:
        """`buttons` has the held, the pressed and the released. It writes only what differs."""
        held, pressed, released = (sum(1 << each.value for each in group) for group in buttons)
        if (held, pressed, released) != (self._held, self._pressed, self._released):
            self._held, self._pressed, self._released = held, pressed, released
        if motion != self.motion or wheel != self.wheel:
            self.motion, self.wheel = motion, wheel


def _has(bits: int, button: MouseButton) -> bool:
    if not isinstance(button, MouseButton):
        raise TypeError("Mouse takes a MouseButton, such as MouseButton.LEFT.")
    return (bits >> button.value) & 1 == 1
