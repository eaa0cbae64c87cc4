"""The functions by which Python code reads, writes and locates a Record, past its attributes."""

import cython
from cython import NULL, cast, p_void, pointer
from cython.cimports.covey.ecs.core.layout import Columns
from cython.cimports.cpython.ref import PyObject, _Py_REFCNT
from cython.cimports.libc.stdint import int64_t, uint32_t

from covey.ecs import mistakes

if not cython.compiled:
    from .record import Record, blank, new_record, newest_with_handles
    from .resources import ResourceSlot
    from .runner import Cursor, Runner, running_system
    from .scalars import load_leaf
    from .schema import Field, Leaf
    from .storage import Storage


def field_values(record: Record) -> list:
    """Return the values of a record's fields, in order. This never counts as a write."""
    field: Field
    return [
        getattr(record, field.name) if field.scalar is not None else record.read(field)
        for field in record.schema.fields
    ]


def read_field(record: Record, name: str) -> object:
    """Return a field of a record that is not a scalar, without counting as a write.

    A container that is stored natively is returned as a copy.
    """
    return record.read(record.schema.by_name[name])


def has_cell(record: Record, name: str) -> bool:
    """Whether a native field has a value. Only in a plain value can it lack one."""
    return record.reach().cell_of(record.schema.by_name[name])[0] != 0


def check_writable(record: Record, action: str) -> None:
    """Raise an error that names `action` if a component or resource may only be read."""
    if record.read_only:
        raise record.refusal(action)


def from_values(cls: object, values: list) -> Record:
    """A plain value with these fields. Neither `__init__` nor `__post_init__` runs."""
    record: Record = new_record(cls)
    for field, value in zip(record.schema.fields, values, strict=True):
        record.write(field, value)
    return record


def assign(record: Record, name: str, value: object) -> None:
    """Write a field, also of a frozen record."""
    record.write(record.schema.by_name[name], value)


def place_of(record: Record) -> tuple:
    """The world and the entity of a reference; or None and 0."""
    return record.world, record.entity


def column_address(record: Record, name: str) -> int:
    """Where a reference has the first leaf of this field, which tells it from all others."""
    leaf = record.schema.by_name[name].leaves[0]
    record.read(record.schema.by_name[name])  # This finds its row.
    start: cython.size_t = cast(cython.size_t, record.columns.leaves[leaf.position])
    return start + record.row * leaf.dtype.itemsize


def origin_of(record: Record) -> tuple:
    """The record that has the data, the first leaf of it, the cursor, and whether it only reads."""
    root: Record = record if record.owner is None else record.owner
    return root, record.first_leaf, record.cursor, record.read_only


def slot_of(record: Record) -> object:
    """The slot of a resource or a Local; or None."""
    return record.slot


def view_of(
    root: Record, cls: object, first_leaf: cython.int, cursor: Cursor | None, read_only: cython.bint
) -> Record:
    """The reverse of `origin_of`. The caller vouches that the leaves are those of the class."""
    view: Record = blank(cls.__schema__)
    view.owner, view.first_leaf, view.slot = root, first_leaf, root.slot
    view.cursor, view.read_only = cursor, read_only or view.read_only
    return view


def void_reference(
    world: Storage, entity: int64_t, cls: object, cursor: Cursor | None, read_only: cython.bint
) -> Record:
    """A reference that raises until it has been given to `revive`."""
    record: Record = blank(world.store_for(cls).schema)
    record.world, record.entity, record.version = world, entity, -1
    record.cursor, record.read_only = cursor, read_only or record.read_only
    return record


def revive(record: Record, world: Storage) -> None:
    """Make a reference from an earlier epoch valid, if its entity has the component."""
    root: Record = record if record.owner is None else record.owner
    row: int64_t = 0
    if root.world is world:
        store = world.store_for(root.schema.cls)
        columns: pointer[Columns] = world.find(root.entity, store, cython.address(row))
        if columns != NULL:
            root.columns, root.row, root.version = columns, row, world.version


def leaf_values(record: Record) -> tuple:
    """The value of each leaf, in order."""
    leaf: Leaf
    first: cython.int = record.first_leaf
    return tuple(
        [
            load_leaf(leaf, record.reach().place(first + leaf.position))
            for leaf in record.schema.leaves
        ]
    )


def values_with_handles() -> list:
    """Every plain value that exists, of any class with a handle field."""
    values: list = []
    record: p_void = newest_with_handles
    while record != NULL:
        # One with no references is being freed, which the interpreter may have put off.
        is_plain: cython.bint = (
            _Py_REFCNT(cast(pointer[PyObject], record)) > 0
            and cast(Record, record).world is None
            and cast(Record, record).owner is None
        )
        if is_plain:
            values.append(cast(Record, record))
        record = cast(Record, record).older
    return values


def has_owner(record: Record) -> bool:
    """Whether this is a reference or a world's resource, and so not free to be kept."""
    return record.world is not None or record.owner is not None or record.slot is not None


@cython.cfunc
def is_object_newer(resource: object, added: cython.bint) -> cython.bint:
    runner: Runner = running_system()
    slot: ResourceSlot = None if runner is None else runner.world._slots.get(type(resource))
    if slot is None or slot.value is not resource:
        raise mistakes.not_a_reference(resource)
    changed: uint32_t = slot.changed_before if slot.writer is runner.cursor else slot.slot.changed
    return (slot.slot.added if added else changed) > runner.cursor.ticks.last_run


def is_newer(reference: object, added: cython.bint) -> bool:
    """Whether the component or resource was changed, or added, since its reader last ran."""
    if not isinstance(reference, Record):
        return is_object_newer(reference, added)
    record: Record = reference
    root: Record = record.reach()
    since: uint32_t = 0 if record.cursor is None else record.cursor.ticks.last_run
    if root.slot is not None:
        return (root.slot.slot.added if added else root.slot.slot.changed) > since
    if root.world is None:
        raise mistakes.not_a_reference(reference)
    if root.columns.changed == NULL:
        if root.world.is_shared:
            root.world.late_tracking.append(root.schema.cls)
            return True
        root.world._track(root.schema.cls)
        root = record.reach()
    return (root.columns.added if added else root.columns.changed)[root.row] > since
