"""Copying whole tables and the index out of a world, and putting them back."""

import cython
import numpy as np
from cython import NULL, cast, p_char, sizeof
from cython.cimports.covey.ecs.core.layout import BLOCK_SHIFT, Location
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t
from cython.cimports.libc.string import memcpy, memset

if not cython.compiled:
    from .memory import address_of
    from .storage import Storage
    from .table import Part, Table


@cython.final
@cython.cclass
class TableCopy:
    """The rows of a table or a sparse set, with their stamps. Object columns are the caller's."""

    table = cython.declare(Table, visibility="readonly")
    count = cython.declare(int64_t, visibility="readonly")
    memory = cython.declare(object, visibility="readonly")
    tracked: list  # the parts that had stamps
    cursor: p_char
    is_saving: cython.bint

    def __cinit__(self, table: Table):
        part: Part
        self.table, self.count = table, table.rows.count
        self.tracked = [part for part in table.parts if part.columns.changed != NULL]
        size: int64_t = 8 * self.count + len(self.tracked) * (8 * self.count + self.block_bytes())
        for part in table.parts:
            for leaf in range(part.schema.leaf_count):
                size += part.schema.sizes[leaf] * self.count
        self.memory = np.empty(size, np.uint8)
        self.transfer(True)

    def handles(self) -> list:
        """Its columns of handles."""
        found: list = []
        start: int64_t = 8 * self.count
        part: Part
        for part in self.table.parts:
            for leaf in part.schema.leaves:
                if leaf in part.schema.handle_leaves and self.count:
                    found.append(np.ndarray(self.count, np.int64, self.memory, start))
                start += leaf.dtype.itemsize * self.count
        return found

    def put_back(self, tick: uint32_t) -> None:
        """The table must be empty. A part that has got stamps since then counts as new."""
        part: Part
        row: int64_t
        self.table.make_room(self.count)
        self.transfer(False)
        self.table.rows.count = self.count
        for part in self.table.parts:
            if part not in self.tracked:
                part.stamp_rows(0, self.count, tick, True)
            for row in range(self.count if part.sparse is not None else 0):
                index: uint32_t = cast(uint32_t, self.table.rows.entities[row])
                part.columns.sparse[index] = cast(int32_t, row + 1)

    @cython.cfunc
    @cython.exceptval(check=False)
    def block_bytes(self) -> int64_t:
        return 4 * ((self.count >> BLOCK_SHIFT) + 1)

    @cython.cfunc
    def transfer(self, is_saving: cython.bint) -> cython.int:
        part: Part
        leaf: cython.int
        self.cursor, self.is_saving = address_of(self.memory), is_saving
        self.copy(cast(p_char, self.table.rows.entities), 8 * self.count)
        for part in self.table.parts:
            for leaf in range(part.schema.leaf_count):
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
    """Which ids are alive, free and reserved, and the order of spawning."""

    locations = cython.declare(object, visibility="readonly")
    births = cython.declare(object, visibility="readonly")
    issued: int64_t
    first_free: int32_t
    born: uint32_t
    count: int64_t

    def __cinit__(self, world: Storage):
        world.check_idle()
        world.fit_index()
        self.issued, self.first_free = world.index.issued, world.index.first_free
        self.born, self.count = world.index.born, world.count
        self.locations = world.locations[: self.issued * sizeof(Location)].copy()
        self.births = None if world.births is None else world.births[: self.issued].copy()

    def put_back(self, world: Storage) -> None:
        """Into the world that it came from, whose index never shrinks."""
        stale: int64_t = min(world.index.issued, world.index.size) - self.issued
        if stale > 0:
            memset(world.index.locations + self.issued, 0, stale * sizeof(Location))
        memcpy(world.index.locations, address_of(self.locations), len(self.locations))
        world.index.issued, world.index.first_free = self.issued, self.first_free
        world.count = self.count
        if self.births is not None:
            world.births[: self.issued], world.index.born = self.births, self.born
        elif world.births is not None:
            world.births[: self.issued] = np.arange(self.issued)
            world.index.born = cast(uint32_t, self.issued)
