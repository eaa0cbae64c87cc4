"""`covey check`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from covey.cli.catalogue import DEMOS
from covey.cli.game_file import load_game
from covey.cli.reporting import CommandError, tidy_logged_failures
from covey.diagnostics.check.errors import error_finding
from covey.diagnostics.check.places import Sources
from covey.diagnostics.check.report import Report
from covey.diagnostics.check.run import check

_STDOUT, _STDERR = 1, 2


def check_game(game: Path, frames: int) -> Report:
    demo = None if game.is_file() else DEMOS.get(str(game))
    file = (game if demo is None else demo.source).resolve()
    file = file / "__init__.py" if file.is_dir() else file
    tidy_logged_failures()
    with _printing_to_stderr():
        try:
            app = load_game(game) if demo is None else demo.create_app(None)
        except CommandError:
            raise
        except Exception as error:
            return Report.of([error_finding(error, "while loading", str(file), Sources())], 0)
        return check(app, str(file), frames)


@contextmanager
def _printing_to_stderr() -> Iterator[None]:
    """Also what native code and other programs print, so that the report is all there is."""
    original = sys.stdout
    original.flush()
    kept = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        original.flush()
        os.dup2(kept, _STDOUT)
        os.close(kept)
