"""What a system can ask for. A new kind of parameter is one new subclass of Parameter."""

from __future__ import annotations

import dataclasses
import enum
import inspect
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Self,
    TypeAlias,
    TypeVar,
    get_args,
    get_origin,
)

from covey.ecs import mistakes
from covey.ecs._core import (
    Argument,
    ChannelArgument,
    CommandLog,
    Cursor,
    EventQueue,
    EventReader,
    EventWriter,
    Query,
    QueryArgument,
    Removed,
    ResourceArgument,
    ResourceSlot,
    Storage,
)
from covey.ecs.access import Claim, claim_on_world
from covey.ecs.commands import Commands
from covey.ecs.errors import QueryError, ScheduleError
from covey.ecs.query_spec import Mark, QuerySpec
from covey.ecs.record_type import is_record_type
from covey.ecs.scopes import scope_of
from covey.math.value import Floats
from covey.reflect.annotations import evaluate, unwrap, without_marks

if TYPE_CHECKING:
    from covey.ecs.system import SystemRunner
    from covey.ecs.world import World

T = TypeVar("T")

Res: TypeAlias = Annotated[T, Mark.RES]
"""A system parameter that reads a resource, as in `time: Res[Time]`."""
ResMut: TypeAlias = Annotated[T, Mark.RES_MUT]
"""A system parameter that may write a resource, as in `score: ResMut[Score]`."""
Local: TypeAlias = Annotated[T, Mark.LOCAL]
"""A system parameter whose value belongs to this system alone, as in `Local[list[int]]`.

The value is made by `T()`, and kept from one run to the next.
"""


class Parameter(ABC):
    """The base class of system parameters. Each says what it accesses, and makes its argument."""

    queues_commands: ClassVar[bool] = False

    @classmethod
    @abstractmethod
    def recognise(cls, annotation: Any) -> Self | None:
        """The parameter for this annotation, if it is of this kind."""

    @abstractmethod
    def bind(self, world: World, cursor: Cursor) -> Argument:
        """Make the argument for one system in one world."""

    def take_over(self, earlier: Parameter, argument: Argument, world: World) -> bool:
        """Whether it goes on with the argument that an earlier version of its system had."""
        return self == earlier

    def identity(self) -> list[Any]:
        """All that compiled code for this parameter depends on."""
        return [type(self).__name__, *vars(self).values()]

    def claims(self) -> Iterator[Claim]:
        return iter(())

    def queues_read(self, world: World) -> Iterator[EventQueue]:
        return iter(())

    def runners(self, argument: Argument) -> list[SystemRunner]:
        """The systems that it runs in its turn."""
        return []

    def around(self, call: Callable[..., Any], argument: Argument) -> Callable[..., Any]:
        """What an interpreted system's runner calls in place of the function."""
        return call

    def for_one_off(self) -> Parameter:
        """This parameter as a system gets it that does not run in every frame."""
        return self

    def for_condition(self) -> Parameter | None:
        """This parameter as a run condition gets it; or None, if it writes."""
        return None if self.queues_commands or any(c.writes for c in self.claims()) else self


def parameter_for(annotation: Any) -> Parameter | None:
    kinds = Parameter.__subclasses__()
    for kind in kinds:
        kinds += kind.__subclasses__()
        if found := kind.recognise(annotation):
            return found
    return None


def fields_of_group(annotation: Any) -> dict[str, Any]:
    """The annotations of a NamedTuple that has a system's parameters as fields; or else none."""
    if not (isinstance(annotation, type) and issubclass(annotation, tuple)):
        return {}
    owner = next((each for each in annotation.__mro__ if "_fields" in vars(each)), tuple)
    look_up = scope_of(owner.__qualname__, vars(sys.modules.get(owner.__module__, sys)))
    try:
        written = inspect.get_annotations(owner).items()
        found = {name: evaluate(each, look_up) for name, each in written}
    except NameError as error:
        raise ScheduleError(
            f"A field of {owner.__name__} has an annotation that cannot be read: {error}. "
            "Define or import that name, outside `if TYPE_CHECKING`."
        ) from None
    return found if any(parameter_for(a) or fields_of_group(a) for a in found.values()) else {}


@dataclass
class QueryParameter(Parameter):
    spec: QuerySpec

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        if (get_origin(annotation) or annotation) is not Query:
            return None
        if not get_args(annotation):
            raise QueryError("Query needs to know what to fetch, as in Query[Position].")
        data, *filters = get_args(annotation)
        return cls(QuerySpec(data, tuple(filters)))

    def bind(self, world: World, cursor: Cursor) -> Argument:
        return QueryArgument(world._matcher_for(self.spec), cursor)

    def identity(self) -> list[Any]:
        return [str(self.spec), self.spec.slots]

    def claims(self) -> Iterator[Claim]:
        written = {term.component for term in self.spec.terms if term.writable}
        fetched = {term.component for term in self.spec.terms}
        for kind in self.spec.slots:
            if kind in fetched or kind in self.spec.watched:
                yield Claim("component", kind, kind in written, self.spec.present, self.spec.absent)


