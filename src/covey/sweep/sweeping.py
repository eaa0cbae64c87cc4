"""A whole sweep."""

import logging
import os
import sys
import uuid
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from covey import App, World
from covey.plugin import describe_value
from covey.sweep.dispatch import Dispatcher
from covey.sweep.inventory import Inventory
from covey.sweep.job import WORKER_VARIABLE, Job, Reference, covey_version
from covey.sweep.plan import SweepPlan
from covey.sweep.progress import progress_bar
from covey.sweep.results import Result, SweepError, failure_report
from covey.sweep.results_file import ResultsFile
from covey.sweep.table import short_digest

_log = logging.getLogger("covey")

FilePath: TypeAlias = str | os.PathLike[str]


class DaskClient(Protocol):
    def get_executor(self) -> Any: ...


def sweep(
    game: FilePath | Callable[..., App],
    parameters: Mapping[str, Iterable[Any]] | None = None,
    *,
    seeds: int | Iterable[int] = 1,
    frames: int | None = None,
    measure: Callable[[World], object] | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    executor: Executor | DaskClient | None = None,
    timeout: float | None = None,
    threads: int = 1,
    include: Iterable[FilePath] = (),
    progress: bool = True,
) -> list[Result]:
    """Run a game headless, once for each seed and each combination of the parameters' values.

    `game` is a game file, or a function that makes the app. `measure` is by default the function
    of that name in the same file. A run lasts for `frames` of 1/60 s, or until AppExit.

    The results are in a fixed order, and the same on every back end. A run that fails has an
    `error`, and is logged. With `out`, a .csv or .jsonl file, each result is written as it arrives,
    and runs that the file has already are not done again.
    """
    if WORKER_VARIABLE in os.environ:
        raise SweepError(
            "The game calls sweep() while a sweep is loading it. "
            'Put the call under `if __name__ == "__main__":`.'
        )
    _check_numbers(timeout, frames=(frames, 0), workers=(workers, 1), threads=(threads, 1))
    plan = SweepPlan(parameters or {}, seeds)
    inventory = Inventory(leave_out=None if out is None else Path(out).resolve())
    create, measuring = _references(inventory, game, measure)
    texts = [v for values in plan.parameters.values() for v in values if isinstance(v, str)]
    paths = [include] if isinstance(include, str | os.PathLike) else include
    inventory.add_data(texts, map(Path, paths))
    job = Job(
        identifier=uuid.uuid4().hex,
        version=covey_version(),
        game=create,
        measure=measuring,
        roots=inventory.roots,
        sources=inventory.sources,
        digests=inventory.digests,
        parameters=plan.parameters,
        frames=frames,
        threads=threads,
        timeout=timeout,
        directory=os.getcwd(),
        search_path=[os.path.abspath(entry) for entry in sys.path],
    )
    settings = [job.version, vars(create), vars(measuring), frames, sorted(plan.parameters)]
    fingerprint = short_digest([settings, inventory.fingerprint()])
    file = None if out is None else ResultsFile(Path(out), plan, fingerprint)
    results = _complete(plan, Dispatcher(job, plan, executor, workers), file, progress)
    if report := failure_report(results):
        _log.warning("%s", report)
    return results


def _complete(
    plan: SweepPlan, dispatcher: Dispatcher, file: ResultsFile | None, progress: bool
) -> list[Result]:
    with file.held() if file else nullcontext():
        results = file.read() if file else {}
        with progress_bar(len(results), len(plan), progress) as advance:

            def keep(number: int, result: Result) -> None:
                results[number] = result
                if file:
                    file.add(result, results)
                advance(result)

            dispatcher.run([number for number in range(len(plan)) if number not in results], keep)
        if file:
            file.write(results)
    return [results[number] for number in range(len(plan))]


def _references(inventory: Inventory, game: object, measure: object) -> tuple[Reference, Reference]:
    if isinstance(game, str | os.PathLike):
        create = Reference(inventory.add_file(Path(game)), "create_app")
    elif isinstance(game, App):
        raise SweepError("Each run needs a new App. Pass the function that makes one, uncalled.")
    else:
        create = inventory.add_function(game, "The game")
    if measure is None:
        return create, Reference(create.module, "measure")
    return create, inventory.add_function(measure, "measure")


def _check_numbers(timeout: object, **counts: tuple[object, int]) -> None:
    for name, (value, least) in counts.items():
        if value is not None and not (isinstance(value, int) and value >= least):
            raise SweepError(
                f"{name} is a whole number of {least} or more, not {describe_value(value)}."
            )
    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < 1e6):
        raise SweepError(
            f"timeout is seconds, above 0 and under a million, not {describe_value(timeout)}."
        )
