"""Keeping the window on a monitor: within its work area, or filling it."""

import math
import time
from typing import Any

from covey.window.monitors import DesktopArea, Monitor, monitor_of, usable_monitors

_USUAL_RATE = 60.0
_SECONDS_TO_SETTLE = 1.0  # A desktop rearranges its monitors and panels in several steps.


class WindowPlacement:
    """Sizes are in glfw's window units. No callback may ask about monitors, which go one by one."""

    def __init__(self, glfw: Any, handle: Any, platform: str) -> None:
        self.refresh_rate = _USUAL_RATE
        """That of the fastest monitor."""
        self._glfw, self._handle, self._platform = glfw, handle, platform
        self._windowed: DesktopArea | None = None  # In full screen, the place to go back to.
        self._arrangement: list[Monitor] = []  # what the window was last placed for
        self._checks_due = (math.inf, math.inf)
        self._frame = glfw.get_window_frame_size(handle)  # as it last was outside full screen
        # The desktop chooses the place when the window is shown, most often on the primary monitor.
        if monitors := self._monitors():
            real = self._real()
            if (size := self._fitted(real, monitors[0])[2:]) != real[2:]:
                glfw.set_window_size(handle, *size)

    def check_soon(self, *_: object) -> None:
        """The monitors may have changed."""
        self._checks_due = (0.0, time.perf_counter() + _SECONDS_TO_SETTLE)

    def check(self) -> None:
        """Place the window again if a monitor that it was placed for has gone or changed."""
        glfw, handle = self._glfw, self._handle
        if time.perf_counter() < self._checks_due[0]:
            return
        self._checks_due = (self._checks_due[1], math.inf)
        monitors = self._monitors()
        if glfw.get_window_attrib(handle, glfw.ICONIFIED):
            return
        before, self._arrangement = self._arrangement, monitors
        has_changed = not before or any(each not in monitors for each in before)
        if self._windowed is not None:
            # glfw ends full screen when its monitor goes, even for a moment.
            if has_changed or not glfw.get_window_monitor(handle):
                self._fill(monitors)
        elif monitors and has_changed and not glfw.get_window_attrib(handle, glfw.MAXIMIZED):
            self._fit(monitors)

    def resize(self, width: int, height: int) -> None:
        if self._windowed is not None:  # glfw would change the monitor's resolution.
            self._windowed = self._windowed._replace(width=width, height=height)
        elif monitors := self._monitors():
            self._fit(monitors, (width, height))
        else:
            self._glfw.set_window_size(self._handle, width, height)

    def enter_fullscreen(self, width: int, height: int) -> None:
        """The size is the one to go back to, which the desktop may not have applied yet."""
        self._windowed = self._real()._replace(width=width, height=height)
        self._fill(self._monitors())

    def leave_fullscreen(self) -> None:
        assert self._windowed is not None
        place, self._windowed = self._windowed, None
        place = self._fitted(place, monitor_of(place, self._monitors()))
        self._glfw.set_window_monitor(self._handle, None, *place, self._glfw.DONT_CARE)

    def lose_focus(self, is_captured: bool) -> None:
        """On Windows and macOS a full screen covers all other windows, even that with the focus.

        So it is minimised, unless the player has gone to another monitor.
        """
        glfw, handle = self._glfw, self._handle
        if self._windowed is not None and self._platform in ("windows", "cocoa"):
            (x, y), real = glfw.get_cursor_pos(handle), self._real()
            if is_captured or (0 <= x < real.width and 0 <= y < real.height):
                glfw.iconify_window(handle)

    def _monitors(self) -> list[Monitor]:
        monitors = usable_monitors(self._glfw, self._platform)
        self.refresh_rate = float(max([_USUAL_RATE, *(each.refresh_rate for each in monitors)]))
        return monitors

    def _real(self) -> DesktopArea:
        glfw, handle = self._glfw, self._handle
        return DesktopArea(*glfw.get_window_pos(handle), *glfw.get_window_size(handle))

    def _fitted(self, place: DesktopArea, monitor: Monitor | None) -> DesktopArea:
        if monitor is None:
            return place
        return place.fitted_into(monitor.work_area.inset(*self._frame))

    def _fit(self, monitors: list[Monitor], size: tuple[int, int] | None = None) -> None:
        """Bring the window into the work area, with this size or else with its own."""
        glfw, handle, real = self._glfw, self._handle, self._real()
        self._frame = glfw.get_window_frame_size(handle)
        wanted = DesktopArea(real.x, real.y, *(size or real[2:]))
        place = self._fitted(wanted, monitor_of(real, monitors))
        if size or place[2:] != real[2:]:
            glfw.set_window_size(handle, *place[2:])
        if place[:2] != real[:2]:
            glfw.set_window_pos(handle, *place[:2])

    def _fill(self, monitors: list[Monitor]) -> None:
        if monitor := monitor_of(self._real(), monitors):
            size, rate = monitor.bounds[2:], monitor.refresh_rate
            self._glfw.set_window_monitor(self._handle, monitor.handle, 0, 0, *size, rate)
