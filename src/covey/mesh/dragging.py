"""Which of the mouse's moves belong to one camera."""

from collections import defaultdict

from covey.input import InputQueue, Mouse, MouseButton
from covey.math import Vec2
from covey.mesh.camera import Camera3D

_BUTTONS = {f"MouseButton.{button.name}": button for button in MouseButton}


def follow_drags(
    held: int, lens: Camera3D, mouse: Mouse, queue: InputQueue
) -> tuple[int, defaultdict[MouseButton, Vec2]]:
    """The buttons that drag now, as bits like `held`, and how far each has dragged in this frame.

    A drag begins in the camera's viewport, and may leave it. The moves are gone through one by
    one, so that those before a press or after a release do not count, however long the frame.
    """
    moved: defaultdict[MouseButton, Vec2] = defaultdict(Vec2)
    raw = (Vec2(*entry[1:]) for entry in queue.applied if entry[0] == "move_mouse")
    position = mouse.position - mouse.motion + sum(raw, Vec2())
    for entry in queue.applied:
        match entry:
            case ("move_cursor", x, y, *_):
                for button in _in_bits(held):
                    moved[button] += Vec2(x, y) - position
                position = Vec2(x, y)
            case ("move_mouse", x, y):
                for button in _in_bits(held):
                    moved[button] += Vec2(x, y)
            case ("press", name, *_) if name in _BUTTONS and lens.covers(position):
                held |= 1 << _BUTTONS[name].value
            case ("release", name, *_) if name in _BUTTONS:
                held &= ~(1 << _BUTTONS[name].value)
            case ("resume" | "focus", *_) if entry != ("focus", True):
                held = 0
    return sum(1 << button.value for button in _in_bits(held) if mouse.held(button)), moved


def notches(lens: Camera3D, mouse: Mouse) -> float:
    """How far the wheel was turned over this camera. No hand turns it further than the limit."""
    is_elsewhere = mouse.inside and not lens.covers(mouse.position)
    return 0.0 if is_elsewhere else min(max(mouse.wheel.y, -60.0), 60.0)


def _in_bits(bits: int) -> list[MouseButton]:
    return [button for button in MouseButton if bits >> button.value & 1] if bits else []
