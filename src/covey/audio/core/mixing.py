"""The sum of all playbacks. State moves on frame by frame, so the size of blocks never shows."""

import cython
from cython import address, bint, cast, double, p_float, pointer, sizeof
from cython.cimports.covey.audio.core.layout import (
    LEFT,
    PAUSE,
    RAMPS,
    RIGHT,
    STOP,
    VOLUME,
    Desk,
    Frame,
    Playback,
    Ramp,
    single,
)
from cython.cimports.covey.ecs.core.threads import await_bell, ring_bell
from cython.cimports.libc.math import fabs
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.string import memset

if not cython.compiled:
    from .reading import take_frame


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def value_of(ramp: Ramp) -> double:
    return ramp.target - ramp.step * ramp.left


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_shut(ramp: Ramp) -> bint:
    return ramp.target == 0.0 and ramp.left == 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def interpolate(a: single, b: single, c: single, d: single, t: single) -> single:
    """The Catmull-Rom curve from b to c."""
    half: single = 0.5
    rise: single = c - b
    bend_before: single = half * (c - a) - rise
    bend_after: single = half * (d - b) - rise
    return b + t * (rise + (1 - t) * (bend_before - t * (bend_before + bend_after)))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_run(playback: pointer[Playback], output: p_float, frames: int64_t) -> cython.void:
    """Add frames at the gains that the ramps have now."""
    ramps: pointer[Ramp] = playback.ramps
    gain: double = value_of(ramps[VOLUME]) * value_of(ramps[PAUSE]) * value_of(ramps[STOP])
    left: single = gain * value_of(ramps[LEFT])
    right: single = gain * value_of(ramps[RIGHT])
    phase: double = playback.phase
    step: double = playback.step
    # As locals these stay in registers, since no store to the output can touch them.
    a: Frame = playback.window[0]
    b: Frame = playback.window[1]
    c: Frame = playback.window[2]
    d: Frame = playback.window[3]
    frame: int64_t
    for frame in range(frames):
        while phase >= 1.0:
            phase -= 1.0
            a, b, c = b, c, d
            d = take_frame(address(playback.source))
        if playback.source.overrun > 2:  # b is past the last frame.
            playback.is_finished = True
            return
        output[2 * frame] += left * interpolate(a.left, b.left, c.left, d.left, phase)
        output[2 * frame + 1] += right * interpolate(a.right, b.right, c.right, d.right, phase)
        phase += step
    playback.window[0], playback.window[1], playback.window[2], playback.window[3] = a, b, c, d
    playback.phase = phase
    playback.played += frames * step


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_playback(playback: pointer[Playback], output: p_float, frames: int64_t) -> cython.void:
    ramps: pointer[Ramp] = playback.ramps
    index: cython.int
    while frames and not playback.is_finished and not is_shut(ramps[PAUSE]):
        run: int64_t = frames
        for index in range(RAMPS):
            if ramps[index].left:
                ramps[index].left -= 1
                run = 1
        add_run(playback, output, run)
        output += 2 * run
        frames -= run
        if is_shut(ramps[STOP]):
            playback.is_finished = True
    if is_shut(ramps[PAUSE]) and ramps[STOP].target == 0.0:
        playback.is_finished = True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def limit(desk: pointer[Desk], output: p_float, frames: int64_t) -> cython.void:
    """Turn a loud sum down at once and up again slowly, which distorts less than clipping."""
    gain: double = desk.limit
    frame: int64_t
    for frame in range(frames):
        left: double = output[2 * frame]
        right: double = output[2 * frame + 1]
        if not fabs(left) + fabs(right) < 1e38:  # The sum overflowed.
            left = right = 0.0
        peak: double = max(fabs(left), fabs(right))
        gain = min(1.0, gain + desk.recovery)
        if peak * gain > 1.0:
            gain = 1.0 / peak
        output[2 * frame] = cast(single, left * gain)
        output[2 * frame + 1] = cast(single, right * gain)
    desk.limit = gain


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def mix(desk: pointer[Desk], output: p_float, frames: int64_t) -> cython.void:
    index: cython.int
    memset(output, 0, 2 * frames * sizeof(single))
    await_bell(desk.lock, -1, 0)
    for index in range(desk.count):
        add_playback(desk.playbacks[index], output, frames)
    limit(desk, output, frames)
    ring_bell(desk.lock)
