"""Giving a replayed frame the input and the assets that the recorded one had, and no others."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from covey.assets.server import AssetServer
from covey.ecs.handle import Handle
from covey.input.queue import Entry


class ClosedQueue(deque[Entry]):
    """Drops all but what it is fed: what the game injects is in the recording already."""

    heard_close = False

    def feed(self, entries: Iterable[Entry]) -> None:
        self.clear()
        super().extend(entries)

    def append(self, entry: Entry, /) -> None:
        self.heard_close |= entry[0] == "request_close"

    def extend(self, entries: Iterable[Any], /) -> None:
        pass

    def appendleft(self, entry: Entry, /) -> None:
        pass


def make_ready(server: AssetServer, ids: list[int]) -> list[int]:
    """Wait until these assets can be published. The caller holds the catalogue's lock."""
    catalogue = server._catalogue

    def wait() -> list[int]:
        # An asset may not even be asked for until another, which needs it, has been read.
        while (late := [n for n in ids if n not in catalogue.finished]) and catalogue.reading:
            catalogue.lock.wait(0.5)
        return late

    for number in wait():
        if number in catalogue.entries:
            catalogue.reload(number)  # Its file changed during the recording.
        elif Handle._of_id(number).path is not None:
            server._ask_for(number)  # Drawing asked for it, and this run draws nothing.
    wait()
    return ids


def freeable(server: AssetServer, ids: list[int]) -> list[int]:
    """These assets; or none, if the game has changed and one that stays has a link to them."""
    catalogue = server._catalogue
    going = catalogue.entries.keys() & ids
    if not going:
        return []
    linked = {*catalogue.reading, *catalogue.finished}
    for outcome in catalogue.finished.values():
        linked.update(outcome.needed)
    for entry in catalogue.entries.values():
        if entry.id not in going:
            linked.update(entry.needs, entry.parts.values(), [entry.whole or entry.id])
    return sorted(going) if linked.isdisjoint(going) else []
