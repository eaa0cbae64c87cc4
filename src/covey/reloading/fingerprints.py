"""Telling whether the game's code now gives another value than it did."""

import dataclasses
import inspect
from types import FunctionType
from typing import Any

from covey.ecs._core import Record
from covey.plugin import field_values
from covey.reflect.digests import digest
from covey.scene.loading.migration import ABSENT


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


def parts_of(value: Any) -> dict[str, Any]:
    """A record's fields, or another object's attributes."""
    if isinstance(value, Record):
        names = [each.name for each in value.__schema__.fields]  # type: ignore[attr-defined]
        return dict(zip(names, field_values(value), strict=True))
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name, None) for each in dataclasses.fields(value)}
    return dict(getattr(value, "__dict__", {}))
