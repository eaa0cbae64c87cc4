"""`@compiled(lazy=True)`: interpreting a function until a kernel is worth its cost."""

import os
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from covey.ecs._core import Record, field_values

# With more rows, events and elements than this, one interpreted run may outlast the compiling.
MOST_INTERPRETED_ITEMS = 2000
MOST_LAZY_ITEMS = 10_000  # Those take about as long as loading LLVM.
# Loading LLVM takes about a tenth of a second, and taking up a loaded kernel a few milliseconds.
SECONDS_BEFORE_FIRST_KERNEL = 0.03
SECONDS_BEFORE_KNOWN_KERNEL = 0.003
# In a window, a system that is quicker than this is not worth even a short pause in the game.
UNNOTICED_SECONDS = 1e-4


class Stopwatch:
    """Adds up the time that the interpreter has spent on a function."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.longest = 0.0

    @property
    def recurring(self) -> float:
        """The seconds without the longest call, such as the one that met a whole new level."""
        return self.seconds - self.longest

    def call(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        start = time.perf_counter()
        try:
            return function(*arguments, **keywords)
        finally:
            seconds = time.perf_counter() - start
            self.seconds += seconds
            self.longest = max(self.longest, seconds)


def is_switched_off() -> bool:
    return os.environ.get("COVEY_LAZY") == "0"


def item_count(values: Iterable[Any]) -> int:
    """The rows, events and elements in these arguments, and in the fields of resources."""
    count = 0
    for value in values:
        for part in field_values(value) if isinstance(value, Record) else (value,):
            if hasattr(type(part), "__len__"):
                count += part.size if isinstance(part, np.ndarray) else len(part)
    return count
