"""Who wrote this?"""

from typing import Any, overload

from covey import App, Component, Entity, World, external
from covey.diagnostics.following import Log
from covey.diagnostics.readings import WatchedRecord
from covey.diagnostics.write import Write
from covey.diagnostics.write_tracer import WriteTracer
from covey.plugin import EntityLike, resource_slot
from covey.tooling.world import mistakes


@external
class WriteLog(Log):
    """A log of the writes to an entity's component, or to a resource, in the last `frames`."""

    @overload
    def __init__(self, app: App, resource: type, /, *, frames: int = 120) -> None: ...
    @overload
    def __init__(
        self, app: App, entity: EntityLike, component: type[Component], /, *, frames: int = 120
    ) -> None: ...
    def __init__(self, app: App, subject: Any, kind: Any = None, /, *, frames: int = 120) -> None:
        self._follower: WriteTracer = WriteTracer("WriteLog", app, frames)
        self._follower.watch(_checked_subject(app.world, subject, kind))

    @property
    def writes(self) -> list[Write]:
        """The logged writes, in the order in which they happened."""
        tracer = self._follower
        if tracer.is_attached and not tracer.app._root()._is_updating:
            tracer.between_frames()
        return list(tracer.writes)

    def __str__(self) -> str:
        return "\n".join(map(str, self.writes)) or "Nothing has written it."


def _checked_subject(world: World, subject: Any, kind: Any) -> WatchedRecord:
    world._check_idle()
    if kind is None:
        if isinstance(subject, Entity | int) or (
            isinstance(subject, type) and issubclass(subject, Component)
        ):
            raise TypeError("To watch a component, write WriteLog(app, entity, Component).")
        return WatchedRecord(world, None, resource_slot(world, subject).kind)
    if not (isinstance(kind, type) and issubclass(kind, Component)):
        advice = "For a resource, write WriteLog(app, Resource)."
        raise mistakes.wrong_type("WriteLog", "the class of a component", kind, advice)
    world.is_alive(subject)  # It refuses what is no entity.
    return WatchedRecord(world, Entity(subject), kind)
