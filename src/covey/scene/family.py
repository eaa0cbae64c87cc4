"""Checking a file's hierarchy."""

import numpy as np

from covey.ecs.batches import Contents
from covey.scene.cargo import Cargo, IdMap, Ids


def ordered_links(cargo: Cargo, ids: IdMap, links: list[tuple[Ids, Contents]]) -> tuple[Ids, Ids]:
    """Each child and its parent, with siblings in order. `links` has the contents of ChildOf."""
    if not links:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    children = np.concatenate([own for own, _ in links])
    parents = np.concatenate([np.broadcast_to(leaves[0], len(own)) for own, (leaves, _) in links])
    in_file = np.concatenate([group.ids for group in cargo.groups])
    in_file = in_file[np.argsort(in_file & 0xFFFFFFFF, kind="stable")]
    every = ids.many(in_file)
    by_id = np.argsort(every, kind="stable")

    def places_of(wanted: Ids) -> Ids:
        return by_id[np.searchsorted(every, wanted, sorter=by_id) % max(len(every), 1)]

    own, above = places_of(children), places_of(parents)
    if len(orphans := own[every[above] != parents]):
        name = cargo.describe(int(in_file[orphans[0]]))
        raise cargo.error(
            f"The parent of {name} is not in the file. Correct or remove its ChildOf."
        )
    if (member := _on_a_cycle(own, above, len(every))) is not None:
        name = cargo.describe(int(in_file[member]))
        raise cargo.error(
            f"The parents form a cycle: {name} is its own ancestor. Change a ChildOf."
        )
    rank = np.arange(len(every))
    if cargo.children is not None:
        rank[places_of(ids.many(cargo.children))] = np.arange(len(cargo.children)) - len(every)
    order = np.argsort(rank[own], kind="stable")
    return children[order], parents[order]


def _on_a_cycle(children: Ids, parents: Ids, count: int) -> int | None:
    """Each round doubles how far up an entity looks, until all see beyond a root."""
    above = np.full(count + 1, count)
    above[children] = parents
    for _ in range(count.bit_length() + 1):
        if (above == count).all():
            return None
        above = above[above]
    return int(above[above != count][0])
