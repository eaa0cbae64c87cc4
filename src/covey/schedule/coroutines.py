"""Coroutines that systems start, and that run in step with the game."""

import inspect
import logging
from collections.abc import Callable, Coroutine, Iterable, Iterator
from dataclasses import dataclass
from types import CellType
from typing import Any, Self

from covey.ecs import mistakes
from covey.ecs._core import Argument, Cursor, Runner, running_system
from covey.ecs.access import Claim
from covey.ecs.cloning.cloner import Cloner
from covey.ecs.entity import Entity, EntityLike
from covey.ecs.epochs import Rewindable
from covey.ecs.errors import ScheduleError, blame, raise_first
from covey.ecs.external import external
from covey.ecs.parameters import Parameter
from covey.ecs.world import World
from covey.reflect.functions import CellDescriptor
from covey.resumable import Routine
from covey.resumable.variant import AWAITED
from covey.schedule.coroutine_handle import CoroutineHandle, CoroutineState
from covey.schedule.time import Time

_log = logging.getLogger("covey")


class Driver:
    """Coroutines that resume together."""

    def __init__(self) -> None:
        self.handles: dict[Coroutine[Any, Any, Any], CoroutineHandle] = {}  # the oldest first

    def __covey_clone__(self, cloner: Cloner) -> "Driver":
        twin = cloner.pair(self, Driver())
        handles = cloner.parts(list(self.handles.values()))
        cloner.last(lambda: twin.handles.update({each._coroutine: each for each in handles}))
        return twin

    def resume(self, errors: list[Exception]) -> None:
        """Cancel what is to be cancelled, and then step the others, newest first."""
        handles = list(reversed(self.handles.values()))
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
        for handle in handles:
            if handle.done:
                handle._owner._forget(handle)


def _tried(handle: CoroutineHandle, action: Callable[[], Any], errors: list[Exception]) -> Any:
    """One coroutine's exception does not keep the others from running."""
    try:
        return action()
    except Exception as error:
        blame(error, handle._owner._cursor.name)
        errors.append(error)
        return None


class AllCoroutines(Rewindable):
    """The coroutines of one world."""

    def __init__(self) -> None:
        self.adopted = Driver()
        """Those whose systems do not run in every frame. They resume as Update begins."""
        self.drivers = {self.adopted: None}
        self.cancelled: list[CoroutineHandle] = []
        """Those whose `finally` blocks are waiting for the schedule to end."""
        self.is_closed = False
        self._restorer: tuple[CoroutineHandle, dict[int, tuple[CellType, Any]]] | None = None
        """The coroutine that is calling `restore`, with the values of its own variables."""

    def resume_adopted(self) -> None:
        handles = list(self.adopted.handles.values())
        errors: list[Exception] = []
        self.adopted.resume(errors)
        _apply_commands(handles, errors)
        raise_first(errors)

    def close_cancelled(self) -> None:
        handles, self.cancelled = self.cancelled, []
        errors: list[Exception] = []
        for handle in handles:
            _tried(handle, handle._close, errors)
        _apply_commands(handles, errors)
        raise_first(errors)

    def running(self) -> list[CoroutineHandle]:
        return [each for driver in self.drivers for each in reversed(driver.handles.values())]

    def cancel(self, handles: list[CoroutineHandle], errors: list[Exception]) -> None:
        for handle in handles:
            _tried(handle, handle.cancel, errors)
            handle._owner._forget(handle)

    def states(self) -> dict[CoroutineHandle, CoroutineState]:
        """Those of all that run, in the order of their starts within each driver."""
        handles = (each for driver in self.drivers for each in driver.handles.values())
        return {each: each._state() for each in handles if not each.done}

    def capture(self) -> dict[CoroutineHandle, CoroutineState]:
        return self.states()

    def objects(self) -> dict[str, object]:
        return self._objects_at(self.states())

    def _objects_at(self, captured: dict[CoroutineHandle, CoroutineState]) -> dict[str, object]:
        found: dict[str, list[object]] = {}
        for each in self.running():
            if not each._is_stepping and (captured.get(each) or each._state()).obstacle is not None:
                continue  # A restore cancels it.
            owner = f"the coroutine {each._coroutine.__name__}"
            found.setdefault(owner, []).extend([each._routine, *each._conditions])
        return {owner: tuple(values) for owner, values in found.items()}

    def mark_as_replaced(self) -> None:
        """A restore or a load is about to end them, so a wait in a `finally` is no mistake."""
        for driver in self.drivers:
            for handle in driver.handles.values():
                handle._is_replaced = True

    def foresee(
        self, captured: dict[CoroutineHandle, CoroutineState] | None, errors: list[Exception]
    ) -> None:
        """Those that go back to an earlier `await` have not ended, so no `finally` runs."""
        self.mark_as_replaced()
        if not captured:
            return
        for handle, state in captured.items():
            if handle._is_stepping and not handle.done:
                handle._owner._forget(handle)
                self._restorer = handle, _variables_of(handle._routine)
            elif state.obstacle is None and not (handle.done or handle._is_stepping):
                handle._abandon()

    def rewind(self, captured: dict[CoroutineHandle, CoroutineState] | None) -> None:
        """The one that calls `restore` goes on from that call."""
        if not captured:
            return
        (restorer, variables), self._restorer = self._restorer or (None, {}), None
        for cell, parts in variables.values():
            CellDescriptor(CellType).fill(cell, parts)
        for handle, state in captured.items():
            if handle is restorer:
                handle._is_replaced = False
                handle._owner._enlist(handle, state.is_latest)
            elif state.obstacle is not None:
                _log.warning(
                    "The coroutine %s has been cancelled by a restore. %s",
                    state.name,
                    state.obstacle,
                )
            elif not handle._is_stepping:
                handle._resume(state)

    def end_epoch(self, errors: list[Exception]) -> None:
        for driver in self.drivers:
            if driver.handles or self.cancelled:
                self._end_all(errors)
                return

    def _end_all(self, errors: list[Exception]) -> None:
        was_closed, self.is_closed = self.is_closed, True  # A `finally` may start another.
        waiting, self.cancelled = self.cancelled, []
        for handle in waiting:
            _tried(handle, handle._close, errors)
        self.cancel(self.running(), errors)
        self.is_closed = was_closed

    def close_all(self) -> None:
        self.is_closed = True
        for driver in self.drivers:
            self.cancelled += reversed(driver.handles.values())
            driver.handles.clear()
        self.close_cancelled()


