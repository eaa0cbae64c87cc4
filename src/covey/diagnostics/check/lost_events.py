"""Events that never reach a reader."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from covey import CoveyError
from covey.diagnostics.check.finding import Finding, Severity, counted, listed, warning_if
from covey.diagnostics.check.places import is_users_class
from covey.diagnostics.check.runnables import Runnable
from covey.diagnostics.check.tracer import CheckTracer
from covey.diagnostics.check.traffic import EventInspection, SentEvents, WatchedReader
from covey.scripting import Script
from covey.tooling.schedules import Condition, is_pure
from covey.tooling.scripts import HOOKS, hook_of, signature_of
from covey.tooling.systems import SystemFunction

_PASSING = ("on_timer(", "on_event(", "resource_changed(")


class ExpiredEvents(EventInspection):
    """Not while the system is off, as in a menu: missing events is the point of that."""

    code = "expired-event"

    def __init__(self, watch: CheckTracer) -> None:
        super().__init__(watch)
        self._last_off: dict[Runnable, int] = {}
        self._gates: dict[Runnable, list[Condition]] = {}
        self._lost: Counter[WatchedReader] = Counter()
        self._totals: Counter[Any] = Counter()

    def end_frame(self) -> None:
        for runnable in self.readings:
            refusals = self.watch.refusals.get(runnable.entry)
            if runnable.is_script or runnable.is_condition or refusals is None:
                continue
            if any(map(_switches_off, refusals)):
                self._last_off[runnable] = self.watch.frames
            elif refusals:
                self._gates[runnable] = refusals
        super().end_frame()

    def sent(self, kind: Any, batch: SentEvents) -> None:
        self._totals[kind] += batch.stop - batch.start

    def expire(self, kind: Any, batch: SentEvents) -> None:
        for runnable in self._gates:
            was_skipped = runnable.last_frame < self.watch.frames and self.watch.refusals.get(
                runnable.entry
            )
            if was_skipped and self._last_off.get(runnable, -1) < batch.frame:
                for reading in (each for each in self.readings[runnable] if each.kind is kind):
                    self._lost[reading] += batch.count_within(reading.position, batch.stop)

    def findings(self) -> Iterator[Finding]:
        for reading, count in (+self._lost).items():
            runnable, name = reading.runnable, reading.kind.__name__
            gates = listed(gate.system.name for gate in self._gates[runnable])
            yield self.finding(
                Severity.WARNING,
                self.sources.of_parameter(runnable.code, reading.parameter),
                runnable.name,
                f"{runnable.name} missed {count:,} of "
                f"{counted(self._totals[reading.kind], f'{name} event')}. They expired while "
                f"{gates} held it back: an event lasts for two frames.",
                "Read them in every frame, and keep what you need for later in a resource.",
                f"app.add_systems({runnable.label}, {runnable.name})  # with no run_if",
                events=count,
                sent=self._totals[reading.kind],
            )


def _switches_off(condition: Condition) -> bool:
    """Whether it asks about a lasting situation, such as a state, and is no mere throttle."""
    system = condition.system
    if is_pure(system.function):
        return not any(name in system.name for name in _PASSING)
    return {claim.role for claim in system.claims()} == {"world", "state"}


class UnreadEvents(EventInspection):
    code = "unread-event"

    def __init__(self, watch: CheckTracer) -> None:
        super().__init__(watch)
        self._senders: dict[Any, Counter[Runnable | None]] = defaultdict(Counter)

    def sent(self, kind: Any, batch: SentEvents) -> None:
        self._senders[kind][batch.sender] += batch.stop - batch.start

    def findings(self) -> Iterator[Finding]:
        claims = [claim for system in self._systems() for claim in system.claims()]
        read = {claim.kind for claim in claims if claim.role == "event" and not claim.writes}
        observed = {each._terms.key for each in self.world._observers.subscriptions()}
        for kind, senders in self._senders.items():
            if kind in read or not is_users_class(kind):
                continue
            name, count = kind.__name__, senders.total()
            sender = next((each for each, _ in senders.most_common() if each), None)
            own = sender if sender and sender.is_users else None
            advice = (
                "Its observers hear only what is triggered, and not what is sent."
                if kind in observed
                else "Add a system that reads it, or stop sending it."
            )
            yield self.finding(
                warning_if(kind in observed or not self.watch.has_unseen_scenes),
                self.sources.of_call(own.code, name) if own else self.sources.of_class(kind),
                own.name if own else None,
                f"{own.name if own else 'The game'} sent {counted(count, f'{name} event')}, "
                f"and no system of the app has an EventReader[{name}].",
                advice,
                f"commands.trigger({name}(...))"
                if kind in observed
                else f"def react(events: EventReader[{name}]) -> None: ...\n"
                f"app.add_systems({own.label if own and not own.is_one_off else 'Update'}, react"
                + (f", after={own.entry.name})" if own and not own.is_one_off else ")"),
                events=count,
            )

    def _systems(self) -> Iterator[SystemFunction]:
        """All that could read, whether or not they have run."""
        world = self.world
        yield from world._systems()
        yield from (runnable.runner.system for runnable in self.watch.runnables.values())
        yield from (runner.system for runner in world._one_offs.values())
        yield from (s._runner.system for s in world._observers.subscriptions() if s._runner)
        classes: list[type] = [Script]
        for cls in classes:
            classes += cls.__subclasses__()
            for hook in filter(None, (hook_of(cls, name) for name in HOOKS)):
                with contextlib.suppress(CoveyError):  # It is reported when the script first runs.
                    yield SystemFunction(signature_of(cls, hook), "one-off")
