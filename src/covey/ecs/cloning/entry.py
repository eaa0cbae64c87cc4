"""Where a call of `copy.deepcopy` hands over to a Cloner."""

from __future__ import annotations

import itertools
from typing import Any, Self

import covey.ecs.cloning.rules  # noqa: F401 (it fills RULES)
from covey.ecs._core import Record, clone_owned, world_of
from covey.ecs.cloning.cloner import Cloner
from covey.ecs.cloning.constants import engine_constants
from covey.ecs.world import World


class Cloning:
    """Connects one call of `deepcopy` with the Cloner that copies its worlds.

    The memo and the Cloner learn of each other's copies, so that an object has one twin, whichever
    of them meets it first.
    """

    def __init__(self, memo: dict[int, Any]) -> None:
        self._memo = memo
        self._cloner = Cloner()
        self._records: list[Record] = []  # They have become plain values, for lack of a world.
        self._known = 0

    @classmethod
    def of(cls, memo: dict[int, Any]) -> Self:
        if id(cls) not in memo:
            memo[id(cls)] = cls(memo)
        found: Self = memo[id(cls)]
        return found

    def follow_world(self, value: Any) -> Any:
        """A query, or an object of the engine's, brings its world along, unless that is at work."""
        world = world_of(value) or getattr(value, "_world", None)
        if isinstance(world, World):
            return value if world._is_at_work else self.twin_of(value)
        if self._known:
            return self.twin_of(value)
        if not self._cloner.are_atoms([type(value)]):
            self._cloner.left_behind[id(value)] = value
        return value

    def follow_owner(self, record: Record) -> Any:
        if id(world_of(record)) in self._memo:
            return self.twin_of(record)
        self._records.append(record)
        return None

    def twin_of(self, value: Any) -> Any:
        """Clone the value, and all that it reaches."""
        memo, cloner = self._memo, self._cloner
        if not self._known:
            cloner.constants.update(engine_constants())
        cloner.update(itertools.islice(reversed(memo.items()), len(memo) - self._known))
        count = len(cloner)
        twin = cloner.whole(value)
        cloner.finish()
        waiting, self._records = self._records, []
        for record in waiting:
            if id(world_of(record)) in cloner:
                clone_owned(record, cloner, memo[id(record)])
            else:
                self._records.append(record)
        cloner.finish()
        memo.update(itertools.islice(reversed(cloner.items()), len(cloner) - count))
        self._known = len(memo)
        return twin
