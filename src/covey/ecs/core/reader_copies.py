"""Copying how far each reader of changes and events has come, and putting that back."""

import cython
from cython import cast, pointer
from cython.cimports.libc.stdint import int64_t, uint32_t

if not cython.compiled:
    from .events import EventChannel, EventQueue
    from .memory import address_of
    from .runner import Cursor
    from .storage import Storage


@cython.final
@cython.cclass
class ReadersCopy:
    """The last run of each cursor, and the position of each channel."""

    cursors: list
    channels: list
    memory: bytearray

    def __cinit__(self, world: Storage):
        cursor: Cursor
        channel: EventChannel
        self.cursors, self.channels = list(world._cursors), list(world._channels)
        self.memory = bytearray(8 * (len(self.cursors) + 2 * len(self.channels)))
        number: pointer[int64_t] = cast(pointer[int64_t], address_of(self.memory))
        for cursor in self.cursors:
            number[0] = cursor.ticks.last_run
            number += 1
        for channel in self.channels:
            number[0], number[1] = channel.reader.next, channel.reader.stop
            number += 2

    def put_back(self, world: Storage) -> None:
        """Readers that have been made since begin again, as if they had never run."""
        cursor: Cursor
        channel: EventChannel
        # This copy keeps its own readers alive, so equal counts mean that there are no others.
        if len(world._cursors) != len(self.cursors):
            for cursor in world._cursors:
                cursor.ticks.last_run = cursor.ticks.this_run = 0
        if len(world._channels) != len(self.channels):
            for channel in world._channels:
                channel.reader.next = channel.reader.stop = 0
        number: pointer[int64_t] = cast(pointer[int64_t], address_of(self.memory))
        for cursor in self.cursors:
            cursor.ticks.last_run, cursor.ticks.this_run = cast(uint32_t, number[0]), 0
            number += 1
        for channel in self.channels:
            channel.reader.next, channel.reader.stop = number[0], number[1]
            number += 2


def put_back_queues(queues: list, states: dict, garbage: list) -> None:
    """Give each queue its state, or empty it. The objects that it held are added to `garbage`."""
    queue: EventQueue
    for queue in queues:
        if queue.objects:
            garbage.append(queue.objects)
        state: tuple = states.get(queue, (b"", 0, (0, 0, 0), None))
        queue.set_state(state[0], state[1], state[2], state[3])
