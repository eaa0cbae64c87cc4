"""Giving a replayed frame the input, assets, values and saves of the recorded one."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from covey import World
from covey.assets import AssetServer, Handle
from covey.plugin import resource_slot
from covey.replay.outside import Outside
from covey.replay.reader import RecordedFrame
from covey.replay.replacing import replace_until
from covey.tooling.input import Entry
from covey.tooling.scenes import redirects_of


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


class Feeder:
    """Answers from the current frame. Asked for more than that has, it lets the game look."""

    def __init__(self, current: Callable[[], RecordedFrame], end: ExitStack) -> None:
        self._current = current
        self._end = end

    def attach(self, world: World) -> None:
        current, end = self._current, self._end
        replace_until(end, world.extension(Outside), "ask", self._value)
        replace_until(end, redirects_of(world), "header", self._value)
        replace_until(end, redirects_of(world), "to_read", self._recorded_save)
        replace_until(end, redirects_of(world), "to_write", self._scratch_file)
        if (server := resource_slot(world, AssetServer).value) is not None:
            server._watcher.close()
            replace_until(end, server, "_choose_ids", lambda: _ready(server, current().loaded))
            replace_until(end, server, "_choose_unused", lambda: _freeable(server, current().freed))

    def _value(self, read: Callable[[], object]) -> object:
        values = self._current().values
        return result[0] if values and (result := values.pop(0)) else read()

    def _recorded_save(self, path: Path) -> Path:
        if not (saves := self._current().saves):
            return path
        copy = self._scratch_file(path)
        if data := saves.pop(0):
            copy.write_bytes(data)
        else:
            copy.unlink(missing_ok=True)
        return copy

    def _scratch_file(self, path: Path) -> Path:
        """Watching an old run must not overwrite the player's save."""
        return self._folder / "replayed.covey"

    @cached_property
    def _folder(self) -> Path:
        return Path(self._end.enter_context(tempfile.TemporaryDirectory(prefix="covey-replay-")))


def _ready(server: AssetServer, ids: list[int]) -> list[int]:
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
        elif Handle.from_id(number).path is not None:
            server._ask_for(number)  # Drawing asked for it, and this run draws nothing.
    wait()
    return ids


def _freeable(server: AssetServer, ids: list[int]) -> list[int]:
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
