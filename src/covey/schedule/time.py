"""Game time, and the clock that advances it."""

import math
from typing import ClassVar

from covey.ecs.fields import field
from covey.ecs.records import Resource

LONGEST_FRAME = 0.25
# A step that is due but for a rounding error runs now, and not a frame late.
_STEP_ALLOWANCE = 1e-6
TIME_TOLERANCE = 1e-9
"""The seconds by which a sum of deltas may fall short and still count as enough.

Sixty frames of 1/60 must end what lasts one second, whichever way their sum rounds.
"""


class Time(Resource):
    """The resource with the game's clock. Write `scale` to slow it, or `paused` to stop it."""

    delta: float = 0.0
    """Game seconds since the last frame; inside FixedUpdate, the length of the step."""
    elapsed: float = 0.0
    """Game seconds since the start; inside FixedUpdate, up to the end of this step."""
    frame: int = 0
    """The number of this frame. The first is 1."""
    scale: float = 1.0
    """Game seconds per real second."""
    paused: bool = False
    overstep: float = 0.0
    """How far time is past the last fixed step, as a fraction of a step."""
    _steps: int = 0
    _lost: float = 0.0  # what rounding has dropped from `elapsed`, so that days add up exactly
    _real_delta: float = field(default=0.0, transient=True)  # before pausing and scaling

    _advice_when_missing: ClassVar[str] = "Leave it in the world, where the App put it"

    @property
    def real_delta(self) -> float:
        """The real seconds since the last frame, whatever `scale` and `paused` are."""
        return self._real_delta

    def _advance(
        self, real_delta: float, elapsed: float | None, rate: float, is_game_time: bool = False
    ) -> int:
        """Begin a frame, and return how many fixed steps are due."""
        scale = self.scale
        if not 0.0 <= scale < math.inf:
            raise ValueError(f"Time.scale is {scale}. Set it to a finite number, 0 or more.")
        # This is much of an empty frame's cost, so it does without min and max.
        delta = real_delta if real_delta < LONGEST_FRAME or is_game_time else LONGEST_FRAME
        self._real_delta = delta
        delta = 0.0 if self.paused else delta * scale
        if elapsed is None:
            before, exact = self.elapsed, delta + self._lost
            elapsed = before + exact
            self._lost = exact - (elapsed - before)
        else:
            self._lost = 0.0
        steps = elapsed * rate
        whole = math.floor(steps + _STEP_ALLOWANCE)
        due = whole - self._steps
        if not 0 <= due <= 1:
            # When `elapsed` was set, and jumped, the steps in the gap are neither made up nor owed.
            due = max(0, min(due, math.ceil(max(delta, LONGEST_FRAME) * rate) + 1))
            self._steps = whole - due
        self.delta = delta
        self.elapsed = elapsed
        self.frame += 1
        self.overstep = steps - whole if steps > whole else 0.0
        return due

    def _begin_step(self, rate: float) -> None:
        self._steps += 1
        self.delta = 1.0 / rate
        self.elapsed = self._steps / rate
