"""The App class, by which a game adds its plugins and systems, and runs them."""

import dataclasses
import enum
import math
import time as real_time
import types
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any, Literal, Protocol, Self, TypeAlias, Unpack

from covey.app import runners
from covey.app.exit import AppExit, KeptExit
from covey.app.failures import POLICIES, Failure
from covey.app.frame import FrameRunner, checked_mode
from covey.app.frame_wrappers import FrameWrapper, FrameWrappers, WrapperDepth
from covey.app.missing_plugins import MissingPlugins
from covey.app.profiler import Profiler
from covey.app.schedules import Schedules
from covey.app.workers import Workers, default_thread_count
from covey.ecs import mistakes
from covey.ecs._core import Cursor, EventReader, ThreadPool, clock
from covey.ecs.cloning.cloner import Cloner
from covey.ecs.errors import ScheduleError
from covey.ecs.external import external
from covey.ecs.memos import clone_whole
from covey.ecs.printing import entities_text
from covey.ecs.system import SystemFunction, name_of_system, run_once
from covey.ecs.world import World
from covey.schedule.additions import check_not_redefined, read_systems
from covey.schedule.coroutines import AllCoroutines
from covey.schedule.labels import Schedule, ScheduleLabel, Startup, check_state
from covey.schedule.modes import Mode
from covey.schedule.options import (
    SystemOptions,
    Systems,
    Targets,
    declarations_of,
    members,
    read_options,
)
from covey.schedule.plan import Ambiguity
from covey.schedule.time import Time


class Plugin(Protocol):
    """The protocol of a plugin: any object with a `build` method, or a function of the app.

    A class with `is_unique = True` is refused if the app has a plugin of that class already.
    """

    def build(self, app: "App", /) -> object:
        """Add the plugin's systems, resources and other plugins to the app."""


Plugins: TypeAlias = Plugin | Callable[["App"], object] | tuple["Plugins", ...]


