"""Ending a run."""

from collections.abc import Callable

from covey.ecs.epochs import Rewindable
from covey.ecs.records import Event


class AppExit(Event):
    """An event that ends `App.run()` after the current frame."""

    code: int = 0
    """What `run()` returns, and the exit status of `covey run`."""


class KeptExit(Rewindable):
    """Keeps a request to exit in force when a restore rewinds the events."""

    def __init__(self, note_exit: Callable[[], None]) -> None:
        self._note_exit = note_exit

    def end_epoch(self, errors: list[Exception]) -> None:
        self._note_exit()
