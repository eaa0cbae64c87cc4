"""`@compiled(lazy=True)`: interpreting a function until a kernel is worth its cost."""

import os
import time
from collections.abc import Callable, Iterable, Sized
from typing import Any

import numpy as np

from covey.ecs._core import Record, field_values

# With more rows, events and elements than this, one interpreted run may outlast the compiling.
MOST_INTERPRETED_ITEMS = 2000
# Loading LLVM takes about a tenth of a second, and taking up a loaded kernel a few milliseconds.
SECONDS_BEFORE_FIRST_KERNEL = 0.03
SECONDS_BEFORE_KNOWN_KERNEL = 0.003
# In a window, a system that is quicker than this is not worth even a short pause in the game.
UNNOTICED_SECONDS = 1e-4


class Stopwatch:
    """Adds up the time that the interpreter has spent on a function."""

    def __init__(self) -> None:
        self.seconds = 0.0

    def call(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        start = time.perf_counter()
        try:
            return function(*arguments, **keywords)
        finally:
            self.seconds += time.perf_counter() - start


def is_switched_off() -> bool:
    return os.environ.get("COVEY_LAZY") == "0"


def are_too_many(values: Iterable[object]) -> bool:
    """Whether these arguments hold too many items for the interpreter."""
    return sum(map(_item_count, values)) > MOST_INTERPRETED_ITEMS


def _item_count(value: object) -> int:
    parts = [value, *field_values(value)] if isinstance(value, Record) else [value]
    sized = (each for each in parts if isinstance(each, Sized))
    return sum(each.size if isinstance(each, np.ndarray) else len(each) for each in sized)
