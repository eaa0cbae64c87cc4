"""Archetype tables and sparse sets."""

import cython
import numpy as np
from cython import NULL, cast, p_char, pointer, size_t, sizeof
from cython.cimports.covey.ecs.core.layout import BLOCK_SHIFT, Columns, Rows
from cython.cimports.cpython.ref import PyObject, _Py_REFCNT
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy, memset

if not cython.compiled:
    from .bundle import Store
    from .cells import CellColumn, replace_cell
    from .lease import Lease
    from .memory import address_of, resized, widened
    from .record import Record
    from .scalars import copy_leaf
    from .schema import Field, Leaf, Schema
    from .undeclared import check_columns


@cython.final
@cython.no_gc_clear
@cython.cclass
class Part:
    """The columns of one component type in one table.

    Objects that a row loses go to `garbage`, since their `__del__` must not run in mid-change.
    """

    table = cython.declare(Table, visibility="readonly")  # noqa: F821
    kept = cython.declare(tuple, visibility="readonly")  # a list for each field of Python objects
    stamps = cython.declare(tuple, visibility="readonly")
    store: Store
    schema: Schema
    columns: pointer[Columns]
    sparse: object
    spares: cython.p_void  # its SpareCells, during a restore

    def __cinit__(self, table: Table, store: Store):  # noqa: F821
        self.table = table
        self.store = store
        self.schema = store.schema
        size: size_t = sizeof(Columns) + self.schema.leaf_count * sizeof(p_char)
        self.columns = cast(pointer[Columns], resized(NULL, size))
        memset(self.columns, 0, size)
        self.columns.rows = cython.address(table.rows)
        self.columns.part = cast(cython.p_void, self)
        self.kept = tuple([[] for _ in range(self.schema.kept_count)])
        self.stamps = ()

    def __dealloc__(self):
        row: int64_t
        if self.columns != NULL and self.schema.first_cell < self.schema.leaf_count:
            for row in range(self.table.rows.count):
                self.free_cells(row)
        free(self.columns)

    @property
    def objects(self) -> tuple:
        """A column for each field that has an object, native or not."""
        field: Field
        return tuple(
            [
                self.kept[field.kept] if field.cell is None else CellColumn(self, field)
                for field in self.schema.fields
                if field.object_column >= 0
            ]
        )

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def cells(self, field: Field) -> pointer[int64_t]:
        return cast(pointer[int64_t], self.columns.leaves[field.cell.position])

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def free_cells(self, row: int64_t) -> cython.void:
        leaf: cython.int
        for leaf in range(self.schema.first_cell, self.schema.leaf_count):
            replace_cell(cast(pointer[int64_t], self.columns.leaves[leaf]) + row, 0)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def forget_cells(self, start: int64_t, count: int64_t) -> cython.void:
        """Make the leaves of these rows 0. They are new, or their cells have moved on."""
        leaf: cython.int
        for leaf in range(self.schema.first_cell, self.schema.leaf_count):
            memset(self.columns.leaves[leaf] + 8 * start, 0, 8 * count)

    @property
    def component(self) -> object:
        return self.schema.cls

    def column(self, position: cython.int) -> object:
        """A NumPy view of one leaf."""
        leaf: Leaf = self.schema.leaves[position]
        check_columns(self)
        return self.table.window(self.columns.leaves[leaf.position], leaf.dtype)

    def whereabouts(self) -> tuple:
        """The table's memory, its number of rows, and where in that memory each leaf begins."""
        start: p_char = address_of(self.table.block)
        leaf: cython.int
        offsets: list = [
            self.columns.leaves[leaf] - start for leaf in range(self.schema.first_cell)
        ]
        return self.table.block, self.table.rows.count, offsets

    @cython.cfunc
    def fit_stamps(self, capacity: int64_t) -> cython.int:
        empty = np.zeros(0, np.uint32)
        changed, added, blocks = self.stamps or (empty, empty, empty)
        if not self.stamps or len(changed) <= capacity:
            changed, added = widened(changed, capacity + 1), widened(added, capacity + 1)
            blocks = widened(blocks, (capacity >> BLOCK_SHIFT) + 1)
            self.stamps = (changed, added, blocks)
            self.columns.changed = cast(pointer[uint32_t], address_of(changed))
            self.columns.added = cast(pointer[uint32_t], address_of(added))
            self.columns.blocks = cast(pointer[uint32_t], address_of(blocks))
        return 0

    @cython.cfunc
    def fit_sparse(self, size: int64_t) -> cython.int:
        if size > self.columns.sparse_size:
            size = max(size, 2 * self.columns.sparse_size)
            self.sparse = widened(
                np.zeros(0, np.int32) if self.sparse is None else self.sparse, size
            )
            self.columns.sparse = cast(pointer[int32_t], address_of(self.sparse))
            self.columns.sparse_size = size
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def stamp_rows(
        self, start: int64_t, stop: int64_t, tick: uint32_t, added: cython.bint
    ) -> cython.void:
        row: int64_t
        if self.columns.changed == NULL or start == stop:
            return
        for row in range(start, stop):
            self.columns.changed[row] = tick
        if added:
            for row in range(start, stop):
                self.columns.added[row] = tick
        for row in range(start >> BLOCK_SHIFT, ((stop - 1) >> BLOCK_SHIFT) + 1):
            self.columns.blocks[row] = max(self.columns.blocks[row], tick)

    @cython.cfunc
    def write(
        self, row: int64_t, value: Record, tick: uint32_t, is_new: cython.bint, garbage: list
    ) -> cython.int:
        leaf: cython.int
        for leaf in range(self.schema.first_cell):
            size: cython.int = self.schema.sizes[leaf]
            copy_leaf(self.columns.leaves[leaf] + row * size, value.place(leaf), size)
        for leaf in range(self.schema.kept_count):
            column: list = self.kept[leaf]
            if is_new:
                column.append(value.objects[leaf])
            else:
                garbage.append(column[row])
                column[row] = value.objects[leaf]
        self.stamp_rows(row, row + 1, tick, is_new)
        field: Field
        if self.schema.first_cell < self.schema.leaf_count:
            self.forget_cells(row, is_new)
            for field in self.schema.cell_fields:
                replace_cell(self.cells(field) + row, field.cell_type.copy(value.cell_of(field)[0]))
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def copy_row(self, row: int64_t, source: pointer[Columns], source_row: int64_t) -> cython.void:
        """Copy leaves and stamps, but not Python objects. Both rows then have the same cells."""
        target: pointer[Columns] = self.columns
        sizes: cython.p_int = self.schema.sizes
        leaf: cython.int
        for leaf in range(self.schema.leaf_count):
            size: cython.int = sizes[leaf]
            copy_leaf(
                target.leaves[leaf] + row * size, source.leaves[leaf] + source_row * size, size
            )
        if target.changed != NULL:
            changed: uint32_t = source.changed[source_row]
            target.changed[row] = changed
            target.added[row] = source.added[source_row]
            target.blocks[row >> BLOCK_SHIFT] = max(target.blocks[row >> BLOCK_SHIFT], changed)


