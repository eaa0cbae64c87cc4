"""An epoch ends when all of a world's contents are replaced, by a snapshot or by a save."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from covey.ecs._core import new_epoch as new_epoch
from covey.ecs.errors import AccessError

if TYPE_CHECKING:
    from covey.ecs.world import World


class Rewindable:
    """State that is kept beside a world, and has to go back with it. See `World._rewindables`."""

    def capture(self) -> Any:
        return None

    def foresee(self, captured: Any, errors: list[Exception]) -> None:
        """Comes first, and gets what `rewind` will. Users' code may run, as in `end_epoch`."""

    def end_epoch(self, errors: list[Exception]) -> None:
        """The world is still as it was. Users' code may run, and its exceptions go to `errors`."""

    def rewind(self, captured: Any) -> None:
        """The world is as it will be. It gets None if nothing was captured, as from a save."""


def check_can_end_epoch(world: World, action: str) -> None:
    world._check_structure(action)
    if world._observers.is_firing:
        raise AccessError(
            f"An observer cannot {action} the world, since the change that it hears of is still "
            "under way. Send an event, and do it in a system."
        )
