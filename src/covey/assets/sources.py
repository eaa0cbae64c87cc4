"""Where the bytes of assets come from."""

import difflib
import os
import stat
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from covey import AssetError
from covey.assets.paths import composed, normalize_path, text_of
from covey.ecs import mistakes

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

SIZE_LIMIT = 1 << 30
IS_FOLDER = "It is a folder. Name a file in it."


class Source(ABC):
    """A tree of files, for `AssetServer.add_source`. Subclass it, and define `read`."""

    @abstractmethod
    def read(self, path: str) -> bytes:
        """Return a file's bytes. This runs off the main thread, and an exception fails the load.

        `path` has forward slashes, and never leads out of the source.
        """

    def _in_game(self, folder: Path) -> "Source":
        """This source, as the game in that folder means it."""
        return self

    def _on_disk(self, path: str) -> Path | None:
        """Where the file is or would be, if that can be watched."""
        return None

    def _tell(self, listener: Callable[[str], None]) -> None:  # noqa: B027
        """Call the listener with each path that changes, for as long as others keep it alive."""


class FolderSource(Source):
    """The files in a folder. A relative one is relative to the game."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Path(folder)

    def read(self, path: str) -> bytes:
        """Return the bytes of a file in the folder."""
        file = self._on_disk(path)
        try:
            status = file.stat()
            if stat.S_ISDIR(status.st_mode):
                raise AssetError(IS_FOLDER)
            if not stat.S_ISREG(status.st_mode):  # Reading a pipe or a device may never end.
                raise AssetError("It is a pipe, a socket or a device. Name an ordinary file.")
            check_size(status.st_size, SIZE_LIMIT)
            return file.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            raise _missing(file, self._folder, path) from None
        except OSError as error:
            raise AssetError(f"The system cannot read {file}: {error.strerror}.") from None

    def _in_game(self, folder: Path) -> Source:
        return self if self._folder.is_absolute() else FolderSource(folder / self._folder)

    def _on_disk(self, path: str) -> Path:
        file = self._folder / path
        if path.isascii() or os.path.exists(file):
            return file
        return self._folder / (_respell(self._folder, path, _same_letters) or path)


class PackageSource(Source):
    """The data files of an installed package, also in a zip file, or of a `folder` in it."""

    def __init__(self, package: str | ModuleType, folder: str = "") -> None:
        from importlib import resources  # It is slow to import, and few games need it.

        try:
            self._root: Traversable = resources.files(package)
        except (ImportError, TypeError, AttributeError) as error:
            raise AssetError(
                f"PackageSource cannot use {package!r}: {error}. Name an installed package."
            ) from None
        if folder:
            self._root = self._root.joinpath(normalize_path(folder))
        self._folder = FolderSource(self._root) if isinstance(self._root, Path) else None

    def read(self, path: str) -> bytes:
        """Return the bytes of one of the package's data files."""
        if self._folder is not None:
            return self._folder.read(path)
        file = self._root.joinpath(_respell(self._root, path, _same_letters) or path)
        if file.is_dir():
            raise AssetError(IS_FOLDER)
        if not file.is_file():
            raise _missing(file, self._root, path)
        with file.open("rb") as stream:
            data = stream.read(SIZE_LIMIT + 1)
        check_size(len(data), SIZE_LIMIT)
        return data

    def _on_disk(self, path: str) -> Path | None:
        return None if self._folder is None else self._folder._on_disk(path)


class MemorySource(Source):
    """Files that the program holds, by their paths. Text is stored as UTF-8."""

    def __init__(self, files: Mapping[str, bytes | str] | None = None) -> None:
        self._files: dict[str, bytes] = {}
        self._listeners: weakref.WeakSet[Callable[[str], None]] = weakref.WeakSet()
        for path, data in (files or {}).items():
            self.write(path, data)

    def write(self, path: str, data: bytes | bytearray | memoryview | str) -> None:
        """Add or replace a file. What was loaded from it is loaded again."""
        if not isinstance(data, bytes | bytearray | memoryview | str):
            raise mistakes.wrong_type("MemorySource.write", "bytes or a str", data)
        path = normalize_path(text_of(path).lstrip("/\\"))
        self._files[path] = data.encode() if isinstance(data, str) else bytes(data)
        for listener in list(self._listeners):
            listener(path)

    def read(self, path: str) -> bytes:
        """Return the bytes that were last written to a path."""
        if path not in self._files:
            near = _nearest(path, list(self._files))
            advice = f"Did you mean {near!r}?" if near else "Add it with write(path, data)."
            raise AssetError(f"The MemorySource has no file {path!r}. {advice}")
        return self._files[path]

    def _tell(self, listener: Callable[[str], None]) -> None:
        self._listeners.add(listener)


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise AssetError(f"It is over the limit of {limit:,} bytes for a file. Make it smaller.")


def _missing(file: "Traversable", root: "Traversable", path: str) -> AssetError:
    near = _respell(root, path, _nearest)
    advice = "" if near in (None, path) else f" Did you mean {near!r}?"
    return AssetError(f"There is no file {file}.{advice}")


def _same_letters(name: str, choices: Iterable[str]) -> str | None:
    """macOS and its archives store an accent apart from its letter."""
    return next((each for each in choices if composed(each) == name), None)


def _nearest(name: str, choices: Iterable[str]) -> str | None:
    by_folded = {composed(each).casefold(): each for each in sorted(choices)}
    matches = difflib.get_close_matches(name.casefold(), list(by_folded), n=1, cutoff=0.7)
    return by_folded[matches[0]] if matches else None


def _respell(
    root: "Traversable", path: str, pick: Callable[[str, Iterable[str]], str | None]
) -> str | None:
    """A path that exists, in which `pick` has chosen a stand-in for each name that does not."""
    names: list[str] = []
    try:
        for name in path.split("/"):
            place = root.joinpath("/".join([*names, name]) or "/")
            if not (place.is_dir() or place.is_file()):
                folder = root.joinpath("/".join(names) or "/") if names else root
                if (other := pick(name, [each.name for each in folder.iterdir()])) is None:
                    return None
                name = other
            names.append(name)
    except (OSError, ValueError):
        return None
    return "/".join(names)
