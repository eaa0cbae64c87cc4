"""Asking between frames whether a game's files have been saved."""

import time
from collections.abc import Callable
from pathlib import Path

from covey.tooling.assets import FileWatcher

POLL_SECONDS = 0.1


class SavedFiles:
    """It has the watcher poll: a game has few files, and a thread would only fight for the GIL."""

    def __init__(self, files: Callable[[], list[Path]]) -> None:
        self._files = files
        self._changed: list[Path] = []
        self._watcher = FileWatcher[Path](Path, self._changed.append)
        self._followed: set[Path] = set()
        self._last_poll = 0.0
        self.include_neighbours(False)

    def has_changed(self) -> bool:
        """True once for each change, when a poll finds no more. A save may take several steps."""
        if time.monotonic() - self._last_poll < POLL_SECONDS:
            return False
        self._last_poll = time.monotonic()
        count, neighbours = len(self._changed), self._neighbours
        self._follow()
        self._changed += self._neighbours ^ neighbours
        self._watcher.poll()
        is_due = 0 < count == len(self._changed)
        if is_due:
            self._changed.clear()
        return is_due

    def include_neighbours(self, included: bool) -> None:
        """After a failure, the fix may be in a file that has never been imported, or is missing."""
        self._folders = {file.parent for file in self._files()} if included else set()
        self._follow()

    def _follow(self) -> None:
        """A module that is new has not changed."""
        self._neighbours = {file for each in self._folders for file in each.glob("*.py")}
        before, self._followed = self._followed, {*self._files(), *self._neighbours}
        for file in self._followed - before:
            self._watcher.follow(file)
        for file in before - self._followed:
            self._watcher.forget(file)
