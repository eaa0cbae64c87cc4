"""The thread that compiles while a game runs in a window."""

import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import ClassVar

# A frame lets go of the GIL dozens of times, and each time has to wait this long to get it back.
_SWITCH_SECONDS = 1e-4


class CompilerThread:
    """Takes one job at a time. A job holds the compiler's lock, so start none while it is busy."""

    current: ClassVar["CompilerThread | None"] = None
    """The one that lazy functions use, while there is a window."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1, "covey-compiler")
        self._job: Future[object] | None = None

    @property
    def is_busy(self) -> bool:
        return self._job is not None and not self._job.done()

    def submit(self, work: Callable[[], object]) -> Future[object]:
        self._job = self._executor.submit(_yielding_quickly, work)
        return self._job

    def wait(self) -> None:
        wait([self._job] if self._job else [])

    def close(self) -> None:
        self._executor.shutdown()


def _yielding_quickly(work: Callable[[], object]) -> object:
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        return work()
    finally:
        sys.setswitchinterval(usual)
