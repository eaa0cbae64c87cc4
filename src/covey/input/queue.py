"""The one way in for input, from a window, a test or a replay."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, ClassVar, TypeAlias

from covey import Resource, external, field
from covey.input.controls import Button, PadAxis, PadButton, checked_pad, control_named, name_of
from covey.input.keys import Key
from covey.plugin import wrong_type

Entry: TypeAlias = tuple[Any, ...]
"""The name of the method that queued it, then its arguments, as JSON's scalars."""

ADD_THE_PLUGIN = "Call app.add_plugins(InputPlugin())"

_TAKE_A_CONTROL = ("press", "release", "repeat", "move_axis")
_OF_THE_WINDOW = ("focus", "resize", "request_close")
_METHODS = (
    *_TAKE_A_CONTROL,
    *_OF_THE_WINDOW,
    "type_text",
    "paste",
    "move_cursor",
    "move_mouse",
    "scroll",
    "connect",
    "disconnect",
    "resume",
)
PAD = "Gamepad"
"""In a "resume" entry, it stands for a pad that is plugged in."""


@external
class InputQueue(Resource):
    """The input that has come since the last frame began. The next frame applies it in order."""

    applied: tuple[Entry, ...] = field(default=(), transient=True)
    """What this frame applied. It can be written as JSON, and `replay` takes it back."""
    pressed_button: Button | None = field(default=None, transient=True)
    """The first key or button of any device that was just pressed, for a rebinding screen."""
    _waiting: deque[Entry] = field(default_factory=deque, transient=True)
    has_window: bool = field(default=False, transient=True)
    """Whether real devices feed the queue. They are not rewound, and they answer `paste`."""
    new_size: tuple[float, float, float] | None = field(default=None, transient=True)
    """The last `resize` that was applied, until the window's plugin sets this to None."""
    new_focus: bool | None = field(default=None, transient=True)
    """The last `focus` that was applied, until the window's plugin sets this to None."""
    close_requests: int = field(default=0, transient=True)
    """How often `request_close` was applied. The window's plugin counts it down."""

    _advice_when_missing: ClassVar[str] = ADD_THE_PLUGIN

    def press(self, button: Button, pad: int = 0) -> None:
        """Hold a key or a button down. `pad` counts only for a PadButton."""
        self._waiting.append(("press", *_button("press", button, pad)))

    def release(self, button: Button, pad: int = 0) -> None:
        """Let go of a key or a button. `pad` counts only for a PadButton."""
        self._waiting.append(("release", *_button("release", button, pad)))

    def tap(self, button: Button, pad: int = 0) -> None:
        """Press and release a key or a button within one frame."""
        self.press(button, pad)
        self.release(button, pad)

    def repeat(self, key: Key) -> None:
        """Repeat a key, as the operating system does while it is kept down."""
        if not isinstance(key, Key):
            raise wrong_type("repeat", "a Key", key)
        self._waiting.append(("repeat", name_of(key)))

    def type_text(self, text: str) -> None:
        """Add to the typed text. It presses no keys."""
        if not isinstance(text, str):
            raise wrong_type("type_text", "a str", text)
        self._waiting.append(("type_text", text))

    def paste(self, text: str) -> None:
        """Give the game this text as `Clipboard.pasted`."""
        if not isinstance(text, str):
            raise wrong_type("paste", "a str", text)
        self._waiting.append(("paste", text))

    def move_cursor(self, x: float, y: float, inside: bool = True) -> None:
        """Put the cursor here, in logical pixels from the window's top left corner."""
        self._waiting.append(("move_cursor", *_finite("move_cursor", x, y), bool(inside)))

    def move_mouse(self, x: float, y: float) -> None:
        """Move the mouse this far to the right and down, as while the cursor is captured."""
        self._waiting.append(("move_mouse", *_finite("move_mouse", x, y)))

    def scroll(self, x: float = 0.0, y: float = 0.0) -> None:
        """Turn the wheel by this many notches, to the right and up."""
        self._waiting.append(("scroll", *_finite("scroll", x, y)))

    def move_axis(self, axis: PadAxis, value: float, pad: int = 0) -> None:
        """Push a stick or a trigger. The dead zone is taken off afterwards."""
        if not isinstance(axis, PadAxis):
            raise wrong_type("move_axis", "a PadAxis", axis)
        (value,) = _finite("move_axis", value)
        lowest = 0 if axis in (PadAxis.LEFT_TRIGGER, PadAxis.RIGHT_TRIGGER) else -1
        if not lowest <= value <= 1:
            raise ValueError(f"{name_of(axis)} goes from {lowest} to 1, and not to {value}.")
        self._waiting.append(("move_axis", name_of(axis), value, checked_pad(pad)))

    def connect(self, pad: int = 0, name: str = "Gamepad") -> None:
        """Plug a pad in. Pressing or pushing anything on it does that too."""
        self._waiting.append(("connect", checked_pad(pad), str(name)))

    def disconnect(self, pad: int = 0) -> None:
        """Unplug the gamepad with this number."""
        self._waiting.append(("disconnect", checked_pad(pad)))

    def focus(self, focused: bool) -> None:
        """Give the window the focus, or take it away, which releases everything."""
        self._waiting.append(("focus", bool(focused)))

    def resize(self, width: float, height: float, scale_factor: float = 1.0) -> None:
        """Give the window this size, in logical pixels."""
        numbers = _finite("resize", width, height, scale_factor)
        if min(numbers) <= 0:
            raise ValueError(f"resize takes numbers above 0, not {numbers}.")
        self._waiting.append(("resize", *numbers))

    def request_close(self) -> None:
        """Click the window's close button."""
        self._waiting.append(("request_close",))

    def replay(self, entries: Iterable[Sequence[Any]]) -> None:
        """Queue what an earlier frame had as `applied`. If any of it is wrong, none is queued."""
        checked = InputQueue()
        for entry in entries:
            if not (isinstance(entry, (tuple, list)) and entry and entry[0] in _METHODS):
                raise ValueError(f"{entry!r} is not an entry of InputQueue.applied.")
            method, *arguments = entry
            try:
                if method in _TAKE_A_CONTROL and arguments:
                    arguments[0] = control_named(arguments[0])
                getattr(checked, "_resume" if method == "resume" else method)(*arguments)
            except (TypeError, ValueError) as error:
                raise ValueError(f"The entry {entry!r} cannot be replayed. {error}") from None
        self._waiting.extend(checked._waiting)

    def _resume(self, x: float, y: float, inside: bool, *parts: Any) -> None:
        """Say how all devices stand. `parts` has a name, a pad and a value for each not at rest."""
        scratch = InputQueue()
        for name, pad, value in in_threes(parts):
            if name == PAD:
                if not isinstance(value, str):
                    raise wrong_type("resume", "the name of a pad", value)
            elif isinstance(control := control_named(name), PadAxis):
                scratch.move_axis(control, value)
            checked_pad(pad)
        self._waiting.append(("resume", *_finite("resume", x, y), bool(inside), *parts))


def in_threes(parts: Sequence[Any]) -> list[tuple[Any, Any, Any]]:
    if len(parts) % 3:
        raise ValueError("After the cursor come a name, a pad and a value for each control.")
    return list(zip(parts[::3], parts[1::3], parts[2::3], strict=True))


def _button(method: str, button: Button, pad: int) -> Entry:
    if not isinstance(button, Button):
        raise wrong_type(method, "a Key, a MouseButton or a PadButton", button)
    return (
        (name_of(button), checked_pad(pad)) if isinstance(button, PadButton) else (name_of(button),)
    )


def _finite(method: str, *numbers: Any) -> tuple[float, ...]:
    for number in numbers:
        if type(number) is not float and not isinstance(number, Real):
            raise wrong_type(method, "numbers", number)
        if not math.isfinite(number):
            raise ValueError(f"{method} takes finite numbers, not {number}.")
    return tuple(map(float, numbers))
