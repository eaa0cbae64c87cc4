"""Checking a file's hierarchy."""

import numpy as np

from covey import ChildOf
from covey.scene.loading.payload import INDEX, NO_IDS, Ids, Payload


def ordered_links(payload: Payload, living: Ids) -> tuple[Ids, Ids]:
    """Each child and its parent, by their ids in the file, with siblings in order."""
    links = [
        (group.ids, np.broadcast_to(column[0], len(group.ids)))
        for group in (*payload.groups, *payload.extras)
        for rows in group.rows
        if rows.cls is ChildOf and isinstance(column := rows.columns.get("parent"), list)
    ]
    if not links:
        return NO_IDS, NO_IDS
    children, parents = (np.concatenate(each) for each in zip(*links, strict=True))
    by_index = np.full(payload.issued + 1, -1)
    by_index[living & INDEX] = living
    own, above = children & INDEX, np.minimum(parents & INDEX, payload.issued)
    if len(orphans := children[by_index[above] != parents]):
        name = payload.describe(int(orphans[0]))
        raise payload.error(
            f"The parent of {name} is not in the file. Correct or remove its ChildOf."
        )
    parent_of = np.zeros(payload.issued, np.int32)
    parent_of[own] = above
    if member := _on_a_cycle(parent_of):
        name = payload.describe(int(by_index[member]))
        raise payload.error(
            f"The parents form a cycle: {name} is its own ancestor. Change a ChildOf."
        )
    order = np.flatnonzero(parent_of)
    if payload.children is not None:
        listed = payload.children & INDEX
        is_left = parent_of != 0
        listed = listed[is_left[listed]]
        is_left[listed] = False
        order = np.concatenate([listed, np.flatnonzero(is_left)])
    return by_index[order], by_index[parent_of[order]]


def _on_a_cycle(above: np.ndarray[tuple[int], np.dtype[np.int32]]) -> int:
    """An index, or 0. Each round doubles how far up an entity looks, until all see past a root."""
    for _ in range(len(above).bit_length() + 1):
        if not above.any():
            return 0
        above = above[above]
    return int(above[above != 0][0])
