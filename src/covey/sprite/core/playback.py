"""Advancing animations. A sheet is known here by the times at which its frames end, as doubles."""

import cython
from cython import cast, double, p_char, p_double, p_void, pointer, size_t, sizeof
from cython.cimports.covey.ecs.core.layout import Columns, Matches, Rows, stamp_row
from cython.cimports.libc.math import fmod, isfinite, isnan
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t, uint64_t
from cython.cimports.libc.string import memset

# Six deltas of 1/60 must end a frame of 0.1 seconds, whichever way their sum rounds.
ALLOWANCE = cython.declare(double, 1e-9)

Timeline = cython.struct(
    image=int64_t,
    ends=p_double,
    count=int32_t,
    is_endless=cython.bint,  # It may loop.
    # A run that ends may go round the frames more than once.
    run_length=double,
    last_frame=int32_t,
)
# The columns of Animation, in its order.
Players = cython.struct(
    speed=p_double,
    looping=p_char,
    paused=p_char,
    time=p_double,
    done=p_char,
    image=pointer[int64_t],
    length=p_double,
    frame=pointer[int32_t],
)


@cython.final
@cython.cclass
class Playback:
    """Remembers the sheets that it has looked up, until any asset changes."""

    revision: int64_t
    timings: dict  # It owns the memory that `recent` points to.
    recent: Timeline[1024]  # by a hash of the image

    def advance(
        self,
        matches: size_t,
        tick: uint32_t,
        delta: double,
        revision: int64_t,
        look_up: object,
        finished: list,
    ) -> None:
        """Take the Matches of (Animation, Sprite), and add the entities that end to `finished`.

        `look_up` gives the ends of an image's frames, how many frames a run shows that ends, and
        whether it may loop; or None, if it is not a sheet that has loaded.
        """
        if self.timings is None or revision != self.revision:
            memset(self.recent, 0, sizeof(self.recent))
            self.revision, self.timings = revision, {0: None}
        tables: pointer[Matches] = cast(pointer[Matches], matches)
        number: int64_t
        for number in range(tables.count):
            match: pointer[p_void] = tables.pointers + number * tables.stride
            self.advance_table(match, tick, delta, look_up, finished)

    @cython.cfunc
    def remember(self, timeline: pointer[Timeline], image: int64_t, look_up: object) -> cython.int:
        if image not in self.timings:
            self.timings[image] = look_up(image)
        timeline.image, timeline.count = image, 0
        if self.timings[image] is None:
            return 0
        ends: bytes
        steps: int64_t
        ends, steps, timeline.is_endless = self.timings[image]
        timeline.ends = cast(p_double, cast(p_char, ends))
        timeline.count = len(ends) // sizeof(double)
        timeline.last_frame = (steps - 1) % timeline.count
        timeline.run_length = (steps - 1) // timeline.count * timeline.ends[timeline.count - 1]
        timeline.run_length += timeline.ends[timeline.last_frame]
        return 0

    @cython.cfunc
    def advance_table(
        self, match: pointer[p_void], tick: uint32_t, delta: double, look_up: object, finished: list
    ) -> cython.int:
        rows: pointer[Rows] = cast(pointer[Rows], match[0])
        animations: pointer[Columns] = cast(pointer[Columns], match[1])
        sprites: pointer[Columns] = cast(pointer[Columns], match[2])
        images: pointer[int64_t] = cast(pointer[int64_t], sprites.leaves[0])
        frames: pointer[int32_t] = cast(pointer[int32_t], sprites.leaves[1])
        players: Players = players_in(animations)
        row: int64_t
        for row in range(rows.count):
            image: int64_t = images[row]
            slot: uint64_t = cast(uint64_t, image) & 1023  # An id is a hash, or a count.
            timeline: pointer[Timeline] = self.recent + slot
            if timeline.image != image:
                self.remember(timeline, image, look_up)
            if players.image[row] != image:
                if players.image[row] != 0:  # A new one keeps the time that it was given.
                    players.time[row], players.done[row], players.length[row] = 0.0, False, -1.0
                    if frames[row] != 0:
                        frames[row] = 0
                        stamp_row(sprites, row, tick)
                players.image[row] = image
                stamp_row(animations, row, tick)
            if timeline.count == 0:
                continue
            loops: cython.bint = players.looping[row] and timeline.is_endless
            length: double = timeline.ends[timeline.count - 1] if loops else timeline.run_length
            is_new: cython.bint = players.length[row] != length
            time: double = players.time[row]
            was_done: cython.bint = players.done[row]
            pass_time(cython.address(players), row, length, loops, delta)
            frame: int32_t = frame_at(
                timeline, players.time[row], loops, players.speed[row] < 0.0, players.frame[row]
            )
            has_moved: cython.bint = is_new or players.time[row] != time
            if has_moved or frame != players.frame[row] or players.done[row] != was_done:
                # While it stands still, a frame that the game has set stays.
                players.frame[row] = frame
                stamp_row(animations, row, tick)
                if frames[row] != frame:
                    frames[row] = frame
                    stamp_row(sprites, row, tick)
                if players.done[row] and not was_done:
                    finished.append(rows.entities[row])
        return 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def players_in(animations: pointer[Columns]) -> Players:
    return Players(
        cast(p_double, animations.leaves[0]),
        animations.leaves[1],
        animations.leaves[2],
        cast(p_double, animations.leaves[3]),
        animations.leaves[4],
        cast(pointer[int64_t], animations.leaves[5]),
        cast(p_double, animations.leaves[6]),
        cast(pointer[int32_t], animations.leaves[7]),
    )


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def pass_time(
    players: pointer[Players], row: int64_t, length: double, loops: cython.bint, delta: double
) -> cython.void:
    speed: double = players.speed[row]
    time: double = players.time[row]
    step: double = speed * delta
    if players.paused[row] or isnan(step):
        step = 0.0
    if players.length[row] != length:
        if players.length[row] < 0.0:  # It starts now, so that its first frame shows in full.
            step = 0.0
            if speed < 0.0 and time == 0.0 and not players.done[row]:
                time = length
        elif players.done[row] and time > 0.0:  # A reload does not set a finished one going.
            time = length
        players.length[row] = length
    if ALLOWANCE < time + step < length - ALLOWANCE:
        players.time[row], players.done[row] = time + step, False
        return
    if not isfinite(time):
        time = 0.0
    if loops:
        if isfinite(time + step):  # A loop has no place at infinity, so it stands still.
            time += step
        players.time[row], players.done[row] = wrapped(time, length, speed < 0.0), False
        return
    time += step
    if step != 0.0:
        players.done[row] = time >= length - ALLOWANCE if step > 0.0 else time <= ALLOWANCE
        if players.done[row]:
            time = length if step > 0.0 else 0.0
    players.time[row] = min(max(time, 0.0), length)


