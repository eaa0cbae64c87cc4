"""Putting a Payload into a world. All that can fail comes before the first change."""

import logging

import numpy as np

from covey import World
from covey.app.frame import FrameRunner
from covey.ecs._core import free_ids
from covey.ecs.epochs import check_can_end_epoch
from covey.plugin import raise_first
from covey.scene.loading.blocks import blocks_of, spawn_blocks
from covey.scene.loading.hierarchy import ordered_links
from covey.scene.loading.payload import INDEX, IdMap, Ids, Payload
from covey.scene.loading.registry import name_in_files
from covey.scene.loading.replacing import despawn_all, drop_events, emptied, put_ticks
from covey.scene.loading.resources import ResourceUpdates
from covey.scene.loading.wanted_assets import ask_for_assets
from covey.scene.saves.resuming import Resumption
from covey.scene.saves.unknown_data import UnknownData

_log = logging.getLogger("covey")


def place(world: World, payload: Payload, *, replace: bool = False) -> Ids:
    """Add the payload's entities, and return them in the order of their ids in the file.

    To `replace` is to despawn all others first, and to keep the file's ids.
    """
    if replace:
        check_can_end_epoch(world, "replace")
    else:
        world._check_structure("load")
    try:
        placement = _Placement(world, payload, replace)
    except RecursionError:
        raise payload.error("A value in it is nested too deeply.") from None
    errors: list[Exception] = []
    if replace:
        placement.replace(errors)
    else:
        placement.add()
    for extension in world._all_extensions():
        extension._after_load(payload, placement.ids)
    for warning in payload.warnings:
        _log.warning("In %s: %s", payload.file, warning)
    payload.has_warned = True
    if (remainder := payload.remainder) is not None:
        remainder.ids, remainder.logic = placement.ids, payload.logic if replace else None
        if remainder.logic is not None:
            remainder.logic.await_only(remainder.stand_ins, is_pending=True)
        world.extension(UnknownData).keep(remainder)
    ask_for_assets(world, payload, payload.handles)
    frame: FrameRunner | None = world.find_extension(FrameRunner)
    if frame is not None and payload.is_of_running_game:
        unentered = payload.logic.logic.unentered if payload.logic else ()
        kinds = payload.resource_types
        due = [each for each in kinds if name_in_files(each) in unentered]
        frame.count_as_entered([each for each in kinds if replace or each not in due])
        frame.count_as_unentered(due if replace else ())
    if replace:
        world.extension(Resumption).begin(world, payload, placement.announce, errors)
    else:
        world._hooks.announce_all(placement.new, errors)
    raise_first(errors)
    return placement.new


class _Placement:
    """Making one changes nothing."""

    def __init__(self, world: World, payload: Payload, keeps_ids: bool) -> None:
        self._world = world
        self._payload = payload
        self._old = _in_order([group.ids for group in payload.groups], payload.issued)
        self.new = self._old if keeps_ids else _next_ids(world, len(self._old))
        ids = self.ids = IdMap() if keeps_ids else IdMap(self._old, self.new, payload.issued)
        payload.logic = payload.reader_for and payload.reader_for(ids)
        self._blocks, self._sparse = blocks_of(world, payload, ids)
        self._links = [ids.many(each) for each in ordered_links(payload, self._old)]
        self._resources = ResourceUpdates(world, payload, ids)

    def add(self) -> None:
        world, old, new = self._world, self._old, self.new
        if not np.array_equal(_next_ids(world, len(new)), new):
            raise self._payload.error("A default or a migration has spawned entities. It must not.")
        world._reserve_batch(len(new))
        born, saved = world._born, self._payload.births
        self._fill()
        if world._births is not None:
            ranked = new if saved is None else new[np.argsort(saved[old & INDEX], kind="stable")]
            world._births[ranked & INDEX] = np.arange(born + 1, born + 1 + len(new))
        self._resources.apply(removes_absent=False)
        self._revive()

    def replace(self, errors: list[Exception]) -> None:
        world, payload = self._world, self._payload
        if payload.births is not None:
            world._keep_births()
        was_used = world._issued > 1
        despawn_all(world, errors)
        logic = payload.logic
        if logic is None and (was_used or payload.is_of_running_game):
            drop_events(world)
        with emptied(world, payload):
            if logic is not None:
                world._tick = 1  # That is the stamp of all whose changes nobody had asked for.
            self._fill()
            if world._births is not None:
                at = self.new & INDEX
                world._births[at] = at if payload.births is None else payload.births[at]
                saved = payload.allocator if payload.births is not None else None
                world._born = payload.issued if saved is None else saved.born
            self._resources.apply(removes_absent=True)
            if logic is not None:
                put_ticks(world, payload, logic.logic)
        if logic is not None:
            self._revive()
            if payload.is_of_running_game or logic.logic.queues or was_used:
                frame: FrameRunner | None = world.find_extension(FrameRunner)
                logic.put_events(frame is not None and frame.is_running)

    def announce(self, errors: list[Exception]) -> None:
        """OnAdd does not come again for what it had come for in the saved world."""
        payload, logic = self._payload, self._payload.logic

        def is_loaded(cls: type) -> bool:
            return logic is not None and (
                payload.is_of_running_game or name_in_files(cls) in logic.logic.announced
            )

        self._world._hooks.announce_all(self.new, errors, is_loaded)

    def _revive(self) -> None:
        if self._payload.logic:
            self._payload.logic.game.revive(self._world)

    def _fill(self) -> None:
        spawn_blocks(self._world, self._blocks, self._sparse)
        self._world._hooks.links.link_all(*self._links)


def _in_order(groups: list[Ids], issued: int) -> Ids:
    ids = groups[0] if len(groups) == 1 else np.concatenate([np.zeros(0, np.int64), *groups])
    if len(ids) == issued - 1 and (not len(ids) or ids.max() < issued):  # None has ever died.
        return np.arange(1, issued)
    by_index = np.zeros(issued, np.int64)
    by_index[ids & INDEX] = ids
    return by_index.compress(by_index != 0)


def _next_ids(world: World, count: int) -> Ids:
    free = free_ids(world, count)
    fresh = np.arange(world._issued, world._issued + count - len(free))
    return np.concatenate([free, fresh]) if len(free) else fresh
