"""Services: objects that an app hands to the `__init__` of its class systems."""

import inspect
import types
from collections.abc import Callable
from typing import Any, TypeVar, get_origin

from covey.ecs import mistakes
from covey.ecs.errors import ScheduleError, blame
from covey.ecs.scopes import scope_of_function
from covey.reflect.annotations import evaluate, without_none

T = TypeVar("T")


class Services:
    def __init__(self, outer: "Services | None" = None) -> None:
        """The `outer` ones serve where none of its own does."""
        self._provided: dict[type, object] = {}
        self._outer = outer

    def provide(self, service: object, kind: type | None) -> None:
        if isinstance(service, type):
            raise TypeError(f"provide takes a value. Call the class: {service.__name__}().")
        kind = type(service) if kind is None else get_origin(kind) or kind
        if not isinstance(kind, type):
            raise mistakes.wrong_type("as_type", "a class", kind)
        self._provided[kind] = service

    def provided(self) -> list[tuple[str, object]]:
        return [(f"service {kind.__name__}", each) for kind, each in self._provided.items()]

    def make(self, cls: type[T]) -> T:
        """Call the class with the services that it asks for. Other parameters keep defaults."""
        initialiser = cls.__init__
        positional: list[Any] = []
        arguments: dict[str, Any] = {}
        if isinstance(initialiser, types.FunctionType):
            for parameter in list(inspect.signature(initialiser).parameters.values())[1:]:
                if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                    arguments.update(self._argument(cls, initialiser, parameter))
                if parameter.kind is parameter.POSITIONAL_ONLY:
                    positional.append(arguments.pop(parameter.name, parameter.default))
        try:
            return cls(*positional, **arguments)
        except Exception as error:
            blame(error, cls.__name__)
            raise

    def _argument(
        self, cls: type, initialiser: types.FunctionType, parameter: inspect.Parameter
    ) -> dict[str, Any]:
        has_default = parameter.default is not parameter.empty
        try:
            wanted, optional = without_none(
                evaluate(parameter.annotation, self._scope_of(initialiser))
            )
        except (NameError, AttributeError, SyntaxError, TypeError):
            wanted, optional = parameter.annotation, False
        found = self._matching(get_origin(wanted) or wanted)
        if len(found) == 1 or (not found and optional and not has_default):
            return {parameter.name: found[0] if found else None}
        if not found and has_default:
            return {}
        name = wanted if isinstance(wanted, str) else mistakes.name_of(wanted)
        if found:
            problem = f"{len(found)} services are a {name}. Use provide(service, as_type={name})"
        elif wanted is parameter.empty:
            problem = "it has no annotation. Annotate it with the class of a service"
        else:
            problem = f"the app has no {name}. Call app.provide({name}(...))"
        raise ScheduleError(
            f"{cls.__name__} needs {parameter.name!r}, but {problem}, "
            f"or add an instance: {cls.__name__}(...)."
        )

    def _scope_of(self, initialiser: types.FunctionType) -> Callable[[str], Any]:
        """A class that was imported only for type checkers is known by its service."""
        own = scope_of_function(initialiser)

        def look_up(name: str) -> Any:
            try:
                return own(name)
            except (NameError, KeyError):
                kinds = [*self._provided, *(self._outer._provided if self._outer else ())]
                named = {base for kind in kinds for base in kind.__mro__ if base.__name__ == name}
                if len(named) != 1:
                    raise
                return named.pop()

        return look_up

    def _matching(self, wanted: Any) -> list[object]:
        if not isinstance(wanted, type) or wanted is object:
            return []
        if wanted in self._provided:
            return [self._provided[wanted]]
        fitting = (each for kind, each in self._provided.items() if wanted in kind.__mro__)
        found = list({id(service): service for service in fitting}.values())
        return found or (self._outer._matching(wanted) if self._outer else [])
