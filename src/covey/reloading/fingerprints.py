"""Telling whether the game's code now gives another value than it did."""

import inspect
from types import FunctionType
from typing import Any

from covey.tooling.scenes import ABSENT
from covey.tooling.values import digest


def fingerprint(value: object) -> bytes:
    """Equal for equal contents. Functions and classes count by their names."""
    return digest([value])


def mark_of(value: Any) -> Any:
    """What is equal for equal values, also for 1 and 1.0, and stays so if they change in place."""
    is_number = isinstance(value, int | float) and value == value
    return value if is_number or value is ABSENT else fingerprint(value)


def code_fingerprint(function: Any) -> bytes:
    """Equal for the same code, if the constants that it reads from its module are equal too."""
    function = inspect.unwrap(function)
    if not isinstance(function, FunctionType):
        return b""
    code = function.__code__
    constants = [each for each in code.co_consts if type(each) is not type(code)]
    read = [function.__globals__.get(name) for name in code.co_names]
    numbers = [each for each in read if isinstance(each, int | float | str | tuple)]
    defaults = function.__defaults__, function.__kwdefaults__
    return fingerprint([code.co_code, code.co_names, constants, numbers, defaults])
