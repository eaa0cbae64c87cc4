"""One coroutine: stepping it, and cancelling it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Coroutine, Generator
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from covey.ecs import mistakes
from covey.ecs._core import running_system
from covey.ecs.cloning.cloner import Cloner
from covey.ecs.entity import Entity
from covey.ecs.errors import AccessError, ScheduleError
from covey.ecs.external import external
from covey.ecs.records import Component
from covey.ecs.subscription import stepping
from covey.reflect.descriptor import External
from covey.reflect.iterators import unstorable_source
from covey.resumable import PAUSE, NotResumable, Routine, abandon
from covey.schedule.time import Time

if TYPE_CHECKING:
    from covey.schedule.coroutines import Coroutines


class CoroutineState(NamedTuple):
    """The state of a running coroutine. The routine's variables are not copied."""

    owner: Coroutines
    name: str
    routine: Routine | None
    obstacle: str | None
    """Why it cannot go on from where it stands, if it cannot."""
    scope: Entity | None
    conditions: tuple[Callable[[], object], ...]
    required: tuple[type[Component], ...]
    ends_if_superseded: bool
    is_superseded: bool
    is_latest: bool


@external
class CoroutineHandle:
    """The handle of a coroutine, which `Coroutines.start` returns.

    Awaiting it waits for its end, and gives its result; or None, if it raised or was cancelled.
    """

    def __init__(
        self, owner: Coroutines, coroutine: Coroutine[Any, Any, Any], scope: Entity | None
    ) -> None:
        self._owner = owner
        self._coroutine: Any = coroutine
        self._routine: Routine | None = None
        """The state on which the coroutine runs, until it ends."""
        self._why_not_resumable: str | None = None
        try:
            self._routine = Routine.of(coroutine)
        except NotResumable as error:
            self._why_not_resumable = str(error)
        else:
            self._coroutine = self._routine.resume()
            # A decorator may have given the function another name than its code has.
            self._coroutine.__name__ = coroutine.__name__  # type: ignore[attr-defined]
        self._scope = scope
        self._conditions: list[Callable[[], object]] = []
        self._required: tuple[type[Component], ...] = ()
        self._ends_if_superseded = False
        self._is_superseded = False
        self._is_stepping = False
        self._is_closing = False
        self._is_replaced = False
        """A restore or a load is what ends it, and not the game."""
        self._done = False
        self._result: Any = None

    @property
    def done(self) -> bool:
        """Whether the coroutine has returned, raised or been cancelled."""
        return self._done

    def cancel(self) -> None:
        """End the coroutine, which runs its `finally` blocks.

        If the coroutine cancels itself, it ends at its next `await`.
        """
        if not self._done:
            self._done = True
            if not self._is_stepping:
                self._owner._end(self)

    def cancel_if(self, predicate: Callable[[], object]) -> Self:
        """Cancel the coroutine once `predicate()` is true, as checked before coroutines resume."""
        if not callable(predicate):
            raise mistakes.wrong_type("cancel_if", "a function", predicate, "Write lambda: ...")
        self._conditions.append(predicate)
        return self

    def cancel_if_missing(self, component: type[Component]) -> Self:
        """Cancel the coroutine once the entity that is its scope lacks this component."""
        world, scope = self._owner._world, self._scope
        if scope is None:
            raise ScheduleError("cancel_if_missing needs an entity. Start it with scope=entity.")
        # This refuses what is no component while the caller's line is at hand.
        world.has(scope, component)
        self._required += (component,)
        return self

    def cancel_if_superseded(self) -> Self:
        """Cancel the coroutine once its system starts another with the same scope."""
        self._ends_if_superseded = True
        return self

    def __await__(self) -> Generator[Any, None, Any]:
        return self.__covey_await__().__await__()

    async def __covey_await__(self) -> Any:
        if self._is_stepping and not self._done:
            raise ScheduleError("A coroutine awaited its own handle, and so would never end.")
        while not self._done:
            await next_run()
        return self._result

    def __repr__(self) -> str:
        name = getattr(vars(self).get("_coroutine"), "__name__", "")
        return f"<coroutine {name}: {'done' if self._done else 'running'}>"

    def __covey_clone__(self, cloner: Cloner) -> Self:
        """The twin gets a coroutine of its own, which stands at the same `await`."""
        coroutine = vars(self).get("_coroutine")
        if self._done or coroutine is None or coroutine.cr_frame is None:
            return cloner.by_attributes(self, _coroutine=coroutine)
        if (obstacle := self._state().obstacle) is not None:
            raise AccessError(
                f"deepcopy cannot clone the coroutine {coroutine.__name__}. {obstacle}"
            )

        def resume() -> None:
            assert twin._routine is not None
            twin._coroutine = twin._routine.resume()
            twin._coroutine.__name__ = coroutine.__name__

        cloner.last(resume)  # It must come before that of the Driver, which the handle reaches.
        twin = cloner.by_attributes(self, _coroutine=None)
        return twin

    @classmethod
    def _ended(cls, result: Any = None) -> Self:
        """A handle with no coroutine, which `_resume` can give one."""
        handle = cls.__new__(cls)
        handle._done, handle._result, handle._routine = True, result, None
        handle._is_stepping = handle._is_closing = handle._is_replaced = False
        return handle

    def _state(self) -> CoroutineState:
        routine, owner = self._routine, self._owner
        obstacle = self._why_not_resumable
        if routine is not None and routine.has_begun:
            obstacle = routine.obstacle(unstorable_source)
        return CoroutineState(
            owner,
            self._coroutine.__name__,
            routine,
            obstacle,
            self._scope,
            tuple(self._conditions),
            self._required,
            self._ends_if_superseded,
            self._is_superseded,
            owner._latest.get(self._scope) is self,
        )

    def _resume(self, state: CoroutineState) -> None:
        """Go on from where the routine's variables say. Any coroutine that it had must be over."""
        assert state.routine is not None
        self._coroutine = state.routine.resume()
        self._coroutine.__name__ = state.name
        self._owner, self._routine, self._scope = state.owner, state.routine, state.scope
        self._conditions, self._required = list(state.conditions), state.required
        self._ends_if_superseded = state.ends_if_superseded
        self._is_superseded = state.is_superseded
        self._why_not_resumable, self._result = None, None
        self._done = self._is_closing = self._is_replaced = False
        state.owner._enlist(self, state.is_latest)

    def _abandon(self) -> None:
        """Drop its coroutine, and run no `finally` block."""
        self._owner._forget(self)
        self._done = True
        abandon(self._coroutine)

    def _is_to_be_cancelled(self) -> bool:
        if self._ends_if_superseded and self._is_superseded:
            return True
        if (scope := self._scope) is not None:
            world = self._owner._world
            if world._has_ended(scope):
                return True
            for component in self._required:
                if world.is_alive(scope) and not world.has(scope, component):
                    return True
        return any(condition() for condition in self._conditions)

    def _as_current(self, action: Callable[..., Any], *arguments: Any) -> Any:
        outer = getattr(stepping, "handle", None)
        stepping.handle, self._is_stepping = self, True
        try:
            return action(*arguments)
        finally:
            stepping.handle, self._is_stepping = outer, False

    def _close(self) -> None:
        self._done = self._is_closing = True
        self._routine = None
        self._as_current(self._coroutine.close)

    def _step(self) -> None:
        """A faulty `await` raises where it stands. A second one in a row ends the coroutine."""
        loops = self._open_loops()
        try:
            problem = self._problem(self._as_current(self._coroutine.send, None), loops)
            if problem is not None:
                problem = self._problem(self._as_current(self._coroutine.throw, problem), loops)
        except StopIteration as stop:
            self._done, self._result, self._routine = True, stop.value, None
            return
        except BaseException as error:
            self._done, self._routine = True, None
            if isinstance(error, RuntimeError) and "no running event loop" in str(error):
                error.add_note(
                    "Covey's coroutines run without asyncio. Await wait_seconds instead."
                )
            raise
        if self._done or problem is not None:
            self._close()
        if problem is not None:
            raise problem

    def _problem(self, awaited: object, loops_before: int) -> Exception | None:
        if self._done:
            return None
        if awaited is not PAUSE:
            return ScheduleError(
                "A coroutine awaited something that is not Covey's, such as asyncio.sleep. "
                "Await wait_seconds, wait_frames, wait_until, or another coroutine."
            )
        if self._open_loops() > loops_before:
            return AccessError(
                "A coroutine awaited inside a loop over a query, whose rows move between frames. "
                "Loop over list(query)."
            )
        return None

    def _open_loops(self) -> int:
        """A number that rises when this coroutine opens a loop, whatever other threads do."""
        world, own, runner = self._owner._world, self._owner._cursor, running_system()
        count = own.open_loops + (0 if runner is None else runner.cursor.open_loops)
        if not world._is_shared:  # Then any loop is this thread's, also one with no cursor.
            try:
                world._check_structure("await")
            except AccessError:
                return count + 1
        return count


class CoroutineHandleDescriptor(External):
    """Keeps a CoroutineHandle as it is in a snapshot, since `AllCoroutines` rewinds it."""

    cls = CoroutineHandle
    is_outside = False

    @classmethod
    def describes(cls, kind: type) -> bool:
        return kind is CoroutineHandle


def current_coroutine() -> CoroutineHandle:
    """Return the handle of the coroutine that is running."""
    handle: CoroutineHandle | None = getattr(stepping, "handle", None)
    if handle is None:
        raise ScheduleError("No coroutine of Covey's is running. Start one with Coroutines.start.")
    return handle


def game_time() -> Time:
    """Return the Time of the world in which the current coroutine runs."""
    return current_coroutine()._owner._world.resource(Time)


def next_run() -> Awaitable[None]:
    """Return what a coroutine awaits in order to go on in the next run of its system."""
    if (handle := current_coroutine())._is_closing:
        if handle._is_replaced:
            raise GeneratorExit  # This ends one `finally` block, and those around it still run.
        raise ScheduleError(
            "A coroutine awaited while it was being cancelled, and it will never resume. "
            "Keep `await` out of `finally` blocks, or start another coroutine there."
        )
    return PAUSE