@external
class App:
    """A world, and the systems that run on it frame by frame.

    `threads` is how many threads run systems, the calling one included; by default, one per core.
    `fixed_hz` is the rate of FixedUpdate. `on_error` says what becomes of a system's exception; by
    default `update()` raises it, and `run()` isolates it.
    """

    def __init__(
        self,
        threads: int | None = None,
        fixed_hz: float = 60,
        mode: Mode = Mode.PLAY,
        on_error: Literal["raise", "isolate"] | None = None,
    ) -> None:
        if not (isinstance(fixed_hz, (int, float)) and 0 < fixed_hz < math.inf):
            raise ValueError(f"fixed_hz is the steps per second, above 0, not {fixed_hz!r}.")
        if on_error not in (None, *POLICIES):
            raise ValueError(f"on_error is 'raise', 'isolate' or None, not {on_error!r}.")
        self._set_threads(threads)
        self._world = World()
        self._on_error = on_error
        self._workers: Workers | None = None
        self._parent: App | None = None
        self._schedules = Schedules(self._world, self._thread_pool, Profiler(), self._family)
        self._schedules.on_failure = POLICIES[on_error or "raise"]
        self._frame = FrameRunner(self._world, self._schedules, float(fixed_hz))
        self._frame.app = self
        self._runner: runners.Runner = runners.real_time
        self._plugins: list[object] = []
        self._missing_plugins = MissingPlugins(self._world, self._plugins)
        self._sub_apps: dict[str, tuple[App, Callable[[], object]]] = {}
        exits = self._world._queue_for(AppExit)
        self._exits: EventReader[AppExit] = EventReader(exits, Cursor(self._world, None))
        self._exit_code: int | None = None
        self._world.add_extension(KeptExit(self._note_exit))
        self._last_update: float | None = None
        self._is_updating = False
        self._is_closed = False
        self._is_to_close = False
        self._wrappers = FrameWrappers(self._run_update)
        self._on_close: list[Callable[[], object]] = []
        self._world.insert_resource(checked_mode(mode))
        self._use_profiler(self._schedules.profiler)

    def __repr__(self) -> str:
        time: Time | None = self._frame._time.value
        state = f"frame {time.frame:,}" if time and self._frame.has_started else "not started"
        count = sum(len(each.entries) for each in self._schedules.by_label.values())
        systems = f"{count} system{'s' * (count != 1)}"
        closed = ", closed" * self._is_closed
        return f"<App: {state}, {entities_text(len(self._world))}, {systems}{closed}>"

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Return an independent app, which goes on as this one will. Call it between frames."""
        clone: Self = clone_whole(self, memo)
        return clone

    def __covey_clone__(self, cloner: Cloner) -> Self:
        if self._is_updating:
            raise ScheduleError(
                "deepcopy cannot clone an app during its frame. Clone it between calls of "
                "update(), or use world.snapshot() and restore()."
            )
        cloner.part(self._world)
        return cloner.by_attributes(self, _workers=None)

    @property
    def world(self) -> World:
        """The world that this app's systems run on."""
        return self._world

    @property
    def profiler(self) -> Profiler:
        """The app's profiler, which is also a resource of its world."""
        return self._schedules.profiler

    @property
    def mode(self) -> Mode:
        """The app's mode, which is also the resource `Mode`. A change applies next frame."""
        return self._world.resource(Mode)

    @mode.setter
    def mode(self, mode: Mode) -> None:
        self._world.insert_resource(checked_mode(mode))

    @property
    def exit_code(self) -> int | None:
        """The code of the first AppExit, or 0 after closing without one; until then, None.

        A runner calls `update` for as long as this is None.
        """
        if self._exit_code is None and not self._world._is_shared and self._exits:
            self._exit_code = next(iter(self._exits)).code
        return 0 if self._exit_code is None and self._is_closed else self._exit_code

    def add_plugins(self, *plugins: Plugins) -> Self:
        """Add plugins by calling their `build`. One that equals an earlier one is skipped."""
        for plugin in members(plugins):
            if isinstance(plugin, type):
                raise TypeError(f"add_plugins takes a value. Call the class: {plugin.__name__}().")
            build = getattr(plugin, "build", plugin)
            if not callable(build):
                raise TypeError(
                    f"{mistakes.shown(plugin)} is no plugin. Pass an object with a build(app) "
                    "method, or a function of the app."
                )
            if plugin not in self._plugins:
                self._check_unique(plugin)
                self._plugins.append(plugin)
                build(self)
        return self

    def has_plugin(self, kind: object) -> bool:
        """Return whether a plugin of this class, or this function, has been added."""
        return any(type(each) is kind or each is kind for each in self._plugins)

    def require_plugin(self, kind: type[Plugin]) -> Self:
        """Add a plugin of this class with its default options, unless the app has one."""
        if not isinstance(kind, type):
            advice = "Give a plugin that is a function or has options to add_plugins."
            raise mistakes.wrong_type("require_plugin", "the class of a plugin", kind, advice)
        return self if self.has_plugin(kind) else self.add_plugins(kind())

    def wrap_frame(self, wrapper: FrameWrapper, *, while_paused: bool = False) -> Self:
        """Call `wrapper(run, delta, time)` in place of each frame, which `run(delta, time)` runs.

        A later wrapper goes around the earlier ones. With `while_paused`, it goes around all that
        lack that, and is also called for the updates in which a Timeline runs no frame.
        """
        if not callable(wrapper):
            raise mistakes.wrong_type("wrap_frame", "a function of (run, delta, time)", wrapper)
        self._wrappers.add(wrapper, WrapperDepth.UPDATE if while_paused else WrapperDepth.FRAME)
        return self

    def unwrap_frame(self, wrapper: FrameWrapper) -> Self:
        """Take away a wrapper that `wrap_frame` added, from the next frame on."""
        self._wrappers.remove(wrapper)
        return self

    def on_frame_start(self, callback: Callable[[], object]) -> Self:
        """Call this in each frame once `Time` has advanced, before states change or systems run."""
        name = name_of_system(callback)
        self._world._held.add_callback(callback)
        self._frame.before_states.append(partial(self._schedules.guarded, name, callback))
        return self

    def on_close(self, callback: Callable[[], object]) -> Self:
        """Call this as the app closes, whether or not it has run. The latest is called first."""
        self._on_close.append(callback)
        return self

    def add_systems(
        self, schedule: ScheduleLabel, *systems: Systems, **options: Unpack[SystemOptions]
    ) -> Self:
        """Add systems to a schedule. The options apply to all of them."""
        if schedule == Startup and self._frame.has_started:
            raise ScheduleError(
                "Startup has begun already, so a system added to it now would never run. "
                "Add it before the first update(), or to another schedule."
            )
        changed = self._schedules.to_change(schedule, "add_systems")
        additions = read_systems(schedule, systems, read_options(options))
        check_not_redefined(schedule, changed.entries, additions)
        changed.add(additions)
        return self

    def add_module(self, module: types.ModuleType) -> Self:
        """Add each `@system(schedule, ...)` that the module defines, in their order."""
        if not isinstance(module, types.ModuleType):
            raise mistakes.wrong_type("add_module", "a module", module, "Import it, and pass that.")
        own = [each for each in vars(module).values() if declarations_of(each) and callable(each)]
        for definition in dict.fromkeys(each for each in own if each.__module__ == module.__name__):
            for label in dict.fromkeys(each.schedule for each in declarations_of(definition)):
                if label is not None:
                    self.add_systems(label, definition)
        return self

    def add_schedule(
        self, schedule: Schedule, *, before: Schedule | None = None, after: Schedule | None = None
    ) -> Self:
        """Run a schedule of your own in every frame, just before or just after another."""
        self._schedules.add_phase(schedule, before, after)
        return self

    def configure_set(
        self, schedule: ScheduleLabel, sets: Targets, /, **options: Unpack[SystemOptions]
    ) -> Self:
        """Apply options to all members of a set, or of each in a tuple or a chain of sets."""
        self._schedules.to_change(schedule, "configure_set").configure_set(
            sets, read_options(options)
        )
        return self

    def configure_schedule(
        self,
        schedule: ScheduleLabel,
        *,
        infer_order: bool | None = None,
        apply_commands: Literal["ordered", "each", "end"] | None = None,
        shuffle: int | None = None,
    ) -> Self:
        """Set a schedule's rules. What is not given stays as it is.

        `shuffle` is a seed for tests: it breaks ties at random, and not by the order of adding.
        """
        if apply_commands not in (None, "ordered", "each", "end"):
            raise ValueError(
                f"apply_commands is 'ordered', 'each' or 'end', not {apply_commands!r}."
            )
        if not isinstance(shuffle, int | None):
            raise mistakes.wrong_type("shuffle", "a whole number as its seed", shuffle)
        given = {"infer_order": infer_order, "apply_commands": apply_commands, "shuffle": shuffle}
        changes: dict[str, Any] = {
            name: value for name, value in given.items() if value is not None
        }
        systems = self._schedules.to_change(schedule, "configure_schedule")
        systems.settings = dataclasses.replace(systems.settings, **changes)
        return self

    def set_enabled(self, systems: Targets, enabled: bool) -> Self:
        """Switch systems or sets on or off, from the next run of their schedules."""
        is_in_play = self._is_updating and not self._world._is_setting_up
        for target in members(systems):
            self._schedules.set_enabled(target, bool(enabled), is_in_play=is_in_play)
        return self

    def ambiguities(self) -> list[Ambiguity]:
        """Return the pairs of systems that conflict and have no stated order, in sub-apps too."""
        own = [pair for plan in self._schedules.plans() for pair in plan.ambiguities()]
        return own + [pair for app, _ in self._sub_apps.values() for pair in app.ambiguities()]

    def init_state(self, first: enum.Enum) -> Self:
        """Add the state machine for an Enum, which starts in the state `first`."""
        check_state(first, "init_state")
        self._frame.init_state(first)
        return self

    def insert_resource(self, resource: object) -> Self:
        """Add a resource to the world, or replace the resource of its type."""
        self._world.insert_resource(resource)
        return self

    def provide(self, service: object, as_type: type | None = None) -> Self:
        """Offer an object to the `__init__` of class systems, by its class or by `as_type`."""
        self._schedules.services.provide(service, as_type)
        return self

    def add_sub_app(
        self, name: str, app: "App", extract: Callable[[World, World], object] | None = None
    ) -> Self:
        """Run another app after each frame, once `extract(main_world, its_world)` has fed it.

        It takes this app's time, mode, threads, profiler and failure policy, and closes with it.
        """
        if not isinstance(app, App) or not (extract is None or callable(extract)):
            raise TypeError(
                "Write add_sub_app(name, App(), extract), with a function of two worlds."
            )
        if name in self._sub_apps:
            raise ValueError(f"There is a sub-app called {name!r} already. Pick another name.")
        if app._parent is not None or app._last_update is not None or app is self._root():
            raise ValueError(
                "A sub-app must be a new App, which has not run and has no other owner."
            )

        def feed(world: World) -> None:
            if extract is not None:
                extract(world, app.world)

        system = SystemFunction(feed, "one-off", name_of_system(extract or feed))
        runner = system.bind(self._world)
        app._parent = self
        app._frame.follows_game_time = True
        app._use_profiler(self.profiler)
        self._sub_apps[name] = (app, lambda: run_once(runner, self._world))
        return self

    def sub_app(self, name: str) -> "App":
        """Return the sub-app that was added under this name, or raise KeyError."""
        if name not in self._sub_apps:
            raise KeyError(
                f"There is no sub-app {name!r}.{mistakes.did_you_mean(name, self._sub_apps)}"
            )
        return self._sub_apps[name][0]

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
        if self._is_closed or self._is_updating or self._parent is not None:
            raise self._why_not_now()
        now, measured = real_time.perf_counter(), None
        if time is not None:
            time = _seconds("time", time)
        if delta is None and time is not None:
            delta = max(0.0, time - self._world.resource(Time).elapsed)
        elif delta is None:
            delta = measured = 0.0 if self._last_update is None else now - self._last_update
        elif type(delta) is not float or not 0.0 <= delta < math.inf:
            delta = _seconds("delta", delta)
        self._last_update, self._frame.measured_delta = now, measured
        self._wrappers.run(delta, time)

    def _run_update(self, delta: float, time: float | None) -> None:
        if type(delta) is not float or not 0.0 <= delta < math.inf:  # A wrapper has chosen it.
            delta = _seconds("delta", delta)
        if time is not None:
            time = _seconds("time", time)
        if self._parent is not None:
            return self._run_frame(delta, time)
        if self._is_closed:  # A wrapper may run several frames, of which one closes the app.
            return
        profiler = self._schedules.profiler
        start = 0
        self._is_updating = True
        try:
            if profiler._is_timing:
                self._frame.start()  # Compiling is no part of a frame.
                start = clock()
            self._run_frame(delta, time)
            self._missing_plugins.check()
            self._world._redefinitions.check()
        finally:
            self._is_updating = False
            if start:
                profiler._end_frame(self._world.resource(Time).frame, start)
            self._note_exit()
            if self._is_to_close:
                self.close()

    def run(self) -> int:
        """Hand over to the runner until AppExit is sent, then close. Returns the exit code."""
        self._schedules.on_failure = POLICIES[self._on_error or "isolate"]
        with self:
            self._runner(self)
        return self.exit_code or 0

    def close(self) -> None:
        """Cancel coroutines, stop class systems and end the threads. The world can still be read.

        From within a system, it happens when the frame is over.
        """
        self._is_to_close = self._is_updating
        if self._is_closed or self._is_updating:
            return
        try:
            failures = self._wind_down()
        finally:
            if self._workers is not None:
                self._workers.close()
        if failures:
            self._schedules.on_failure(failures)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _note_exit(self) -> None:
        if self._exits:
            self._exit_code = self.exit_code  # The event itself expires.

    def _check_unique(self, plugin: object) -> None:
        if getattr(plugin, "is_unique", False) and self.has_plugin(type(plugin)):
            name = type(plugin).__name__
            is_default = type(plugin).__module__.startswith("covey.")
            raise ValueError(
                f"The app has its {name} already, perhaps because another plugin needed one. "
                f"Add yours first{f', or write DefaultPlugins({name}(...))' * is_default}."
            )

    def _run_frame(self, delta: float, elapsed: float | None) -> None:
        self._frame.run(delta, elapsed)
        for name, (app, extract) in self._sub_apps.items():
            time = self._world.resource(Time)
            app._schedules.on_failure = self._schedules.on_failure
            if app.mode is not self._schedules.mode:
                app.mode = self._schedules.mode
            app._frame.start()
            self._schedules.guarded(f"The extract of {name}", extract)
            app._wrappers.run(time.delta, time.elapsed)

    def _wind_down(self) -> list[Failure]:
        self._is_closed = True
        while self._on_close:
            self._on_close.pop()()
        failures = [f for app, _ in reversed(self._sub_apps.values()) for f in app._wind_down()]
        try:
            self._world.extension(AllCoroutines).close_all()
        except Exception as error:
            failures.append(Failure("Coroutines", error))
        return failures + self._schedules.lifetimes.stop()

    def _why_not_now(self) -> Exception:
        if self._parent is not None:
            return ScheduleError("A sub-app runs with its owner. Call update() on that.")
        if self._is_closed:
            return ScheduleError("This App is closed. Make a new one.")
        return ScheduleError("update() was called during a frame. Let that one finish first.")

    def _root(self) -> "App":
        return self if self._parent is None else self._parent._root()

    def _family(self) -> list[Schedules]:
        apps = [self._root()]
        for app in apps:  # It grows on the way.
            apps += [sub_app for sub_app, _ in app._sub_apps.values()]
        return [app._schedules for app in apps]

    def _thread_pool(self) -> ThreadPool:
        root = self._root()
        if root._workers is None:
            root._workers = Workers(root._threads or default_thread_count())
            root.profiler._use(root._workers.thread_pool)
        return root._workers.thread_pool

    def _use_profiler(self, profiler: Profiler) -> None:
        self._schedules.profiler = profiler
        self._world.insert_resource(profiler)
        self._world._marker = profiler.marker
        for app, _ in self._sub_apps.values():
            app._use_profiler(profiler)

    def _set_threads(self, threads: int | None) -> None:
        """It counts only before the first frame."""
        if threads is not None and not (isinstance(threads, int) and 1 <= threads <= 1024):
            raise ValueError(f"threads is None, or a whole number from 1 to 1024, not {threads!r}.")
        self._threads = threads

    def _stop_at_first_error(self) -> None:
        """Make `run()` raise, whatever `on_error` was. A headless run must not hide a failure."""
        self._on_error = "raise"


def _seconds(name: str, value: Any) -> float:
    if not isinstance(value, Real):
        raise mistakes.wrong_type(f"update({name}=...)", "a number of seconds", value)
    if not 0.0 <= float(value) < math.inf:
        raise ValueError(f"update() takes a finite {name} of 0 seconds or more, not {value}.")
    return float(value)
