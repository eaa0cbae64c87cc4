"""Seeded random numbers. Compiled systems compile these methods, so they use only what compiles."""

import bisect
import itertools
import math
import operator
from collections.abc import Iterable, MutableSequence, Sequence
from typing import Any, TypeVar

from covey.ecs.records import Resource

T = TypeVar("T")

_LARGEST = 2**63 - 1


class Random(Resource):
    """A random number generator (SplitMix64) whose state is part of the world."""

    seed: int = 0
    _drawn: int = 0

    def _bits(self) -> int:
        """The high 63 bits of the next output."""
        # Wrapping at 64 bits spares compiled loops a check, which would keep them from vectorising.
        self._drawn = (self._drawn + 0x8000000000000001 & 0xFFFFFFFFFFFFFFFF) - 0x8000000000000000
        mixed = (self.seed + self._drawn * 0x9E3779B97F4A7C15) & 0xFFFFFFFFFFFFFFFF
        mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9 & 0xFFFFFFFFFFFFFFFF
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB & 0xFFFFFFFFFFFFFFFF
        return (mixed ^ mixed >> 31) >> 1

    def _below(self, count: int) -> int:
        bits = self._bits()
        while bits - bits % count > _LARGEST - count + 1:  # The last, short round would be biased.
            bits = self._bits()
        return bits % count

    def random(self) -> float:
        """Return a number from 0 up to, but not including, 1."""
        return (self._bits() >> 10) * 2.0**-53

    def uniform(self, a: float, b: float) -> float:
        """Return a number between `a` and `b`."""
        return a + (b - a) * self.random()

    def integer(self, low: int, high: int) -> int:
        """Return an integer from `low` up to, but not including, `high`, as in `range`."""
        start, stop = operator.index(low), operator.index(high)
        if stop <= start or (start < 0 and stop > start + _LARGEST):
            raise ValueError(
                f"Random.integer({low}, {high}) needs low < high, less than 2**63 apart. "
                "As in range(), high is left out."
            )
        return start + self._below(stop - start)

    def normal(self, mean: float, deviation: float) -> float:
        """Return a number from the normal distribution with this mean and standard deviation."""
        radius = math.sqrt(-2.0 * math.log(1.0 - self.random()))
        return mean + deviation * radius * math.cos(math.tau * self.random())

    def exponential(self, mean: float) -> float:
        """Return a number from the exponential distribution: the wait for a random event."""
        if not 0 <= mean < math.inf:
            raise ValueError(f"Random.exponential({mean}) needs a finite mean of 0 or more.")
        return mean * abs(math.log(1.0 - self.random()))

    def poisson(self, mean: float) -> int:
        """Return a count from the Poisson distribution with this mean."""
        if not 0 <= mean <= 1e12:
            raise ValueError(f"Random.poisson({mean}) needs a mean from 0 to 1e12.")
        if mean >= 10:
            return self._large_poisson(float(mean))
        count, product, least = 0, self.random(), math.exp(-mean)
        while product > least:
            count, product = count + 1, product * self.random()
        return count

    def _large_poisson(self, mean: float) -> int:
        """Hörmann's transformed rejection, which takes about two tries for any mean."""
        width = 0.931 + 2.53 * math.sqrt(mean)
        tail = 0.02483 * width - 0.059
        scale = 1.1239 + 1.1328 / (width - 3.4)
        while True:
            across, height = self.random() - 0.5, 1.0 - self.random()
            margin = 0.5 - abs(across)
            if margin < 0.013 and height > margin:
                continue
            place = (2.0 * tail / margin + width) * across + mean + 0.43
            if not 0 <= place < 2.0**53:
                continue
            count = int(place)
            bound = math.log(height * scale / (tail / (margin * margin) + width))
            if bound <= _log_of_poisson_chance(count, mean):
                return count

    def choice(self, items: Sequence[T]) -> T:
        """Return one of the items, each with the same chance."""
        if len(items) == 0:
            raise IndexError("Random.choice needs at least one item.")
        return items[self._below(len(items))]

    def choices(
        self, items: Sequence[T], weights: Iterable[float] | None = None, k: int = 1
    ) -> list[T]:
        """Return a list of `k` items, which may repeat. Each is as likely as its weight says."""
        if k < 0:
            raise ValueError(f"Random.choices cannot give {k} items. Ask for 0 or more.")
        if weights is None:
            return [self.choice(items) for _ in range(k)]
        given = [float(each) for each in weights]
        if len(given) != len(items):
            raise ValueError(
                f"Random.choices has {len(items)} items and {len(given)} weights. "
                "Give one weight for each item."
            )
        ends = list(itertools.accumulate(given))
        if not ends or min(given) < 0 or not 0 < ends[-1] < math.inf:
            raise ValueError("Random.choices needs finite weights of 0 or more, and one above 0.")
        last = bisect.bisect_left(ends, ends[-1])  # Any after it have no weight.
        return [items[bisect.bisect(ends, self.random() * ends[-1], 0, last)] for _ in range(k)]

    def sample(self, items: Sequence[T], k: int) -> list[T]:
        """Return a list of `k` of the items, each from a different position."""
        if not 0 <= k <= len(items):
            raise ValueError(
                f"Random.sample cannot take {k} of {len(items)} items. "
                "To allow repeats, use choices."
            )
        moved: dict[int, int] = {}  # where a shuffle of the positions would differ from their order
        chosen = []
        for front in range(k):
            other = front + self._below(len(items) - front)
            chosen.append(items[moved.get(other, other)])
            moved[other] = moved.get(front, front)
        return chosen

    def shuffle(self, items: MutableSequence[Any]) -> None:
        """Put the items of a list in a random order, in place."""
        for front in range(len(items) - 1):
            other = front + self._below(len(items) - front)
            items[front], items[other] = items[other], items[front]


def _log_of_poisson_chance(count: int, mean: float) -> float:
    if count < 20:
        return count * math.log(mean) - mean - math.log(math.factorial(count))
    # With Stirling's series for the factorial, the large terms cancel before they are rounded.
    excess, whole = count - mean, float(count)
    series = (1 / 12 - (1 / 360 - 1 / (1260 * whole * whole)) / (whole * whole)) / whole
    return excess - whole * math.log1p(excess / mean) - 0.5 * math.log(math.tau * whole) - series
