"""Problems that drawing survives. Each is logged once, and not in every frame."""

import logging

from covey import external

_log = logging.getLogger("covey")
_MOST = 1000


@external
class Complaints:
    def __init__(self) -> None:
        self._said: set[str] = set()

    def say(self, message: str, topic: str = "") -> None:
        """Of the messages on one `topic`, only the first is logged."""
        topic = topic or message
        if topic not in self._said and len(self._said) < _MOST:
            self._said.add(topic)
            _log.error("%s", message)
