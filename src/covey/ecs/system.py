"""Reading a function's parameters, and binding it to a world."""

from __future__ import annotations

import functools
import inspect
import itertools
import types
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, get_origin

from covey.ecs import mistakes
from covey.ecs._core import Argument, Cursor, EventQueue, Runner
from covey.ecs.access import Claim, claim_on_world
from covey.ecs.changes import asks_about_changes
from covey.ecs.errors import CoveyError, ScheduleError, blame, raise_first
from covey.ecs.parameters import (
    GivenParameter,
    Parameter,
    QueryParameter,
    WorldParameter,
    fields_of_group,
    parameter_for,
)
from covey.ecs.record_type import is_record_type
from covey.ecs.scopes import ForgottenNameError, scope_of_function
from covey.reflect.annotations import evaluate

if TYPE_CHECKING:
    from covey.ecs.world import World

_KNOWN = (
    "A system takes Query[...], Res[...], ResMut[...], Local[...], Commands, EventWriter[...], "
    "EventReader[...], Removed[...], State[...], Coroutines, Attached[...] and World, "
    "or a NamedTuple of those."
)
_BIND = "To pass a value of your own, use functools.partial."

# None for one parameter, or a NamedTuple's class with the shapes of its fields.
_Shape: TypeAlias = "tuple[type, list[_Shape]] | None"


class Backend(Protocol):
    """The protocol of a function's `__covey_backend__`, which replaces the interpreter."""

    def __call__(
        self, system: SystemFunction, world: World, cursor: Cursor, arguments: list[Argument]
    ) -> SystemRunner: ...


class SystemRunner(Runner):
    def __init__(
        self,
        system: SystemFunction,
        world: World,
        cursor: Cursor,
        call: Callable[..., Any],
        arguments: list[Argument],
    ) -> None:
        super().__init__(world, cursor, call, arguments, system.is_exclusive)
        self.system = system

    def defer(self, may_interpret: bool) -> None:
        """Do as `make_ready` does; but where that would compile, set `is_deferred` instead."""
        self.make_ready()


