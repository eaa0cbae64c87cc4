"""Gamepads. Compiled systems compile the public methods, so they keep to what compiles."""

import operator
from typing import ClassVar

import numpy as np

from covey import Array, Resource, Vec2, field
from covey.input.controls import MOST_PADS, PadAxis, PadButton
from covey.input.queue import ADD_THE_PLUGIN
from covey.plugin import read_field

PLUG = len(PadButton)
"""The bit after the buttons', which is "held" while the pad is connected."""
_HELD, _PRESSED, _RELEASED = range(3)
_ANY = MOST_PADS  # The last row of each array stands for all pads together.


class Gamepads(Resource, transient=True):
    """All gamepads, numbered from 0. Without a `pad`, a method answers for any of them."""

    dead_zone: float = field(default=0.15, range=(0.0, 0.9))
    """How far a stick or trigger moves before it counts. The rest is stretched to reach 1."""
    names: dict[int, str] = field(default_factory=dict, transient=True)
    """The name of each connected pad, by its number."""
    _bits: Array[np.int64] = field(default_factory=lambda: np.zeros((_ANY + 1, 3), np.int64))
    _axes: Array[np.float64] = field(default_factory=lambda: np.zeros((_ANY + 1, len(PadAxis))))

    _advice_when_missing: ClassVar[str] = ADD_THE_PLUGIN

    def held(self, button: PadButton, pad: int | None = None) -> bool:
        """Return whether a button is down."""
        return self._has(_HELD, _bit(button), pad)

    def just_pressed(self, button: PadButton, pad: int | None = None) -> bool:
        """Return whether a button went down in this frame, or this fixed step."""
        return self._has(_PRESSED, _bit(button), pad)

    def just_released(self, button: PadButton, pad: int | None = None) -> bool:
        """Return whether a button came up in this frame, or this fixed step."""
        return self._has(_RELEASED, _bit(button), pad)

    def connected(self, pad: int | None = None) -> bool:
        """Return whether a gamepad is plugged in."""
        return self._has(_HELD, PLUG, pad)

    def just_connected(self, pad: int | None = None) -> bool:
        """Return whether a gamepad was plugged in during this frame, or this fixed step."""
        return self._has(_PRESSED, PLUG, pad)

    def just_disconnected(self, pad: int | None = None) -> bool:
        """Return whether a gamepad was unplugged during this frame, or this fixed step."""
        return self._has(_RELEASED, PLUG, pad)

    def axis(self, axis: PadAxis, pad: int | None = None) -> float:
        """Return where a stick or trigger is. Of several pads, the one pushed furthest counts."""
        if not isinstance(axis, PadAxis):
            raise TypeError("Gamepads.axis takes a PadAxis, such as PadAxis.LEFT_X.")
        return float(self._axes[_row(pad), axis.value])

    def left_stick(self, pad: int | None = None) -> Vec2:
        """Return the position of the left stick, with x to the right and y up."""
        return Vec2(self.axis(PadAxis.LEFT_X, pad), self.axis(PadAxis.LEFT_Y, pad))

    def right_stick(self, pad: int | None = None) -> Vec2:
        """Return the position of the right stick, with x to the right and y up."""
        return Vec2(self.axis(PadAxis.RIGHT_X, pad), self.axis(PadAxis.RIGHT_Y, pad))

    def _has(self, column: int, bit: int, pad: int | None) -> bool:
        return (int(self._bits[_row(pad), column]) >> bit) & 1 == 1

    def _show(self, groups: list[list[tuple[int, int]]]) -> None:
        """Takes (bit, pad) of the held, the pressed and the released. Writes only if it differs."""
        bits = np.zeros((_ANY + 1, 3), np.int64)
        for column, group in enumerate(groups):
            for bit, pad in group:
                bits[pad, column] |= 1 << bit
                bits[_ANY, column] |= 1 << bit
        if bits.tobytes() != read_field(self, "_bits").tobytes():
            self._bits[:] = bits

    def _set_axis(self, axis: PadAxis, pad: int, value: float) -> None:
        column = self._axes[:, axis.value]
        column[pad] = value
        column[_ANY] = max(column[:_ANY].tolist(), key=abs)


def _bit(button: PadButton) -> int:
    if not isinstance(button, PadButton):
        raise TypeError("Gamepads takes a PadButton, such as PadButton.SOUTH.")
    return button.value


def _row(pad: int | None) -> int:
    if pad is None:
        return _ANY
    if not 0 <= pad < MOST_PADS:
        raise ValueError(f"Pads are numbered from 0 to {MOST_PADS - 1}, and {pad} is not one.")
    return operator.index(pad)  # To the compiler a bare `pad` may still be None, which is no index.
