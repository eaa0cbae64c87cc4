"""Questions about monitors."""

from typing import Any

_USUAL_RATE = 60.0


def fastest_refresh_rate(glfw: Any) -> float:
    rates = [glfw.get_video_mode(monitor).refresh_rate for monitor in glfw.get_monitors()]
    return float(max([_USUAL_RATE, *rates]))


def monitor_at(glfw: Any, x: float, y: float) -> Any:
    """The monitor that shows this point of the desktop, or the primary one, or None."""
    monitors = glfw.get_monitors()
    for monitor in monitors:
        left, top = glfw.get_monitor_pos(monitor)
        width, height = glfw.get_video_mode(monitor).size
        if left <= x < left + width and top <= y < top + height:
            return monitor
    return monitors[0] if monitors else None
