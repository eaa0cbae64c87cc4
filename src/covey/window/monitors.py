"""The monitors as they are at one moment, and rectangles on the desktop."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class DesktopArea(NamedTuple):
    """In glfw's window units, from the desktop's origin, with y down."""

    x: int
    y: int
    width: int
    height: int

    def overlap(self, other: "DesktopArea") -> int:
        """The area that both cover."""
        width = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return max(width, 0) * max(height, 0)

    def inset(self, left: int, top: int, right: int, bottom: int) -> "DesktopArea":
        width, height = self.width - left - right, self.height - top - bottom
        return DesktopArea(self.x + left, self.y + top, max(width, 1), max(height, 1))

    def fitted_into(self, area: "DesktopArea") -> "DesktopArea":
        """It shrinks in proportion and moves, each no more than it must."""
        factor = min(1.0, area.width / max(self.width, 1), area.height / max(self.height, 1))
        width, height = max(round(self.width * factor), 1), max(round(self.height * factor), 1)
        x = min(max(self.x, area.x), area.x + area.width - width)
        y = min(max(self.y, area.y), area.y + area.height - height)
        return DesktopArea(x, y, width, height)


@dataclass(frozen=True)
class Monitor:
    bounds: DesktopArea
    work_area: DesktopArea
    """What task bars, docks and panels leave of it."""
    refresh_rate: int
    handle: Any = field(compare=False)
    """It is valid only until glfw next polls."""


def usable_monitors(glfw: Any, platform: str) -> list[Monitor]:
    """The primary one is first. There may be none."""
    monitors = []
    for handle in glfw.get_monitors():
        try:
            mode = glfw.get_video_mode(handle)
        except ValueError:  # A null pointer: it has gone, and glfw is yet to hear of that.
            continue
        if mode is None or min(mode.size) <= 0:
            continue
        bounds = DesktopArea(*glfw.get_monitor_pos(handle), *mode.size)
        # On X11, glfw crashes if it is asked this about a monitor that has no mode.
        area = DesktopArea(*glfw.get_monitor_workarea(handle))
        if min(area.width, area.height) <= 0:  # The desktop has not caught up with a change.
            area = bounds
        if platform == "wayland":  # There a monitor is in pixels, and a window is not.
            scale = glfw.get_monitor_content_scale(handle)[0] or 1.0
            area = DesktopArea(area.x, area.y, int(area.width / scale), int(area.height / scale))
        monitors.append(Monitor(bounds, area, mode.refresh_rate, handle))
    return monitors


def monitor_of(window: DesktopArea, monitors: list[Monitor]) -> Monitor | None:
    """The one that shows most of the window, or else the primary one."""
    return max(monitors, key=lambda monitor: monitor.bounds.overlap(window), default=None)