@dataclass
class ResourceParameter(Parameter):
    kind: Any
    writable: bool
    optional: bool = False

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        kind, marks, optional = unwrap(annotation)
        if Mark.RES not in marks and Mark.RES_MUT not in marks:
            return None
        mark = Mark.RES_MUT if Mark.RES_MUT in marks else Mark.RES
        return cls(_held_class(kind, mark), mark is Mark.RES_MUT, optional)

    def bind(self, world: World, cursor: Cursor) -> Argument:
        return ResourceArgument(world._slot_for(self.kind), cursor, self.writable, self.optional)

    def claims(self) -> Iterator[Claim]:
        yield Claim(getattr(self.kind, "_claimed_as", "resource"), self.kind, self.writable)


@dataclass
class LocalParameter(Parameter):
    kind: Any

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        inner, marks = without_marks(annotation)
        return cls(_held_class(inner, Mark.LOCAL)) if Mark.LOCAL in marks else None

    def bind(self, world: World, cursor: Cursor) -> Argument:
        slot = ResourceSlot(world, self.kind)
        world._local_slots.add(slot)
        try:
            slot.put(self.kind())
        except TypeError as error:
            name = self.kind.__name__
            raise ScheduleError(
                f"Local[{name}] is made by calling {name}() with no arguments, "
                f"which failed: {error}"
            ) from error
        return ResourceArgument(slot, cursor, True, False)

    def take_over(self, earlier: Parameter, argument: Argument, world: World) -> bool:
        if not (isinstance(earlier, LocalParameter) and isinstance(argument, ResourceArgument)):
            return False
        if type(argument.slot.value) is self.kind:  # A reload may have given it a new class.
            argument.slot.kind = self.kind
        return argument.slot.kind is self.kind


def _held_class(annotation: Any, mark: Mark) -> Any:
    kind = get_origin(annotation) or annotation
    if not isinstance(kind, type):
        raise ScheduleError(f"{mark!r} needs one class, as in {mark!r}[Score], not {annotation!r}.")
    if mark is not Mark.RES and _is_immutable(kind):
        raise ScheduleError(
            f"{mark!r}[{kind.__name__}] is refused: {kind.__name__} is immutable, so a change such "
            "as `n += 1` would be lost. Make it a field of a class that derives from Resource."
        )
    return kind


def _is_immutable(kind: Any) -> bool:
    if is_record_type(kind):
        return bool(kind.__schema__.options.frozen)
    if dataclasses.is_dataclass(kind):
        return bool(vars(kind).get("__dataclass_params__") and kind.__dataclass_params__.frozen)  # type: ignore[union-attr]
    return issubclass(kind, (int, float, complex, str, bytes, tuple, frozenset, enum.Enum, Floats))


@dataclass
class ChannelParameter(Parameter):
    """The parameter for an EventWriter, an EventReader or Removed."""

    channel: Any
    kind: Any

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        channel = get_origin(annotation) or annotation
        if not any(channel is each for each in (EventWriter, EventReader, Removed)):
            return None
        role = "component" if channel is Removed else "event"
        kinds = get_args(annotation)
        if len(kinds) != 1 or not is_record_type(kinds[0], role):
            given = ", ".join(map(mistakes.name_of, kinds)) or "none"
            raise ScheduleError(
                f"{channel.__name__}[...] takes one class that derives from {role.title()}, "
                f"and was given {given}."
            )
        return cls(channel, kinds[0])

    def queues_read(self, world: World) -> Iterator[EventQueue]:
        if self.channel is not EventWriter:
            yield self._queue(world)

    def _queue(self, world: World) -> EventQueue:
        return (
            world._removals_of(self.kind)
            if self.channel is Removed
            else world._queue_for(self.kind)
        )

    def bind(self, world: World, cursor: Cursor) -> Argument:
        return ChannelArgument(self.channel(self._queue(world), cursor))

    def claims(self) -> Iterator[Claim]:
        if self.channel is not Removed:  # Removals are only logged while no system runs.
            yield Claim("event", self.kind, self.channel is EventWriter)


class GivenParameter(Parameter):
    """An observer's event. Whoever runs the system sets the argument's value."""

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        return None

    def bind(self, world: World, cursor: Cursor) -> Argument:
        return Argument()


class CommandsParameter(Parameter):
    queues_commands = True

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        return cls() if annotation is Commands else None

    def bind(self, world: World, cursor: Cursor) -> Argument:
        log = CommandLog(world, cursor)
        log.value = Commands(world, log, cursor)
        world._hand_out_pools(world._owed_pools)
        return log

    def take_over(self, earlier: Parameter, argument: Argument, world: World) -> bool:
        if isinstance(argument, CommandLog):
            world._logs[argument] = None  # It may have been retired, and a snapshot restored since.
        return isinstance(argument, CommandLog)


class WorldParameter(Parameter):
    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        return cls() if isinstance(annotation, type) and issubclass(annotation, Storage) else None

    def bind(self, world: World, cursor: Cursor) -> Argument:
        return Argument(world)

    def claims(self) -> Iterator[Claim]:
        yield claim_on_world(True)

    def for_condition(self) -> Parameter:
        return self  # It cannot be held to reading, but a condition has many uses for it.
