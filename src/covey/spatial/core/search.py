"""Searching a grid. Interpreted and compiled systems both run this."""

import cython
from cython import address, cast, double, p_double, pointer
from cython.cimports.covey.spatial.core.layout import (
    BATCH,
    CELLS,
    CHANGED,
    DONE,
    FOUND,
    LARGE_BOXES,
    NO_MEMORY,
    NONE,
    PROBES,
    UNSORTED,
    Point,
    Search,
    Space,
)
from cython.cimports.libc.math import fabs
from cython.cimports.libc.stdint import int64_t, uint64_t

if not cython.compiled:
    from .space import check_shape, coordinate, settle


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
    if not settle(space):
        return NO_MEMORY
    search.space = space
    search.version = space.version
    if dimensions == 2 and search_at_once(search, space, is_box, shape):
        search.step = FOUND
        return NONE
    search.is_box = is_box != 0
    search.found = search.row = search.stop = 0
    search.step = LARGE_BOXES if space.sorted.count else UNSORTED
    axis: cython.int
    for axis in range(3):
        search.centre[axis] = shape[axis]
        search.half[axis] = shape[3 + axis]
        search.at[axis] = search.low[axis] = 0
        search.span[axis] = 1
        if space.sorted.count and axis < dimensions:
            reach: double = reach_of(space, is_box, shape, axis)
            search.low[axis] = coordinate(space, shape[axis] - reach)
            span: int64_t = coordinate(space, shape[axis] + reach) - search.low[axis] + 1
            search.span[axis] = min(span, space.cells[axis])
    return NONE


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def reach_of(space: pointer[Space], is_box: int64_t, shape: p_double, axis: cython.int) -> double:
    reach: double = shape[3 + axis] + (space.reach[axis] if is_box else 0)
    return reach + (reach + fabs(shape[axis])) * 1e-15  # Rounding must not lose a cell at the edge.


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_hit(space: pointer[Space], is_box: int64_t, shape: p_double, row: int64_t) -> uint64_t:
    dx: double = space.sorted.points[row].at[0] - shape[0]
    dy: double = space.sorted.points[row].at[1] - shape[1]
    if is_box:
        half: p_double = space.sorted.extents[row].half
        return (fabs(dx) <= half[0] + shape[3]) & (fabs(dy) <= half[1] + shape[4])
    return dx * dx + dy * dy <= shape[3] * shape[3]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def search_at_once(
    search: pointer[Search], space: pointer[Space], is_box: int64_t, shape: p_double
) -> cython.bint:
    """Do the whole of a usual search in 2D, with the hits and the order that `grid_next` gives.

    It declines if there are unsorted entries or large boxes, or the hits may not fit in a batch.
    """
    columns: int64_t = space.cells[0]
    lines: int64_t = space.cells[1]
    if space.sorted.count == 0 or space.starts[columns * lines] != space.added.count:
        return False
    reach: double = reach_of(space, is_box, shape, 0)
    left: int64_t = coordinate(space, shape[0] - reach)
    width: int64_t = coordinate(space, shape[0] + reach) - left + 1
    reach = reach_of(space, is_box, shape, 1)
    bottom: int64_t = coordinate(space, shape[1] - reach)
    top: int64_t = coordinate(space, shape[1] + reach)
    left &= columns - 1
    if left + width > columns or top - bottom >= lines:
        return False
    found: int64_t = 0
    line: int64_t
    row: int64_t
    for line in range(bottom, top + 1):
        first: int64_t = (line & (lines - 1)) * columns + left
        start: int64_t = space.starts[first]
        count: int64_t = space.starts[first + width] - start
        if found + count >= BATCH:
            return False
        # Most lines have a row or two, or none. A loop of that length would be mispredicted.
        marks: uint64_t = is_hit(space, is_box, shape, start)
        marks |= is_hit(space, is_box, shape, start + 1) << 1
        for row in range(PROBES, count):
            marks |= is_hit(space, is_box, shape, start + row) << row
        if marks & ((cast(uint64_t, 1) << count) - 1):
            for row in range(count):
                search.hits[found] = space.sorted.points[start + row]
                found += marks >> row & 1
    search.found = found
    return True


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def next_rows(search: pointer[Search]) -> cython.bint:
    space: pointer[Space] = search.space
    cells: pointer[int64_t] = space.cells
    first: int64_t
    count: int64_t = 1
    if search.step == CELLS:
        x: int64_t = (search.low[0] + search.at[0]) & (cells[0] - 1)
        y: int64_t = (search.low[1] + search.at[1]) & (cells[1] - 1)
        z: int64_t = (search.low[2] + search.at[2]) & (cells[2] - 1)
        first = (z * cells[1] + y) * cells[0] + x
        count = min(search.span[0] - search.at[0], cells[0] - x)
        search.at[0] += count
        if search.at[0] == search.span[0]:
            search.at[0] = 0
            search.at[1] += 1
            if search.at[1] == search.span[1]:
                search.at[1] = 0
                search.at[2] += 1
                if search.at[2] == search.span[2]:
                    search.step = UNSORTED
    elif search.step == LARGE_BOXES:
        search.entries, search.step = address(space.sorted), CELLS
        first = cells[0] * cells[1] * cells[2]
    elif search.step == UNSORTED:
        search.entries, search.step = address(space.added), DONE
        search.row, search.stop = space.sorted.count, space.added.count
        return True
    else:
        return False
    search.row, search.stop = space.starts[first], space.starts[first + count]
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def grid_next(search: pointer[Search]) -> int64_t:
    """Fill `hits` with the next results. They are copies, so the grid may change under them."""
    if search.version != search.space.version:
        return CHANGED
    if search.step == FOUND:
        search.step = DONE
        search.row = search.stop = 0
        return NONE
    found: int64_t = 0
    x: double = search.centre[0]
    y: double = search.centre[1]
    z: double = search.centre[2]
    limit: double = search.half[0] * search.half[0]
    is_box: cython.bint = search.is_box
    row: int64_t
    while found < BATCH and (search.row < search.stop or next_rows(search)):
        stop: int64_t = min(search.stop, search.row + BATCH - found)
        points: pointer[Point] = search.entries.points
        # Each point is copied and then kept or not: a branch here would be mispredicted often.
        for row in range(search.row, stop):
            dx: double = points[row].at[0] - x
            dy: double = points[row].at[1] - y
            dz: double = points[row].at[2] - z
            search.hits[found] = points[row]
            if is_box:
                half: p_double = search.entries.extents[row].half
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


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def grid_count(
    space: pointer[Space], dimensions: int64_t, shape: p_double, count: pointer[int64_t]
) -> int64_t:
    search = cython.declare(Search)
    problem: int64_t = grid_search(address(search), space, False, dimensions, shape)
    count[0] = 0
    while problem == NONE:
        problem = grid_next(address(search))
        if search.found == 0:
            break
        count[0] += search.found
    return problem


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def keep_nearest(
    points: pointer[Point], count: int64_t, shape: p_double, least: p_double, best: pointer[Point]
) -> cython.void:
    """`least` is the squared distance to beat. Of equals, the lowest id and position count."""
    row: int64_t
    for row in range(count):
        point: pointer[Point] = points + row
        dx: double = point.at[0] - shape[0]
        dy: double = point.at[1] - shape[1]
        dz: double = point.at[2] - shape[2]
        squared: double = dx * dx + dy * dy + dz * dz
        if squared < least[0] or (squared == least[0] and comes_first(point, best)):
            least[0], best[0] = squared, point[0]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def comes_first(point: pointer[Point], other: pointer[Point]) -> cython.bint:
    if other.entity == 0 or point.entity != other.entity:
        return other.entity == 0 or point.entity < other.entity
    axis: cython.int
    for axis in range(3):
        if point.at[axis] != other.at[axis]:
            return point.at[axis] < other.at[axis]
    return False


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def grid_nearest(
    space: pointer[Space], dimensions: int64_t, shape: p_double, best: pointer[Point]
) -> int64_t:
    """Search ever wider circles. The entity of `best` is 0 if nothing is within the radius."""
    problem: int64_t = check_shape(space, dimensions, shape)
    within: double = shape[3]
    if problem == NONE and not settle(space):  # As for any search, since that shows in later ones.
        return NO_MEMORY
    least: double = within * within
    radius: double = min(space.cell_size, within)
    search = cython.declare(Search)
    best.entity = 0
    while problem == NONE and best.entity == 0 and space.added.count:
        across: double = 2 * radius / space.cell_size
        if across * across * (across if dimensions == 3 else 1) > space.added.count:
            keep_nearest(space.added.points, space.added.count, shape, address(least), best)
            break  # That was quicker than visiting so many cells.
        shape[3] = shape[4] = radius
        shape[5] = radius if dimensions == 3 else 0
        problem = grid_search(address(search), space, False, dimensions, shape)
        while problem == NONE:
            problem = grid_next(address(search))
            if search.found == 0:
                break
            keep_nearest(search.hits, search.found, shape, address(least), best)
        if radius == within:
            break
        radius = min(2 * radius, within)
    return problem
