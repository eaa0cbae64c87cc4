"""Ending a run."""

from collections.abc import Callable

from covey.ecs.epochs import Rewindable
from covey.ecs.records import Event


class AppExit(Event):
    """Send this to end `App.run()` after the current frame."""

    code: int = 0
    """What `run()` returns, and the exit status of `covey run`."""


class KeptExit(Rewindable):
    """A restore rewinds the events, but a request to exit stands."""

    def __init__(self, note_exit: Callable[[], None]) -> None:
        self._note_exit = note_exit

    def end_epoch(self, errors: list[Exception]) -> None:
        self._note_exit()
