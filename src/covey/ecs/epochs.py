"""Rewindable, by which state outside the tables follows a restored snapshot or a loaded save."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from covey.ecs._core import new_epoch as new_epoch
from covey.ecs._core import running_system
from covey.ecs.errors import AccessError
from covey.ecs.extensions import WorldExtension
from covey.ecs.system import SystemRunner

if TYPE_CHECKING:
    from covey.ecs.world import World


class Rewindable(WorldExtension):
    """A world extension that takes part in snapshots and saves.

    `world.snapshot()` calls `capture`, and `world.restore()` gives the result to `rewind`. A save
    keeps what `to_save` returns under the name of the class, and a load gives that to `from_save`.
    """

    is_saved_by_type = False
    """`to_save` gives a list with an item per class, and `from_save` takes any of the items."""
    is_loaded_last = False
    """`from_save` needs the systems to have their state."""

    def capture(self) -> Any:
        """Return a copy of the state for a snapshot, which may be restored many times."""
        return None

    def foresee(self, captured: Any, errors: list[Exception]) -> None:
        """Look at what `rewind` is about to get. This is called before any `end_epoch`."""

    def end_epoch(self, errors: list[Exception]) -> None:
        """Wind up before a restore or a load, while the world is still as it was.

        A game's callbacks may be called from here. Append their exceptions to `errors`.
        """

    def rewind(self, captured: Any) -> None:
        """Go back to what `capture` returned, once the world's own contents have been replaced.

        `captured` is None after a load, and for a snapshot that is older than the extension.
        """

    def objects(self) -> Mapping[str, object]:
        """Return objects that a restore is to rewind in place, by names for error messages."""
        return {}

    def _objects_at(self, captured: Any) -> Mapping[str, object]:
        """Return `objects()`, for which an extension may reuse what `capture` has just found."""
        return self.objects()

    def after_set_up(self, captured: Any) -> Any:
        """Return what `rewind` is to get if Startup has run since, and is not to run again."""
        return captured

    def to_save(self) -> Any:
        """Return what a save is to keep, or None. It may hold all that an object field may."""
        return None

    def from_save(self, state: Any) -> dict[int, Any] | None:
        """Take what `to_save` gave. It comes after `rewind(None)`, once the app has started.

        It may return objects of its own, by the ids of loaded ones that they are to replace.
        """
        return None

    def runners(self) -> Iterable[tuple[str, SystemRunner]]:
        """Return the systems that the extension runs, by names that are the same in every run."""
        return ()

    def services(self) -> Iterable[tuple[str, object]]:
        """Return objects that a save is to refer to by name, since each run makes them anew."""
        return ()


def check_hooks(extension: WorldExtension) -> None:
    """Raise for a hook that would never be called, or that an attribute hides."""
    kind, is_rewindable = type(extension), isinstance(extension, Rewindable)
    for name in ("capture", "rewind", "to_save", "from_save"):
        if not is_rewindable and hasattr(kind, name):
            raise TypeError(f"{kind.__name__}.{name} would never be called. Subclass Rewindable.")
    # Reading its `__dict__` would make CPython slower at each later use of its attributes.
    for name, hook in vars(Rewindable).items() if is_rewindable else ():
        if callable(hook) and not callable(getattr(extension, name)):
            raise TypeError(
                f"The attribute {name!r} of {kind.__name__} hides the method Rewindable.{name}. "
                "Give the attribute another name."
            )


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
