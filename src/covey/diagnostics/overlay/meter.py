"""Frame times, and what the time goes on."""

from collections import defaultdict, deque
from collections.abc import Set
from operator import itemgetter

from covey.tooling.schedules import Marker, Span

FRAMES = 120
_SMOOTHING = 0.5e9  # The nanoseconds over which an old figure fades to about a third.
_MOST_SPANS = 50_000
_TOO_SMALL = 1e-5  # in milliseconds


class Meter:
    """A listener of the profiler. Its figures are milliseconds, and it keeps no more than those.

    What runs inside something else, as a script does in a system, does not count for that too.
    """

    def __init__(self, waiting: Set[str], unlisted: Set[str]) -> None:
        """The systems in `waiting` do no work of their own."""
        self.frames: deque[tuple[float, float]] = deque(maxlen=FRAMES)
        """How long it was from each frame's start to the next one's, and how much was work."""
        self.systems: dict[str, float] = {}
        self.markers: dict[str, float] = {}
        self._waiting, self._unlisted = waiting, {*waiting, *unlisted}
        self._spans: list[tuple[int, int, int, str, bool]] = []
        self._ended: tuple[int, float] | None = None  # the last frame's start, and its work
        self._count = 0

    def add_spans(self, spans: list[Span]) -> None:
        if len(self._spans) > _MOST_SPANS:  # A frame that stands before a system is drawn for ever.
            self._spans.clear()
        self._spans += [
            (thread, start, -end, task.runner.cursor.name, False)
            for task, thread, is_share, start, end in spans
            if not is_share
        ]

    def add_marker(self, marker: Marker) -> None:
        self._spans.append((marker.thread, marker.start, -marker.end, marker.name, True))

    def begin_update(self, now: int) -> None:
        """An update need not run a frame: a paused game is only drawn."""
        self._spans.clear()
        if self._ended is not None:
            (start, work), self._ended = self._ended, None
            self.frames.append(((now - start) / 1e6, work))

    def end_frame(self, frame: Marker) -> None:
        systems, markers = self._own_times()
        waited = sum(systems.get(name, 0.0) for name in self._waiting)
        self._ended = frame.start, (frame.end - frame.start) / 1e6 - waited
        for name in self._unlisted:
            systems.pop(name, None)
            markers.pop(name, None)
        # At first it is a plain mean, so that the figures do not creep up from nothing.
        self._count += 1
        interval = self.frames[-1][0] * 1e6 if self.frames else 0.0
        weight = max(1 / self._count, min(interval / _SMOOTHING, 0.5))
        self.systems = _blended(self.systems, systems, weight)
        self.markers = _blended(self.markers, markers, weight)

    def _own_times(self) -> tuple[dict[str, float], dict[str, float]]:
        times: tuple[dict[str, float], dict[str, float]] = defaultdict(float), defaultdict(float)
        around: list[tuple[int, int, str, bool]] = []
        for thread, start, minus_end, name, is_marker in sorted(self._spans):
            while around and (around[-1][0] != thread or around[-1][1] <= start):
                around.pop()
            length = (-minus_end - start) / 1e6
            times[is_marker][name] += length
            if around:
                times[around[-1][3]][around[-1][2]] -= length
            around.append((thread, -minus_end, name, is_marker))
        self._spans.clear()
        return times


def slowest(times: dict[str, float], count: int) -> list[tuple[str, float]]:
    return sorted(times.items(), key=itemgetter(1), reverse=True)[:count]


def _blended(old: dict[str, float], new: dict[str, float], weight: float) -> dict[str, float]:
    kept = 1 - weight
    blended = {name: value * kept for name, value in old.items() if value > _TOO_SMALL}
    for name, value in new.items():
        blended[name] = blended.get(name, 0.0) + value * weight
    return blended
