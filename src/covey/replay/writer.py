"""Writing a recording, so that whatever ends the process leaves all records up to then."""

import json
import logging
import os
import sys
import zlib
from contextlib import ExitStack
from pathlib import Path

from covey.replay import layout
from covey.replay.errors import ReplayError
from covey.replay.layout import WORD, ReplayRecordKind
from covey.tooling.files import FileInUse, Replacement, check_replaceable, locked

log = logging.getLogger("covey")


def check_target(path: Path) -> bool:
    """Raise unless a recording can be written there, and would replace nothing but another.

    Return whether there is another.
    """
    beginning = b""
    try:
        if path.is_file():
            with path.open("rb") as file:
                beginning = file.read(len(layout.MAGIC))
        elif path.exists():
            raise ReplayError(f"Cannot record to {path}, which is not a file. Give a file's name.")
        check_replaceable(path)
    except OSError as error:
        raise _unwritable(path, error) from None
    if beginning not in (b"", layout.MAGIC):
        raise ReplayError(
            f"{path} exists and is no recording, so it is left as it is. Record to another path, "
            "such as run.replay."
        )
    return bool(beginning)


def _unwritable(path: Path, error: OSError) -> ReplayError:
    return ReplayError(f"Cannot write {path}: {error.strerror}. Record to another path.")


class ReplayWriter:
    """It writes to a new file, which takes the place of an earlier recording only at `commit`.

    A full disk ends the recording and not the game. `close` raises then.
    """

    def __init__(self, path: Path) -> None:
        check_target(path)
        self._path = path
        self._crc = self._size = 0
        self.problem: str | None = None
        self.is_committed = False
        self._is_whole = True
        with ExitStack() as stack:
            try:
                stack.enter_context(locked(path))
                has_earlier = check_target(path)  # With the lock, the answer stays true.
                self._replacement = Replacement(path, is_usable_early=True)
                stack.callback(self._replacement.discard)
                self._file = self._replacement.path.open("wb", buffering=0)
            except FileInUse:
                raise ReplayError(
                    f"Another run is being recorded in {path}. Record to another path."
                ) from None
            except OSError as error:
                raise _unwritable(path, error) from None
            self._cleanup = stack.pop_all()
        self._append(layout.preamble(0), 0)
        if not has_earlier:
            self.commit()
        if self.problem is not None:
            self.close()

    @property
    def is_empty(self) -> bool:
        return self._size == layout.FIRST_RECORD

    def commit(self) -> None:
        """Give the new file its name, unless writing has failed. Later records still go to it."""
        if self.is_committed or self.problem is not None:
            return
        try:
            if sys.platform == "win32":  # It cannot rename a file that is open.
                self._file.close()
            self._replacement.commit()
            self.is_committed = True
            if self._file.closed:
                self._file = self._replacement.target.open("r+b", buffering=0)
                self._file.seek(self._size)
        except OSError as error:
            self._give_up(str(error.strerror))

    def write(self, kind: ReplayRecordKind, body: bytes = b"") -> None:
        self._drop_partial_record()
        if self.problem is not None:
            return
        if len(body) > layout.LARGEST_BODY:
            self._give_up("A frame's input, or a recorded value, takes more than 16 MiB")
        elif self._size + len(body) + 2 * WORD.size > layout.LARGEST_FILE:
            self._give_up("It has reached the limit of 1 GiB")
        else:
            record = WORD.pack(kind | len(body) << 8) + body
            crc = zlib.crc32(record, self._crc)
            self._append(record + WORD.pack(crc), crc)

    def write_json(self, kind: ReplayRecordKind, value: object) -> None:
        self.write(kind, json.dumps(value, separators=(",", ":")).encode())

    def close(self) -> None:
        """Its size marks the file as finished, which tells a cut file from a killed run."""
        try:
            with self._cleanup, self._file:
                self._drop_partial_record()
                if self.is_committed and self.problem is None:
                    os.fsync(self._file.fileno())  # The size must not reach the disk first.
                    self._file.seek(0)
                    self._file.write(layout.preamble(self._size))
        except OSError as error:
            self.problem = self.problem or str(error.strerror)
        if self.problem is not None:
            raise ReplayError(self._complaint())

    def _append(self, data: bytes, crc: int) -> None:
        size, self._is_whole = self._size + len(data), False
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            self._give_up(str(error.strerror))
        self._size, self._crc, self._is_whole = size, crc, True

    def _drop_partial_record(self) -> None:
        """Ctrl-C has come while one was being written."""
        if not self._is_whole and self.problem is None:
            try:
                self._file.truncate(self._file.seek(self._size))
            except OSError as error:
                self._give_up(str(error.strerror))
            self._is_whole = True

    def _give_up(self, problem: str) -> None:
        self.problem = problem
        log.warning("Recording has stopped, and the game goes on. %s.", problem)

    def _complaint(self) -> str:
        if not self.is_committed:
            return f"Cannot write {self._path}: {self.problem}. It is left as it was."
        return (
            f"{self._path} could not be written to its end. {self.problem}. "
            "The frames up to then can be replayed."
        )
