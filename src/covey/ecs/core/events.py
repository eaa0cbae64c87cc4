"""Queues of events and of removals, with their writers and readers."""

from types import GenericAlias

import cython
from cython import NULL, cast, p_char, pointer
from cython.cimports.covey.ecs.core.layout import Queue, Reader
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy, memmove

from covey.ecs import mistakes
from covey.ecs.entity import Entity
from covey.ecs.memos import follow_world

if not cython.compiled:
    from .cells import (
        CellSnapshot,
        CellSnapshotReader,
        copy_packed,
        forget_packed_cells,
        free_packed_cells,
        image_of,
    )
    from .entities import entity_id
    from .job import keep_removals, open_removals
    from .memory import append_bytes, bytes_of, refill
    from .record import Record, blank
    from .runner import Argument, Cursor
    from .schema import Schema
    from .storage import Storage
    from .undeclared import check_unread

CELLS = cython.declare(object, -1)  # No event has this number.


@cython.final
@cython.no_gc_clear
@cython.cclass
class EventQueue:
    """Packed events of one type; or, with no schema, the ids of entities that lost a component."""

    read_in_steps = cython.declare(cython.bint, visibility="public")
    world: Storage
    schema: Schema
    queue: Queue
    objects: dict  # event number -> its object fields
    end_of_last_frame: int64_t
    end_before_step: int64_t
    end_stepped: int64_t  # a whole fixed step has run since the events before this were sent

    def __cinit__(self, world: Storage, schema: Schema | None):
        self.world = world
        self.schema = schema
        self.queue.item_size = 8 if schema is None else schema.size
        self.objects = {}

    def __dealloc__(self):
        self.free_cells(self.queue.items.size)
        free(self.queue.items.data)

    @cython.cfunc
    @cython.exceptval(check=False)
    def free_cells(self, size: int64_t) -> cython.void:
        """Those in the first so many bytes."""
        if size and self.schema is not None:
            free_packed_cells(self.schema, self.queue.items.data, size // self.queue.item_size)

    @cython.ccall
    def send(self, event: object, cursor: Cursor | None = None):
        if not isinstance(event, Record) or cast(Record, event).schema is not self.schema:
            raise mistakes.wrong_event(self.schema.cls, event)
        record: Record = cast(Record, event)
        # A view of a resource has no data of its own, and the queue needs cells of its own.
        if record.owner is not None or self.schema.cell_fields:
            record = record.plain_copy()
        objects: list = None if record.objects is None else list(record.objects)
        self.world.check_access(cursor)
        memcpy(self.append(), record.data, self.queue.item_size)
        forget_packed_cells(self.schema, record.data, 1)
        if objects is not None:
            self.objects[self.end() - 1] = objects

    def packed(self) -> bytes:
        """A copy of the events that are kept, with 0 for each cell."""
        packed: bytes = bytes_of(cython.address(self.queue.items))
        if packed and self.schema is not None:
            forget_packed_cells(self.schema, packed, self.end() - self.queue.first)
        return packed

    def events(self) -> list:
        """All that are kept. It counts as no reading."""
        return [self.item(number, None) for number in range(self.queue.first, self.end())]

    def state(self) -> tuple:
        """All that it holds. The last item has the events' objects, which are not copied.

        Under CELLS, that also has the image of their cells.
        """
        objects: dict = dict(self.objects)
        if self.queue.items.size and self.schema is not None and self.schema.cell_fields:
            image: CellSnapshot = CellSnapshot()
            image.add_packed(self.schema, self.queue.items.data, self.end() - self.queue.first)
            objects[CELLS] = bytes_of(cython.address(image.words))
        ends = self.end_of_last_frame, self.end_before_step, self.end_stepped
        return self.packed(), self.queue.first, ends, objects

    @cython.ccall
    def set_state(
        self, packed: bytes = b"", first: int64_t = 0, ends: tuple = (0, 0, 0), objects: object = ()
    ):
        self.free_cells(self.queue.items.size)
        refill(cython.address(self.queue.items), packed)
        self.queue.first, self.objects = first, dict(objects) if objects else {}
        self.end_of_last_frame, self.end_before_step, self.end_stepped = ends
        if CELLS in self.objects:
            reader: CellSnapshotReader = CellSnapshotReader(image_of(self.objects.pop(CELLS)))
            reader.fill_packed(self.schema, self.queue.items.data, self.end() - first)

    def begin_step(self) -> None:
        self.end_before_step = self.end()

    def end_step(self) -> None:
        self.end_stepped = self.end_before_step

    def end_frame(self, time_is_running: cython.bint) -> None:
        """Drop what was sent before this frame, unless a fixed step has yet to see it."""
        first: int64_t = self.queue.first
        keep: int64_t = self.end_of_last_frame
        self.world.check_idle()
        if self.read_in_steps and time_is_running:
            keep = min(keep, self.end_stepped)
        self.end_of_last_frame = self.end()
        if keep > first:
            dropped: int64_t = (keep - first) * self.queue.item_size
            self.free_cells(dropped)
            self.queue.items.size -= dropped
            memmove(self.queue.items.data, self.queue.items.data + dropped, self.queue.items.size)
            self.queue.first = keep
            if self.objects:
                for number in range(first, keep):
                    self.objects.pop(number, None)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def end(self) -> int64_t:
        return self.queue.first + self.queue.items.size // self.queue.item_size

    @cython.cfunc
    def append(self) -> p_char:
        place: p_char = append_bytes(cython.address(self.queue.items), self.queue.item_size)
        if place == NULL:
            raise MemoryError()
        return place

    @cython.cfunc
    def place(self, number: int64_t, cursor: Cursor | None) -> p_char:
        self.world.check_access(cursor)
        if not self.queue.first <= number < self.end():
            raise mistakes.loop_outlived()
        return self.queue.items.data + (number - self.queue.first) * self.queue.item_size

    @cython.cfunc
    def item(self, number: int64_t, cursor: Cursor | None) -> object:
        if self.schema is None:
            return Entity(cast(pointer[int64_t], self.place(number, cursor))[0])
        event: Record = blank(self.schema)
        copy_packed(self.schema, event.data, self.place(number, cursor))
        if event.objects is not None:
            if number not in self.objects:  # Compiled code sent it.
                self.objects[number] = self.schema.cls._default_objects({})
            event.objects[:] = self.objects[number]
        event.read_only = True
        event.cursor = cursor
        return event


@cython.no_gc_clear
@cython.cclass
class EventChannel:
    """The base of EventWriter, EventReader and Removed: one system's access to a queue."""

    queue: EventQueue
    cursor: Cursor
    reader: Reader
    __weakref__: object

    def __cinit__(self, queue: object = None, cursor: object = None):
        if not isinstance(queue, EventQueue):
            raise mistakes.made_by_hand(type(self).__name__, "use world.send(...) to send events")
        self.queue = queue
        self.cursor = cursor
        self.reader.queue = cython.address(self.queue.queue)
        self.queue.world._channels.add(self)

    def __deepcopy__(self, memo: object) -> object:
        return follow_world(self, memo)

    def _origin(self) -> tuple:
        return self.queue, self.cursor

    @property
    def _position(self) -> tuple:
        return self.reader.next, self.reader.stop

    @_position.setter
    def _position(self, position: tuple) -> None:
        self.reader.next, self.reader.stop = position

    @classmethod
    def __class_getitem__(cls, argument: object) -> object:
        return GenericAlias(cls, argument)

    @cython.final
    @cython.cfunc
    @cython.exceptval(check=False)
    def oldest_unread(self) -> int64_t:
        return max(self.reader.next, self.queue.queue.first)


@cython.final
@cython.no_gc_clear
@cython.cclass
class EventWriter(EventChannel):
    """A system parameter that sends events of one type. Annotate it as `EventWriter[T]`."""

    def send(self, event: object) -> None:
        """Queue a copy of the event for every reader of its type."""
        self.queue.send(event, self.cursor)


@cython.final
@cython.no_gc_clear
@cython.cclass
class EventReader(EventChannel):
    """A system parameter that receives events of one type. Annotate it as `EventReader[T]`.

    A loop over it yields each unread event once, in the order in which they were sent. Every reader
    has its own position, so reading takes no event away from other systems.
    """

    def __iter__(self) -> object:
        """Loop over the unread events, and mark each as read."""
        return EventIterator(self, self.oldest_unread(), self.end(), True)

    def __len__(self) -> cython.Py_ssize_t:
        """Return the number of unread events, without reading them."""
        return self.end() - self.oldest_unread()

    def clear(self) -> None:
        """Mark all waiting events as read by this system."""
        self.reader.next = self.end()

    @cython.cfunc
    @cython.inline
    def end(self) -> int64_t:
        if not self.queue.world.accepts(0 if self.cursor is None else self.cursor.ticks.this_run):
            check_unread(self.queue)
        return self.queue.end()


@cython.final
@cython.no_gc_clear
@cython.cclass
class Removed(EventChannel):
    """A system parameter that gives the entities which have lost a component.

    Annotate it as `Removed[T]`, and loop over it. It has the entities that lost `T`, or were
    despawned with it, since this system last ran.
    """

    @property
    def has_missed(self) -> bool:
        """Whether removals have expired unread, because the system did not run for some frames."""
        return self.reader.next < self.queue.queue.first

    def __iter__(self) -> object:
        return EventIterator(self, self.oldest_unread(), self.reader.stop, False)

    def __len__(self) -> cython.Py_ssize_t:
        return max(0, self.reader.stop - self.oldest_unread())

    def __contains__(self, entity: object) -> cython.bint:
        if entity is None:
            return False
        wanted: int64_t = entity_id(entity)
        number: int64_t
        for number in range(self.oldest_unread(), self.reader.stop):
            if cast(pointer[int64_t], self.queue.place(number, self.cursor))[0] == wanted:
                return True
        return False


@cython.final
@cython.no_gc_clear
@cython.cclass
class EventIterator:
    channel: EventChannel
    next: int64_t
    stop: int64_t
    consumes: cython.bint
    epoch: int64_t  # A restore ends the loop, or it might come upon the same event for ever.

    def __cinit__(
        self, channel: EventChannel, start: int64_t, stop: int64_t, consumes: cython.bint
    ):
        self.channel = channel
        self.next = start
        self.stop = stop
        self.consumes = consumes
        self.epoch = channel.queue.world.epoch

    def __iter__(self) -> object:
        return self

    def __next__(self) -> object:
        number: int64_t = self.channel.oldest_unread() if self.consumes else self.next
        if number >= self.stop or self.epoch != self.channel.queue.world.epoch:
            raise StopIteration
        self.next = number + 1
        if self.consumes:
            self.channel.reader.next = self.next
        return self.channel.queue.item(number, self.channel.cursor)


@cython.final
@cython.no_gc_clear
@cython.cclass
class ChannelArgument(Argument):
    is_removals: cython.bint

    def __init__(self, channel: EventChannel):
        self.value = channel
        self.is_removals = channel.queue.schema is None
        self.address = cython.address(channel.reader)

    @cython.cfunc
    @cython.exceptval(check=False)
    def begin(self) -> cython.void:
        if self.is_removals:
            open_removals(cast(pointer[Reader], self.address))

    @cython.cfunc
    @cython.exceptval(check=False)
    def undo_begin(self) -> cython.void:
        if self.is_removals:
            keep_removals(cast(pointer[Reader], self.address))
