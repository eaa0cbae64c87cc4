"""Advancing one AnimationPlayer."""

import cython
from cython import cast, double, p_char, p_double, p_void, pointer
from cython.cimports.covey.ecs.core.layout import Columns
from cython.cimports.libc.math import fmod, isfinite
from cython.cimports.libc.stdint import int32_t, int64_t

if not cython.compiled:
    from .tracks import Tracks

# Sixty deltas of 1/60 must end a second, whichever way their sum rounds. A duration is a 32-bit
# float, so the allowance is a share of it.
ALLOWANCE = cython.declare(double, 1e-7)

# Where one row of AnimationPlayer has its native fields, and one of Playhead.
Player = cython.struct(
    speed=p_double,
    looping=p_char,
    paused=p_char,
    fade=p_double,
    time=p_double,
    done=p_char,
    restarts=p_char,
    next_fade=p_double,
)
Layer = cython.struct(clip=pointer[int32_t], time=p_double, speed=p_double, looping=p_char)
Head = cython.struct(has_started=p_char, new=Layer, old=Layer, fade=p_double, fade_left=p_double)

# What a player's nodes are to show. `tracks` is NULL if they stay as they are. `share` is that of
# the new clip, and `holds` tells the nodes to note their pose first.
Cue = cython.struct(
    tracks=p_void,
    clip=int32_t,
    time=double,
    old_clip=int32_t,
    old_time=double,
    share=double,
    holds=cython.bint,
)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def real(columns: pointer[Columns], leaf: cython.int, row: int64_t) -> p_double:
    return cast(p_double, columns.leaves[leaf]) + row


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def player_at(columns: pointer[Columns], row: int64_t) -> Player:
    return Player(
        real(columns, 0, row),
        columns.leaves[1] + row,
        columns.leaves[2] + row,
        real(columns, 3, row),
        real(columns, 4, row),
        columns.leaves[5] + row,
        columns.leaves[6] + row,
        real(columns, 7, row),
    )


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def layer_at(columns: pointer[Columns], first: cython.int, row: int64_t) -> Layer:
    return Layer(
        cast(pointer[int32_t], columns.leaves[first]) + row,
        real(columns, first + 1, row),
        real(columns, first + 2, row),
        columns.leaves[first + 3] + row,
    )


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def head_at(columns: pointer[Columns], row: int64_t) -> Head:
    return Head(
        columns.leaves[0] + row,
        layer_at(columns, 1, row),
        layer_at(columns, 5, row),
        real(columns, 9, row),
        real(columns, 10, row),
    )


@cython.cfunc
@cython.exceptval(check=False)
def advance(
    player: Player, head: Head, tracks: Tracks, clip: int32_t, delta: double, cue: pointer[Cue]
) -> cython.bint:
    """Returns whether anything has changed. The cue then lacks only its tracks."""
    length: double = tracks.duration(clip)
    speed: double = player.speed[0]
    was_done: cython.bint = player.done[0]
    is_new: cython.bint = not head.has_started[0] or player.restarts[0] or clip != head.new.clip[0]
    if player.paused[0]:
        delta = 0.0
    if is_new:
        begin(player, head, length)
    # A clip's first frame shows its very beginning.
    step: double = 0.0 if is_new or not isfinite(speed * delta) else speed * delta
    time: double = moved(player.time[0], step, length, player.looping[0])
    if player.looping[0] or clip < 0:
        player.done[0] = False
    elif step != 0.0:
        player.done[0] = time == (length if step > 0.0 else 0.0)
    is_fading: cython.bint = head.fade_left[0] > 0.0 and delta > 0.0
    if is_fading:
        fade_on(head, tracks, delta)
    has_changed: cython.bint = (
        is_new
        or is_fading
        or time != head.new.time[0]
        or time != player.time[0]
        or was_done != player.done[0]
    )
    player.time[0] = head.new.time[0] = cue.time = time
    head.new.clip[0] = cue.clip = clip
    head.new.speed[0], head.new.looping[0] = speed, player.looping[0]
    cue.old_clip, cue.old_time = head.old.clip[0], head.old.time[0]
    cue.share = 1.0 - head.fade_left[0] / head.fade[0] if head.fade_left[0] > 0.0 else 1.0
    cue.holds = is_new and head.fade_left[0] > 0.0
    return has_changed


@cython.cfunc
@cython.exceptval(check=False)
def begin(player: Player, head: Head, length: double) -> cython.void:
    if head.has_started[0]:
        fade: double = player.next_fade[0] if player.next_fade[0] >= 0.0 else player.fade[0]
        # An interrupted fade is no single clip, so the next one starts from the pose as it is.
        head.old.clip[0] = -1 if head.fade_left[0] > 0.0 else head.new.clip[0]
        head.old.time[0], head.old.speed[0] = head.new.time[0], head.new.speed[0]
        head.old.looping[0] = head.new.looping[0]
        head.fade[0] = head.fade_left[0] = fade if isfinite(fade) and fade > 0.0 else 0.0
        if not player.restarts[0] and player.time[0] == head.new.time[0]:
            player.time[0] = 0.0  # The game has assigned `animation`, and no time with it.
        player.done[0] = False
    if player.speed[0] < 0.0 and player.time[0] == 0.0 and not player.done[0]:
        player.time[0] = length
    head.has_started[0], player.restarts[0], player.next_fade[0] = True, False, -1.0


@cython.cfunc
@cython.exceptval(check=False)
def fade_on(head: Head, tracks: Tracks, delta: double) -> cython.void:
    step: double = head.old.speed[0] * delta
    if isfinite(step):
        length: double = tracks.duration(head.old.clip[0])
        head.old.time[0] = moved(head.old.time[0], step, length, head.old.looping[0])
    head.fade_left[0] -= delta
    if head.fade_left[0] <= ALLOWANCE * head.fade[0]:
        head.fade_left[0] = 0.0


@cython.cfunc
@cython.exceptval(check=False)
def moved(time: double, step: double, length: double, is_looping: cython.bint) -> double:
    """A loop that stands still can show both of its ends."""
    time += step
    if length <= 0.0 or not isfinite(time):
        return length if time > 0.0 and not is_looping else 0.0
    if is_looping and not 0.0 <= time <= length:
        time = fmod(time, length)
        time += length if time < 0.0 else 0.0
    if step > 0.0 and time >= length * (1.0 - ALLOWANCE):
        return 0.0 if is_looping else length
    if step < 0.0 and time <= length * ALLOWANCE:
        return length if is_looping else 0.0
    return min(max(time, 0.0), length)
