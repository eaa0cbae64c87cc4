"""Copying whole tables and the index out of a world, and putting them back."""

import cython
import numpy as np
from cython import NULL, cast, p_char, pointer, sizeof
from cython.cimports.covey.ecs.core.layout import BLOCK_SHIFT, Bytes, Location
from cython.cimports.covey.ecs.heap._runtime import write_images
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t
from cython.cimports.libc.string import memcpy, memset

if not cython.compiled:
    from .cells import CellSnapshot, CellSnapshotReader, SpareCells
    from .memory import address_of, resized
    from .schema import Field
    from .storage import Storage
    from .table import Part, Table


@cython.final
@cython.cclass
class TableCopy:
    """The rows of a table or a sparse set, with their stamps, but without ids and Python objects.

    Their cells must be in step.
    """

    table = cython.declare(Table, visibility="readonly")
    count = cython.declare(int64_t, visibility="readonly")
    memory = cython.declare(object, visibility="readonly")
    image = cython.declare(CellSnapshot, visibility="readonly")
    tracked: list  # the parts that had stamps
    cursor: p_char
    is_saving: cython.bint

    def __cinit__(self, table: Table):
        part: Part
        self.table, self.count = table, table.rows.count
        self.tracked = [part for part in table.parts if part.columns.changed != NULL]
        size: int64_t = len(self.tracked) * (8 * self.count + self.block_bytes())
        for part in table.parts:
            for leaf in range(part.schema.first_cell):
                size += part.schema.sizes[leaf] * self.count
        self.memory = np.empty(size, np.uint8)
        self.transfer(True)
        self.image = CellSnapshot()
        words: pointer[Bytes] = cython.address(self.image.words)
        if table.image_size:  # Growing it step by step would take longer than filling it.
            words.data = cast(p_char, resized(NULL, table.image_size))
            words.capacity = table.image_size
        field: Field
        for part in table.parts:
            for field in part.schema.cell_fields:
                write_images(words, cast(p_char, part.cells(field)), 8, self.count)
        table.image_size = words.size + words.size // 16 + 32 if words.size else 0
        if words.capacity > table.image_size:
            words.data = cast(p_char, resized(words.data, words.size))

    def handles(self) -> list:
        """Its columns of handles."""
        found: list = []
        start: int64_t = 0
        part: Part
        for part in self.table.parts:
            for leaf in part.schema.leaves:
                if leaf in part.schema.handle_leaves and self.count:
                    found.append(np.ndarray(self.count, np.int64, self.memory, start))
                start += leaf.dtype.itemsize * self.count
        return found

    def put_back(self, tick: uint32_t) -> None:
        """The table must be empty, but for its ids. A part that has new stamps counts as new."""
        part: Part
        row: int64_t
        self.transfer(False)
        for part in self.table.parts:
            part.forget_cells(0, self.count)
        self.table.rows.count = self.count
        if self.image.words.size:
            self.put_back_cells()
        for part in self.table.parts:
            if part not in self.tracked:
                part.stamp_rows(0, self.count, tick, True)
            for row in range(self.count if part.sparse is not None else 0):
                index: uint32_t = cast(uint32_t, self.table.rows.entities[row])
                part.columns.sparse[index] = cast(int32_t, row + 1)

    @cython.cfunc
    def put_back_cells(self) -> cython.int:
        part: Part
        field: Field
        row: int64_t
        reader: CellSnapshotReader = CellSnapshotReader(self.image)
        for part in self.table.parts:
            for column, field in enumerate(part.schema.cell_fields):
                if part.spares != NULL:
                    cast(SpareCells, part.spares).give(column, part.cells(field), self.count)
                for row in range(self.count):
                    reader.fill(part.cells(field) + row)
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def block_bytes(self) -> int64_t:
        return 4 * ((self.count >> BLOCK_SHIFT) + 1)

    @cython.cfunc
    def transfer(self, is_saving: cython.bint) -> cython.int:
        part: Part
        leaf: cython.int
        self.cursor, self.is_saving = address_of(self.memory), is_saving
        for part in self.table.parts:
            for leaf in range(part.schema.first_cell):
                self.copy(part.columns.leaves[leaf], part.schema.sizes[leaf] * self.count)
        for part in self.tracked:
            self.copy(cast(p_char, part.columns.changed), 4 * self.count)
            self.copy(cast(p_char, part.columns.added), 4 * self.count)
            self.copy(cast(p_char, part.columns.blocks), self.block_bytes())
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def copy(self, column: p_char, size: int64_t) -> cython.void:
        if self.is_saving:
            memcpy(self.cursor, column, size)
        else:
            memcpy(column, self.cursor, size)
        self.cursor += size


@cython.final
@cython.cclass
class IndexCopy:
    """Which ids are alive and in which rows, which are free, and the order of spawning.

    Snapshots share one for as long as no row moves and no id is issued.
    """

    locations = cython.declare(object, visibility="readonly")
    births: object
    ids: dict  # by table
    issued: int64_t
    first_free: int32_t
    born: uint32_t
    count: int64_t
    version: int64_t  # of the world, when it last was like this
    __weakref__: object

    def __cinit__(self, world: Storage, tables: object = ()):
        world.check_idle()
        world.fit_index()
        self.issued, self.first_free = world.index.issued, world.index.first_free
        self.born, self.count, self.version = world.index.born, world.count, world.version
        self.locations = world.locations[: self.issued * sizeof(Location)].copy()
        self.births = None if world.births is None else world.births[: self.issued].copy()
        self.ids = {table: table.entities().copy() for table in tables}

    @property
    def nbytes(self) -> int:
        arrays: list = [self.locations, self.births, *self.ids.values()]
        return sum([each.nbytes for each in arrays if each is not None])

    def is_current(self, world: Storage, tables: list) -> bool:
        return self.is_like(world, world.version) and list(self.ids) == tables

    @cython.cfunc
    def is_like(self, world: Storage, version: int64_t) -> cython.bint:
        return (
            self.version == version
            and self.issued == world.index.issued
            and self.first_free == world.index.first_free
            and (self.births is None) == (world.births is None)
        )

    def put_back(self, world: Storage) -> None:
        """Into the world that it came from, whose index never shrinks, just after `begin_epoch`."""
        is_intact: cython.bint = self.is_like(world, world.version - 1)
        self.version, world.count = world.version, self.count
        if is_intact:
            return
        table: Table
        for table, ids in self.ids.items():
            table.make_room(len(ids))
            memcpy(table.rows.entities, address_of(ids), ids.nbytes)
        stale: int64_t = min(world.index.issued, world.index.size) - self.issued
        if stale > 0:
            memset(world.index.locations + self.issued, 0, stale * sizeof(Location))
        memcpy(world.index.locations, address_of(self.locations), len(self.locations))
        world.index.issued, world.index.first_free = self.issued, self.first_free
        if self.births is not None:
            world.births[: self.issued], world.index.born = self.births, self.born
        elif world.births is not None:
            world.births[: self.issued] = np.arange(self.issued)
            world.index.born = cast(uint32_t, self.issued)
