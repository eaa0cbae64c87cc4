"""Stable names for the objects that a game's program makes anew in each run."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Iterable, Iterator
from types import CellType, FunctionType, MethodType
from typing import TYPE_CHECKING, Any, TypeVar

from covey.ecs.system import SystemRunner
from covey.reflect.descriptor import DESCRIPTORS
from covey.reflect.origins import is_engine

if TYPE_CHECKING:
    from covey.ecs.world import World

T = TypeVar("T")


def numbered(named: Iterable[tuple[str, T]]) -> dict[str, T]:
    """The second of a name is `name#2`, and so on."""
    counts: Counter[str] = Counter()
    found = {}
    for name, each in named:
        counts[name] += 1
        found[name if counts[name] == 1 else f"{name}#{counts[name]}"] = each
    return found


def runners_of(world: World) -> dict[str, SystemRunner]:
    """Every system, condition, hook and observer that has been bound, other than the one-offs."""
    named = {runner: name for each in world._rewindables for name, runner in each.runners()}
    return numbered(
        pair for runner, name in named.items() for pair in with_inner_runners(name, runner)
    )


def with_inner_runners(name: str, runner: SystemRunner) -> Iterator[tuple[str, SystemRunner]]:
    yield name, runner
    for parameter, argument in zip(
        runner.system.parameters.values(), runner.arguments, strict=True
    ):
        for inner in parameter.runners(argument):
            yield from with_inner_runners(f"{name}/{inner.system.name}", inner)


def fixed_objects(world: World) -> dict[str, object]:
    """The services, and the variables that the game's definitions close over. Neither is state.

    The definitions are its systems and scripts, the observers that it has subscribed outside its
    systems, and those that these can reach.
    """
    named = [pair for each in world._rewindables for pair in each.services()]
    observers = [
        each
        for each in world._observers.subscriptions()
        if not (each._is_state or each._is_of_set_up)
    ]
    scripts = sorted((c for c in world._stores if hasattr(c, "_is_script")), key=repr)
    functions = [each.function for each in world._systems()]
    pending: list[Any] = [*functions, *(each._terms.handler for each in observers), *scripts]
    seen: set[int] = set()
    for each in pending:
        if id(each) in seen:
            continue
        seen.add(id(each))
        if type(each) is FunctionType and not is_engine(each.__module__):
            for name, cell in zip(each.__code__.co_freevars, each.__closure__ or (), strict=True):
                named.append((f"variable {name} of {each.__qualname__}", cell))
                pending += DESCRIPTORS[CellType].split(cell)
        pending += _definitions_in(each)
    return numbered(named)


def _definitions_in(value: Any) -> list[Any]:
    if isinstance(value, type):
        return list(vars(value).values()) if "<locals>" in value.__qualname__ else []
    if type(value) is MethodType:
        owner = value.__self__
        return [value.__func__, owner if isinstance(owner, type) else type(owner)]
    if type(value) is functools.partial:
        return [value.func]
    return (
        [vars(value)["__wrapped__"]]
        if type(value) is FunctionType and hasattr(value, "__wrapped__")
        else []
    )


def namespaces_of(world: World) -> list[dict[str, Any]]:
    """The globals of the game's modules that have systems."""
    found = {id(each.namespace): each.namespace for each in world._systems()}
    return [names for names in found.values() if not is_engine(names.get("__name__"))]
