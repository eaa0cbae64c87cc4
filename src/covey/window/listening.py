"""From glfw's keys, text and mouse to the InputQueue."""

from collections.abc import Callable
from typing import Any

from covey.input.controls import MouseButton
from covey.input.keys import Key
from covey.input.queue import InputQueue


class Listener:
    """`units()` is how many of glfw's window units make a logical pixel."""

    def __init__(
        self, glfw: Any, handle: Any, queue: InputQueue, units: Callable[[], float]
    ) -> None:
        self._glfw, self._queue, self._units = glfw, queue, units
        self._keys = {getattr(glfw, _glfw_name(key)): key for key in Key}
        self._is_inside = False
        self._cursor = (0.0, 0.0)
        glfw.set_key_callback(handle, self._on_key)
        glfw.set_char_callback(handle, lambda _, code: queue.type_text(chr(code)))
        glfw.set_mouse_button_callback(handle, self._on_button)
        glfw.set_cursor_pos_callback(handle, self._on_cursor)
        glfw.set_cursor_enter_callback(handle, self._on_crossing)
        # glfw counts a scroll to the left as positive.
        glfw.set_scroll_callback(handle, lambda _, x, y: queue.scroll(0.0 - x, y))
        glfw.set_window_close_callback(handle, lambda _: queue.request_close())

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
        units = self._units()
        self._cursor = (x / units, y / units)
        self._queue.move_cursor(*self._cursor, self._is_inside)

    def _on_crossing(self, handle: Any, has_entered: int) -> None:
        self._is_inside = bool(has_entered)
        if not has_entered:
            self._queue.move_cursor(*self._cursor, False)
        else:
            self._on_cursor(handle, *self._glfw.get_cursor_pos(handle))


def _glfw_name(key: Key) -> str:
    return "KEY_" + key.name.removeprefix("DIGIT_").replace("NUMPAD_", "KP_")
