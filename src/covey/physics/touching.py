"""Which reported pairs of colliders touch, and the events that follow from that."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np

from covey import Entity
from covey.math import Vec2
from covey.physics.events import ContactBegan, ContactEnded

Pair: TypeAlias = tuple[int, int]

_NONE = np.zeros((0, 2), np.int64)


class Touching:
    """The pairs that have begun and not ended. Those that sleep cost no Python in a step."""

    def __init__(self, rows: np.ndarray = _NONE) -> None:
        self.rows = rows if rows.shape[1:] == (2,) else _NONE
        """As PhysicsMemory has them: each in the order of its events. A change replaces it."""
        self._partners: dict[int, dict[int, Pair]] = defaultdict(dict)
        self._recent = _by_rising_order(self.rows.tolist())  # All that may not be asleep.
        self._add(self._recent.values())

    def partners_of(self, entity: int) -> list[Entity]:
        return sorted(map(Entity, self._partners.get(entity, ())))

    def all_partners(self) -> dict[int, list[Entity]]:
        return {entity: self.partners_of(entity) for entity in self._partners}

    def follow(
        self, touches: dict[Pair, list[Any]], woken: list[Pair], rests: Callable[[int, int], bool]
    ) -> tuple[list[ContactEnded], list[ContactBegan]]:
        """Take a step's touches, and the pairs that were asleep before it and may be no longer."""
        if not (touches or woken or self._recent):
            return [], []
        now = _by_rising_order(touches)
        unseen = (self._recent.keys() | _by_rising_order(woken).keys()) - now.keys()
        parted = sorted(each for each in unseen if self._has(*each) and not rests(*each))
        gone = [self._partners[a][b] for a, b in parted]
        new = [now[each] for each in sorted(each for each in now if not self._has(*each))]
        self._recent = now
        if gone:
            self._remove(gone)
        if new:
            self._add(new)
            self.rows = np.concatenate([self.rows, np.array(new, np.int64)])
        ended = [ContactEnded(Entity(first), Entity(second)) for first, second in gone]
        return ended, [_began(*pair, *touches[pair]) for pair in new]

    def _has(self, a: int, b: int) -> bool:
        return b in self._partners.get(a, ())

    def _add(self, pairs: Iterable[Pair]) -> None:
        for a, b in pairs:
            self._partners[a][b] = self._partners[b][a] = a, b

    def _remove(self, pairs: list[Pair]) -> None:
        for own, other in (*pairs, *((b, a) for a, b in pairs)):
            del self._partners[own][other]
            if not self._partners[own]:
                del self._partners[own]
        firsts, seconds = zip(*pairs, strict=True)
        near = np.flatnonzero(np.isin(self.rows[:, 0], firsts) & np.isin(self.rows[:, 1], seconds))
        is_gone = [not self._has(a, b) for a, b in self.rows[near].tolist()]
        self.rows = np.delete(self.rows, near[is_gone], axis=0)


def _by_rising_order(pairs: Iterable[Any]) -> dict[Pair, Pair]:
    return {(a, b) if a < b else (b, a): (a, b) for a, b in pairs}


def _began(first: int, second: int, impulse: float, where: tuple[float, ...]) -> ContactBegan:
    return ContactBegan(Entity(first), Entity(second), Vec2(*where[:2]), Vec2(*where[2:]), impulse)
