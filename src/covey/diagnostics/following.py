"""What the two logs share: following an app's frames, forwards and back."""

from typing import Self

from covey import App, Time
from covey.plugin import Rewindable, resource_slot
from covey.tooling.schedules import Tracer
from covey.tooling.world import mistakes


class Follower(Tracer, Rewindable):
    """Snapshots keep what it has noted, so a restore takes that back too."""

    def __init__(self, user: str, app: App, frames: int) -> None:
        if not isinstance(app, App):
            raise mistakes.wrong_type(user, "an App", app)
        if not (type(frames) is int and frames > 0):
            raise ValueError(f"frames is how many a {user} keeps, 1 or more, not {frames!r}.")
        self.app, self.world, self.frames = app, app.world, frames
        self._time = resource_slot(app.world, Time)

    @property
    def frame(self) -> int:
        frame: int = self._time.value.frame
        return frame

    @property
    def is_attached(self) -> bool:
        return self in self.app._schedules.tracers

    def attach(self) -> None:
        self.app._schedules.tracers.append(self)
        self.world._rewindables.append(self)

    def detach(self) -> None:
        self.app._schedules.tracers.remove(self)
        self.world._rewindables.remove(self)


class Log:
    _follower: Follower

    def close(self) -> None:
        """Stop watching. What has been noted can still be read."""
        if self._follower.is_attached:
            self._follower.detach()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
