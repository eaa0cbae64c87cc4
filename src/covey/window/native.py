"""The operating system's window, for the runner and the renderer."""

import copy
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from covey import World, external
from covey.assets import AssetServer
from covey.input import InputQueue
from covey.plugin import Cloner, WorldExtension, resource_slot
from covey.window.errors import WindowError
from covey.window.gamepads.mappings import MappingFile
from covey.window.gamepads.reader import PadReader
from covey.window.images import WindowImages
from covey.window.library import last_problem, platform_of, printable
from covey.window.listening import Listener
from covey.window.modal_loop import ModalLoop
from covey.window.placement import WindowPlacement
from covey.window.window import Window, is_size

__all__ = ["NativeWindow", "WindowHooks"]

_SECONDS_TO_COMPLY = 0.25  # after which a request for a size counts as refused


@dataclass
class WindowHooks(WorldExtension):
    """Functions that are called as the window opens and closes, as a renderer needs.

    Get it with `world.extension(WindowHooks)`, and append to its lists.
    """

    on_open: list[Callable[[], object]] = field(default_factory=list)
    """Called while the window is still hidden. One that raises calls the opening off."""
    on_close: list[Callable[[], object]] = field(default_factory=list)
    """Called before the window is destroyed, last first; also after an opening was called off."""


@external
class NativeWindow:
    """The operating system's window. It is a resource for as long as the window is open."""

    __covey_clone__ = Cloner.refuse("has a window open", "Clone one that you drive with update().")

    def __init__(self, glfw: Any, window: Window, queue: InputQueue, game: World) -> None:
        """`game` has the images that the window names, and the mappings of gamepads."""
        self.size = (0, 0)
        """In physical pixels; (0, 0) while minimised."""
        self.is_hidden = True
        self._glfw, self._queue = glfw, queue
        self._platform = platform_of(glfw)
        self._has_physical_units = self._platform in ("x11", "windows")
        # The Window as it is when the game has changed nothing, and has applied all input.
        self._known = copy.copy(window)
        self._known.fullscreen, self._known.cursor_visible = False, True
        self._known.cursor_captured = False
        self._measure_at = math.inf
        self._pads: PadReader | None = None
        self._mapping_file = game.extension(MappingFile).path
        self._has_lost_focus = False
        glfw.default_window_hints()
        glfw.window_hint(glfw.CLIENT_API, glfw.NO_API)
        glfw.window_hint(glfw.VISIBLE, False)
        glfw.window_hint(glfw.SCALE_TO_MONITOR, True)
        glfw.window_hint(glfw.AUTO_ICONIFY, False)
        glfw.window_hint(glfw.RESIZABLE, window.resizable)
        size = round(window.width), round(window.height)
        self._handle = glfw.create_window(*size, printable(window.title), None, None)
        if not self._handle:
            raise WindowError(f"The window cannot be made: {last_problem()}.")
        self._placement = WindowPlacement(glfw, self._handle, self._platform)
        self._images = WindowImages(glfw, self._handle, resource_slot(game, AssetServer).value)
        self._listener = Listener(glfw, self._handle, queue, self._units, self._platform)
        self._modal_loop = ModalLoop(glfw, self._handle)
        self._measure_into(window)

    @property
    def _refresh_rate(self) -> float:
        return self._placement.refresh_rate

    def present_info(self) -> dict[str, Any]:
        """Return the description of the window that `wgpu.gpu.get_canvas_context` takes."""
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
            self._placement.check_soon()
            self._measure_soon()

    def _show(self, window: Window, awaits_picture: bool = False) -> None:
        """If it awaits a picture, it stays hidden until `reveal`, or the end of the first frame."""
        glfw, handle = self._glfw, self._handle
        self._queue._has_player = True
        for watch in (
            glfw.set_framebuffer_size_callback,
            glfw.set_window_size_callback,
            glfw.set_window_content_scale_callback,
            glfw.set_window_iconify_callback,
        ):
            watch(handle, self._measure_soon)
        glfw.set_window_focus_callback(handle, self._on_focus)
        glfw.set_monitor_callback(self._placement.check_soon)
        if not awaits_picture:
            self._follow(window)
        self._measure_into(window)

    def _destroy(self) -> None:
        self._queue._has_player = False
        if self._pads is not None:
            self._pads.close()
        self._modal_loop.close()
        self._images.close()
        self._glfw.set_monitor_callback(None)
        self._glfw.destroy_window(self._handle)
        self._glfw.poll_events()  # macOS takes the window away only now.
        self.size = (0, 0)

    def _poll(self, with_pads: bool, meanwhile: Callable[[], object] | None = None) -> None:
        """Queue all that has happened. `meanwhile` runs frames if a drag holds the poll up."""

        def frame() -> None:
            self._poll(with_pads)
            assert meanwhile is not None
            meanwhile()

        if not self._modal_loop.is_in_frame:
            self._modal_loop.poll(frame if meanwhile else None, self._known.max_fps)
            if self._has_lost_focus:
                self._has_lost_focus = False
                self._placement.lose_focus(self._known.cursor_captured)
            if not self.is_hidden:
                self._placement.check()
        if time.perf_counter() >= self._measure_at:
            self._measure_at = math.inf
            known = self._known
            before = (known.width, known.height, known.scale_factor)
            if (now := self._measure()) != before:
                self._queue.resize(*now)
        if with_pads:
            self._pads = self._pads or PadReader(self._glfw, self._queue, self._mapping_file)
            self._pads.poll(self._known.focused)

    def _follow(self, window: Window) -> None:
        """Make the real window what the game has written, unless the player is dragging it."""
        if self._modal_loop.is_in_frame:
            return
        self.reveal()
        glfw, handle, known = self._glfw, self._handle, self._known
        known.vsync, known.max_fps = window.vsync, window.max_fps
        if window.title != known.title:
            known.title = window.title
            glfw.set_window_title(handle, printable(window.title))
        if window.resizable != known.resizable:
            known.resizable = window.resizable
            glfw.set_window_attrib(handle, glfw.RESIZABLE, window.resizable)
        visible, captured = window.cursor_visible, window.cursor_captured
        if (visible, captured) != (known.cursor_visible, known.cursor_captured):
            known.cursor_visible, known.cursor_captured = visible, captured
            self._listener.set_cursor_mode(is_visible=visible, is_captured=captured)
        self._images.follow(window, self._units())
        size = (window.width, window.height)
        if size != (known.width, known.height) and is_size(*size):
            known.width, known.height = size
            self._placement.resize(*self._size_in_units())
            delay = 0.0 if known.fullscreen else _SECONDS_TO_COMPLY
            self._measure_at = min(self._measure_at, time.perf_counter() + delay)
        if window.fullscreen != known.fullscreen:
            known.fullscreen = window.fullscreen
            if window.fullscreen:
                self._placement.enter_fullscreen(*self._size_in_units())
            else:
                self._placement.leave_fullscreen()
        if window.scale_factor != known.scale_factor:
            window.scale_factor = known.scale_factor
        if window.focused != known.focused:
            if window.focused:
                glfw.focus_window(handle)
            window.focused = known.focused

    def _size_in_units(self) -> tuple[int, int]:
        return round(self._known.width * self._units()), round(self._known.height * self._units())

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
        self._has_lost_focus = not focused
        if focused:  # glfw does not report a change of resolution or of the work area.
            self._placement.check_soon()
        elif self._pads is not None:
            self._pads.lose_focus()
