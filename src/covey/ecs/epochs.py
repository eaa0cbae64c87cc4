"""An epoch ends when all of a world's contents are replaced, by a snapshot or by a save."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from covey.ecs._core import new_epoch as new_epoch
from covey.ecs._core import running_system
from covey.ecs.errors import AccessError

if TYPE_CHECKING:
    from covey.ecs.system import SystemRunner
    from covey.ecs.world import World


class Rewindable:
    """State that is kept beside a world, and has to go back with it. See `World._rewindables`."""

    is_saved_by_type = False
    """`to_save` gives a list with an item per class, and `from_save` takes any of the items."""
    is_loaded_last = False
    """`from_save` needs the systems to have their state."""

    def capture(self) -> Any:
        return None

    def foresee(self, captured: Any, errors: list[Exception]) -> None:
        """Comes first, and gets what `rewind` will. Users' code may run, as in `end_epoch`."""

    def end_epoch(self, errors: list[Exception]) -> None:
        """The world is still as it was. Users' code may run, and its exceptions go to `errors`."""

    def rewind(self, captured: Any) -> None:
        """The world is as it will be. It gets None if nothing was captured, as from a save."""

    def objects(self) -> Mapping[str, object]:
        """The game's objects that it holds, by their owners. A restore rewinds them in place."""
        return {}

    def after_set_up(self, captured: Any) -> Any:
        """What `rewind` is to get if a set-up has run since, and is not to run again."""
        return captured

    def to_save(self) -> Any:
        """What a save is to keep of it, or None. It may hold all that an object field may."""
        return None

    def from_save(self, state: Any) -> dict[int, Any] | None:
        """Take what `to_save` gave. It comes after `rewind(None)`, once the app has started.

        It may return objects of its own, by the ids of loaded ones that they are to replace.
        """
        return None

    def runners(self) -> Iterable[tuple[str, SystemRunner]]:
        """The systems that it has bound, each with a name that is the same in every run."""
        return ()

    def services(self) -> Iterable[tuple[str, object]]:
        """The objects that the program has given it, by such names."""
        return ()


def check_can_end_epoch(world: World, action: str) -> None:
    world._check_structure(action)
    if world._observers._depth > world._triggers:
        raise AccessError(
            f"An observer cannot {action} the world while a component is being added, removed or "
            "loaded, even with a command. Send an event, and do it in a system that reads it."
        )
    runner: Any = running_system()
    if world._triggers and runner is not None and runner.system.role == "observer":
        raise AccessError(
            f"An observer cannot {action} the world while it runs. Let it take Commands, and do "
            "that in a function that it passes to commands.run."
        )
