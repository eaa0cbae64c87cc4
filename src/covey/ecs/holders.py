"""Finding out which handles are still held. Compiled code copies them, so none is counted."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from covey.ecs._core import leaf_values, values_with_handles
from covey.ecs.handle import is_referenced
from covey.ecs.native_fields import handles_in_record, handles_in_world
from covey.ecs.world import World
from covey.reflect.columns import distinct


def held_handles(world: World, ids: set[int]) -> set[int]:
    """Those of these ids that are stored, or that a Python reference holds."""
    referenced = set(filter(is_referenced, ids))
    return referenced | stored_handles(world, ids - referenced)


def stored_handles(world: World, ids: set[int]) -> set[int]:
    """Those of these ids that are in a column, a plain value, an event or a snapshot."""
    loose = set(ids)
    if loose:
        loose.difference_update(_in_values(), handles_in_world(world))
    for column in _columns(world) if loose else ():
        loose.difference_update(distinct(column))  # Neighbouring rows mostly have the same handle.
    return ids - loose


def _in_values() -> Iterator[int]:
    """Resources, Locals and queued commands are among the plain values."""
    for value in values_with_handles():
        yield from handles_in_record(value)
        leaves = leaf_values(value)
        for leaf in type(value).__schema__.handle_leaves:  # type: ignore[attr-defined]
            yield leaves[leaf.position]


def _columns(world: World) -> Iterator[np.ndarray[Any, Any]]:
    for cls, store in world._stores.items():
        for leaf in cls.__schema__.handle_leaves:  # type: ignore[attr-defined]
            yield from (part.column(leaf.position) for part in store.parts if len(part.table))
    schemas = {queue: kind.__schema__ for kind, queue in world._event_queues.items()}
    events = [(queue, queue.packed()) for queue, schema in schemas.items() if schema.handle_leaves]
    for snapshot in list(world._snapshots):
        yield from snapshot._handles()
        events += snapshot._packed_events()
    for queue, packed in events:
        for leaf in schemas[queue].handle_leaves if packed and queue in schemas else ():
            size = schemas[queue].size
            yield np.ndarray(len(packed) // size, np.int64, packed, leaf.offset, (size,))
