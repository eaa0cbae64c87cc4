"""Making whatever refers to one object refer to another."""

import dataclasses
import gc
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from types import (
    BuiltinMethodType,
    CellType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

from covey.plugin import ResourceSlot
from covey.reloading.undo import Undo
from covey.tooling.fields import FieldFrozenSet, mirror_of
from covey.tooling.scenes import refill

_HEAP_TYPE = 1 << 9


def replace_references(olds: Sequence[object], news: Sequence[object], undo: Undo) -> None:
    """Change the containers, attributes, closures and resources that hold one of `olds`.

    A tuple or a bound method that holds one is replaced in turn. Where an object replaces itself,
    the sets and dicts that it is a key of take its hash anew. A running function's own variables
    cannot be changed.
    """
    if olds:
        holders = gc.get_objects()  # This comes first, so that it has none of the bookkeeping.
        if not all(map(gc.is_tracked, olds)):
            _add_untracked(holders)
        _Replacement(holders, undo).run(zip(olds, news, strict=True))


def _add_untracked(holders: list[Any]) -> None:
    """The collector does not list a dict or a tuple that has only such things as arrays."""
    found = holders
    while found:
        inner = gc.get_referents(*found)
        found = [e for e in inner if type(e) in (dict, tuple) and not gc.is_tracked(e)]
        found = list({id(each): each for each in found}.values())
        holders += found


class _Replacement:
    def __init__(self, holders: list[Any], undo: Undo) -> None:
        self._holders, self._undo = holders, undo
        self._now: dict[int, tuple[Any, Any]] = {}
        self._next: dict[int, tuple[Any, Any]] = {}
        self._rehashed: set[int] = set()

    def run(self, pairs: Iterable[tuple[object, object]]) -> None:
        self._next = {id(old): (old, new) for old, new in pairs}
        while self._next:
            self._now, self._next = self._next, {}
            is_free_of = self._now.keys().isdisjoint
            for holder in [
                h for h in self._holders if not is_free_of(map(id, gc.get_referents(h)))
            ]:
                self._change(holder)

    @cached_property
    def _classes(self) -> dict[int, type]:
        """Each class by its dict, which must not be written directly."""
        return {id(gc.get_referents(vars(cls))[0]): cls for cls in all_classes()}

    def _new(self, value: Any) -> Any:
        return self._now.get(id(value), (value, value))[1]

    def _changes_any(self, values: Iterable[object]) -> bool:
        return any(self._new(each) is not each for each in values)

    def _change(self, holder: Any) -> None:
        kind = type(holder)
        if mirror_of(holder) is not None:  # A native field has copies, which its record converts.
            return
        if id(holder) in self._classes:
            for name, value in list(holder.items()):
                if self._new(value) is not value:
                    self._undo.set_on_class(self._classes[id(holder)], name, self._new(value))
        elif issubclass(kind, dict):
            self._change_dict(holder)
        elif issubclass(kind, list | set | deque):
            self._change_items(holder)
        elif issubclass(kind, tuple | frozenset):
            self._rebuild(holder)
        elif kind is MethodType and self._changes_any([holder.__self__]):
            self._succeed(holder, MethodType(holder.__func__, self._new(holder.__self__)))
        elif issubclass(kind, BuiltinMethodType) and self._changes_any([holder.__self__]):
            self._succeed(holder, getattr(self._new(holder.__self__), holder.__name__))
        elif kind is ResourceSlot and self._changes_any([holder.value]):
            self._undo.later(partial(_put, holder, holder.value))
            _put(holder, self._new(holder.value))
        elif kind is partial and self._changes_any([holder.func, holder.args]):
            state = holder.__reduce__()[2]
            self._undo.later(partial(holder.__setstate__, state))
            holder.__setstate__(tuple(map(self._new, state)))
        elif not issubclass(kind, type | ModuleType):
            self._change_attributes(holder)

    def _change_dict(self, holder: dict[Any, Any]) -> None:
        items = list(holder.items())
        if any(id(key) in self._now for key, _ in items):
            self._undo.later(partial(refill, holder, items))
            refill(holder, [(self._new(key), self._new(value)) for key, value in items])
            return
        for key, value in items:
            if self._new(value) is not value:
                self._undo.later(partial(holder.__setitem__, key, value))
                holder[key] = self._new(value)

    def _change_items(self, holder: Any) -> None:
        if isinstance(holder, set) or self._changes_any(holder):
            items = list(holder)
            self._undo.later(partial(refill, holder, items))
            refill(holder, [self._new(each) for each in items])

    def _rebuild(self, holder: Any) -> None:
        """Also with the same items, since from Python 3.14 on a tuple too remembers its hash."""
        base: Any = tuple if isinstance(holder, tuple) else frozenset
        base = FieldFrozenSet if type(holder) is FieldFrozenSet else base
        with suppress(TypeError):  # Some of Python's own tuples cannot be made like this.
            self._succeed(holder, base.__new__(type(holder), map(self._new, holder)))

    def _change_attributes(self, holder: Any) -> None:
        values = attributes_of(holder)
        for name, value in values.items():
            if self._new(value) is not value:
                self._undo.set(holder, name, self._new(value))
        if dataclasses.is_dataclass(holder) and type(holder).__hash__ is not None:
            self._rehash_holders_of(holder)

    def _succeed(self, old: object, new: object) -> None:
        self._next[id(old)] = old, new
        self._holders.append(new)

    def _rehash_holders_of(self, value: object) -> None:
        if id(value) not in self._rehashed:
            self._rehashed.add(id(value))
            self._next[id(value)] = value, value


def all_classes() -> list[type]:
    """Every class of the process."""
    found: list[type] = [object]
    seen = {id(object)}
    for cls in found:
        below: list[type] = type.__subclasses__(cls)
        found += [each for each in below if id(each) not in seen]
        seen.update(map(id, below))
    return found


def attributes_of(value: Any) -> dict[str, Any]:
    """The attributes that an object keeps itself, in its dict or its slots, and that can be set."""
    names = {CellType: ["cell_contents"], FunctionType: ["__defaults__"]}.get(type(value), [])
    for cls in type(value).__mro__:
        if cls.__flags__ & _HEAP_TYPE and "__slots__" in vars(cls):
            names += [n for n, each in vars(cls).items() if type(each) is MemberDescriptorType]
    found = {}
    with suppress(AttributeError):
        found.update(object.__getattribute__(value, "__dict__"))
    for name in names:
        with suppress(AttributeError, ValueError):  # It is empty.
            found[name] = object.__getattribute__(value, name)
    return found


def _put(slot: ResourceSlot, value: object) -> None:
    marks = slot.marks
    slot.put(value)
    slot.marks = marks
