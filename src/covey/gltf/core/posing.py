"""Giving one node the pose of its player's cue."""

import cython
from cython import NULL, cast, double, p_double, p_float, p_uchar, p_void, pointer, sizeof
from cython.cimports.covey.ecs.core.layout import Columns, stamp_row
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.stdlib import calloc, free

if not cython.compiled:
    from .players import Cue
    from .tracks import ROTATION, WEIGHTS, Channel, Tracks, normalize, turn_towards

# Of AnimatedNode's leaves.
DRIVEN = cython.declare(cython.int, 2)
HELD = cython.declare(cython.int, 3)


@cython.cfunc
@cython.inline
def objects_of(columns: pointer[Columns]) -> object:
    """The type's first object column."""
    return cast(object, columns.part).objects[0]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def is_taken(
    driven: p_uchar, path: cython.int, has_channel: cython.bint, cue: pointer[Cue]
) -> cython.bint:
    """Whether to write it. What a clip leaves behind goes back to rest, and is then the game's."""
    bit: cython.uchar = 1 << path
    if has_channel:
        driven[0] |= bit
    elif not driven[0] & bit:
        return False
    elif cue.share >= 1.0:
        driven[0] &= ~bit
    return True


@cython.cfunc
@cython.exceptval(check=False)
def pose_transform(
    match: pointer[p_void],
    row: int64_t,
    member: int64_t,
    tracks: Tracks,
    cue: pointer[Cue],
    tick: uint32_t,
) -> cython.void:
    node: pointer[Columns] = cast(pointer[Columns], match[1])
    transform: pointer[Columns] = cast(pointer[Columns], match[2])
    driven: p_uchar = cast(p_uchar, node.leaves[DRIVEN]) + row
    new = cython.declare(double[4])
    old = cython.declare(double[4])
    path: cython.int
    at: cython.int
    if cue.holds:
        for at in range(10):
            cast(p_float, node.leaves[HELD + at])[row] = cast(p_float, transform.leaves[at])[row]
    for path in range(3):
        channel: pointer[Channel] = tracks.channel(member, cue.clip, path)
        if not is_taken(driven, path, channel != NULL, cue):
            continue
        first: cython.int = 3 * path + (path > ROTATION)
        width: cython.int = 3 + (path == ROTATION)
        if channel != NULL:
            tracks.sample(channel, cue.time, new)
        else:
            for at in range(width):
                new[at] = tracks.poses[member, first + at]
        if cue.share < 1.0:
            channel = tracks.channel(member, cue.old_clip, path)
            if channel != NULL:
                tracks.sample(channel, cue.old_time, old)
            else:
                for at in range(width):
                    old[at] = cast(p_float, node.leaves[HELD + first + at])[row]
            if path == ROTATION:
                turn_towards(new, old, 1.0 - cue.share)
                normalize(new)
            else:
                for at in range(3):
                    new[at] = old[at] + cue.share * (new[at] - old[at])
        for at in range(width):
            cast(p_float, transform.leaves[first + at])[row] = cast(cython.float, new[at])
        stamp_row(transform, row, tick)


@cython.cfunc
def pose_weights(
    match: pointer[p_void],
    row: int64_t,
    member: int64_t,
    tracks: Tracks,
    cue: pointer[Cue],
    tick: uint32_t,
) -> cython.int:
    node: pointer[Columns] = cast(pointer[Columns], match[1])
    morphed: pointer[Columns] = cast(pointer[Columns], match[3])
    held: pointer[Columns] = cast(pointer[Columns], match[4])
    if cue.holds:
        objects_of(held)[row] = objects_of(morphed)[row]
        stamp_row(held, row, tick)
    channel: pointer[Channel] = tracks.channel(member, cue.clip, WEIGHTS)
    if not is_taken(cast(p_uchar, node.leaves[DRIVEN]) + row, WEIGHTS, channel != NULL, cue):
        return 0
    new: tuple = (
        tracks.weights[member] if channel == NULL else weights_at(tracks, channel, cue.time)
    )
    if cue.share < 1.0:
        channel = tracks.channel(member, cue.old_clip, WEIGHTS)
        old = (
            objects_of(held)[row] if channel == NULL else weights_at(tracks, channel, cue.old_time)
        )
        pairs = zip((*old, *[0.0] * len(new)), new, strict=False)
        new = tuple([start + cue.share * (end - start) for start, end in pairs])
    objects_of(morphed)[row] = new
    stamp_row(morphed, row, tick)
    return 0


@cython.cfunc
def weights_at(tracks: Tracks, channel: pointer[Channel], time: double) -> tuple:
    values: p_double = cast(p_double, calloc(channel.width, sizeof(double)))
    at: int64_t
    if values == NULL:
        raise MemoryError
    try:
        tracks.sample(channel, time, values)
        return tuple([values[at] for at in range(channel.width)])
    finally:
        free(values)
