"""One system in one schedule, with all that has been said about it."""

import types
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from covey.ecs.access import Claim
from covey.ecs.system import SystemFunction, SystemRunner, name_of_system
from covey.reflect.functions import FIRST_VERSION
from covey.schedule.class_systems import System, claims_on, overrides
from covey.schedule.modes import Mode
from covey.schedule.options import CheckedOptions, SystemSet


@dataclass(eq=False)
class Condition:
    """A run condition. Systems that got it together, or through a set, share one evaluation."""

    system: SystemFunction
    runner: SystemRunner | None = None
    earlier: SystemRunner | None = None  # as in SystemEntry
    is_halted: bool = False


@dataclass(eq=False)
class OptionSource:
    """Options, and the conditions made from them. `of_set` is the set that they were given to."""

    options: CheckedOptions
    of_set: SystemSet | None = None
    conditions: list[Condition] = field(init=False)

    def __post_init__(self) -> None:
        self.conditions = [
            Condition(SystemFunction(c, "condition")) for c in self.options.conditions
        ]


class SystemEntry:
    """One system in one schedule, with its options.

    If `added` is None, it stands for a set that has no members, and passes on that set's order.
    """

    def __init__(self, added: Any, own: list[OptionSource], is_one_off: bool = False) -> None:
        self.added = added
        self.own = own
        self.cls: type[System] | None = None
        self.instance: System | None = added if isinstance(added, System) else None
        self.system: SystemFunction | None = None
        self.runner: SystemRunner | None = None
        self.earlier: SystemRunner | None = None
        """Until it is bound: the runner whose Locals, events and changes it will go on with."""
        self.hooks: dict[str, SystemRunner] = {}
        """Its instance's `start` and `stop`. Until it has one: those that it will go on with."""
        self.services: Any = None
        """Those of its scene, if it was added to one."""
        self.is_halted = False  # it failed too often in a row
        self.failed_to_start = False
        # These follow from the schedule's sets.
        self.sources = own
        self.sets: list[SystemSet] = []
        if self.instance is not None or (isinstance(added, type) and issubclass(added, System)):
            self.cls = added if isinstance(added, type) else type(added)
        self.name = self.cls.__name__ if self.cls else name_of_system(added)
        role: Any = "one-off" if is_one_off else "system"
        if self.cls is None and added is not None:
            self.system = SystemFunction(added, role)
        elif self.cls is not None and overrides(self.cls, "update"):
            self.system = SystemFunction(unbound_hook(self.cls, "update"), role, self.name)

    def setting(self, name: str, default: Any) -> Any:
        """The system's own word counts, and then that of its nearest set."""
        given = (getattr(source.options, name) for source in self.sources)
        return next((each for each in given if each is not None), default)

    def runs_in(self, default: Mode) -> Mode:
        modes: Mode = self.setting("modes", default)
        return modes

    @property
    def conditions(self) -> list[Condition]:
        sources = () if self.added is None else self.sources
        return [condition for source in sources for condition in source.conditions]

    @property
    def own_conditions(self) -> list[Condition]:
        """Those that it does not have through a set."""
        return [condition for source in self.own for condition in source.conditions]

    @property
    def queues_commands(self) -> bool:
        return self.system is not None and self.system.queues_commands

    def claims(self) -> list[Claim]:
        own = [] if self.system is None else self.system.claims()
        return own + (claims_on(self.cls) if self.cls and own else [])

    def keys(self) -> list[Any]:
        """Everything that a rule, or `set_enabled`, may know it by."""
        known_as = [self.added, self.cls, self.instance]
        return [*dict.fromkeys(key_of(each) for each in known_as if each is not None), *self.sets]


def key_of(target: Any) -> Any:
    """Bound methods are equal without being the same object. Instances are the other way round."""
    target = getattr(target, "__dict__", {}).get(FIRST_VERSION, target)
    return target if isinstance(target, Hashable) and not isinstance(target, System) else id(target)


def unbound_hook(cls: type[System], hook: str) -> Any:
    """A method with the signature that it will have, before there is an instance."""
    found = getattr(cls, hook)
    is_plain = isinstance(
        next(vars(b)[hook] for b in cls.__mro__ if hook in vars(b)), types.FunctionType
    )
    return types.MethodType(found, cls) if is_plain else found