class SystemFunction:
    """A callable whose parameters have been understood.

    A *one-off* does not run in every frame. An observer is one too, and takes its event first.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        role: Literal["system", "condition", "one-off", "observer"] = "system",
        name: str | None = None,
    ) -> None:
        self.function = function
        self.name = name or name_of_system(function)
        self.role = role
        self.parameters: dict[str, Parameter] = {}
        """The fields of a NamedTuple are here one by one, with names such as `view.cameras`."""
        self.groups: list[type] = []
        """The classes of those NamedTuples."""
        self._signature: dict[str, _Shape] = {}
        self._by_keyword = False
        try:
            self._read_signature()
        except CoveyError as error:
            blame(error, self.name)
            raise

    @property
    def queues_commands(self) -> bool:
        return any(parameter.queues_commands for parameter in self.parameters.values())

    @property
    def is_condition(self) -> bool:
        return self.role == "condition"

    @property
    def is_exclusive(self) -> bool:
        return any(isinstance(each, WorldParameter) for each in self.parameters.values())

    @functools.cached_property
    def namespace(self) -> dict[str, Any]:
        """The globals of the module that it is defined in."""
        return getattr(_plain_function(self.function), "__globals__", {})

    def claims(self) -> list[Claim]:
        own = [claim for parameter in self.parameters.values() for claim in parameter.claims()]
        return [claim_on_world(False), *own]

    def queues_read(self, world: World) -> list[EventQueue]:
        return [queue for each in self.parameters.values() for queue in each.queues_read(world)]

    def bind(self, world: World, earlier: SystemRunner | None = None) -> SystemRunner:
        """Make a runner with arguments, Locals and change ticks of its own; or an earlier one's."""
        cursor = Cursor(world, self.name) if earlier is None else earlier.cursor
        kept = {} if earlier is None else self._taken_over(earlier, world)
        try:
            arguments = [
                kept[name] if name in kept else parameter.bind(world, cursor)
                for name, parameter in self.parameters.items()
            ]
            self._watch_changes(world)
            backend: Backend | None = getattr(self.function, "__covey_backend__", None)
            if backend is not None:
                return backend(self, world, cursor, arguments)
        except CoveyError as error:
            blame(error, self.name)
            raise
        return self.interpreted(world, cursor, arguments)

    def _taken_over(self, earlier: SystemRunner, world: World) -> dict[str, Argument]:
        """Parameters pair up by name, and those that are left by type."""
        offered = dict(zip(earlier.system.parameters, earlier.arguments, strict=True))
        pairs = [(name, name) for name in self.parameters]
        kept: dict[str, Argument] = {}
        for name, old in (*pairs, *itertools.product(self.parameters, offered)):
            if name not in kept and old in offered:
                parameter = earlier.system.parameters[old]
                if self.parameters[name].take_over(parameter, offered[old], world):
                    kept[name] = offered.pop(old)
        return kept

    def interpreted(self, world: World, cursor: Cursor, arguments: list[Argument]) -> SystemRunner:
        return SystemRunner(self, world, cursor, self.python_call(arguments), arguments)

    def python_call(self, arguments: list[Argument]) -> Callable[..., Any]:
        """What runs the system in the interpreter, given the values of these arguments."""
        call = self.taking_values(self.function)
        for parameter, argument in zip(self.parameters.values(), arguments, strict=True):
            call = parameter.around(call, argument)
        return call

    def taking_values(self, function: Callable[..., Any], first: int = 0) -> Callable[..., Any]:
        """Adapt a function to take one value for each parameter, after so many other arguments."""

        def adapted(*values: Any) -> Any:
            named = self.arguments_from(values[first:], lambda items, cls: cls._make(items))
            if self._by_keyword:
                return function(*values[:first], **named)
            return function(*values[:first], *named.values())

        return adapted if self._by_keyword or self.groups else function

    def arguments_from(
        self, values: Iterable[Any], make_group: Callable[[list[Any], Any], Any]
    ) -> dict[str, Any]:
        """The function's arguments by name, given a value for each of `parameters`."""
        rest = iter(values)
        return {name: _filled(shape, rest, make_group) for name, shape in self._signature.items()}

    def _watch_changes(self, world: World) -> None:
        queries = [each for each in self.parameters.values() if isinstance(each, QueryParameter)]
        fetched = [t.component for query in queries for t in query.spec.terms if t.component]
        owners = [type(getattr(self.function, "__self__", self.function)), *self.groups, *fetched]
        if fetched and asks_about_changes(_plain_function(self.function), owners):
            for component in fetched:
                world._track(component)

    def _read_signature(self) -> None:
        plain = _plain_function(self.function)
        if plain is None:
            raise ScheduleError(f"{mistakes.shown(self.function)} is no system. Pass a function.")
        if (
            plain.__module__ == "covey.schedule.conditions"
            and "<locals>" not in plain.__code__.co_qualname
        ):
            raise ScheduleError(f"{self.name} makes a condition, so call it: {self.name}(...).")
        if plain.__code__.co_flags & _SUSPENDS:
            raise ScheduleError(
                f"{self.name} is a generator or an async function, so calling it would not run "
                "its body. A system is a plain function that runs once per frame."
            )
        given = self.function.keywords if isinstance(self.function, functools.partial) else {}
        look_up = scope_of_function(plain)
        for name, written in inspect.signature(self.function).parameters.items():
            if name in given:
                continue
            if written.kind in (written.VAR_POSITIONAL, written.VAR_KEYWORD):
                raise ScheduleError(
                    f"{self.name} takes {written}, and Covey cannot tell what for. {_KNOWN}"
                )
            self._by_keyword |= written.kind is written.KEYWORD_ONLY
            if self.role == "observer" and not self.parameters:
                self.parameters[name], self._signature[name] = GivenParameter(), None
            else:
                annotation = self._read_annotation(name, written.annotation, look_up)
                self._signature[name] = self._add_parameters(name, annotation)
        if self.role == "observer" and not self.parameters:
            raise ScheduleError(
                f"The observer {self.name} must take the event as its first parameter."
            )

    def _read_annotation(self, name: str, written: Any, look_up: Callable[[str], Any]) -> Any:
        where = f"The parameter {name!r} of {self.name}"
        if written is inspect.Parameter.empty:
            raise ScheduleError(
                f"{where} has no annotation, so Covey cannot tell what to pass. {_KNOWN} {_BIND}"
            )
        try:
            return evaluate(written, look_up)
        except ForgottenNameError as error:
            raise ScheduleError(
                f"{where} is annotated {written}, but {error}, and with `from __future__ import "
                f"annotations` Python does not keep it. Use the name in the body of {self.name}, "
                "or add the system before that function returns."
            ) from None
        except (NameError, AttributeError, SyntaxError, TypeError) as error:
            raise ScheduleError(
                f"{where} is annotated {written}, which cannot be read: {error}. Covey reads "
                "annotations when it runs, so define or import their names, "
                "outside `if TYPE_CHECKING`."
            ) from None

    def _add_parameters(self, name: str, annotation: Any) -> _Shape:
        if fields := fields_of_group(annotation):
            self.groups.append(annotation)
            return annotation, [self._add_parameters(f"{name}.{n}", a) for n, a in fields.items()]
        self.parameters[name] = self._parameter_for(name, annotation)
        return None

    def _parameter_for(self, name: str, annotation: Any) -> Parameter:
        where = f"The parameter {name!r} of {self.name}"
        parameter = parameter_for(annotation)
        if parameter is None:
            raise ScheduleError(
                f"{where} is annotated {mistakes.name_of(annotation)}, which Covey cannot supply. "
                + _advice_for(annotation)
            )
        if not self.is_condition:
            return parameter if self.role == "system" else parameter.for_one_off()
        reading = parameter.for_condition()
        if reading is None:
            raise ScheduleError(
                f"{where} can write, but a run condition may only read. Ask for Res and not "
                "ResMut, drop Mut, and leave commands and sending to a system."
            )
        return reading