@cython.final
@cython.no_gc_clear
@cython.cclass
class Table:
    """Rows of entities that have the same table-stored types, or the rows of one sparse set."""

    types = cython.declare(frozenset, visibility="readonly")
    parts = cython.declare(list, visibility="readonly")
    number: int32_t  # 0 for a sparse set, and while it is dormant
    rows: Rows
    capacity: int64_t
    image_size: int64_t  # a guess at what its cells take in a snapshot
    block: object  # all columns; views of it keep it alive when the table moves on to a larger one
    lease: Lease  # None until a writable view is asked for
    part_of: dict  # Store -> Part
    inserts: dict  # Bundle -> Move
    removes: dict  # Store -> Move

    def __cinit__(self, number: int32_t, stores: list):
        self.number = number
        self.parts = [Part(self, store) for store in stores]
        self.part_of = dict(zip(stores, self.parts, strict=True))
        store: Store
        self.types = frozenset([store.schema.cls for store in stores])
        self.inserts = {}
        self.removes = {}
        self.grow(4)

    def __len__(self) -> cython.Py_ssize_t:
        return self.rows.count

    def entities(self) -> object:
        """A read-only NumPy view of the ids."""
        ids = self.window(cast(p_char, self.rows.entities), np.int64)
        ids.flags.writeable = False
        return ids

    def lend(self, stale_class: object) -> Lease:
        """The lease on the rows as they lie now. Its views change to this class when it ends."""
        if self.lease is None:
            self.lease = Lease(stale_class)
        return self.lease

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def end_lease(self) -> cython.void:
        if self.lease is not None:
            self.lease.end()
            self.lease = None

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def has_views(self) -> cython.bint:
        """Whether any NumPy array shares its memory. Each of those refers to the block."""
        return _Py_REFCNT(cast(pointer[PyObject], self.block)) > 1

    @cython.cfunc
    def window(self, start: p_char, dtype: object) -> object:
        return np.ndarray(self.rows.count, dtype, self.block, start - address_of(self.block))

    @cython.cfunc
    @cython.inline
    def make_room(self, extra: int64_t) -> cython.int:
        if self.rows.count + extra > self.capacity:
            self.grow(max(self.rows.count + extra, 2 * self.capacity))
        return 0

    @cython.cfunc
    def grow(self, capacity: int64_t) -> cython.int:
        part: Part
        leaf: cython.int
        total: int64_t = 64 + column_bytes(capacity, 8)
        for part in self.parts:
            for leaf in range(part.schema.leaf_count):
                total += column_bytes(capacity, part.schema.sizes[leaf])
            if part.store.tracked:
                part.fit_stamps(capacity)
        block = np.empty(total, np.uint8)
        # It starts on a cache line, so a column lies at the same offset in a clone's block.
        block = np.frombuffer(block.data[-cast(size_t, address_of(block)) & 63 :], np.uint8)
        place: p_char = address_of(block)
        if self.rows.count:
            memcpy(place, self.rows.entities, self.rows.count * 8)
        self.rows.entities = cast(pointer[int64_t], place)
        place += column_bytes(capacity, 8)
        for part in self.parts:
            for leaf in range(part.schema.leaf_count):
                size: cython.int = part.schema.sizes[leaf]
                if self.rows.count:
                    memcpy(place, part.columns.leaves[leaf], self.rows.count * size)
                part.columns.leaves[leaf] = place
                place += column_bytes(capacity, size)
        self.end_lease()
        self.block = block
        self.capacity = capacity
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def push(self, entity: int64_t) -> int64_t:
        """Add a row, for which `make_room` was called. Every part must then be given a value."""
        self.rows.entities[self.rows.count] = entity
        self.rows.count += 1
        return self.rows.count - 1

    @cython.cfunc
    def drop(self, row: int64_t, garbage: list) -> int64_t:
        """Remove a row by moving the last one into it. Returns the entity of that last one."""
        part: Part
        column: list
        last: int64_t = self.rows.count - 1
        self.end_lease()
        for part in self.parts:
            part.free_cells(row)
            if row != last:
                part.copy_row(row, part.columns, last)
            for position in range(part.schema.kept_count):
                column = part.kept[position]
                garbage.append(column[row])
                column[row] = column[last]
                column.pop()
        self.rows.entities[row] = self.rows.entities[last]
        self.rows.count = last
        return self.rows.entities[row]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def column_bytes(capacity: int64_t, size: cython.int) -> int64_t:
    """Whole cache lines, and never whole pages: columns that far apart evict each other."""
    total: int64_t = (capacity * size + 63) // 64 * 64
    return total + 320 if total % 1024 == 0 else total
