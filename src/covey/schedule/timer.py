"""Timers. Compiled systems compile these methods, so they use only what compiles."""

import math

from covey.ecs.records import Nested
from covey.schedule.time import TIME_TOLERANCE


class Timer(Nested):
    """A timer that counts the time given to `tick`. As a component's field, it changes in place.

    A timer of zero seconds finishes on its first tick; if it repeats, once on every tick in
    which time passes.
    """

    seconds: float = 0.0
    repeating: bool = False
    elapsed: float = 0.0
    done: bool = False
    """Whether it has finished; for a repeating timer, whether it did in the last tick."""

    def __post_init__(self) -> None:
        if not self.seconds >= 0.0:
            raise ValueError(f"A Timer runs for 0 seconds or more, not for {self.seconds}.")

    @property
    def fraction(self) -> float:
        """The part of the timer's duration that has passed, from 0 to 1."""
        return min(self.elapsed / self.seconds, 1.0) if self.seconds > 0.0 else 1.0

    def tick(self, delta: float) -> int:
        """Advance the timer by `delta` seconds, and return how many times it finished."""
        if not 0.0 <= delta < math.inf:
            raise ValueError(f"Timer.tick takes a finite time of 0 or more, not {delta}.")
        elapsed = self.elapsed + delta
        if not self.repeating:
            finished = 1 if elapsed + TIME_TOLERANCE >= self.seconds and not self.done else 0
            self.done = self.done or finished == 1
            self.elapsed = self.seconds if self.done else elapsed
            return finished
        if delta == 0.0:
            finished = 0
        elif self.seconds <= TIME_TOLERANCE:
            finished, elapsed = 1, 0.0
        else:
            finished = int((elapsed + TIME_TOLERANCE) / self.seconds)
            if finished > 0:
                elapsed = max(elapsed - finished * self.seconds, 0.0)
        self.elapsed = elapsed
        self.done = finished > 0
        return finished

    def reset(self) -> None:
        """Set the timer back to its start, so that it can finish again."""
        self.elapsed = 0.0
        self.done = False
