"""The methods of `Related[ChildOf]`."""

from typing import Any


def contains(query: Any, pair: Any) -> Any:
    source, target = pair
    link = query.get(source)
    return link is not None and link.parent == target


def _add_children(related: Any, parent: Any, found: Any) -> None:
    child = related._first_child(parent)
    while child is not None:
        found.append(child)
        child = related._next_sibling(child)


class Methods:
    def targets(self: Any, entity: Any) -> Any:
        parent = self._parent(self._living(entity))
        return [] if parent is None else [parent]

    def sources(self: Any, entity: Any) -> Any:
        found: Any = []
        _add_children(self, self._living(entity), found)
        return found

    def ancestors(self: Any, entity: Any) -> Any:
        found = []
        parent = self._parent(self._living(entity))
        while parent is not None:
            found.append(parent)
            parent = self._parent(parent)
        return found

    def descendants(self: Any, entity: Any) -> Any:
        found = self.sources(entity)
        for each in found:
            _add_children(self, each, found)
        return found
