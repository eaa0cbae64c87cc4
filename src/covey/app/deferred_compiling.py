"""Starting a game at once, and compiling its systems between its first frames.

The compiler reads the game's globals, so it must not run beside a frame that may change them.
"""

import time
from typing import Self

from covey.app.app import App
from covey.ecs.errors import CompileError, CompileErrors
from covey.jit.deferral import DeferrableRunner, DeferredRefusal


class DeferredCompiling:
    """Within its `with` block, no system is compiled ahead of a frame. Call `step` after each."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._schedules = app._schedules.family()

    def __enter__(self) -> Self:
        for schedules in self._schedules:
            schedules.deferred = {}
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        for schedules in self._schedules:
            for runner, label in (schedules.deferred or {}).items():
                assert isinstance(runner, DeferrableRunner)
                runner.end_deferral()
                schedules.rebuild(label)
            schedules.deferred = None
        if isinstance(error, DeferredRefusal):
            self._report_all(error.error)

    def step(self) -> None:
        """Compile the system that has lost the most time to the interpreter."""
        if not any(schedules.deferred for schedules in self._schedules):
            return
        start = time.perf_counter()
        if waiting := self._waiting():
            max(waiting, key=lambda runner: runner.interpreted_seconds).compile_now()
        if self._app._last_update is not None:  # The game slows down, and does not jump ahead.
            self._app._last_update += time.perf_counter() - start

    def _waiting(self) -> list[DeferrableRunner]:
        """Those that still lack a kernel. The schedules of the others can now use threads."""
        waiting = []
        for schedules in self._schedules:
            assert schedules.deferred is not None
            present = set(schedules.runners())
            for runner, label in list(schedules.deferred.items()):
                assert isinstance(runner, DeferrableRunner)
                if runner.is_deferred and runner in present:
                    waiting.append(runner)
                else:
                    runner.end_deferral()
                    schedules.rebuild(label)
                    del schedules.deferred[runner]
        return waiting

    def _report_all(self, known: CompileError) -> None:
        errors = CompileErrors()
        for schedules in self._schedules:
            schedules.prepare(errors)
        errors.add(known)
        errors.raise_together()
