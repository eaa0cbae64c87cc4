"""Remembering a result for as long as a code object lives."""

import functools
import weakref
from collections.abc import Callable
from types import CodeType
from typing import TypeVar

T = TypeVar("T")


def cached_by_code(function: Callable[[CodeType], T]) -> Callable[[CodeType], T]:
    """Cache by identity: code is slow to hash, and equals the same code of another file."""
    results: dict[int, T] = {}

    @functools.wraps(function)
    def cached(code: CodeType) -> T:
        key = id(code)
        if key not in results:
            results[key] = function(code)
            weakref.finalize(code, results.pop, key, None).atexit = False
        return results[key]

    return cached
