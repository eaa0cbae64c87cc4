"""Timing contenders side by side, and checking that they did the same work."""

import gc
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


class Disagreement(Exception):
    """A contender's result is wrong, so its time means nothing."""


@dataclass(frozen=True)
class Scale:
    """Full size, or just large enough to check results."""

    is_tiny: bool = False

    def entities(self, count: int, tiny: int = 100) -> int:
        return tiny if self.is_tiny else count

    def repeats(self, count: int) -> int:
        return min(count, 2) if self.is_tiny else count


@dataclass(frozen=True)
class Contender:
    name: str
    run: Callable[[], object]
    """One round. Only this is timed."""
    result: Callable[[], ArrayLike] | None
    """What the rounds so far have made. None is for a baseline that does no work."""
    prepare: Callable[[], object] = lambda: None
    """Called before each round."""
    times_itself: bool = False
    """It is in another process, and `run` returns the round's nanoseconds."""


def race(
    contenders: Sequence[Contender],
    rounds: int,
    drift: float = 0.0,
    expected: ArrayLike | None = None,
    seconds: float = math.inf,
) -> list[float]:
    """Each contender's best round, in nanoseconds.

    Results are compared after a first round, which warms up and is not timed, and after the last.
    `drift` is how far rounding may take them apart per round, relative to their largest number.
    They are compared with `expected` if that is given, and otherwise with the first one's.
    After `seconds`, the race ends as soon as there have been two rounds.
    """
    for contender in contenders:
        _time_round(contender)
    _compare(contenders, drift, expected)
    best = [math.inf] * len(contenders)
    deadline = time.monotonic() + seconds
    number = 0
    while number < rounds and (number < 2 or time.monotonic() < deadline):
        # They take turns to go first, so that a busy moment does not always fall on the same one.
        for turn in range(len(contenders)):
            index = (number + turn) % len(contenders)
            best[index] = min(best[index], _time_round(contenders[index]))
        number += 1
    _compare(contenders, drift * (number + 1), expected)
    return best


def _time_round(contender: Contender) -> int:
    contender.prepare()
    # As in timeit. This helps whoever allocates most objects, which is esper.
    gc.disable()
    try:
        start = time.perf_counter_ns()
        answer: Any = contender.run()
        return int(answer) if contender.times_itself else time.perf_counter_ns() - start
    finally:
        gc.enable()


def _compare(contenders: Sequence[Contender], tolerance: float, known: ArrayLike | None) -> None:
    results = [] if known is None else [("the right answer", known)]
    results += [(each.name, each.result()) for each in contenders if each.result]
    (first, expected), *others = [(name, np.asarray(each, np.float64)) for name, each in results]
    if expected.size == 0:
        raise Disagreement(f"{first} has an empty result.")
    allowed = tolerance * np.abs(expected).max()
    for name, found in others:
        if found.shape != expected.shape:
            raise Disagreement(f"{name} has {found.shape} values, and {first} {expected.shape}.")
        gap = np.abs(found - expected).max()
        if not gap <= allowed:
            raise Disagreement(f"{name} and {first} differ by {gap:g}; {allowed:g} is allowed.")
