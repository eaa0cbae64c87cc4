"""Copying resources and Locals out of a world, and putting them back."""

import cython
import numpy as np
from cython import cast, p_char
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memcpy

from covey.ecs.external import is_external

if not cython.compiled:
    from .cells import CellSnapshot, CellSnapshotReader
    from .plain_copies import copy_plain
    from .record import Record, blank
    from .record_access import has_owner
    from .resources import ResourceSlot
    from .schema import Field, Schema
    from .storage import Storage


@cython.final
@cython.cclass
class RecordCopy:
    """The fields of a `Resource`, which are written back into the very same object."""

    record: Record
    data: bytes  # the leaves, up to those of cells
    image: CellSnapshot
    objects: list
    mutable: list  # (field, copy) for each object that every restore must copy again
    arrays: list  # (field, array, contents). The game may share these, so they too stay in place.
    handles: list  # They keep their assets from being freed.

    def __cinit__(self, record: Record, copier: object):
        field: Field
        self.record, self.data = record, record.data[: size_before_cells(record.schema)]
        self.mutable, self.arrays, self.handles = [], [], []
        if copier is None:  # A clone is filled later.
            return
        if record.objects is not None:
            self.objects = record.objects[:]
        if record.schema.cell_fields:
            self.image = CellSnapshot()
            self.image.add_packed(record.schema, record.data, 1)
        for field in record.schema.fields:
            if field.kept >= 0:
                self.keep_object(field, copier)
            elif field.type.is_handle or field.type.has_handles:
                self.handles.append(record.read(field))

    @cython.cfunc
    def keep_object(self, field: Field, copier: object) -> cython.int:
        value = self.record.read(field) if field.leaves else self.objects[field.kept]
        if field.type.is_buffer and isinstance(value, np.ndarray):
            self.arrays.append((field, value, value.copy()))
            if isinstance(value.base, np.ndarray) and value.base.nbytes == value.nbytes:
                copier.keep(value.base)  # Other views of it stay in place too.
            return 0
        copied = copier.value(value, field.label.__str__)
        if copied is not value:
            self.mutable.append((field, copied))
            self.objects[field.kept] = None
        return 0

    @cython.cfunc
    def prepare(self, current: object, copier: object) -> tuple:
        """Return the record to write to, and a new value for each field that needs one."""
        field: Field
        target: Record = self.record
        values: list = []
        for field, copied in self.mutable:
            values.append((field, copy_plain(copied, copier, field.label.__str__, 0)))
        if target is not current and has_owner(target):  # Another world has it now.
            target = blank(target.schema)
            for field, _, contents in self.arrays:
                values.append((field, contents.copy()))
        return target, values

    @cython.cfunc
    def write(self, target: Record, values: list, garbage: list) -> cython.int:
        field: Field
        memcpy(target.data, cast(p_char, self.data), len(self.data))
        if self.image is not None:
            CellSnapshotReader(self.image).fill_packed(target.schema, target.data, 1)
        if self.objects is None:
            return 0
        garbage.append(target.objects)
        target.objects = self.objects[:]
        if target is self.record:
            for _, array, contents in self.arrays:
                array[...] = contents
        for field, value in values:
            if field.leaves:  # They mirror the object, for compiled code.
                target.write(field, value)
            else:
                target.objects[field.kept] = value
        return 0


@cython.cfunc
@cython.exceptval(check=False)
def size_before_cells(schema: Schema) -> cython.int:
    has_cells: cython.bint = schema.first_cell < schema.leaf_count
    return schema.offsets[schema.first_cell] if has_cells else schema.size


@cython.final
@cython.cclass
class SlotCopy:
    """The stamps of one slot, and its value unless that is absent or external."""

    changed: uint32_t
    added: uint32_t
    is_external: cython.bint
    is_local: cython.bint
    kind: object
    record: RecordCopy
    value: object  # a copy of what is no record

    def place(self) -> str:
        """Name the slot for an error message."""
        name = self.kind.__name__
        return f"Local[{name}]" if self.is_local else f"the resource {name}"


@cython.final
@cython.cclass
class SlotsCopy:
    """All the resources and Locals of a world."""

    needs_copier = cython.declare(cython.bint, visibility="readonly")
    copies: dict  # by slot
    local_slots: list

    def __cinit__(self, world: Storage | None, copier: object):
        self.copies = {}
        if world is None:  # A clone is filled later.
            return
        self.local_slots = list(world._local_slots)
        for slot in list(world._slots.values()):
            self.keep(slot, False, copier)
        for slot in self.local_slots:
            self.keep(slot, True, copier)

    @cython.cfunc
    def keep(self, slot: ResourceSlot, is_local: cython.bint, copier: object) -> cython.int:
        copy: SlotCopy = SlotCopy.__new__(SlotCopy)
        self.copies[slot] = copy
        copy.changed, copy.added = slot.slot.changed, slot.slot.added
        copy.kind, copy.is_local, copy.is_external = slot.kind, is_local, is_external(slot.kind)
        if slot.value is None or copy.is_external:
            return 0
        if isinstance(slot.value, Record):
            copy.record = RecordCopy(slot.value, copier)
            self.needs_copier |= len(copy.record.mutable) > 0
        else:
            copy.value = copier.value(slot.value, copy.place)
            self.needs_copier = True
        return 0

    @cython.cfunc
    def newer_locals(self, world: Storage) -> list:
        """This copy keeps its own slots alive, so equal counts mean that there are no others."""
        if len(world._local_slots) == len(self.local_slots):
            return []
        return [slot for slot in world._local_slots if slot not in self.copies]

    def prepare(self, world: Storage, copier: object) -> dict:
        """Do all that can fail, and change nothing. The result is for `put_back`."""
        slot: ResourceSlot
        copy: SlotCopy
        prepared: dict = {}
        for slot, copy in self.copies.items():
            if copy.record is not None:
                prepared[slot] = copy.record.prepare(slot.value, copier)
            elif copy.value is not None:
                prepared[slot] = copy_plain(copy.value, copier, copy.place, 0)
        for slot in self.newer_locals(world):
            if not is_external(slot.kind):  # Its system begins again.
                prepared[slot] = slot.kind()
        return prepared

    def put_back(self, world: Storage, prepared: dict, garbage: list) -> None:
        """The world's tick must have gone back. What is replaced is added to `garbage`."""
        for slot in cast(dict, world._slots).values():
            self.put_back_slot(slot, False, prepared, garbage)
        for slot in self.local_slots + self.newer_locals(world):
            self.put_back_slot(slot, True, prepared, garbage)

    @cython.cfunc
    def put_back_slot(
        self, slot: ResourceSlot, is_local: cython.bint, prepared: dict, garbage: list
    ) -> cython.int:
        copy: SlotCopy = self.copies.get(slot)
        tick: uint32_t = slot.world.tick
        changed: uint32_t = tick if copy is None else copy.changed
        added: uint32_t = tick if copy is None else copy.added
        if is_external(slot.kind) if copy is None else copy.is_external:
            # It stays, so what has happened to it since the snapshot is news.
            changed = changed if changed == slot.slot.changed else tick
            added = added if added == slot.slot.added else tick
        elif not is_local or slot in prepared:
            garbage.append(slot.value)
            value = prepared.get(slot)
            if copy is not None and copy.record is not None:
                value, values = value
                copy.record.write(value, values, garbage)
            slot.put(value)
        slot.slot.changed, slot.slot.added = changed, added
        return 0
