"""A schedule's order, sync points and ambiguities. Making one binds and compiles nothing."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from covey.ecs.access import Claim, Conflicts
from covey.schedule.entry import SystemEntry
from covey.schedule.labels import ScheduleLabel
from covey.schedule.modes import Mode
from covey.schedule.ordering import Ordering
from covey.schedule.rules import bits, rules_of
from covey.schedule.states import may_set


@dataclass(frozen=True)
class ScheduleSettings:
    infer_order: bool = False
    apply_commands: Literal["ordered", "each", "end"] = "ordered"
    shuffle: int | None = None


@dataclass(frozen=True)
class Ambiguity:
    """Two systems that conflict, where only the order of adding says which runs first."""

    schedule: ScheduleLabel
    first: str
    second: str
    over: tuple[str, ...]

    def __str__(self) -> str:
        return (
            f"In {self.schedule}, {self.first} and {self.second} conflict over "
            f"{', '.join(self.over)}, and have no stated order. "
            "Use before, after or any_order_with."
        )


class SchedulePlan:
    """The order and the stages of a schedule's systems.

    Systems are known by their position in `entries`, which is the order of adding.
    """

    def __init__(
        self,
        label: ScheduleLabel,
        entries: Sequence[SystemEntry],
        chains: Sequence[tuple[int, int]],
        settings: ScheduleSettings,
        default_modes: Mode,
    ) -> None:
        self.label = label
        self.entries = entries
        self._default_modes = default_modes
        ties = list(range(len(entries)))
        if settings.shuffle is not None:
            random.Random(settings.shuffle).shuffle(ties)
        ranks = [
            (e.added is not None, e.setting("order", 0), tie)
            for e, tie in zip(entries, ties, strict=True)
        ]
        rules = rules_of(entries, chains, settings.infer_order)
        self.ordering = Ordering(rules, ranks, [entry.name for entry in entries], repr(label))
        self.stages = self._cut(settings.apply_commands)
        """The linear order, with a sync point after each stage."""

    def _cut(self, policy: str) -> list[list[int]]:
        stages: list[list[int]] = [[]]
        owed = 0  # the systems that must see commands that have yet to apply
        for system in self.ordering.linear:
            if owed >> system & 1 and self.entries[system].added is None:
                owed |= self.ordering.stated_successors[system]  # An empty set only passes it on.
            elif owed >> system & 1:
                stages.append([])
                owed = 0
            stages[-1].append(system)
            if self.entries[system].queues_commands and policy != "end":
                owed |= -1 if policy == "each" else self.ordering.stated_successors[system]
        return stages

    def edges(self) -> Iterator[tuple[int, int, str]]:
        """`(earlier, later, reason)` for each rule or conflict that no other edges imply."""
        conflicts, follows = Conflicts(), list(self.ordering.ancestors)
        place = {system: at for at, system in enumerate(self.ordering.linear)}
        for later in self.ordering.linear:
            stated = list(bits(self.ordering.direct[later]))
            yield from (
                (earlier, later, self.ordering.reason(earlier, later)) for earlier in stated
            )
            for earlier in stated:
                follows[later] |= follows[earlier]
            for earlier in sorted(
                conflicts.add(later, self._claims(later)), key=place.__getitem__, reverse=True
            ):
                if not follows[later] >> earlier & 1:
                    follows[later] |= follows[earlier] | 1 << earlier
                    over = _names(_disputed(self._claims(earlier), self._claims(later)))
                    yield earlier, later, f"they conflict over {', '.join(over)}"

    def ambiguities(self) -> Iterator[Ambiguity]:
        for earlier, later, over in self.ambiguous_pairs():
            yield Ambiguity(self.label, self.entries[earlier].name, self.entries[later].name, over)

    def ambiguous_pairs(self) -> Iterator[tuple[int, int, tuple[str, ...]]]:
        """The same by position, since two systems may share a name."""
        linear = self.ordering.linear
        claims = {system: self._claims(system) for system in linear}
        for at, later in enumerate(linear):
            settled = self.ordering.ancestors[later] | self.ordering.free_of[later]
            for earlier in (each for each in linear[:at] if not settled >> each & 1):
                first, second = self.entries[earlier], self.entries[later]
                if first.setting("order", 0) < second.setting("order", 0):
                    continue
                if not first.runs_in(self._default_modes) & second.runs_in(self._default_modes):
                    continue
                disputed = [
                    claim
                    for claim in _disputed(claims[earlier], claims[later])
                    if claim.role != "state"
                    or all(may_set(each.system, claim.kind) for each in (first, second))
                ]
                if disputed:
                    yield earlier, later, _names(disputed)

    def _claims(self, system: int) -> list[Claim]:
        entry = self.entries[system]
        return entry.claims() + [
            claim for each in entry.conditions for claim in each.system.claims()
        ]


def _disputed(first: list[Claim], second: list[Claim]) -> list[Claim]:
    return [claim for claim in first if any(map(claim.conflicts_with, second))]


def _names(claims: list[Claim]) -> tuple[str, ...]:
    return tuple(dict.fromkeys("the World" if c.kind is None else c.kind.__name__ for c in claims))