def _filled(shape: _Shape, values: Iterator[Any], make_group: Callable[..., Any]) -> Any:
    if shape is None:
        return next(values)
    return make_group([_filled(each, values, make_group) for each in shape[1]], shape[0])


def run_once(runner: Runner, world: World) -> Any:
    """Run a system outside any schedule, and apply its commands."""
    try:
        with world._marker(runner.cursor.name):
            result = runner.run()
    except BaseException as error:
        runner.drop_commands()
        blame(error, runner.cursor.name)
        raise
    errors = runner.apply_commands()
    for failure in errors:
        blame(failure, runner.cursor.name)
    raise_first(errors)
    return result


_SUSPENDS = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def _advice_for(annotation: Any) -> str:
    name = mistakes.name_of(annotation)
    for role, advice in (
        ("component", f"Ask for Query[{name}]."),
        ("resource", f"Ask for Res[{name}] or ResMut[{name}]."),
        ("event", f"Ask for EventReader[{name}] or EventWriter[{name}]."),
    ):
        if is_record_type(annotation, role):
            return advice
    if annotation in (bool, int, float, str):
        return f"{_KNOWN} {_BIND}"
    if hasattr(annotation, "_fields"):
        return f"To make {name} a parameter, give its fields such types as Res[...] and Query[...]."
    is_own_class = isinstance(get_origin(annotation) or annotation, type)
    return f"If it is a resource, ask for Res[{name}]. " * is_own_class + _KNOWN


def _plain_function(function: Any) -> types.FunctionType | None:
    """The `def` behind a method, a partial, a wrapper or a callable object."""
    while not isinstance(function, type) and callable(function):
        function = inspect.unwrap(function)
        if isinstance(function, types.FunctionType):
            return function
        if isinstance(function, functools.partial):
            function = function.func
        elif isinstance(function, types.MethodType):
            function = function.__func__
        elif isinstance(type(function).__call__, types.FunctionType):
            function = type(function).__call__
        else:
            break
    return None


def name_of_system(function: Any) -> str:
    if isinstance(function, functools.partial):
        return name_of_system(function.func)
    name: str = getattr(function, "__qualname__", type(function).__name__)
    return name.rpartition("<locals>.")[2]
