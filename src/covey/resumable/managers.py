"""Entering and leaving a context manager in two calls, as a `with` statement would."""

import sys
from contextlib import AsyncExitStack, ExitStack
from typing import Any

_METHODS = {False: ("__enter__", "__exit__"), True: ("__aenter__", "__aexit__")}


def enter(manager: object, is_async: bool) -> Any:
    """Call `__enter__` or `__aenter__`, after checking that the manager can also be left."""
    first, last = [_special_method(manager, name) for name in _METHODS[is_async]]
    if first is None or last is None:
        raise TypeError(
            f"{type(manager).__name__!r} object does not support the "
            f"{'asynchronous ' if is_async else ''}context manager protocol"
            + (f" (missed {_METHODS[is_async][1]} method)" if first else "")
        )
    return first()


def leave(manager: object, is_async: bool, has_raised: bool) -> Any:
    """Call `__exit__` or `__aexit__`, with the exception that is being handled if it has raised."""
    details = sys.exc_info() if has_raised else (None, None, None)
    return _special_method(manager, _METHODS[is_async][1])(*details)


def unstorable(manager: Any) -> str | None:
    """Return the words for a manager of `contextlib` that keeps its state in running code."""
    if isinstance(manager, ExitStack | AsyncExitStack):
        return "an ExitStack"
    if type(manager).__module__ == "contextlib" and hasattr(manager, "gen"):
        return f"{manager.gen.__name__}, which is made of a generator"
    return None


def _special_method(instance: object, name: str) -> Any:
    """Python looks these up in the class, and never in the instance or the metaclass."""
    for base in type(instance).__mro__:
        if (method := vars(base).get(name)) is not None:
            bind = getattr(type(method), "__get__", None)
            return method if bind is None else bind(method, instance, type(instance))
    return None
