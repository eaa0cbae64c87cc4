"""Filling a grid, and sorting it by cell. Interpreted and compiled systems both run this."""

import cython
from cython import NULL, address, cast, double, p_double, p_void, pointer, sizeof
from cython.cimports.covey.ecs.core.threads import atomic_exchange, atomic_load, yield_thread
from cython.cimports.covey.spatial.core.layout import (
    BAD_CELL_SIZE,
    BAD_POSITION,
    BAD_SIZE,
    MIXED_DIMENSIONS,
    NO_MEMORY,
    NONE,
    PROBES,
    Entries,
    Extent,
    Point,
    Space,
)
from cython.cimports.libc.math import isfinite
from cython.cimports.libc.stdint import INT32_MAX, int32_t, int64_t
from cython.cimports.libc.stdlib import realloc
from cython.cimports.libc.string import memcpy, memset

if not cython.compiled:
    from .sieve import fill_sieve


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def coordinate(space: pointer[Space], position: double) -> int64_t:
    """It never falls as the position rises. Far cells merge, which only costs time there."""
    return cast(int64_t, max(0.0, min(2e9, position / space.cell_size + 1e9)))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def check_shape(space: pointer[Space], dimensions: int64_t, shape: p_double) -> int64_t:
    """A shape is six numbers: a position, and then a half size or a radius for each axis."""
    if not (isfinite(shape[0]) and isfinite(shape[1]) and isfinite(shape[2])):
        return BAD_POSITION
    if not (shape[3] >= 0 and shape[4] >= 0 and shape[5] >= 0):
        return BAD_SIZE
    return NONE if space.dimensions == 0 or space.dimensions == dimensions else MIXED_DIMENSIONS


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def grid_clear(space: pointer[Space]) -> cython.void:
    space.dimensions = space.added.count = space.sorted.count = 0
    space.version += 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def fit_entries(entries: pointer[Entries], count: int64_t) -> cython.bint:
    if count <= entries.capacity:
        return True
    points: p_void = (
        NULL if count > INT32_MAX else realloc(entries.points, 2 * count * sizeof(Point))
    )
    if points == NULL:
        return False
    entries.points = cast(pointer[Point], points)
    extents: p_void = realloc(entries.extents, 2 * count * sizeof(Extent))
    if extents == NULL:
        return False
    entries.extents = cast(pointer[Extent], extents)
    entries.capacity = 2 * count
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def grid_add(
    space: pointer[Space], cell_size: double, entity: int64_t, dimensions: int64_t, shape: p_double
) -> int64_t:
    problem: int64_t = check_shape(space, dimensions, shape)
    row: int64_t = space.added.count
    if problem != NONE:
        return problem
    if row == 0:
        if not (isfinite(cell_size) and cell_size > 0):
            return BAD_CELL_SIZE
        space.cell_size = cell_size
    space.version += 1
    if not fit_entries(address(space.added), row + 1):
        return NO_MEMORY
    space.added.points[row].entity = entity
    memcpy(space.added.points[row].at, shape, 3 * sizeof(double))
    memcpy(space.added.extents[row].half, shape + 3, 3 * sizeof(double))
    space.added.count += 1
    space.dimensions = dimensions
    return NONE


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_large(space: pointer[Space], row: int64_t) -> cython.bint:
    half: p_double = space.added.extents[row].half
    return max(half[0], half[1], half[2]) > 2 * space.cell_size


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def cell_of(space: pointer[Space], row: int64_t) -> int64_t:
    if is_large(space, row):
        return space.cells[0] * space.cells[1] * space.cells[2]
    at: p_double = space.added.points[row].at
    cell: int64_t = 0
    axis: int64_t
    for axis in range(space.dimensions - 1, -1, -1):
        cell = cell * space.cells[axis] + (coordinate(space, at[axis]) & (space.cells[axis] - 1))
    return cell


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def choose_cells(space: pointer[Space], count: int64_t) -> cython.void:
    """Enough cells to cover the entries without wrapping, but at most four to an entry."""
    axis: cython.int
    row: int64_t
    low = cython.declare(double[3])
    high = cython.declare(double[3])
    for axis in range(3):
        low[axis] = high[axis] = space.added.points[0].at[axis]
        space.reach[axis] = 0
    for row in range(count):
        if not is_large(space, row):
            for axis in range(3):
                low[axis] = min(low[axis], space.added.points[row].at[axis])
                high[axis] = max(high[axis], space.added.points[row].at[axis])
                space.reach[axis] = max(space.reach[axis], space.added.extents[row].half[axis])
    for axis in range(3):
        space.cells[axis] = 1
        while space.cells[axis] <= coordinate(space, high[axis]) - coordinate(space, low[axis]):
            space.cells[axis] *= 2
    while cast(double, space.cells[0]) * space.cells[1] * space.cells[2] > 4 * count:
        axis = 1 if space.cells[1] >= space.cells[0] else 0
        space.cells[2 if space.cells[2] >= space.cells[axis] else axis] //= 2


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def sort_first(space: pointer[Space], count: int64_t) -> cython.bint:
    """A counting sort, which keeps the order of adding within a cell."""
    space.sorted.count = 0
    choose_cells(space, count)
    size: int64_t = space.cells[0] * space.cells[1] * space.cells[2] + 3
    if size > space.starts_capacity:
        starts: p_void = realloc(space.starts, size * sizeof(int32_t))
        if starts == NULL:
            return False
        space.starts, space.starts_capacity = cast(pointer[int32_t], starts), size
    if not fit_entries(address(space.sorted), count + PROBES):
        return False
    memset(space.sorted.points + count, 0, PROBES * sizeof(Point))
    memset(space.sorted.extents + count, 0, PROBES * sizeof(Extent))
    memset(space.starts, 0, size * sizeof(int32_t))
    row: int64_t
    for row in range(count):
        space.starts[cell_of(space, row) + 2] += 1
    for row in range(2, size):
        space.starts[row] += space.starts[row - 1]
    for row in range(count):
        place: pointer[int32_t] = space.starts + cell_of(space, row) + 1
        space.sorted.points[place[0]] = space.added.points[row]
        space.sorted.extents[place[0]] = space.added.extents[row]
        place[0] += 1
    space.sorted.count = count
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def count_to_sort(space: pointer[Space]) -> int64_t:
    """All entries, unless so few are new that adding and searching by turns would suffer."""
    new: int64_t = space.added.count - space.sorted.count
    return space.sorted.count if new * new <= 256 + 8 * space.sorted.count else space.added.count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def settle(space: pointer[Space]) -> cython.bint:
    """Get ready for a search."""
    if atomic_load(address(space.settled)) == space.version:
        return True
    while atomic_exchange(address(space.lock), 1):
        yield_thread()
    count: int64_t = count_to_sort(space)
    is_fine: cython.bint = count == space.sorted.count or sort_first(space, count)
    if is_fine and space.settled != space.version:  # Another reader may have come first.
        fill_sieve(space)
        atomic_exchange(address(space.settled), space.version)
    atomic_exchange(address(space.lock), 0)
    return is_fine
