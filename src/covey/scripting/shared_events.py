"""Letting all scripts of one type read the same events."""

from collections.abc import Iterator
from typing import Any


class SharedEvents:
    """What a hook gets for an EventReader: the events that were waiting as the pass began.

    The reader itself would show an event that is sent during the pass to the later scripts alone.
    """

    __slots__ = ("events", "position")

    def __init__(self) -> None:
        self.events: list[Any] = []
        self.position = 0

    def __iter__(self) -> Iterator[Any]:
        return self._unread() if self.events else iter(())

    def __len__(self) -> int:
        return len(self.events) - self.position

    def clear(self) -> None:
        """Count all waiting events as read."""
        self.position = len(self.events)

    def _unread(self) -> Iterator[Any]:
        while self.position < len(self.events):
            self.position += 1
            yield self.events[self.position - 1]
