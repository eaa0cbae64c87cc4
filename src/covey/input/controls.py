"""What a player can press or push, and the names that these have in plain data."""

import enum
from numbers import Integral
from typing import TypeAlias

from covey.input.keys import Key
from covey.plugin import did_you_mean

MOST_PADS = 16


class MouseButton(enum.Enum):
    """A button of the mouse."""

    LEFT = 0
    RIGHT = 1
    MIDDLE = 2
    BACK = 3
    FORWARD = 4
    EXTRA_1 = 5
    EXTRA_2 = 6
    EXTRA_3 = 7


class PadButton(enum.Enum):
    """A gamepad's button by its place: `SOUTH` is A on an Xbox pad, and cross on a PlayStation's.

    The triggers and the directions of the sticks count as buttons too, once pushed half way.
    """

    SOUTH = 0
    EAST = 1
    WEST = 2
    NORTH = 3
    LEFT_BUMPER = 4
    RIGHT_BUMPER = 5
    BACK = 6
    START = 7
    GUIDE = 8
    LEFT_THUMB = 9
    RIGHT_THUMB = 10
    DPAD_UP = 11
    DPAD_RIGHT = 12
    DPAD_DOWN = 13
    DPAD_LEFT = 14
    LEFT_TRIGGER = 15
    RIGHT_TRIGGER = 16
    LEFT_STICK_LEFT = 17
    LEFT_STICK_RIGHT = 18
    LEFT_STICK_DOWN = 19
    LEFT_STICK_UP = 20
    RIGHT_STICK_LEFT = 21
    RIGHT_STICK_RIGHT = 22
    RIGHT_STICK_DOWN = 23
    RIGHT_STICK_UP = 24


class PadAxis(enum.Enum):
    """A gamepad's axis. Sticks go from -1 to 1, to the right and up, and triggers from 0 to 1."""

    LEFT_X = 0
    LEFT_Y = 1
    RIGHT_X = 2
    RIGHT_Y = 3
    LEFT_TRIGGER = 4
    RIGHT_TRIGGER = 5


Button: TypeAlias = Key | MouseButton | PadButton
Control: TypeAlias = Button | PadAxis


def name_of(control: Control) -> str:
    return f"{type(control).__name__}.{control.name}"


CONTROLS: dict[str, Control] = {
    name_of(each): each for each in (*Key, *MouseButton, *PadButton, *PadAxis)
}


def control_named(name: object) -> Control:
    if not isinstance(name, str) or name not in CONTROLS:
        hint = did_you_mean(str(name), CONTROLS) or " A name is like 'Key.SPACE'."
        raise ValueError(f"No key, button or axis is called {name!r}.{hint}")
    return CONTROLS[name]


def checked_pad(pad: object) -> int:
    if not (isinstance(pad, Integral) and 0 <= int(pad) < MOST_PADS):
        raise ValueError(f"Pads are numbered from 0 to {MOST_PADS - 1}, and {pad!r} is not one.")
    return int(pad)


def counts_as_held(level: float, was_held: bool) -> bool:
    """The gap between the two thresholds keeps a trembling stick from pressing again and again."""
    return level >= (0.4 if was_held else 0.5)
