"""The Record class, which is how Python sees a component, a resource or an event."""

from copy import deepcopy

import cython
from cython import NULL, cast, p_char, p_double, p_float, p_void, pointer
from cython.cimports.covey.ecs.core.floats import recycled_float
from cython.cimports.covey.ecs.core.layout import BLOCK_SHIFT, Columns
from cython.cimports.covey.ecs.heap._runtime import CellMirror, free_cell, mirror_in
from cython.cimports.cpython.float import PyFloat_AS_DOUBLE, PyFloat_CheckExact
from cython.cimports.cpython.long import PyLong_CheckExact
from cython.cimports.cpython.object import PyObject_GenericGetAttr, PyObject_GenericSetAttr
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy, memset

from covey.ecs import mistakes
from covey.ecs.memos import follow_owner

if not cython.compiled:
    from .cells import free_packed_cells, replace_cell
    from .field_mirrors import mirrored_value
    from .memory import resized
    from .record_access import has_owner
    from .resources import ResourceSlot
    from .runner import Cursor
    from .scalars import copy_leaf, load_leaf, store_leaf
    from .schema import MISSING, Field, Leaf, Scalar, Schema
    from .storage import Storage
    from .table import Part
    from .undeclared import check_record


newest_with_handles = cython.declare(p_void, NULL)


