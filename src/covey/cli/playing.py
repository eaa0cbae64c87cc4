"""Running an App, headless or on the real clock."""

import itertools
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from covey import App, AppExit, EventWriter, Last, World
from covey.app.runners import FRAME_SECONDS
from covey.cli.profiling import profiling
from covey.cli.reporting import CommandError, tidy_logged_failures
from covey.schedule.modes import EVERY_MODE


def play(
    app: App,
    *,
    headless: bool,
    frames: int | None,
    threads: int | None,
    profile: Path | None,
    summary: Callable[[World], str] | None = None,
) -> int:
    """Run until AppExit, or for `frames` frames if that is sooner. Returns the exit status."""
    if threads is not None:
        _use_threads(app, threads)
    with nullcontext() if profile is None else profiling(app.profiler, profile):
        status = _run_headless(app, frames) if headless else _run_in_real_time(app, frames)
    if summary is not None:
        print(summary(app.world))
    if headless:
        print(f"checksum: {app.world.checksum()}")
    return status


def _use_threads(app: App, threads: int) -> None:
    if app._workers is not None:
        raise CommandError(
            "The game calls update() while it is being loaded, so it is too late for --threads. "
            "Remove that call, or write App(threads=...)."
        )
    app._set_threads(threads)


def _run_headless(app: App, frames: int | None) -> int:
    def without_waiting(app: App) -> None:
        for _ in itertools.count() if frames is None else range(frames):
            if app.exit_code is not None:
                break
            app.update(FRAME_SECONDS)

    app._stop_at_first_error()
    return app.set_runner(without_waiting).run()


def _run_in_real_time(app: App, frames: int | None) -> int:
    print("Covey has no window yet, so nothing is drawn. Ctrl-C ends the game.", file=sys.stderr)
    tidy_logged_failures()
    if frames is not None:
        _exit_after(app, frames)
    return app.run()


def _exit_after(app: App, frames: int) -> None:
    """The limit is an AppExit, so that it also holds for a game with a runner of its own."""
    numbers = itertools.count(1)

    def limit_frames(exits: EventWriter[AppExit]) -> None:
        if next(numbers) >= frames:
            exits.send(AppExit())

    if frames == 0:
        app.world.send(AppExit())
    app.add_systems(Last, limit_frames, modes=EVERY_MODE)
