"""What can be tweened: a number, a vector, a rotation or a colour, or one part of such a value."""

import math
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from covey.math import Color, Quat, Vec2, Vec3
from covey.plugin import describe_value, did_you_mean, wrong_type

VECTORS = (Vec2, Vec3, Quat, Color)
Value: TypeAlias = float | Vec2 | Vec3 | Quat | Color


def current_name(owner: object, name: str) -> str:
    """Return the name that a record's field has now, if `field(was=...)` has renamed it."""
    if hasattr(owner, name):
        return name
    fields = getattr(getattr(owner, "__schema__", None), "fields", ())
    return next((each.name for each in fields if name in each.options.was), name)


def read(owner: object, path: str) -> Any:
    """Return the value at `path`, which is a field, or a field and a part, as in `color.a`."""
    value = owner
    for given in path.split("."):
        name = current_name(value, given)
        # Only a vector's own parts can be written back, and not what it computes, such as `xy`.
        parts = value.__match_args__ if isinstance(value, VECTORS) else None
        if not (name in parts if parts else hasattr(value, name)):
            known = parts or [each for each in dir(value) if each[0] != "_"]
            raise AttributeError(
                f"{type(value).__name__} has no field {name!r} to tween.{did_you_mean(name, known)}"
            )
        value = getattr(value, name)
    if isinstance(value, bool) or not isinstance(value, (Real, *VECTORS)):
        raise TypeError(
            f"{type(owner).__name__}.{path} is {describe_value(value)}. "
            "Only numbers, vectors, rotations and colours can be tweened."
        )
    return value


def write(owner: object, path: str, value: Any) -> None:
    """Store the value at `path`. An integer field gets the nearest number that it can hold."""
    name, _, rest = path.partition(".")
    name = current_name(owner, name)
    if not rest:
        if type(getattr(owner, name)) is int and (limits := limits_of(owner, name)):
            value = min(max(round(value), limits[0]), limits[1])  # An ease may overshoot.
        setattr(owner, name, value)
    elif isinstance(whole := getattr(owner, name), VECTORS):
        parts = (value if each == rest else getattr(whole, each) for each in whole.__match_args__)
        setattr(owner, name, type(whole)(*parts))
    else:
        write(whole, rest, value)


def limits_of(owner: object, name: str) -> tuple[int, int] | None:
    """Return the range of a record's integer field. Elsewhere, `x = 0` usually means a float."""
    found = getattr(getattr(owner, "__schema__", None), "by_name", {}).get(name)
    if not (found and found.leaves):
        return None
    limits = np.iinfo(found.leaves[0].dtype)
    return limits.min, limits.max


def like(current: Any, given: Any, what: str) -> Any:
    """Return the given end of a tween, once it is known to suit the field."""
    kind: Any = type(current) if isinstance(current, VECTORS) else Real
    if isinstance(given, bool) or not isinstance(given, kind):
        raise wrong_type(what, "a number" if kind is Real else f"a {kind.__name__}", given)
    if not is_finite(given):
        raise ValueError(f"{what} must be finite, and is {given}.")
    return given


def is_finite(value: Any) -> bool:
    """Tell whether a number, or each part of a vector, is finite."""
    return all(map(math.isfinite, value)) if isinstance(value, VECTORS) else math.isfinite(value)


def between(start: Any, end: Any, share: float) -> Any:
    """Return the value that lies this share of the way from `start` to `end`."""
    if share == 1.0:
        return end
    return start.slerp(end, share) if isinstance(start, Quat) else start + (end - start) * share


def check_seconds(what: str, seconds: float) -> None:
    """Raise ValueError unless this is a finite time of 0 or more."""
    if not 0.0 <= seconds < math.inf:
        raise ValueError(f"{what} is 0 seconds or more, not {seconds}.")
