"""Bounding boxes. The loops over a block's rows are written for the compiler to vectorise."""

import cython
from cython import cast, p_double, p_float, pointer
from cython.cimports.covey.ecs.core.layout import BLOCK_ROWS
from cython.cimports.covey.mesh.core.slots import Block, Lanes, Mark, Plane, Words
from cython.cimports.libc.math import fabs, fabsf
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.string import memcpy

FAR = cython.declare(cython.float, 1e18)  # Nothing beyond is drawn, so that squares stay finite.


@cython.cfunc
@cython.exceptval(check=False)
def place_boxes(block: pointer[Block], placement: p_float) -> cython.void:
    """From the meshes' own boxes to those in the world. `placement` is the block's columns."""
    low = cython.declare(Lanes)
    high = cython.declare(Lanes)
    marks = cython.declare(Words)
    row: int64_t
    axis: int64_t
    count: int64_t = block.count
    far: cython.float = FAR
    memcpy(marks, block.own_marks, 4 * count)
    for axis in range(3):
        at: p_float = placement + axis * BLOCK_ROWS
        for row in range(count):
            x: cython.float = at[3 * BLOCK_ROWS + row]
            y: cython.float = at[6 * BLOCK_ROWS + row]
            z: cython.float = at[9 * BLOCK_ROWS + row]
            middle: cython.float = at[row] + x * block.middles[0][row]
            middle += y * block.middles[1][row] + z * block.middles[2][row]
            half: cython.float = fabsf(x) * block.halves[0][row]
            half += fabsf(y) * block.halves[1][row] + fabsf(z) * block.halves[2][row]
            low[row], high[row] = middle - half, middle + half
            marks[row] &= -cast(uint32_t, fabsf(middle) + half < far)
        memcpy(block.boxes[axis], low, 4 * count)
        memcpy(block.boxes[axis + 3], high, 4 * count)
    memcpy(block.marks, marks, 4 * count)
    for row in range(count):
        marks[row] = block.buckets[row] >> 1 << 1 | is_mirrored(placement + row, BLOCK_ROWS)
    memcpy(block.buckets, marks, 4 * count)
    block.has_new_boxes = True


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_mirrored(leaves: p_float, step: int64_t) -> uint32_t:
    x: p_float = leaves + 3 * step
    y: p_float = leaves + 6 * step
    z: p_float = leaves + 9 * step
    volume: cython.float = x[0] * (y[step] * z[2 * step] - y[2 * step] * z[step])
    volume += x[step] * (y[2 * step] * z[0] - y[0] * z[2 * step])
    volume += x[2 * step] * (y[0] * z[step] - y[step] * z[0])
    return volume < 0


@cython.cfunc
@cython.exceptval(check=False)
def least(
    values: p_float, sign: cython.float, marks: pointer[uint32_t], wanted: uint32_t
) -> cython.float:
    """Of `sign` times a block's values, in the rows that have a wanted mark. FAR if none has."""
    lanes = cython.declare(Lanes)
    far: cython.float = FAR
    row: int64_t
    for row in range(BLOCK_ROWS):
        value: cython.float = sign * values[row]
        lanes[row] = value if marks[row] & wanted != 0 else far
    half: int64_t = BLOCK_ROWS // 2
    while half:  # A running minimum of floats would not be vectorised.
        upper: p_float = cast(p_float, lanes) + half
        for row in range(half):
            lanes[row] = min(lanes[row], upper[row])
        half //= 2
    return lanes[0]


@cython.cfunc
@cython.exceptval(check=False)
def clear_box(box: p_float) -> cython.void:
    box[0] = box[1] = box[2] = FAR
    box[3] = box[4] = box[5] = -FAR


@cython.cfunc
@cython.exceptval(check=False)
def enclose_rows(
    box: p_float, block: pointer[Block], marks: pointer[uint32_t], wanted: uint32_t
) -> cython.void:
    axis: int64_t
    for axis in range(3):
        box[axis] = min(box[axis], least(block.boxes[axis], 1, marks, wanted))
        box[axis + 3] = max(box[axis + 3], -least(block.boxes[axis + 3], -1, marks, wanted))


