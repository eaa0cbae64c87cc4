"""What "just" happened: once for the frame, and once for the next fixed step."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from covey import Time, Vec2

T = TypeVar("T", bound=Hashable)

STILL = Vec2(0.0, 0.0)


@dataclass(slots=True)
class ButtonEvents(Generic[T]):
    """All that happened over some time. `T` is whatever can be pressed."""

    pressed: dict[T, None] = field(default_factory=dict)  # a set that keeps its order
    released: set[T] = field(default_factory=set)
    repeated: set[T] = field(default_factory=set)
    text: str = ""
    motion: Vec2 = STILL
    wheel: Vec2 = STILL
    pasted: str = ""

    def __bool__(self) -> bool:
        has_edges = self.pressed or self.released or self.repeated or self.text or self.pasted
        return bool(has_edges) or self.motion != STILL or self.wheel != STILL

    def followed_by(self, later: "ButtonEvents[T]") -> "ButtonEvents[T]":
        edges = self.pressed | later.pressed, self.released | later.released
        moves = self.motion + later.motion, self.wheel + later.wheel
        typing = self.repeated | later.repeated, self.text + later.text
        return ButtonEvents(*edges, *typing, *moves, self.pasted + later.pasted)


@dataclass(slots=True)
class ButtonInput(Generic[T]):
    """Keeps button events until one frame and one fixed step have each seen it."""

    held: set[T] = field(default_factory=set)
    frame: ButtonEvents[T] = field(default_factory=ButtonEvents)
    is_quiet: bool = True
    """There are no events to show or to clear, so systems have nothing to do."""
    _for_step: ButtonEvents[T] = field(default_factory=ButtonEvents)
    _held_in_steps: set[T] = field(default_factory=set)
    revision: int = 0
    """For devices, how many frames have changed a level. For actions, the last one followed."""

    def copy(self) -> "ButtonInput[T]":
        """From `begin_frame` on, what is done to one leaves the other alone."""
        steps = self._for_step, self._held_in_steps
        return ButtonInput(set(self.held), self.frame, self.is_quiet, *steps, self.revision)

    def begin_frame(self) -> None:
        self.frame = ButtonEvents()

    def set_held(self, button: T, is_held: bool) -> None:
        if is_held and button not in self.held:
            self.held.add(button)
            self.frame.pressed[button] = None
        elif not is_held and button in self.held:
            self.held.remove(button)
            self.frame.released.add(button)

    def publish(self, time: Time) -> ButtonEvents[T]:
        """The events of the frame are complete. Keep them for the next step too."""
        if time.delta == 0.0 and (time.paused or time.scale == 0.0):
            # The next step may be hours away. It is owed only the end of what it saw begin.
            self._for_step = ButtonEvents(released=self._held_in_steps - self.held)
        else:
            self._for_step = self._for_step.followed_by(self.frame)
        self.is_quiet = not (self.frame or self._for_step)
        return self.frame

    def begin_step(self) -> ButtonEvents[T]:
        news, self._for_step = self._for_step, ButtonEvents()
        self._held_in_steps = self._held_in_steps.union(news.pressed) & self.held
        return news
