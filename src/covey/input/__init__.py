"""Keys, the mouse, gamepads and named actions, as resources that compiled systems can read."""

from covey.input.actions import Actions
from covey.input.actions_plugin import ActionsPlugin
from covey.input.bindings import AxisPair
from covey.input.clipboard import Clipboard
from covey.input.controls import MouseButton, PadAxis, PadButton
from covey.input.gamepads import Gamepads
from covey.input.keyboard import Keyboard
from covey.input.keys import Key
from covey.input.mouse import Mouse
from covey.input.plugin import InputPlugin, apply_input
from covey.input.queue import InputQueue

__all__ = [
    "Actions",
    "ActionsPlugin",
    "AxisPair",
    "Clipboard",
    "Gamepads",
    "InputPlugin",
    "InputQueue",
    "Key",
    "Keyboard",
    "Mouse",
    "MouseButton",
    "PadAxis",
    "PadButton",
    "apply_input",
]
