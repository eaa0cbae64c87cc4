"""Rewinding the state that a game keeps in the objects of its systems and observers.

That is the object of a bound method, a callable object, and the variables of `Startup` that an
observer closes over. Each run of the program makes them anew, so a save finds them by name.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any

from covey.ecs.epochs import Rewindable
from covey.ecs.program import numbered
from covey.reflect.descriptor import DESCRIPTORS
from covey.reflect.instances import InstanceDescriptor
from covey.reflect.origins import is_engine, is_game

if TYPE_CHECKING:
    from covey.ecs.world import World


class HeldObjects(Rewindable):
    def __init__(self, world: World) -> None:
        self._world = world
        self._of_systems: list[tuple[str, object]] | None = None
        self._callbacks: list[object] = []

    def add_callback(self, callback: object) -> None:
        """Treat a function that is called in each frame as a system is treated."""
        self._callbacks.append(callback)
        self.forget_systems()

    def forget_systems(self) -> None:
        """They are about to change."""
        self._of_systems = None

    def objects(self) -> dict[str, object]:
        if self._of_systems is None:
            functions = [each.function for each in self._world._systems()]
            self._of_systems = list(_owners([*functions, *self._callbacks]))
        named = self._of_systems[:]
        if observers := self._world._observers.of_program():
            named += _owners(each._terms.handler for each in observers)
            named += _variables(each._terms.handler for each in observers if each._is_of_set_up)
        return numbered({id(pair[1]): pair for pair in named}.values()) if named else {}

    def to_save(self) -> Any:
        """Reading that gives each object its state, so there is no `from_save`."""
        return self.objects() or None


def _owners(functions: Iterable[Any]) -> Iterator[tuple[str, object]]:
    for function in map(_unwrapped, functions):
        cls = type(owner := function.__self__ if type(function) is MethodType else function)
        is_plain = isinstance(DESCRIPTORS[cls], InstanceDescriptor) and not hasattr(
            cls, "_is_system"
        )
        if is_plain and is_game(cls.__module__):
            yield f"the {cls.__name__} object", owner


def _variables(handlers: Iterable[Any]) -> Iterator[tuple[str, object]]:
    for each in map(_unwrapped, handlers):
        if type(each) is FunctionType and not is_engine(each.__module__):
            for name, cell in zip(each.__code__.co_freevars, each.__closure__ or (), strict=True):
                yield f"the variable {name} of {each.__qualname__}", cell


def _unwrapped(function: Any) -> Any:
    return function.func if type(function) is functools.partial else function
