"""One sound in the mixer, as Python sees it."""

import cython
import numpy as np
from cython import address, bint, cast, double, p_float, p_void, pointer, size_t
from cython.cimports.covey.audio.core.layout import (
    LEFT,
    PAUSE,
    RAMPS,
    RIGHT,
    STOP,
    VOLUME,
    Playback,
    Ramp,
    Read,
    Seek,
)
from cython.cimports.covey.ecs.core.threads import await_bell, free_bell, new_bell, ring_bell
from cython.cimports.libc.math import M_PI, sin, sqrt
from cython.cimports.libc.stdint import int64_t

if not cython.compiled:
    from .mixing import value_of
    from .reading import PIECE

SHORTEST_RAMP = cython.declare(double, 0.01)  # seconds; a faster change is heard as a click


@cython.final
@cython.cclass
class Lock:
    """What a mixer shares with its channels. No Python code runs while it is held."""

    bell: p_void

    def __cinit__(self):
        self.bell = new_bell()
        if self.bell == cython.NULL:
            raise MemoryError

    def __dealloc__(self):
        if self.bell != cython.NULL:
            free_bell(self.bell)


@cython.final
@cython.cclass
class MixerChannel:
    """Made by a Mixer. Until that starts it, changes other than fades take effect at once."""

    playback: Playback
    lock: Lock
    owners: tuple  # of the memory that `playback` points into
    source_rate: double
    output_rate: double
    has_started = cython.declare(bint, visibility="readonly")
    is_spare = cython.declare(bint, visibility="public")

    def __init__(
        self, lock: Lock, output_rate: double, source_rate: double, width: cython.int, source
    ):
        if width not in (1, 2):
            raise ValueError(f"A channel is mono or stereo, but its source has {width} channels.")
        self.lock = lock
        self.source_rate = source_rate
        self.output_rate = output_rate
        if isinstance(source, np.ndarray):
            samples = np.ascontiguousarray(source, np.float32)
            self.playback.source.count = samples.size // width
        else:
            if source.gains is not None:
                width = len(source.gains)
                self.playback.source.gains = cast(p_float, cast(size_t, source.gains.ctypes.data))
            samples = np.zeros((PIECE, width), np.float32)
            decoder, read, seek = source.addresses()
            self.playback.source.decoder = cast(p_void, cast(size_t, decoder))
            self.playback.source.read = cast(Read, cast(size_t, read))
            self.playback.source.seek = cast(Seek, cast(size_t, seek))
        self.owners = (source, samples)
        self.playback.source.samples = cast(p_float, cast(size_t, samples.ctypes.data))
        self.playback.source.width = width
        self.playback.phase = 3.0  # That brings the first frame to its place in the window.
        self.playback.step = source_rate / output_rate
        index: cython.int
        for index in range(RAMPS):
            self.playback.ramps[index].target = 1.0

    @property
    def seconds_played(self):
        await_bell(self.lock.bell, -1, 0)
        played: double = self.playback.played
        is_finished: bint = self.playback.is_finished
        ring_bell(self.lock.bell)
        return None if is_finished else played / self.source_rate

    def adjust(self, gain: double, pan: double, pitch: double, looping: bint, paused: bint):
        # Both are sines, so that the far side is exactly silent.
        left: double = sqrt(2.0) * sin((1.0 - pan) * M_PI / 4.0) if pan else 1.0
        right: double = sqrt(2.0) * sin((1.0 + pan) * M_PI / 4.0) if pan else 1.0
        await_bell(self.lock.bell, -1, 0)
        self.playback.step = pitch * self.source_rate / self.output_rate
        self.playback.source.is_looping = looping
        self.aim(LEFT, gain * left, 0.0)
        self.aim(RIGHT, gain * right, 0.0)
        self.aim(PAUSE, 0.0 if paused else 1.0, 0.0)
        ring_bell(self.lock.bell)

    def fade(self, volume: double, seconds: double):
        await_bell(self.lock.bell, -1, 0)
        self.aim(VOLUME, volume, seconds)
        ring_bell(self.lock.bell)

    def stop(self, seconds: double):
        await_bell(self.lock.bell, -1, 0)
        self.aim(STOP, 0.0, seconds)
        ring_bell(self.lock.bell)

    @cython.cfunc
    @cython.exceptval(check=False)
    def aim(self, index: cython.int, target: double, seconds: double) -> cython.void:
        ramp: pointer[Ramp] = address(self.playback.ramps[index])
        now: double = value_of(ramp[0])
        frames: int64_t = 0
        if self.has_started or seconds > 0.0:
            frames = cast(int64_t, max(seconds, SHORTEST_RAMP) * self.output_rate + 0.5)
        if target == now:
            frames = 0
        elif target == ramp.target and seconds == 0.0 and ramp.left <= frames:
            return  # It is nearly there, and starting again would only delay it.
        ramp.target = target
        ramp.left = frames
        ramp.step = (target - now) / frames if frames else 0.0
