"""Putting a Cargo into a world. All that can fail comes before the first change."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np

from covey.assets import AssetServer
from covey.ecs._core import adopt_ids, fill_sparse, free_ids, spawn_table
from covey.ecs.batches import Contents
from covey.ecs.entity import Entity
from covey.ecs.epochs import check_can_end_epoch, new_epoch
from covey.ecs.errors import raise_first
from covey.ecs.records import ChildOf
from covey.ecs.world import World
from covey.scene.cargo import Cargo, Group, IdMap, Ids, Rows
from covey.scene.family import ordered_links
from covey.scene.misfit import Misfit
from covey.scene.resources import ResourceUpdates

_log = logging.getLogger("covey")
_INDEX = 0xFFFFFFFF


@dataclass
class Block:
    """Entities with their contents, and with the world's ids."""

    ids: Ids
    parts: dict[Any, Contents]
    met: frozenset[type] = frozenset()

    def picked(self, rows: Any) -> "Block":
        def pick(contents: Contents) -> Contents:
            leaves, objects = contents
            chosen = [[column[row] for row in rows.tolist()] for column in objects]
            return [leaf[rows] if np.ndim(leaf) else leaf for leaf in leaves], chosen

        return Block(
            self.ids[rows], {cls: pick(each) for cls, each in self.parts.items()}, self.met
        )


def place(world: World, cargo: Cargo, *, replace: bool = False) -> Ids:
    """Add the cargo's entities, and return them in the order of their ids in the file.

    To `replace` is to despawn all others first, and to keep the file's ids.
    """
    if replace:
        check_can_end_epoch(world, "replace")
    else:
        world._check_structure("load")
    old = _in_order([group.ids for group in cargo.groups], cargo.issued)
    new = old if replace else _next_ids(world, len(old))
    ids = IdMap() if replace else IdMap(old, new, cargo.issued)
    blocks, sparse = _blocks_of(world, cargo, ids)
    links = ordered_links(
        cargo, ids, [(b.ids, b.parts[ChildOf]) for b in blocks if ChildOf in b.parts]
    )
    resources = ResourceUpdates(world, cargo, ids)

    def fill() -> None:
        born = world._born
        _spawn(world, blocks, sparse)
        world._hooks.links.link_all(*links)
        _order_births(world, cargo, old, new, None if replace else born)
        resources.apply(removes_absent=replace)

    errors: list[Exception] = []
    if replace:
        _despawn_all(world, errors)
        with new_epoch(world, world._tables[1:2], {}):
            _adopt_allocator(world, cargo)
            fill()
    else:
        if not np.array_equal(world._reserve_batch(len(new)), new):
            raise cargo.error("A default or a migration has spawned entities. It must not.")
        fill()
    for warning in cargo.warnings:
        _log.warning("In %s: %s", cargo.file, warning)
    for handle in cargo.handles if world.has_resource(AssetServer) else ():
        world.resource(AssetServer)._look_up(handle._id)
    world._hooks.announce_all(new, errors)
    raise_first(errors)
    return new


def _in_order(groups: list[Ids], issued: int) -> Ids:
    ids = groups[0] if len(groups) == 1 else np.concatenate([np.zeros(0, np.int64), *groups])
    if len(ids) == issued - 1 and (not len(ids) or ids.max() < issued):  # None has ever died.
        return np.arange(1, issued)
    by_index = np.zeros(issued, np.int64)
    by_index[ids & _INDEX] = ids
    return by_index.compress(by_index != 0)


def _next_ids(world: World, count: int) -> Ids:
    free = free_ids(world, count)
    fresh = np.arange(world._issued, world._issued + count - len(free))
    return np.concatenate([free, fresh]) if len(free) else fresh


