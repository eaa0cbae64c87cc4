"""A coroutine as plain data, and the native coroutine that runs on that data."""

from __future__ import annotations

import builtins
import gc
from collections.abc import Callable, Coroutine
from contextlib import suppress
from types import AsyncGeneratorType, CellType, CodeType, CoroutineType, FunctionType
from typing import Any

from covey.resumable import managers
from covey.resumable.errors import NotResumable
from covey.resumable.pause import PAUSE
from covey.resumable.seeking import IN_EXPRESSION, IN_HANDLER, RAISED
from covey.resumable.syntax import HIDDEN
from covey.resumable.unawaited import excuse
from covey.resumable.variant import AWAITED, BEFORE_START, POSITION, RUN, variant_of


class Routine:
    """The state of a coroutine: its function's code and globals, and a cell for each variable.

    An empty cell is an unbound variable. The cells that `code.co_freevars` names are shared with
    the enclosing function. Those whose names start with `@` hold the position, the iterators and
    context managers in use, and the Routine that this one awaits.
    """

    __slots__ = ("_variant", "cells", "code", "globals")

    def __init__(self, code: CodeType, globals: dict[str, Any], cells: dict[str, CellType]) -> None:
        """Build a routine on these cells, and add those that are missing. Raises NotResumable."""
        self.code = code
        self.globals = globals
        self.cells = cells
        self._variant = variant_of(code)
        if POSITION not in cells:
            cells[POSITION], cells[AWAITED] = CellType(0), CellType(None)
        for name in self._variant.cell_names:
            if name not in cells:
                cells[name] = CellType()

    @staticmethod
    def read(coroutine: Any) -> Routine:
        """Return the state of an unstarted coroutine, which stays as it is. Raises NotResumable."""
        frame, code = coroutine.cr_frame, coroutine.cr_code
        if frame is None or coroutine.cr_suspended or coroutine.cr_running:
            raise NotResumable(f"{code.co_qualname} was started by something other than Covey.")
        values = frame.f_locals
        if RUN in values:
            routine: Routine = values[RUN].routine
            return routine
        cells = {name: CellType(value) for name, value in values.items()}
        if code.co_freevars:
            # A frame shows only the values of its free variables. Its function has their cells.
            function = next(f for f in gc.get_referents(coroutine) if type(f) is FunctionType)
            cells.update(zip(code.co_freevars, function.__closure__ or (), strict=True))
        return Routine(code, frame.f_globals, cells)

    @staticmethod
    def of_call(coroutine: Any) -> Routine | None:
        """Like `read`, but return None for a coroutine that has ended, or has been taken over.

        Once there is a copy, the game may never get to await the original, so that is excused.
        """
        if coroutine.cr_frame is None:
            return None
        routine = Routine.read(coroutine)
        excuse(coroutine)
        return routine

    @staticmethod
    def of(coroutine: Any) -> Routine:
        """Take over an unstarted coroutine, and close it. NotResumable leaves it as it is."""
        routine = Routine.read(coroutine)
        coroutine.close()
        return routine

    @property
    def has_begun(self) -> bool:
        """Whether the routine has left its start."""
        return bool(self.cells[POSITION].cell_contents)

    def obstacle(self, unstorable: Callable[[Any], str | None] = lambda _: None) -> str | None:
        """Return why the routine could not be resumed where it stands now, or None if it could.

        `unstorable` gives the words for the iterator of a loop, if that cannot be stored.
        """
        position = self._variant.positions[self.cells[POSITION].cell_contents]
        reason = position.obstacle
        if any(self._value(name) == RAISED for name in position.exits):
            reason = IN_HANDLER
        if reason is None and position.is_await:
            awaited = self._value(AWAITED)
            if isinstance(awaited, Routine) and awaited.has_begun:
                if inner := awaited.obstacle(unstorable):
                    return inner
            elif awaited is not True:
                reason = awaited if isinstance(awaited, str) else IN_EXPRESSION
        reason = reason or self._unstorable_variable(unstorable)
        return reason and f"{self.code.co_qualname} stands in line {position.line}, {reason}."

    def _unstorable_variable(self, unstorable: Callable[[Any], str | None]) -> str | None:
        for name in self.cells:
            value = self._value(name)
            if type(value) is AsyncGeneratorType:
                return "and uses an async generator. Use a list or an `async def` that returns"
            if name.startswith(f"{HIDDEN}manager") and (what := managers.unstorable(value)):
                return f"inside a `with` of {what}. Use `try` and `finally`, or a class of your own"
            if name.startswith(f"{HIDDEN}iterator") and (what := unstorable(value)):
                return f"in a loop over {what}. Loop over a list of its items"
        return None

    def run(self) -> Coroutine[Any, Any, Any]:
        """Return a native coroutine that runs on the cells. Raises NotResumable at an obstacle.

        If the routine has begun, the first `send(None)` only takes it to where it stood.
        """
        if self.has_begun and (obstacle := self.obstacle()):
            raise NotResumable(obstacle)
        return self._native()

    def resume(self) -> Coroutine[Any, Any, Any]:
        """Return a native coroutine whose next `send(None)` takes the routine's next step.

        It has always been started, so Python does not warn if it is dropped before that step.
        """
        coroutine = self.run() if self.has_begun else self._native(BEFORE_START)
        coroutine.send(None)
        return coroutine

    def _native(self, seek: int | None = None) -> Coroutine[Any, Any, Any]:
        cells, variant = self.cells, self._variant
        seek = cells[POSITION].cell_contents if seek is None else seek
        closure = tuple(map(cells.__getitem__, variant.cell_names))
        function = FunctionType(variant.code, self.globals, None, None, closure)
        coroutine: Coroutine[Any, Any, Any] = function(seek, RoutineRun(self))
        return coroutine

    def _value(self, name: str) -> Any:
        with suppress(ValueError):
            return self.cells[name].cell_contents


