"""Ending a run."""

from covey.ecs.records import Event


class AppExit(Event):
    """Send this to end `App.run()` after the current frame."""

    code: int = 0
    """What `run()` returns, and the exit status of `covey run`."""
