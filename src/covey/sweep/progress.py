"""The progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from covey.sweep.results import Result


@contextmanager
def progress_bar(done: int, total: int, is_wanted: bool) -> Iterator[Callable[[Result], None]]:
    """Gives a function to call with each result. Only a terminal shows anything."""
    if not (is_wanted and sys.stderr is not None and sys.stderr.isatty()):
        yield lambda result: None
        return
    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    failures = 0
    with progress.Progress(
        *columns,
        "[red]{task.description}",
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("", total=total, completed=done)

        def advance(result: Result) -> None:
            nonlocal failures
            failures += result.error is not None
            bar.update(task, advance=1, description=f"{failures:,} failed" if failures else "")

        yield advance
