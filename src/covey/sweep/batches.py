"""The task that an executor is given, wherever it runs: a batch of runs for a worker process."""

import os
import socket
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from covey.sweep.job import Job, Run, covey_version
from covey.sweep.process import WorkerProcess
from covey.sweep.results import Result, SweepError
from covey.sweep.shipping import find_roots

_lock = threading.Lock()
_workers: dict[tuple[int, int], WorkerProcess] = {}
"""By process and thread, since on Linux a worker dies with the thread that started it."""
_dismissed: set[str] = set()


@dataclass
class BatchOutcome:
    results: list[tuple[int, Result]] = field(default_factory=list)
    """Of the batch's first runs. The others are still to do."""
    seconds: float = 0.0
    lacks_files: bool = False


def run_batch(
    job: Job,
    runs: list[Run],
    files: dict[str, bytes] | None,
    report: Callable[[tuple[int, Result]], object] | None = None,
) -> BatchOutcome:
    """`report` is for a thread of the sweep's own process, and gets each result at once."""
    outcome = BatchOutcome()

    def note(number: int, result: Result) -> None:
        outcome.results.append((number, result))
        if report is not None:
            report((number, result))

    worker = _worker_for(job, files, is_at_home=report is not None)
    if worker is None:
        return BatchOutcome(lacks_files=True)
    start = time.monotonic()
    worker.play(runs, note)
    outcome.seconds = time.monotonic() - start
    return outcome


def dismiss_workers(job: Job) -> None:
    """End those that this process has started, and let it start no more."""
    with _lock:
        _dismissed.add(job.identifier)
        for key, worker in list(_workers.items()):
            if key[0] == os.getpid() and worker.job.identifier == job.identifier:
                _workers.pop(key).stop()


def _worker_for(job: Job, files: dict[str, bytes] | None, is_at_home: bool) -> WorkerProcess | None:
    key = os.getpid(), threading.get_ident()
    if (worker := _workers.get(key)) is not None:
        if worker.job.identifier == job.identifier and not worker.has_ended:
            return worker
        worker.stop()
    if (version := covey_version()) != job.version:
        raise SweepError(
            f"{socket.gethostname()} has Covey {version}, and this sweep needs {job.version}. "
            "Install the same version on every machine."
        )
    roots = job.roots if is_at_home else find_roots(job, files)
    if roots is None:
        return None
    with _lock:
        if job.identifier in _dismissed:
            raise SweepError("The sweep is over.")
        worker = _workers[key] = WorkerProcess(job, roots)
    return worker
