"""What an action can be bound to, and bindings as plain data."""

import enum
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from covey.input.controls import Control, PadAxis, PadButton, control_named, name_of
from covey.input.devices import Levels
from covey.plugin import wrong_type

_A_CONTROL = "a Key, a MouseButton, a PadButton or a PadAxis"


@dataclass(frozen=True)
class AxisPair:
    """Two controls as one axis: `AxisPair(Key.A, Key.D)` gives -1, 1, or 0 for both."""

    negative: Control
    positive: Control

    def __post_init__(self) -> None:
        for control in (self.negative, self.positive):
            if not isinstance(control, Control):
                raise wrong_type("AxisPair", _A_CONTROL, control)


Binding: TypeAlias = Control | AxisPair


def checked(action: enum.Enum, given: Any) -> tuple[Binding, ...]:
    """One binding or several, as a tuple without repeats."""
    is_several = isinstance(given, Iterable) and not isinstance(given, (str, type))
    bindings = tuple(given) if is_several else (given,)
    for binding in bindings:
        if not isinstance(binding, Binding):
            wanted = "a Key, a MouseButton, a PadButton, a PadAxis or an AxisPair"
            raise wrong_type(f"{type(action).__name__}.{action.name}", wanted, binding)
    return tuple(dict.fromkeys(bindings))


def level_of(binding: Binding, levels: Levels, pad: int | None) -> float:
    """Where a binding is. Without a `pad`, the one that is pushed furthest counts."""
    if isinstance(binding, AxisPair):
        return level_of(binding.positive, levels, pad) - level_of(binding.negative, levels, pad)
    if not isinstance(binding, (PadButton, PadAxis)):
        return levels.get((binding, 0), 0.0)
    if pad is not None:
        return levels.get((binding, pad), 0.0)
    found = [level for (control, _), level in levels.items() if control is binding]
    return max(found, key=abs, default=0.0)


def to_data(bindings: Mapping[Any, tuple[Binding, ...]]) -> dict[str, list[Any]]:
    return {action.name: list(map(_as_data, each)) for action, each in bindings.items()}


def from_data(actions: type[enum.Enum], data: Any) -> dict[Any, tuple[Binding, ...]]:
    """Names of actions that the game no longer has are passed over."""
    if not isinstance(data, Mapping):
        raise ValueError(f"Bindings are like {{'JUMP': ['Key.SPACE']}}, and not {data!r}.")
    bindings = {}
    for name, action in actions.__members__.items():
        if name in data:
            listed = data[name] if isinstance(data[name], (list, tuple)) else [data[name]]
            try:
                bindings[action] = checked(action, [_from_data(each) for each in listed])
            except ValueError as error:
                raise ValueError(f"The bindings of {name} cannot be read. {error}") from None
    return bindings


def _as_data(binding: Binding) -> str | dict[str, str]:
    if isinstance(binding, AxisPair):
        return {"negative": name_of(binding.negative), "positive": name_of(binding.positive)}
    return name_of(binding)


def _from_data(data: Any) -> Binding:
    if not isinstance(data, Mapping):
        return control_named(data)
    if set(data) != {"negative", "positive"}:
        raise ValueError(f"A pair has a 'negative' and a 'positive', and this is {data!r}.")
    return AxisPair(control_named(data["negative"]), control_named(data["positive"]))
