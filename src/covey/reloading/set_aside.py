"""The values that an edit has left without a place, kept until another edit gives them one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from covey.ecs._core import Field
from covey.ecs.epochs import Rewindable
from covey.ecs.observers import OnRemove, Subscription
from covey.ecs.world import World
from covey.scene.loading.payload import Ids

ONE_ROW: Ids = np.zeros(1, np.int64)
"""The ids of a record that is of no entity, such as a resource."""


@dataclass(frozen=True)
class Aside:
    """The values that one field has had, for some entities."""

    name: str
    field: Field
    version: int
    ids: Ids
    """They are sorted."""
    values: list[Any]
    became: list[Any] | None
    """If the field is still there, this has the fingerprint of what each value has become."""
    is_held: NDArray[np.bool]
    """For each id, whether the entity has had the component ever since."""

    def without_released(self) -> "Aside":
        rows = np.flatnonzero(self.is_held).tolist()
        return replace(
            self,
            ids=self.ids[rows],
            values=[self.values[row] for row in rows],
            became=self.became and [self.became[row] for row in rows],
            is_held=self.is_held[rows],
        )


_Captured = tuple[dict[type, list[Aside]], dict[Any, Any], list[Any]]


class SetAside(Rewindable):
    """What is set aside in one world. A snapshot has it too, and a load drops it."""

    def __init__(self) -> None:
        self.of_components: dict[type, list[Aside]] = {}
        """The latest of a class comes first."""
        self.of_slots: dict[Any, tuple[object, list[Aside]]] = {}
        """For the slot of a resource or a Local, this has its value and what is aside."""
        self.locals: list[tuple[str, Any]] = []
        """The value of each Local whose class is gone, with the name of its system."""
        self._subscriptions: dict[type, Subscription] = {}

    @classmethod
    def of(cls, world: World) -> "SetAside":
        found: SetAside = world._extension(cls)
        if found not in world._rewindables:
            world._rewindables.append(found)
        return found

    def of_slot(self, slot: Any) -> list[Aside]:
        """A resource that the game has replaced has nothing aside."""
        value, asides = self.of_slots.get(slot, (None, []))
        return asides if value is slot.value else []

    def put_for_slot(self, slot: Any, asides: list[Aside]) -> None:
        self.of_slots[slot] = slot.value, asides
        self.of_slots = {s: own for s, own in self.of_slots.items() if self.of_slot(s)}

    def forget_component(self, cls: type) -> None:
        self.of_components.pop(cls, None)
        if cls in self._subscriptions:
            self._subscriptions.pop(cls).close()

    def put_for_component(self, world: World, cls: Any, asides: list[Aside]) -> None:
        self.of_components[cls] = [*asides, *self.of_components.get(cls, ())]
        if asides and cls not in self._subscriptions:
            handler: Callable[..., None] = partial(self._release, cls)
            self._subscriptions[cls] = world.observe(OnRemove[cls], handler)
            self._subscriptions[cls]._maker = None  # It is not of a system that may be running.

    def capture(self) -> _Captured:
        return _copied(self.of_components), dict(self.of_slots), self.locals[:]

    def rewind(self, captured: _Captured | None) -> None:
        of_components, of_slots, own = captured or ({}, {}, [])
        self.of_components = _copied(of_components)
        self.of_slots, self.locals = dict(of_slots), own[:]

    def _release(self, cls: type, removed: OnRemove[Any]) -> None:
        asides = self.of_components.get(cls, [])
        for at, each in enumerate(asides):
            row = int(each.ids.searchsorted(removed.entity))
            if row < len(each.ids) and each.ids[row] == removed.entity:
                each.is_held[row] = False
                if 2 * np.count_nonzero(each.is_held) <= len(each.ids):
                    asides[at] = each.without_released()


def _copied(of_components: dict[type, list[Aside]]) -> dict[type, list[Aside]]:
    return {
        cls: [replace(each, is_held=each.is_held.copy()) for each in asides]
        for cls, asides in of_components.items()
    }
