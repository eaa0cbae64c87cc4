"""Computing one GlobalTransform. A matrix is 12 numbers: the translation, and then the axes."""

import cython
from cython import NULL, cast, double, p_double, p_float, p_void, pointer, sizeof
from cython.cimports.covey.ecs.core.layout import Columns, Walk
from cython.cimports.covey.transform.core.sweep import (
    LANES,
    MATRIX,
    OWN,
    SHOWN,
    MatrixLanes,
    Sweep,
    TransformLanes,
)
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t
from cython.cimports.libc.string import memcmp, memcpy

if not cython.compiled:
    from .poses import GLOBAL, LOCAL, POSES, copy_leaves, floats, is_all_blended, stamp, take_blend
    from .trees import match_of

# Of the parameters of propagate_transforms.
MOVED = cython.declare(cython.int, 2)
FIRST_REMOVED = cython.declare(cython.int, 5)
PARAMETER_COUNT = cython.declare(cython.int, 9)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_covered(parameter: cython.int, walk: pointer[Walk]) -> cython.bint:
    """Whether a later query has every row of this run, which need not be computed twice."""
    poses: pointer[Columns] = cast(pointer[Columns], walk.match[POSES])
    row: int64_t = walk.start
    if parameter == MOVED and poses != NULL:
        while row < walk.stop and poses.changed[row] > walk.since:
            row += 1
    return row == walk.stop


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def leaf(columns: pointer[Columns], position: cython.int, row: int64_t) -> double:
    return floats(columns, MATRIX + position)[row]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def axes_of(own: p_float, matrix: p_double, step: cython.int) -> cython.void:
    """From the 10 leaves of a Transform. In both arrays, the numbers are `step` apart."""
    x: double = own[3 * step]
    y: double = own[4 * step]
    z: double = own[5 * step]
    w: double = own[6 * step]
    width: double = own[7 * step]
    height: double = own[8 * step]
    depth: double = own[9 * step]
    matrix[3 * step] = (1.0 - 2.0 * (y * y + z * z)) * width
    matrix[4 * step] = 2.0 * (x * y + w * z) * width
    matrix[5 * step] = 2.0 * (x * z - w * y) * width
    matrix[6 * step] = 2.0 * (x * y - w * z) * height
    matrix[7 * step] = (1.0 - 2.0 * (x * x + z * z)) * height
    matrix[8 * step] = 2.0 * (y * z + w * x) * height
    matrix[9 * step] = 2.0 * (x * z + w * y) * depth
    matrix[10 * step] = 2.0 * (y * z - w * x) * depth
    matrix[11 * step] = (1.0 - 2.0 * (x * x + y * y)) * depth


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def read_local(match: pointer[p_void], row: int64_t, matrix: p_double) -> cython.void:
    own = cython.declare(cython.float[10])
    position: cython.int
    for position in range(10):
        own[position] = floats(cast(pointer[Columns], match[LOCAL]), OWN + position)[row]
    if match[POSES] != NULL:
        take_blend(cast(pointer[Columns], match[POSES]), row, own)
    matrix[0], matrix[1], matrix[2] = own[0], own[1], own[2]
    axes_of(own, matrix, 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def write_global(
    target: pointer[Columns], row: int64_t, matrix: p_double, tick: uint32_t
) -> cython.void:
    position: cython.int
    for position in range(12):
        floats(target, MATRIX + position)[row] = cast(cython.float, matrix[position])
    stamp(target, row, row + 1, tick)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def place_root(match: pointer[p_void], row: int64_t, tick: uint32_t) -> cython.void:
    matrix = cython.declare(double[12])
    read_local(match, row, matrix)
    write_global(cast(pointer[Columns], match[GLOBAL]), row, matrix, tick)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def place_roots(
    match: pointer[p_void], start: int64_t, stop: int64_t, tick: uint32_t
) -> cython.void:
    local: pointer[Columns] = cast(pointer[Columns], match[LOCAL])
    target: pointer[Columns] = cast(pointer[Columns], match[GLOBAL])
    poses: pointer[Columns] = cast(pointer[Columns], match[POSES])
    count: int64_t = (stop - start) // LANES * LANES
    position: cython.int
    if count > 0 and (poses == NULL or is_all_blended(local, poses, start, count)):
        source: pointer[Columns] = local if poses == NULL else poses
        first: cython.int = OWN if poses == NULL else SHOWN
        copy_leaves(target, MATRIX, source, first, 3, start, count)
        if has_one_shape(source, first, start, count):
            place_root(match, start, tick)
            for position in range(3, 12):
                fill(floats(target, MATRIX + position) + start, count)
        else:
            compute_axes(source, first, target, start, count)
        stamp(target, start, start + count, tick)
        start += count
    while start < stop:
        place_root(match, start, tick)
        start += 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def has_one_shape(
    source: pointer[Columns], first: cython.int, start: int64_t, count: int64_t
) -> cython.bint:
    """Whether the rows are all turned and scaled alike, as a crowd of sprites often is."""
    position: cython.int
    for position in range(3, 10):
        column: p_float = floats(source, first + position) + start
        if memcmp(column, column + 1, (count - 1) * sizeof(cython.float)) != 0:
            return False
    return True


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def fill(column: p_float, count: int64_t) -> cython.void:
    """With its first value. Memory that is only read need not be written back."""
    value: cython.float = column[0]
    row: int64_t
    if memcmp(column, column + 1, (count - 1) * sizeof(cython.float)) != 0:
        for row in range(count):
            column[row] = value


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def compute_axes(
    source: pointer[Columns],
    first: cython.int,
    target: pointer[Columns],
    start: int64_t,
    count: int64_t,
) -> cython.void:
    """Loops of a fixed length over local arrays are what a C compiler turns into vector code."""
    own = cython.declare(TransformLanes)
    matrices = cython.declare(MatrixLanes)
    position: cython.int
    lane: cython.int
    stop: int64_t = start + count
    while start < stop:
        for position in range(3, 10):
            column: p_float = floats(source, first + position) + start
            memcpy(own + position * LANES, column, LANES * sizeof(cython.float))
        for lane in range(LANES):
            axes_of(own + lane, matrices + lane, LANES)
        for position in range(3, 12):
            column = floats(target, MATRIX + position) + start
            for lane in range(LANES):
                column[lane] = cast(cython.float, matrices[position * LANES + lane])
        start += LANES


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def place(sweep: pointer[Sweep], node: int32_t, basis: int32_t) -> int32_t:
    """Place an entity, given the basis of its parent. Returns its own basis.

    It starts from the rounded matrix that the basis has stored, so the result is the same whether
    or not that was computed in this run.
    """
    match: pointer[p_void] = match_of(sweep, node)
    row: int64_t = sweep.index.locations[node].row
    if match == NULL:
        return basis
    if basis == 0:
        place_root(match, row, sweep.tick)
        return node
    above: pointer[Columns] = cast(pointer[Columns], match_of(sweep, basis)[GLOBAL])
    above_row: int64_t = sweep.index.locations[basis].row
    own = cython.declare(double[12])
    matrix = cython.declare(double[12])
    axis: cython.int
    read_local(match, row, own)
    for axis in range(3):
        x: double = leaf(above, 3 + axis, above_row)
        y: double = leaf(above, 6 + axis, above_row)
        z: double = leaf(above, 9 + axis, above_row)
        matrix[axis] = x * own[0] + y * own[1] + z * own[2] + leaf(above, axis, above_row)
        matrix[3 + axis] = x * own[3] + y * own[4] + z * own[5]
        matrix[6 + axis] = x * own[6] + y * own[7] + z * own[8]
        matrix[9 + axis] = x * own[9] + y * own[10] + z * own[11]
    write_global(cast(pointer[Columns], match[GLOBAL]), row, matrix, sweep.tick)
    return node
