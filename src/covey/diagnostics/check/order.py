"""Findings about the order of systems."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from covey import SystemSet
from covey.diagnostics.check.finding import Finding, Severity, listed, warning_if
from covey.diagnostics.check.inspection import Inspection
from covey.diagnostics.check.places import code_of, is_users, is_users_class
from covey.diagnostics.check.runnables import Runnable
from covey.diagnostics.check.tracer import CheckTracer
from covey.tooling.schedules import OptionSource, ScheduleLabel, SystemEntry, key_of
from covey.tooling.systems import name_of_system


class UnorderedWriters(Inspection):
    """Only of two that ran in one pass, and could then both write the very same value."""

    code = "unordered-writers"

    def __init__(self, watch: CheckTracer) -> None:
        super().__init__(watch)
        self._plans_seen = 0
        self._rivals: dict[Runnable, dict[tuple[Runnable, str, Any], None]] = defaultdict(dict)
        self._shared: dict[tuple[Runnable, Runnable], dict[Any, int]] = defaultdict(dict)

    def before(self, runnable: Runnable) -> None:
        while self._plans_seen < len(self.watch.plans):
            self._read_next_plan()
        for rival in list(self._rivals.get(runnable, ())):
            first, role, kind = rival
            if first.last_pass == self.watch.passes[-1][0]:
                count = self._count_shared(first, runnable, kind) if role == "component" else 0
                if count or role != "component":
                    self._shared[first, runnable][kind] = count
                    del self._rivals[runnable][rival]

    def findings(self) -> Iterator[Finding]:
        for (first, second), shared in self._shared.items():
            own, other = (second, first) if second.is_users else (first, second)
            kind, count = next(iter(shared)), max(shared.values())
            yield self.finding(
                Severity.WARNING,
                self.sources.of_write(own.code, kind, own.writers_of(kind)),
                own.name,
                f"{first.name} and {second.name} both write {listed(k.__name__ for k in shared)}"
                + (
                    f" of the same {'entity' if count == 1 else f'{count:,} entities'}"
                    * bool(count)
                )
                + f" in {own.label}. {first.name} runs first only because it was added first.",
                "State the order that you mean. If it does not matter, say any_order_with.",
                f"app.add_systems({own.label}, {own.name}, "
                f"{'after' if own is second else 'before'}={other.name})",
                entities=count,
            )

    def _read_next_plan(self) -> None:
        plan, runnables = self.watch.plans[self._plans_seen], self.watch.runnables
        self._plans_seen += 1
        for earlier, later, over in plan.ambiguous_pairs():
            first, second = runnables.get(plan.entries[earlier]), runnables.get(plan.entries[later])
            if first and second and (first.is_users or second.is_users):
                theirs = {(claim.role, claim.kind) for claim in first.claims if claim.writes}
                for claim in (c for c in second.claims if c.writes and (c.role, c.kind) in theirs):
                    # The engine's resources, such as Audio and Gizmos, take requests from all.
                    is_own = claim.role == "resource" and is_users_class(claim.kind)
                    is_state = claim.role == "state" and claim.kind.__name__ in over
                    if claim.role == "component" or is_own or is_state:
                        self._rivals[second][first, claim.role, claim.kind] = None

    def _count_shared(self, first: Runnable, second: Runnable, component: type) -> int:
        rows = self.watch.rows
        ids = rows.holders_of(component)
        for runnable in (first, second):
            reached = [rows.matching(spec) for spec in runnable.writers_of(component).values()]
            ids = ids[np.isin(ids, np.concatenate(reached))]
        return len(ids)


class AbsentTarget(Inspection):
    code = "absent-target"

    def findings(self) -> Iterator[Finding]:
        homes: dict[Any, dict[ScheduleLabel, None]] = defaultdict(dict)
        holders: dict[tuple[ScheduleLabel, OptionSource], SystemEntry] = {}
        for plan in [*self.watch.plans, *self.watch.app._schedules.plans()]:
            for entry in plan.entries:
                for key in entry.keys():  # noqa: SIM118
                    homes[key][plan.label] = None
                for source in entry.sources:
                    holders.setdefault((plan.label, source), entry)
        for (label, source), entry in holders.items():
            for option, target in source.options.rules:
                found = list(homes[key_of(target)])
                if option in ("before", "after") and label not in found:
                    yield from self._about(entry, source, label, option, target, found)

    def _about(
        self,
        entry: SystemEntry,
        source: OptionSource,
        label: ScheduleLabel,
        option: str,
        target: Any,
        homes: list[ScheduleLabel],
    ) -> Iterator[Finding]:
        code = code_of(entry.system.function) if entry.system else None
        is_own = code is not None and is_users(code.co_filename) and source.of_set is None
        is_set = isinstance(target, SystemSet)
        name = repr(target) if is_set else name_of_system(target)
        holder = entry.name if source.of_set is None else repr(source.of_set)
        if is_own and code is not None:
            self.sources.add(code.co_filename)
        place = self.sources.of_option(option, target.name if is_set else name, entry.name)
        if place is None and is_own and code is not None:
            place = self.sources.of_function(code)
        if place is None:
            return  # The engine's plugins name each other's systems, in case they are there.
        said = f"{holder} has {option}={name}, which does nothing:"
        if homes:
            own, others = self.watch.phase_of(label), [self.watch.phase_of(h) for h in homes]
            holds = own is not None and all(
                other is not None and (other < own) == (option == "after") for other in others
            )
            yield self.finding(
                warning_if(not holds),
                place,
                entry.name,
                f"{said} it is in {label}, and {name} is in {listed(map(repr, homes))}.",
                "The frame runs them in that order anyway, so remove the option."
                if holds
                else "An order holds only within one schedule. Put both into the same.",
                "" if holds else f"app.add_systems({homes[0]}, {entry.name}, {option}={name})",
            )
        else:
            yield self.finding(
                warning_if(not self.watch.has_unseen_scenes),
                place,
                entry.name,
                f"{said} {name} {'has no systems' if is_set else 'was never added'}.",
                "Add it, or remove the option.",
                f"app.add_systems({label}, {f'..., in_set={name}' if is_set else name})",
            )
