"""The names of schedules."""

import enum
from dataclasses import dataclass, field
from typing import Any


class ScheduleLabel:
    """Base of everything that names a schedule."""

    every_mode: bool = False


@dataclass(frozen=True)
class Schedule(ScheduleLabel):
    """The label of a schedule. Add one of your own to the frame with `App.add_schedule`."""

    name: str
    every_mode: bool = field(default=False, kw_only=True, compare=False)
    """Whether its systems run in every mode unless they say otherwise, and not only in PLAY."""

    def __repr__(self) -> str:
        return self.name


Startup = Schedule("Startup", every_mode=True)
"""The schedule that runs once, before the first frame."""
First = Schedule("First")
"""The first schedule of each frame."""
PreUpdate = Schedule("PreUpdate")
"""The schedule that runs after First, and prepares what the game's systems read."""
FixedFirst = Schedule("FixedFirst")
"""The schedule that begins each fixed step."""
FixedUpdate = Schedule("FixedUpdate")
"""The schedule for simulation at a fixed rate. It runs zero or more times before Update."""
FixedLast = Schedule("FixedLast")
"""The schedule that ends each fixed step."""
Update = Schedule("Update")
"""The schedule for most game logic, which runs once in each frame."""
LateUpdate = Schedule("LateUpdate")
"""The schedule that runs after Update, for logic that follows what has moved."""
PostUpdate = Schedule("PostUpdate")
"""The schedule after LateUpdate, in which the engine computes each GlobalTransform."""
PreRender = Schedule("PreRender", every_mode=True)
"""The schedule after PostUpdate that prepares for drawing. It runs in every mode."""
Last = Schedule("Last")
"""The last schedule of each frame."""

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
        """The Enum class of the states that this schedule belongs to."""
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
