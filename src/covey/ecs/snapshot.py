"""Snapshots: copying a world's state at one moment, and restoring it."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from covey.ecs._core import (
    IndexCopy,
    Part,
    ReadersCopy,
    Record,
    SlotsCopy,
    Table,
    TableCopy,
    put_back_queues,
    revive,
)
from covey.ecs.cloning.cloner import Cloner
from covey.ecs.copying import WorldCopier, WorldRecorder
from covey.ecs.epochs import check_can_end_epoch, new_epoch
from covey.ecs.errors import AccessError
from covey.ecs.external import external
from covey.ecs.field_parts import HeldParts
from covey.ecs.native_fields import handles_in_world
from covey.ecs.printing import entities_text
from covey.ecs.query_spec import is_sparse

if TYPE_CHECKING:
    from covey.ecs.world import World


@external
class Snapshot:
    """A copy of a world's state, which `World.snapshot` returns and `World.restore` takes.

    It can be restored any number of times, but only to the world that it came from.
    """

    _is_history = True

    def __init__(self, world: World, copier: WorldRecorder | None = None) -> None:
        world._check_idle()
        self._parts = HeldParts(world)
        copier = WorldRecorder(world) if copier is None else copier
        self._beside = {each: each.capture() for each in world._rewindables}
        # These come first, so that all they hold stays in place.
        for each, captured in self._beside.items():
            if objects := each._objects_at(captured):
                copier.record(objects)
        self._world = world
        self._layout = world._layout
        self._count = len(world)
        self._links = world._hooks.links.state()
        self._tables = world._tables[1:]
        sparse = [s.parts[0].table for c, s in world._stores.items() if is_sparse(c)]
        filled = [table for table in (*self._tables, *sparse) if len(table)]
        self._index = _index_copy(world, filled)
        self._rows = [TableCopy(table) for table in filled]
        parts = [part for rows in self._rows for part in rows.table.parts if part.kept]
        self._slots = SlotsCopy(world, copier)  # A field may hold one of these.
        self._objects = _copied({part: list(part.kept) for part in parts}, copier)
        self._readers = ReadersCopy(world)
        self._tick = world._tick
        # The last item of a queue's or a log's state has its objects.
        self._queues = {queue: queue.state() for queue in world._queues}
        self._logs = {log: log.state() for log in world._logs}
        self._queues_with_objects = [each for each, state in self._queues.items() if state[-1]]
        self._logs_with_objects = [each for each, state in self._logs.items() if state[-1]]
        self._queues, self._logs = self._copied_queues_and_logs(copier)
        self._handles_in_cells = list(set(handles_in_world(world)))
        self._owed_pools = dict(world._owed_pools)
        self._strays = dict(world._stray_commands)
        self._kept = copier.kept
        self._recorded = copier.recorded[::-1]  # What is inside goes back first.
        self._references = [each for each in self._kept.values() if isinstance(each, Record)]
        self._needs_copier = self._slots.needs_copier or bool(
            self._recorded or self._objects or self._queues_with_objects or self._logs_with_objects
        )
        world._snapshots.add(self)

    @property
    def nbytes(self) -> int:
        """The bytes that its columns, native fields and ids take, without Python objects."""
        arrays = [self._links, *(each for rows in self._rows for each in (rows.memory, rows.image))]
        return self._index.nbytes + sum(each.nbytes for each in arrays)

    def __repr__(self) -> str:
        return f"<Snapshot of {entities_text(self._count)}, {self.nbytes:,} bytes>"

    def __covey_clone__(self, cloner: Cloner) -> Snapshot:
        """The twin restores the clone of the world."""
        world = cloner.part(self._world)
        twin = cloner.by_attributes(self, _kept=None, _links=self._links)
        twin._kept = cloner.by_ids(self._kept)
        world._snapshots.add(twin)
        return twin

    def _handles(self) -> Iterator[np.ndarray[Any, Any]]:
        for rows in self._rows:
            yield from rows.handles()
        if self._handles_in_cells:
            yield np.array(self._handles_in_cells, np.int64)

    def _packed_events(self) -> Iterator[tuple[Any, bytes]]:
        return ((queue, state[0]) for queue, state in self._queues.items())

    def _restore(self, world: World) -> None:
        self._check_fits(world)
        # All that can fail comes first.
        copier, objects, queues, logs = None, self._objects, self._queues, self._logs
        recorded = self._recorded
        if self._needs_copier:
            copier = WorldCopier(self._kept)
            recorded = recorded and [each.prepared(copier) for each in recorded]
            objects = objects and _copied(objects, copier)
            queues, logs = self._copied_queues_and_logs(copier)
        values = self._slots.prepare(world, copier)
        with new_epoch(world, self._tables, self._beside) as garbage:
            self._index.put_back(world)
            world._index_copy = weakref.ref(self._index)
            world._hooks.links.set_state(self._links)
            world._tick = self._tick
            for rows in self._rows:
                rows.put_back(self._tick)
            for part, columns in objects.items():
                for target, column in zip(part.kept, columns, strict=True):
                    target.extend(column)
            put_back_queues(world._queues, queues, garbage)
            self._readers.put_back(world)
            for log, state in logs.items():
                log.set_state(*state)
            if self._strays:
                world._stray_commands.update(self._strays)
            if self._owed_pools or world._owed_pools:
                world._hand_out_pools(dict(self._owed_pools))
            self._slots.put_back(world, values, garbage)
            for each in recorded:
                each.put_back(garbage)
            if self._parts:
                self._parts.tie(world)
            for reference in self._references:
                revive(reference, world)

    def _restore_after_set_up(self, world: World) -> None:
        """Restore it so that Startup and the `start` hooks that have run since count as done."""
        self._beside = {each: each.after_set_up(kept) for each, kept in self._beside.items()}
        self._restore(world)

    def _check_fits(self, world: World) -> None:
        if world is not self._world:
            raise AccessError(
                "This snapshot is of another world. To move a game between worlds, use "
                "covey.scene.save and load."
            )
        if world._layout != self._layout:
            raise AccessError(
                "This snapshot was taken before a reload changed the fields of a class. "
                "Take a new one."
            )
        check_can_end_epoch(world, "restore")

    def _copied_queues_and_logs(self, copier: WorldCopier) -> tuple[dict[Any, Any], dict[Any, Any]]:
        queues, logs = self._queues.copy(), self._logs.copy()
        for queue in self._queues_with_objects:
            queues[queue] = copier.queue(queues[queue])
        for log in self._logs_with_objects:
            logs[log] = copier.log(logs[log])
        return queues, logs


def _index_copy(world: World, tables: list[Table]) -> IndexCopy:
    world._check_idle()
    index = world._index_copy()
    if index is None or not index.is_current(world, tables):
        index = IndexCopy(world, tables)
        world._index_copy = weakref.ref(index)
    return index


def _copied(objects: dict[Part, list[Any]], copier: WorldCopier) -> dict[Part, list[Any]]:
    return {
        part: [copier.column(column, part, at) for at, column in enumerate(columns)]
        for part, columns in objects.items()
    }
