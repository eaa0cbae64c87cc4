"""Loaders, and which of them reads a file."""

from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from covey.assets.context import LoadContext, class_of
from covey.ecs import mistakes
from covey.ecs.descriptors import NO_PATH
from covey.ecs.handle import UNNAMED

T_co = TypeVar("T_co", covariant=True)


class Loader(Protocol[T_co]):
    """Turns files whose names end in one of `extensions`, as `("png",)`, into a `kind`.

    A loader that shares an extension, such as `json`, also has a method `recognises(data)`, which
    returns whether the bytes are one of its own files.
    """

    if TYPE_CHECKING:  # As properties, they admit class attributes and frozen fields alike.

        @property
        def kind(self) -> type[T_co]:
            """The class of the values that `load` returns."""

        @property
        def extensions(self) -> tuple[str, ...]:
            """The endings of the names of the files that this loader reads."""

    def load(self, data: bytes, context: LoadContext, /) -> T_co:
        """Turn a file's bytes into an asset. An exception fails the handle.

        This runs off the main thread, for several files at once.
        """


def kind_of(loader: Loader[Any]) -> type:
    return class_of(loader.kind, f"{type(loader).__name__}.kind")


def recognises(loader: Loader[Any], data: bytes) -> bool:
    """A loader with `recognises(data)` shares an extension, and tells its own files by content."""
    test = getattr(loader, "recognises", None)
    return test is not None and bool(test(data))


def _shares(loader: Loader[Any]) -> bool:
    return hasattr(loader, "recognises")


class Loaders:
    def __init__(self) -> None:
        self._ranked: list[tuple[str, Loader[Any]]] = []  # by ending, the preferred first

    def add(self, loader: Loader[Any]) -> None:
        if isinstance(loader, type):
            raise TypeError(f"add_loader takes a value. Call the class: {loader.__name__}().")
        name = type(loader).__name__
        for member in ("kind", "extensions", "load"):
            if not hasattr(loader, member):
                raise TypeError(
                    f"{name} has no {member}. A loader has a kind, extensions, "
                    "and a method load(data, context)."
                )
        kind_of(loader)
        extensions: Any = loader.extensions
        is_several = isinstance(extensions, tuple | list | set | frozenset) and extensions
        if not is_several or not all(isinstance(e, str) and e.strip(".") for e in extensions):
            raise mistakes.wrong_type(f"{name}.extensions", 'a tuple such as ("png",)', extensions)
        added = [("." + each.lower().lstrip("."), loader) for each in extensions]
        self._ranked = sorted(added + self._ranked, key=lambda p: (-len(p[0]), _shares(p[1])))

    def pick(self, file: str, kind: type | None = None) -> Loader[Any] | None:
        file = file.lower()
        for ending, loader in self._ranked:
            if file.endswith(ending) and (kind is None or issubclass(kind_of(loader), kind)):
                return loader
        return None

    def rivals_for(self, file: str) -> tuple[Loader[Any], ...]:
        """The loaders that take the file from the one that `pick` gives, if they recognise it."""
        fitting = [pair for pair in self._ranked if file.lower().endswith(pair[0])]
        return tuple(each for end, each in fitting[1:] if end == fitting[0][0] and _shares(each))

    def kinds_by_name(self) -> dict[str, type]:
        """The types of asset that the loaders make."""
        return {kind_of(loader).__name__: kind_of(loader) for _, loader in self._ranked}

    def reads(self, file: str) -> bool:
        return self.pick(file) is not None

    def why_none(self, file: str, kind: type | None) -> str:
        if file == UNNAMED:
            return NO_PATH
        _, dot, extension = file.rpartition("/")[2].rpartition(".")
        files = f".{extension.lower()} files" if dot else "a name with no extension"
        known = {e for e, each in self._ranked if kind is None or issubclass(kind_of(each), kind)}
        listing = f"The known extensions are {', '.join(sorted(known))}. " if known else ""
        wanted = "" if kind is None else f" as {kind.__name__}"
        return f"No loader reads {files}{wanted}. {listing}Add a loader with add_loader."
