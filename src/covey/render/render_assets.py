"""What the render world makes from assets, by the ids of their handles."""

from typing import TypeVar

from covey.assets import AssetServer, Handle, LoadState
from covey.render.reporting import ErrorReporter
from covey.render.textures import Textures

T = TypeVar("T")
Asset = TypeVar("Asset")


class Undrawable(Exception):
    """An asset cannot be drawn. With no message, the cause has been logged already."""


class StillLoading(Exception):
    """An asset has not loaded yet, so nothing is drawn for now."""


class RenderAssets(dict[int, T]):
    """A cache of what is made from assets, by the `id` of a handle, which keeps no asset alive.

    A subclass makes an entry in `__missing__`, and gets all that it needs there through `asset`.
    Pass `textures` if entries hold textures, which change when an image becomes a camera's target.
    """

    def __init__(
        self, server: AssetServer, errors: ErrorReporter, textures: Textures | None = None
    ) -> None:
        self.errors = errors
        self._server, self._revision = server, server.revision
        self._textures, self._textures_revision = textures, textures.revision if textures else 0
        self._made_from: dict[int, dict[int, tuple[LoadState | None, object]]] = {}

    def drop_outdated(self) -> bool:
        """Forget each outdated entry, and return whether there was any. Call it in each Extract."""
        keys = self.outdated()
        for key in keys:
            self.forget(key)
        return bool(keys)

    def outdated(self) -> list[int]:
        """Return the keys of the entries whose assets have changed since the last call."""
        if self._textures and self._textures_revision != self._textures.revision:
            self._textures_revision = self._textures.revision
            return list(self._made_from)
        if self._revision == self._server.revision:
            return []
        self._revision = self._server.revision
        return [
            key
            for key, assets in self._made_from.items()
            if any(not _same(self._server.peek(number), then) for number, then in assets.items())
        ]

    def forget(self, key: int) -> None:
        """Remove an entry, so that it is made again when it is next asked for."""
        self.pop(key, None)
        self._made_from.pop(key, None)

    def asset(self, key: int, number: int, *kinds: type[Asset]) -> Asset:
        """Return the asset with the id `number`, which the entry `key` then depends on.

        It raises StillLoading, or Undrawable if the asset has failed or is of another type.
        """
        state, value = self._server.look_up(number)
        self._made_from.setdefault(key, {})[number] = found = self._server.peek(number)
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

    def report(self, problem: Exception) -> None:
        """Log an Undrawable once, unless it has no message."""
        if str(problem):
            self.errors.report(str(problem))


def _same(now: tuple[object, object], then: tuple[object, object]) -> bool:
    return now[0] is then[0] and now[1] is then[1]
