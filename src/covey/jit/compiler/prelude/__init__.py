"""Operations that are easier to write in Python than in IR. They are compiled like helpers.

Unlike a user's function, one of these may be given an iterator that has not begun, and must then
loop over it only once. Where its types are wrong, it raises when it runs, as a built-in does.
"""

import types
from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


def is_prelude(function: types.FunctionType) -> bool:
    return bool(function.__globals__.get("__package__") == __name__)


def wrapping(function: F) -> F:
    """Its integers wrap at 64 bits, and are not checked."""
    vars(function)["is_wrapping"] = True
    return function


def is_wrapping(function: types.FunctionType) -> bool:
    return "is_wrapping" in vars(function)
