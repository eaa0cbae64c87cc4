"""The App."""

import enum
import math
import time as clock
from collections.abc import Callable
from numbers import Real
from typing import Any, Literal, Protocol, Self, TypeAlias

from covey.app import failures, runners
from covey.app.exit import AppExit
from covey.app.frame import Frame
from covey.ecs import mistakes
from covey.ecs._core import Cursor, EventReader
from covey.ecs.errors import ScheduleError
from covey.ecs.world import World
from covey.schedule.conditions import Condition
from covey.schedule.labels import ScheduleLabel, check_state
from covey.schedule.schedule import Systems
from covey.schedule.time import Time

_POLICIES = {"raise": failures.raise_first, "isolate": failures.isolate}


class Plugin(Protocol):
    """Anything with a `build` method. A plain function of the app is a plugin too."""

    def build(self, app: "App", /) -> object: ...


Plugins: TypeAlias = Plugin | Callable[["App"], object] | tuple["Plugins", ...]


class App:
    """A world, and the systems that run on it frame by frame.

    `threads` is the most threads that may run systems. `fixed_hz` is the rate of FixedUpdate.
    `on_error` says what becomes of a system's exception; by default `update()` raises it, and
    `run()` isolates it.
    """

    def __init__(
        self,
        threads: int | None = None,
        fixed_hz: float = 60,
        *,
        on_error: Literal["raise", "isolate"] | None = None,
    ) -> None:
        if threads is not None and not (isinstance(threads, int) and threads >= 1):
            raise ValueError(f"threads is None, or a whole number from 1, not {threads!r}.")
        if not (isinstance(fixed_hz, (int, float)) and 0 < fixed_hz < math.inf):
            raise ValueError(f"fixed_hz is the steps per second, above 0, not {fixed_hz!r}.")
        if on_error not in (None, *_POLICIES):
            raise ValueError(f"on_error is 'raise', 'isolate' or None, not {on_error!r}.")
        self._world = World()
        self._on_error = on_error
        self._frame = Frame(self._world, float(fixed_hz), _POLICIES[on_error or "raise"])
        self._runner: runners.Runner = runners.real_time
        self._plugins: list[object] = []
        self._exits: EventReader[AppExit] = EventReader(
            self._world._queue_for(AppExit), Cursor(self._world, None)
        )
        self._exit_code: int | None = None
        self._last_update: float | None = None
        self._is_updating = False
        self._is_closed = False

    @property
    def world(self) -> World:
        return self._world

    @property
    def exit_code(self) -> int | None:
        """The code of the first AppExit that was sent, or None. A runner loops while it is None."""
        if self._exit_code is None and self._exits:
            self._exit_code = next(iter(self._exits)).code
        return self._exit_code

    def add_plugins(self, *plugins: Plugins) -> Self:
        """Let each plugin set itself up. One that equals an earlier one is passed over."""
        for plugin in plugins:
            if isinstance(plugin, (tuple, list)):
                self.add_plugins(*plugin)
                continue
            if isinstance(plugin, type):
                raise TypeError(f"add_plugins takes a value. Call the class: {plugin.__name__}().")
            build = getattr(plugin, "build", plugin)
            if not callable(build):
                raise TypeError(
                    f"{mistakes.shown(plugin)} is no plugin. Pass an object with a build(app) "
                    "method, or a function of the app."
                )
            if plugin not in self._plugins:
                self._plugins.append(plugin)
                build(self)
        return self

    def add_systems(
        self,
        schedule: ScheduleLabel,
        *systems: Systems,
        before: Systems = (),
        after: Systems = (),
        run_if: Condition | tuple[Condition, ...] = (),
    ) -> Self:
        """Add systems to a schedule. The options apply to all of them."""
        if not isinstance(schedule, ScheduleLabel):
            raise ScheduleError(
                f"add_systems takes a schedule first, not {mistakes.shown(schedule)}. "
                "Write add_systems(Update, ...) or add_systems(OnEnter(state), ...)."
            )
        self._frame.schedule(schedule).add(systems, before=before, after=after, run_if=run_if)
        return self

    def init_state(self, first: enum.Enum) -> Self:
        """Add a type of state, which starts as `first`."""
        check_state(first, "init_state")
        self._frame.init_state(first)
        return self

    def insert_resource(self, resource: object) -> Self:
        self._world.insert_resource(resource)
        return self

    def set_runner(self, runner: runners.Runner) -> Self:
        """Replace the loop that `run()` hands over to. It is a function of the app."""
        if not callable(runner):
            raise mistakes.wrong_type("set_runner", "a function of the app", runner)
        self._runner = runner
        return self

    def update(self, delta: float | None = None, *, time: float | None = None) -> None:
        """Run one frame that lasts `delta` seconds; by default, the real time since the last one.

        `time` sets `Time.elapsed`, in place of adding the delta to it.
        """
        if self._is_closed:
            raise ScheduleError("This App is closed. Make a new one.")
        if self._is_updating:
            raise ScheduleError("update() was called during a frame. Let that one finish first.")
        now = clock.perf_counter()
        if time is not None:
            time = _seconds("time", time)
        if delta is not None:
            delta = _seconds("delta", delta)
        elif time is not None:
            delta = max(0.0, time - self._world.resource(Time).elapsed)
        else:
            delta = 0.0 if self._last_update is None else now - self._last_update
        self._last_update = now
        self._is_updating = True
        try:
            self._frame.run(delta, time)
        finally:
            self._is_updating = False
            self._exit_code = self.exit_code  # The event itself expires.

    def run(self) -> int:
        """Hand over to the runner until AppExit is sent, then close. Returns the exit code."""
        self._frame.on_failure = _POLICIES[self._on_error or "isolate"]
        try:
            self._runner(self)
        finally:
            self.close()
        return self.exit_code or 0

    def close(self) -> None:
        """End the app. Its world can still be read."""
        self._is_closed = True

    def _stop_at_first_error(self) -> None:
        """Make `run()` raise, whatever `on_error` was. A headless run must not hide a failure."""
        self._on_error = "raise"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _seconds(name: str, value: Any) -> float:
    if type(value) is not float and not isinstance(value, Real):
        raise mistakes.wrong_type(f"update({name}=...)", "a number of seconds", value)
    if not 0.0 <= float(value) < math.inf:
        raise ValueError(f"update() takes a finite {name} of 0 seconds or more, not {value}.")
    return float(value)
