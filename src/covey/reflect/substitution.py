"""Putting one object in the place of another, wherever a graph of objects holds it."""

from collections.abc import Iterable
from typing import Any

from covey.reflect.descriptor import DESCRIPTORS, Descriptor, Mutable

_CONTAINERS = (list, tuple, set, frozenset)


class Substitution:
    """`replacements` has each new object by the id of the old one."""

    def __init__(self, replacements: dict[int, Any]) -> None:
        self._replacements = dict(replacements)
        self._seen: dict[int, Any] = {}
        self._pending: list[Any] = []
        self._hashed: list[Any] = []

    def of(self, value: Any) -> Any:
        """The value that takes this one's place. What can be changed in place is, by `finish`."""
        descriptor = DESCRIPTORS[type(value)]
        is_leaf = descriptor.is_atom or descriptor.is_outside
        if not is_leaf and id(value) not in self._seen and id(value) not in self._replacements:
            self._seen[id(value)] = value
            if isinstance(descriptor, Mutable):
                self._pending.append(value)
            elif isinstance(value, tuple | frozenset) or _has_parts(descriptor):
                self._rebuild(descriptor, value)
        return self._replacements.get(id(value), value)

    def finish(self) -> None:
        while self._pending:
            descriptor: Any = DESCRIPTORS[type(value := self._pending.pop())]
            try:
                parts = descriptor.split(value)
            except Exception:  # as for a reference whose entity has gone
                continue
            if (new := self._of_parts(parts)) is not parts:
                descriptor.fill(value, new)
            if isinstance(value, set | dict) and not all(type(key) is str for key in value):
                self._hashed.append(value)
        for value in self._hashed:  # The hash of a key may have changed with what is in it.
            if not all(key in value for key in value):
                refill(value, list(value.items() if isinstance(value, dict) else value))

    def _rebuild(self, descriptor: Descriptor, value: Any) -> None:
        parts = descriptor.split(value)
        if (new := self._of_parts(parts)) is parts:
            return
        if isinstance(value, tuple):
            self._replacements[id(value)] = tuple.__new__(type(value), new)
        else:
            self._replacements[id(value)] = new if parts is value else descriptor.join(new)

    def _of_parts(self, parts: Any) -> Any:
        """What `split` gave, which is the very same object if nothing in it is replaced."""
        if type(parts) is dict:
            keys, values = list(map(self.of, parts)), list(map(self.of, parts.values()))
            is_same = _are_same(keys, parts) and _are_same(values, parts.values())
            return parts if is_same else dict(zip(keys, values, strict=True))
        if type(parts) not in _CONTAINERS:
            return self.of(parts)
        items = list(map(self.of, parts))
        return parts if _are_same(items, parts) else type(parts)(items)


def refill(container: Any, items: list[Any]) -> None:
    """Make a container hold these items, or a dict these pairs, and take their hashes anew."""
    container.clear()
    if isinstance(container, dict):
        for key, value in items:
            container[key] = value
    else:
        (container.update if isinstance(container, set) else container.extend)(items)


def _has_parts(descriptor: Descriptor) -> bool:
    kind = type(descriptor)
    return kind.split is not Descriptor.split and kind.join is not Descriptor.join


def _are_same(new: list[Any], old: Iterable[Any]) -> bool:
    return all(first is second for first, second in zip(new, old, strict=True))
