"""Seeded random numbers. Compiled systems compile these methods, so they keep to what compiles."""

import math
import operator

from covey.ecs.records import Resource

# SplitMix64's constants, as signed integers. Only the low 64 bits of each product are ever used,
# so Python's unbounded integers and compiled code's wrapping ones give the same numbers.
_GAMMA = 0x9E3779B97F4A7C15 - 2**64
_FIRST = 0xBF58476D1CE4E5B9 - 2**64
_SECOND = 0x94D049BB133111EB - 2**64
_LARGEST = 2**63 - 1


class Random(Resource):
    """A random number generator (SplitMix64) whose state is part of the world."""

    seed: int = 0
    _drawn: int = 0

    def _bits(self) -> int:
        """The high 63 bits of the next output."""
        self._drawn += 1
        mixed = self.seed + self._drawn * _GAMMA
        mixed = (mixed ^ (mixed >> 30 & 2**34 - 1)) * _FIRST
        mixed = (mixed ^ (mixed >> 27 & 2**37 - 1)) * _SECOND
        return (mixed ^ (mixed >> 31 & 2**33 - 1)) >> 1 & _LARGEST

    def random(self) -> float:
        """A number from 0 up to, but not including, 1."""
        return (self._bits() >> 10) * 2.0**-53

    def uniform(self, a: float, b: float) -> float:
        """A number between `a` and `b`."""
        return a + (b - a) * self.random()

    def integer(self, low: int, high: int) -> int:
        """A whole number from `low` up to, but not including, `high`, as in `range`."""
        count = operator.index(high) - operator.index(low)
        if high <= low or not 0 < count <= _LARGEST:
            raise ValueError(
                f"Random.integer({low}, {high}) needs low < high, less than 2**63 apart. "
                "As in range(), high is left out."
            )
        bits = self._bits()
        while bits - bits % count > _LARGEST - count + 1:  # The last, short round would be biased.
            bits = self._bits()
        return operator.index(low) + bits % count

    def normal(self, mean: float, deviation: float) -> float:
        """A number from the normal distribution."""
        radius = math.sqrt(-2.0 * math.log(1.0 - self.random()))
        return mean + deviation * radius * math.cos(math.tau * self.random())
