"""The methods of `random.Random`. Each draws what the interpreter's draws, in the same order."""

import bisect
import math
import operator
import sys
from collections import abc
from typing import Any

from covey.jit.compiler.prelude.iterators import accumulated
from covey.jit.compiler.prelude.twister import below, fraction

__all__ = [
    "choice",
    "choices",
    "expovariate",
    "gauss",
    "normalvariate",
    "randint",
    "randrange",
    "sample",
    "shuffle",
    "triangular",
    "uniform",
]

_IS_PYTHON_3_11 = sys.version_info < (3, 12)
_RATIO_BOUND = 4 * math.exp(-0.5) / math.sqrt(2.0)


def _whole(number: Any) -> int:
    if _IS_PYTHON_3_11 and isinstance(number, float):
        if number != int(number):
            raise ValueError("non-integer argument for randrange()")
        return int(number)
    return operator.index(number)


def randrange(state: Any, start: Any, stop: Any = None, step: Any = 1) -> int:
    if stop is None:
        if step != 1:
            raise TypeError("Missing a non-None stop argument")
        if _whole(start) <= 0:
            state.fail_as("randrange", start)
        return below(state, _whole(start))
    first, end, stride = _whole(start), _whole(stop), _whole(step)
    count = end - first if stride == 1 else -((first - end) // stride) if stride else 0
    if count <= 0:
        state.fail_as("randrange", start, stop, step)
    return first + stride * below(state, count)


def randint(state: Any, a: Any, b: Any) -> int:
    low, high = _whole(a), _whole(b)
    if high < low:
        state.fail_as("randint", a, b)
    return low + below(state, high - low + 1)


def choice(state: Any, seq: Any) -> Any:
    if len(seq) == 0:
        raise IndexError("Cannot choose from an empty sequence")
    return seq[below(state, len(seq))]


def shuffle(state: Any, x: Any) -> None:
    for last in range(len(x) - 1, 0, -1):
        other = below(state, last + 1)
        x[last], x[other] = x[other], x[last]


def _distinct_positions(state: Any, size: int, count: int) -> list[int]:
    """From a few, what is drawn is taken away. From many, a repeat is drawn again."""
    if not 0 <= count <= size:
        raise ValueError("Sample larger than population or is negative")
    table = 1
    while table < 3 * count:
        table *= 4
    if size > 21 + (table if count > 5 else 0):
        seen: dict[int, None] = {}
        while len(seen) < count:
            seen[below(state, size)] = None
        return list(seen)
    left, drawn = list(range(size)), []
    for _ in range(count):
        at = below(state, len(left))
        drawn.append(left[at])
        left[at] = left[-1]
        left.pop()
    return drawn


def sample(state: Any, population: Any, k: int, *, counts: Any = None) -> list[Any]:
    if not isinstance(population, abc.Sequence):
        raise TypeError("Population must be a sequence.  For dicts or sets, use sorted(d).")
    if counts is None:
        return [population[at] for at in _distinct_positions(state, len(population), k)]
    ends = list(accumulated(counts))
    if len(ends) != len(population):
        raise ValueError("The number of counts does not match the population")
    total = ends[-1] if ends else 0
    if not isinstance(total, int):
        raise TypeError("Counts must be integers")
    if total < 0 or (total == 0 and _IS_PYTHON_3_11):
        raise ValueError("Total of counts must be greater than zero")
    drawn = _distinct_positions(state, total, k)
    return [population[bisect.bisect(ends, each, 0, len(ends) - 1)] for each in drawn]


def choices(
    state: Any, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
) -> list[Any]:
    size = len(population)
    if weights is None and cum_weights is None:
        return [population[int(fraction(state) * size)] for _ in range(k)]
    if weights is not None and cum_weights is not None:
        raise TypeError("Cannot specify both weights and cumulative weights")
    ends = cum_weights if weights is None else list(accumulated(weights))
    if len(ends) != size:
        raise ValueError("The number of weights does not match the population")
    total = ends[-1] + 0.0
    if not 0.0 < total < math.inf:
        wanted = "greater than zero" if total <= 0.0 else "finite"
        raise ValueError(f"Total of weights must be {wanted}")
    return [population[bisect.bisect(ends, fraction(state) * total, 0, size - 1)] for _ in range(k)]


def uniform(state: Any, a: Any, b: Any) -> Any:
    return a + (b - a) * fraction(state)


def triangular(state: Any, low: Any = 0.0, high: Any = 1.0, mode: Any = None) -> Any:
    drawn = fraction(state)
    try:
        peak = 0.5 if mode is None else (mode - low) / (high - low)
    except ZeroDivisionError:
        return low
    if drawn > peak:
        return high + (low - high) * math.sqrt((1.0 - drawn) * (1.0 - peak))
    return low + (high - low) * math.sqrt(drawn * peak)


def expovariate(state: Any, lambd: Any = 1.0) -> Any:
    return -math.log(1.0 - fraction(state)) / lambd


def gauss(state: Any, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    """The Box-Muller transform."""
    if (spare := state.take_spare()) is not None:
        return mu + spare * sigma
    angle = fraction(state) * math.tau
    radius = math.sqrt(-2.0 * math.log(1.0 - fraction(state)))
    state.keep_spare(math.sin(angle) * radius)
    return mu + math.cos(angle) * radius * sigma


def normalvariate(state: Any, mu: Any = 0.0, sigma: Any = 1.0) -> Any:
    """Kinderman and Monahan's ratio of two uniform numbers."""
    while True:
        above, under = fraction(state) - 0.5, 1.0 - fraction(state)
        ratio = _RATIO_BOUND * above / under
        if ratio * ratio / 4.0 <= -math.log(under):
            return mu + ratio * sigma
