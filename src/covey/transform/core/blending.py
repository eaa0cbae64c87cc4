"""Noting poses on either side of a fixed step, and blending them. Each kernel goes through blocks
of rows, column by column, and passes over a block in which nothing has happened."""

import cython
from cython import NULL, cast, double, p_char, p_float, p_void, pointer, size_t
from cython.cimports.covey.ecs.core.layout import (
    BLOCK_ROWS,
    BLOCK_SHIFT,
    Call,
    Columns,
    Matches,
    Rows,
    Slot,
)
from cython.cimports.covey.transform.core.sweep import (
    AFTER,
    BEFORE,
    IS_BLENDED,
    IS_MOVING,
    OWN,
    SHOWN,
    Block,
    BlockFlags,
    BlockLeaf,
    BlockPart,
    BlockWork,
)
from cython.cimports.libc.math import acos, fabs, sin, sqrt
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.string import memchr, memcpy, memset

if not cython.compiled:
    from .poses import PARTS, copy_leaves, flags_in, floats, is_same, stamp

overstep_offset = cython.declare(size_t)
local_term = cython.declare(cython.int)
poses_term = cython.declare(cython.int)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def each_block(call: pointer[Call], work: BlockWork, follows_time: cython.bint) -> cython.int:
    matches: pointer[Matches] = cast(pointer[Matches], call.arguments[0])
    block = cython.declare(Block)
    block.call = call
    number: int64_t
    at: int64_t
    for number in range(matches.count):
        match: pointer[p_void] = matches.pointers + number * matches.stride
        total: int64_t = cast(pointer[Rows], match[0]).count
        block.local = cast(pointer[Columns], match[local_term])
        block.poses = cast(pointer[Columns], match[poses_term])
        for at in range((total + BLOCK_ROWS - 1) >> BLOCK_SHIFT):
            block.start = at << BLOCK_SHIFT
            block.count = min(BLOCK_ROWS, total - block.start)
            is_moving: p_char = flags_in(block.poses, IS_MOVING) + block.start
            if max(block.local.blocks[at], block.poses.blocks[at]) > call.ticks.last_run or (
                follows_time and memchr(is_moving, 1, block.count) != NULL
            ):
                work(cython.address(block))
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def note_before(block: pointer[Block]) -> cython.void:
    is_blended: p_char = flags_in(block.poses, IS_BLENDED)
    row: int64_t
    copy_leaves(block.poses, BEFORE, block.local, OWN, 10, block.start, block.count)
    if memchr(is_blended + block.start, 0, block.count) != NULL:
        for row in range(block.start, block.start + block.count):
            if not is_blended[row]:  # It shows its Transform, and goes on doing so for now.
                copy_leaves(block.poses, SHOWN, block.local, OWN, 10, row, 1)
                is_blended[row] = True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def note_after(block: pointer[Block]) -> cython.void:
    copy_leaves(block.poses, AFTER, block.local, OWN, 10, block.start, block.count)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def blend(block: pointer[Block]) -> cython.void:
    time: p_char = cast(pointer[Slot], block.call.arguments[1]).data
    fraction = cython.declare(double)
    memcpy(cython.address(fraction), time + overstep_offset, cython.sizeof(double))
    row: int64_t
    part: cython.int
    memset(flags_in(block.poses, IS_MOVING) + block.start, 0, block.count)
    memset(block.differs, 0, BLOCK_ROWS)
    for part in range(3):
        blend_part(block, PARTS[part], PARTS[part + 1], fraction)
    row = 0
    while row < block.count:
        end: int64_t = row
        while end < block.count and block.differs[end]:
            end += 1
        if end > row:
            stamp(block.poses, block.start + row, block.start + end, block.call.ticks.this_run)
        row = end + 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def blend_part(
    block: pointer[Block], first: cython.int, stop: cython.int, fraction: double
) -> cython.void:
    count: int64_t = block.count
    moves = cython.declare(BlockFlags)  # in the last step, and not since
    written = cython.declare(BlockFlags)
    wanted = cython.declare(BlockPart)
    is_blended: p_char = flags_in(block.poses, IS_BLENDED) + block.start
    is_moving: p_char = flags_in(block.poses, IS_MOVING) + block.start
    position: cython.int
    row: int64_t
    memset(moves, 0, count)
    memset(written, 0, count)
    for position in range(first, stop):
        after: p_float = floats(block.poses, AFTER + position) + block.start
        now: p_float = floats(block.local, OWN + position) + block.start
        flag_unequal(moves, floats(block.poses, BEFORE + position) + block.start, after, count)
        flag_unequal(written, now, after, count)
        memcpy(wanted[position - first], now, 4 * count)
    for row in range(count):
        moves[row] &= is_blended[row] & ~written[row]
        is_moving[row] |= moves[row]
    if stop - first == 4:
        for row in range(count):
            if moves[row]:
                turn_back(block.poses, block.start + row, wanted[0] + row, fraction)
    elif memchr(moves, 1, count) != NULL:
        for position in range(first, stop):
            before: p_float = floats(block.poses, BEFORE + position) + block.start
            move_back(before, wanted[position - first], moves, count, fraction)
    for position in range(first, stop):
        shown: p_float = floats(block.poses, SHOWN + position) + block.start
        if flag_unequal(block.differs, shown, wanted[position - first], count):
            memcpy(shown, wanted[position - first], 4 * count)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def flag_unequal(flags: p_char, a: p_float, b: p_float, count: int64_t) -> cython.bint:
    """Returns whether any row is."""
    row: int64_t
    if is_same(a, b, count):
        return False
    for row in range(count):
        flags[row] |= cast(cython.p_uint, a)[row] != cast(cython.p_uint, b)[row]
    return True


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def move_back(
    before: p_float, values: p_float, moves: p_char, count: int64_t, fraction: double
) -> cython.void:
    row: int64_t
    mixed = cython.declare(BlockLeaf)
    if is_same(before, values, count):
        return
    for row in range(count):  # With the choice in it, this loop would not become vector code.
        start: double = before[row]
        mixed[row] = cast(cython.float, start + (values[row] - start) * fraction)
    for row in range(count):
        blended: cython.float = mixed[row]
        now: cython.float = values[row]
        values[row] = blended if moves[row] else now


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def turn_back(
    poses: pointer[Columns], row: int64_t, rotation: p_float, fraction: double
) -> cython.void:
    """As Quat.slerp does it. The numbers of `rotation` are BLOCK_ROWS apart."""
    mixed = cython.declare(double[4])
    cosine: double = 0.0
    squares: double = 0.0
    mine: double = 1.0 - fraction
    theirs: double = fraction
    axis: cython.int
    for axis in range(4):
        mixed[axis] = floats(poses, BEFORE + 3 + axis)[row]
        cosine += mixed[axis] * rotation[axis * BLOCK_ROWS]
    if fabs(cosine) < 0.9995:
        angle: double = acos(fabs(cosine))
        mine, theirs = sin(mine * angle), sin(theirs * angle)
    if cosine < 0.0:
        theirs = -theirs
    for axis in range(4):
        mixed[axis] = mixed[axis] * mine + rotation[axis * BLOCK_ROWS] * theirs
        squares += mixed[axis] * mixed[axis]
    if squares > 0.0:
        for axis in range(4):
            rotation[axis * BLOCK_ROWS] = cast(cython.float, mixed[axis] / sqrt(squares))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def before_step(call: pointer[Call]) -> cython.int:
    return each_block(call, note_before, False)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def after_step(call: pointer[Call]) -> cython.int:
    return each_block(call, note_after, False)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def interpolate(call: pointer[Call]) -> cython.int:
    return each_block(call, blend, True)


def interpolation_kernels(offset: size_t, local: cython.int, poses: cython.int) -> tuple:
    """Take the offset of `overstep` in a Time and the two terms. Return the three addresses."""
    global overstep_offset, local_term, poses_term
    overstep_offset, local_term, poses_term = offset, local, poses
    return cast(size_t, before_step), cast(size_t, after_step), cast(size_t, interpolate)
