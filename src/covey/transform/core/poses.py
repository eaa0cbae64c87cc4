"""Reading and writing columns of poses. A pose is 10 leaves in three parts: a translation, a
rotation and a scale. Poses are compared by their bits, so that a NaN equals itself."""

import cython
from cython import NULL, cast, p_char, p_float, pointer
from cython.cimports.covey.ecs.core.layout import BLOCK_SHIFT, Columns
from cython.cimports.covey.transform.core.sweep import AFTER, COLUMN_COUNT, IS_BLENDED, OWN, SHOWN
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.string import memchr, memcmp, memcpy

PARTS = cython.declare(cython.int[4], [0, 3, 7, 10])  # where each begins, and the last ends
LEAVES = cython.declare(cython.int[COLUMN_COUNT])
# Where a match of the first four queries of propagate_transforms has each component's Columns.
LOCAL = cython.declare(cython.int)
GLOBAL = cython.declare(cython.int)
POSES = cython.declare(cython.int)  # Interpolated, or NULL


def use_columns(leaves: list, local: cython.int, placed: cython.int, poses: cython.int) -> None:
    global LEAVES, LOCAL, GLOBAL, POSES
    LEAVES, LOCAL, GLOBAL, POSES = leaves, local, placed, poses


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def flags_in(poses: pointer[Columns], position: cython.int) -> p_char:
    return poses.leaves[LEAVES[position]]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def floats(columns: pointer[Columns], position: cython.int) -> p_float:
    return cast(p_float, columns.leaves[LEAVES[position]])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def stamp(target: pointer[Columns], start: int64_t, stop: int64_t, tick: uint32_t) -> cython.void:
    changed: pointer[uint32_t] = target.changed
    at: int64_t
    if changed != NULL:
        for at in range(start, stop):
            changed[at] = tick
        for at in range(start >> BLOCK_SHIFT, ((stop - 1) >> BLOCK_SHIFT) + 1):
            target.blocks[at] = max(target.blocks[at], tick)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def copy_leaves(
    target: pointer[Columns],
    first: cython.int,
    source: pointer[Columns],
    origin: cython.int,
    leaves: cython.int,
    start: int64_t,
    count: int64_t,
) -> cython.void:
    """So many `leaves` of the source, from `origin` on, go to the target from `first` on."""
    position: cython.int
    for position in range(leaves):
        memcpy(
            floats(target, first + position) + start,
            floats(source, origin + position) + start,
            4 * count,
        )


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_same(a: p_float, b: p_float, count: int64_t) -> cython.bint:
    return memcmp(a, b, 4 * count) == 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def is_all_blended(
    local: pointer[Columns], poses: pointer[Columns], start: int64_t, count: int64_t
) -> cython.bint:
    """Whether `take_blend` would take every part of every row."""
    position: cython.int
    for position in range(10):
        now: p_float = floats(local, OWN + position) + start
        if not is_same(now, floats(poses, AFTER + position) + start, count):
            return False
    return memchr(flags_in(poses, IS_BLENDED) + start, 0, count) == NULL


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def take_blend(poses: pointer[Columns], row: int64_t, own: p_float) -> cython.void:
    """Put the blend into a Transform's leaves, except where they were written since the step.

    That is asked again here, since a write may come after interpolate_transforms.
    """
    part: cython.int
    position: cython.int
    for part in range(3):
        is_kept: cython.bint = flags_in(poses, IS_BLENDED)[row]
        for position in range(PARTS[part], PARTS[part + 1]):
            is_kept &= is_same(own + position, floats(poses, AFTER + position) + row, 1)
        if is_kept:
            for position in range(PARTS[part], PARTS[part + 1]):
                own[position] = floats(poses, SHOWN + position)[row]
