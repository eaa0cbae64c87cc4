"""Handles: the names of assets, which fit in a column."""

import hashlib
import threading
from typing import Any, Generic, NoReturn, TypeVar, final
from weakref import WeakValueDictionary

T_co = TypeVar("T_co", covariant=True)

UNNAMED = "an asset that was saved without a name"
"""The path that a save has in the place of a handle with none."""

# An id stands for the same path in every world, so these tables hold nothing that worlds share.
_paths: dict[int, str] = {}
_referenced: "WeakValueDictionary[int, Handle[Any]]" = WeakValueDictionary()
_lock = threading.RLock()


@final
class Handle(Generic[T_co]):
    """Names an asset, whether or not that has loaded. As a field it is a native column.

    Its id is a hash of its path, which is positive; or, for an asset made in code, minus a count.
    """

    __slots__ = ("__weakref__", "_id")
    _id: int

    def __init__(self) -> None:
        raise TypeError("A Handle comes from AssetServer.load(path), or from Assets[T].add(asset).")

    @property
    def id(self) -> int:
        """The number that a column holds for this handle. It is never 0, which stands for None."""
        return self._id

    @property
    def path(self) -> str | None:
        """The asset's path, or None for an asset that was made in code."""
        return _paths.get(self._id)

    def __repr__(self) -> str:
        return f"Handle(#{-self._id})" if self.path is None else f"Handle({self.path!r})"

    def __hash__(self) -> int:
        return hash(self._id)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A Handle cannot be changed. Load another.")

    def __reduce__(self) -> tuple[Any, ...]:
        return (
            (Handle.from_id, (self._id,)) if self.path is None else (Handle._of_path, (self.path,))
        )

    @staticmethod
    def from_id(number: int) -> "Handle[Any]":
        """Return the handle whose `id` this is."""
        # There is one object per id at a time, so it shows whether Python still holds the id.
        with _lock:
            handle = _referenced.get(number)
            if handle is None:
                handle = object.__new__(Handle)
                object.__setattr__(handle, "_id", number)
                _referenced[number] = handle
            return handle

    @staticmethod
    def _of_path(path: str) -> "Handle[Any]":
        digest = hashlib.blake2b(path.encode(errors="surrogatepass"), digest_size=8).digest()
        number = int.from_bytes(digest, "little") >> 2 | 1 << 62
        _paths[number] = path
        return Handle.from_id(number)

    @staticmethod
    def _counted(count: int) -> "Handle[Any]":
        return Handle.from_id(-count)


def is_referenced(number: int) -> bool:
    """Whether a Handle object with this id exists."""
    return number in _referenced
