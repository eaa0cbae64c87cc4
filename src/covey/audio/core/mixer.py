"""The mixer as Python sees it, and as a sound device calls it."""

import cython
import numpy as np
from cython import address, cast, double, p_char, p_float, p_void, pointer, size_t, sizeof
from cython.cimports.covey.audio.core.layout import Desk, Playback
from cython.cimports.covey.ecs.core.threads import atomic_add, atomic_load, await_bell, ring_bell
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.stdlib import calloc, free

if not cython.compiled:
    from .channel import Lock, MixerChannel
    from .mixing import mix

LIMITER_RELEASE = cython.declare(double, 0.25)  # seconds
user_data_offset = cython.declare(size_t, 0)


@cython.final
@cython.no_gc_clear
@cython.cclass
class Mixer:
    """Sums up to `capacity` channels. One thread changes it, while any other calls `mix`."""

    desk: Desk
    lock: Lock
    channels: list  # in the order of desk.playbacks
    rate: double
    capacity: cython.int

    def __cinit__(self, rate: double, capacity: cython.int):
        self.lock = Lock()
        self.channels = []
        self.rate = rate
        self.capacity = capacity
        self.desk.lock = self.lock.bell
        self.desk.limit = 1.0
        self.desk.recovery = 1.0 / (LIMITER_RELEASE * rate)
        self.desk.playbacks = cast(pointer[pointer[Playback]], calloc(capacity, sizeof(p_void)))
        if self.desk.playbacks == cython.NULL:
            raise MemoryError

    def __dealloc__(self):
        free(self.desk.playbacks)

    def __len__(self):
        return len(self.channels)

    @property
    def seconds_fed(self):
        return atomic_load(address(self.desk.fed)) / self.rate

    def channel(self, source, rate, width):
        return MixerChannel(self.lock, self.rate, rate, width, source)

    def update(self, starting):
        channel: MixerChannel
        # is_finished is read without the lock. It only ever turns true, and can be seen later.
        kept: list = [channel for channel in self.channels if not channel.playback.is_finished]
        if not starting and len(kept) == len(self.channels):
            return
        kept += starting
        if len(kept) > self.capacity:
            spare = [channel for channel in kept if channel.is_spare]
            cut = set(spare[: len(kept) - self.capacity])
            kept = [channel for channel in kept if channel not in cut][: self.capacity]
        for channel in kept:
            channel.has_started = True
        index: cython.int
        await_bell(self.desk.lock, -1, 0)
        self.desk.count = cast(cython.int, len(kept))
        for index in range(self.desk.count):
            self.desk.playbacks[index] = address(cast(MixerChannel, kept[index]).playback)
        ring_bell(self.desk.lock)
        self.channels = kept  # Only now may those that left be freed.

    def mix(self, frames: int64_t):
        samples = self.render(frames)
        atomic_add(address(self.desk.fed), frames)
        return samples

    def skip(self, seconds: double):
        frames: int64_t = cast(int64_t, seconds * self.rate + 0.5)
        if self.channels:
            self.render(frames)
        return frames / self.rate

    @cython.cfunc
    def render(self, frames: int64_t) -> object:
        samples = np.empty((frames, 2), np.float32)
        output: p_float = cast(p_float, cast(size_t, samples.ctypes.data))
        with cython.nogil:
            mix(address(self.desk), output, frames)
        return samples

    def device_callback(self, offset: size_t):
        global user_data_offset
        user_data_offset = offset
        return cast(size_t, feed_device), cast(size_t, address(self.desk))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def feed_device(device: p_char, output: p_float, _: p_void, frames: cython.uint) -> cython.void:
    desk: pointer[Desk] = cast(pointer[pointer[Desk]], device + user_data_offset)[0]
    mix(desk, output, frames)
    atomic_add(address(desk.fed), frames)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def do_nothing() -> cython.void:
    pass


def silent_handler():
    return cast(size_t, do_nothing)
