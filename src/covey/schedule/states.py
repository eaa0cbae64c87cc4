"""States: `State[Game]`, and entities that last as long as one."""

import ast
import enum
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

from covey.ecs.derived import once_per_enum
from covey.ecs.errors import ScheduleError
from covey.ecs.parameters import Parameter, ResourceParameter
from covey.ecs.record_type import RecordType
from covey.ecs.records import Component, Resource
from covey.ecs.system import SystemFunction
from covey.resumable.errors import MissingSource
from covey.resumable.sources import definition_of
from covey.schedule.labels import check_state

S = TypeVar("S", bound=enum.Enum)


class State(Resource, Generic[S]):
    """A system parameter with the game's current member of an Enum, as in `State[Game]`."""

    _enum: ClassVar[Any] = None
    # Systems that may set it keep their order, but ordering rules do not count that as writing.
    _claimed_as: ClassVar[str] = "state"
    if TYPE_CHECKING:  # Each State[...] declares these with its own Enum.
        _current: S
        _next: S

    def __class_getitem__(cls, states: Any) -> Any:
        if isinstance(states, (TypeVar, str)) or states is Any:
            return super().__class_getitem__(states)  # type: ignore[misc]
        if not (isinstance(states, type) and issubclass(states, enum.Enum)):
            raise TypeError(f"State takes an Enum class, as in State[Game], not {states!r}.")
        return state_class(states)

    @property
    def current(self) -> S:
        """The state that the game is in now."""
        return self._current

    def set(self, state: S) -> None:
        """Change state at the start of the next frame. The last call before then counts."""
        self._next = state

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._current!r})"


@once_per_enum
def state_class(states: type[enum.Enum]) -> Any:
    """The resource class that `State[states]` is."""
    namespace = {
        "__annotations__": {"_current": states, "_next": states},
        "__module__": __name__,
        "_enum": states,
        "_advice_when_missing": f"Call app.init_state({states.__name__}.{next(iter(states)).name})",
    }
    return RecordType(f"State[{states.__name__}]", (State,), namespace)


class StateParameter(ResourceParameter):
    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        if annotation is State:
            raise ScheduleError("State needs its Enum, as in State[Game].")
        is_state = isinstance(annotation, type) and issubclass(annotation, State)
        return cls(annotation, writable=True) if is_state else None

    def for_condition(self) -> Parameter:
        return StateParameter(self.kind, writable=False)


def may_set(system: SystemFunction | None, state: type) -> bool:
    """Whether a system could set this State. Only then can its order among its like matter.

    It could not if it only reads the State by its annotation, or if its source uses the parameter
    for nothing but `.current`.
    """
    if system is None:
        return False
    return any(
        not _only_reads_current(system.function, name)
        for name, parameter in system.parameters.items()
        if any(claim.kind is state and claim.writes for claim in parameter.claims())
    )


def _only_reads_current(function: Any, parameter: str) -> bool:
    try:
        nodes = list(ast.walk(definition_of(function.__code__)))
    except (AttributeError, MissingSource):
        return False
    reads = {n.value for n in nodes if isinstance(n, ast.Attribute) and n.attr == "current"}
    uses = {n for n in nodes if isinstance(n, ast.Name) and n.id == parameter}
    # A decorator's wrapper, or a NamedTuple, gets the State under another name.
    return uses <= reads and any(isinstance(n, ast.arg) and n.arg == parameter for n in nodes)


class DespawnOnExit(Component, frozen=True):
    """A component that despawns its entity when the game leaves this state."""

    state: object

    def __post_init__(self) -> None:
        check_state(self.state, "DespawnOnExit")
