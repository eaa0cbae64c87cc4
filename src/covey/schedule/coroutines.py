"""Coroutines that systems start, and that run in step with the game."""

import inspect
import itertools
import threading
import types
from collections.abc import Callable, Coroutine, Generator, Iterator
from dataclasses import dataclass
from typing import Any, Self

from covey.ecs import mistakes
from covey.ecs._core import Argument, Cursor, Runner, running_system
from covey.ecs.access import Claim
from covey.ecs.entity import Entity, EntityLike
from covey.ecs.errors import AccessError, ScheduleError, blame, raise_first
from covey.ecs.parameters import Parameter
from covey.ecs.records import Component
from covey.ecs.world import World
from covey.schedule.time import Time

_NEXT_RUN = object()
_stepping = threading.local()


class CoroutineHandle:
    """A coroutine that was started. Awaiting it waits for its end, and gives its result."""

    def __init__(
        self, owner: "Coroutines", coroutine: Coroutine[Any, Any, Any], scope: Entity | None
    ) -> None:
        self._owner = owner
        self._coroutine = coroutine
        self._scope = scope
        self._conditions: list[Callable[[], object]] = []
        self._is_superseded = False
        self._is_stepping = False
        self._done = False
        self._result: Any = None

    @property
    def done(self) -> bool:
        """Whether it has returned, raised or been cancelled."""
        return self._done

    def cancel(self) -> None:
        """End it, which runs its `finally` blocks. From inside, it ends at its next `await`."""
        if self._done:
            return
        self._done = True
        runner = running_system()
        is_owner = runner is not None and runner.cursor is self._owner._cursor
        if self._owner._world._is_shared and not is_owner and not self._is_stepping:
            # Its `finally` needs its own system's access, and other threads may be at work.
            self._owner._world._extension(AllCoroutines).cancelled.append(self)
        elif not self._is_stepping:
            self._close()

    def cancel_if(self, predicate: Callable[[], object]) -> Self:
        """Cancel it when `predicate()` is true, which is asked before coroutines resume."""
        if not callable(predicate):
            raise mistakes.wrong_type("cancel_if", "a function", predicate, "Write lambda: ...")
        self._conditions.append(predicate)
        return self

    def cancel_if_missing(self, component: type[Component]) -> Self:
        """Cancel it when the entity that is its scope lacks this component."""
        world, scope = self._owner._world, self._scope
        if scope is None:
            raise ScheduleError("cancel_if_missing needs an entity. Start it with scope=entity.")
        world.has(
            scope, component
        )  # Refuses what is no component, while the caller's line is at hand.
        return self.cancel_if(lambda: world.is_alive(scope) and not world.has(scope, component))

    def cancel_if_superseded(self) -> Self:
        """Cancel it when its system starts another coroutine with the same scope."""
        return self.cancel_if(lambda: self._is_superseded)

    def __await__(self) -> Generator[Any, None, Any]:
        while not self._done:
            yield _NEXT_RUN
        return self._result

    def __repr__(self) -> str:
        return f"<coroutine {getattr(self._coroutine, '__name__', '')}: {'done' if self._done else 'running'}>"

    def _is_to_be_cancelled(self) -> bool:
        if self._scope is not None and self._owner._world._has_ended(self._scope):
            return True
        return any(condition() for condition in self._conditions)

    def _as_current(self, action: Callable[[], Any]) -> Any:
        outer = getattr(_stepping, "handle", None)
        _stepping.handle, self._is_stepping = self, True
        try:
            return action()
        finally:
            _stepping.handle, self._is_stepping = outer, False

    def _close(self) -> None:
        self._done = True
        self._as_current(self._coroutine.close)

    def _step(self) -> None:
        cursors = {self._owner._cursor, *([runner.cursor] if (runner := running_system()) else [])}
        loops = sum(cursor.open_loops for cursor in cursors)
        try:
            awaited = self._as_current(lambda: self._coroutine.send(None))
            while not self._done and (
                problem := _problem(awaited, sum(c.open_loops for c in cursors) > loops)
            ):
                awaited = self._as_current(lambda: self._coroutine.throw(problem))
        except StopIteration as stop:
            self._done, self._result = True, stop.value
        except BaseException:
            self._done = True
            raise
        else:
            if self._done:
                self._close()


def _problem(awaited: object, is_in_loop: bool) -> Exception | None:
    if awaited is not _NEXT_RUN:
        return ScheduleError(
            "A coroutine awaited something that is not Covey's, such as asyncio.sleep. "
            "Await wait_seconds, wait_frames, wait_until, or another coroutine."
        )
    if is_in_loop:
        return AccessError(
            "A coroutine awaited inside a loop over a query, whose rows move between frames. "
            "Loop over list(query)."
        )
    return None


class Driver:
    """Coroutines that resume together."""

    def __init__(self) -> None:
        self.handles: list[CoroutineHandle] = []

    def resume(self) -> None:
        """Cancel what is to be cancelled, and then step the others, newest first."""
        errors: list[Exception] = []
        handles = self.handles[::-1]
        doomed = [
            each
            for each in handles
            if not each.done and _tried(each, each._is_to_be_cancelled, errors) is not False
        ]
        for handle in doomed:
            _tried(handle, handle._close, errors)
        for handle in handles:
            if not handle.done:
                _tried(handle, handle._step, errors)
        for handle in (each for each in self.handles if each.done):
            handle._owner._forget(handle)
        self.handles = [each for each in self.handles if not each.done]
        raise_first(errors)


