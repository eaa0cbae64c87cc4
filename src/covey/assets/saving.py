"""Which assets a saved game had, so that its first frame after a load has them too."""

import contextlib
from typing import Any

from covey import AssetError
from covey.assets.entry import LoadState
from covey.assets.server import AssetServer
from covey.ecs.handle import Handle
from covey.plugin import Rewindable


class LoadedAssets(Rewindable):
    """A save lists the files that had loaded, with the names of their types."""

    def __init__(self, server: AssetServer) -> None:
        self._server = server

    def to_save(self) -> Any:
        with self._server._catalogue.lock:
            entries = list(self._server._catalogue.entries.values())
        files = [
            (str(each.address), each.kind.__name__)
            for each in entries
            if each.state is LoadState.LOADED and each.kind and each.loader and not each.whole
        ]
        return sorted(files) or None

    def from_save(self, state: Any) -> None:
        """Read the files side by side, and wait for them all."""
        import msgspec  # It is slow to import, and only loading needs it.

        server, catalogue = self._server, self._server._catalogue
        kinds, wanted = catalogue.loaders.kinds_by_name(), set(catalogue.entries)
        handles: list[Handle[Any]] = []
        for path, kind in msgspec.convert(state, list[tuple[str, str]]):
            with contextlib.suppress(AssetError):  # The game has changed. Whoever uses it is told.
                handles += [server.load(path, kinds[kind])] if kind in kinds else []
        with catalogue.lock:
            for number in (handle.id for handle in handles):
                ids = catalogue.finish_reading(number)
                has_failed = number in ids and catalogue.finished[number].cause is not None
                if has_failed and number not in wanted:  # The game may well do without it now.
                    catalogue.drop([number])
                elif ids:
                    server._publish(ids)
