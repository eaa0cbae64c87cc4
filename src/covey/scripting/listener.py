"""The handler of a script's observer."""

import contextlib
import functools
import inspect
import types
from collections.abc import Callable, Mapping
from typing import Any

from covey.ecs._core import place_of
from covey.ecs.records import Component
from covey.ecs.system import name_of_system
from covey.ecs.world import World


class Listener:
    """Calls an observer's handler while its script is enabled, and keeps its `self` alive.

    A restore voids all references, and a reload those to a class that it replaces.
    """

    def __init__(
        self,
        world: World,
        handler: Callable[..., object],
        group: Any,
        owner: int,
        successors: Mapping[type, type],
    ) -> None:
        self._world = world
        self._handler = handler
        self.group, self.owner = group, owner
        self._successors = successors
        self._valid_for = world.epoch, len(successors)
        self.__qualname__ = name_of_system(handler)
        if not (inspect.isbuiltin(handler) or isinstance(handler, type)):
            self.__wrapped__ = handler  # It takes the handler's parameters.

    def __call__(self, *arguments: Any, **keywords: Any) -> None:
        if self.group.is_to_hear(self.owner):
            if self._valid_for != (self._world.epoch, len(self._successors)):
                self._renew()
            self._handler(*arguments, **keywords)

    def _renew(self) -> None:
        handler = self._handler
        if isinstance(handler, types.MethodType):
            old, new = handler.__self__, self._fresh(handler.__self__)
            function = handler.__func__
            if type(new) is not type(old):
                function = getattr(type(new), handler.__name__, function)
            self._handler = types.MethodType(function, new)
        for cell in getattr(handler, "__closure__", None) or ():
            with contextlib.suppress(ValueError):  # It has not been assigned yet.
                cell.cell_contents = self._fresh(cell.cell_contents)
        self._valid_for = self._world.epoch, len(self._successors)

    def _fresh(self, value: object) -> object:
        if not isinstance(value, Component) or place_of(value)[0] is not self._world:
            return value
        cls: Any = type(value)
        while cls in self._successors:
            cls = self._successors[cls]
        found = self._world.try_get(place_of(value)[1], cls)
        return value if found is None else found


def listening(
    handler: Callable[..., object], wrap: Callable[[Callable[..., object]], Listener]
) -> Callable[..., object]:
    """A partial stays outermost, where an observer looks for the arguments that it has given."""
    if isinstance(handler, functools.partial):
        return functools.partial(wrap(handler.func), *handler.args, **handler.keywords)
    return wrap(handler) if callable(handler) else handler
