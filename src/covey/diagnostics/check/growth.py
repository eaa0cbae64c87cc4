"""Memory and entities that only ever pile up."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from covey.diagnostics.check.finding import Finding, Severity, counted, warning_if
from covey.diagnostics.check.holdings import MemoryOwner, holdings
from covey.diagnostics.check.inspection import Inspection
from covey.diagnostics.check.runnables import Runnable
from covey.diagnostics.check.tracer import CheckTracer
from covey.plugin.frames import FRAME_SECONDS

_FEWEST_FRAMES = 15  # in a quarter of the run


def _steady_rise(amounts: Sequence[int], least: float) -> int:
    """The whole rise, if each step is at least so much, and the last has not tailed off."""
    steps = [later - earlier for earlier, later in itertools.pairwise(amounts)]
    is_steady = len(steps) >= 3 and min(steps) >= least and 2 * steps[-1] >= steps[0]
    return sum(steps) if is_steady else 0


class _Quarterly(Inspection):
    """It samples at the end of each quarter of the run. The first is for filling caches."""

    def __init__(self, watch: CheckTracer) -> None:
        super().__init__(watch)
        self.quarter = watch.planned_frames // 4

    @property
    def is_due(self) -> bool:
        return self.quarter >= _FEWEST_FRAMES and (self.watch.frames + 1) % self.quarter == 0


class MemoryGrowth(_Quarterly):
    """What a system allocates and drops again costs little, and is let be."""

    code = "memory-growth"

    def __init__(self, watch: CheckTracer) -> None:
        super().__init__(watch)
        self._samples: list[dict[MemoryOwner, int]] = []

    def end_frame(self) -> None:
        if self.is_due:
            runnables = self.watch.runnables.values()
            self._samples.append(holdings(self.world, runnables, self.sources.modules()))

    def findings(self) -> Iterator[Finding]:
        frames = self.quarter * (len(self._samples) - 1)
        for holder in self._samples[-1] if self._samples else ():
            sizes = [sample.get(holder, 0) for sample in self._samples]
            if rise := _steady_rise(sizes, 4 * self.quarter):
                place = self.sources.of_growth(holder.owner, holder.name)
                name = f"{holder.name} of {holder.owner}" if holder.owner else holder.name
                hourly = rise / frames / FRAME_SECONDS * 3600
                yield self.finding(
                    warning_if(rise / frames >= self.limits.fast_growth),
                    place,
                    self.sources.function_at(place),
                    f"{name} grew steadily, by {rise:,} bytes in {frames:,} frames. "
                    f"That is {hourly / 1e6:,.1f} MB an hour.",
                    "Drop what is no longer needed, or give the collection a limit.",
                    f"{holder.name} = collections.deque(maxlen=100)",
                    bytes=rise,
                    frames=frames,
                )


class EntityGrowth(_Quarterly):
    """A game may well fill up for a while, so this is a note."""

    code = "entity-growth"

    def __init__(self, watch: CheckTracer) -> None:
        super().__init__(watch)
        self._counts: list[int] = []
        self._last = 0
        self._net: Counter[Runnable] = Counter()

    def before(self, runnable: Runnable) -> None:
        self._last = len(self.world)

    def after(self, runnable: Runnable) -> None:
        if runnable.is_users and self._counts:
            self._net[runnable] += len(self.world) - self._last
        self._last = len(self.world)

    after_commands = after

    def end_frame(self) -> None:
        if self.is_due:
            self._counts.append(len(self.world))

    def findings(self) -> Iterator[Finding]:
        rise = _steady_rise(self._counts, self.quarter / 10)
        for spawner, count in self._net.most_common(1) if rise else ():
            if 2 * count >= rise:
                frames = self.quarter * (len(self._counts) - 1)
                yield self.finding(
                    Severity.NOTE,
                    self.sources.of_call(spawner.code, "spawn"),
                    spawner.name,
                    f"The world grew steadily, from {self._counts[0]:,} to "
                    f"{counted(self._counts[-1], 'entity', 'entities')} in {frames:,} frames. "
                    f"{spawner.name} spawned most of them.",
                    "Despawn them when they are done with, as when they leave the screen.",
                    "commands.despawn(entity)",
                    entities=rise,
                    frames=frames,
                )