@cython.no_gc_clear
@cython.cclass
class Record:
    """Base of every class with fields. One class serves for three things:

    - a plain value, which owns packed `data` (and has a `slot` while it is a world's resource);
    - a reference to the component of an `entity` in a `world`;
    - a view of part or all of an `owner`, which is one of the other two.
    """

    schema: Schema
    read_only: cython.bint
    read_permit: uint32_t  # see undeclared.py
    write_permit: uint32_t
    cursor: Cursor
    data: p_char
    objects: list
    slot: ResourceSlot
    world: Storage
    entity: int64_t
    columns: pointer[Columns]  # with `row`, right while the world's version is `version`
    row: int64_t
    version: int64_t
    owner: Record  # noqa: F821
    first_leaf: cython.int
    is_handed_over: cython.bint  # Its objects are its own, and go to one entity as they are.
    has_lent: cython.bint  # An entity has objects of it that were too large to copy.
    small: int64_t[6]
    older: p_void  # these two chain all records that have handles, from `newest_with_handles`
    newer: p_void

    def __cinit__(self):
        global newest_with_handles
        self.schema = cast(Schema, type(self).__schema__, typecheck=True)
        self.read_only = self.schema.frozen
        if cast(cython.size_t, self.schema.size) <= cython.sizeof(self.small):
            self.data = cast(p_char, self.small)
        else:
            self.data = cast(p_char, resized(NULL, self.schema.size))
            memset(self.data, 0, self.schema.size)
        if self.schema.kept_count:
            self.objects = [None] * self.schema.kept_count
        if self.schema.has_handles:
            self.older, newest_with_handles = newest_with_handles, cast(p_void, self)
            if self.older != NULL:
                cast(Record, self.older).newer = newest_with_handles

    def __dealloc__(self):
        global newest_with_handles
        if self.older != NULL:
            cast(Record, self.older).newer = self.newer
        if self.newer != NULL:
            cast(Record, self.newer).older = self.older
        elif newest_with_handles == cast(p_void, self):
            newest_with_handles = self.older
        if self.data != NULL:
            free_packed_cells(self.schema, self.data, 1)
        if self.data != cast(p_char, self.small):
            free(self.data)

    def __init__(self, *args: object, **kwargs: object):
        field: Field
        position: cython.Py_ssize_t = 0
        named: cython.Py_ssize_t = 0
        if self.world is not None or self.owner is not None or self.slot is not None:
            raise mistakes.initialised_again(type(self))
        if len(args) > len(self.schema.fields):
            raise mistakes.bad_arguments(type(self), len(args), kwargs)
        for field in self.schema.fields:
            if position < len(args):
                value = args[position]
            elif field.name in kwargs:
                value = kwargs[field.name]
                named += 1
            else:
                value = field.make_default()
                if value is MISSING:
                    raise mistakes.bad_arguments(type(self), len(args), kwargs)
            if field.scalar is not None:
                store_leaf(field.scalar, self.data + field.scalar.offset, value)
            else:
                self.write(field, value)
            position += 1
        if named != len(kwargs):
            for field in self.schema.aliases:
                if field.name in kwargs:
                    self.write(field, kwargs[field.name])
                    named += 1
        if named != len(kwargs):
            for keyword in type(self)._keywords:
                if keyword in kwargs:
                    setattr(self, keyword, kwargs[keyword])
                    named += 1
        if named != len(kwargs):
            raise mistakes.bad_arguments(type(self), len(args), kwargs)
        if self.schema.has_post_init:
            self.read_only = False
            self.__post_init__()
            self.read_only = self.schema.frozen

    def __getattribute__(self, name: object) -> object:
        scalar: pointer[Scalar] = self.schema.find_scalar(name)
        place: p_char = NULL
        if scalar != NULL:
            place = self.place_at_hand(scalar.position, self.read_permit)
        if place == NULL:
            return self.attribute(name)
        if scalar.single:
            return recycled_float(cast(p_float, place)[0])
        if scalar.is_double:
            return recycled_float(cast(p_double, place)[0])
        return load_leaf(cast(Leaf, scalar.leaf), place)

    def __setattr__(self, name: object, value: object):
        scalar: pointer[Scalar] = self.schema.find_scalar(name)
        place: p_char = NULL
        # Converting these two runs no user code, which could move the row.
        if (
            scalar != NULL
            and not self.read_only
            and (PyFloat_CheckExact(value) or PyLong_CheckExact(value))
        ):
            place = self.place_at_hand(scalar.position, self.write_permit)
        if place == NULL:
            self.set_attribute(name, value)
            return
        if scalar.single and PyFloat_CheckExact(value):
            cast(p_float, place)[0] = cast(cython.float, PyFloat_AS_DOUBLE(value))
        else:
            store_leaf(cast(Leaf, scalar.leaf), place, value)
        if self.owner is not None:
            self.stamp(self.owner)
        elif self.world is None or self.columns.changed != NULL:
            self.stamp(self)

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def place_at_hand(self, leaf: cython.int, permit: uint32_t) -> p_char:
        """The address of a leaf; or NULL, where `reach` has something to do or to say."""
        if self.world is not None:  # A reference, which has no owner.
            if self.version == self.world.version and self.world.accepts_at_once(permit):
                return self.columns.leaves[leaf] + self.row * self.schema.sizes[leaf]
        elif self.owner is not None and self.slot is not None and self.slot.value is self.owner:
            if self.slot.world.accepts_at_once(permit):
                return self.owner.data + self.owner.schema.offsets[self.first_leaf + leaf]
        return self.place_in_root(leaf, permit)

    @cython.cfunc
    @cython.exceptval(check=False)
    def place_in_root(self, leaf: cython.int, permit: uint32_t) -> p_char:
        """The rarer cases. It is not final, since inlining it would slow the common ones."""
        root: p_void = cast(p_void, self) if self.owner is None else cast(p_void, self.owner)
        if cast(Record, root).world is not None:
            if cast(Record, root).version != cast(Record, root).world.version:
                return NULL
            if not cast(Record, root).world.accepts(permit):
                return NULL
        elif self.slot is not None:
            if cast(p_void, self.slot.value) != root or not self.slot.world.accepts(permit):
                return NULL
        return cast(Record, root).place(self.first_leaf + leaf)

    @cython.final
    @cython.cfunc
    def attribute(self, name: object) -> object:
        field: Field = self.schema.by_name.get(name)
        if field is None:
            try:
                return PyObject_GenericGetAttr(self, name)
            except AttributeError:
                if hasattr(type(self), name):  # It came from inside a property.
                    raise
                raise mistakes.no_such_field(type(self), name) from None
        if field.scalar is not None:
            return load_leaf(field.scalar, self.reach().place(self.first_leaf + field.first_leaf))
        if field.nested is not None:
            return self.view(field.nested, field.first_leaf, self.cursor, self.read_only)
        if field.cell is not None and field.cell_type.is_mutable:
            return mirrored_value(self, field)
        value = self.read(field)
        if field.type.is_buffer:
            if self.read_only:
                return field.type.read_only(value)
            # Nothing sees the writes to a buffer, so handing it out counts as one.
            self.stamp(self.reach(True))
        return value

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def set_attribute(self, name: object, value: object) -> cython.int:
        field: Field = self.schema.by_name.get(name)
        if field is None:
            if not isinstance(getattr(type(self), name, None), property):
                raise mistakes.no_such_field(type(self), name)
            PyObject_GenericSetAttr(self, name, value)
        elif self.read_only:
            raise self.refusal(name)
        else:
            self.write(field, value)
        return 0

    def __delattr__(self, name: object):
        raise mistakes.deleted_field(type(self), name)

    def __copy__(self) -> object:
        return self.plain_copy()

    def __deepcopy__(self, memo: object) -> object:
        """A reference or a resource becomes a plain value, unless its world is copied too."""
        field: Field
        if has_owner(self):
            owned = follow_owner(self, memo)
            if owned is not None:
                return owned
        twin: Record = self.plain_copy()
        memo[id(self)] = twin
        for field in self.schema.fields:
            if field.kept >= 0:
                twin.write(field, deepcopy(self.read(field), memo))
        return twin

    @cython.cfunc
    def refusal(self, name: object) -> object:
        root: Record = self if self.owner is None else self.owner
        system = None if self.cursor is None else self.cursor.name
        if root is not self and root.schema is not self.schema:
            holder: Field
            for holder in root.schema.fields:
                if holder.first_leaf <= self.first_leaf < holder.first_leaf + len(holder.leaves):
                    name = f"{holder.name}.{name}"
        return mistakes.read_only(system, type(root), name)

    @cython.final
    @cython.cfunc
    @cython.inline
    def reach(self, writes: cython.bint = False) -> Record:  # noqa: F821
        """The record that has the data, made ready for `place`. No user code may run between."""
        root: Record = self if self.owner is None else self.owner
        permit: uint32_t = self.write_permit if writes else self.read_permit
        if root.world is not None:
            if root.version != root.world.version:
                root.world.follow(root)
            if not root.world.accepts(permit):
                check_record(self, root, writes)
        elif self.slot is not None:
            if self.slot.value is not root:
                raise mistakes.replaced_resource(type(root))
            if not self.slot.world.accepts(permit):
                check_record(self, root, writes)
        return root

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def place(self, leaf: cython.int) -> p_char:
        if self.world is None:
            return self.data + self.schema.offsets[leaf]
        return self.columns.leaves[leaf] + self.row * self.schema.sizes[leaf]

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def stamp(self, root: Record) -> cython.void:  # noqa: F821
        tick: uint32_t
        if root.world is not None:
            if root.columns.changed != NULL:
                tick = root.world.tick_for(self.cursor)
                root.columns.changed[root.row] = tick
                if root.columns.sparse == NULL:  # Two systems may be writing to one sparse block.
                    root.columns.blocks[root.row >> BLOCK_SHIFT] = root.world.tick
        elif root.slot is not None:
            root.slot.slot.changed = root.slot.world.tick_for(self.cursor)

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def cell_of(self, field: Field) -> pointer[int64_t]:
        """The leaf of a native field, in the record that `reach` gave."""
        return cast(pointer[int64_t], self.place(field.cell.position))

    @cython.final
    @cython.cfunc
    def filled(self, field: Field) -> Record:  # noqa: F821
        """As `reach`. A native field that nothing has assigned gets its default first."""
        root: Record = self.reach()
        if root.world is not None:
            root.world.check_thread(self.cursor)
        elif root.slot is not None:
            root.slot.world.check_thread(self.cursor)
        if root.cell_of(field)[0] == 0:
            value = field.make_default()
            if value is MISSING:
                raise mistakes.unassigned_field(field.label)
            cell: int64_t = field.cell_type.make(value, field.label)
            replace_cell(self.reach().cell_of(field), cell)
        return root

    @cython.final
    @cython.cfunc
    def make_cells_ready(self) -> cython.int:
        """Do what can fail, other than for lack of memory, before its cells are copied."""
        field: Field
        for field in self.schema.cell_fields:
            mirror: CellMirror = mirror_in(self.filled(field).cell_of(field)[0])
            if mirror is not None:
                mirror.bring_in_step()
        return 0

    @cython.final
    @cython.cfunc
    def write_cell(self, field: Field, value: object) -> cython.int:
        root: Record = self.reach(True)
        mirror: CellMirror = mirror_in(root.cell_of(field)[0])
        if mirror is None or value is not mirror.current():  # as after `+=`
            cell: int64_t = field.cell_type.make(value, field.label)
            try:
                root = self.reach(True)
                if root.world is not None or root.slot is not None:
                    (root.slot.world if root.world is None else root.world).check_thread(
                        self.cursor
                    )
            except BaseException:
                free_cell(cell)
                raise
            replace_cell(root.cell_of(field), cell)
        self.stamp(root)
        return 0

    @cython.final
    @cython.cfunc
    def read(self, field: Field) -> object:
        """Of a native field, it gives a copy."""
        if field.cell is not None:
            return field.cell_type.value(self.filled(field).cell_of(field)[0])
        if field.kept >= 0:
            root: Record = self.reach()
            if root.slot is not None and field.type.is_buffer:
                root.slot.world.check_thread(self.cursor)
            if root.world is None:
                return field.type.decode(root.objects[field.kept])
            column: list = cast(Part, root.columns.part).kept[field.kept]
            return field.type.decode(column[root.row])
        parts: list = []
        position: cython.int = self.first_leaf + field.first_leaf
        for leaf in field.leaves:
            parts.append(load_leaf(cast(Leaf, leaf), self.reach().place(position)))
            position += 1
        return field.type.decode(*parts)

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def write(self, field: Field, value: object) -> cython.int:
        """Convert first and store after, so that a bad value changes nothing."""
        root: Record
        first: cython.int = self.first_leaf + field.first_leaf
        converted = cython.declare(int64_t[16])
        if field.scalar is not None:
            store_leaf(field.scalar, cast(p_char, converted), value)
            root = self.reach(True)
            copy_leaf(root.place(first), cast(p_char, converted), field.scalar.size)
            self.stamp(root)
            return 0
        if field.cell is not None:
            return self.write_cell(field, value)
        parts: tuple = field.type.encode(value, field.label)
        count: cython.int = len(field.leaves)
        if count > 16:
            raise ValueError(f"{field.label} has {count} leaves, and a field may have 16.")
        position: cython.int
        for position in range(count):
            store_leaf(field.leaves[position], cast(p_char, converted + position), parts[position])
        root = self.reach(True)
        if root.slot is not None and field.kept >= 0:
            root.slot.world.check_thread(self.cursor)
        for position in range(count):
            size: cython.int = root.schema.sizes[first + position]
            copy_leaf(root.place(first + position), cast(p_char, converted + position), size)
        self.stamp(root)
        if field.kept >= 0:  # Last, since dropping the old object can run its __del__.
            if root.world is None:
                root.objects[field.kept] = parts[count]
            else:
                cast(Part, root.columns.part).kept[field.kept][root.row] = parts[count]
        return 0

    @cython.final
    @cython.cfunc
    def view(
        self, schema: Schema, first_leaf: cython.int, cursor: Cursor | None, read_only: cython.bint
    ) -> Record:  # noqa: F821
        view: Record = blank(schema)
        view.owner = self.reach()
        view.first_leaf = self.first_leaf + first_leaf
        view.slot = self.slot
        view.cursor = cursor
        view.read_only = read_only or self.read_only
        view.read_permit, view.write_permit = self.read_permit, self.write_permit
        return view

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def may_share(self) -> cython.bint:
        """Whether an entity that got its objects could share a mutable one with it."""
        if self.objects is None or self.is_handed_over:
            return False
        for each in self.objects:
            if not is_simple(each):
                return True
        return False

    @cython.final
    @cython.cfunc
    def for_entity(self) -> Record:  # noqa: F821
        """A plain copy that shares no mutable object with this record."""
        copy: Record = self.plain_copy()
        if copy.may_share() and not copy_flat_lists(copy.objects):
            may_lend = self.world is None and self.owner is None and not self.has_lent
            objects = self.objects if may_lend else copy.objects
            copy.objects, has_lent = self._handed_over(objects, may_lend)
            self.has_lent = self.has_lent or has_lent
        copy.is_handed_over = True
        return copy

    @cython.final
    @cython.cfunc
    def plain_copy(self) -> Record:  # noqa: F821
        copy: Record = blank(self.schema)
        root: Record = self.reach()
        leaf: cython.int
        field: Field
        if root.world is None and root.schema is self.schema and not self.schema.cell_fields:
            memcpy(copy.data, root.data, self.schema.size)
        else:
            for leaf in range(self.schema.first_cell):
                source: p_char = root.place(self.first_leaf + leaf)
                copy_leaf(copy.place(leaf), source, self.schema.sizes[leaf])
            for field in self.schema.cell_fields:
                copy.cell_of(field)[0] = field.cell_type.copy(self.filled(field).cell_of(field)[0])
        for leaf in range(self.schema.kept_count):
            if root.world is None:
                copy.objects[leaf] = root.objects[leaf]
            else:
                copy.objects[leaf] = cast(Part, root.columns.part).kept[leaf][root.row]
        return copy


new_record = cython.declare(object, Record.__new__)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_simple(value: object) -> cython.bint:
    return value is None or type(value) is str or type(value) is int or type(value) is float


@cython.cfunc
@cython.exceptval(-1)
def copy_flat_lists(objects: list) -> cython.int:
    """Replace lists of simple values with copies. It returns 0 if there is anything else."""
    for each in objects:
        for item in cast(list, each) if type(each) is list else [each]:
            if not is_simple(item):
                return 0
    objects[:] = [cast(list, each)[:] if type(each) is list else each for each in objects]
    return 1


@cython.cfunc
def blank(schema: Schema) -> Record:
    record: Record = new_record(schema.cls)
    if record.schema is not schema:
        raise TypeError(f"The __schema__ of {schema.cls.__name__} was replaced.")
    return record
