"""Which reported pairs of colliders touch, and the events that follow from that."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from covey.ecs.entity import Entity
from covey.math import Vec2
from covey.physics.events import ContactBegan, ContactEnded

Pair: TypeAlias = tuple[int, int]

_NONE = np.zeros((0, 2), np.int64)


class Touching:
    """It is made from two arrays of PhysicsMemory. Pairs that sleep cost nothing in a step."""

    def __init__(self, touching: np.ndarray = _NONE, resting: np.ndarray = _NONE) -> None:
        self.pairs = _by_rising_order(touching.tolist() if touching.shape[1:] == (2,) else [])
        """Each is in the order of its events. A change replaces the dict."""
        self._resting = _reported_in(resting)
        self._awake = self.pairs.keys() - self._resting

    def follow(
        self, touches: dict[Pair, list[Any]], resting: np.ndarray | None
    ) -> tuple[list[ContactEnded], list[ContactBegan]]:
        """Take a step's touches, and the resting contacts if those have changed."""
        if not (touches or self._awake or resting is not None):
            return [], []
        now = _by_rising_order(touches)
        doubtful = self._awake
        if resting is not None:
            doubtful, self._resting = doubtful | self._resting, _reported_in(resting)
        self._awake = set(now)
        gone = sorted(each for each in doubtful - self._awake - self._resting if each in self.pairs)
        new = sorted(each for each in now if each not in self.pairs)
        if not (gone or new):
            return [], []
        pairs = self.pairs | {each: now[each] for each in new}
        ended = [ContactEnded(*map(Entity, pairs.pop(each))) for each in gone]
        self.pairs = pairs
        return ended, [_began(*now[each], *touches[now[each]]) for each in new]

    def rows(self) -> np.ndarray:
        entities = chain.from_iterable(self.pairs.values())
        return np.fromiter(entities, np.int64, 2 * len(self.pairs)).reshape(-1, 2)


def _by_rising_order(pairs: Iterable[Any]) -> dict[Pair, Pair]:
    return {(a, b) if a < b else (b, a): (a, b) for a, b in pairs}


def _reported_in(resting: np.ndarray) -> set[Pair]:
    """The third word of a RestingContact has both its parts."""
    if resting.ndim != 2 or resting.shape[1] < 3:
        return set()
    return set(_by_rising_order(resting[resting[:, 2] == -1, :2].tolist()))


def _began(first: int, second: int, impulse: float, where: tuple[float, ...]) -> ContactBegan:
    return ContactBegan(Entity(first), Entity(second), Vec2(*where[:2]), Vec2(*where[2:]), impulse)
