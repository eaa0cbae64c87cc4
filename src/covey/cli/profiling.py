"""The --profile option."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from covey import App, Profiler
from covey.cli.reporting import tell, writing
from covey.plugin import RunFrame
from covey.tooling.files import check_replaceable


@contextmanager
def profiling(app: App, path: Path) -> Iterator[None]:
    """Record the block. The trace is written however it ends, and the report unless it fails.

    An earlier trace is replaced only if a frame has run to its end.
    """
    profiler, has_run = app.profiler, False
    target = path.absolute()  # The game may change the working directory.

    def update_and_note(update: RunFrame, delta: float, elapsed: float | None) -> None:
        nonlocal has_run
        update(delta, elapsed)
        has_run = True

    with writing(path, "--profile"):
        check_replaceable(target)  # A bad path must not cost a whole run.
    app.wrap_frame(update_and_note)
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
        if has_run or not target.is_file():
            with writing(path, "--profile"):
                profiler.save(target)
        else:
            tell(f"No frame ran to its end, so {path} is left as it was.")


def _print_report(profiler: Profiler) -> None:
    print(profiler.report(), end="\n\n")
