"""Applying the queue's entries to the keyboard, the mouse and the pads."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from covey import Resource, Vec2, field
from covey.input.button_input import ButtonEvents, ButtonInput
from covey.input.clipboard import Clipboard
from covey.input.controls import (
    CONTROLS,
    Button,
    Control,
    MouseButton,
    PadAxis,
    PadButton,
    counts_as_held,
    name_of,
)
from covey.input.gamepads import PLUG, Gamepads
from covey.input.keyboard import Keyboard
from covey.input.keys import Key
from covey.input.mouse import Mouse
from covey.input.queue import PAD, Entry, InputQueue, in_threes
from covey.plugin import read_field

Switch: TypeAlias = tuple[Button | None, int]
"""A button and the number of its pad, or 0. None for the button is the pad's plug."""
Levels: TypeAlias = dict[tuple[Control, int], float]
"""Where each control is, of those that are not at rest."""

_STICKS = ((PadAxis.LEFT_X, PadAxis.LEFT_Y), (PadAxis.RIGHT_X, PadAxis.RIGHT_Y))
_AXIS_BUTTONS = {
    PadAxis.LEFT_X: {PadButton.LEFT_STICK_LEFT: -1, PadButton.LEFT_STICK_RIGHT: 1},
    PadAxis.LEFT_Y: {PadButton.LEFT_STICK_DOWN: -1, PadButton.LEFT_STICK_UP: 1},
    PadAxis.RIGHT_X: {PadButton.RIGHT_STICK_LEFT: -1, PadButton.RIGHT_STICK_RIGHT: 1},
    PadAxis.RIGHT_Y: {PadButton.RIGHT_STICK_DOWN: -1, PadButton.RIGHT_STICK_UP: 1},
    PadAxis.LEFT_TRIGGER: {PadButton.LEFT_TRIGGER: 1},
    PadAxis.RIGHT_TRIGGER: {PadButton.RIGHT_TRIGGER: 1},
}


class InputHistory(Resource, transient=True):
    """What the input systems remember from frame to frame."""

    bulletin: ButtonInput[Switch] = field(default_factory=ButtonInput)
    raw_axes: dict[tuple[PadAxis, int], float] = field(default_factory=dict)
    moments: list[Levels] = field(default_factory=lambda: [{}])
    """The levels as the frame began, and after each change in it, from which actions follow."""
    resumed: list[int] = field(default_factory=list)
    """Which of those moments came of a "resume" entry, and so press nothing."""


class DeviceState(NamedTuple):
    """All that it takes to make the devices stand as they did between two frames."""

    bulletin: ButtonInput[Switch]
    levels: Levels
    raw_axes: dict[tuple[PadAxis, int], float]
    position: Vec2
    is_inside: bool
    pad_names: dict[int, str]


def resume_entry(history: InputHistory, mouse: Mouse, pads: Gamepads) -> Entry:
    """The entry that brings the devices back to how they are now."""
    controls: list[tuple[str, int, Any]] = [(PAD, pad, name) for pad, name in pads.names.items()]
    controls += [(name_of(axis), pad, raw) for (axis, pad), raw in history.raw_axes.items() if raw]
    levels = history.moments[-1]
    controls += [(name_of(each), pad, 1.0) for each, pad in levels if isinstance(each, Button)]
    return "resume", *mouse.position, mouse.inside, *(part for each in controls for part in each)


