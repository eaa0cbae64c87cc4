"""Finding out which handles are still held. Compiled code copies them, so none is counted."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from covey.ecs._core import Record, leaf_values, values_with_handles
from covey.ecs.handle import is_referenced
from covey.ecs.world import World


def held_handles(world: World, ids: set[int]) -> set[int]:
    """Those of these ids that are in a column, a plain value, an event or a Python reference."""
    loose = {number for number in ids if not is_referenced(number)}
    if loose:
        loose.difference_update(_in_values(values_with_handles()))
    for column in _columns(world) if loose else ():
        # Neighbouring rows mostly have the same handle.
        loose.difference_update(np.unique(column[1:][column[1:] != column[:-1]]).tolist())
        loose.discard(int(column[0]))
    return ids - loose


def _in_values(values: list[Record]) -> Iterator[int]:
    """Resources, Locals and queued commands are among the plain values."""
    for value in values:
        leaves = leaf_values(value)
        for leaf in type(value).__schema__.handle_leaves:  # type: ignore[attr-defined]
            yield leaves[leaf.position]


def _columns(world: World) -> Iterator[np.ndarray[Any, Any]]:
    for cls, store in world._stores.items():
        for leaf in cls.__schema__.handle_leaves:  # type: ignore[attr-defined]
            yield from (part.column(leaf.position) for part in store.parts if len(part.table))
    for kind, queue in world._event_queues.items():
        schema = kind.__schema__  # type: ignore[attr-defined]
        if schema.handle_leaves and (packed := queue.packed()):
            for leaf in schema.handle_leaves:
                count = len(packed) // schema.size
                yield np.ndarray(count, np.int64, packed, leaf.offset, (schema.size,))
