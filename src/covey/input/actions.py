"""Named actions. Compiled systems compile the methods that read them."""

import enum
import types
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from covey import Array, Resource, Vec2, field
from covey.input import bindings
from covey.input.bindings import Binding, level_of
from covey.input.button_input import ButtonEvents, ButtonInput
from covey.input.controls import counts_as_held
from covey.input.devices import Levels
from covey.plugin import check_writable, read_field, wrong_type
from covey.plugin.fields import once_per_enum

A = TypeVar("A", bound=enum.Enum)

_VALUE, _HELD, _PRESSED, _RELEASED = range(4)


class Actions(Resource, Generic[A], transient=True):
    """The state of each member of an Enum of yours. Take it as `Res[Actions[Act]]`."""

    _states: Array[np.float64]
    _pad: int | None = None
    _bindings: dict[Any, tuple[Binding, ...]] = field(default_factory=dict)
    _bulletin: ButtonInput[Any] = field(default_factory=ButtonInput)
    _muted: set[tuple[Any, Binding]] = field(default_factory=set)
    """New bindings, until they have been seen at rest."""
    _is_rebound: bool = False

    _enum: ClassVar[Any] = None
    _rows: ClassVar[dict[Any, int]] = {}
    _advice_when_missing: ClassVar[str] = "Name your Enum of actions, as in Actions[Act]"

    def __class_getitem__(cls, actions: Any) -> Any:
        if isinstance(actions, (TypeVar, str)) or actions is Any:
            return super().__class_getitem__(actions)  # type: ignore[misc]
        if not (isinstance(actions, type) and issubclass(actions, enum.Enum)):
            raise TypeError(f"Actions takes an Enum class, as in Actions[Act], not {actions!r}.")
        return actions_class(actions)

    def held(self, action: A) -> bool:
        """Return whether a button of the action is down, or an axis of it is pushed half way."""
        return self._read(action, _HELD) != 0.0

    def just_pressed(self, action: A) -> bool:
        """Return whether the action was pressed in this frame, or this fixed step."""
        return self._read(action, _PRESSED) != 0.0

    def just_released(self, action: A) -> bool:
        """Return whether the action was released in this frame, or this fixed step."""
        return self._read(action, _RELEASED) != 0.0

    def value(self, action: A) -> float:
        """Return the sum of an action's bindings, from -1 to 1. A button that is down gives 1."""
        return self._read(action, _VALUE)

    def vector(self, x: A, y: A) -> Vec2:
        """Return two actions as a direction, at most 1 long, so that a diagonal is no faster."""
        return Vec2(self.value(x), self.value(y)).clamp_length(0.0, 1.0)

    def bindings(self, action: A) -> tuple[Binding, ...]:
        """Return the controls that an action is bound to."""
        self._check(action)
        return self._bindings.get(action, ())

    def rebind(self, action: A, *to: Binding | Iterable[Binding]) -> None:
        """Replace an action's bindings from the next frame. One that is down now does not fire."""
        self._check(action)
        self._rebind({action: bindings.checked(action, to[0] if len(to) == 1 else to)})

    def save_bindings(self) -> dict[str, list[Any]]:
        """Return the bindings of all actions, as data for `json.dump`."""
        return bindings.to_data({action: self.bindings(action) for action in self._rows})

    def load_bindings(self, data: Mapping[str, Any]) -> None:
        """Rebind the actions that this data names. After a ValueError nothing has changed."""
        self._rebind(bindings.from_data(self._enum, data))

    def __repr__(self) -> str:
        held = [action.name for action in self._rows if action in self._bulletin.held]
        return f"{type(self).__name__}(held={held})"

    def _read(self, action: A, column: int) -> float:
        if not isinstance(action, self._enum):
            raise TypeError("Actions[...] takes a member of its own Enum.")
        return float(self._states[self._rows[action], column])

    def _check(self, action: A) -> None:
        if not isinstance(action, self._enum):
            wanted = f"a member of {self._enum.__name__}"
            raise wrong_type(type(self).__name__, wanted, action)

    def _rebind(self, changes: dict[Any, tuple[Binding, ...]]) -> None:
        check_writable(self, "bindings")
        for action, new in changes.items():
            self._muted.difference_update(
                [(action, each) for each in self.bindings(action) if each not in new]
            )
            self._muted.update((action, each) for each in new if each not in self.bindings(action))
        self._bindings = self._bindings | changes
        self._is_rebound = True

    def _follow(self, moments: list[Levels], resumed: list[int]) -> None:
        """Go through the frame's changes one by one, so that a tap within it is not missed."""
        bulletin, muted, pad = self._bulletin, self._muted, self._pad
        bound = list(self._bindings.items())
        values: list[float] = []
        for moment, levels in enumerate(moments):
            if muted:
                muted -= {each for each in muted if level_of(each[1], levels, pad) == 0.0}
            values = []
            for action, own in bound:
                live = [each for each in own if (action, each) not in muted] if muted else own
                total = sum([level_of(each, levels, pad) for each in live], 0.0)
                values.append(max(-1.0, min(1.0, total)))
                is_held = counts_as_held(abs(total), action in bulletin.held)
                if is_held and moment in resumed:
                    bulletin.held.add(action)
                bulletin.set_held(action, is_held)
        self._show_values(values)
        if self._is_rebound:
            self._is_rebound = False

    def _show_values(self, values: list[float]) -> None:
        self._write(_VALUE, [values])

    def _show(self, news: ButtonEvents[Any]) -> None:
        groups = (self._bulletin.held, news.pressed, news.released)
        self._write(_HELD, [[float(each in group) for each in self._rows] for group in groups])

    def _write(self, first: int, columns: list[list[float]]) -> None:
        """Only if they differ, since a write counts as a change."""
        part = slice(first, first + len(columns))
        if read_field(self, "_states").T[part].tolist() != columns:
            self._states.T[part] = columns


@once_per_enum
def actions_class(actions: type[enum.Enum]) -> Any:
    """The resource class that `Actions[actions]` is."""
    rows = {action: row for row, action in enumerate(dict.fromkeys(actions.__members__.values()))}
    name = actions.__name__
    namespace = {
        "__module__": __name__,
        "_enum": actions,
        "_rows": rows,
        "_states": field(default_factory=lambda: np.zeros((len(rows), 4))),
        "_bindings": field(default_factory=lambda: dict.fromkeys(rows, ())),
        "_advice_when_missing": f"Call app.add_plugins(ActionsPlugin({name}, {{...}}))",
    }
    return types.new_class(f"Actions[{name}]", (Actions,), {}, lambda body: body.update(namespace))
