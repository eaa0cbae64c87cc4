"""Components that would be better off in sparse storage."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from covey.diagnostics.check.finding import Finding, Severity, counted, listed, warning_if
from covey.diagnostics.check.inspection import Inspection
from covey.diagnostics.check.places import is_users_class
from covey.diagnostics.check.rows import Ids, joined
from covey.diagnostics.check.runnables import Runnable
from covey.diagnostics.check.tracer import CheckTracer
from covey.plugin import component_types
from covey.tooling.world import is_sparse, tables_of


def _as_sparse(kind: type) -> str:
    return f'class {kind.__name__}({kind.__bases__[0].__name__}, storage="sparse"): ...'


class SmallTables(Inspection):
    code = "small-tables"

    def __init__(self, watch: CheckTracer) -> None:
        super().__init__(watch)
        self._most: dict[frozenset[type], int] = {}

    def end_frame(self) -> None:
        tables = tables_of(self.world)
        if len(tables) > max(len(self._most), self.limits.many_tables - 1):
            filled = {table.types: len(table) for table in tables if len(table)}
            self._most = max(self._most, filled, key=len)

    def findings(self) -> Iterator[Finding]:
        small = [types for types, rows in self._most.items() if rows < self.limits.small_table]
        if len(small) < self.limits.many_tables:
            return
        left, chosen = set(self._most), []
        own = {kind for types in left for kind in types if is_users_class(kind)}
        while own:
            # Each time the one that merges the most tables, while that is a fifth of them.
            merged = {kind: {types - {kind} for types in left} for kind in own}
            best = min(own, key=lambda kind: (len(merged[kind]), self.sources.of_class(kind)))
            if len(merged[best]) > 0.8 * len(left):
                break
            left = merged[best]
            own.remove(best)
            chosen.append(best)
        if len(left) * 4 <= len(self._most):
            entities = sum(self._most.values())
            yield self.finding(
                Severity.WARNING,
                self.sources.of_class(chosen[0]),
                None,
                f"{counted(entities, 'entity', 'entities')} lay in {len(self._most):,} tables, "
                "one for each mix of components. A loop pays for each table.",
                f"Store {listed(kind.__name__ for kind in chosen)} sparsely, which leaves "
                f"{counted(len(left), 'table')}.",
                "\n".join(map(_as_sparse, chosen)),
                entities=entities,
                tables=len(self._most),
                tables_left=len(left),
            )


class Churn(Inspection):
    """Only entities that stay alive count. One that is spawned or despawned moves no row."""

    code = "component-churn"

    def __init__(self, watch: CheckTracer) -> None:
        super().__init__(watch)
        self._holders: dict[Any, Ids] = {}
        self._living = joined(())
        self._sizes: list[int] = []
        self._examined: set[type] = set()
        self._epoch = self.world.epoch
        self._gains: Counter[Any] = Counter()
        self._losses: Counter[Any] = Counter()
        self._frames: dict[Any, set[int]] = defaultdict(set)
        self._movers: dict[Any, dict[str, None]] = defaultdict(dict)

    def before(self, runnable: Runnable) -> None:
        if not self._sizes:
            self._look(None)

    def after(self, runnable: Runnable) -> None:
        if runnable.runner.exclusive and runnable.is_users:
            self._look(runnable)

    def after_commands(self, runnable: Runnable) -> None:
        if runnable.is_users:
            self._look(runnable)

    def end_frame(self) -> None:
        self._look(None)

    def _look(self, mover: Runnable | None) -> None:
        world, rows = self.world, self.watch.rows
        living = joined(table.entities() for table in tables_of(world) if len(table))
        sizes = [len(table) for table in tables_of(world)]
        if sizes == self._sizes and np.array_equal(living, self._living):
            return
        for kind in [each for each in component_types(world) if each not in self._examined]:
            self._examined.add(kind)
            if is_users_class(kind) and not is_sparse(kind):
                self._holders[kind] = joined(())
        for kind, old in self._holders.items():
            new = self._holders[kind] = rows.holders_of(kind)
            if self._epoch == world.epoch and not np.array_equal(old, new):
                gains = int(np.isin(new[~np.isin(new, old)], self._living).sum())
                losses = int(np.isin(old[~np.isin(old, new)], living).sum())
                if gains or losses:
                    self._gains[kind] += gains
                    self._losses[kind] += losses
                    self._frames[kind].add(self.watch.frames)
                    self._movers[kind].update({mover.name: None} if mover else {})
        self._living, self._sizes, self._epoch = living, sizes, world.epoch

    def findings(self) -> Iterator[Finding]:
        total = self.watch.frames
        for kind, frames in self._frames.items():
            gains, losses, movers = self._gains[kind], self._losses[kind], self._movers[kind]
            is_habit = len(frames) >= max(self.limits.recurring_frames, total // 2)
            if is_habit and 4 * min(gains, losses) >= max(gains, losses):
                yield self.finding(
                    warning_if(gains + losses >= self.limits.churned_rows * total),
                    self.sources.of_class(kind),
                    next(iter(movers), None),
                    f"{kind.__name__} was added {counted(gains, 'time')} and removed "
                    f"{counted(losses, 'time')} in {counted(total, 'frame')}"
                    f"{f', by {listed(movers)}' if movers else ''}. Each time, all of the "
                    "entity's components are copied to another table.",
                    "Store it sparsely.",
                    _as_sparse(kind),
                    added=gains,
                    removed=losses,
                )
