"""Who wrote this?"""

from typing import Any, overload

from covey import App, Component, Entity, World, external
from covey.diagnostics.following import Log
from covey.diagnostics.readings import Subject
from covey.diagnostics.witness import Witness
from covey.diagnostics.write import Write
from covey.ecs import mistakes
from covey.plugin import EntityLike, resource_slot


@external
class WriteLog(Log):
    """Watches a component of an entity, or a resource, from now on. It keeps the last `frames`."""

    @overload
    def __init__(self, app: App, resource: type, /, *, frames: int = 120) -> None: ...
    @overload
    def __init__(
        self, app: App, entity: EntityLike, component: type[Component], /, *, frames: int = 120
    ) -> None: ...
    def __init__(self, app: App, subject: Any, kind: Any = None, /, *, frames: int = 120) -> None:
        self._follower: Witness = Witness("WriteLog", app, frames)
        self._follower.watch(_checked_subject(app.world, subject, kind))

    @property
    def writes(self) -> list[Write]:
        """In the order in which they happened."""
        witness = self._follower
        if witness.is_attached and not witness.app._root()._is_updating:
            witness.between_frames()
        return list(witness.writes)

    def __str__(self) -> str:
        return "\n".join(map(str, self.writes)) or "Nothing has written it."


def _checked_subject(world: World, subject: Any, kind: Any) -> Subject:
    world._check_idle()
    if kind is None:
        if isinstance(subject, Entity | int) or (
            isinstance(subject, type) and issubclass(subject, Component)
        ):
            raise TypeError("To watch a component, write WriteLog(app, entity, Component).")
        return Subject(world, None, resource_slot(world, subject).kind)
    if not (isinstance(kind, type) and issubclass(kind, Component)):
        advice = "For a resource, write WriteLog(app, Resource)."
        raise mistakes.wrong_type("WriteLog", "the class of a component", kind, advice)
    world.is_alive(subject)  # It refuses what is no entity.
    return Subject(world, Entity(subject), kind)
