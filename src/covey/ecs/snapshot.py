"""A world at one moment, and going back to it."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from covey.ecs._core import IndexCopy, Part, ResourceSlot, Table, TableCopy
from covey.ecs.copying import Copier, Held
from covey.ecs.epochs import check_can_end_epoch, new_epoch
from covey.ecs.errors import AccessError
from covey.ecs.external import external, is_external
from covey.ecs.printing import entities_text

if TYPE_CHECKING:
    from covey.ecs.world import World


@external
class Snapshot:
    """What `World.snapshot()` gives. It can be restored any number of times, to that world."""

    def __init__(self, world: World) -> None:
        copier = Copier()
        self._world = world
        self._layout = world._layout
        self._count = len(world)
        self._links = world._hooks.links.state()
        self._tables = world._tables[1:]
        sparse = [s.parts[0].table for c, s in world._stores.items() if _is_sparse(c)]
        filled = [table for table in (*self._tables, *sparse) if len(table)]
        self._index = _index_copy(world, filled)
        self._rows = [TableCopy(table) for table in filled]
        parts = [part for rows in self._rows for part in rows.table.parts if part.objects]
        self._objects = _copied({part: list(part.objects) for part in parts}, copier)
        self._slots = {
            slot: Held(slot.value, copier, _name_of(slot, world))
            for slot in _slots_of(world)
            if slot.value is not None and not is_external(slot.kind)
        }
        self._marks = {slot: slot.marks for slot in _slots_of(world)}
        self._queues = {queue: copier.queue(queue.state()) for queue in world._queues}
        self._tick = world._tick
        self._last_runs = {cursor: cursor.marks[0] for cursor in world._cursors}
        self._positions = {channel: channel._position for channel in world._channels}
        self._logs = {log: copier.log(log.state()) for log in world._logs}
        self._owed_pools = dict(world._owed_pools)
        self._strays = dict(world._stray_commands)
        self._beside = {each: each.capture() for each in world._rewindables}
        self._kept = copier.kept
        world._snapshots.add(self)

    @property
    def nbytes(self) -> int:
        """The memory that its columns and ids take. Objects are not counted."""
        arrays = [self._links, *(rows.memory for rows in self._rows)]
        return self._index.nbytes + sum(each.nbytes for each in arrays)

    def __repr__(self) -> str:
        return f"<Snapshot of {entities_text(self._count)}, {self.nbytes:,} bytes>"

    def _handles(self) -> Iterator[np.ndarray[Any, Any]]:
        for rows in self._rows:
            yield from rows.handles()

    def _packed_events(self) -> Iterator[tuple[Any, bytes]]:
        return ((queue, state[0]) for queue, state in self._queues.items())

    def _restore(self, world: World) -> None:
        self._check_fits(world)
        # All that can fail comes first.
        copier = Copier(self._kept)
        objects = _copied(self._objects, copier)
        queues = {queue: copier.queue(state) for queue, state in self._queues.items()}
        logs = {log: copier.log(state) for log, state in self._logs.items()}
        values = self._values_for(world, copier)
        with new_epoch(world, self._tables, self._beside) as garbage:
            self._index.put_back(world)
            world._index_copy = weakref.ref(self._index)
            world._hooks.links.set_state(self._links)
            world._tick = self._tick
            for rows in self._rows:
                rows.put_back(self._tick)
            for part, columns in objects.items():
                for target, column in zip(part.objects, columns, strict=True):
                    target.extend(column)
            self._rewind_readers(world, queues, logs)
            garbage += [slot.value for slot in _slots_of(world)]
            self._rewind_slots(world, values)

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

    def _values_for(self, world: World, copier: Copier) -> dict[ResourceSlot, Callable[[], Any]]:
        values = {slot: held.prepare(copier, slot.value) for slot, held in self._slots.items()}
        for slot in list(world._local_slots):
            if slot not in self._marks and not is_external(slot.kind):  # Its system is newer.
                values[slot] = repeat(slot.kind()).__next__
        return values

    def _rewind_readers(self, world: World, queues: dict[Any, Any], logs: dict[Any, Any]) -> None:
        """Those that have been made since begin again, as if they had never run."""
        for queue in world._queues:
            queue.set_state(*queues.get(queue, ()))
        for channel in world._channels:
            channel._position = self._positions.get(channel, (0, 0))
        for cursor in world._cursors:
            cursor.marks = self._last_runs.get(cursor, 0), 0
        for log, state in logs.items():
            log.set_state(*state)
        world._stray_commands.update(self._strays)
        world._hand_out_pools(dict(self._owed_pools))

    def _rewind_slots(self, world: World, values: dict[ResourceSlot, Callable[[], Any]]) -> None:
        for slot in _slots_of(world):
            marks = self._marks.get(slot, (self._tick, self._tick))
            if is_external(slot.kind):  # It stays, so what happened to it since then is news.
                pairs = zip(marks, slot.marks, strict=True)
                marks = tuple(then if then == now else self._tick for then, now in pairs)
            elif slot in values:
                slot.put(values[slot]())
            elif slot not in world._local_slots:
                slot.put(None)
            slot.marks = marks


def _index_copy(world: World, tables: list[Table]) -> IndexCopy:
    world._check_idle()
    index = world._index_copy()
    if index is None or not index.is_current(world, tables):
        index = IndexCopy(world, tables)
        world._index_copy = weakref.ref(index)
    return index


def _is_sparse(component: Any) -> bool:
    return bool(component.__schema__.options.storage == "sparse")


def _slots_of(world: World) -> list[ResourceSlot]:
    return [*world._slots.values(), *world._local_slots]


def _name_of(slot: ResourceSlot, world: World) -> str:
    name = slot.kind.__name__
    return f"Local[{name}]" if slot in world._local_slots else f"the resource {name}"


def _copied(objects: dict[Part, list[Any]], copier: Copier) -> dict[Part, list[Any]]:
    return {
        part: [copier.column(column, part, at) for at, column in enumerate(columns)]
        for part, columns in objects.items()
    }
