"""The --profile option."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from covey import Profiler
from covey.cli.reporting import CommandError


@contextmanager
def profiling(profiler: Profiler, path: Path) -> Iterator[None]:
    """Record the block. The trace is written however it ends, and the report unless it fails."""
    with _writing(path):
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
        with _writing(path):
            profiler.save(path)


def _print_report(profiler: Profiler) -> None:
    print(profiler.report(), end="\n\n")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CommandError(
            f"Cannot write {path}: {error.strerror}. Give --profile another path."
        ) from None