@dataclass(slots=True)
class Devices:
    """Has a method for each kind of entry, with the name that the entry has."""

    history: InputHistory
    queue: InputQueue
    keyboard: Keyboard
    mouse: Mouse
    pads: Gamepads
    clipboard: Clipboard

    def press(self, name: str, pad: int = 0) -> None:
        button: Any = CONTROLS[name]
        if isinstance(button, PadButton) and pad not in self.pads.names:
            self.connect(pad, "Gamepad")
        self._set_button(button, pad, True)

    def release(self, name: str, pad: int = 0) -> None:
        button: Any = CONTROLS[name]
        self._set_button(button, pad, False)

    def repeat(self, name: str) -> None:
        switch: Any = (CONTROLS[name], 0)
        if switch in self.history.bulletin.held:
            self.history.bulletin.frame.repeated.add(switch)

    def type_text(self, text: str) -> None:
        self.history.bulletin.frame.text += text

    def paste(self, text: str) -> None:
        self.clipboard.text = text
        self.history.bulletin.frame.pasted += text

    def move_cursor(self, x: float, y: float, inside: bool) -> None:
        mouse, bulletin = self.mouse, self.history.bulletin
        before = mouse.position
        # Outside the window only a drag is followed. Coming back elsewhere is no motion.
        is_followed = mouse.inside or any(isinstance(b, MouseButton) for b, _ in bulletin.held)
        mouse.position, mouse.inside = Vec2(x, y), inside
        if is_followed:
            bulletin.frame.motion += mouse.position - before

    def move_mouse(self, x: float, y: float) -> None:
        self.history.bulletin.frame.motion += Vec2(x, y)

    def scroll(self, x: float, y: float) -> None:
        self.history.bulletin.frame.wheel += Vec2(x, y)

    def move_axis(self, name: str, value: float, pad: int) -> None:
        moved: Any = CONTROLS[name]
        if pad not in self.pads.names:
            self.connect(pad, "Gamepad")
        raw = self.history.raw_axes
        raw[moved, pad] = value
        # A stick's dead zone is round, so that it does not snap to the axes.
        axes = next((stick for stick in _STICKS if moved in stick), (moved,))
        parts = [raw.get((axis, pad), 0.0) for axis in axes]
        length, dead = math.hypot(*parts), self.pads.dead_zone
        is_pushed = min(length, 1.0) > dead and length > 0.0
        stretched = (min(length, 1.0) - dead) / (1.0 - dead) if is_pushed else 0.0
        for axis, part in zip(axes, parts, strict=True):
            self._set_axis(axis, pad, part / length * stretched if is_pushed else 0.0)

    def connect(self, pad: int, name: str) -> None:
        self.pads.names = dict(sorted({**self.pads.names, pad: name}.items()))
        self.history.bulletin.set_held((None, pad), True)

    def disconnect(self, pad: int) -> None:
        if pad in self.pads.names:
            self._let_go(pad)
            self.pads.names = {n: name for n, name in self.pads.names.items() if n != pad}
            self.history.bulletin.set_held((None, pad), False)

    def focus(self, focused: bool) -> None:
        self.queue.new_focus = focused
        if not focused:
            self._let_go(None)

    def resume(self, x: float, y: float, inside: bool, *parts: Any) -> None:
        """Catch up with the real devices after a restore. Nothing counts as pressed or moved."""
        history, controls = self.history, in_threes(parts)
        moments, news = history.moments, history.bulletin.frame
        count, held = len(moments), set(history.bulletin.held)
        pressed, released = set(news.pressed), set(news.released)
        plugged = {pad: value for name, pad, value in controls if name == PAD}
        wanted = {(CONTROLS[name], pad): value for name, pad, value in controls if name != PAD}
        for pad in sorted(self.pads.names.keys() - plugged.keys()):
            self.disconnect(pad)
        for pad, name in plugged.items():
            self.connect(pad, name)
        for control, pad in (*history.raw_axes, *wanted):
            if isinstance(control, PadAxis):
                self.move_axis(name_of(control), wanted.get((control, pad), 0.0), pad)
        for control, pad in (*moments[-1], *wanted):
            if not isinstance(control, PadAxis):
                self._set_button(control, pad, (control, pad) in wanted)
        self.mouse.position, self.mouse.inside = Vec2(x, y), inside
        news.pressed = {each: None for each in news.pressed if each in pressed or each[0] is None}
        news.released = released | (held - history.bulletin.held)
        del moments[count:-1]
        history.resumed += range(count, len(moments))

    def resize(self, width: float, height: float, scale_factor: float) -> None:
        self.queue.new_size = width, height, scale_factor

    def request_close(self) -> None:
        self.queue.close_requests += 1

    def state(self) -> DeviceState:
        history, mouse = self.history, self.mouse
        own = history.bulletin.copy(), history.moments[-1], dict(history.raw_axes)
        return DeviceState(*own, mouse.position, mouse.inside, read_field(self.pads, "names"))

    def put(self, state: DeviceState) -> None:
        history, pads = self.history, self.pads
        history.bulletin, history.raw_axes = state.bulletin, state.raw_axes
        history.moments, history.resumed = [state.levels], []
        self.mouse.position, self.mouse.inside = state.position, state.is_inside
        pads.names, pads._axes[:] = state.pad_names, 0.0
        for (control, pad), level in state.levels.items():
            if isinstance(control, PadAxis):
                pads._set_axis(control, pad, level)
        self.show(state.bulletin.frame)

    def show(self, news: ButtonEvents[Switch]) -> None:
        """Make the resources tell this news."""
        groups = (self.history.bulletin.held, news.pressed, news.released)
        held, pressed, released, repeated = (
            [key for key, _ in group if isinstance(key, Key)] for group in (*groups, news.repeated)
        )
        self.keyboard._show(held, pressed, released, pressed + repeated, news.text)
        clicks = [[each for each, _ in group if isinstance(each, MouseButton)] for group in groups]
        self.mouse._show(clicks, news.motion, news.wheel)
        self.pads._show(
            [
                [
                    (PLUG if each is None else each.value, pad)
                    for each, pad in group
                    if each is None or isinstance(each, PadButton)
                ]
                for group in groups
            ]
        )
        if news.pasted != self.clipboard.pasted:
            self.clipboard.pasted = news.pasted
        first = next((button for button, _ in news.pressed if button is not None), None)
        if first is not self.queue.pressed_button:
            self.queue.pressed_button = first

    def _set_button(self, button: Button, pad: int, is_held: bool) -> None:
        self.history.bulletin.set_held((button, pad), is_held)
        self._set_level(button, pad, float(is_held))

    def _set_axis(self, axis: PadAxis, pad: int, value: float) -> None:
        if self._set_level(axis, pad, value):
            self.pads._set_axis(axis, pad, value)
            for button, sign in _AXIS_BUTTONS[axis].items():
                was_held = (button, pad) in self.history.bulletin.held
                self._set_button(button, pad, counts_as_held(sign * value, was_held))

    def _set_level(self, control: Control, pad: int, level: float) -> bool:
        moments = self.history.moments
        if moments[-1].get((control, pad), 0.0) == level:
            return False
        moments.append({**moments[-1], (control, pad): level})
        if level == 0.0:
            del moments[-1][control, pad]
        return True

    def _let_go(self, only_pad: int | None) -> None:
        """Bring one pad to rest, or everything."""
        moments, raw = self.history.moments, self.history.raw_axes
        count = len(moments)
        for control, pad in moments[-1]:
            if only_pad is None or (pad == only_pad and isinstance(control, PadButton | PadAxis)):
                if isinstance(control, PadAxis):
                    self._set_axis(control, pad, 0.0)
                else:
                    self._set_button(control, pad, False)
        # It all happens at once: of two opposite keys, neither is left down alone for a moment.
        del moments[count:-1]
        for axis, pad in list(raw):
            if only_pad in (None, pad):
                del raw[axis, pad]
