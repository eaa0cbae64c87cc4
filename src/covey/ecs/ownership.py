"""Giving each entity objects of its own, so that two that come from one value share none."""

import threading
from typing import Any

from covey.reflect.copying import Copier
from covey.reflect.descriptor import DESCRIPTORS, Descriptor
from covey.reflect.instances import InstanceDescriptor

_MOST_COPIED = 256
"""The objects of a larger graph are not copied just in case that the value is used again."""
_lock = threading.RLock()  # Systems on several threads may spawn from one value.


class _TooLarge(BaseException):
    pass


class _Duplicator(Copier):
    """Copies a value for an entity, and shares what cannot be copied, such as a socket."""

    def __init__(self) -> None:
        super().__init__()
        self.on_failure = lambda value, error: None

    def copy_of(self, value: Any, descriptor: Descriptor) -> Any:
        # The end of a copy could close what the original has opened.
        return value if hasattr(type(value), "__del__") else descriptor.copy(value, self)


class _Lender(_Duplicator):
    """Copies containers and arrays, and leaves other objects as they are."""

    def __init__(self) -> None:
        super().__init__()
        self.has_lent = False

    def copy_of(self, value: Any, descriptor: Descriptor) -> Any:
        if descriptor.is_container:
            return descriptor.copy(value, self)
        self.has_lent = True
        return value


class _Bounded(_Duplicator):
    def __init__(self) -> None:
        super().__init__()
        self._count = 0

    def copy_of(self, value: Any, descriptor: Descriptor) -> Any:
        self._count += isinstance(descriptor, InstanceDescriptor)
        if self._count > _MOST_COPIED:
            raise _TooLarge
        return super().copy_of(value, descriptor)


def duplicate(value: Any) -> Any:
    """A copy that shares no mutable object with the value."""
    return _Duplicator().whole(value)


def duplicates(value: Any, count: int) -> list[Any]:
    if _is_flat(value):
        return [value.copy() for _ in range(count)]
    if DESCRIPTORS[type(value)].is_atom or duplicate(value) is value:
        return [value] * count
    return [duplicate(value) for _ in range(count)]


def hand_over(objects: list[Any], may_lend: bool) -> tuple[list[Any], bool]:
    """The objects for an entity, of those that a value has; and whether both now share some.

    An instance that the game has passed may be known elsewhere, as a room that a guard stands in
    is. So the entity gets that very object, and the value keeps a copy for its next use.
    """
    if all(DESCRIPTORS[type(each)].is_atom or _is_flat(each) for each in objects):
        copies = {id(each): each.copy() for each in objects if type(each) in (list, set, dict)}
        return [copies.get(id(each), each) for each in objects], False
    if not may_lend:
        return duplicate(objects), False
    with _lock:
        given = (lender := _Lender()).whole(objects)
        try:
            if lender.has_lent:
                objects[:] = _Bounded().whole(objects)
        except _TooLarge:
            return given, True
    return given, False


def _is_flat(value: Any) -> bool:
    if type(value) is dict:
        return Copier.are_atoms({*map(type, value), *map(type, value.values())})
    return type(value) in (list, set) and Copier.are_atoms(set(map(type, value)))
