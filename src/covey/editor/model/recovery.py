"""Recovery files, which hold unsaved scenes in the user's state folder.

A file's name is SCENE-GAME-RANDOM.json, where the first two are digests of paths. Its first line
is a header, and the rest is an ordinary scene. The editor that writes it locks a file beside it.
"""

import contextlib
import hashlib
import itertools
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
import platformdirs

from covey import SceneError
from covey.editor.model.draft import DraftSnapshot
from covey.editor.model.file_lock import FileLock, is_locked
from covey.tooling.documents import FORMAT, DiskFolder
from covey.tooling.files import write_atomically

_ENTRIES_PER_PIECE = 100
"""Encoding a piece holds the GIL, so a piece must take much less than a frame."""


class RecoveryHeader(msgspec.Struct):
    """The first line of a recovery file."""

    covey_recovery: Literal[1]
    scene: str
    prefab_folder: str
    """What the entries' prefabs are relative to."""
    scene_digest: str | None
    """The digest of the scene's file that the work began from, or None if there was no file."""
    time: datetime


class RecoveryWriter:
    """One editor's recovery file. No other editor offers it until `close`."""

    def __init__(self, scene: Path, game: Path) -> None:
        self.file = recovery_folder() / f"{_key(scene)}-{_key(game)}-{os.urandom(6).hex()}.json"
        self._lock: FileLock | None = None

    def write(self, snapshot: DraftSnapshot) -> None:
        """Replace the file atomically. Raises SceneError. It may run on another thread."""
        try:
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SceneError(f"Cannot make {self.file.parent}: {error.strerror}.") from None
        if not self.file.exists():  # An earlier attempt may have had no room for the lock.
            self.close()
            self._lock = FileLock(self.file.with_suffix(".lock"))
        write_atomically(self.file, _pieces(snapshot))

    def close(self) -> None:
        """Leave the file, if there is one, for the next editor to offer."""
        if self._lock is not None:
            self._lock.release()
        self._lock = None


@dataclass
class Recovery:
    """A recovery file that no running editor is writing."""

    file: Path
    data: bytes
    header: RecoveryHeader | None
    """None if the file is damaged."""
    problem: str = ""
    """Why the file cannot be restored, if it is damaged."""

    @property
    def scene_text(self) -> bytes:
        """The unsaved scene, as a scene's file would have it."""
        return self.data.partition(b"\n")[2]

    def put_back(self) -> None:
        """Write the file again if it has been removed. Raises SceneError."""
        if not self.file.exists():
            write_atomically(self.file, [self.data])


def recovery_folder() -> Path:
    """Where all recovery files are. It need not exist."""
    return platformdirs.user_state_path("covey", appauthor=False) / "recovery"


def find_recoveries(scene: Path, game: Path | None = None) -> list[Path]:
    """The files that ended editors have left for the scene, and then for the game's other scenes.

    In each group the newest is first.
    """
    patterns = [f"{_key(scene)}-*.json", *([f"*-{_key(game)}-*.json"] if game else [])]
    found: list[Path] = []
    for pattern in patterns:
        with contextlib.suppress(OSError):
            found += sorted(recovery_folder().glob(pattern), key=_changed_at, reverse=True)
    return [file for file in dict.fromkeys(found) if not is_locked(file.with_suffix(".lock"))]


def read_recovery(file: Path) -> Recovery | None:
    """Read and check the file. It returns None if the file has gone."""
    try:
        data = DiskFolder(file.parent).read(file.name)
        first, _, scene = data.partition(b"\n")
        header = msgspec.convert(json.loads(first), RecoveryHeader)
        json.loads(scene)
    except FileNotFoundError:
        return None
    except OSError as error:
        return Recovery(file, b"", None, f"cannot be read: {error.strerror or error}")
    except (ValueError, RecursionError, msgspec.ValidationError):
        return Recovery(file, b"", None, "is damaged, or is from a newer Covey")
    return Recovery(file, data, header)


def remove_recovery(file: Path) -> None:
    """Remove the file, and what a killed editor has left beside it. Raises SceneError."""
    try:
        for each in list(file.parent.glob(f"*{file.stem}.*")):
            each.unlink(missing_ok=True)
    except OSError as error:
        raise SceneError(f"Cannot remove {file}: {error.strerror}.") from None


def has_scene_changed(header: RecoveryHeader) -> bool:
    """Whether the scene's file differs from the one that the unsaved work began from."""
    scene = Path(header.scene)
    try:
        return _digest(DiskFolder(scene.parent).read(scene.name)) != header.scene_digest
    except (OSError, ValueError):
        return header.scene_digest is not None


def _pieces(snapshot: DraftSnapshot) -> Iterator[bytes]:
    digest = None if snapshot.on_disk is None else _digest(snapshot.on_disk)
    header = RecoveryHeader(1, str(snapshot.path), str(snapshot.folder), digest, datetime.now())
    yield _encode(msgspec.to_builtins(header)) + b"\n"
    versions = _encode(snapshot.versions)
    yield b'{"covey_scene": %d, "versions": %s, "entities": [\n' % (FORMAT, versions)
    entries, separator = snapshot.entries(), b""
    while some := list(itertools.islice(entries, _ENTRIES_PER_PIECE)):
        yield separator + _encode(some)[1:-1]
        separator = b",\n"
    yield b"\n]}\n"


def _encode(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:  # half of a surrogate pair
        return json.dumps(value).encode()


def _changed_at(file: Path) -> int:
    try:
        return file.stat().st_mtime_ns
    except OSError:
        return 0


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _key(path: Path) -> str:
    return _digest(os.fsencode(os.path.normcase(os.path.realpath(path))))[:12]
