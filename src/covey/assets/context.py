"""One read of one file, and what its loader may ask for."""

import os
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, overload

from covey.assets.entry import Entry, Outcome
from covey.assets.loaders import class_of, kind_of, recognises
from covey.assets.paths import Address, beside, composed
from covey.assets.references import references_to
from covey.assets.sources import IS_FOLDER
from covey.ecs import mistakes
from covey.ecs.errors import AssetError
from covey.ecs.handle import Handle

if TYPE_CHECKING:
    from covey.assets.catalogue import Catalogue

T = TypeVar("T")


class LoadContext:
    """What a loader gets beside the bytes. Paths are relative to the file, within its source."""

    def __init__(self, catalogue: "Catalogue", address: Address, number: int) -> None:
        self._files = catalogue.files
        self._loaders = catalogue.loaders
        self._address = address
        self._id = number
        self._outcome = Outcome()
        self._given: list[Handle[Any]] = []

    @property
    def path(self) -> str:
        """The file's path, as its handle has it."""
        return str(self._address)

    def read(self, relative: str | os.PathLike[str]) -> bytes:
        """The bytes of another file. When that changes, this asset is loaded again."""
        address = beside(self._address, relative, None)
        self._files.check_links(self._address, address)
        try:
            return self._files.read(address, self._id)
        except Exception as error:
            raise AssetError(f"It needs {str(address)!r}. {_cause_of(error)}") from error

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
        address = beside(self._address, relative, self._loaders.reads)
        self._files.check_links(self._address, address)
        self._outcome.needs.append((address, None if kind is None else class_of(kind, "kind")))
        return self._handle_of(address)

    def add(self, label: str, value: T) -> Handle[T]:
        """Make the value an asset of its own, whose path is `this file#label`."""
        if not isinstance(label, str) or not label:
            raise mistakes.wrong_type("A part's label", "a str that is not empty", label)
        if value is None:
            raise TypeError(f"The part {label!r} is None, which cannot be an asset.")
        if (label := composed(label)) in self._outcome.parts:
            raise AssetError(f"It has two parts called {label!r}. Rename one.")
        self._outcome.parts[label] = value
        return self._handle_of(self._address._replace(label=label))

    def _handle_of(self, address: Address) -> Handle[Any]:
        self._given.append(Handle._of_path(str(address)))
        return self._given[-1]

    def _run(self, entry: Entry) -> Outcome:
        """It never raises, or the handle would never finish."""
        try:
            self._outcome.value = self._value_of(entry)
            if self._given:
                values = [self._outcome.value, *self._outcome.parts.values()]
                self._outcome.inner_references = references_to(self._given, values)
            return self._outcome
        except BaseException as error:
            return Outcome(cause=_cause_of(error))
        finally:
            self._given = []  # The loader may keep its context.

    def _value_of(self, entry: Entry) -> object:
        if (loader := entry.loader) is None:
            file = self._files.on_disk(self._address)  # An unknown source is the likelier mistake.
            if file is not None and os.path.isdir(file):
                raise AssetError(IS_FOLDER)
            raise AssetError(self._loaders.why_none(self._address.file, entry.wanted))
        data = self._files.read(self._address, self._id)
        loader = next((rival for rival in entry.rivals if recognises(rival, data)), loader)
        self._outcome.loader = loader
        value = loader.load(data, self)
        if value is None or not isinstance(value, kind_of(loader)):
            raise AssetError(
                f"{type(loader).__name__}.load returned {mistakes.shown(value)}, "
                f"but its kind is {kind_of(loader).__name__}."
            )
        return value


def _cause_of(error: BaseException) -> str:
    """A bad file needs only the message. What looks like a loader's own fault gets a place too."""
    if isinstance(error, AssetError | ValueError | OSError | EOFError) and str(error):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    what = f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
    return f"{what} (in {Path(place.filename).name}, line {place.lineno})"
