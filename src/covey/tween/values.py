"""What can be tweened: a number, a vector, a rotation or a colour, or one part of such a value."""

import math
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from covey.ecs import mistakes
from covey.math import Color, Quat, Vec2, Vec3
from covey.math.value import Floats
from covey.plugin import did_you_mean, wrong_type

Value: TypeAlias = float | Vec2 | Vec3 | Quat | Color


def read(owner: object, path: str) -> Any:
    """`path` is a field, or a field and a part, as in `color.a`."""
    value = owner
    for name in path.split("."):
        # Only a vector's own parts can be written back, and not what it computes, such as `xy`.
        parts = value.__match_args__ if isinstance(value, Floats) else None
        if not (name in parts if parts else hasattr(value, name)):
            known = parts or [each for each in dir(value) if each[0] != "_"]
            raise AttributeError(
                f"{type(value).__name__} has no field {name!r} to tween.{did_you_mean(name, known)}"
            )
        value = getattr(value, name)
    if isinstance(value, bool) or not isinstance(value, Real | Floats):
        raise TypeError(
            f"{type(owner).__name__}.{path} is {mistakes.shown(value)}. "
            "Only numbers, vectors, rotations and colours can be tweened."
        )
    return value


def write(owner: object, path: str, value: Any) -> None:
    name, _, rest = path.partition(".")
    if not rest:
        if type(getattr(owner, name)) is int and (limits := _limits_of(owner, name)):
            value = min(max(round(value), limits.min), limits.max)  # An ease may overshoot.
        setattr(owner, name, value)
    elif isinstance(whole := getattr(owner, name), Floats):
        parts = (value if each == rest else getattr(whole, each) for each in whole.__match_args__)
        setattr(owner, name, type(whole)(*parts))
    else:
        write(whole, rest, value)


def _limits_of(owner: object, name: str) -> "np.iinfo[Any] | None":
    """Those of a record's integer field. In another object, `x = 0` usually stands for a float."""
    found = getattr(getattr(owner, "__schema__", None), "by_name", {}).get(name)
    return np.iinfo(found.leaves[0].dtype) if found and found.leaves else None


def like(current: Any, given: Any, what: str) -> Any:
    """The given end of a tween, once it is known to suit the field."""
    kind: Any = type(current) if isinstance(current, Floats) else Real
    if isinstance(given, bool) or not isinstance(given, kind):
        raise wrong_type(what, "a number" if kind is Real else f"a {kind.__name__}", given)
    if not all(map(math.isfinite, given if isinstance(given, Floats) else [given])):
        raise ValueError(f"{what} must be finite, and is {given}.")
    return given


def between(start: Any, end: Any, share: float) -> Any:
    if share == 1.0:
        return end
    return start.slerp(end, share) if isinstance(start, Quat) else start + (end - start) * share


def check_seconds(what: str, seconds: float) -> None:
    if not 0.0 <= seconds < math.inf:
        raise ValueError(f"{what} is 0 seconds or more, not {seconds}.")
