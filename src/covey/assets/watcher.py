"""Noticing that files have changed on disk, for assets, for code reload and for the editor.

Notifications only say where to look. A file has changed when its stamp differs from the one taken
before it was read, so nothing is missed while the watch is starting or moving to other folders.
"""

import logging
import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import Generic, Self, TypeAlias, TypeVar

from covey.assets.readers import PATIENCE
from covey.plugin import Cloner

log = logging.getLogger("covey")

Key = TypeVar("Key", bound=Hashable)
Stamp: TypeAlias = tuple[int, ...] | None
Folder: TypeAlias = tuple[str, Stamp]  # with its identity, since a watch stays with a renamed one

START_DELAY = 0.5
"""Importing watchfiles holds the GIL, which the first frames need."""
_CLOCK_STEP = 0.02  # File times are this coarse.
_RETRY_SECONDS = 0.5
_THREAD = "covey-watcher"


class FileWatcher(Generic[Key]):
    """Calls `on_change` with the key of each followed file that has changed.

    That happens in `poll`, or on a thread of its own after `start_if_needed`.
    """

    def __init__(
        self, locate: Callable[[Key], Path | None], on_change: Callable[[Key], None]
    ) -> None:
        self._locate = locate
        self._on_change = on_change
        self._stamps: dict[Key, Stamp] = {}
        self._has_other_files = False
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None

    def __covey_clone__(self, cloner: Cloner) -> Self:
        """A clone watches no files."""
        twin = cloner.by_attributes(self, _stamps={}, _closed=threading.Event(), _thread=None)
        twin._closed.set()
        return twin

    def follow(self, key: Key) -> None:
        """Call it just before reading the file."""
        if self._closed.is_set() or (file := self._locate(key)) is None:
            return
        stamp = _stamp_of(file)
        if stamp is not None and 0 <= (age := time.time() - stamp[0] / 1e9) < _CLOCK_STEP:
            time.sleep(_CLOCK_STEP - age)  # Until then, another write could leave the same stamp.
        if key not in self._stamps:
            self._stamps[key] = stamp
            self._has_other_files = True

    def forget(self, key: Key) -> None:
        self._stamps.pop(key, None)
        self._has_other_files = True

    def poll(self) -> None:
        """Look at every file now."""
        self._compare(list(self._stamps))

    def start_if_needed(self) -> None:
        if self._thread is None and self._stamps and not self._closed.is_set():
            self._thread = threading.Thread(target=self._run, name=_THREAD, daemon=True)
            self._thread.start()

    def close(self) -> None:
        if self._closed.is_set():
            return
        self._closed.set()
        if self._thread not in (None, threading.current_thread()):
            self._thread.join(5 * PATIENCE)

    def _run(self) -> None:
        self._closed.wait(START_DELAY)
        has_warned = False
        while not self._closed.is_set():
            try:
                if folders := self._folders():
                    self._watch(folders)
                    continue
            except FileNotFoundError:
                pass  # A folder went just now.
            except (ImportError, OSError, RuntimeError, ValueError) as error:
                if not has_warned:
                    log.warning("Assets cannot be watched, so they are polled: %s", error)
                has_warned = True
            self.poll()
            self._closed.wait(_RETRY_SECONDS)

    def _watch(self, folders: dict[Folder, set[Key]]) -> None:
        """Returns when other folders need watching."""
        import watchfiles

        logging.getLogger("watchfiles.main").addFilter(_is_from_another_thread)
        unchecked = set().union(*folders.values())
        for changes in watchfiles.watch(
            *(path for path, _ in folders),
            watch_filter=None,
            recursive=False,
            debounce=500,
            rust_timeout=200,
            yield_on_timeout=True,
            stop_event=self._closed,
        ):
            deleted = {path for change, path in changes if change == watchfiles.Change.deleted}
            if any(path in deleted for path, _ in folders):
                return  # Its watch has ended, and a new folder may be given the same identity.
            touched = {each for _, path in changes for each in (path, os.path.dirname(path))}
            unchecked.update(*(files for (path, _), files in folders.items() if path in touched))
            has_changed = self._compare(unchecked)
            unchecked = set()
            has_new_folder = any(os.path.isdir(path) for _, path in changes)
            has_lost_folder = changes and any(_identity_of(p) != known for p, known in folders)
            if has_changed or has_new_folder or has_lost_folder or self._has_other_files:
                known, folders = folders, self._folders()
                if folders.keys() != known.keys():
                    return
                unchecked.update(*(files - known[each] for each, files in folders.items()))

    def _compare(self, keys: Iterable[Key]) -> bool:
        has_changed = False
        for key in keys:
            file = self._locate(key)
            stamp = None if file is None else _stamp_of(file)
            if self._stamps.get(key, stamp) != stamp:
                self._stamps[key] = stamp
                self._on_change(key)
                has_changed = True
        return has_changed

    def _folders(self) -> dict[Folder, set[Key]]:
        """The folder of each file and of what it links to; or else the nearest one that exists."""
        self._has_other_files = False
        wanted: dict[str, set[Key]] = defaultdict(set)
        for key in list(self._stamps):
            if (file := self._locate(key)) is not None:
                wanted[os.path.dirname(file)].add(key)
                if os.path.islink(file):
                    wanted[os.path.dirname(os.path.realpath(file))].add(key)
        folders: dict[Folder, set[Key]] = defaultdict(set)
        for path, keys in wanted.items():
            path = os.path.realpath(path)
            while not os.path.isdir(path) and os.path.dirname(path) != path:
                path = os.path.dirname(path)
            folders[path, _identity_of(path)] |= keys
        return folders


def _is_from_another_thread(record: logging.LogRecord) -> bool:
    """watchfiles logs each change. In a log file beside the game, that would be the next change."""
    return record.threadName != _THREAD


def _stamp_of(file: Path) -> Stamp:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _identity_of(folder: str) -> Stamp:
    try:
        status = os.stat(folder)
    except OSError:
        return None
    return status.st_dev, status.st_ino
