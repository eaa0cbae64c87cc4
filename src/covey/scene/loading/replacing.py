"""Clearing a world for a file that replaces it."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from covey import Entity, OnRemove, World
from covey.ecs._core import adopt_ids
from covey.ecs.epochs import new_epoch
from covey.plugin.entities import despawn_each
from covey.resumable.unawaited import hush, unhush
from covey.scene.loading.payload import INDEX, NO_IDS, Allocator, Payload
from covey.scene.saves.logic import Logic, is_of_outside
from covey.schedule.coroutines import AllCoroutines


def despawn_all(world: World, errors: list[Exception]) -> None:
    """For observers and `Removed` to hear. What an observer spawns meanwhile goes unheard."""
    has_logs = len(world._queues) > len(world._event_queues)
    heard = (world._observers.are_listening((OnRemove, cls), None) for cls in world._stores)
    if not (has_logs or world._watched or any(heard)):
        return  # `emptied` is far quicker.
    if (coroutines := world.find_extension(AllCoroutines)) is not None:
        coroutines.mark_as_replaced()
    ids = np.concatenate([table.entities() for table in world._tables[1:]])
    filters = hush()
    try:
        despawn_each(world, map(Entity, ids.tolist()), errors)
    finally:
        unhush(filters)


def drop_events(world: World) -> None:
    """They are about the game that ends, and their entities would name those of the next."""
    for kind, queue in world._event_queues.items():
        if not is_of_outside(kind):
            queue.end_frame(False)  # An event lasts until the end of the frame after its own.
            queue.end_frame(False)


@contextmanager
def emptied(world: World, payload: Payload) -> Iterator[None]:
    """The block gets a world with no entities and the payload's allocator, and must fill it."""
    saved = payload.allocator or Allocator(NO_IDS, NO_IDS, [], 0)
    with new_epoch(world, world._tables[1:2], {}):
        adopt_ids(world, payload.issued, saved.free, saved.reserved)
        world._hand_out_pools(
            {(name, at): (ids.tobytes(), taken) for name, at, ids, taken in saved.pools}
        )
        yield


def put_ticks(world: World, payload: Payload, logic: Logic) -> None:
    """Give the rows and the resources their saved stamps. No system has seen any of them yet."""
    tick = max(logic.tick, 2)
    for cls, pieces in payload.stamps.items():
        world._track(cls)
        ids, *stamps = (np.concatenate(each) for each in zip(*pieces, strict=True))
        for at, saved in enumerate(stamps):
            by_index = np.ones(payload.issued, np.uint32)
            by_index[ids & INDEX] = np.minimum(saved, tick)
            for part in world._stores[cls].parts:
                part.stamps[at][: len(part.table)] = by_index[part.table.entities() & INDEX]
        for part in world._stores[cls].parts:
            part.stamps[2][:] = part.stamps[0][: len(part.table)].max(initial=0)
    world._tick = tick
    for cursor in world._cursors:
        cursor.marks = 0, 0
    for kind, slot in world._slots.items():
        slot.marks = tuple(min(each, tick) for each in logic.marks_of(kind) or (tick, tick))