@cython.cfunc
@cython.exceptval(check=False)
def enclose(box: p_float, other: p_float) -> cython.void:
    axis: int64_t
    for axis in range(3):
        box[axis] = min(box[axis], other[axis])
        box[axis + 3] = max(box[axis + 3], other[axis + 3])


@cython.cfunc
@cython.exceptval(check=False)
def read_planes(planes: pointer[Plane], matrix: p_double) -> cython.void:
    """Those of a `clip_from_world`: -w <= x <= w, -w <= y <= w and 0 <= z <= w."""
    parts = cython.declare(cython.double[4])
    side: int64_t
    at: int64_t
    for side in range(6):
        for at in range(4):
            parts[at] = matrix[side // 2 * 4 + at] * (1 if side % 2 else -1)
            parts[at] += matrix[12 + at] if side < 5 else 0
        size: cython.double = max(fabs(parts[0]) + fabs(parts[1]) + fabs(parts[2]), 1e-30)
        for at in range(3):
            planes[side].normal[at] = parts[at] / size
        planes[side].offset = parts[3] / size


@cython.cfunc
@cython.exceptval(check=False)
def reach(box: p_float, plane: pointer[Plane], sign: cython.float) -> cython.float:
    """How far inside the innermost corner is; or, with a sign of -1, the outermost."""
    total: cython.float = plane.offset
    axis: int64_t
    for axis in range(3):
        total += plane.normal[axis] * box[axis + 3 * (sign * plane.normal[axis] > 0)]
    return total


@cython.cfunc
@cython.exceptval(check=False)
def is_outside(box: p_float, planes: pointer[Plane]) -> cython.bint:
    side: int64_t = 0
    while side < 6 and reach(box, planes + side, 1) >= 0:
        side += 1
    return side < 6 or box[0] > box[3]


@cython.cfunc
@cython.exceptval(check=False)
def cull(
    block: pointer[Block],
    planes: pointer[Plane],
    layers: uint32_t,
    needed: uint32_t,
    found: pointer[uint32_t],
) -> cython.void:
    """Give `found` the marks of the rows that are seen, and 0 for the others."""
    seen = cython.declare(Words)
    row: int64_t
    side: int64_t
    for row in range(BLOCK_ROWS):
        mark: uint32_t = block.marks[row]
        seen[row] = mark & -cast(uint32_t, (mark & layers != 0) & (mark & needed == needed))
    for side in range(6):
        if reach(block.box, planes + side, -1) >= 0:
            continue
        plane: Plane = planes[side]
        x: p_float = block.boxes[3 * (plane.normal[0] > 0)]
        y: p_float = block.boxes[3 * (plane.normal[1] > 0) + 1]
        z: p_float = block.boxes[3 * (plane.normal[2] > 0) + 2]
        for row in range(BLOCK_ROWS):
            depth: cython.float = x[row] * plane.normal[0] + y[row] * plane.normal[1]
            seen[row] &= -cast(uint32_t, depth + z[row] * plane.normal[2] + plane.offset >= 0)
    memcpy(found, seen, 4 * BLOCK_ROWS)


@cython.cfunc
@cython.exceptval(check=False)
def measure_gaps(
    block: pointer[Block], seen: pointer[uint32_t], origin: p_float, gaps: p_float
) -> cython.void:
    """Widen `gaps`: the squared distances to the nearest receiver, and to the furthest caster."""
    squares = cython.declare(Lanes)
    row: int64_t
    axis: int64_t
    zero: cython.float = 0
    for row in range(BLOCK_ROWS):
        squares[row] = 0
    for axis in range(3):
        here: cython.float = origin[axis]
        for row in range(BLOCK_ROWS):
            below: cython.float = block.boxes[axis][row] - here
            above: cython.float = here - block.boxes[axis + 3][row]
            gap: cython.float = below if below > above else above
            gap = gap if gap > zero else zero
            squares[row] += gap * gap
    gaps[0] = min(gaps[0], least(squares, 1, seen, Mark.RECEIVES))
    gaps[1] = max(gaps[1], -least(squares, -1, seen, Mark.CASTS))
