"""Events that are read a frame after they were sent."""

from collections import Counter
from collections.abc import Iterator

from covey.diagnostics.check.finding import Finding, Severity, counted, warning_if
from covey.diagnostics.check.runnables import Runnable
from covey.diagnostics.check.tracer import CheckTracer
from covey.diagnostics.check.traffic import EventInspection, SentEvents, WatchedReader
from covey.tooling.schedules import STEP, SchedulePlan
from covey.tooling.systems import Claim


class LateEvents(EventInspection):
    """Only of events that were really read, by a system that had just missed them."""

    code = "late-event"

    def __init__(self, watch: CheckTracer) -> None:
        super().__init__(watch)
        self._starts: dict[WatchedReader, int] = {}
        self._late: Counter[tuple[WatchedReader, Runnable]] = Counter()
        self._ends: dict[WatchedReader, int] = {}  # of the queue, at its last turn

    def before(self, runnable: Runnable) -> None:
        super().before(runnable)
        for reading in self.readings.get(runnable, ()):
            self._starts[reading] = max(reading.position, self._ends.get(reading, 0))

    def after(self, runnable: Runnable) -> None:
        super().after(runnable)
        for reading in self.readings.get(runnable, ()):
            queue = self.queue(reading.kind)
            self._ends[reading] = queue.bounds()[1]
            for batch in queue.batches:
                count = batch.count_within(self._starts[reading], reading.position)
                if count and batch.sender and self._was_missed(batch, batch.sender, runnable):
                    self._late[reading, batch.sender] += count

    def _was_missed(self, batch: SentEvents, sender: Runnable, reader: Runnable) -> bool:
        if sender.entry is reader.entry or reader.is_one_off:
            return False  # Its own, or those of another script: no option can order them.
        if sender.label == reader.label:
            return batch.in_pass == reader.last_pass
        return sender.is_users and batch.frame == reader.last_frame < self.watch.frames

    def findings(self) -> Iterator[Finding]:
        # A system with run_if=on_event(...) and that condition are late for the same events.
        merged: dict[object, tuple[WatchedReader, Runnable, int]] = {}
        for (reading, sender), count in self._late.most_common():
            key = reading.runnable.name, reading.runnable.entry, reading.kind, sender
            first, _, most = merged.get(key, (reading, sender, count))
            merged[key] = reading if first.runnable.is_condition else first, sender, most
        for reading, sender, count in merged.values():
            reader = reading.runnable
            plan = self.watch.plan_of(reader.entry, sender.entry)
            advice = self._across(reader, sender) if plan is None else _within(plan, reader, sender)
            if advice is not None:
                delay = "a step" if plan is not None and reader.label in STEP else "a frame"
                yield self.finding(
                    advice[0],
                    self.sources.of_parameter(reader.code, reading.parameter),
                    reader.name,
                    f"{reader.name} read {counted(count, f'{reading.kind.__name__} event')} "
                    f"{delay} late, as it runs before {sender.name}, the sender.",
                    *advice[1:],
                    events=count,
                )

    def _across(self, reader: Runnable, sender: Runnable) -> tuple[Severity, str, str] | None:
        if reader.label in STEP:
            advice = f"The steps come before {sender.label}. If that matters, send from PreUpdate."
            return Severity.NOTE, advice, f"app.add_systems(PreUpdate, {sender.name})"
        if None in (self.watch.phase_of(reader.label), self.watch.phase_of(sender.label)):
            return None
        if _feeds(reader, sender):
            return None  # The sender works on what the reader did, so one of them has to wait.
        advice = f"{reader.label} comes before {sender.label}. Move the reader behind the sender."
        example = f"app.add_systems({sender.label}, {reader.name}, after={sender.entry.name})"
        return warning_if(not reader.is_script), advice, "" if reader.is_script else example


def _within(
    plan: SchedulePlan, reader: Runnable, sender: Runnable
) -> tuple[Severity, str, str] | None:
    first, second = plan.entries.index(reader.entry), plan.entries.index(sender.entry)
    if plan.ordering.free_of[second] >> first & 1:
        return None
    is_stated = bool(plan.ordering.ancestors[second] >> first & 1)
    if is_stated and _feeds_through(plan, first, second, sender):
        return None  # As above, and the user has chosen which.
    mover, option, other = (
        (sender, "before", reader) if reader.is_script else (reader, "after", sender)
    )
    return (
        warning_if(mover.is_users),
        "Turn their stated order round." if is_stated else "Order the reader after the sender.",
        f"app.add_systems({plan.label}, {mover.name}, {option}={other.entry.name})",
    )


def _feeds(earlier: Runnable, later: Runnable) -> bool:
    return _reaches(earlier.entry.claims(), earlier.entry.queues_commands, later.claims)


def _feeds_through(plan: SchedulePlan, first: int, second: int, sender: Runnable) -> bool:
    """Whether what the one writes gets to the other, by way of any that are ordered between."""
    claims, queues = plan.entries[first].claims(), plan.entries[first].queues_commands
    ancestors = plan.ordering.ancestors
    for system in plan.ordering.linear:
        entry = plan.entries[system]
        is_between = ancestors[system] >> first & 1 and ancestors[second] >> system & 1
        if is_between and _reaches(claims, queues, entry.claims()):
            claims, queues = claims + entry.claims(), queues or entry.queues_commands
    return _reaches(claims, queues, sender.entry.claims())


def _reaches(earlier: list[Claim], queues_commands: bool, later: list[Claim]) -> bool:
    used = [claim for claim in later if not (claim.role == "event" and claim.writes)]
    if any(claim.role == "component" or claim.writes for claim in used) and queues_commands:
        return True
    if any(claim.role == "world" and claim.writes for claim in used):
        return any(claim.writes for claim in earlier)
    return any(claim.writes and any(map(claim.conflicts_with, used)) for claim in earlier)
