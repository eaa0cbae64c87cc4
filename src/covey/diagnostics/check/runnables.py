"""Whatever takes a turn in a frame: a system, a run condition, or one hook of a script."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType
from typing import Any, TypeVar

from covey import Startup
from covey.diagnostics.check.places import code_of, is_users
from covey.tooling.schedules import ScheduleLabel, StateLabel, SystemEntry
from covey.tooling.systems import Claim, Parameter, QueryParameter, SystemRunner
from covey.tooling.world import QuerySpec

P = TypeVar("P", bound=Parameter)


@dataclass(eq=False)
class Runnable:
    name: str
    runner: SystemRunner
    label: ScheduleLabel
    entry: SystemEntry
    """Its place in the schedule: its own, that of the system it guards, or that of all scripts."""
    is_condition: bool = False
    is_script: bool = False
    runs: int = 0
    last_frame: int = -1
    last_pass: int = -1
    """Which run of a schedule it last ran in."""
    claims: list[Claim] = field(init=False)

    def __post_init__(self) -> None:
        self.claims = self.runner.system.claims()

    @cached_property
    def code(self) -> CodeType:
        """For one of the engine's conditions, that of the system which was given it."""
        own = code_of(self.runner.system.function)
        assert own is not None
        if self.is_condition and not is_users(own.co_filename) and self.entry.system is not None:
            return code_of(self.entry.system.function) or own
        return own

    @cached_property
    def is_users(self) -> bool:
        return is_users(self.code.co_filename)

    @property
    def is_one_off(self) -> bool:
        return is_one_off(self.label)

    def parameters(self, kind: type[P]) -> Iterator[tuple[str, P, Any]]:
        """Each one's name, description and value, also within a condition that combines others."""
        runners = [self.runner]
        for runner in runners:
            pairs = zip(runner.system.parameters.items(), runner.arguments, strict=True)
            for (name, parameter), argument in pairs:
                if isinstance(parameter, kind):
                    yield name, parameter, argument.value
                elif hasattr(parameter, "conditions"):
                    runners += argument.value

    @cached_property
    def queries(self) -> dict[str, QuerySpec]:
        return {name: query.spec for name, query, _ in self.parameters(QueryParameter)}

    def writers_of(self, component: type) -> dict[str, QuerySpec]:
        """Its queries that have `Mut[component]`."""
        return {
            name: spec
            for name, spec in self.queries.items()
            if any(term.component is component and term.writable for term in spec.terms)
        }

    def may_write(self, kind: type) -> bool:
        return self.runner.exclusive or any(c.kind is kind and c.writes for c in self.claims)


def is_one_off(label: ScheduleLabel) -> bool:
    return label == Startup or isinstance(label, StateLabel)
