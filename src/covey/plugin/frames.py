"""What a plugin that follows the real clock, as sound does, needs to know of the frame."""

from typing import Protocol

from covey.app.app import App
from covey.app.runners import FRAME_SECONDS
from covey.schedule.time import LONGEST_FRAME

__all__ = ["FRAME_SECONDS", "LONGEST_FRAME", "FrameStatus", "frame_status"]


class FrameStatus(Protocol):
    """Facts about the current frame that are no part of the game's state."""

    @property
    def has_started(self) -> bool:
        """Whether the app has begun its first frame."""

    @property
    def given_delta(self) -> float:
        """The length of this frame in seconds, before `Time` limits and scales it."""

    @property
    def measured_delta(self) -> float | None:
        """The seconds that the real clock gave, or None if `App.update` was given a time."""

    @property
    def interruptions(self) -> int:
        """How many frames Ctrl-C has ended. Each may have left a plugin's state half updated."""


def frame_status(app: App) -> FrameStatus:
    """Return an object that always describes this app's current frame."""
    return app._frame
