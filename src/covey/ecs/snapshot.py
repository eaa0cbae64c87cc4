"""A world at one moment, and going back to it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from covey.ecs._core import IndexCopy, Part, ResourceSlot, TableCopy
from covey.ecs.copying import Copier, Held
from covey.ecs.epochs import check_can_end_epoch, new_epoch
from covey.ecs.errors import AccessError
from covey.ecs.external import external, is_external

if TYPE_CHECKING:
    from covey.ecs.world import World


@external
class Snapshot:
    """What `World.snapshot()` gives. It can be restored any number of times, to that world."""

    def __init__(self, world: World) -> None:
        copier = Copier()
        self._world = world
        self._layout = world._layout
        self._index = IndexCopy(world)
        self._links = world._hooks.links.state()
        self._tables = world._tables[1:]
        sparse = [s.parts[0].table for c, s in world._stores.items() if _is_sparse(c)]
        self._rows = [TableCopy(table) for table in (*self._tables, *sparse) if len(table)]
        parts = [part for rows in self._rows for part in rows.table.parts if part.objects]
        self._objects = _copied({part: list(part.objects) for part in parts}, copier)
        self._slots = {
            slot: (None if slot.value is None else Held(slot.value, copier, name), slot.marks)
            for slot, name in _slots_of(world)
        }
        self._queues = {queue: _queue_copy(queue.state(), copier) for queue in world._queues}
        self._tick = world._tick
        self._last_runs = {cursor: cursor.marks[0] for cursor in world._cursors}
        self._positions = {channel: channel._position for channel in world._channels}
        self._logs = {log: log.state() for log in world._logs}
        self._owed_pools = dict(world._owed_pools)
        self._strays = dict(world._stray_commands)
        self._beside = {each: each.capture() for each in world._rewindables}
        world._snapshots.add(self)

    @property
    def nbytes(self) -> int:
        """The memory that its columns and ids take. Objects are not counted."""
        arrays = [self._index.locations, self._index.births, self._links]
        return sum(a.nbytes for a in (*arrays, *(r.memory for r in self._rows)) if a is not None)

    def __repr__(self) -> str:
        return f"<Snapshot of {self.nbytes:,} bytes>"

    def _handles(self) -> Iterator[np.ndarray[Any, Any]]:
        for rows in self._rows:
            yield from rows.handles()

    def _packed_events(self) -> Iterator[tuple[Any, bytes]]:
        return ((queue, state[0]) for queue, state in self._queues.items())

    def _restore(self, world: World) -> None:
        self._check_fits(world)
        # All that can fail comes first.
        copier = Copier()
        objects = _copied(self._objects, copier)
        queues = {queue: _queue_copy(state, copier) for queue, state in self._queues.items()}
        values = {slot: self._value_for(slot, world, copier) for slot, _ in _slots_of(world)}
        with new_epoch(world, self._tables, self._beside):
            self._index.put_back(world)
            world._hooks.links.set_state(self._links)
            world._tick = self._tick
            for rows in self._rows:
                rows.put_back(self._tick)
            for part, columns in objects.items():
                for target, column in zip(part.objects, columns, strict=True):
                    target.extend(column)
            self._rewind_readers(world, queues)
            replaced = [slot.value for slot in values]  # so that no `__del__` runs yet
            for slot, value in values.items():
                slot.put(value())
                slot.marks = self._slots[slot][1] if slot in self._slots else (self._tick,) * 2
            self._rewind_external_slots(world, values)
        del replaced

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

    def _value_for(self, slot: ResourceSlot, world: World, copier: Copier) -> Callable[[], Any]:
        if slot in self._slots:
            held = self._slots[slot][0]
            return (lambda: None) if held is None else held.prepare(copier)
        fresh = slot.kind() if slot in world._local_slots else None  # Its system is newer.
        return lambda: fresh

    def _rewind_readers(self, world: World, queues: dict[Any, tuple[Any, ...]]) -> None:
        """Those that have been made since begin again, as if they had never run."""
        for queue in world._queues:
            queue.set_state(*queues.get(queue, ()))
        for channel in world._channels:
            channel._position = self._positions.get(channel, (0, 0))
        for cursor in world._cursors:
            cursor.marks = self._last_runs.get(cursor, 0), 0
        for log, state in self._logs.items():
            log.set_state(*state)
        world._stray_commands.update(self._strays)
        world._hand_out_pools(dict(self._owed_pools))

    def _rewind_external_slots(self, world: World, rewound: dict[ResourceSlot, Any]) -> None:
        """Their values stay, but their stamps must not lie in the future."""
        for slot in (*world._slots.values(), *world._local_slots):
            if slot not in rewound:
                slot.marks = tuple(min(mark, self._tick) for mark in slot.marks)


def _is_sparse(component: Any) -> bool:
    return bool(component.__schema__.options.storage == "sparse")


def _slots_of(world: World) -> Iterator[tuple[ResourceSlot, str]]:
    for slots, name in (
        (world._slots.values(), "the resource {}"),
        (world._local_slots, "Local[{}]"),
    ):
        for slot in list(slots):
            if not is_external(slot.kind):
                yield slot, name.format(slot.kind.__name__)


def _copied(objects: dict[Part, list[Any]], copier: Copier) -> dict[Part, list[Any]]:
    return {
        part: [copier.column(column, part, at) for at, column in enumerate(columns)]
        for part, columns in objects.items()
    }


def _queue_copy(state: tuple[Any, ...], copier: Copier) -> tuple[Any, ...]:
    *rest, objects = state
    return *rest, copier.value(objects, lambda: "the fields of an event") if objects else objects
