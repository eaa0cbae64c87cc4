"""Keeping an executor busy with batches, and passing on results as they arrive."""

import queue
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from covey.plugin import describe_value
from covey.sweep.batches import BatchOutcome, dismiss_workers, run_batch
from covey.sweep.job import Job
from covey.sweep.plan import SweepPlan
from covey.sweep.results import Result, SweepError
from covey.sweep.shipping import MOST_BYTES, pack
from covey.tooling.schedules import core_count

_BATCH_SECONDS = 0.2
_LARGEST_BATCH = 256


class Dispatcher:
    """`executor` is an Executor, a Dask client, or None for this machine's cores."""

    def __init__(self, job: Job, plan: SweepPlan, executor: Any, workers: int | None) -> None:
        self._job, self._plan = job, plan
        self._is_local = executor is None
        self._executor, self._width = _executor_for(executor, workers)
        self._files = None if self._is_local else pack(job)
        self._waiting: deque[int] = deque()
        self._running: dict[Future[BatchOutcome], tuple[list[int], bool]] = {}
        """The numbers of each batch's runs, and whether it was given the files."""
        self._arrivals: queue.SimpleQueue[Future[BatchOutcome] | tuple[int, Result]]
        self._arrivals = queue.SimpleQueue()
        self._size = 1

    def run(self, numbers: Iterable[int], report: Callable[[int, Result], object]) -> None:
        self._waiting.extend(numbers)
        try:
            self._fill()
            while self._running:
                try:
                    arrival = self._arrivals.get(timeout=1.0)  # So that Ctrl-C works on Windows.
                except queue.Empty:
                    continue
                for number, result in self._results_in(arrival):
                    report(number, result)
        finally:
            for future in self._running:
                future.cancel()
            dismiss_workers(self._job)
            if self._is_local:
                self._executor.shutdown()

    def _results_in(
        self, arrival: Future[BatchOutcome] | tuple[int, Result]
    ) -> list[tuple[int, Result]]:
        if isinstance(arrival, tuple):
            return [arrival]
        numbers, had_files = self._running.pop(arrival)
        try:
            outcome = arrival.result()
        except SweepError as error:
            raise SweepError(str(error)) from None
        except Exception as error:
            raise SweepError(f"The executor has failed, with {error!r}.") from error
        if outcome.lacks_files:
            self._send_files(numbers, had_files)
            return []
        self._waiting.extendleft(reversed(numbers[len(outcome.results) :]))
        if outcome.results:
            fitting = _BATCH_SECONDS * len(outcome.results) / max(outcome.seconds, 1e-6)
            self._size = max(1, min(int(fitting), 4 * self._size, _LARGEST_BATCH))
        self._fill()
        return [] if self._is_local else outcome.results

    def _send_files(self, numbers: list[int], had_files: bool) -> None:
        if had_files or self._files is None:
            raise SweepError(
                f"A worker does not have the game's files as they are in {self._job.roots[0]}. "
                f"Up to {MOST_BYTES // 2**20} MiB are sent. A larger game must be at that path "
                "on every machine, and stay unchanged."
            )
        self._submit(numbers, self._files)

    def _fill(self) -> None:
        """Another executor gets a second batch for each worker, to cover the time on the way."""
        while self._waiting and len(self._running) < self._width * (1 if self._is_local else 2):
            share = len(self._waiting) // (2 * self._width)  # So that all finish together.
            count = max(1, min(self._size, share))
            self._submit([self._waiting.popleft() for _ in range(count)], None)

    def _submit(self, numbers: list[int], files: dict[str, bytes] | None) -> None:
        runs = [(number, *self._plan.run(number)) for number in numbers]
        report = self._arrivals.put if self._is_local else None
        # In a partial, Dask does not search the arguments for keys and tasks of its own.
        future = self._executor.submit(partial(run_batch, self._job, runs, files, report))
        self._running[future] = numbers, files is not None
        future.add_done_callback(self._arrivals.put)


def _executor_for(given: Any, workers: int | None) -> tuple[Executor, int]:
    if given is None:
        count = workers or core_count()
        return ThreadPoolExecutor(count, "covey-sweep"), count
    if hasattr(given, "get_executor"):
        count = workers or sum(given.nthreads().values()) or core_count()
        return given.get_executor(pure=False), count
    if isinstance(given, Executor):
        return given, workers or getattr(given, "_max_workers", None) or core_count()
    raise SweepError(
        f"executor is a concurrent.futures.Executor or a Dask Client, not {describe_value(given)}."
    )
