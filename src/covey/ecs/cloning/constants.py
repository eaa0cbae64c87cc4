"""The objects that code knows by the name of a module variable, which a clone must not copy."""

from __future__ import annotations

import dis
import functools
import inspect
import sys
from collections.abc import Iterator
from itertools import chain, islice
from types import CodeType, FunctionType
from typing import TYPE_CHECKING, Any

from covey.ecs.module_variables import module_variables
from covey.ecs.program import namespaces_of
from covey.reflect.origins import is_engine

if TYPE_CHECKING:
    from covey.ecs.world import World

_MOST_ITEMS = 2000


def engine_constants() -> dict[int, Any]:
    """Return the variables of the engine's modules, by their ids."""
    return _engine_constants(len(sys.modules))


@functools.lru_cache(1)
def _engine_constants(module_count: int) -> dict[int, Any]:
    modules = [module for name, module in list(sys.modules.items()) if is_engine(name)]
    return {id(value): value for module in modules for value in list(vars(module).values())}


def game_constants(world: World) -> set[int]:
    """Return the ids of the instances that the game's functions name, or reach in a table.

    The world's resources and services, and the objects whose methods are systems, are its own.
    """
    if not (variables := module_variables(world)):
        return set()
    named: set[int] = set()
    for names in namespaces_of(world):
        for value in map(names.get, set().union(*map(_globals_of, _codes_in(names)))):
            named.add(id(value))
            if isinstance(value, dict | list | tuple | set | frozenset):
                items = chain(value, value.values()) if isinstance(value, dict) else value
                named.update(map(id, islice(items, _MOST_ITEMS)))
    own: list[Any] = [slot.value for slot in world._slots.values()]
    own += [service for each in world._rewindables for _, service in each.services()]
    own += [getattr(each.function, "__self__", each.function) for each in world._systems()]
    own += [system for each in world._rewindables for system in each.objects().values()]
    return (named & variables.keys()) - set(map(id, own))


def _codes_in(names: dict[str, Any]) -> Iterator[CodeType]:
    for value in list(names.values()):
        is_own_class = isinstance(value, type) and value.__module__ == names.get("__name__")
        for each in vars(value).values() if is_own_class else [value]:
            if type(each) is FunctionType and type(plain := inspect.unwrap(each)) is FunctionType:
                yield from [plain.__code__] * (plain.__globals__ is names)


@functools.lru_cache(4096)
def _globals_of(code: CodeType) -> frozenset[str]:
    own = {each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"}
    inner = (_globals_of(each) for each in code.co_consts if type(each) is CodeType)
    return frozenset(own.union(*inner))
