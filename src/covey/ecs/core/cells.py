"""The cells of native fields, as columns and in bulk. `covey.ecs.heap` knows what is in one."""

import cython
from cython import NULL, cast, p_char, pointer
from cython.cimports.covey.ecs.core.layout import Bytes
from cython.cimports.covey.ecs.heap._runtime import (
    drop_twin,
    free_cell,
    mirror_in,
    read_image,
    write_images,
)
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy, memset

if not cython.compiled:
    from .memory import pause_collector, refill, resized, resume_collector
    from .schema import Field, Schema
    from .table import Part


@cython.final
@cython.cclass
class CellColumn:
    """The values of a native field in one table, like a list. Writing one is no change.

    Each value that can be changed in place is a copy.
    """

    part: Part
    field: Field

    def __cinit__(self, part: Part, field: Field):
        self.part, self.field = part, field

    @cython.cfunc
    def leaf(self, row: int64_t) -> pointer[int64_t]:
        if not 0 <= row < self.part.table.rows.count:
            raise IndexError(f"{self.field.label} has no row {row}.")
        return self.part.cells(self.field) + row

    def __len__(self) -> cython.Py_ssize_t:
        return self.part.table.rows.count

    def __iter__(self) -> object:
        return iter(self[:])

    def __getitem__(self, row: object) -> object:
        if isinstance(row, slice):
            at: int64_t
            was_collecting: cython.bint = pause_collector()  # It would walk them again and again.
            try:
                rows = range(len(self))[row]
                return [self.field.cell_type.value(self.leaf(at)[0]) for at in rows]
            finally:
                resume_collector(was_collecting)
        return self.field.cell_type.value(self.leaf(row)[0])

    def __setitem__(self, row: int64_t, value: object):
        self.leaf(row)
        cell: int64_t = self.field.cell_type.make(value, self.field.label)
        replace_cell(self.leaf(row), cell)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def replace_cell(leaf: pointer[int64_t], cell: int64_t) -> cython.void:
    old: int64_t = leaf[0]
    leaf[0] = cell
    if old:
        free_cell(old)


@cython.cfunc
def fill_cells(field: Field, leaves: pointer[int64_t], count: int64_t, values: list) -> cython.int:
    """The leaves are 0, and the values have been checked."""
    at: int64_t
    for at in range(count):
        if at and values[at] is values[at - 1]:
            leaves[at] = field.cell_type.copy(leaves[at - 1])
        else:
            leaves[at] = field.cell_type.make(values[at], field.label)
    return 0


@cython.cfunc
@cython.exceptval(check=False)
def free_packed_cells(schema: Schema, packed: p_char, count: int64_t) -> cython.void:
    """Those of so many packed values. Their leaves become 0."""
    leaf: cython.int
    at: int64_t
    for leaf in range(schema.first_cell, schema.leaf_count):
        for at in range(count):
            place: p_char = packed + at * schema.size + schema.offsets[leaf]
            replace_cell(cast(pointer[int64_t], place), 0)


@cython.cfunc
@cython.exceptval(check=False)
def forget_packed_cells(schema: Schema, packed: p_char, count: int64_t) -> cython.void:
    """Make the leaves 0 in a copy of packed values, which does not own their cells."""
    leaf: cython.int
    at: int64_t
    for leaf in range(schema.first_cell, schema.leaf_count):
        for at in range(count):
            memset(packed + at * schema.size + schema.offsets[leaf], 0, 8)


@cython.cfunc
def copy_packed(schema: Schema, target: p_char, source: p_char) -> cython.int:
    """Copy one packed value over another, with cells of its own."""
    field: Field
    free_packed_cells(schema, target, 1)
    memcpy(target, source, schema.size)
    forget_packed_cells(schema, target, 1)
    for field in schema.cell_fields:
        cell: int64_t = cast(pointer[int64_t], source + field.cell.offset)[0]
        if cell:
            cast(pointer[int64_t], target + field.cell.offset)[0] = field.cell_type.copy(cell)
    return 0


@cython.final
@cython.cclass
class CellSnapshot:
    """The packed contents of some cells, which can be read back any number of times."""

    words: Bytes

    def __dealloc__(self):
        free(self.words.data)

    @property
    def nbytes(self) -> int:
        return self.words.size

    @cython.cfunc
    def add_packed(self, schema: Schema, packed: p_char, count: int64_t) -> cython.int:
        leaf: cython.int
        for leaf in range(schema.first_cell, schema.leaf_count):
            write_images(
                cython.address(self.words), packed + schema.offsets[leaf], schema.size, count
            )
        return 0


@cython.cfunc
def image_of(words: bytes) -> CellSnapshot:
    image: CellSnapshot = CellSnapshot()
    refill(cython.address(image.words), words)
    return image


@cython.final
@cython.cclass
class CellSnapshotReader:
    image: CellSnapshot
    cursor: pointer[int64_t]
    scratch: Bytes

    def __cinit__(self, image: CellSnapshot):
        self.image, self.cursor = image, cast(pointer[int64_t], image.words.data)

    def __dealloc__(self):
        free(self.scratch.data)

    @cython.cfunc
    @cython.inline
    def fill(self, leaf: pointer[int64_t]) -> cython.int:
        """Give the leaf the next cell. It keeps its own if that is equal, but not the mirror."""
        spare: int64_t = leaf[0]
        leaf[0] = 0
        if mirror_in(spare) is not None:
            drop_twin(spare)
        end: p_char = self.image.words.data + self.image.words.size
        cell: int64_t = read_image(
            cython.address(self.cursor),
            cast(pointer[int64_t], end),
            spare,
            cython.address(self.scratch),
        )
        leaf[0] = 0 if cell == -1 else cell
        return 0

    @cython.cfunc
    def fill_packed(self, schema: Schema, packed: p_char, count: int64_t) -> cython.int:
        leaf: cython.int
        at: int64_t
        for leaf in range(schema.first_cell, schema.leaf_count):
            for at in range(count):
                self.fill(cast(pointer[int64_t], packed + at * schema.size + schema.offsets[leaf]))
        return 0


@cython.final
@cython.no_gc_clear
@cython.cclass
class SpareCells:
    """The cells that a table had before a restore, which the restore uses again where it can."""

    part: Part
    cells: pointer[int64_t]  # column after column
    rows: int64_t
    count: int64_t

    def __cinit__(self, part: Part):
        field: Field
        at: int64_t
        self.part, self.rows = part, part.table.rows.count
        size: int64_t = 8 * self.rows * len(part.schema.cell_fields)
        self.cells = cast(pointer[int64_t], resized(NULL, size))
        for field in part.schema.cell_fields:
            memcpy(self.cells + self.count, part.cells(field), 8 * self.rows)
            memset(part.cells(field), 0, 8 * self.rows)
            for at in range(self.rows if field.cell_type.is_mutable else 0):
                drop_twin(self.cells[self.count + at])
            self.count += self.rows
        part.spares = cast(cython.p_void, self)

    def __dealloc__(self):
        at: int64_t
        if self.part is not None and self.part.spares == cast(cython.p_void, self):
            self.part.spares = NULL
        for at in range(self.count):
            replace_cell(self.cells + at, 0)
        free(self.cells)

    @cython.cfunc
    @cython.exceptval(check=False)
    def give(self, column: cython.int, leaves: pointer[int64_t], rows: int64_t) -> cython.void:
        rows = min(rows, self.rows)
        memcpy(leaves, self.cells + column * self.rows, 8 * rows)
        memset(self.cells + column * self.rows, 0, 8 * rows)
