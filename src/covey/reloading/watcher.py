"""Noticing that a game's files have been saved."""

import time
from collections.abc import Callable
from pathlib import Path

POLL_SECONDS = 0.1

Stamps = dict[Path, tuple[int, ...] | None]


class Watcher:
    """It polls, between frames: a game has few files, and a thread would only fight for the GIL."""

    def __init__(self, files: Callable[[], list[Path]]) -> None:
        self._files = files
        self._neighbours: list[Path] = []
        self._taken = self._seen = self._stamps()
        self._last_poll = 0.0

    def has_changed(self) -> bool:
        """True once for each change, when two polls agree. An editor may save in several steps."""
        if time.monotonic() - self._last_poll < POLL_SECONDS:
            return False
        self._last_poll = time.monotonic()
        before, self._seen = self._seen, self._stamps()
        self._taken = self._seen | self._taken  # A module that is new has not changed.
        is_due = self._seen == before and any(self._taken[f] != s for f, s in self._seen.items())
        if is_due:
            self._taken = self._seen
        return is_due

    def include_neighbours(self, included: bool) -> None:
        """After a failure, the fix may be in a file that has never been imported, or is missing."""
        folders = {file.parent for file in self._files()} if included else set()
        self._neighbours = [*folders, *(file for each in folders for file in each.glob("*.py"))]
        self._taken = self._stamps() | {
            f: self._taken[f] for f in self._files() if f in self._taken
        }

    def _stamps(self) -> Stamps:
        return {file: _stamp_of(file) for file in (*self._files(), *self._neighbours)}


def _stamp_of(file: Path) -> tuple[int, ...] | None:
    try:
        if file.is_dir():
            return (hash(frozenset(file.glob("*.py"))),)
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
