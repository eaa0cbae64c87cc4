"""Starting a game at once, and compiling its systems during its first frames.

A system is translated between two frames, since that reads globals which a frame may change.
LLVM then makes its machine code on another thread.
"""

import time
from concurrent.futures import Future
from typing import Self

from covey.app.app import App
from covey.ecs.errors import CompileError, CompileErrors
from covey.jit.compiler_thread import CompilerThread
from covey.jit.deferral import DeferrableRunner, DeferredRefusal


class DeferredCompiling:
    """Compiles systems during the first frames, so that a game starts at once.

    Run the frames within its `with` block, and call `step` after each.
    """

    def __init__(self, app: App) -> None:
        self._app = app
        self._schedules = app._schedules.family()
        self._thread = CompilerThread()
        self._under_way: tuple[DeferrableRunner, Future[object]] | None = None

    def __enter__(self) -> Self:
        CompilerThread.current = self._thread
        for schedules in self._schedules:
            schedules.deferred = {}
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        CompilerThread.current = None
        self._thread.close()
        for schedules in self._schedules:
            for runner, label in (schedules.deferred or {}).items():
                assert isinstance(runner, DeferrableRunner)
                runner.end_deferral()
                schedules.rebuild(label)
            schedules.deferred = None
        if isinstance(error, DeferredRefusal):
            self._report_all(error.error)

    def step(self) -> None:
        """Take up the kernel that is ready, and begin with the system that has been slowest."""
        if self._thread.is_busy or not any(schedules.deferred for schedules in self._schedules):
            return
        start = time.perf_counter()
        if self._under_way is not None:
            (runner, work), self._under_way = self._under_way, None
            work.result()
            if runner in self._waiting():
                runner.compile_now()
        if waiting := self._waiting():
            self._begin(max(waiting, key=lambda runner: runner.stopwatch.seconds))
        if self._app._last_update is not None:  # The game slows down, and does not jump ahead.
            self._app._last_update += time.perf_counter() - start

    def wait(self) -> None:
        """Return once the other thread is idle."""
        self._thread.wait()

    def _begin(self, runner: DeferrableRunner) -> None:
        if work := runner.work_ahead():
            self._under_way = runner, self._thread.submit(work)
        else:
            runner.compile_now()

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
