"""From glfw's joysticks, which have to be asked, to the InputQueue."""

import logging
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from covey.input import InputQueue, PadAxis, PadButton
from covey.input.backend import MOST_PADS
from covey.window.gamepads.joystick import BUTTON_NAMES, NAMES, JoystickState, PadBinding, levels_of
from covey.window.gamepads.layouts import bindings_of, guess_layout
from covey.window.gamepads.mappings import PadIdentity, PadMapping, best_mapping, read_mappings

_CONTROLS = (*tuple(PadButton)[: len(BUTTON_NAMES)], *PadAxis)  # in the order of NAMES, and glfw's
_AT_REST = (0.0,) * len(NAMES)
_AXES = range(len(BUTTON_NAMES), len(NAMES))
_TRIGGERS = _AXES[-2:]
_JITTER = 0.05
_LINES_PER_POLL = 50  # With no pad, mappings are read just for their warnings, and hold nothing up.

_log = logging.getLogger("covey")


@dataclass
class _Pad:
    name: str
    bindings: list[PadBinding] | None
    """None if glfw's table has it."""
    idle: dict[int, float] = field(default_factory=dict)
    """The axes that may not be real, and their levels. They count as at rest until they move."""
    sent: tuple[float, ...] = _AT_REST


class PadReader:
    def __init__(self, glfw: Any, queue: InputQueue, mapping_file: Path | None) -> None:
        self._glfw, self._queue = glfw, queue
        self._unread = read_mappings(mapping_file)
        self._mappings: list[PadMapping] = []
        self._pads: dict[int, _Pad] = {}
        self._to_check = set(range(MOST_PADS))
        glfw.set_joystick_callback(lambda number, event: self._to_check.add(number))

    def poll(self, is_focused: bool) -> None:
        """Queue what has changed. Without the focus, a pad is being used for something else."""
        self._mappings += filter(None, islice(self._unread, _LINES_PER_POLL))
        while self._to_check:
            number = min(self._to_check)
            self._to_check.remove(number)
            if self._pads.pop(number, None):
                self._queue.disconnect(number)
            if pad := self._identify(number):
                self._pads[number] = pad
                self._queue.connect(number, pad.name or "Gamepad")
        for number, pad in self._pads.items() if is_focused else ():
            if (levels := self._levels(number, pad)) is None:
                self._to_check.add(number)
                continue
            before, pad.sent = pad.sent, tuple(map(_converted, _CONTROLS, levels))
            for control, old, new in zip(_CONTROLS, before, pad.sent, strict=True):
                if old != new and isinstance(control, PadAxis):
                    self._queue.move_axis(control, new, number)
                elif old != new and isinstance(control, PadButton):
                    (self._queue.press if new else self._queue.release)(control, number)

    def lose_focus(self) -> None:
        """The game takes every pad to be at rest now."""
        for pad in self._pads.values():
            pad.sent = _AT_REST

    def close(self) -> None:
        self._glfw.set_joystick_callback(None)

    def _identify(self, number: int) -> _Pad | None:
        """A given mapping is first, then glfw's, then one for other firmware, and then a guess."""
        glfw = self._glfw
        if not (guid := glfw.get_joystick_guid(number)):
            return None
        identity, controls = PadIdentity.of(guid.decode()), JoystickState.read(glfw, number)
        own_name = glfw.get_joystick_name(number) or b""
        name = own_name.decode(errors="replace")
        layout = guess_layout(identity, name, controls)
        guessed = bindings_of(layout) if layout else []
        self._mappings += filter(None, self._unread)
        model = identity.model()
        similar = [m for m in self._mappings if m.identity.model() == model and _fits(m, controls)]
        exact = [each for each in similar if each.identity == identity]
        # glfw gives a trigger that the pad lacks, or has not reported yet, as pressed half way.
        idle = dict.fromkeys(_TRIGGERS, 0.5)
        if not exact and glfw.joystick_is_gamepad(number):
            return _Pad(glfw.get_gamepad_name(number), None, idle)
        if mapping := best_mapping(exact or similar, own_name):
            return _Pad(
                mapping.name.strip("*") or name, _completed(mapping, guessed, controls), idle
            )
        if layout is None:
            _log.info("%r (%s) does not look like a gamepad, and is ignored.", name, guid.decode())
            return None
        _log.warning(
            "The gamepad %r (%s) has no mapping, and gets the %s layout. If its controls are mixed "
            "up, give it one in SDL_GAMECONTROLLERCONFIG, or in the game's gamecontrollerdb.txt.",
            *(name, guid.decode(), layout),
        )
        levels = levels_of(guessed, controls)  # A throttle or a pedal would walk the player away.
        return _Pad(name, guessed, {index: levels[index] for index in _AXES})

    def _levels(self, number: int, pad: _Pad) -> list[float] | None:
        """As `levels_of` gives them, or None if the pad has gone."""
        if pad.bindings is not None:
            if not any(controls := JoystickState.read(self._glfw, number)):
                return None
            levels = levels_of(pad.bindings, controls)
        elif (state := self._glfw.get_gamepad_state(number)) is not None:
            levels = [*state.buttons, *state.axes[:4], *((each + 1) / 2 for each in state.axes[4:])]
        else:
            return None
        pad.idle = {
            at: level for at, level in pad.idle.items() if abs(levels[at] - level) < _JITTER
        }
        return [0.0 if at in pad.idle else level for at, level in enumerate(levels)]


def _fits(mapping: PadMapping, controls: JoystickState) -> bool:
    """A pad's touchpad and its motion sensors are devices of their own, with the pad's GUID."""
    present = sum(binding.exists_in(controls) for binding in mapping.bindings)
    return present >= 2 / 3 * len(mapping.bindings)


def _completed(
    mapping: PadMapping, guessed: list[PadBinding], controls: JoystickState
) -> list[PadBinding]:
    """SDL sees some controls that glfw does not. Where the mapping names one, the guess is used."""
    present = [each for each in mapping.bindings if each.exists_in(controls)]
    lacking = {each.target for each in mapping.bindings} - {each.target for each in present}
    used = {each.source for each in present}
    return present + [
        each for each in guessed if each.target in lacking and each.source not in used
    ]


def _converted(control: PadButton | PadAxis, level: float) -> float:
    if isinstance(control, PadButton):
        return float(level > 0.5)
    level = max(-1.0, min(1.0, level))
    if control in (PadAxis.LEFT_TRIGGER, PadAxis.RIGHT_TRIGGER):
        return max(level, 0.0)
    return 0.0 - level if control in (PadAxis.LEFT_Y, PadAxis.RIGHT_Y) else level
