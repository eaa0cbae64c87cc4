"""Which scripts of one type have started, are disabled, or have been failing."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass, field

from covey.app.failures import STRIKES
from covey.ecs.subscription import Subscription
from covey.scripting.definition import FRAME_HOOKS


@dataclass
class ScriptStatus:
    """The status of each script of one type, by entity.

    It is all that a snapshot keeps of the type, beside the components.
    """

    started: set[int] = field(default_factory=set)
    unstarted: set[int] = field(default_factory=set)
    disabled: dict[int, bool] = field(default_factory=dict)
    """With whether that is for failing, which a reload pardons."""
    strikes: dict[tuple[int, str], int] = field(default_factory=dict)
    """Failures in a row, by entity and hook."""
    subscriptions: dict[int, tuple[Subscription, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._order: list[int] = []
        self._flags: list[bool] = []
        self._is_stale = True

    def copy(self) -> ScriptStatus:
        return ScriptStatus(
            self.started.copy(),
            self.unstarted.copy(),
            self.disabled.copy(),
            self.strikes.copy(),
            self.subscriptions.copy(),
        )

    def is_active(self, entity: int) -> bool:
        return entity in self.started and entity not in self.disabled

    def line_up(self) -> tuple[list[int], list[bool]]:
        """The active entities in their order, and a flag for each that is cleared as it drops out.

        The first is the same list for as long as nothing has changed.
        """
        if self._is_stale:
            active = self.started.difference(self.disabled) if self.disabled else self.started
            self._order, self._flags = sorted(active), [True] * len(active)
            self._is_stale = False
        return self._order, self._flags

    def break_off(self) -> None:
        """End the pass that is under way."""
        self._flags[:] = [False] * len(self._flags)
        self._is_stale = True

    def count_strikes(self, hook: str, failed: Collection[int]) -> list[int]:
        """After a pass, in which the others have succeeded. Returns those that are out."""
        earlier = self.strikes
        self.strikes = {key: count for key, count in earlier.items() if key[1] != hook}
        for entity in filter(self.is_active, failed):
            self.strikes[entity, hook] = earlier.get((entity, hook), 0) + 1
        return [entity for entity in failed if self.strikes.get((entity, hook), 0) >= STRIKES]

    def note_start(self, entities: Collection[int]) -> None:
        self.started.update(entities)
        self.unstarted.difference_update(entities)
        self._is_stale = True

    def undo_start(self, entity: int) -> None:
        self.started.discard(entity)
        self.unstarted.add(entity)
        self._note_change(entity)

    def disable(self, entity: int, for_failing: bool) -> None:
        self.disabled[entity] = for_failing
        self._note_change(entity)

    def enable(self, entity: int) -> None:
        if self.disabled.pop(entity, None) is not None:
            self._note_change(entity)

    def forget(self, entity: int) -> None:
        self.started.discard(entity)
        self.unstarted.discard(entity)
        self.disabled.pop(entity, None)
        self.unsubscribe(entity)
        self._note_change(entity)

    def unsubscribe(self, entity: int) -> None:
        for subscription in self.subscriptions.pop(entity, ()):
            subscription.close()

    def _note_change(self, entity: int) -> None:
        self._is_stale = True
        for hook in FRAME_HOOKS if self.strikes else ():
            self.strikes.pop((entity, hook), None)
        at = bisect_left(self._order, entity)
        if at < len(self._order) and self._order[at] == entity:
            self._flags[at] = self.is_active(entity)
