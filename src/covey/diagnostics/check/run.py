"""Running a game under all inspections. A new kind of finding is one more class in these lists."""

import inspect
from collections.abc import Iterator

from covey import App, CompileError, Headless
from covey.diagnostics.check.blocking import BlockingCalls
from covey.diagnostics.check.calls import CallSpy
from covey.diagnostics.check.compiling import Compilable
from covey.diagnostics.check.errors import error_finding, uncompilable_finding
from covey.diagnostics.check.finding import Finding
from covey.diagnostics.check.growth import EntityGrowth, MemoryGrowth
from covey.diagnostics.check.inspection import Inspection
from covey.diagnostics.check.late_events import LateEvents
from covey.diagnostics.check.limits import Limits
from covey.diagnostics.check.lost_events import ExpiredEvents, UnreadEvents
from covey.diagnostics.check.order import AbsentTarget, UnorderedWriters
from covey.diagnostics.check.places import Sources, code_of, is_users
from covey.diagnostics.check.queries import EmptyQueries
from covey.diagnostics.check.report import Report
from covey.diagnostics.check.rewrites import EqualWrites
from covey.diagnostics.check.storage import Churn, SmallTables
from covey.diagnostics.check.tracer import CheckTracer
from covey.diagnostics.check.transforms import StaleTransforms
from covey.plugin.frames import FRAME_SECONDS
from covey.tooling.schedules import entries_of, raise_first, runners_of, with_sub_apps
from covey.tooling.systems import DeferrableRunner

OF_THE_PROCESS: tuple[type[Inspection], ...] = (BlockingCalls,)
OF_EACH_WORLD: tuple[type[Inspection], ...] = (
    UnorderedWriters,
    AbsentTarget,
    LateEvents,
    ExpiredEvents,
    UnreadEvents,
    StaleTransforms,
    EqualWrites,
    EmptyQueries,
    SmallTables,
    Churn,
    MemoryGrowth,
    EntityGrowth,
    Compilable,
)


def check(app: App, game: str, frames: int, limits: Limits | None = None) -> Report:
    """Run the app headless for so many frames, or until it exits or fails, and then close it.

    `game` is the absolute path of its file.
    """
    run = _Run(app, game, frames, limits or Limits())
    found: list[Finding] = []
    try:
        try:
            run.play()
        except SystemExit:
            pass  # The game has ended, in its own way.
        except Exception as error:
            found.append(run.failure(error, f"in frame {run.frames + 1:,}"))
        finally:
            for watch in run.watches.values():
                watch.stop()
        has_failed = bool(found)
        for watch in run.watches.values():
            found += [finding for each in watch.inspections for finding in each.findings()]
        if not has_failed:
            found += run.compile_lazy_systems()
    finally:
        try:
            app.close()
        except Exception as error:
            found.append(run.failure(error, "as the app closed"))
    return Report.of(found, run.frames)


class _Run:
    def __init__(self, app: App, game: str, planned_frames: int, limits: Limits) -> None:
        self.frames = 0
        self.watches: dict[App, CheckTracer] = {}
        self._app, self._game = app, game
        self._planned_frames, self._limits = planned_frames, limits
        self._sources, self._spy = Sources(), CallSpy(limits.clock)
        self._sources.add(game)

    def play(self) -> None:
        app, spy = self._app, self._spy
        app._schedules.on_failure = raise_first  # whatever its on_error says
        app.insert_resource(Headless())
        self._watch_new_apps()
        app._frame.start()
        while self.frames < self._planned_frames and app.exit_code is None:
            self._watch_new_apps()
            spy.base, spy.frame = inspect.currentframe(), self.frames
            spy.resume(None)
            try:
                app.update(FRAME_SECONDS)
            finally:
                spy.pause()
            for watch in self.watches.values():
                watch.end_frame()
            self.frames += 1

    def compile_lazy_systems(self) -> Iterator[Finding]:
        """The game's own would otherwise fail only once they have enough work."""
        for app, watch in self.watches.items():
            met = [each.runner for each in watch.runnables.values()]
            for runner in dict.fromkeys([*met, *runners_of(entries_of(app._schedules))]):
                if isinstance(runner, DeferrableRunner) and runner.is_deferred:
                    code = code_of(runner.system.function)
                    if code is None or not is_users(code.co_filename):
                        continue
                    runner.end_deferral()
                    try:
                        runner.make_ready()
                    except CompileError as error:
                        yield uncompilable_finding(error, runner.system.name, code, self._sources)

    def failure(self, error: Exception, when: str) -> Finding:
        runnables = [
            runnable for watch in self.watches.values() for runnable in watch.runnables.values()
        ]
        return error_finding(error, when, self._game, self._sources, runnables)

    def _watch_new_apps(self) -> None:
        for app in with_sub_apps(self._app):
            if app not in self.watches:
                kinds = OF_THE_PROCESS * (app is self._app) + OF_EACH_WORLD
                self.watches[app] = CheckTracer(
                    app, kinds, self._planned_frames, self._limits, self._sources, self._spy
                )
