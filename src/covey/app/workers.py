"""An app's worker threads. They start when first needed, and end when the app does."""

import os
import threading
import weakref

from covey.ecs._core import ThreadPool

_MOST_BY_DEFAULT = 16
_all: "weakref.WeakSet[Workers]" = weakref.WeakSet()


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def default_thread_count() -> int:
    return min(core_count(), _MOST_BY_DEFAULT)


class Workers:
    """An app's worker threads. `count` includes the thread that calls `update()`.

    They are Python's threads, so that they can run `threaded` systems, but they give up the GIL at
    once. They hold nothing but their ThreadPool, so an app that is never closed is still freed.
    """

    def __init__(self, count: int) -> None:
        self.thread_pool = ThreadPool(count)
        self._threads: list[threading.Thread] = []
        self._await_need()
        # The collector may run this under a lock that an ending thread needs, so it joins none.
        self._dismiss = weakref.finalize(self, _dismiss, self.thread_pool)
        _all.add(self)

    def close(self) -> None:
        self._dismiss()
        for thread in self._threads:
            if thread is not threading.current_thread():
                thread.join()

    def _await_need(self) -> None:
        thread_pool, threads = self.thread_pool, self._threads

        def start() -> None:
            thread_pool.on_first_need = None
            for number in range(1, thread_pool.size):
                thread = threading.Thread(
                    None, thread_pool.serve, f"covey-{number}", (number,), daemon=True
                )
                try:
                    thread.start()
                except RuntimeError:  # The system has no more threads to give, and fewer will do.
                    return
                threads.append(thread)

        thread_pool.on_first_need = start

    def _after_fork(self) -> None:
        self._threads.clear()
        self.thread_pool.start_afresh()
        if self._dismiss.alive:
            self._await_need()


def _dismiss(thread_pool: ThreadPool) -> None:
    thread_pool.on_first_need = None
    thread_pool.dismiss()


def _after_fork() -> None:
    for workers in list(_all):
        workers._after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