def _blocks_of(world: World, cargo: Cargo, ids: IdMap) -> tuple[list[Block], list[Block]]:
    """Those of tables, with all that they require, and those of single sparse components."""
    blocks = [_block_of(cargo, group, ids) for group in cargo.groups]
    sparse = []
    for extra in (_block_of(cargo, group, ids) for group in cargo.extras):
        (cls,) = extra.parts
        if _is_sparse(cls) and extra.met.issuperset(world._required_by([cls])):
            sparse.append(extra)
        else:  # The class has changed since, and these entities go to other tables.
            blocks = [piece for block in blocks for piece in _merged(block, extra)]
    for block in blocks:
        for cls in world._required_by(list(block.parts)):
            if cls not in block.met:
                lacking = _without(block.ids, [s.ids for s in sparse if cls in s.parts])
                group = Group(lacking, [Rows(cls, len(lacking))])
                added = _block_of(cargo, group, IdMap())
                sparse.append(added) if _is_sparse(cls) else block.parts.update(added.parts)
    return blocks, sparse


def _block_of(cargo: Cargo, group: Group, ids: IdMap) -> Block:
    parts = {}
    for rows in group.rows:
        try:
            parts[rows.cls] = rows.contents(ids)
        except Misfit as misfit:
            raise misfit_error(cargo, group.ids, rows.cls.__name__, misfit) from None
    return Block(ids.many(group.ids), parts, group.met)


def misfit_error(cargo: Cargo, ids: Ids, name: str, misfit: Misfit) -> Exception:
    owner = f" of {cargo.describe(int(ids[misfit.row or 0]))}" if len(ids) else ""
    return cargo.error(f"In {name}{misfit.within}{owner}: {misfit.cause}")


def _merged(block: Block, extra: Block) -> list[Block]:
    has = np.isin(block.ids, extra.ids)
    if not has.any():
        return [block]
    inside, by_id = block.picked(np.flatnonzero(has)), np.argsort(extra.ids)
    inside.parts |= extra.picked(by_id[np.searchsorted(extra.ids[by_id], inside.ids)]).parts
    inside.met |= extra.met
    return [block.picked(np.flatnonzero(~has)), inside]


def _without(ids: Ids, others: list[Ids]) -> Ids:
    return ids[~np.isin(ids, np.concatenate(others))] if others else ids


def _is_sparse(cls: Any) -> bool:
    return bool(cls.__schema__.options.storage == "sparse")


def _spawn(world: World, blocks: list[Block], sparse: list[Block]) -> None:
    for block in blocks:
        stored = {cls: each for cls, each in block.parts.items() if not _is_sparse(cls)}
        spawn_table(world, block.ids, list(stored), list(stored.values()))
    for block in (*blocks, *sparse):
        for cls in filter(_is_sparse, block.parts):
            fill_sparse(world, block.ids, cls, block.parts[cls])


def _order_births(world: World, cargo: Cargo, old: Ids, new: Ids, born: int | None) -> None:
    """They come after `born`; or, with None, they are just as they were."""
    if (births := world._births) is None:
        return
    saved = old & _INDEX if cargo.births is None else cargo.births[old & _INDEX]
    if born is None:
        births[new & _INDEX] = saved
        world._born = (
            cargo.issued if cargo.births is None or not cargo.allocator else cargo.allocator.born
        )
    else:
        ranked = new if cargo.births is None else new[np.argsort(saved, kind="stable")]
        births[ranked & _INDEX] = np.arange(born + 1, born + 1 + len(new)).astype(np.uint32)


def _despawn_all(world: World, errors: list[Exception]) -> None:
    """Observers and `Removed` hear of it. What an observer spawns meanwhile goes without a word."""
    for entity in np.concatenate([table.entities() for table in world._tables[1:]]).tolist():
        if world.is_alive(entity):
            try:
                world.despawn(Entity(entity))
            except Exception as error:
                errors.append(error)


def _adopt_allocator(world: World, cargo: Cargo) -> None:
    nothing = np.zeros(0, np.int64)
    if (saved := cargo.allocator) is None:
        adopt_ids(world, cargo.issued, nothing, nothing)
        world._hand_out_pools({})
    else:
        adopt_ids(world, cargo.issued, saved.free, saved.reserved)
        world._hand_out_pools(
            {(n, at): (ids.tobytes(), taken) for n, at, ids, taken in saved.pools}
        )
