"""Where resources live."""

import cython
from cython import NULL
from cython.cimports.covey.ecs.core.layout import Slot
from cython.cimports.libc.stdint import uint32_t
from numpy import ndarray

from covey.ecs import mistakes

if not cython.compiled:
    from .field_mirrors import OpenMirrors, move_mirrors, new_open_mirrors, use_of
    from .record import Record
    from .record_access import view_of
    from .runner import Argument, Cursor
    from .schema import Field
    from .storage import Storage


@cython.final
@cython.cclass
class ResourceSlot:
    """The place where a world keeps its resource of one type. Get one from `resource_slot`.

    The slot stays the same while the resource is inserted, replaced and removed.
    """

    # The collector clears it, to break its cycle with a record that points back here.
    value = cython.declare(object, visibility="readonly")  # None while absent
    kind = cython.declare(object, visibility="public")
    world: Storage
    slot: Slot
    home: OpenMirrors
    writer: Cursor  # the last to take an ordinary object as ResMut
    changed_before: uint32_t  # the stamp that it found
    __weakref__: object

    def __cinit__(self, world: Storage, kind: object):
        self.world = world
        self.kind = kind
        self.home = new_open_mirrors(world, self)

    @cython.ccall
    def put(self, value: object):
        """Replace the resource, or empty the slot with None. A record must have no other owner."""
        record: Record
        self.world.check_idle()
        if isinstance(value, Record):
            cython.cast(Record, value).make_cells_ready()
        old = self.value  # Held to the end, since dropping it can run a __del__.
        self.world.setup += (old is None) != (value is None)
        if old is None:
            self.slot.added = self.world.tick_for(None)
        elif isinstance(old, Record):
            record = old
            record.slot = None
            move_mirrors(record, None)
        self.slot.changed = self.world.tick_for(None)
        self.slot.data = NULL
        self.writer = None
        self.value = value
        if isinstance(value, Record):
            record = value
            record.slot = self
            self.slot.data = record.data
            move_mirrors(record, self)

    def view(self, cursor: Cursor, read_only: cython.bint) -> object:
        """Return the resource as the system with this cursor receives it."""
        if not isinstance(self.value, Record):
            return self.value
        record: Record = self.value
        # Making it reads nothing, so it takes none of the checks of `Record.view`.
        return view_of(record, record.schema.cls, 0, cursor, read_only or record.read_only)

    @property
    def dimensions(self) -> str:
        """The number of dimensions of each `Array` field of the resource, as a text of digits.

        Reading it does not wait for a system that is running.
        """
        field: Field
        digits: str = ""
        if isinstance(self.value, Record):
            record: Record = self.value
            for field in record.schema.fields:
                if field.kept >= 0 and isinstance(record.objects[field.kept], ndarray):
                    digits += str(record.objects[field.kept].ndim) * field.type.is_buffer
        return digits

    @property
    def marks(self) -> tuple:
        return self.slot.changed, self.slot.added

    @marks.setter
    def marks(self, marks: tuple) -> None:
        self.slot.changed, self.slot.added = marks


@cython.final
@cython.no_gc_clear
@cython.cclass
class ResourceArgument(Argument):
    slot = cython.declare(ResourceSlot, visibility="readonly")
    cursor: Cursor
    writable: cython.bint
    optional: cython.bint
    viewed: object

    def __init__(self, slot: ResourceSlot, cursor: Cursor, writable: bool, optional: bool):
        self.slot = slot
        self.cursor = cursor
        self.writable = writable
        self.optional = optional
        self.address = cython.address(slot.slot)

    @cython.cfunc
    def prepare(self) -> cython.int:
        if self.slot.value is not self.viewed:
            self.value = self.slot.view(self.cursor, not self.writable)
            self.viewed = self.slot.value
        if self.viewed is None and not self.optional:
            raise mistakes.missing_resource(self.slot.kind, self.cursor.name)
        return 0

    @cython.cfunc
    def uses(self) -> list:
        return [use_of(self.slot.home, [], [])]

    @cython.cfunc
    @cython.exceptval(check=False)
    def begin(self) -> cython.void:
        if self.slot.slot.data != NULL:
            view: Record = cython.cast(Record, self.value)
            view.read_permit = view.write_permit = self.cursor.ticks.this_run
        if (
            self.writable and self.slot.slot.data == NULL
        ):  # Writes to an ordinary object are not seen.
            self.slot.writer = self.cursor
            self.slot.changed_before = self.slot.slot.changed
            self.slot.slot.changed = self.slot.world.tick_for(self.cursor)
