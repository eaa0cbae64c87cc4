"""From glfw's keys, text and mouse to the InputQueue."""

from collections.abc import Callable
from typing import Any

from covey.input import InputQueue, Key, MouseButton

_BETWEEN_PIXELS = 0.5, 0.5


class InputCallbacks:
    """`units()` is how many of glfw's window units make a logical pixel."""

    def __init__(
        self, glfw: Any, handle: Any, queue: InputQueue, units: Callable[[], float], platform: str
    ) -> None:
        self._glfw, self._queue, self._units = glfw, queue, units
        self._keys = {getattr(glfw, _glfw_name(key)): key for key in Key}
        self._is_inside = False
        self._cursor = (0.0, 0.0)
        self._raw: tuple[float, float] | None = None  # glfw's sum of the motion, during a capture
        self._handle, self._platform = handle, platform
        self._restarts_sum = False
        glfw.set_key_callback(handle, self._on_key)
        glfw.set_char_callback(handle, lambda _, code: queue.type_text(chr(code)))
        glfw.set_mouse_button_callback(handle, self._on_button)
        glfw.set_cursor_pos_callback(handle, self._on_cursor)
        glfw.set_cursor_enter_callback(handle, self._on_crossing)
        # glfw counts a scroll to the left as positive.
        glfw.set_scroll_callback(handle, lambda _, x, y: queue.scroll(0.0 - x, y))
        glfw.set_window_close_callback(handle, lambda _: queue.request_close())

    def set_cursor_mode(self, *, is_visible: bool, is_captured: bool) -> None:
        glfw, handle, was_captured = self._glfw, self._handle, self._raw is not None
        free = glfw.CURSOR_NORMAL if is_visible else glfw.CURSOR_HIDDEN
        glfw.set_input_mode(handle, glfw.CURSOR, glfw.CURSOR_DISABLED if is_captured else free)
        if is_captured and not was_captured:
            if glfw.raw_mouse_motion_supported():
                glfw.set_input_mode(handle, glfw.RAW_MOUSE_MOTION, True)
            self._raw = glfw.get_cursor_pos(handle)
            self._queue.move_cursor(*self._cursor, False)
        elif was_captured and not is_captured:
            self._raw, self._restarts_sum = None, False
            self._on_crossing(handle, glfw.get_window_attrib(handle, glfw.HOVERED))

    def _on_key(self, handle: Any, code: int, scancode: int, action: int, modifiers: int) -> None:
        if (key := self._keys.get(code)) is None:
            return
        if action == self._glfw.PRESS:
            self._queue.press(key)
        elif action == self._glfw.RELEASE:
            self._queue.release(key)
        else:
            self._queue.repeat(key)

    def _on_button(self, handle: Any, code: int, action: int, modifiers: int) -> None:
        if code < len(MouseButton):
            send = self._queue.press if action == self._glfw.PRESS else self._queue.release
            send(MouseButton(code))

    def _on_cursor(self, handle: Any, x: float, y: float) -> None:
        if self._raw is not None:
            if not self._restarts_sum:
                self._queue.move_mouse(x - self._raw[0], y - self._raw[1])
            self._raw, self._restarts_sum = (x, y), False
            return
        units = self._units()
        self._cursor = (x / units, y / units)
        self._queue.move_cursor(*self._cursor, self._is_inside)

    def _on_crossing(self, handle: Any, has_entered: int) -> None:
        if self._raw is not None:
            if has_entered and self._platform == "x11":
                # The window has moved or shrunk, and glfw is about to put the pointer's place in
                # place of its sum. It calls back only if the two differ.
                self._glfw.set_cursor_pos(handle, *_BETWEEN_PIXELS)
                self._restarts_sum = True
            return
        self._is_inside = bool(has_entered)
        if not has_entered:
            self._queue.move_cursor(*self._cursor, False)
        else:
            self._on_cursor(handle, *self._glfw.get_cursor_pos(handle))


def _glfw_name(key: Key) -> str:
    return "KEY_" + key.name.removeprefix("DIGIT_").replace("NUMPAD_", "KP_")
