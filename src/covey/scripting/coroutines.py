"""The coroutines of a world's scripts."""

from collections.abc import Coroutine
from typing import Any

from covey.ecs._core import Cursor
from covey.ecs.entity import Entity
from covey.ecs.world import World
from covey.schedule.coroutine_handle import CoroutineHandle
from covey.schedule.coroutines import AllCoroutines, Coroutines, Driver
from covey.schedule.time import Time


class ScriptCoroutines:
    """They resume together, once per frame."""

    def __init__(self, world: World) -> None:
        self.driver = Driver()
        self._world = world
        self._ahead: dict[CoroutineHandle, int] = {}  # with the frame of their first step
        world._extension(AllCoroutines).drivers[self.driver] = None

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


class OwnCoroutines:
    """Those of one script on one entity."""

    def __init__(self, world: World, everyone: ScriptCoroutines, name: str, entity: int) -> None:
        self._world = world
        self._entity = Entity(entity)
        self._starter = Coroutines(world, Cursor(world, name), everyone.driver)
        self._handles: list[CoroutineHandle] = []

    def start(self, coroutine: Coroutine[Any, Any, Any]) -> CoroutineHandle:
        handle = self._starter.start(coroutine, self._entity)
        self._handles = [*(each for each in self._handles if not each.done), handle]
        return handle

    def cancel(self, errors: list[Exception]) -> None:
        self._world._extension(AllCoroutines).cancel(self._handles[::-1], errors)