class RoutineRun:
    """What a variant's code calls while one native coroutine runs it.

    The cell of what is awaited gets a Routine, True for a pause, or the words for an obstacle.
    """

    __slots__ = ("_awaited", "is_abandoned", "routine")

    # A program may have given the names of built-in objects another meaning.
    iter, next, aiter, anext = builtins.iter, builtins.next, builtins.aiter, builtins.anext
    BaseException, StopAsyncIteration = builtins.BaseException, builtins.StopAsyncIteration
    enter, exit = staticmethod(managers.enter), staticmethod(managers.leave)
    pause = PAUSE

    def __init__(self, routine: Routine) -> None:
        self.routine = routine
        self.is_abandoned = False
        self._awaited = routine.cells[AWAITED]

    def begin(self, awaitable: Any) -> Any:
        """Record what an `await` waits for, and return what Python is to await in its place."""
        if awaitable is PAUSE:
            self._awaited.cell_contents = True
            return awaitable
        if type(awaitable) is not CoroutineType:
            if not hasattr(type(awaitable), "__covey_await__"):
                kind = type(awaitable).__name__
                self._awaited.cell_contents = f"and awaits a {kind}, which is no `async def`"
                return awaitable
            awaitable = awaitable.__covey_await__()
        try:
            child = self._awaited.cell_contents = Routine.of(awaitable)
        except NotResumable as error:
            self._awaited.cell_contents = f"and awaits what cannot be resumed. {error}".rstrip(".")
            return awaitable
        return child._native()

    def reenter(self) -> Any:
        """Return what Python is to await at the position that was sought."""
        awaited = self._awaited.cell_contents
        return PAUSE if awaited is True else awaited._native()


def as_call(name: str, routine: Routine | None) -> Any:
    """Return a coroutine of which `Routine.of_call` gives this. Its cells may be filled later."""
    coroutine: Any = _nothing() if routine is None else routine._native(0)
    coroutine.__name__ = name
    if routine is None:
        coroutine.close()
    else:
        excuse(coroutine)
    return coroutine


async def _nothing() -> None:
    """A call of this stands for any coroutine that has ended."""


def abandon(coroutine: Any) -> None:
    """End a native coroutine without running `finally` or `__exit__`, or changing its cells.

    A coroutine in its chain that no Routine runs is closed in the ordinary way.
    """
    if coroutine.cr_running:
        raise ValueError(f"{coroutine.__qualname__} is running. Abandon it after its step.")
    link = coroutine
    while type(link) is CoroutineType and link.cr_frame is not None:
        if RUN in link.cr_code.co_varnames:
            link.cr_frame.f_locals[RUN].is_abandoned = True
        link = link.cr_await
    coroutine.close()
