"""Writes that change nothing, and still count as changes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from covey.diagnostics.check.finding import Finding, Severity, counted, listed
from covey.diagnostics.check.inspection import Inspection
from covey.diagnostics.check.rows import Ids, Writes, is_surely_equal, joined
from covey.diagnostics.check.runnables import Runnable
from covey.diagnostics.check.tracer import CheckTracer
from covey.plugin import field_values, resource_slot
from covey.tooling.fields import is_record_type
from covey.tooling.schedules import _ChangeOf
from covey.tooling.systems import CommandLog, ResourceParameter, _plain_function
from covey.tooling.values import Record, leaf_values
from covey.tooling.world import QuerySpec, asks_about_changes, filled_parts, fresh_tick


@dataclass
class _Tally:
    frames: set[int] = field(default_factory=set)
    equal: int = 0
    changed: int = 0
    readers: dict[Runnable, None] = field(default_factory=dict)


class EqualWrites(Inspection):
    """Only where most of a system's writes are such, and a reader of changes gets those rows."""

    code = "equal-write"

    def __init__(self, watch: CheckTracer) -> None:
        super().__init__(watch)
        # By type. A resource's readers have no query.
        self._readers: dict[Any, list[tuple[Runnable, QuerySpec | None]]] = defaultdict(list)
        self._open: dict[Runnable, dict[Any, Any]] = {}
        self._tallies: dict[tuple[Runnable, Any], _Tally] = defaultdict(_Tally)

    def meet(self, runnable: Runnable) -> None:
        function = _plain_function(runnable.runner.system.function)
        asks = runnable.is_users and asks_about_changes(function, [])
        for spec in runnable.queries.values():
            watched = {c for clause in spec.clauses for test, c in clause if test == "changed"}
            fetched = {term.component for term in spec.terms if term.component and asks}
            for component in watched | fetched:
                self._readers[component].append((runnable, spec))
        resources = [each.kind for _, each, _ in runnable.parameters(_ChangeOf)]
        resources += [each.kind for _, each, _ in runnable.parameters(ResourceParameter) if asks]
        for kind in filter(is_record_type, resources):
            self._readers[kind].append((runnable, None))

    def before(self, runnable: Runnable) -> None:
        if runnable.is_users and not runnable.is_one_off:
            kinds = filter(self._is_minded, filter(runnable.may_write, self._readers))
            self._open[runnable] = {kind: self._capture(kind) for kind in kinds}

    def after(self, runnable: Runnable) -> None:
        if runnable not in self._open:
            return
        for kind, old in self._open.pop(runnable).items():
            if isinstance(old, Writes):
                equal, changed, _ = old.since()
                self._count(runnable, kind, equal, len(changed))
            elif old is not None and (slot := resource_slot(self.world, kind)).marks[0] >= old[0]:
                is_equal = slot.value is not None and is_surely_equal(old[1], _values(slot.value))
                self._count(runnable, kind, np.zeros(int(is_equal), np.int64), not is_equal)
        self._count_inserts(runnable)

    def _is_minded(self, kind: Any) -> bool:
        if any(reader.is_users for reader, _ in self._readers[kind]):
            return True
        rows = sum(len(part.table) for part in filled_parts(self.world, kind))
        return rows >= self.limits.rewritten_rows

    def _capture(self, kind: Any) -> Any:
        if is_record_type(kind, "component"):
            return Writes(self.world, self.watch.rows, kind)
        value = resource_slot(self.world, kind).value
        return None if value is None else (fresh_tick(self.world), _values(value))

    def _count_inserts(self, runnable: Runnable) -> None:
        """Those that wait in its Commands. Inserting over a component is a write too."""
        outcomes: dict[Any, list[tuple[int, bool]]] = defaultdict(list)
        for log in (each for each in runnable.runner.arguments if isinstance(each, CommandLog)):
            for entity, values in log.value._waiting_inserts():
                for new in (each for each in values if type(each) in self._readers):
                    if (old := self.world.try_get(entity, type(new))) is not None:
                        is_equal = is_surely_equal(_values(old), _values(new))
                        outcomes[type(new)].append((entity, is_equal))
        for kind, pairs in outcomes.items():
            equal = np.array([entity for entity, is_equal in pairs if is_equal], np.int64)
            self._count(runnable, kind, equal, len(pairs) - len(equal))

    def _count(self, writer: Runnable, kind: Any, equal: Ids, changed: int) -> None:
        tally = self._tallies[writer, kind]
        tally.changed += changed
        woken = []
        for reader, spec in self._readers[kind] if len(equal) else ():
            is_active = reader.runs and reader.last_frame >= self.watch.frames - 1
            is_minded = reader.is_users or len(equal) >= self.limits.rewritten_rows
            if reader is not writer and is_active and is_minded:
                ids = equal[np.isin(equal, self.watch.rows.matching(spec))] if spec else equal
                if len(ids):
                    tally.readers[reader] = None
                    woken.append(ids)
        if woken:
            tally.frames.add(self.watch.frames)
            tally.equal += len(np.unique(joined(woken)))

    def findings(self) -> Iterator[Finding]:
        for (writer, kind), tally in self._tallies.items():
            frames = len(tally.frames)
            is_habit = frames >= max(self.limits.recurring_frames, self.watch.frames // 4)
            if is_habit and tally.equal > tally.changed:
                name = self.sources.written_field(writer.code, kind)
                fix, example = "Write it only when it differs.", "if old != new:\n    ..."
                if "columns" in writer.code.co_names:
                    fix = "columns() stamps all that it hands out as Mut. Loop over the rows, and "
                    fix += "write only what differs."
                if name is not None:
                    example = f"if {name} != new:\n    {name} = new"
                yield self.finding(
                    Severity.WARNING,
                    self.sources.of_write(writer.code, kind, writer.writers_of(kind)),
                    writer.name,
                    f"{writer.name} rewrote {kind.__name__} with the value that it had, "
                    f"{counted(tally.equal, 'time')} in {counted(frames, 'frame')}. Each write "
                    f"counts as a change for {listed(each.name for each in tally.readers)}.",
                    fix,
                    example,
                    writes=tally.equal,
                    frames=frames,
                )


def _values(record: Record) -> tuple[Any, ...]:
    fields = vars(type(record))["__schema__"].fields
    objects = (v for f, v in zip(fields, field_values(record), strict=True) if f.type.has_object)
    return *leaf_values(record), *objects
