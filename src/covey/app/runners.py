"""Runners: the loops that call `App.update`."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from covey.ecs.external import external

if TYPE_CHECKING:
    from covey.app.app import App

Runner: TypeAlias = Callable[["App"], object]

FRAME_SECONDS = 1 / 60


@external
class Headless:
    """A resource that makes a run repeatable, and keeps it from using any device.

    Each frame waits for the assets that are loading, no file is watched, and no sound is played.
    """


def real_time(app: "App") -> None:
    """Run up to 60 frames a second on the real clock. This is the default runner."""
    due = time.perf_counter()
    while app.exit_code is None:
        time.sleep(max(0.0, due - time.perf_counter()))
        due = max(due, time.perf_counter() - FRAME_SECONDS) + FRAME_SECONDS
        app.update()
