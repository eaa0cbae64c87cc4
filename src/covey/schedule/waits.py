"""What a coroutine can await. Each goes by game time, and is looked at when its system runs."""

import math
import operator
from collections.abc import Callable

from covey.ecs import mistakes
from covey.schedule.coroutine_handle import game_time, next_run
from covey.schedule.time import (
    TIME_TOLERANCE as ALLOWANCE,  # Saves hold a digest of the code below.
)


async def wait_seconds(seconds: float) -> None:
    """Go on in the first later run by which this much game time has passed."""
    if not 0.0 <= seconds <= math.inf:
        raise ValueError(f"wait_seconds takes 0 seconds or more, not {seconds}.")
    end = game_time().elapsed + seconds - ALLOWANCE
    await next_run()
    while game_time().elapsed < end:
        await next_run()


async def wait_frames(count: int = 1) -> None:
    """Go on this many frames later, or in the system's first run after that."""
    if operator.index(count) < 0:
        raise ValueError(f"wait_frames takes 0 frames or more, not {count}.")
    end = max(game_time().frame, 1) + count
    while max(game_time().frame, 1) < end:
        await next_run()


async def wait_until(predicate: Callable[[], object]) -> None:
    """Go on as soon as `predicate()` is true, which may be at once."""
    if not callable(predicate):
        raise mistakes.wrong_type("wait_until", "a function", predicate, "Write lambda: ...")
    while not predicate():
        await next_run()
