"""The threads that read assets."""

import threading
import time
from collections import deque
from collections.abc import Callable

MOST_THREADS = 4
PATIENCE = 1.0
"""The seconds that closing waits for reads. One that takes longer is left to end by itself."""


class Readers:
    """A thread starts when there is work for it, and ends when there is none."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._jobs: deque[Callable[[], None]] = deque()
        self._threads: list[threading.Thread] = []
        self._working = 0

    def submit(self, job: Callable[[], None]) -> None:
        with self._lock:
            self._jobs.append(job)
            if self._working < MOST_THREADS:
                thread = threading.Thread(target=self._work, name="covey-assets", daemon=True)
                thread.start()
                self._working += 1
                self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]

    @property
    def is_calling(self) -> bool:
        return threading.current_thread() in self._threads

    def close(self) -> None:
        with self._lock:
            self._jobs.clear()
        deadline = time.monotonic() + PATIENCE
        for thread in self._threads:
            if thread is not threading.current_thread():
                thread.join(max(0.0, deadline - time.monotonic()))

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._jobs:
                    self._working -= 1
                    return
                job = self._jobs.popleft()
            job()
