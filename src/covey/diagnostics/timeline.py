"""Pausing a game, stepping it, and going back in time."""

import math
import time as real_time
from collections.abc import Callable
from numbers import Integral, Real
from typing import Self

from covey import App, Mode, ScheduleError, Time, external
from covey.diagnostics.history import SnapshotHistory
from covey.diagnostics.origins import origin_of
from covey.diagnostics.standstill import tend_window
from covey.plugin import RunFrame
from covey.render import Extract
from covey.tooling.schedules import ScheduledSystems, Tracer, WrapperDepth
from covey.tooling.systems import Task
from covey.tooling.world import mistakes


@external
class Timeline:
    """Keeps the last `seconds` of an app's play in `budget` bytes, and holds the app still.

    Whoever runs the app goes on calling `app.update()`, which runs no frame while paused.
    A snapshot is taken `every` so many frames; by default, as often as goes unfelt.
    """

    def __init__(
        self,
        app: App,
        *,
        seconds: float = 10.0,
        budget: int = 256_000_000,
        every: int | None = None,
        wait: Callable[[], object] | None = None,
    ) -> None:
        _check(app, seconds, budget, every)
        self.wait = wait
        """Called again and again while a frame stands before a system. See `step_system`."""
        self._app = app
        self._budget = budget
        self._history = SnapshotHistory(app.world, seconds, budget, every)
        self._stepper = _Stepper(self._stand_before)
        self._is_paused = False
        self._steps: list[float] = []  # the deltas of the frames that were asked for
        self._next_system: tuple[str, str] | None = None
        self._destination: int | None = None
        self._tends_window = True
        app._wrappers.add(self._update, WrapperDepth.PAUSING)

    @staticmethod
    def of(app: App) -> "Timeline | None":
        """The timeline that this app has, if any."""
        for depth, wrapper in app._wrappers.all:
            if depth is WrapperDepth.PAUSING:
                return getattr(wrapper, "__self__", None)
        return None

    @property
    def is_paused(self) -> bool:
        """Whether the game is paused, so that `app.update()` runs no frame unless it is stepped."""
        return self._is_paused

    @property
    def frame(self) -> int:
        """The `Time.frame` that the world shows."""
        return self._app.world.resource(Time).frame

    @property
    def frames(self) -> list[int]:
        """The numbers of the frames that `go_to` can reach, in order."""
        self._history.check_layout()
        return [moment.frame for moment in self._history.moments]

    @property
    def next_system(self) -> tuple[str, str] | None:
        """The names of the schedule and the system that the frame stands before, if it does."""
        return self._next_system

    @property
    def nbytes(self) -> int:
        """The sum of the snapshots' `nbytes`. It is never above the budget."""
        return self._history.nbytes

    @property
    def budget(self) -> int:
        """The most bytes that the timeline's snapshots may take together."""
        return self._budget

    @property
    def notice(self) -> str:
        """Why frames are missing from `frames`, for the user; or nothing."""
        self._history.check_layout()
        return self._history.notice

    def pause(self) -> None:
        """Pause the game. A frame that is under way runs to its end."""
        self._is_paused = True

    def play(self) -> None:
        """Go on from the frame that is shown. The next frame drops those that came after it."""
        self._is_paused = False
        self._steps.clear()
        self._leave_system(stops_again=False)

    def step_frame(self, delta: float | None = None) -> None:
        """Pause, and let the next `app.update()` run one frame; or finish one that was begun.

        It lasts `delta` seconds; by default, one fixed step.
        """
        if not (delta is None or (isinstance(delta, Real) and 0 <= delta < math.inf)):
            raise ValueError(f"step_frame takes None, or 0 seconds or more, not {delta!r}.")
        self._is_paused = True
        if self._next_system is None:
            self._steps.append(1 / self._app._frame._fixed_hz if delta is None else float(delta))
        self._leave_system(stops_again=False)

    def step_system(self, *, engine: bool = True) -> None:
        """Run `next_system`, and stop before the next that is due. Between frames, begin one.

        `app.update()` then calls `wait` until something else is asked for. With `engine=False`,
        it does not stop before the engine's own systems.
        """
        if self.wait is None:
            raise ScheduleError(
                "step_system stops inside app.update(), so something must run meanwhile. "
                "Write Timeline(app, wait=function), and ask for the next step in that."
            )
        if self._next_system is None and not self._steps:
            self.step_frame()
        self._stepper.stops_in_engine = engine
        self._leave_system(stops_again=True)

    def go_to(self, frame: int) -> None:
        """Pause, and show the last of `frames` that is not after this one, or else the first.

        Within a frame, it happens once that has run to its end.
        """
        if not isinstance(frame, Integral):
            raise mistakes.wrong_type("go_to", "the number of a frame", frame)
        if not self.frames:
            raise ScheduleError(f"No frame is kept. {self.notice or 'Let the game play first.'}")
        self._is_paused, self._destination = True, frame
        self._steps.clear()
        self._leave_system(stops_again=False)
        if not self._app._is_updating:
            self._travel()

    def clear(self) -> None:
        """Forget all the frames that the timeline has kept."""
        self._history.clear()
        self._destination = None

    def close(self) -> None:
        """Forget all frames, and let the app run as it did before."""
        self.play()
        self.clear()
        self._app.unwrap_frame(self._update)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _update(self, run: RunFrame, delta: float, elapsed: float | None) -> None:
        if not self._is_paused:
            self._run(run, delta, elapsed)
        elif not self._steps:
            self._travel()
            self._tend_window(polls=False)
        else:
            tracers = self._app._schedules.tracers
            tracers.insert(0, self._stepper)  # What is edited meanwhile is no system's doing.
            try:
                self._run(run, self._steps.pop(0), None)
            finally:
                tracers.remove(self._stepper)
                self._leave_system(stops_again=False)
                self._app._last_update = real_time.perf_counter()  # Standing still is no time.

    def _run(self, run: RunFrame, delta: float, elapsed: float | None) -> None:
        app, history = self._app, self._history
        history.drop_future()
        run(delta, elapsed)
        if Timeline.of(app) is self and app._schedules.mode is Mode.PLAY and not app._is_closed:
            history.add_frame(delta)
            self._travel()

    def _travel(self) -> None:
        frame, self._destination = self._destination, None
        if frame is not None and self.frames:
            self._history.keep_present()  # so that there is a way back
            self._history.restore(frame)

    def _stand_before(self, schedule: str, system: str) -> None:
        app = self._app
        self._next_system = (schedule, system)
        while self._next_system and self.wait and app.exit_code is None and not app._is_to_close:
            self._tend_window(polls=True)
            self.wait()
        self._next_system = None

    def _leave_system(self, *, stops_again: bool) -> None:
        self._next_system, self._stepper.stops = None, stops_again

    def _tend_window(self, *, polls: bool) -> None:
        if self._tends_window and tend_window(self._app, polls=polls):
            self.play()


