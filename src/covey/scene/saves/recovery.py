"""Turning the rows of a stand-in into those of the class that has appeared."""

from collections.abc import Callable
from typing import Any

import numpy as np

from covey import Entity, World
from covey.ecs._core import Table, fill_sparse, move_rows, order_tables
from covey.ecs.query_spec import is_sparse
from covey.scene.loading.blocks import EntityBlock
from covey.scene.loading.payload import NO_IDS, IdMap, Ids, Rows
from covey.scene.loading.registry import name_in_files

Stamps = tuple[Ids, Any, Any]
"""Entities, and when their component was changed and added."""


def owners_of(world: World, cls: type) -> Ids:
    parts = world._stores[cls].parts if cls in world._stores else []
    return np.concatenate([NO_IDS, *(part.table.entities() for part in parts)])


def stamps_of(world: World, cls: type) -> Stamps:
    """Where nobody had asked for the changes, they count as seen, as they do after a load."""
    ids, parts = owners_of(world, cls), world._stores[cls].parts
    if not world._is_tracked(cls):
        return ids, np.ones(len(ids), np.uint32), np.ones(len(ids), np.uint32)
    changed, added = (
        np.concatenate([p.stamps[at][: len(p.table)] for p in parts]) for at in (0, 1)
    )
    return ids, changed, added


def put_stamps(world: World, cls: type, stamps: Stamps, among: Ids) -> None:
    ids, changed, added = stamps
    by_id = np.argsort(ids)
    for part in world._stores[cls].parts if world._is_tracked(cls) else ():
        rows = np.flatnonzero(np.isin(part.table.entities(), among))
        sources = by_id[np.searchsorted(ids, part.table.entities()[rows], sorter=by_id)]
        part.stamps[0][rows], part.stamps[1][rows] = changed[sources], added[sources]


def exchange(world: World, stand_in: Any, block: EntityBlock) -> Ids:
    """Give the stand-in's owners the block's component in its place, and return those that got it.

    One that has the real component already keeps that. No observer hears of it, and both the
    tables and their rows keep their order.
    """
    (cls,) = block.parts
    block = block.picked(np.flatnonzero(~np.isin(block.ids, owners_of(world, cls))))
    if is_sparse(stand_in):
        for entity in owners_of(world, stand_in).tolist():
            world._take_plainly(entity, stand_in)
    _move(world, block, stand_in)
    return block.ids


def add_required(
    world: World, cls: Any, ids: Ids, is_met: Callable[[str], bool]
) -> list[tuple[type, Ids]]:
    """Add what the class has come to require since the save. Raises ConversionError."""
    added = []
    for required in world._required_by([cls]):
        lacking = ids[~np.isin(ids, owners_of(world, required))]
        if len(lacking) and not is_met(name_in_files(required)):
            contents = Rows.of_defaults(required, len(lacking)).contents(IdMap())
            _move(world, EntityBlock(lacking, {required: contents}), None)
            added.append((required, lacking))
    return added


def _move(world: World, block: EntityBlock, dropped: Any) -> None:
    ((cls, contents),) = block.parts.items()
    by_id = np.argsort(block.ids)
    order: list[Table] = []
    for table in world._tables[1:]:
        ids = table.entities().copy()
        gains = np.isin(ids, block.ids) & (not is_sparse(cls))
        kept = [part.component for part in table.parts if part.component is not dropped]
        holds_place = dropped in table.types and not (len(ids) or is_sparse(cls))
        if gains.any() or (holds_place and cls not in kept):
            own = block.picked(by_id[np.searchsorted(block.ids, ids[gains], sorter=by_id)])
            order.append(move_rows(world, table, own.ids, [*kept, cls], own.parts))
        if dropped not in table.types:
            order.insert(len(order) - bool(gains.any()), table)
        elif len(table):
            order.append(move_rows(world, table, ids[~gains], kept, {}))
    order_tables(world, list(dict.fromkeys(order)))
    if is_sparse(cls):
        fill_sparse(world, block.ids, cls, contents)


def name_of_row(ids: Ids, row: int | None) -> str:
    return f" of {Entity(int(ids[row or 0]))}" if len(ids) else ""
