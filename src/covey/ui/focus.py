"""Moving the focus with keys or a gamepad."""

from covey.input import Gamepads, Key, Keyboard, PadButton
from covey.math import Vec2
from covey.ui.pointing import ShownButton
from covey.window import Window

_DIRECTIONS = (
    (Vec2(0, 1), Key.UP, PadButton.DPAD_UP, PadButton.LEFT_STICK_UP),
    (Vec2(0, -1), Key.DOWN, PadButton.DPAD_DOWN, PadButton.LEFT_STICK_DOWN),
    (Vec2(-1, 0), Key.LEFT, PadButton.DPAD_LEFT, PadButton.LEFT_STICK_LEFT),
    (Vec2(1, 0), Key.RIGHT, PadButton.DPAD_RIGHT, PadButton.LEFT_STICK_RIGHT),
)
_CONFIRMING = (Key.ENTER, Key.NUMPAD_ENTER, Key.SPACE)


def is_confirmed(keys: Keyboard, pads: Gamepads) -> bool:
    return any(map(keys.just_pressed, _CONFIRMING)) or pads.just_pressed(PadButton.SOUTH)


def next_focus(
    focus: ShownButton, buttons: list[ShownButton], keys: Keyboard, pads: Gamepads, window: Window
) -> ShownButton:
    if keys.just_typed(Key.TAB):
        in_order = sorted(buttons, key=lambda shown: shown.birth)
        step = -1 if keys.held(Key.LEFT_SHIFT) or keys.held(Key.RIGHT_SHIFT) else 1
        place = [shown.entity for shown in in_order].index(focus.entity)
        focus = in_order[(place + step) % len(in_order)]
    for direction, key, *on_pad in _DIRECTIONS:
        if keys.just_typed(key) or any(map(pads.just_pressed, on_pad)):
            focus = _neighbour(focus, buttons, direction, window)
    return focus


def _neighbour(
    focus: ShownButton, buttons: list[ShownButton], direction: Vec2, window: Window
) -> ShownButton:
    """The nearest that way; or, from the last one, the farthest the other way."""

    def place(shown: ShownButton) -> Vec2:
        anchor = shown.inherited.shift
        return Vec2(
            shown.placed.x + anchor.x * window.width, shown.placed.y + anchor.y * window.height
        )

    def cost(shown: ShownButton) -> tuple[bool, float, int]:
        offset = place(shown) - place(focus)
        ahead = offset.dot(direction)
        return ahead < 0, ahead + 2 * abs(offset.cross(direction)), shown.birth

    others = [
        shown for shown in buttons if abs((place(shown) - place(focus)).dot(direction)) > 1e-3
    ]
    return min(others, key=cost, default=focus)
