"""The --profile option."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from covey import Profiler
from covey.cli.reporting import writing


@contextmanager
def profiling(profiler: Profiler, path: Path) -> Iterator[None]:
    """Record the block. The trace is written however it ends, and the report unless it fails."""
    with writing(path, "--profile"):
        path.open("ab").close()  # A bad path must not cost a whole run.
    profiler.start()
    try:
        yield
    except KeyboardInterrupt:
        _print_report(profiler)
        raise
    else:
        _print_report(profiler)
    finally:
        profiler.stop()
        with writing(path, "--profile"):
            profiler.save(path)


def _print_report(profiler: Profiler) -> None:
    print(profiler.report(), end="\n\n")
