"""What a save has for a Rewindable that the world lacks."""

from typing import Any

from covey.ecs.epochs import Rewindable
from covey.ecs.extensions import WorldExtension


class UnclaimedState(Rewindable):
    """Keeps such state for the next save, and hands it over if its extension is added."""

    def __init__(self) -> None:
        self.by_name: dict[str, Any] = {}

    def capture(self) -> dict[str, Any]:
        return dict(self.by_name)

    def rewind(self, captured: dict[str, Any] | None) -> None:
        self.by_name = dict(captured or {})

    def _after_adding(self, added: WorldExtension) -> None:
        if isinstance(added, Rewindable) and type(added).__name__ in self.by_name:
            added.from_save(self.by_name.pop(type(added).__name__))
