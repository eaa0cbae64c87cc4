"""`@compiled(lazy=True)`: interpreting a function until a kernel is worth its cost."""

import importlib
import os
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from covey.ecs._core import Query, Record, Removed, field_values
from covey.jit.compiler_thread import CompilerThread

MOST_LAZY_ITEMS = 10_000  # Interpreting so many takes about as long as loading LLVM.
SECONDS_BEFORE_LOADING = 0.03
SECONDS_BEFORE_COMPILING = 0.5
SLOW_CALL_SECONDS = 1e-3  # A function that is slower than this is compiled without that wait.
UNNOTICED_SECONDS = 1e-4  # In a window, one that is quicker than this is left as it is.
_COUNTED_OFTEN = frozenset((Query, Removed))
_MOST_ATTEMPTS = 3  # The data may change its shape meanwhile, or the function may be refused.


class Stopwatch:
    """Adds up the time that the interpreter has spent on a function."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.longest = 0.0
        self.calls = 0

    def call(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        start = time.perf_counter()
        try:
            return function(*arguments, **keywords)
        finally:
            seconds = time.perf_counter() - start
            self.seconds += seconds
            self.longest = max(self.longest, seconds)
            self.calls += 1


class LazyStopwatch(Stopwatch):
    """Decides when a lazy function is to get its kernel."""

    _attempts = 0

    def is_due(self, values: Iterable[Any], work_ahead: Callable[[], Any]) -> bool:
        """Return whether the call with these arguments is to be native.

        `work_ahead` gives None if the kernel is in a cache, or else a job that compiles it.
        """
        thread, items = CompilerThread.current, item_count(values)
        if items > MOST_LAZY_ITEMS * (10 if thread else 1):
            return True
        spent = self.seconds - self.longest  # The longest call may have met a whole new level.
        if spent <= SECONDS_BEFORE_LOADING and items <= MOST_LAZY_ITEMS and not self._attempts:
            if thread is not None:
                self.seconds -= min(spent, UNNOTICED_SECONDS)
            return False
        if thread is not None:
            return not thread.is_busy and self._is_ready(thread, work_ahead)
        if spent > min(SECONDS_BEFORE_COMPILING, SLOW_CALL_SECONDS * self.calls):
            return True
        self._attempts += 1
        return self._attempts == 1 and work_ahead() is None

    def _is_ready(self, thread: CompilerThread, work_ahead: Callable[[], Any]) -> bool:
        if "covey.jit.linking" not in sys.modules:
            thread.submit(partial(importlib.import_module, "covey.jit.calls"))
            return False
        self._attempts += 1
        if self._attempts > _MOST_ATTEMPTS or (work := work_ahead()) is None:
            return True
        thread.submit(work)  # If it fails, it fails again where the error can be raised.
        return False


def is_eager() -> bool:
    return os.environ.get("COVEY_LAZY") == "0"


def item_count(values: Iterable[Any]) -> int:
    """The rows, events and elements in these arguments, and in the fields of resources."""
    count = 0
    for value in values:
        if type(value) in _COUNTED_OFTEN:  # This runs in each frame, for systems that are idle too.
            count += len(value)
            continue
        for part in field_values(value) if isinstance(value, Record) else (value,):
            if hasattr(type(part), "__len__"):
                count += part.size if isinstance(part, np.ndarray) else len(part)
    return count
