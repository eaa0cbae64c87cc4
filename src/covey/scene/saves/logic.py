"""What a save has beside its entities and `Resource`s. docs/state/save-format.md describes it."""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

from covey.scene.loading.registry import name_in_files, place_in_files

Tick = Annotated[int, Meta(ge=0, lt=(1 << 32) - (1 << 20))]
Position = Annotated[int, Meta(ge=0, lt=1 << 62)]
Id = Annotated[int, Meta(gt=0, lt=(1 << 63) - 1)]

_OUTSIDE = ("covey.app.", "covey.assets.", "covey.input.", "covey.window.")


class SavedQueue(Struct):
    """The events of one type; or the entities that have lost one component."""

    kind: tuple[str, str]
    is_of_removals: bool
    first: Position
    ends: tuple[Position, Position, Position]
    items: list[Any]
    is_held: bool
    """Its items wait for a fixed step."""


class SystemState(Struct, omit_defaults=True):
    """All but its last run go by the names of its parameters."""

    last_run: Tick
    kinds: dict[str, str] = field(default_factory=dict)
    """What each parameter that has state is, by which it is known under another name."""
    positions: dict[str, tuple[Position, Position]] = field(default_factory=dict)
    locals: dict[str, Any] = field(default_factory=dict)
    commands: dict[str, Any] = field(default_factory=dict)


class OneOff(Struct):
    function: Any
    is_observer: bool
    home: str | None = None
    """The variable of the program's that has the function, of which the save has only a copy."""


class Observer(Struct):
    kind: tuple[str, Any]
    handler: Any
    entity: Id | None
    owner: Id | None
    priority: Any
    maker: str | None
    before: str | None = None
    """The program's own next observer of the same kind, as of a scene that was entered later."""


class Systems(Struct):
    """It can be read only by an app that has bound its systems."""

    states: dict[str, SystemState]
    instances: dict[str, Any]
    plugins: dict[str, Any]
    one_offs: list[OneOff]
    observers: list[Observer]
    coroutines: list[tuple[str, Any]]
    valuable: list[tuple[str, str]] = field(default_factory=list)
    """What the log is to name if nothing takes it: a system with one of its parameters, or a class
    system with ""."""


class Logic(Struct):
    tick: Tick
    is_in_frame: bool
    has_started: bool
    """Startup had begun."""
    unentered: list[str]
    """The states whose first OnEnter had not."""
    announced: list[str]
    """The components whose OnAdd had an observer."""
    marks: dict[str, tuple[Tick, Tick]]
    resources: dict[str, Any]
    queues: list[SavedQueue]
    systems: Systems

    def marks_of(self, resource: type) -> tuple[int, int] | None:
        return self.marks.get(place_in_files(resource)) or self.marks.get(name_in_files(resource))


def is_of_outside(event: type) -> bool:
    """Whether the event tells of what lies outside the world, and so stays true after a load."""
    return event.__module__.startswith(_OUTSIDE)


def pool_name(system: str, parameter: str) -> str:
    """What a save calls the ids that are set aside for one system's Commands."""
    return f"{system}({parameter})"
