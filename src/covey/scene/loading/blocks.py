"""A Payload's entities as they go into tables: with the world's ids, and all that they require."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from covey import World
from covey.ecs._core import fill_sparse, spawn_table
from covey.ecs.batches import Contents
from covey.ecs.query_spec import is_sparse
from covey.reflect.errors import ConversionError
from covey.scene.loading.payload import EntityGroup, IdMap, Ids, Payload, Rows
from covey.scene.loading.registry import name_in_files


@dataclass
class EntityBlock:
    """Entities with their contents, and with the world's ids."""

    ids: Ids
    parts: dict[Any, Contents]
    met: frozenset[type] = frozenset()

    def picked(self, rows: Any) -> "EntityBlock":
        def pick(contents: Contents) -> Contents:
            leaves, objects = contents
            chosen = [[column[row] for row in rows.tolist()] for column in objects]
            return [leaf[rows] if np.ndim(leaf) else leaf for leaf in leaves], chosen

        return EntityBlock(
            self.ids[rows], {cls: pick(each) for cls, each in self.parts.items()}, self.met
        )


def blocks_of(
    world: World, payload: Payload, ids: IdMap
) -> tuple[list[EntityBlock], list[EntityBlock]]:
    """Those of tables, with all that they require, and those of single sparse components."""
    blocks = [_block_of(payload, group, ids) for group in payload.groups]
    sparse = []
    for extra in (_block_of(payload, group, ids) for group in payload.extras):
        (cls,) = extra.parts
        if is_sparse(cls) and extra.met.issuperset(world._required_by([cls])):
            sparse.append(extra)
        else:  # The class has changed since, and these entities go to other tables.
            blocks = [piece for block in blocks for piece in _merged(block, extra)]
    for block in blocks:
        for cls in world._required_by(list(block.parts)):
            if cls not in block.met:
                lacking = _without(block.ids, [s.ids for s in sparse if cls in s.parts])
                group = EntityGroup(lacking, [Rows.of_defaults(cls, len(lacking))])
                added = _block_of(payload, group, IdMap())
                sparse.append(added) if is_sparse(cls) else block.parts.update(added.parts)
    return blocks, sparse


def _block_of(payload: Payload, group: EntityGroup, ids: IdMap) -> EntityBlock:
    parts = {}
    for rows in group.rows:
        try:
            parts[rows.cls] = rows.contents(ids)
        except ConversionError as problem:
            raise located_error(payload, group.ids, name_in_files(rows.cls), problem) from None
    return EntityBlock(ids.many(group.ids), parts, group.met)


def located_error(payload: Payload, ids: Ids, name: str, problem: ConversionError) -> Exception:
    owner = f" of {payload.describe(int(ids[problem.row or 0]))}" if len(ids) else ""
    return payload.error(f"In {name}{problem.within}{owner}: {problem.cause}")


def _merged(block: EntityBlock, extra: EntityBlock) -> list[EntityBlock]:
    has = np.isin(block.ids, extra.ids)
    if not has.any():
        return [block]
    inside, by_id = block.picked(np.flatnonzero(has)), np.argsort(extra.ids)
    inside.parts |= extra.picked(by_id[np.searchsorted(extra.ids[by_id], inside.ids)]).parts
    inside.met |= extra.met
    return [block.picked(np.flatnonzero(~has)), inside]


def _without(ids: Ids, others: list[Ids]) -> Ids:
    return ids[~np.isin(ids, np.concatenate(others))] if others else ids


def spawn_blocks(world: World, blocks: list[EntityBlock], sparse: list[EntityBlock]) -> None:
    for block in blocks:
        stored = {cls: each for cls, each in block.parts.items() if not is_sparse(cls)}
        spawn_table(world, block.ids, list(stored), list(stored.values()))
    for block in (*blocks, *sparse):
        for cls in filter(is_sparse, block.parts):
            fill_sparse(world, block.ids, cls, block.parts[cls])