@cython.cfunc
@cython.exceptval(check=False)
def wrapped(time: double, length: double, is_backward: cython.bint) -> double:
    """Where the two ends meet, the time is that of the end from which it plays."""
    if length <= ALLOWANCE:
        return 0.0
    time = fmod(time, length)
    if time < 0.0:
        time += length
    if is_backward:
        return length if time <= ALLOWANCE else time
    return 0.0 if time >= length - ALLOWANCE else time


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def frame_at(
    timeline: pointer[Timeline],
    time: double,
    loops: cython.bint,
    is_backward: cython.bint,
    guess: int32_t,
) -> int32_t:
    """Where two frames meet, it is the one that plays next."""
    ends: p_double = timeline.ends
    time += -ALLOWANCE if is_backward else ALLOWANCE
    low: int32_t = 0
    high: int32_t = timeline.count - 1
    if not loops:
        if time >= timeline.run_length:
            return timeline.last_frame
        if time >= ends[high] > 0.0:
            time = fmod(time, ends[high])
    if 0 <= guess <= high and time < ends[guess] and (guess == 0 or ends[guess - 1] <= time):
        return guess
    while low < high:
        middle: int32_t = (low + high) >> 1
        if time < ends[middle]:
            high = middle
        else:
            low = middle + 1
    return low
