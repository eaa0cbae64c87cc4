"""Showing a mistake to the user: their own lines and the message, without Covey's frames."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FunctionType
from typing import Any, NoReturn

from covey import CoveyError
from covey.tooling.launching import describe
from covey.tooling.values import plain_of


class CommandError(Exception):
    """A mistake that lies in no line of code, so its message is all there is to show."""


@contextmanager
def reporting_mistakes(game: Path | None = None) -> Iterator[None]:
    """End the process with one message, and status 1, if the block raises."""
    try:
        yield
    except CommandError as error:
        _fail(f"Error: {error}")
    except Exception as error:
        message = describe(error)
        if game and '  File "' not in message:
            message = f"{_place_of(error, game)}\n{message}"
        _fail(message)


@contextmanager
def writing(path: Path, option: str) -> Iterator[None]:
    """For a block that writes the file which an option names."""
    try:
        yield
    except OSError as error:
        raise CommandError(
            f"Cannot write {path}: {error.strerror}. Give {option} another path."
        ) from None


def tell(message: str) -> None:
    sys.stdout.flush()  # What the game printed comes first, also where both go to one pipe.
    print(message, file=sys.stderr)


def _fail(message: str) -> NoReturn:
    tell(message)
    sys.exit(1)


def tidy_logged_failures() -> None:
    """Show the failures that the app survives in the same way, unless the game set up logging."""
    log = logging.getLogger("covey")
    if not log.hasHandlers():
        handler = logging.StreamHandler()
        handler.setFormatter(_FailureFormatter())
        log.addHandler(handler)


class _FailureFormatter(logging.Formatter):
    def formatException(self, info: Any) -> str:
        return describe(info[1])


def _place_of(error: Exception, game: Path) -> str:
    """Where to look when none of the user's code was running: the system at fault, if one is."""
    name = error._system if isinstance(error, CoveyError) else None
    folder = game.resolve().parent
    for module in list(sys.modules.values()):
        system = plain_of(getattr(module, "__dict__", {}).get(name))
        if isinstance(system, FunctionType) and Path(system.__code__.co_filename).parent == folder:
            code = system.__code__
            return f'  File "{code.co_filename}", line {code.co_firstlineno}, in {name}'
    return f'  File "{game.resolve()}"'
