"""Replacing a file so that a kill, a full disk or a second writer cannot damage it."""

import contextlib
import os
import re
import shutil
import sys
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from covey.ecs.errors import SceneError

_ABANDONED = 3600
"""The seconds after which no process can still be writing a temporary file."""


class FileInUse(Exception):
    """Another writer has the lock on a file."""


class Replacement:
    """A new, empty file beside the target, which takes the target's place only at `commit`.

    With `is_usable_early`, what a kill leaves has the target's ending, and is never removed.
    """

    def __init__(self, target: Path, *, is_usable_early: bool = False) -> None:
        self.target = Path(os.path.realpath(target))  # A link stays a link.
        with contextlib.suppress(FileNotFoundError):
            os.close(os.open(self.target, os.O_WRONLY))  # Renaming would ignore "read-only".
        self._prefix = f".{self.target.name[:50]}."  # A name has 255 bytes, and a letter up to 4.
        name = f"{self._prefix}{os.urandom(4).hex()}.tmp"
        if is_usable_early:
            name = f".{self.target.stem[:40]}.{os.urandom(4).hex()}{target.suffix[:10]}"
        self.path = self.target.with_name(name)
        try:
            self.path.touch(exist_ok=False)
        except OSError as error:
            error.filename = str(target)  # The caller has never heard of the temporary file.
            raise

    def commit(self) -> None:
        """Put the new file in the target's place, once its bytes are on the disk."""
        with self.path.open("r+b") as file:
            os.fsync(file.fileno())
        with contextlib.suppress(OSError):
            shutil.copymode(self.target, self.path)
        os.replace(self.path, self.target)
        with contextlib.suppress(OSError):  # Windows cannot open a folder, and need not.
            folder = os.open(self.target.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def discard(self) -> None:
        """Remove the new file, unless it has been committed."""
        with contextlib.suppress(OSError):
            self.path.unlink()

    def remove_abandoned(self) -> None:
        """Remove the temporary files that killed processes have left for the same target."""
        is_temporary = re.compile(re.escape(self._prefix) + r"[0-9a-f]{8}\.tmp").fullmatch
        folder = self.target.parent
        with contextlib.suppress(OSError):
            now = self.path.stat().st_mtime  # A network disk has a clock of its own.
            for name in filter(is_temporary, os.listdir(folder)):
                if now - os.stat(folder / name).st_mtime > _ABANDONED:
                    os.unlink(folder / name)


@contextlib.contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a path to write, whose file replaces the target if the block does not raise."""
    if _is_stream(target):
        yield target
        return
    replacement = Replacement(target)
    try:
        replacement.remove_abandoned()
        yield replacement.path
        replacement.commit()
    finally:
        replacement.discard()


def write_atomically(path: Path, pieces: Iterable[Any]) -> None:
    """Replace a scene or a save with the buffers, and make its folders. It raises SceneError."""
    if "\0" in str(path):
        raise SceneError(f"Cannot save {str(path)!r}. No file's name can have a null character.")
    if os.path.exists(path) and not (os.path.isfile(path) and os.access(path, os.W_OK)):
        what = "read-only" if os.path.isfile(path) else "not a file"
        raise SceneError(f"Cannot save {path}. It is {what}, so pick another name.")
    try:
        Path(os.path.realpath(path)).parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as new, new.open("wb") as file:
            file.writelines(pieces)
    except OSError as error:
        cause = error.strerror or error
        raise SceneError(f"Cannot save {path}: {cause}. The file is as it was.") from error


def check_replaceable(target: Path) -> None:
    """Raise OSError if `replacing` could not begin. The target is neither made nor changed."""
    if not _is_stream(target):
        Replacement(target).discard()


def _is_stream(path: Path) -> bool:
    """A pipe or a device has no contents to keep, and must not be renamed over."""
    return path.exists() and not (path.is_file() or path.is_dir())


# The system's lock belongs to a whole process, so it does not keep out that process's own writers.
_locked_here: set[Path] = set()
_locked_here_guard = threading.Lock()


@contextlib.contextmanager
def locked(target: Path) -> Iterator[None]:
    """Keep other writers from the target during the block. It raises FileInUse, or OSError.

    On Windows, and on a disk without locks, only the writers of this process are kept out.
    """
    target = Path(os.path.realpath(target))
    path = target.with_name(f".{target.name}.lock")
    with contextlib.ExitStack() as stack:
        with _locked_here_guard:
            if path in _locked_here:
                raise FileInUse
            _locked_here.add(path)
        stack.callback(_locked_here.discard, path)
        while not _lock(stack.enter_context(path.open("ab")), path):
            pass
        try:
            yield
        finally:
            if sys.platform == "win32":
                stack.close()  # Windows cannot remove a file that is open.
            with contextlib.suppress(OSError):
                path.unlink()


def _lock(file: BinaryIO, path: Path) -> bool:
    """False if the last holder has removed the lock file since it was opened here."""
    if sys.platform != "win32":
        import fcntl

        try:
            # Unlike flock, this lock does not pass to the forks of a process pool.
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return os.path.samestat(os.fstat(file.fileno()), path.stat())
        except (BlockingIOError, PermissionError):
            raise FileInUse from None
        except FileNotFoundError:
            return False
        except OSError:
            pass  # Some network disks have no locks.
    return True
