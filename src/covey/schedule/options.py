"""The options of a system: its order, sets, run conditions and modes."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypedDict, TypeVar, Unpack, get_origin, overload

from covey.ecs import mistakes
from covey.ecs.errors import ScheduleError
from covey.schedule.class_systems import System
from covey.schedule.labels import ScheduleLabel
from covey.schedule.modes import Mode

D = TypeVar("D", bound=Callable[..., Any])


@dataclass(frozen=True)
class SystemSet:
    """A name for a group of systems. Two with the same name are the same set."""

    name: str

    def __repr__(self) -> str:
        return f"SystemSet({self.name!r})"


@dataclass(frozen=True)
class Chain:
    links: tuple["Targets", ...]


Systems: TypeAlias = Callable[..., Any] | System | Chain | tuple["Systems", ...]
Targets: TypeAlias = Callable[..., Any] | System | SystemSet | Chain | tuple["Targets", ...]
Types: TypeAlias = type | tuple[type, ...]


def chain(*systems: Targets) -> Chain:
    """Order systems one after another, so that each sees the commands of those before it.

    A tuple among them is one link, whose members have no order among themselves.
    """
    return Chain(systems)


class SystemOptions(TypedDict, total=False):
    before: Targets
    after: Targets
    any_order_with: Targets
    before_readers_of: Types
    after_readers_of: Types
    before_writers_of: Types
    after_writers_of: Types
    any_order_with_readers_of: Types
    any_order_with_writers_of: Types
    in_set: SystemSet | tuple[SystemSet, ...]
    run_if: Callable[..., bool] | tuple[Callable[..., bool], ...]
    order: float
    modes: Mode | tuple[Mode, ...]
    threaded: bool


@dataclass(frozen=True, eq=False)
class CheckedOptions:
    """One call's options, checked. A setting that is None was not given."""

    rules: list[tuple[str, Any]] = field(default_factory=list)  # (option, target)
    sets: list[SystemSet] = field(default_factory=list)
    conditions: list[Any] = field(default_factory=list)
    order: float | None = None
    modes: Mode | None = None
    threaded: bool | None = None


def members(value: Any) -> Iterator[Any]:
    """Everything in nested tuples, lists and chains."""
    if isinstance(value, (tuple, list, Chain)):
        for each in value.links if isinstance(value, Chain) else value:
            yield from members(each)
    else:
        yield value


def read_options(given: Mapping[str, Any]) -> CheckedOptions:
    known = SystemOptions.__annotations__
    listed: dict[str, list[Any]] = {name: [] for name in known}
    for name, value in given.items():
        if name not in known:
            raise TypeError(f"Systems have no option {name!r}.{mistakes.did_you_mean(name, known)}")
        listed[name] = [] if value is None else list(members(value))
        for each in listed[name]:
            _check(name, each)
    modes = Mode(0)
    for mode in listed.pop("modes"):
        modes |= mode
    for name in ("order", "threaded"):
        if len(listed[name]) > 1:
            raise TypeError(f"{name} takes one value, not {given[name]!r}.")
    order, threaded = (next(iter(listed.pop(name)), None) for name in ("order", "threaded"))
    sets, conditions = listed.pop("in_set"), listed.pop("run_if")
    rules = [
        (name, get_origin(each) or each) for name, targets in listed.items() for each in targets
    ]
    return CheckedOptions(
        rules, sets, conditions, order, None if given.get("modes") is None else modes, threaded
    )


def _check(option: str, value: Any) -> None:
    if option.endswith("_of"):
        wanted, fits = "component or resource types", isinstance(get_origin(value) or value, type)
    elif option in ("before", "after", "any_order_with"):
        is_other_class = isinstance(value, type) and not issubclass(value, System)
        wanted = (
            f"systems and sets (for a type there is {option}_writers_of)"
            if is_other_class
            else "systems and sets"
        )
        fits = (callable(value) or isinstance(value, (System, SystemSet))) and not is_other_class
    else:
        wanted, kinds = _SETTINGS[option]
        fits = isinstance(value, kinds) and value == value  # NaN has no place in an order.
    if not fits:
        raise ScheduleError(f"{option} takes {wanted}, and {mistakes.shown(value)} is not one.")


_SETTINGS: dict[str, tuple[str, Any]] = {
    "in_set": ('a SystemSet("name")', SystemSet),
    "run_if": ("conditions", object),
    "order": ("a number", (int, float)),
    "modes": ("modes such as Mode.PLAY", Mode),
    "threaded": ("True or False", bool),
}


@dataclass(frozen=True)
class SystemDeclaration:
    """The schedule and the options that `@system` has given to a system."""

    schedule: ScheduleLabel | None
    options: CheckedOptions


@overload
def system(definition: D, /) -> D: ...
@overload
def system(
    schedule: ScheduleLabel | None = None, /, **options: Unpack[SystemOptions]
) -> Callable[[D], D]: ...
def system(first: Any = None, /, **options: Any) -> Any:
    """Decorate a function or a System class with the options that `add_systems` takes.

    With a schedule, `App.add_module` adds it there.
    """
    if callable(first):
        return system(None, **options)(first)
    if first is not None and not isinstance(first, ScheduleLabel):
        raise ScheduleError(
            f"@system takes a schedule such as Update, not {mistakes.shown(first)}."
        )
    declaration = SystemDeclaration(first, read_options(options))

    def declare(definition: D) -> D:
        setattr(definition, "__covey_declarations__", (*declarations_of(definition), declaration))  # noqa: B010
        return definition

    return declare


def declarations_of(definition: Any) -> tuple[SystemDeclaration, ...]:
    """Those of the definition itself: a subclass does not inherit them."""
    owner = type(definition) if isinstance(definition, System) else definition
    found = getattr(getattr(owner, "__func__", owner), "__dict__", {})
    declarations: tuple[SystemDeclaration, ...] = found.get("__covey_declarations__", ())
    return declarations
