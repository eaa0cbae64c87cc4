"""World transforms that are read before they have caught up."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from covey import ChildOf
from covey.diagnostics.check.finding import Finding, Severity, counted, listed
from covey.diagnostics.check.inspection import Inspection
from covey.diagnostics.check.rows import Ids, Writes, joined
from covey.diagnostics.check.runnables import Runnable
from covey.diagnostics.check.tracer import CheckTracer
from covey.tooling.world import filled_parts, fresh_tick
from covey.transform import GlobalTransform, Transform, propagate_transforms


@dataclass
class _Seen:
    frames: set[int] = field(default_factory=set)
    movers: dict[str, None] = field(default_factory=dict)
    most: int = 0
    has_children: bool = False


class StaleTransforms(Inspection):
    """Only where an entity that the query matches, or one above it, really moved in that frame."""

    code = "stale-transform"

    def __init__(self, watch: CheckTracer) -> None:
        super().__init__(watch)
        self._readers: dict[Runnable, list[str]] = {}
        self._writes: Writes | None = None  # since the frame began, until the propagation
        self._began = -1
        self._turns: list[tuple[int, str]] = []  # who has written from each tick on
        self._seen: dict[tuple[Runnable, str], _Seen] = defaultdict(_Seen)

    def meet(self, runnable: Runnable) -> None:
        for name, spec in runnable.queries.items() if runnable.is_users else ():
            # One that waits for Changed[GlobalTransform] never sees an old value as new.
            is_fetched = any(term.component is GlobalTransform for term in spec.terms)
            if is_fetched and GlobalTransform not in spec.watched:
                self._readers.setdefault(runnable, []).append(name)

    def before(self, runnable: Runnable) -> None:
        if self._readers and self._began < self.watch.frames and self.world._is_tracked(Transform):
            self._began, self._turns = self.watch.frames, []
            self._writes = Writes(self.world, self.watch.rows, Transform)
        if self._writes is not None:
            for name in self._readers.get(runnable, ()):
                self._examine(runnable, name, self._writes)
            self._turns.append((fresh_tick(self.world), runnable.name))

    def after(self, runnable: Runnable) -> None:
        if runnable.runner.system.function is propagate_transforms:
            self._writes = None
        elif self._writes is not None:
            self._turns.append((fresh_tick(self.world), "a command or a coroutine"))

    def end_frame(self) -> None:
        self._writes = None

    def _examine(self, reader: Runnable, name: str, writes: Writes) -> None:
        _, moved, ticks = writes.since()
        if not len(moved):
            return
        matched = self.watch.rows.matching(reader.queries[name])
        turns = np.searchsorted([tick for tick, _ in self._turns], ticks, side="right") - 1
        for turn in np.unique(turns).tolist():
            behind = self._with_descendants(moved[turns == turn])
            if len(stale := np.unique(matched[np.isin(matched, behind)])):
                seen = self._seen[reader, name]
                seen.frames.add(self.watch.frames)
                seen.movers[self._turns[turn][1]] = None
                seen.most = max(seen.most, len(stale))
                seen.has_children |= bool(np.isin(stale, self.watch.rows.holders_of(ChildOf)).any())

    def _with_descendants(self, ids: Ids) -> Ids:
        parts = filled_parts(self.world, ChildOf)
        children = joined(part.table.entities() for part in parts)
        parents = joined(part.column(0) for part in parts)
        generations = [ids]
        while len(generations[-1]) and len(children):
            is_next = np.isin(parents, generations[-1])
            generations.append(children[is_next])
            children, parents = children[~is_next], parents[~is_next]
        return joined(generations)

    def findings(self) -> Iterator[Finding]:
        for (reader, name), seen in self._seen.items():
            if len(seen.frames) < self.limits.recurring_frames:
                continue
            fix = "Run it after the propagation."
            example = f"app.add_systems(PostUpdate, {reader.name}, after=propagate_transforms)"
            if not seen.has_children:
                fix = "These entities have no parent, so read their Transform, which is current."
                example = f"{name}: {reader.queries[name]}".replace("GlobalTransform", "Transform")
            elif reader.is_script:
                fix = "Read it in a system that runs after the propagation."
                example = "app.add_systems(PostUpdate, ..., after=propagate_transforms)"
            yield self.finding(
                Severity.WARNING,
                self.sources.of_parameter(reader.code, name),
                reader.name,
                f"In {counted(len(seen.frames), 'frame')}, {reader.name} got last frame's "
                f"GlobalTransform of up to {counted(seen.most, 'entity', 'entities')} that "
                f"{listed(seen.movers)} had just moved. It catches up only in PostUpdate.",
                fix,
                example,
                frames=len(seen.frames),
                entities=seen.most,
            )
