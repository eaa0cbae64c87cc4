"""A server's assets, from being asked for to being read. Any thread may call it."""

import threading
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from covey import AssetError
from covey.assets.context import LoadContext
from covey.assets.entry import AssetEntry, LoadResult, LoadState
from covey.assets.files import Files
from covey.assets.loaders import Loader, Loaders, kind_of
from covey.assets.loading import run_loader
from covey.assets.paths import AssetPath, parse
from covey.assets.readers import Readers
from covey.ecs.handle import Handle
from covey.plugin import Cloner

_CLOSED = "The app has been closed."


class Catalogue:
    def __init__(self, folder: Path) -> None:
        self.lock = threading.Condition()
        self.loaders = Loaders()
        self.files = Files(folder, self.reload)
        self.entries: dict[int, AssetEntry] = {}
        self.reading: dict[int, LoadContext] = {}
        """The newest read of each. What any other read gives is stale."""
        self.finished: dict[int, LoadResult] = {}
        """Read, and not yet published. A part that waits for its file is here too."""
        self._kinds: dict[int, type] = {}  # They outlast entries, so a freed asset keeps its type.
        self._readers = Readers()
        self._is_closed = False

    def __covey_clone__(self, cloner: Cloner) -> "Catalogue":
        """The reads that are under way finish first, so that the twin has their results."""
        with self.lock:
            self.wait()
            return cloner.by_attributes(self, _readers=Readers())

    def address_of(self, path: object) -> AssetPath:
        return parse(path, self.files.folder, self.loaders.reads)

    def request(
        self, address: AssetPath, kind: type | None, number: int | None = None
    ) -> AssetEntry:
        """The asset's entry. A new one starts to load."""
        number = Handle._of_path(str(address))._id if number is None else number
        with self.lock:
            entry = self.entries.get(number)
            if entry is None:
                entry = AssetEntry(
                    number, address, None if address.label else self._kinds.get(number)
                )
            elif entry.rivals and kind is not None:
                entry.check_kind(kind)
                entry.kind, entry.loader, entry.rivals = None, None, ()
            elif address.label or entry.kind is not None or kind is entry.wanted:
                entry.was_unused = False
                if kind is not None:
                    entry.check_kind(kind)
                return entry
            if kind is not None:
                entry.check_kind(kind)
            self.entries[number] = entry
            if address.label:
                self._join_whole(entry, address)
            else:
                entry.wanted, entry.was_unused = entry.kind or kind, False
                self._read(entry)
            return entry

    def settle(self, entry: AssetEntry, loader: Loader[Any]) -> None:
        """From now on the asset has this loader, and its type."""
        entry.loader = loader
        entry.kind = self._kinds[entry.id] = kind_of(loader)

    def reload(self, number: int) -> None:
        with self.lock:
            if (entry := self.entries.get(number)) is not None:
                self._read(entry if entry.whole is None else self.entries[entry.whole])

    def retry_unknown(self) -> None:
        """Read the files that had no loader, and have one now."""
        with self.lock:
            for entry in list(self.entries.values()):
                address, is_unknown = entry.address, entry.kind is None and entry.whole is None
                if address and is_unknown and self.loaders.pick(address.file, entry.wanted):
                    self._read(entry)

    def wait(self, ids: list[int] | None = None) -> None:
        """Until all reads have finished; or those of these assets."""
        if self._readers.is_calling:
            raise AssetError("A loader cannot wait for loads. Use context.read or context.load.")
        with self.lock:
            while self.reading and (ids is None or not self.reading.keys().isdisjoint(ids)):
                self.lock.wait(0.5)  # On Windows, Ctrl-C does not interrupt a wait.

    def finish_reading(self, number: int) -> list[int]:
        """Wait for an asset and all it needs. Gives those that have never been published."""
        with self.lock:
            while not self.reading.keys().isdisjoint(ids := self._still_loading(number)):
                self.wait(ids)
            return ids

    def cancel(self, number: int) -> None:
        with self.lock:
            self.reading.pop(number, None)
            self.finished.pop(number, None)
            self.lock.notify_all()

    def drop(self, ids: Iterable[int]) -> list[AssetEntry]:
        with self.lock:
            dropped = [self.entries.pop(number) for number in ids if number in self.entries]
            for entry in dropped:
                self.cancel(entry.id)
                self.files.forget(entry.id)
            return dropped

    def close(self) -> None:
        with self.lock:
            self._is_closed = True
            for number in [*self.reading, *self.finished]:
                self._give_up(self.entries[number])
        self.files.watcher.close()
        self._readers.close()

    def _still_loading(self, number: int) -> list[int]:
        found: set[int] = set()
        fresh = [number]
        while fresh:
            entry = self.entries[fresh.pop()]
            if entry.id not in found and entry.state is LoadState.LOADING:
                found.add(entry.id)
                fresh += [
                    entry.whole or entry.id,
                    *self.finished.get(entry.id, LoadResult()).needed,
                ]
        return sorted(found, key=lambda each: self.entries[each].address or ())

    def _give_up(self, entry: AssetEntry) -> None:
        self.cancel(entry.id)
        if entry.state is LoadState.LOADING:
            entry.fail(_CLOSED)

    def _join_whole(self, part: AssetEntry, address: AssetPath) -> None:
        whole = self.request(address.whole, None)
        part.whole, whole.parts[address.label] = whole.id, part.id
        self.finished[part.id] = LoadResult()
        if self._is_closed:
            self._give_up(part)

    def _read(self, entry: AssetEntry) -> None:
        assert entry.address is not None
        if self._is_closed:
            return self._give_up(entry)
        if entry.is_named:  # It has no file. Unless it is added first, it fails in the next frame.
            if entry.state is LoadState.LOADING:
                cause = (
                    f"No asset has that name. Call Assets.add(value, name={entry.address.file!r})."
                )
                self.finished[entry.id] = LoadResult(cause=cause)
            return None
        if entry.loader is None:
            entry.loader = self.loaders.pick(entry.address.file, entry.wanted)
            if entry.loader is not None:
                entry.kind = kind_of(entry.loader)
                entry.rivals = () if entry.wanted else self.loaders.rivals_for(entry.address.file)
                if not entry.rivals:
                    self.settle(entry, entry.loader)
        self.finished.pop(entry.id, None)
        self.files.forget(entry.id, keep=entry.address)
        context = LoadContext(self.files, self.loaders.reads, entry.address, entry.id)
        self._readers.submit(partial(self._run, entry, context))
        self.reading[entry.id] = context

    def _run(self, entry: AssetEntry, context: LoadContext) -> None:
        with self.lock:
            # One that `replace` dropped still runs, since reading a file is what has it watched.
            if self._is_closed or self.reading.get(entry.id, context) is not context:
                return
        outcome = run_loader(entry, context, self.loaders)
        with self.lock:
            if self.reading.get(entry.id) is not context:
                return
            try:
                outcome.needed = [self.request(*need).id for need in outcome.needs]
            except Exception as error:
                outcome = LoadResult(cause=str(error))
            self.reading.pop(entry.id, None)
            self.finished[entry.id] = outcome
            self.lock.notify_all()
