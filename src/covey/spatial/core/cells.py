"""A hash grid. Interpreted and compiled systems run these same functions."""

import cython
from cython import NULL, address, cast, double, p_double, p_void, pointer, size_t, sizeof
from cython.cimports.covey.spatial.core.layout import (
    BAD_CELL_SIZE,
    BAD_POSITION,
    BAD_SIZE,
    BATCH,
    CHANGED,
    MIXED_DIMENSIONS,
    NO_MEMORY,
    NONE,
    Cell,
    Extent,
    Point,
    Search,
    Space,
)
from cython.cimports.libc.math import fabs, floor, isfinite
from cython.cimports.libc.stdint import INT32_MAX, int32_t, int64_t, uint64_t
from cython.cimports.libc.stdlib import calloc, free, realloc
from cython.cimports.libc.string import memcpy, memset

PROBLEMS = {
    NO_MEMORY: "memory",
    BAD_POSITION: "position",
    BAD_SIZE: "size",
    BAD_CELL_SIZE: "cell size",
    MIXED_DIMENSIONS: "dimensions",
    CHANGED: "changed",
}


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def coordinate(space: pointer[Space], position: double) -> int32_t:
    """Far cells merge into one at each end, which costs time there and no correctness."""
    return cast(int32_t, max(-1e9, min(1e9, floor(position / space.cell_size))))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def slot_of(space: pointer[Space], at: pointer[int32_t]) -> pointer[int32_t]:
    """The slot that has this cell, or else the empty one where it belongs."""
    mixed: uint64_t = cast(uint64_t, at[1]) * 0x5BD1E995 + cast(uint64_t, at[2]) * 0x2545F491
    mixed = (mixed + cast(uint64_t, at[0])) * (cast(uint64_t, 0x5851F42D) << 32 | 0x4C957F2D)
    position: uint64_t = mixed >> 32
    while True:
        slot: pointer[int32_t] = space.slots + (position & (space.slot_count - 1))
        other: pointer[int32_t] = space.cells[slot[0]].at
        if slot[0] == 0 or (other[0] == at[0] and other[1] == at[1] and other[2] == at[2]):
            return slot
        position += 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def fit_cells(space: pointer[Space]) -> cython.bint:
    """Make room for one more cell."""
    if 4 * cast(int64_t, space.cell_count) < space.slot_count:
        return True
    slot_count: int64_t = max(64, 2 * space.slot_count)
    cells: p_void = (
        NULL if slot_count > INT32_MAX else realloc(space.cells, slot_count // 4 * sizeof(Cell))
    )
    if cells == NULL:
        return False
    space.cells = cast(pointer[Cell], cells)
    slots: p_void = calloc(slot_count, sizeof(int32_t))
    if slots == NULL:
        return False
    free(space.slots)
    space.slots = cast(pointer[int32_t], slots)
    space.slot_count = slot_count
    cell: int32_t
    for cell in range(1, space.cell_count):
        slot_of(space, space.cells[cell].at)[0] = cell
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def fit_entries(space: pointer[Space], cell: pointer[Cell]) -> cython.bint:
    """Make room for one more entry in this cell."""
    if cell.count < cell.capacity:
        return True
    room: int64_t = max(4, 2 * cast(int64_t, cell.capacity))
    if room > INT32_MAX:
        return False
    if space.used + room > space.capacity:
        capacity: int64_t = 2 * (space.used + room)
        points: p_void = realloc(space.points, capacity * sizeof(Point))
        if points == NULL:
            return False
        space.points = cast(pointer[Point], points)
        extents: p_void = realloc(space.extents, capacity * sizeof(Extent))
        if extents == NULL:
            return False
        space.extents = cast(pointer[Extent], extents)
        space.capacity = capacity
    memcpy(space.points + space.used, space.points + cell.start, cell.count * sizeof(Point))
    memcpy(space.extents + space.used, space.extents + cell.start, cell.count * sizeof(Extent))
    cell.start = space.used
    cell.capacity = cast(int32_t, room)
    space.used += room
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def check_shape(space: pointer[Space], dimensions: int64_t, shape: p_double) -> int64_t:
    """A shape is six numbers: a position, and then a half size or a radius for each axis."""
    axis: cython.int
    for axis in range(3):
        if not isfinite(shape[axis]):
            return BAD_POSITION
        if not shape[3 + axis] >= 0:
            return BAD_SIZE
    return NONE if space.dimensions == 0 or space.dimensions == dimensions else MIXED_DIMENSIONS


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def grid_clear(space: pointer[Space]) -> cython.void:
    if space.slots != NULL:
        memset(space.slots, 0, space.slot_count * sizeof(int32_t))
    space.dimensions = space.count = space.used = space.cell_count = 0
    space.reach[0] = space.reach[1] = space.reach[2] = 0
    space.version += 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def grid_add(
    space: pointer[Space], cell_size: double, entity: int64_t, dimensions: int64_t, shape: p_double
) -> int64_t:
    problem: int64_t = check_shape(space, dimensions, shape)
    if problem != NONE:
        return problem
    if space.count == 0 and not (isfinite(cell_size) and cell_size > 0):
        return BAD_CELL_SIZE
    space.version += 1
    if not fit_cells(space):
        return NO_MEMORY
    if space.cell_count == 0:
        space.cell_size = cell_size
        space.cell_count = 1
        memset(space.cells, 0, sizeof(Cell))
    cell: pointer[Cell] = space.cells
    at = cython.declare(int32_t[3])
    axis: cython.int
    if max(shape[3], shape[4], shape[5]) <= 2 * space.cell_size:
        for axis in range(3):
            at[axis] = coordinate(space, shape[axis])
            space.reach[axis] = max(space.reach[axis], shape[3 + axis])
        slot: pointer[int32_t] = slot_of(space, at)
        if slot[0] == 0:
            slot[0] = space.cell_count
            space.cell_count += 1
            memset(space.cells + slot[0], 0, sizeof(Cell))
            memcpy(space.cells[slot[0]].at, at, sizeof(at))
        cell = space.cells + slot[0]
    if not fit_entries(space, cell):
        return NO_MEMORY
    row: int64_t = cell.start + cell.count
    space.points[row].entity = entity
    memcpy(space.points[row].at, shape, 3 * sizeof(double))
    memcpy(space.extents[row].half, shape + 3, 3 * sizeof(double))
    cell.count += 1
    space.count += 1
    space.dimensions = dimensions
    return NONE


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def grid_search(
    search: pointer[Search],
    space: pointer[Space],
    is_box: int64_t,
    dimensions: int64_t,
    shape: p_double,
) -> int64_t:
    problem: int64_t = check_shape(space, dimensions, shape)
    if problem != NONE:
        return problem
    search.space = space
    search.version = space.version
    search.is_box = is_box != 0
    search.found = search.row = search.stop = search.next_cell = 0
    search.reads_all = True
    if space.count == 0:
        return NONE
    cells: double = 1
    axis: cython.int
    for axis in range(3):
        search.centre[axis] = shape[axis]
        search.half[axis] = shape[3 + axis]
        reach: double = shape[3 + axis] + (space.reach[axis] if is_box else 0)
        reach += (reach + fabs(shape[axis])) * 1e-15  # Rounding must not lose a cell at the edge.
        if axis == dimensions:
            reach = 0
        search.at[axis] = search.low[axis] = coordinate(space, shape[axis] - reach)
        search.high[axis] = coordinate(space, shape[axis] + reach)
        cells *= cast(double, search.high[axis]) - search.low[axis] + 1
    search.reads_all = cells > space.cell_count
    return NONE


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def next_cell(search: pointer[Search]) -> cython.bint:
    number: int32_t = 0
    if search.reads_all or search.next_cell == 0:
        if search.next_cell == search.space.cell_count:
            return False
        number = search.next_cell
        search.next_cell += 1
    else:
        while number == 0:
            if search.at[2] > search.high[2]:
                return False
            number = slot_of(search.space, search.at)[0]
            search.at[0] += 1
            if search.at[0] > search.high[0]:
                search.at[0] = search.low[0]
                search.at[1] += 1
                if search.at[1] > search.high[1]:
                    search.at[1] = search.low[1]
                    search.at[2] += 1
    search.row = search.space.cells[number].start
    search.stop = search.row + search.space.cells[number].count
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def grid_next(search: pointer[Search]) -> int64_t:
    """Fill `hits` with the next results. They are copies, so the grid may change under them."""
    space: pointer[Space] = search.space
    if search.version != space.version:
        return CHANGED
    found: int64_t = 0
    x: double = search.centre[0]
    y: double = search.centre[1]
    z: double = search.centre[2]
    limit: double = search.half[0] * search.half[0]
    row: int64_t
    while found < BATCH and (search.row < search.stop or next_cell(search)):
        stop: int64_t = min(search.stop, search.row + BATCH - found)
        # Each point is copied and then kept or not: a branch here would be mispredicted often.
        for row in range(search.row, stop):
            point: Point = space.points[row]
            dx: double = point.at[0] - x
            dy: double = point.at[1] - y
            dz: double = point.at[2] - z
            search.hits[found] = point
            if search.is_box:
                half: p_double = space.extents[row].half
                found += (
                    (fabs(dx) <= half[0] + search.half[0])
                    & (fabs(dy) <= half[1] + search.half[1])
                    & (fabs(dz) <= half[2] + search.half[2])
                )
            else:
                found += dx * dx + dy * dy + dz * dz <= limit
        search.row = stop
    search.found = found
    return NONE


@cython.final
@cython.cclass
class Cells:
    """Owns a Space. Methods return a key of PROBLEMS, or 0."""

    space: Space

    def __dealloc__(self):
        free(self.space.points)
        free(self.space.extents)
        free(self.space.cells)
        free(self.space.slots)

    @property
    def address(self) -> int:
        return cast(size_t, address(self.space))

    def clear(self) -> None:
        grid_clear(address(self.space))

    def add(self, cell_size: double, entity: int64_t, dimensions: int64_t, shape: tuple) -> int:
        numbers: double[6] = shape
        return grid_add(address(self.space), cell_size, entity, dimensions, numbers)

    def __reduce__(self) -> tuple:
        entries: list = []
        for cell in self.space.cells[: self.space.cell_count]:
            for row in range(cell.start, cell.start + cell.count):
                at: list = self.space.points[row].at
                half: list = self.space.extents[row].half
                shape = tuple(at + half)
                entries.append((self.space.points[row].entity, shape))
        size = self.space.cell_size if entries else 0.0
        return Cells, (), (size, self.space.dimensions, entries)

    def __setstate__(self, state: tuple) -> None:
        cell_size, dimensions, entries = state
        for entity, shape in entries:
            if self.add(cell_size, entity, dimensions, shape) == NO_MEMORY:
                raise MemoryError()


@cython.final
@cython.no_gc_clear
@cython.cclass
class Finder:
    """One search, from the interpreter."""

    problem = cython.declare(int64_t, visibility="readonly")
    cells: Cells
    search: Search

    def __cinit__(self, cells: Cells, is_box: int64_t, dimensions: int64_t, shape: tuple):
        numbers: double[6] = shape
        self.cells = cells
        self.problem = grid_search(
            address(self.search), address(cells.space), is_box, dimensions, numbers
        )

    def batch(self) -> list:
        """The next hits, as `(entity, x, y, z)`. There are none at the end, or after a problem."""
        self.problem = self.problem or grid_next(address(self.search))
        hits: pointer[Point] = self.search.hits
        found: int64_t = 0 if self.problem else self.search.found
        row: int64_t
        return [
            (hits[row].entity, hits[row].at[0], hits[row].at[1], hits[row].at[2])
            for row in range(found)
        ]


def layout() -> dict:
    """As in covey.ecs._core."""
    search = cython.declare(Search)
    start: size_t = cast(size_t, address(search))
    return {
        "Search": sizeof(Search),
        "Search.found": cast(size_t, address(search.found)) - start,
        "Search.hits": cast(size_t, search.hits) - start,
        "Point": sizeof(Point),
        "Point.entity": cast(size_t, address(search.hits[0].entity)) - cast(size_t, search.hits),
        "Point.at": cast(size_t, search.hits[0].at) - cast(size_t, search.hits),
    }


def symbols() -> dict:
    return {
        "grid_add": cast(size_t, grid_add),
        "grid_clear": cast(size_t, grid_clear),
        "grid_next": cast(size_t, grid_next),
        "grid_search": cast(size_t, grid_search),
    }
