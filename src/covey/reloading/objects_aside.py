"""What is set aside for single objects, such as a dataclass with slots or a record in a list."""

import sys
from typing import Any


class ObjectsAside:
    """Each reload makes one from that of the last, less the objects that nothing else holds.

    Neither kind of object can be referred to weakly. When one is exchanged for an object of its new
    class, `replace_references` does that here too.
    """

    def __init__(self, earlier: "ObjectsAside | None" = None) -> None:
        entries = [[object(), None], *(earlier._entries.values() if earlier else ())]
        counts = [sys.getrefcount(entry[0]) for entry in entries]
        held = [entry for entry, count in zip(entries, counts, strict=True) if count > counts[0]]
        self._entries: dict[int, list[Any]] = {id(each): [each, own] for each, own in held if own}

    def of(self, value: object) -> Any:
        """It is None if nothing is aside."""
        return self._entries.get(id(value), (None, None))[1]

    def put(self, value: object, aside: Any) -> None:
        """Call it before the value is exchanged."""
        if aside or id(value) in self._entries:
            self._entries[id(value)] = [value, aside]
