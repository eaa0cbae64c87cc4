"""Errors that drawing survives."""

import logging

from covey import external

_log = logging.getLogger("covey")
_MOST = 1000


@external
class ErrorReporter:
    """Logs each error once, and not in every frame. Use it for an entity that cannot be drawn."""

    def __init__(self) -> None:
        self._topics: set[str] = set()

    def report(self, message: str, topic: str = "") -> None:
        """Log the message, unless it or another on the same `topic` has been logged."""
        topic = topic or message
        if topic not in self._topics and len(self._topics) < _MOST:
            self._topics.add(topic)
            _log.error("%s", message)
