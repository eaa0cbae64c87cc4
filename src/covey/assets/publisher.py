"""Making what has been read visible to systems, with the events that say so."""

import logging
from collections import defaultdict

from covey import Event
from covey.assets.catalogue import Catalogue
from covey.assets.entry import AssetEntry, LoadResult, LoadState
from covey.assets.events import AssetFailed, AssetLoaded
from covey.ecs import mistakes
from covey.ecs.handle import Handle

log = logging.getLogger("covey")


class Publisher:
    """Whoever publishes holds the catalogue's lock."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.events: list[Event] = []  # for the start of a frame
        self._catalogue = catalogue
        self._entries = catalogue.entries

    def ready_ids(self) -> list[int]:
        """Those that have been read, as has all that they wait for, in the order of their paths."""
        if not (finished := self._catalogue.finished):
            return []
        with self._catalogue.lock:
            waiting: dict[int, list[int]] = defaultdict(list)
            for number, outcome in finished.items():
                if (whole := self._entries[number].whole) is not None:
                    waiting[whole].append(number)
                for need in outcome.needed:
                    if self._entries[need].state is LoadState.LOADING:
                        waiting[need].append(number)
            # Only a read holds others up, so assets that need each other are ready together.
            ready, late = set(finished), list(self._catalogue.reading)
            while late:
                held_up = ready.intersection(waiting.pop(late.pop(), ()))
                ready -= held_up
                late += held_up
            return sorted(ready, key=lambda number: self._entries[number].address or ())

    def publish(self, number: int) -> None:
        if (outcome := self._catalogue.finished.get(number)) is None:
            return  # It is a part, and came with its file.
        entry = self._entries[number]
        if entry.whole is not None:
            self._fail_part(entry, self._entries[entry.whole])
        elif outcome.cause is not None:
            self._fail(entry, outcome.cause)
        else:
            self._publish_file(entry, outcome)
        self._catalogue.finished.pop(number, None)  # After Ctrl-C it is published again.

    def set_value(self, entry: AssetEntry, value: object) -> None:
        reloaded = entry.state is LoadState.LOADED
        entry.succeed(value)
        self.events.append(AssetLoaded(Handle.from_id(entry.id), reloaded))

    def _publish_file(self, entry: AssetEntry, outcome: LoadResult) -> None:
        assert entry.address is not None and outcome.loader is not None
        entry.needs, entry.inner_references = outcome.needed, outcome.inner_references
        entry.labels = list(outcome.parts)
        self._catalogue.settle(entry, outcome.loader)
        self.set_value(entry, outcome.value)
        for label, value in outcome.parts.items():
            part = self._catalogue.request(entry.address._replace(label=label), None)
            self._catalogue.finished.pop(part.id, None)
            part.kind = type(value)
            self.set_value(part, value)
        for label in sorted(entry.parts.keys() - outcome.parts.keys()):
            self._catalogue.finished.pop(entry.parts[label], None)
            self._fail_part(self._entries[entry.parts[label]], entry)

    def _fail_part(self, part: AssetEntry, whole: AssetEntry) -> None:
        assert part.address is not None
        if whole.state is LoadState.FAILED:  # That has been logged.
            part.fail(whole.cause or "")
            self.events.append(AssetFailed(Handle.from_id(part.id)))
            return
        label, labels = part.address.label, whole.labels
        listing = ", ".join(map(repr, labels[:10])) + (", and more" if labels[10:] else "")
        advice = mistakes.did_you_mean(label, labels) or f" It has {listing or 'none'}."
        self._fail(part, f"The file has no part {label!r}.{advice}")

    def _fail(self, entry: AssetEntry, cause: str) -> None:
        is_news = cause != entry.cause
        entry.fail(cause)
        self.events.append(AssetFailed(Handle.from_id(entry.id)))
        if is_news:
            log.error("%s", entry.error)
