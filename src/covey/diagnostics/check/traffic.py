"""Who sent which events, and when."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from covey import EventReader, EventWriter
from covey.diagnostics.check.inspection import Inspection
from covey.diagnostics.check.runnables import Runnable
from covey.diagnostics.check.tracer import CheckTracer
from covey.tooling.systems import ChannelParameter
from covey.tooling.world import Cursor


@dataclass(frozen=True)
class SentEvents:
    """Events are numbered in the order of sending."""

    start: int
    stop: int
    sender: Runnable | None
    frame: int
    in_pass: int

    def count_within(self, start: int, stop: int) -> int:
        return max(0, min(stop, self.stop) - max(start, self.start))


@dataclass(eq=False)
class WatchedReader:
    """One EventReader parameter."""

    runnable: Runnable
    parameter: str
    kind: Any
    reader: EventReader[Any]

    @property
    def position(self) -> int:
        return self.reader._position[0]


class WatchedQueue:
    def __init__(self, probe: EventReader[Any]) -> None:
        self.batches: deque[SentEvents] = deque()
        """Those that have not expired, as of the last frame."""
        self._probe = probe
        self.seen = self.bounds()[0]

    def bounds(self) -> tuple[int, int]:
        """The number of the oldest event that is kept, and that of the next to be sent."""
        self._probe._position = 0, 0
        count = len(self._probe)
        self._probe.clear()
        return self._probe._position[0] - count, self._probe._position[0]


class EventInspection(Inspection):
    """The base of those that need to know the senders."""

    def __init__(self, watch: CheckTracer) -> None:
        super().__init__(watch)
        self.readings: dict[Runnable, list[WatchedReader]] = {}
        self._sends: dict[Runnable, list[Any]] = {}
        self._queues: dict[Any, WatchedQueue] = {}
        self._epoch = self.world.epoch

    def queue(self, kind: Any) -> WatchedQueue:
        if self._epoch != self.world.epoch:  # A restore or a load renumbers the events.
            self._epoch, self._queues = self.world.epoch, {}
        if kind not in self._queues:
            probe: EventReader[Any]
            probe = EventReader(self.world._queue_for(kind), Cursor(self.world, None))
            self._queues[kind] = WatchedQueue(probe)
        return self._queues[kind]

    def meet(self, runnable: Runnable) -> None:
        for name, parameter, value in runnable.parameters(ChannelParameter):
            if parameter.channel is EventWriter:
                self._sends.setdefault(runnable, []).append(parameter.kind)
            elif parameter.channel is EventReader and runnable.is_users:
                reading = WatchedReader(runnable, name, parameter.kind, value)
                self.readings.setdefault(runnable, []).append(reading)

    def before(self, runnable: Runnable) -> None:
        for kind in self._may_send(runnable):
            self._catch_up(kind, None)

    def after(self, runnable: Runnable) -> None:
        for kind in self._may_send(runnable):
            self._catch_up(kind, runnable)

    def end_frame(self) -> None:
        for kind in list(self.world._event_queues):
            self._catch_up(kind, None)
            queue = self.queue(kind)
            while queue.batches and queue.batches[0].stop <= queue.bounds()[0]:
                self.expire(kind, queue.batches.popleft())

    def sent(self, kind: Any, batch: SentEvents) -> None:
        """Its sender is None if it came from an observer, a command, or outside a schedule."""

    def expire(self, kind: Any, batch: SentEvents) -> None:
        """It has been dropped."""

    def _may_send(self, runnable: Runnable) -> Iterator[Any]:
        if runnable.runner.exclusive and runnable.is_users:
            return iter(list(self.world._event_queues))
        return iter(self._sends.get(runnable, ()))

    def _catch_up(self, kind: Any, sender: Runnable | None) -> None:
        queue = self.queue(kind)
        if (end := queue.bounds()[1]) > queue.seen:
            in_pass = self.watch.passes[-1][0] if sender else -1
            queue.batches.append(SentEvents(queue.seen, end, sender, self.watch.frames, in_pass))
            queue.seen = end
            self.sent(kind, queue.batches[-1])
