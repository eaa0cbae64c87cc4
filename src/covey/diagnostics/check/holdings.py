"""How much memory the game's own variables hold."""

import sys
import types
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from covey import World
from covey.diagnostics.check.places import is_users_class
from covey.diagnostics.check.runnables import Runnable
from covey.plugin import field_values
from covey.tooling.systems import LocalParameter, _plain_function
from covey.tooling.values import Record

_COLLECTIONS = (list, tuple, set, frozenset, deque)
_SHARED = (type, types.ModuleType, types.FunctionType)
_MOST_DOTS = 4


@dataclass(frozen=True)
class MemoryOwner:
    owner: str
    """The name of a class, a system or a module."""
    name: str


def holdings(
    world: World, runnables: Iterable[Runnable], modules: Iterable[Any]
) -> dict[MemoryOwner, int]:
    """Bytes by variable. Where many objects have an attribute, the largest counts."""
    sizes: dict[MemoryOwner, int] = {}
    seen: set[int] = set()
    pending = [(*root, 0) for root in _roots(world, runnables, modules)]
    for holder, value, depth in pending:  # The list also keeps each value's id its own.
        if id(value) in seen:
            continue
        cls = value if isinstance(value, type) else type(value)
        if is_users_class(cls) and depth < _MOST_DOTS and not isinstance(value, (list, dict, set)):
            seen.add(id(value))
            pending += [(MemoryOwner(cls.__name__, n), v, depth + 1) for n, v in _attributes(value)]
        else:
            sizes[holder] = max(sizes.get(holder, 0), _size_of(value, seen))
    return sizes


def _roots(
    world: World, runnables: Iterable[Runnable], modules: Iterable[Any]
) -> Iterator[tuple[MemoryOwner, Any]]:
    for kind, slot in world._slots.items():
        if is_users_class(kind):
            yield MemoryOwner("", kind.__name__), slot.value
    for kind, store in world._stores.items():
        for field in vars(kind)["__schema__"].fields if is_users_class(kind) else ():
            holder = MemoryOwner(kind.__name__, field.name)
            for part in store.parts if field.type.has_object else ():
                yield from ((holder, value) for value in part.objects[field.object_column])
    for runnable in (each for each in runnables if each.is_users):
        function = runnable.runner.system.function
        named = [(name, value) for name, _, value in runnable.parameters(LocalParameter)]
        named.append(("self", getattr(function, "__self__", None)))
        named += getattr(function, "keywords", {}).items()
        if plain := _plain_function(function):
            cells = zip(plain.__code__.co_freevars, plain.__closure__ or (), strict=True)
            named += [
                (name, cell.cell_contents) for name, cell in cells if cell != types.CellType()
            ]
        yield from ((MemoryOwner(runnable.name, name), value) for name, value in named)
    for module in modules:
        yield from (
            (MemoryOwner(module.__name__, name), value) for name, value in _attributes(module)
        )


def _attributes(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, Record):
        fields = vars(type(value))["__schema__"].fields
        try:
            values = field_values(value)
        except Exception:  # It refers to an entity that has died.
            return []
        return [(f.name, v) for f, v in zip(fields, values, strict=True) if f.type.has_object]
    named = dict(getattr(value, "__dict__", {}))
    if not isinstance(value, _SHARED):
        named |= {n: getattr(value, n, None) for n in getattr(type(value), "__slots__", ())}
    return [(name, each) for name, each in named.items() if not name.startswith("__")]


def _size_of(value: Any, seen: set[int]) -> int:
    total, pending = 0, [value]
    for each in pending:
        is_bounded = isinstance(each, deque) and each.maxlen is not None
        if id(each) in seen or is_bounded or isinstance(each, _SHARED):
            continue
        seen.add(id(each))
        total += sys.getsizeof(each)
        if isinstance(each, dict):
            pending += [*each.keys(), *each.values()]
        elif isinstance(each, _COLLECTIONS):
            pending += each
        elif is_users_class(type(each)):
            pending += [attribute for _, attribute in _attributes(each)]
    return total
