"""Tables that the native code fills on demand, from the ids of handles."""

from typing import TypeVar

from covey.assets import AssetServer, Handle, LoadState
from covey.render.complaints import Complaints

T = TypeVar("T")
Asset = TypeVar("Asset")


class Undrawable(Exception):
    """A placeholder is drawn instead. With no message, the cause has been logged already."""


class StillLoading(Exception):
    """Nothing is drawn for now."""


class Lookup(dict[int, T]):
    """An entry lasts until one of the assets that it was made from changes.

    It knows them by id, since a Handle would keep them from being freed.
    """

    def __init__(self, server: AssetServer, complaints: Complaints) -> None:
        self.complaints = complaints
        self._server = server
        self._revision = server._revision
        self._made_from: dict[int, dict[int, tuple[LoadState | None, object]]] = {}

    def outdated(self) -> list[int]:
        if self._revision == self._server._revision:
            return []
        self._revision = self._server._revision
        return [
            key
            for key, assets in self._made_from.items()
            if any(not _same(self._peek(number), then) for number, then in assets.items())
        ]

    def forget(self, key: int) -> None:
        self.pop(key, None)
        self._made_from.pop(key, None)

    def asset(self, key: int, number: int, *kinds: type[Asset]) -> Asset:
        """Get an asset for the entry `key`. Raises StillLoading or Undrawable."""
        state, value = self._server._look_up(number)
        self._made_from.setdefault(key, {})[number] = found = self._peek(number)
        if state is LoadState.LOADING:
            raise StillLoading
        if state is LoadState.FAILED:
            raise Undrawable(*([] if found[0] else [self._server.error(Handle.from_id(number))]))
        if not isinstance(value, kinds):
            wanted = " or ".join(kind.__name__ for kind in kinds)
            raise Undrawable(
                f"{Handle.from_id(number)} has the type {type(value).__name__}, but is drawn as "
                f"{wanted}. Use another asset."
            )
        return value

    def complain(self, problem: Exception) -> None:
        if str(problem):
            self.complaints.say(str(problem))

    def _peek(self, number: int) -> tuple[LoadState | None, object]:
        entry = self._server._catalogue.entries.get(number)
        return (None, None) if entry is None else (entry.state, entry.value)


def _same(now: tuple[object, object], then: tuple[object, object]) -> bool:
    return now[0] is then[0] and now[1] is then[1]
