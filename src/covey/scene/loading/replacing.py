"""Clearing a world for a file that replaces it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from covey.ecs._core import adopt_ids
from covey.ecs.entity import Entity
from covey.ecs.epochs import new_epoch
from covey.ecs.observers import OnRemove
from covey.ecs.world import World
from covey.scene.loading.payload import NO_IDS, Allocator, Payload

# The events of these packages tell of what lies outside the world, and so they stay true.
_OUTSIDE = ("covey.app.", "covey.assets.", "covey.input.", "covey.window.")


def despawn_all(world: World, errors: list[Exception]) -> None:
    """For observers and `Removed` to hear. What an observer spawns meanwhile goes unheard."""
    has_logs = len(world._queues) > len(world._event_queues)
    heard = (world._observers.are_listening((OnRemove, cls), None) for cls in world._stores)
    if not (has_logs or world._watched or any(heard)):
        return  # `emptied` is far quicker.
    for entity in np.concatenate([table.entities() for table in world._tables[1:]]).tolist():
        if world.is_alive(entity):
            try:
                world.despawn(Entity(entity))
            except Exception as error:
                errors.append(error)


def drop_events(world: World) -> None:
    """They are about the game that ends, and their entities would name those of the next."""
    for kind, queue in world._event_queues.items():
        if not kind.__module__.startswith(_OUTSIDE):
            queue.end_frame(False)  # An event lasts until the end of the frame after its own.
            queue.end_frame(False)


@contextmanager
def emptied(world: World, payload: Payload) -> Iterator[None]:
    """The block gets a world with no entities and the payload's allocator, and must fill it."""
    saved = payload.allocator or Allocator(NO_IDS, NO_IDS, [], 0)
    with new_epoch(world, world._tables[1:2], payload.beside):
        adopt_ids(world, payload.issued, saved.free, saved.reserved)
        world._hand_out_pools(
            {(name, at): (ids.tobytes(), taken) for name, at, ids, taken in saved.pools}
        )
        yield