def _tried(handle: CoroutineHandle, action: Callable[[], Any], errors: list[Exception]) -> Any:
    """One coroutine's exception does not keep the others from running."""
    try:
        return action()
    except Exception as error:
        blame(error, handle._owner._cursor.name)
        errors.append(error)
        return None


class AllCoroutines:
    """The coroutines of one world."""

    def __init__(self) -> None:
        self.adopted = Driver()
        """Those whose systems do not run in every frame. They resume as Update begins."""
        self.drivers = [self.adopted]
        self.cancelled: list[CoroutineHandle] = []
        """Those whose `finally` blocks are waiting for the schedule to end."""

    def resume_adopted(self) -> None:
        self._outside_their_systems(self.adopted.handles, self.adopted.resume)

    def close(self, handles: list[CoroutineHandle]) -> None:
        def close_all() -> None:
            errors: list[Exception] = []
            for handle in handles:
                _tried(handle, handle._close, errors)
            raise_first(errors)

        self._outside_their_systems(handles, close_all)

    def close_cancelled(self) -> None:
        handles, self.cancelled = self.cancelled, []
        self.close(handles)

    def close_all(self) -> None:
        self.close([each for driver in self.drivers for each in reversed(driver.handles)])

    @staticmethod
    def _outside_their_systems(handles: list[CoroutineHandle], action: Callable[[], None]) -> None:
        """They still have their systems' Commands, which no sync point would apply."""
        runners = dict.fromkeys(each._owner._runner for each in handles)
        errors: list[Exception] = []
        try:
            action()
        except Exception as error:
            errors.append(error)
        errors += itertools.chain(*(each.apply_commands() for each in runners if each is not None))
        raise_first(errors)


class Coroutines:
    """Starts coroutines for one system. They run right after its body, under its access."""

    def __init__(self, world: World, cursor: Cursor, driver: Driver) -> None:
        self._world = world
        self._cursor = cursor
        self._driver = driver
        self._runner: Runner | None = None
        self._latest: dict[Entity | None, CoroutineHandle] = {}

    def start(
        self, coroutine: Coroutine[Any, Any, Any], scope: EntityLike | None = None
    ) -> CoroutineHandle:
        """Queue a coroutine. With a `scope`, it is cancelled when that entity is despawned."""
        if not inspect.iscoroutine(coroutine):
            advice = (
                "Call it: start(fade(...))."
                if callable(coroutine)
                else "Pass a call of an `async def`."
            )
            raise TypeError(f"{mistakes.shown(coroutine)} is not a coroutine. {advice}")
        if inspect.getcoroutinestate(coroutine) != inspect.CORO_CREATED:
            raise ScheduleError(
                f"{coroutine.__name__} has been started already. Call the function again."
            )
        if scope is not None:
            self._world.is_alive(scope)
        runner = running_system()
        if runner is not None and runner.cursor is self._cursor:
            self._runner = runner
        handle = CoroutineHandle(self, coroutine, None if scope is None else Entity(scope))
        if handle._scope in self._latest:
            self._latest[handle._scope]._is_superseded = True
        self._latest[handle._scope] = handle
        self._driver.handles.append(handle)
        return handle

    def _forget(self, handle: CoroutineHandle) -> None:
        if self._latest.get(handle._scope) is handle:
            del self._latest[handle._scope]


def current_coroutine() -> CoroutineHandle:
    """The handle of the coroutine that is running."""
    handle: CoroutineHandle | None = getattr(_stepping, "handle", None)
    if handle is None:
        raise ScheduleError("No coroutine of Covey's is running. Start one with Coroutines.start.")
    return handle


def game_time() -> Time:
    return current_coroutine()._owner._world.resource(Time)


@types.coroutine
def next_run() -> Generator[Any, None, None]:
    yield _NEXT_RUN


@dataclass
class CoroutinesParameter(Parameter):
    is_adopted: bool = False

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        return cls() if annotation is Coroutines else None

    def bind(self, world: World, cursor: Cursor) -> Argument:
        everyone = world._extension(AllCoroutines)
        if not self.is_adopted:
            everyone.drivers.append(Driver())
        return Argument(
            Coroutines(world, cursor, everyone.adopted if self.is_adopted else everyone.drivers[-1])
        )

    def claims(self) -> Iterator[Claim]:
        yield Claim("resource", Time, False)

    def around(self, call: Callable[..., Any], argument: Argument) -> Callable[..., Any]:
        driver: Driver = argument.value._driver

        def call_and_resume(*values: Any) -> Any:
            result = call(*values)
            if driver.handles:
                driver.resume()
            return result

        return call if self.is_adopted else call_and_resume

    def for_one_off(self) -> Parameter:
        return CoroutinesParameter(is_adopted=True)

    def for_condition(self) -> None:
        return None
