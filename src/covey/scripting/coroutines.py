"""The coroutines of a world's scripts."""

from covey.ecs._core import Cursor
from covey.ecs.entity import Entity
from covey.ecs.world import World
from covey.schedule.coroutine_handle import CoroutineHandle
from covey.schedule.coroutines import AllCoroutines, Coroutines, Driver
from covey.schedule.time import Time
from covey.scripting.reports import named


class ScriptCoroutines:
    """The coroutines of all scripts, which resume together once per frame."""

    def __init__(self, world: World) -> None:
        self.driver = Driver()
        self._world = world
        self._ahead: dict[CoroutineHandle, int] = {}  # with the frame of their first step
        world.extension(AllCoroutines).drivers[self.driver] = None

    def step_ahead(self, handle: CoroutineHandle) -> None:
        """Take its first step now. That is its step for this frame."""
        if not handle.done:
            handle._step()
            self._ahead[handle] = self._world.resource(Time).frame

    def resume(self, errors: list[Exception]) -> None:
        due = self.driver
        if self._ahead:
            ahead, self._ahead, due = self._ahead, {}, Driver()
            frame = self._world.resource(Time).frame
            handles = self.driver.handles.items()
            due.handles = {key: each for key, each in handles if ahead.get(each) != frame}
        due.resume(errors)


class OwnCoroutines(Coroutines):
    """The coroutines of one script on one entity."""

    def __init__(self, world: World, everyone: ScriptCoroutines, cls: type, entity: int) -> None:
        super().__init__(world, Cursor(world, named(cls.__name__, [entity])), everyone.driver)
        self.cls, self.entity = cls, Entity(entity)
        self._handles: dict[CoroutineHandle, None] = {}

    def cancel(self, errors: list[Exception]) -> None:
        self._everyone.cancel([each for each in reversed(self._handles) if not each.done], errors)

    def _enlist(self, handle: CoroutineHandle, is_latest: bool) -> None:
        super()._enlist(handle, is_latest)
        self._handles = {each: None for each in (*self._handles, handle) if not each.done}
