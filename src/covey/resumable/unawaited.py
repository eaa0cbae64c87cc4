"""Keeping Python from warning of a coroutine that a restore or a load has dropped."""

import ctypes
import gc
import re
import warnings
from typing import Any

_FILTER = ("ignore", re.compile("coroutine .* was never awaited"), RuntimeWarning, None, 0)
_finalize = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("PyObject_CallFinalizer", ctypes.pythonapi))


def hush() -> Any:
    """Ignore that warning until `unhush` gets the result.

    `catch_warnings` is slow, and makes warnings that have been shown come again.
    """
    filters: Any = warnings.filters
    filters.insert(0, _FILTER)
    return filters


def unhush(filters: Any) -> None:
    if _FILTER in filters:  # The game's code may have reset them.
        filters.remove(_FILTER)


def excuse(unstarted: Any) -> None:
    """Let a coroutine be dropped in silence. Unlike a closed one, it can still be awaited.

    Python runs an object's finalizer once, and that of an unstarted coroutine only warns.
    """
    if not gc.is_finalized(unstarted):
        filters = hush()
        try:
            _finalize(unstarted)
        finally:
            unhush(filters)
