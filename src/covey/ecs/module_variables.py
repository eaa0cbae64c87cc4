"""Finding the objects that a game's modules define, which must keep their identity."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import chain
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Any

from covey.ecs.program import namespaces_of
from covey.reflect.copying import Copier
from covey.reflect.descriptor import DESCRIPTORS
from covey.reflect.instances import InstanceDescriptor
from covey.reflect.origins import is_game, module_in_files

if TYPE_CHECKING:
    from covey.ecs.world import World

_LARGEST_TABLE = 1000
_LONGEST_PATH = 6  # the module, the variable, and four steps into it
_MOST_OBJECTS = 20_000


def module_variables(world: World) -> dict[int, list[Any]]:
    """The path to each instance that is equal to nothing but itself: a module, a name, and keys."""
    return {id(each): path for each, path in _defined(world) if _has_only_identity(each)}


def module_functions(world: World) -> list[FunctionType]:
    """In an order that is the same in each run. Among them are lambdas and closures."""
    return [each for each, _ in _defined(world) if type(each) is FunctionType]


def module_tables(world: World) -> dict[int, list[str]]:
    """The module and the name of each list, dict and set in a module with systems."""
    return {
        id(value): [module_in_files(names), name]
        for names in namespaces_of(world)
        for name, value in list(names.items())
        if type(value) in (list, dict, set)
    }


def members_of(value: Any) -> dict[Any, Any]:
    """What the next key of a path may lead to."""
    if isinstance(value, dict | list | tuple):
        items = dict.values(value) if isinstance(value, dict) else value
        if len(value) > _LARGEST_TABLE or Copier.are_atoms(set(map(type, items))):
            return {}
        return dict(value) if isinstance(value, dict) else dict(enumerate(value))
    if type(value) is type and is_game(value.__module__):
        return {name: each for name, each in vars(value).items() if name[:2] != "__"}
    descriptor = DESCRIPTORS[type(value)]
    if isinstance(descriptor, InstanceDescriptor) and is_game(type(value).__module__):
        return descriptor.attributes(value)
    return {}


def _defined(world: World) -> Iterator[tuple[Any, list[Any]]]:
    """Each object with its shortest path."""
    pending = list(chain.from_iterable(map(_variables_in, _game_modules(world))))
    seen: set[int] = set()
    for value, path in pending:
        if id(value) not in seen:
            seen.add(id(value))
            yield value, path
            if len(path) < _LONGEST_PATH and len(pending) < _MOST_OBJECTS:
                pending += [(each, [*path, key]) for key, each in members_of(value).items()]


def _variables_in(names: dict[str, Any]) -> list[tuple[Any, list[Any]]]:
    module = module_in_files(names)
    return [(each, [module, name]) for name, each in list(names.items()) if name[:2] != "__"]


def _game_modules(world: World) -> list[dict[str, Any]]:
    """Those with systems, and the others of the game's that these import, or import from."""
    found = namespaces_of(world)
    seen = {names.get("__name__") for names in found}
    for names in found:
        for value in list(names.values()):
            if type(value) is ModuleType:
                home = value.__name__
            else:
                home = (value if isinstance(value, type | FunctionType) else type(value)).__module__
            if home not in seen:
                seen.add(home)
                if home in sys.modules and is_game(home):
                    found.append(vars(sys.modules[home]))
    return found


def _has_only_identity(value: object) -> bool:
    cls = type(value)
    return cls.__eq__ is object.__eq__ and isinstance(DESCRIPTORS[cls], InstanceDescriptor)
