"""One read of one file, and what its loader may ask for."""

import os
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_origin, overload

from covey import AssetError
from covey.assets.files import Files
from covey.assets.paths import AssetPath, beside, composed
from covey.ecs import mistakes
from covey.ecs.handle import Handle

T = TypeVar("T")


class LoadContext:
    """What a loader can ask for besides its file. Paths are relative to that file."""

    def __init__(
        self, files: Files, has_loader: Callable[[str], bool], address: AssetPath, number: int
    ) -> None:
        self._files = files
        self._has_loader = has_loader
        self._address = address
        self._id = number
        self._needs: list[tuple[AssetPath, type | None]] = []
        self._parts: dict[str, object] = {}
        self._given: list[Handle[Any]] = []

    @property
    def path(self) -> str:
        """The file's path, as its handle has it."""
        return str(self._address)

    def read(self, relative: str | os.PathLike[str]) -> bytes:
        """Return the bytes of another file. When that changes, this asset is loaded again."""
        address = beside(self._address, relative, None)
        self._files.check_links(self._address, address)
        try:
            return self._files.read(address, self._id)
        except Exception as error:
            raise AssetError(f"It needs {str(address)!r}. {cause_of(error)}") from error

    def measure(self, relative: str, measure: Callable[[bytes], T]) -> T | None:
        """Return what `measure` finds in the bytes of another file, such as an image's size.

        It returns None if that file is missing, or if `measure` raises. Unlike with `read`, this
        asset is loaded again only when the result changes.
        """
        address = beside(self._address, relative, None)
        self._files.check_links(self._address, address)
        return self._files.measure(address, self._id, measure)

    @overload
    def load(self, relative: str | os.PathLike[str], kind: None = None) -> Handle[Any]: ...
    @overload
    def load(self, relative: str | os.PathLike[str], kind: type[T]) -> Handle[T]: ...
    def load(self, relative: str | os.PathLike[str], kind: Any = None) -> Handle[Any]:
        """Ask for another asset. This one counts as loaded once that has loaded or failed."""
        address = beside(self._address, relative, self._has_loader)
        self._files.check_links(self._address, address)
        self._needs.append((address, None if kind is None else class_of(kind, "kind")))
        return self._handle_of(address)

    def add(self, label: str, value: T) -> Handle[T]:
        """Make the value an asset of its own, whose path is `this file#label`."""
        if not isinstance(label, str) or not label:
            raise mistakes.wrong_type("A part's label", "a str that is not empty", label)
        if value is None:
            raise TypeError(f"The part {label!r} is None, which cannot be an asset.")
        if (label := composed(label)) in self._parts:
            raise AssetError(f"It has two parts called {label!r}. Rename one.")
        self._parts[label] = value
        return self._handle_of(self._address._replace(label=label))

    def _handle_of(self, address: AssetPath) -> Handle[Any]:
        self._given.append(Handle._of_path(str(address)))
        return self._given[-1]


def class_of(kind: Any, label: str) -> type:
    """`dict[str, int]` counts as `dict`."""
    found = get_origin(kind) or kind
    if not isinstance(found, type):
        raise mistakes.wrong_type(label, "a class", kind)
    return found


def cause_of(error: BaseException) -> str:
    """A bad file needs only the message. What looks like a loader's own fault gets a place too."""
    if isinstance(error, AssetError | ValueError | OSError | EOFError) and str(error):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    what = f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
    return f"{what} (in {Path(place.filename).name}, line {place.lineno})"
