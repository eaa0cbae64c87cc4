"""What the layers above a world attach to it: extensions, and the scheduler of its app."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Protocol, Self

from covey.ecs.system import SystemFunction

if TYPE_CHECKING:
    from covey.ecs.world import World


class WorldExtension:
    """An object that a plugin keeps with a world, which has at most one of each class.

    Unlike a resource, it is no part of the game's state: a checksum passes it over, and so do
    snapshots and saves unless it is a `Rewindable`. A clone of the app gets a copy of it.
    """

    @classmethod
    def from_world(cls, world: World) -> Self:
        """Make the extension, when `world.extension(cls)` finds none."""
        return cls()

    def after_reload(self, replaced: Mapping[type, type]) -> None:
        """Catch up with reloaded code. `replaced` has the new class for each one that changed."""

    def _after_adding(self, added: WorldExtension) -> None:
        """Look at an extension that has just been added to the world."""

    def _after_load(self, payload: Any, ids: Any) -> None:
        """Look at the Payload of a scene or a save that has been placed, and at its IdMap."""


class Scheduler(Protocol):
    """What a world asks of the app that runs it."""

    def run_by_label(self, label: Any) -> None: ...

    def systems(self) -> Iterable[SystemFunction]: ...
