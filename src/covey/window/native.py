"""The operating system's window, for the runner and the renderer."""

import copy
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from covey.ecs.cloning.cloner import refuse
from covey.ecs.external import external
from covey.input.queue import InputQueue
from covey.window import monitors
from covey.window.errors import WindowError
from covey.window.library import last_problem, platform_of
from covey.window.listening import Listener
from covey.window.pads import PadReader
from covey.window.window import Window, is_size

_SECONDS_TO_COMPLY = 0.25  # after which a request for a size counts as refused


@dataclass
class WindowHooks:
    """What other plugins do with the window. Reach it by `world._extension(WindowHooks)`."""

    on_open: list[Callable[[], object]] = field(default_factory=list)
    """Called while the window is still hidden. One that raises calls the opening off."""
    on_close: list[Callable[[], object]] = field(default_factory=list)
    """Called before the window is destroyed, last first; also after an opening was called off."""


@external
class NativeWindow:
    """A resource while the window is open."""

    __covey_clone__ = refuse("has a window open", "Clone one that you drive with update().")

    def __init__(self, glfw: Any, window: Window, queue: InputQueue) -> None:
        self.size = (0, 0)
        """In physical pixels; (0, 0) while minimised."""
        self.is_hidden = True
        self._glfw, self._queue = glfw, queue
        self._platform = platform_of(glfw)
        self._has_physical_units = self._platform in ("x11", "windows")
        # The Window as it is when the game has changed nothing, and has applied all input.
        self._known = copy.copy(window)
        self._known.fullscreen, self._known.cursor_visible = False, True
        self._windowed = (0, 0, 0, 0)  # the place to go back to from full screen
        self._measure_at = math.inf
        self._pads: PadReader | None = None
        self._refresh_rate = monitors.fastest_refresh_rate(glfw)
        glfw.default_window_hints()
        glfw.window_hint(glfw.CLIENT_API, glfw.NO_API)
        glfw.window_hint(glfw.VISIBLE, False)
        glfw.window_hint(glfw.SCALE_TO_MONITOR, True)
        glfw.window_hint(glfw.RESIZABLE, window.resizable)
        size = round(window.width), round(window.height)
        self._handle = glfw.create_window(*size, _printable(window.title), None, None)
        if not self._handle:
            raise WindowError(f"The window cannot be made: {last_problem()}.")
        self._measure_into(window)

    def present_info(self) -> dict[str, Any]:
        """What `wgpu.gpu.get_canvas_context` takes."""
        glfw, platform = self._glfw, self._platform
        get_window = getattr(glfw, f"get_{platform.replace('windows', 'win32')}_window")
        info = {"platform": platform, "window": int(get_window(self._handle))}
        if platform in ("x11", "wayland"):
            info["display"] = int(getattr(glfw, f"get_{platform}_display")())
        return {**info, "vsync": self._known.vsync}

    def reveal(self) -> None:
        """Put the window on the screen, if it has been kept hidden until there was a picture."""
        if self.is_hidden:
            self.is_hidden = False
            self._glfw.show_window(self._handle)
            self._measure_soon()

    def _show(self, window: Window, awaits_picture: bool = False) -> None:
        """If it awaits a picture, it stays hidden until `reveal`, or the end of the first frame."""
        glfw, handle = self._glfw, self._handle
        Listener(glfw, handle, self._queue, self._units)
        self._queue._has_player = True
        for watch in (
            glfw.set_framebuffer_size_callback,
            glfw.set_window_size_callback,
            glfw.set_window_content_scale_callback,
            glfw.set_window_iconify_callback,
        ):
            watch(handle, self._measure_soon)
        glfw.set_window_focus_callback(handle, self._on_focus)
        glfw.set_monitor_callback(self._on_monitor)
        if not awaits_picture:
            self._follow(window)
        self._measure_into(window)

    def _destroy(self) -> None:
        self._queue._has_player = False
        if self._pads is not None:
            self._pads.close()
        self._glfw.set_monitor_callback(None)
        self._glfw.destroy_window(self._handle)
        self._glfw.poll_events()  # macOS takes the window away only now.
        self.size = (0, 0)

    def _poll(self, with_pads: bool) -> None:
        """Queue all that has happened."""
        self._glfw.poll_events()
        if time.perf_counter() >= self._measure_at:
            self._measure_at = math.inf
            known = self._known
            before = (known.width, known.height, known.scale_factor)
            if (now := self._measure()) != before:
                self._queue.resize(*now)
        if with_pads:
            self._pads = self._pads or PadReader(self._glfw, self._queue)
            self._pads.poll(self._known.focused)

    def _follow(self, window: Window) -> None:
        """Make the real window what the game has written."""
        self.reveal()
        glfw, handle, known = self._glfw, self._handle, self._known
        known.vsync = window.vsync
        if window.title != known.title:
            known.title = window.title
            glfw.set_window_title(handle, _printable(window.title))
        if window.resizable != known.resizable:
            known.resizable = window.resizable
            glfw.set_window_attrib(handle, glfw.RESIZABLE, window.resizable)
        if window.cursor_visible != known.cursor_visible:
            known.cursor_visible = window.cursor_visible
            mode = glfw.CURSOR_NORMAL if window.cursor_visible else glfw.CURSOR_HIDDEN
            glfw.set_input_mode(handle, glfw.CURSOR, mode)
        size = (window.width, window.height)
        if size != (known.width, known.height) and is_size(*size):
            self._resize(*size)
        if window.fullscreen != known.fullscreen:
            self._set_fullscreen(window.fullscreen)
        if window.scale_factor != known.scale_factor:
            window.scale_factor = known.scale_factor
        if window.focused != known.focused:
            if window.focused:
                glfw.focus_window(handle)
            window.focused = known.focused

    def _resize(self, width: float, height: float) -> None:
        self._known.width, self._known.height = width, height
        size = round(width * self._units()), round(height * self._units())
        if self._known.fullscreen:  # glfw would change the monitor's resolution.
            self._windowed = (*self._windowed[:2], *size)
            self._measure_soon()
        else:
            self._glfw.set_window_size(self._handle, *size)
            self._measure_at = min(self._measure_at, time.perf_counter() + _SECONDS_TO_COMPLY)

    def _set_fullscreen(self, fullscreen: bool) -> None:
        glfw, handle, known = self._glfw, self._handle, self._known
        known.fullscreen = fullscreen
        if not fullscreen:
            glfw.set_window_monitor(handle, None, *self._windowed, glfw.DONT_CARE)
            return
        x, y = glfw.get_window_pos(handle)
        width, height = round(known.width * self._units()), round(known.height * self._units())
        self._windowed = (x, y, width, height)
        if monitor := monitors.monitor_at(glfw, x + width / 2, y + height / 2):
            mode = glfw.get_video_mode(monitor)
            glfw.set_window_monitor(handle, monitor, 0, 0, *mode.size, mode.refresh_rate)

    def _units(self) -> float:
        """How many of glfw's window units make a logical pixel."""
        return self._known.scale_factor if self._has_physical_units else 1.0

    def _measure(self) -> tuple[float, float, float]:
        """Update `size`, and return the logical size and the scale factor."""
        glfw, handle, known = self._glfw, self._handle, self._known
        pixels, units = glfw.get_framebuffer_size(handle), glfw.get_window_size(handle)
        if min(*pixels, *units) <= 0 or glfw.get_window_attrib(handle, glfw.ICONIFIED):
            self.size = (0, 0)
        else:
            self.size = (pixels[0], pixels[1])
            if self._has_physical_units:
                known.scale_factor = glfw.get_window_content_scale(handle)[0] or 1.0
            else:
                known.scale_factor = pixels[0] / units[0]
            known.width, known.height = (max(1.0, each / self._units()) for each in units)
        return known.width, known.height, known.scale_factor

    def _measure_into(self, window: Window) -> None:
        window.width, window.height, window.scale_factor = self._measure()

    def _measure_soon(self, *_: object) -> None:
        self._measure_at = 0.0

    def _on_focus(self, handle: Any, focused: int) -> None:
        self._known.focused = bool(focused)
        self._queue.focus(bool(focused))
        if not focused and self._pads is not None:
            self._pads.lose_focus()

    def _on_monitor(self, *_: object) -> None:
        self._refresh_rate = monitors.fastest_refresh_rate(self._glfw)


def _printable(title: str) -> str:
    """A file's name can have lone surrogates, which UTF-8 has not."""
    return title.encode(errors="replace").decode()