def routines_in(routine: Routine | None) -> Iterator[Routine]:
    """The routine, the one that it awaits, and so on."""
    while isinstance(routine, Routine):
        yield routine
        routine = routine.cells[AWAITED].cell_contents


def _variables_of(routine: Routine | None) -> dict[int, tuple[CellType, Any]]:
    """The variables that are a coroutine's own, each with its value if it has one."""
    cells = [
        cell
        for each in routines_in(routine)
        for name, cell in each.cells.items()
        if name not in each.code.co_freevars
    ]
    return {id(cell): (cell, CellDescriptor(CellType).split(cell)) for cell in cells}


def _apply_commands(handles: Iterable[CoroutineHandle], errors: list[Exception]) -> None:
    """Outside their systems, coroutines still have those Commands, which no sync point applies."""
    for runner in dict.fromkeys(each._owner._runner for each in handles):
        if runner is not None:
            for error in runner.apply_commands():
                blame(error, runner.cursor.name)
                errors.append(error)


@external
class Coroutines:
    """A system parameter that starts coroutines. They run after the system, with its access."""

    def __init__(self, world: World, cursor: Cursor, driver: Driver) -> None:
        self._world = world
        self._cursor = cursor
        self._driver = driver
        self._everyone = world.extension(AllCoroutines)
        self._runner: Runner | None = None
        self._latest: dict[Entity | None, CoroutineHandle] = {}

    def start(
        self, coroutine: Coroutine[Any, Any, Any], scope: EntityLike | None = None
    ) -> CoroutineHandle:
        """Queue a coroutine. With a `scope`, it is cancelled when that entity is despawned.

        One that is started while the app closes is cancelled before its first step.
        """
        self._check_new(coroutine)
        try:
            self._check_can_run(scope)
        except Exception:
            coroutine.close()  # Or Python would also warn that it was never awaited.
            raise
        handle = CoroutineHandle(self, coroutine, None if scope is None else Entity(scope))
        if self._everyone.is_closed:
            handle._close()
            return handle
        if handle._scope in self._latest:
            self._latest[handle._scope]._is_superseded = True
        self._enlist(handle, is_latest=True)
        return handle

    def _enlist(self, handle: CoroutineHandle, is_latest: bool) -> None:
        self._everyone.drivers[self._driver] = None
        self._driver.handles[handle._coroutine] = handle
        if is_latest:
            self._latest[handle._scope] = handle

    def _check_new(self, coroutine: object) -> None:
        if not inspect.iscoroutine(coroutine):
            advice = (
                "Call it: start(fade(...))."
                if callable(coroutine)
                else "Pass a call of an `async def`."
            )
            raise TypeError(f"{mistakes.shown(coroutine)} is not a coroutine. {advice}")
        is_fresh = inspect.getcoroutinestate(coroutine) == inspect.CORO_CREATED
        if not is_fresh or coroutine in self._driver.handles:
            raise ScheduleError(
                f"{coroutine.__name__} has been started already. Call the function again."
            )

    def _check_can_run(self, scope: EntityLike | None) -> None:
        if self._world._scheduler is None:
            raise ScheduleError("This world has no App, so no frame would resume a coroutine.")
        if scope is not None:
            self._world.is_alive(scope)  # This refuses what is no id.

    def _end(self, handle: CoroutineHandle) -> None:
        if self._world._is_shared and running_system() is not self._runner:
            # Its `finally` needs its own system's access, and other threads may be at work.
            self._everyone.cancelled.append(handle)
        else:
            handle._close()

    def _forget(self, handle: CoroutineHandle) -> None:
        self._driver.handles.pop(handle._coroutine, None)
        if self._latest.get(handle._scope) is handle:
            del self._latest[handle._scope]


@dataclass
class CoroutinesParameter(Parameter):
    is_adopted: bool = False

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        return cls() if annotation is Coroutines else None

    def bind(self, world: World, cursor: Cursor) -> Argument:
        everyone = world.extension(AllCoroutines)
        driver = everyone.adopted
        if not self.is_adopted:
            driver = Driver()
            everyone.drivers[driver] = None
        return Argument(Coroutines(world, cursor, driver))

    def take_over(self, earlier: Parameter, argument: Argument, world: World) -> bool:
        if self == earlier:
            argument.value._runner = None
            argument.value._everyone.drivers[argument.value._driver] = None
        return self == earlier

    def claims(self) -> Iterator[Claim]:
        yield Claim("resource", Time, False)

    def around(self, call: Callable[..., Any], argument: Argument) -> Callable[..., Any]:
        owner: Coroutines = argument.value

        def call_and_resume(*values: Any) -> Any:
            if owner._runner is None:
                owner._runner = running_system()
            result = call(*values)
            if owner._driver.handles and not self.is_adopted:
                errors: list[Exception] = []
                owner._driver.resume(errors)
                raise_first(errors)
            return result

        return call_and_resume

    def for_one_off(self) -> Parameter:
        return CoroutinesParameter(is_adopted=True)

    def for_condition(self) -> None:
        return None
