"""Guessing the layout of a pad that has no mapping. Most pads follow one of a few drivers."""

import re
import sys

from covey.window.gamepads.joystick import NAMES, JoystickState, PadBinding
from covey.window.gamepads.mappings import PadIdentity

_HAT = "h0.1 h0.2 h0.4 h0.8"
# The sources in the order of NAMES: the buttons, the cross, the sticks and the triggers.
_LAYOUTS = {
    "Xbox": f"b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 b10 {_HAT} a0 a1 a3 a4 a2 a5",
    "Xbox 360 wireless": "b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 b10 b13 b12 b14 b11 a0 a1 a3 a4 a2 a5",
    "Xbox 360 for macOS": "b0 b1 b2 b3 b4 b5 b9 b8 b10 b6 b7 b11 b14 b12 b13 a0 a1~ a3 a4~ a2 a5",
    "Xbox Bluetooth": f"b0 b1 b3 b4 b6 b7 b10 b11 b12 b13 b14 {_HAT} a0 a1 a2 a3 a5 a4",
    "Android": f"b0 b1 b3 b4 b6 b7 b10 b11 b12 b13 b14 {_HAT} a0 a1 a2 a3 b8 b9",
    "Linux gamepad": f"b0 b1 b3 b2 b4 b5 b8 b9 b10 b11 b12 {_HAT} a0 a1 a3 a4 a2 a5",
    "PlayStation 3": "b0 b1 b3 b2 b4 b5 b8 b9 b10 b11 b12 b13 b16 b14 b15 a0 a1 a3 a4 a2 a5",
    "PlayStation": f"b1 b2 b0 b3 b4 b5 b8 b9 b12 b10 b11 {_HAT} a0 a1 a2 a5 a3 a4",
    "Switch for Linux": f"b0 b1 b3 b2 b5 b6 b9 b10 b11 b12 b13 {_HAT} a0 a1 a2 a3 b7 b8",
    "Switch": f"b0 b1 b2 b3 b4 b5 b8 b9 b12 b10 b11 {_HAT} a0 a1 a2 a3 b6 b7",
    # glfw takes its analogue triggers for a hat, so those are read where they click.
    "Steam Deck": "b3 b4 b5 b6 b7 b8 b11 b12 b13 b14 b15 b16 b19 b17 b18 a0 a1 a2 a3 b9 b10",
    "DirectInput": f"b1 b2 b0 b3 b4 b5 b8 b9 b12 b10 b11 {_HAT} a0 a1 a2 a3 b6 b7",
    "five-axis DirectInput": f"b2 b1 b3 b0 b4 b5 b8 b9 b12 b10 b11 {_HAT} a0 a1 a3 a4 b6 b7",
}
_MICROSOFT, _NINTENDO, _SONY, _VALVE = 0x045E, 0x057E, 0x054C, 0x28DE
_STEAM_DECK, _USB = 0x1205, 3
_FEWEST_BUTTONS = 6
# glfw lists whatever has an axis as a joystick.
_OTHER_DEVICES = re.compile(r"\b(keyboard|mouse|touchpad|tablet|pen|sensors?|led)\b", re.IGNORECASE)


def guess_layout(identity: PadIdentity, name: str, controls: JoystickState) -> str | None:
    """The name of a layout, or None for a device that is no gamepad."""
    axes, buttons, hats = map(len, controls)
    if buttons < _FEWEST_BUTTONS or (axes < 2 and not hats) or _OTHER_DEVICES.search(name):
        return None
    is_linux, vendor = sys.platform not in ("win32", "darwin"), identity.vendor
    if (vendor, identity.product) == (_VALVE, _STEAM_DECK):
        return "Steam Deck"
    if vendor == _NINTENDO:
        return "Switch for Linux" if is_linux and buttons == 14 else "Switch"
    if axes < 6:
        if buttons >= 15 and vendor != _SONY:
            return "Android"
        return "five-axis DirectInput" if axes == 5 else "DirectInput"
    # A trigger rests at one end. Before a pad's first report, so may every axis, or none.
    triggers = [index for index, value in enumerate(controls.axes[:6]) if value < -0.9]
    if is_linux and vendor == _SONY and identity.version & 0x8000:
        return "Linux gamepad" if hats else "PlayStation 3"
    if triggers == [3, 4] or vendor == _SONY or (buttons == 14 and triggers != [2, 5]):
        return "PlayStation"
    is_xbox_cable = is_linux and (vendor, identity.bus) == (_MICROSOFT, _USB)
    if buttons >= 15 and not hats:
        return "Xbox 360 for macOS" if sys.platform == "darwin" else "Xbox 360 wireless"
    if triggers == [4, 5] or (buttons >= 15 and triggers != [2, 5] and not is_xbox_cable):
        return "Xbox Bluetooth"
    return "Linux gamepad" if buttons == 13 and not is_xbox_cable else "Xbox"


def bindings_of(layout: str) -> list[PadBinding]:
    return [PadBinding.parse(*each) for each in zip(NAMES, _LAYOUTS[layout].split(), strict=True)]
