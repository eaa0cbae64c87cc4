"""How long to wait between frames."""

import math
import time

__all__ = ["UNSEEN_RATE", "Pacer"]

UNSEEN_RATE = 60.0
"""The frames a second while nothing is shown, so that no display sets the pace."""
# Some drivers ignore vsync, or do while the window is covered. A true one never meets this cap.
_ABOVE_VSYNC = 1.25


def frame_rate(max_fps: float | None, vsync: bool, refresh_rate: float, is_drawn: bool) -> float:
    """The most frames a second. `is_drawn` is whether anything is presented to the window."""
    cap = max_fps if max_fps is not None and 0 < max_fps < math.inf else None
    if not is_drawn:
        return cap or UNSEEN_RATE
    return min(cap or math.inf, refresh_rate * _ABOVE_VSYNC if vsync else math.inf)


class Pacer:
    """Holds a loop to a frame rate. What one sleep overshoots comes off the next."""

    def __init__(self) -> None:
        self._due = -math.inf

    def wait(self, rate: float) -> None:
        """Sleep until the next frame is due, at `rate` frames a second."""
        now, period = time.perf_counter(), 1.0 / rate
        self._due += period
        if self._due > now:
            time.sleep(self._due - now)
        elif self._due < now - period:  # A stall is not made up for by a burst of frames.
            self._due = now