class _Stepper(Tracer):
    def __init__(self, stand_before: Callable[[str, str], None]) -> None:
        self.stops = False
        self.stops_in_engine = True
        self._stand_before = stand_before
        self._running: list[ScheduledSystems] = []

    def begin(self, schedule: ScheduledSystems) -> None:
        self._running.append(schedule)

    def before(self, task: Task) -> None:
        # A game that stands still is drawn, and that runs Extract.
        label = self._running[-1].label
        if self.stops and task.is_due and not task.is_gate and label != Extract:
            origin = origin_of(task.owner)
            if self.stops_in_engine or not origin.is_engine:
                self._stand_before(repr(label), origin.name)

    def end(self, schedule: ScheduledSystems, failures: list[tuple[Task, Exception]]) -> None:
        self._running.pop()


def _check(app: App, seconds: float, budget: int, every: int | None) -> None:
    if not isinstance(app, App):
        raise mistakes.wrong_type("Timeline", "an App", app)
    if Timeline.of(app) is not None:
        raise ScheduleError("This app has a Timeline already. Timeline.of(app) gives it.")
    if app._parent is not None:
        raise ScheduleError("A sub-app runs with its owner. Give the Timeline to that.")
    if not (isinstance(seconds, Real) and seconds >= 0):
        raise ValueError(f"seconds is how far back a Timeline reaches, 0 or more, not {seconds!r}.")
    if not (isinstance(budget, Real) and budget > 0):
        raise ValueError(f"budget is a number of bytes, above 0, not {budget!r}.")
    if not (every is None or (type(every) is int and every > 0)):
        raise ValueError(f"every is None, or a number of frames from 1, not {every!r}.")
