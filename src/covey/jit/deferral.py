"""A compiled system whose kernel has been left for later, and what runs in the meantime."""

import time
from collections.abc import Callable, Sized
from typing import Any

import numpy as np

from covey.ecs._core import Record, field_values
from covey.ecs.errors import CompileError
from covey.ecs.system import SystemRunner

# With more rows, events and elements than this, one interpreted run may outlast the compiling.
MOST_INTERPRETED_ITEMS = 2000


class DeferredRefusal(BaseException):
    """A deferred system was due, and cannot be compiled. No failure policy may catch this."""

    def __init__(self, error: CompileError) -> None:
        super().__init__(error)
        self.error = error


class DeferrableRunner(SystemRunner):
    """While `is_deferred`, it is interpreted if that is quick, and otherwise compiled when due."""

    interpreted_seconds = 0.0
    _may_interpret = False

    def begin_deferral(self, may_interpret: bool) -> None:
        call = self.system.python_call(self.arguments)

        def timed_call(*values: Any) -> Any:
            start = time.perf_counter()
            try:
                return call(*values)
            finally:
                self.interpreted_seconds += time.perf_counter() - start

        self.function, self.is_deferred, self._may_interpret = timed_call, True, may_interpret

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
        counts = (_item_count(argument.value) for argument in self.arguments)
        if not self._may_interpret or sum(counts) > MOST_INTERPRETED_ITEMS:
            self.compile_now()


def _item_count(value: object) -> int:
    parts = [value, *field_values(value)] if isinstance(value, Record) else [value]
    sized = (each for each in parts if isinstance(each, Sized))
    return sum(each.size if isinstance(each, np.ndarray) else len(each) for each in sized)
