"""A compiled system whose kernel has been left for later, and what runs in the meantime."""

from collections.abc import Callable
from functools import partial

from covey.ecs.errors import CompileError
from covey.ecs.system import SystemRunner
from covey.jit.laziness import Stopwatch, item_count

# With more rows, events and elements than this, one interpreted run may outlast the compiling.
MOST_INTERPRETED_ITEMS = 2000


class DeferredRefusal(BaseException):
    """A deferred system was due, and cannot be compiled. No failure policy may catch this."""

    def __init__(self, error: CompileError) -> None:
        super().__init__(error)
        self.error = error


class DeferrableRunner(SystemRunner):
    """While `is_deferred`, it is interpreted if that is quick, and otherwise compiled when due."""

    stopwatch: Stopwatch
    _may_interpret = False

    def begin_deferral(self, stopwatch: Stopwatch, may_interpret: bool) -> None:
        self.stopwatch = stopwatch
        self.function = partial(self.stopwatch.call, self.system.python_call(self.arguments))
        self.is_deferred, self._may_interpret = True, may_interpret

    def end_deferral(self) -> None:
        """From now on, `make_ready` compiles."""
        self.function, self.is_deferred = self.system.function, False

    def work_ahead(self) -> Callable[[], object] | None:
        """Return what another thread can do to make `compile_now` quick, if there is anything."""
        return None

    def compile_now(self) -> None:
        self.end_deferral()
        try:
            self.make_ready()
        except CompileError as error:
            raise DeferredRefusal(error) from None

    def before_deferred_run(self) -> None:
        values = [each.value for each in self.arguments]
        if not self._may_interpret or item_count(values) > MOST_INTERPRETED_ITEMS:
            self.compile_now()
