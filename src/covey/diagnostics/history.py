"""The snapshots of the last seconds, within a budget of memory and of time."""

import math
from time import thread_time
from typing import NamedTuple

from covey import AccessError, Snapshot, Time, World

# The seconds that snapshots may add to a frame, on average: a tenth of one at 60 Hz.
_ALLOWANCE = 0.1 / 60


class Moment(NamedTuple):
    frame: int
    clock: float
    snapshot: Snapshot
    nbytes: int


class SnapshotHistory:
    def __init__(self, world: World, seconds: float, budget: int, every: int | None) -> None:
        self.moments: list[Moment] = []
        self.nbytes = 0
        self.notice = ""
        self._world = world
        self._seconds, self._budget, self._every = seconds, budget, every
        self._clock = 0.0  # It counts the seconds of play, also while game time stands still.
        self._frames_to_skip = 0
        self._last_cost = 0.0
        self._has_given_up = False
        self._layout = world._layout

    def clear(self) -> None:
        self.moments, self.nbytes, self.notice = [], 0, ""
        self._frames_to_skip, self._has_given_up = 0, False

    def check_layout(self) -> None:
        if self._layout != self._world._layout:
            self._layout = self._world._layout
            self.clear()
            self.notice = (
                f"A reload changed the fields of a class at frame {self._frame()}, "
                "so the frames before it are gone."
            )

    def drop_future(self) -> None:
        self._drop_from(self._frame() + 1)

    def add_frame(self, seconds: float) -> None:
        self._clock += seconds
        self._drop_from(self._frame())  # The game may have rewound itself.
        self._frames_to_skip -= 1
        if self._frames_to_skip < 0:
            self.keep_present()

    def keep_present(self) -> None:
        """Unless this frame or a later one is kept already."""
        self.check_layout()
        frame = self._frame()
        is_kept = self.moments and self.moments[-1].frame >= frame
        if is_kept or self._has_given_up or not self._seconds:
            return
        began = thread_time()
        try:
            snapshot = self._world.snapshot()
        except AccessError as error:
            self._has_given_up, self.notice = True, f"No more frames are kept. {error}"
            return
        cost = thread_time() - began
        # One slow snapshot, as with cold caches or a garbage collection, is no big world.
        spacing = self._every or math.ceil(min(cost, self._last_cost) / _ALLOWANCE)
        self._frames_to_skip, self._last_cost = spacing - 1, cost
        if (nbytes := snapshot.nbytes) > self._budget:
            self._frames_to_skip = max(self._frames_to_skip, 60)
            self.notice = (
                f"Frame {frame} needs {nbytes:,} bytes, and the budget is {self._budget:,}. "
                "Give the Timeline a larger one."
            )
            return
        self.moments.append(Moment(frame, self._clock, snapshot, nbytes))
        self.nbytes += nbytes
        while self._clock - self.moments[0].clock > self._seconds + 1e-9:
            self._drop(0)
        while self.nbytes > self._budget:
            self._drop(self._least_missed())

    def restore(self, frame: int) -> None:
        """The last moment that is not after this frame, or else the first."""
        found = next((m for m in reversed(self.moments) if m.frame <= frame), self.moments[0])
        self._clock, self._frames_to_skip = found.clock, 0
        self._world.restore(found.snapshot)

    def _least_missed(self) -> int:
        """Gaps grow with age, so the whole span stays in reach, and its end in detail."""
        frames = [moment.frame for moment in self.moments]
        return min(
            range(1, len(frames) - 1),
            key=lambda at: (frames[at + 1] - frames[at - 1]) / (frames[-1] - frames[at]),
            default=0,
        )

    def _drop_from(self, frame: int) -> None:
        while self.moments and self.moments[-1].frame >= frame:
            self._drop(-1)

    def _drop(self, at: int) -> None:
        self.nbytes -= self.moments.pop(at).nbytes

    def _frame(self) -> int:
        return self._world.resource(Time).frame
