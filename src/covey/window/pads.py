"""From glfw's gamepads, which have to be asked, to the InputQueue."""

from typing import Any

from covey.input.controls import MOST_PADS, PadAxis, PadButton
from covey.input.queue import InputQueue

_BUTTONS = tuple(PadButton)[: PadButton.LEFT_TRIGGER.value]  # in glfw's order, as the axes are
_AXES = tuple(PadAxis)
_AT_REST = ([0] * len(_BUTTONS), [0.0] * len(_AXES))


class PadReader:
    def __init__(self, glfw: Any, queue: InputQueue) -> None:
        self._glfw, self._queue = glfw, queue
        self._states: dict[int, tuple[list[int], list[float]]] = {}
        self._to_check = set(range(MOST_PADS))
        glfw.set_joystick_callback(lambda pad, event: self._to_check.add(pad))

    def poll(self, is_focused: bool) -> None:
        """Queue what has changed. Without the focus, a pad is being used for something else."""
        while self._to_check:
            pad = min(self._to_check)
            self._to_check.remove(pad)
            self._check(pad)
        for pad, (old_buttons, old_axes) in self._states.items() if is_focused else ():
            state = self._glfw.get_gamepad_state(pad)
            if state is None:
                self._to_check.add(pad)
                continue
            buttons, axes = list(state.buttons), _converted(state.axes)
            self._states[pad] = (buttons, axes)
            for button, old, new in zip(_BUTTONS, old_buttons, buttons, strict=True):
                if old != new:
                    (self._queue.press if new else self._queue.release)(button, pad)
            for axis, before, value in zip(_AXES, old_axes, axes, strict=True):
                if before != value:
                    self._queue.move_axis(axis, value, pad)

    def lose_focus(self) -> None:
        """The game takes every pad to be at rest now."""
        self._states = dict.fromkeys(self._states, _AT_REST)

    def close(self) -> None:
        self._glfw.set_joystick_callback(None)

    def _check(self, pad: int) -> None:
        if self._states.pop(pad, None):
            self._queue.disconnect(pad)
        if self._glfw.joystick_is_gamepad(pad):
            self._states[pad] = _AT_REST
            self._queue.connect(pad, self._glfw.get_gamepad_name(pad) or "Gamepad")


def _converted(axes: list[float]) -> list[float]:
    """glfw has y down, and triggers that rest at -1."""
    left_x, left_y, right_x, right_y, left, right = (max(-1.0, min(1.0, each)) for each in axes)
    return [left_x, 0.0 - left_y, right_x, 0.0 - right_y, (left + 1) / 2, (right + 1) / 2]
