"""Systems that are classes, and `Attached`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Self, TypeAlias, TypeVar

from covey.ecs import mistakes
from covey.ecs._core import Argument, Cursor
from covey.ecs.access import Claim
from covey.ecs.errors import ScheduleError
from covey.ecs.extensions import WorldExtension
from covey.ecs.external import is_external
from covey.ecs.parameters import Parameter
from covey.ecs.program import numbered
from covey.ecs.query_spec import Mark
from covey.ecs.scopes import remember_names
from covey.ecs.world import World
from covey.reflect.annotations import unwrap

T = TypeVar("T")

Attached: TypeAlias = Annotated[T, Mark.ATTACHED]
"""A system parameter that gives the app's instance of a System class: `Attached[Spawner]`.

The two systems never run at the same time.
"""


class System:
    """The base class of systems with state and a lifetime. Override any of its four hooks.

    Add the class, and the app makes it with the services that its `__init__` asks for; or add an
    instance. `start`, `update` and `stop` take any system parameters.
    """

    _is_system = True

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for hook in ("__init__", "start", "update", "stop"):
            remember_names(vars(cls).get(hook))

    async def prepare(self) -> None:
        """Override this to await something before the first frame, when there is no world yet."""

    def start(self, *args: Any, **kwargs: Any) -> Any:
        """Override this to run once, before Startup."""

    def update(self, *args: Any, **kwargs: Any) -> Any:
        """Override this to run whenever the system's schedule does."""

    def stop(self, *args: Any, **kwargs: Any) -> Any:
        """Override this to run once when the app closes. It runs only if `start` has."""


def overrides(cls: type[System], hook: str) -> bool:
    return getattr(cls, hook) is not getattr(System, hook)


@dataclass
class Instances(WorldExtension):
    """The class systems of one world's app."""

    found: list[System] = field(default_factory=list)
    attached: dict[Argument, type] = field(default_factory=dict)
    """Each Attached argument. It has None while the app has no such system."""
    returning: list[System] = field(default_factory=list)
    """Those that a restore has brought back with their scene, and that are about to start."""

    def hand_out(self) -> None:
        """Give the instances that were added to the arguments that have been waiting for them."""
        for argument, kind in self.attached.items():
            if argument.value is None and len(found := self.of(kind)) == 1:
                argument.value = found[0]

    def withdraw(self, instance: System) -> None:
        self.found = [each for each in self.found if each is not instance]
        for argument in self.attached:
            if argument.value is instance:
                argument.value = None

    def of(self, cls: type) -> list[System]:
        exact = [each for each in self.found if type(each) is cls]
        return exact or [each for each in self.found if isinstance(each, cls)]


def class_systems_of(world: World) -> dict[str, System]:
    """The instances whose fields are the game's state, by names that are the same in each run."""
    instances = world.extension(Instances)
    found = instances.found + instances.returning
    own = [each for each in found if not is_external(type(each))]
    return numbered((type(each).__name__, each) for each in own) if own else {}


def claims_on(cls: type) -> list[Claim]:
    """Whoever has an instance may be known to another system by any of its classes."""
    bases = [base for base in cls.__mro__ if issubclass(base, System) and base is not System]
    return [Claim("system", base, True) for base in bases]


@dataclass
class AttachedParameter(Parameter):
    kind: type
    optional: bool
    may_wait: bool = False
    """An observer can be older than the instance, which is made as the next frame begins."""

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        kind, marks, optional = unwrap(annotation)
        if Mark.ATTACHED not in marks:
            return None
        if not (isinstance(kind, type) and issubclass(kind, System)) or kind is System:
            raise ScheduleError(f"Attached takes a subclass of System, not {mistakes.shown(kind)}.")
        return cls(kind, optional)

    def bind(self, world: World, cursor: Cursor) -> Argument:
        instances = world.extension(Instances)
        found, name = instances.of(self.kind), self.kind.__name__
        if len(found) > 1:
            raise ScheduleError(
                f"Attached[{name}] could be any of {len(found)} systems. Give each a subclass."
            )
        if not (found or self.optional or self.may_wait):
            raise self._missing()
        argument = Argument(found[0] if found else None)
        instances.attached[argument] = self.kind
        return argument

    def take_over(self, earlier: Parameter, argument: Argument, world: World) -> bool:
        return False

    def around(self, call: Callable[..., Any], argument: Argument) -> Callable[..., Any]:
        def call_if_attached(*values: Any) -> Any:
            if argument.value is None:
                raise self._missing()
            return call(*values)

        return call if self.optional else call_if_attached

    def claims(self) -> Iterator[Claim]:
        yield from claims_on(self.kind)

    def for_one_off(self) -> Parameter:
        return replace(self, may_wait=True)

    def for_condition(self) -> Parameter:
        return self

    def _missing(self) -> Exception:
        name = self.kind.__name__
        return ScheduleError(
            f"Attached[{name}] needs that system, and the app has made none. Add it with "
            f"add_systems before the frame, or ask for Attached[{name}] | None."
        )
