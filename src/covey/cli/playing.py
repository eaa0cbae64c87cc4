"""Running an App: in its window, on the real clock, or headless."""

import itertools
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from covey import App, AppExit, Headless, World
from covey.cli import screenshots
from covey.cli.profiling import profiling
from covey.cli.recording import RecordingOptions, counted, recording
from covey.cli.reporting import CommandError, tell, tidy_logged_failures
from covey.plugin import RunFrame
from covey.plugin.frames import FRAME_SECONDS


@dataclass(frozen=True)
class RunOptions:
    """What `demo`, `run`, `replay` and `view` all take."""

    headless: bool
    frames: int | None
    screenshot: Path | None
    threads: int | None
    profile: Path | None

    @property
    def outputs(self) -> dict[str, Path | None]:
        return {"--screenshot": self.screenshot, "--profile": self.profile}


@dataclass(frozen=True)
class GameToRun:
    app: App
    headless_frames: int | None = None
    """How long `--headless` lasts without `--frames`. None is until AppExit."""
    fallback_frames: int = 120
    """The same for a run that wanted a window and got none: enough to show something."""
    summary: Callable[[World], str] | None = None
    prints_checksum: bool = True


def play(program: GameToRun, options: RunOptions, record: RecordingOptions | None = None) -> int:
    """Run until AppExit, or for `options.frames` if that is sooner. Returns the exit status."""
    app, frames, headless = program.app, options.frames, options.headless
    set_up(app, options)
    with ExitStack() as stack:
        if options.profile is not None:
            stack.enter_context(profiling(app, options.profile))
        problem = None if headless else _try_window(app)
        if problem is not None:
            frames = program.fallback_frames if frames is None else frames
            tell(f"No window can be opened. {problem}")
            tell(f"Running headless instead, for {counted(frames)}.")
            headless = True
        if headless:
            _go_headless(app, program.headless_frames if frames is None else frames)
        if record is not None:
            stack.enter_context(recording(app, record))
        if frames is not None and not headless:
            _exit_after(app, frames)
        if options.screenshot is not None:
            screenshots.save_at_end(app, options.screenshot)
        elif problem is not None and frames:
            screenshots.leave_at_end(app, already_said=problem)
        status = app.run()
    if program.summary is not None:
        print(program.summary(app.world))
    if headless and program.prints_checksum:
        print(f"checksum: {app.world.checksum()}")
    return status


def set_up(app: App, options: RunOptions) -> None:
    tidy_logged_failures()
    if options.threads is not None:
        _use_threads(app, options.threads)
    if options.screenshot is not None:
        screenshots.check(app, options.screenshot, options.frames)


def _use_threads(app: App, threads: int) -> None:
    if app._workers is not None:
        raise CommandError(
            "The game calls update() while it is being loaded, so it is too late for --threads. "
            "Remove that call, or write App(threads=...)."
        )
    app._set_threads(threads)


def _try_window(app: App) -> str | None:
    """Open the window that the app's runner is about to, or say why that cannot be done."""
    if "covey.window" not in sys.modules or app.world.has_resource(Headless):
        return None
    from covey.tooling.window import open_window, run_in_window
    from covey.window import WindowError

    try:
        if app._runner is run_in_window:
            open_window(app)
    except WindowError as error:
        return str(error)
    return None


def _go_headless(app: App, frames: int | None) -> None:
    def without_waiting(app: App) -> None:
        done = 0

        def count_and_update(update: RunFrame, delta: float, elapsed: float | None) -> None:
            nonlocal done
            done += 1
            update(delta, elapsed)

        app.wrap_frame(count_and_update)
        while app.exit_code is None and done != frames:
            before = done
            app.update(FRAME_SECONDS)
            if done == before:  # It is paused.
                time.sleep(FRAME_SECONDS)

    app._stop_at_first_error()
    app.insert_resource(Headless()).set_runner(without_waiting)


def _exit_after(app: App, frames: int) -> None:
    """The limit is an AppExit, so that it also holds for a game with a runner of its own.

    It is sent between frames, where no system can tell a limited run from its replay.
    """
    numbers = itertools.count(1)

    def update_and_count(update: RunFrame, delta: float, elapsed: float | None) -> None:
        try:
            update(delta, elapsed)
        finally:
            if next(numbers) >= frames:
                app.world.send(AppExit())

    if frames == 0:
        app.world.send(AppExit())
    app.wrap_frame(update_and_count)
