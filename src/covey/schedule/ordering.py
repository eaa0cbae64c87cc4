"""From the rules to one linear order."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from covey.ecs.errors import ScheduleError
from covey.schedule.rules import (
    ANY_ORDER,
    ANY_ORDER_BY_TYPE,
    BY_TYPE,
    INFERRED,
    NAMED,
    Rule,
    bits,
)


class Ordering:
    """Sorts systems by rules, with a bit mask per system. The lowest of `ranks` wins a tie."""

    def __init__(
        self, rules: list[Rule], ranks: Sequence[Any], names: Sequence[str], schedule: str
    ) -> None:
        count = len(ranks)
        self._rules, self._ranks, self._names, self._schedule = rules, ranks, names, schedule
        self.predecessors = [0] * count
        self.successors = [0] * count
        self.ancestors = [0] * count
        self.free_of = [0] * count
        """Those that it was said to be in any order with."""
        self.linear: list[int] = []
        self.direct: list[int] = []
        """Its predecessors, less most that it also follows by way of another."""
        self._descendants = [0] * count
        self._add(NAMED)
        self._cancel(ANY_ORDER)
        self._add(BY_TYPE)
        self.stated_successors = list(self.successors)
        """Those that must see its commands."""
        self._cancel(ANY_ORDER_BY_TYPE)
        self._add(INFERRED)

    def reason(self, earlier: int, later: int) -> str:
        """The words of the strongest rule that puts these in this order."""
        fitting = (
            rule
            for rule in self._rules
            if rule.strength % 2 and rule.earlier >> earlier & 1 and rule.later >> later & 1
        )
        wording = min(fitting, key=lambda rule: rule.strength).wording
        return wording.format(earlier=self._names[earlier], later=self._names[later])

    def _sides(self, strength: int) -> tuple[list[int], list[int]]:
        before, after = [0] * len(self._ranks), [0] * len(self._ranks)
        for rule in (each for each in self._rules if each.strength == strength):
            for later in bits(rule.later):
                before[later] |= rule.earlier
            for earlier in bits(rule.earlier):
                after[earlier] |= rule.later
        return before, after

    def _cancel(self, strength: int) -> None:
        for system, (before, after) in enumerate(zip(*self._sides(strength), strict=True)):
            self.free_of[system] |= before | after

    def _add(self, strength: int) -> None:
        if strength != NAMED and not any(rule.strength == strength for rule in self._rules):
            return
        for system, (before, after) in enumerate(zip(*self._sides(strength), strict=True)):
            exempt = 0 if strength == NAMED else self.free_of[system] | 1 << system
            # A chain of stronger edges overrides a weaker edge against it.
            self.predecessors[system] |= before & ~(exempt | self._descendants[system])
            self.successors[system] |= after & ~(exempt | self.ancestors[system])
        self.linear = self._sorted()
        self.ancestors, self.direct = _closure(self.predecessors, self.linear)
        self._descendants, _ = _closure(self.successors, reversed(self.linear), lowest_first=True)

    def _sorted(self) -> list[int]:
        """A system watches one predecessor at a time, so the work does not grow with the edges."""
        order: list[int] = []
        placed = 0
        ready: list[tuple[Any, int]] = []
        watchers: dict[int, list[int]] = defaultdict(list)
        waking: Iterable[int] = range(len(self._ranks))
        while True:
            for system in waking:
                if missing := self.predecessors[system] & ~placed:
                    watchers[missing.bit_length() - 1].append(system)
                else:
                    heapq.heappush(ready, (self._ranks[system], system))
            if not ready:
                break
            order.append(heapq.heappop(ready)[1])
            placed |= 1 << order[-1]
            waking = watchers.pop(order[-1], ())
        if len(order) < len(self._ranks):
            raise self._cycle_error(((1 << len(self._ranks)) - 1) & ~placed)
        return order

    def _cycle_error(self, stuck: int) -> Exception:
        # Every stuck system has a stuck predecessor, so walking backwards must come round.
        walked = [next(bits(stuck))]
        while (step := next(bits(self.predecessors[walked[-1]] & stuck))) not in walked:
            walked.append(step)
        cycle = walked[walked.index(step) :][::-1]
        edges = list(zip(cycle, cycle[1:] + cycle[:1], strict=True))
        lines = [
            f"  {self._names[a]} before {self._names[b]}: {self.reason(a, b)}" for a, b in edges
        ]
        advice = "Remove one of these rules."
        if any("infer_order" in line for line in lines):
            advice = "Settle one of these pairs with before, after or any_order_with."
        return ScheduleError(
            "\n".join([f"The order of {self._schedule} has a cycle:", *lines, advice])
        )


def _closure(
    edges: list[int], order: Iterable[int], lowest_first: bool = False
) -> tuple[list[int], list[int]]:
    """All that each system reaches, and the edges that it took to find that out."""
    reached, needed = [0] * len(edges), [0] * len(edges)
    known: dict[int, tuple[int, int]] = {}
    for system in order:
        if edges[system] not in known:
            found = used = 0
            while rest := edges[system] & ~found:
                nearest = (rest & -rest if lowest_first else rest).bit_length() - 1
                found |= reached[nearest] | 1 << nearest
                used = used & ~reached[nearest] | 1 << nearest
            known[edges[system]] = found, used
        reached[system], needed[system] = known[edges[system]]
    return reached, needed
