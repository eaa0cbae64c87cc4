"""A lock that the operating system releases when its process ends, however it ends.

It is SQLite's lock on an empty database, which works alike on all platforms.
"""

import contextlib
import sqlite3
from pathlib import Path


class FileLock:
    """It makes a new file, and holds it locked until `release`."""

    def __init__(self, path: Path) -> None:
        """On a disk that has no locks, or no room for the file, nothing is locked."""
        self._path = path
        self._connection: sqlite3.Connection | None = None
        with contextlib.suppress(sqlite3.Error):
            self._connection = sqlite3.connect(path, timeout=0, check_same_thread=False)
            self._connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")

    def release(self) -> None:
        """Unlock the file, and remove it."""
        if self._connection is not None:
            self._connection.close()
        with contextlib.suppress(OSError):
            self._path.unlink()


def is_locked(path: Path) -> bool:
    """Whether a FileLock of any process holds the file, which need not exist."""
    try:
        address = f"{path.absolute().as_uri()}?mode=ro"
        with contextlib.closing(sqlite3.connect(address, timeout=0, uri=True)) as connection:
            connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
