"""The names of schedules."""

import enum
from dataclasses import dataclass, field
from typing import Any


class ScheduleLabel:
    """Base of everything that names a schedule."""

    every_mode: bool = False


@dataclass(frozen=True)
class Schedule(ScheduleLabel):
    """Names a schedule. Put one of your own into the frame with `App.add_schedule`."""

    name: str
    every_mode: bool = field(default=False, kw_only=True, compare=False)
    """Whether its systems run in every mode unless they say otherwise, and not only in PLAY."""

    def __repr__(self) -> str:
        return self.name


Startup = Schedule("Startup", every_mode=True)
First = Schedule("First")
PreUpdate = Schedule("PreUpdate")
FixedFirst = Schedule("FixedFirst")
FixedUpdate = Schedule("FixedUpdate")
FixedLast = Schedule("FixedLast")
Update = Schedule("Update")
LateUpdate = Schedule("LateUpdate")
PostUpdate = Schedule("PostUpdate")
PreRender = Schedule("PreRender", every_mode=True)
Last = Schedule("Last")

FRAME = (First, PreUpdate, FixedUpdate, Update, LateUpdate, PostUpdate, PreRender, Last)
STEP = (FixedFirst, FixedUpdate, FixedLast)


def check_state(state: Any, user: str) -> None:
    if not isinstance(state, enum.Enum):
        raise TypeError(f"{user} takes a member of an Enum, such as Game.PLAYING, not {state!r}.")


class StateLabel(ScheduleLabel):
    def __init__(self, *states: enum.Enum) -> None:
        for state in states:
            check_state(state, type(self).__name__)
        self._states = states
        # The members of two IntEnums can be equal, so their class is part of the key.
        self._key = (type(self), *((type(state), state) for state in states))

    @property
    def state_type(self) -> type[enum.Enum]:
        return type(self._states[0])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StateLabel) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        states = ", ".join(f"{type(state).__name__}.{state.name}" for state in self._states)
        return f"{type(self).__name__}({states})"


class OnEnter(StateLabel):
    """The schedule that runs once when a state begins."""

    def __init__(self, state: enum.Enum) -> None:
        super().__init__(state)


class OnExit(StateLabel):
    """The schedule that runs once when a state ends."""

    def __init__(self, state: enum.Enum) -> None:
        super().__init__(state)


class OnTransition(StateLabel):
    """The schedule that runs between the end of one state and the beginning of another."""

    def __init__(self, exited: enum.Enum, entered: enum.Enum) -> None:
        super().__init__(exited, entered)
        if type(exited) is not type(entered):
            raise TypeError(f"{self} can never happen. Both states must be of one Enum.")
