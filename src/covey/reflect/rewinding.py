"""Recording objects so that the very same ones can be given their contents back."""

from collections import deque
from collections.abc import Iterable
from types import CellType
from typing import Any, NamedTuple

from covey.reflect.absent import Absent
from covey.reflect.copying import Copier
from covey.reflect.descriptor import DESCRIPTORS, Descriptor, Mutable
from covey.reflect.instances import InstanceDescriptor

_LEFT_OUT = Absent("Snapshot")


class Recorded(NamedTuple):
    descriptor: Descriptor
    value: Any
    contents: Any
    """A copy of its parts, or of all of it if it has none."""

    def prepared(self, copier: Copier) -> "Recorded":
        """The same with contents of its own. This can fail, and `put_back` cannot."""
        if not isinstance(self.descriptor, Mutable):
            return self
        return Recorded(self.descriptor, self.value, copier.whole_parts(self.contents))

    def put_back(self, garbage: list[Any]) -> None:
        """What the value held is added to `garbage`, so that no `__del__` runs yet."""
        descriptor, value, parts = self
        if not isinstance(descriptor, Mutable):
            descriptor.put_back(value, parts)
            return
        now = descriptor.split(value)
        if isinstance(descriptor, InstanceDescriptor):
            parts = parts | {name: each for name, each in now.items() if _is_outside(each)}
        elif holds_history(value) or (type(value) is CellType and any(map(_is_outside, now))):
            return
        garbage.append(now.copy() if now is value else now)
        descriptor.fill(value, parts)


class InPlaceCopier(Copier):
    """A Copier that leaves some objects where they are, and records their contents."""

    def __init__(self) -> None:
        super().__init__()
        self.in_place = False
        """While this is set, it treats every object so that can be changed in place."""
        self.pinned: set[int] = set()
        """The ids of objects that it treats so at any time. What they hold is copied."""
        self.recorded: list[Recorded] = []
        self._waiting: list[tuple[Mutable, Any]] = []

    def is_fixed(self, value: Any) -> bool:
        """Whether the object belongs to the program, and is never rewound."""
        return False

    def is_named(self, value: Any) -> bool:
        """Whether the program knows an instance by a name, so that a copy would not do."""
        return False

    def whole(self, value: Any) -> Any:
        twin = super().whole(value)
        while self._waiting:
            descriptor, each = self._waiting.pop()
            parts = _without_history(each, descriptor.split(each))
            self.recorded.append(Recorded(descriptor, each, self.whole_parts(parts)))
        return twin

    def visit_cells(self, cells: Iterable[Any]) -> None:
        for cell in cells:
            self.part(cell)

    def copy_of(self, value: Any, descriptor: Descriptor) -> Any:
        is_cell, is_instance = type(value) is CellType, isinstance(descriptor, InstanceDescriptor)
        is_pinned = id(value) in self.pinned or (is_instance and self.is_named(value))
        if not (self.in_place or is_cell or is_pinned):
            return descriptor.copy(value, self)
        if holds_history(value) or (not is_pinned and self.is_fixed(value)):
            return self.keep(value)
        if isinstance(descriptor, Mutable) and descriptor.can_fill(value):
            self._waiting.append((descriptor, value))
        elif type(descriptor).put_back is not Descriptor.put_back:
            self.recorded.append(Recorded(descriptor, value, descriptor.copy(value, self)))
        else:
            return descriptor.copy(value, self)
        return self.keep(value)


def holds_history(value: Any) -> bool:
    """Whether it is a snapshot, or a list of them. Rewinding that would lose the way forward."""
    if type(value) in (list, deque, dict) and value:
        value = next(reversed(value.values() if type(value) is dict else value))
    items = value if type(value) is tuple and len(value) < 8 else (value,)
    return any(getattr(type(each), "_is_history", False) for each in items)


def _is_outside(value: Any) -> bool:
    return DESCRIPTORS[type(value)].is_kept(value) or holds_history(value)


def _without_history(owner: Any, parts: Any) -> Any:
    """Or each snapshot would keep all earlier ones alive."""
    if type(owner) is CellType:
        return [_LEFT_OUT if holds_history(each) else each for each in parts]
    if isinstance(DESCRIPTORS[type(owner)], InstanceDescriptor):
        return {name: _LEFT_OUT if holds_history(each) else each for name, each in parts.items()}
    return parts
