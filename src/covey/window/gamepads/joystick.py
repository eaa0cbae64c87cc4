"""A device's numbered controls, and the bindings that make a gamepad of them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

# SDL's names for the buttons and the axes, in the order of PadButton and PadAxis.
BUTTON_NAMES = (
    *("a", "b", "x", "y", "leftshoulder", "rightshoulder", "back", "start", "guide"),
    *("leftstick", "rightstick", "dpup", "dpright", "dpdown", "dpleft"),
)
STICK_NAMES = ("leftx", "lefty", "rightx", "righty")
NAMES = (*BUTTON_NAMES, *STICK_NAMES, "lefttrigger", "righttrigger")

_SOURCE = re.compile(r"([+-]?)(a)(\d{1,3})(~?)|()([bh])(\d{1,3})(?:\.(\d{1,2}))?")
_RANGES = {"": (-1.0, 1.0), "+": (0.0, 1.0), "-": (0.0, -1.0)}


class JoystickState(NamedTuple):
    """Where a device's controls are, in its own order."""

    axes: Sequence[float]
    buttons: Sequence[int]
    hats: Sequence[int]

    @classmethod
    def read(cls, glfw: Any, number: int) -> Self:
        """A device that has gone has none."""
        getters = glfw.get_joystick_axes, glfw.get_joystick_buttons, glfw.get_joystick_hats
        axes, buttons, hats = (values[:count] for values, count in (get(number) for get in getters))
        # glfw lists each hat as four more buttons too.
        return cls(axes, buttons[: len(buttons) - 4 * len(hats)], hats)


@dataclass(frozen=True)
class PadBinding:
    """One field of a mapping, such as `a:b0`, `dpup:h0.1`, `lefty:a1~` or `+leftx:b3`."""

    target: str
    target_range: tuple[float, float]
    kind: str
    """The source is "a" for an axis, "b" for a button, or "h" for a hat."""
    index: int
    source_range: tuple[float, float]
    directions: int
    """The bits of a hat that count."""

    @classmethod
    def parse(cls, name: str, source: str) -> Self:
        """`name` is one of NAMES, perhaps with a sign. Raises ValueError."""
        found = _SOURCE.fullmatch(source)
        if found is None or (found[6] == "h") != (found[8] is not None):
            raise ValueError(f"{name}:{source} names no control. Write one like b0, a1 or h0.4.")
        target = name.lstrip("+-")
        target_range = _RANGES[name[: -len(target)][:1] if target in STICK_NAMES else "+"]
        start, end = _RANGES[found[1] or ""]
        source_range = (end, start) if found[4] else (start, end)
        kind, index = found[2] or found[6], int(found[3] or found[7])
        return cls(target, target_range, kind, index, source_range, int(found[8] or 0))

    @property
    def source(self) -> tuple[str, int, int]:
        return self.kind, self.index, self.directions

    def exists_in(self, controls: JoystickState) -> bool:
        return self.index < len(controls["abh".index(self.kind)])

    def level(self, controls: JoystickState) -> float:
        """What it adds to its target."""
        low, high = self.target_range
        if self.kind == "a":
            start, end = self.source_range
            part = (controls.axes[self.index] - start) / (end - start)
            return low + (high - low) * part if 0.0 <= part <= 1.0 else 0.0
        if self.kind == "h":
            return high if controls.hats[self.index] & self.directions else 0.0
        return high if controls.buttons[self.index] else 0.0


def levels_of(bindings: Iterable[PadBinding], controls: JoystickState) -> list[float]:
    """The level of each of NAMES. Sticks go from -1 to 1 with y down, and the rest from 0 to 1."""
    levels = dict.fromkeys(NAMES, 0.0)
    for binding in bindings:
        if binding.exists_in(controls):
            levels[binding.target] += binding.level(controls)
    return list(levels.values())
