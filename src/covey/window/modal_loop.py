"""Running frames while the window is dragged or resized.

Windows and macOS then keep `glfw.poll_events` in a loop of their own until the player lets go.
That loop still calls back, and still runs timers, so frames are run from those.
"""

import ctypes
import sys
import time
from collections.abc import Callable
from typing import Any

_TIMER_SECONDS = 0.01  # the shortest that Windows allows
# Events get this long after each frame, so that slow frames cannot keep an ordinary poll going.
_SECONDS_FOR_EVENTS = 0.004


class ModalLoop:
    def __init__(self, glfw: Any, handle: Any) -> None:
        self.is_in_frame = False
        """Whether the running frame was called from within a poll, which must not poll again."""
        self._glfw = glfw
        self._frame: Callable[[], object] | None = None
        self._shortest_frame = self._due = 0.0
        self._error: BaseException | None = None
        glfw.set_window_refresh_callback(handle, self._on_chance)
        glfw.set_window_pos_callback(handle, self._on_chance)
        self._stop_timer: Callable[[], object] = lambda: None
        if sys.platform == "win32":
            self._stop_timer = _start_windows_timer(self._on_chance)
        elif sys.platform == "darwin":
            self._stop_timer = _start_cocoa_timer(self._on_chance)

    def poll(self, frame: Callable[[], object] | None, max_fps: float | None) -> None:
        """Poll for events, and call `frame` for as long as that is held up.

        An exception cannot pass through the system's loop. It ends the frames, and is raised here.
        """
        self._shortest_frame = 1.0 / max_fps if max_fps is not None and max_fps > 0 else 0.0
        self._due = time.perf_counter() + _SECONDS_FOR_EVENTS
        self._frame = frame
        try:
            self._glfw.poll_events()
        finally:
            self._frame = None
            error, self._error = self._error, None
        if error is not None:
            raise error

    def close(self) -> None:
        self._stop_timer()

    def _on_chance(self, *_: object) -> None:
        if self._frame is None or self.is_in_frame or (start := time.perf_counter()) < self._due:
            return
        try:
            self.is_in_frame = True
            self._frame()
        except BaseException as error:
            self._frame, self._error = None, error
        finally:
            self.is_in_frame = False
            self._due = max(start + self._shortest_frame, time.perf_counter() + _SECONDS_FOR_EVENTS)


_Pointer = ctypes.c_void_p

if sys.platform == "win32":

    def _start_windows_timer(tick: Callable[..., None]) -> Callable[[], object]:
        """Returns the function that stops it, which also keeps the callback alive."""
        user32, number, word = ctypes.WinDLL("user32"), ctypes.c_size_t, ctypes.c_uint
        callback = ctypes.WINFUNCTYPE(None, _Pointer, word, number, word)(tick)
        user32.SetTimer.restype = number
        timer = user32.SetTimer(None, number(0), round(_TIMER_SECONDS * 1000), callback)
        return lambda kept=callback: user32.KillTimer(None, number(timer))


if sys.platform == "darwin":

    def _start_cocoa_timer(tick: Callable[..., None]) -> Callable[[], object]:
        """Returns the function that stops it, which also keeps the callback alive."""
        core = ctypes.CDLL("/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation")
        for name in ("CFRunLoopGetMain", "CFRunLoopTimerCreate", "CFStringCreateWithCString"):
            getattr(core, name).restype = _Pointer
        callback = ctypes.CFUNCTYPE(None, _Pointer, _Pointer)(tick)
        times = ctypes.c_double(0.0), ctypes.c_double(_TIMER_SECONDS)
        flags, order, ascii_encoding = ctypes.c_ulong(0), ctypes.c_long(0), 0x0600
        timer = _Pointer(core.CFRunLoopTimerCreate(None, *times, flags, order, callback, None))
        name_of_mode = b"NSEventTrackingRunLoopMode"
        mode = _Pointer(core.CFStringCreateWithCString(None, name_of_mode, ascii_encoding))
        core.CFRunLoopAddTimer(_Pointer(core.CFRunLoopGetMain()), timer, mode)

        def stop(kept: object = callback) -> None:
            core.CFRunLoopTimerInvalidate(timer)
            core.CFRelease(timer)
            core.CFRelease(mode)

        return stop
