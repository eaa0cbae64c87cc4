"""The animations of one file, and their values at any time."""

import cython
from cython import NULL, address, cast, double, p_double, p_float, pointer
from cython.cimports.libc.math import acos, fabs, sin, sqrt
from cython.cimports.libc.stdint import int64_t

# The paths that a channel can move, and the interpolations, as reader/animations.py counts them.
ROTATION = cython.declare(cython.int, 1)
WEIGHTS = cython.declare(cython.int, 3)
STEP = cython.declare(cython.int, 0)
CUBIC = cython.declare(cython.int, 2)

# `key` is 4 * clip + path. `times` and `values` are places in `Tracks.numbers`. For each time a
# cubic channel has the incoming slope, the value and the outgoing slope, each of `width` numbers.
Channel = cython.struct(
    key=int64_t, times=int64_t, values=int64_t, count=int64_t, width=int64_t, interpolation=int64_t
)


@cython.final
@cython.cclass
class Tracks:
    """Member m has the rows from `starts[m]` to `starts[m + 1]` of `channels`, sorted by key.

    `poses` has the leaves of each member's Transform at rest, and `weights` its morph weights.
    """

    names = cython.declare(tuple, visibility="readonly")
    clips: dict
    durations: double[::1]
    numbers: cython.float[::1]
    channels: int64_t[:, ::1]
    starts: int64_t[::1]
    poses: cython.float[:, ::1]
    weights: list

    def __cinit__(self, names, durations, numbers, channels, starts, poses, weights):
        self.names, self.durations, self.numbers = names, durations, numbers
        self.channels, self.starts, self.poses, self.weights = channels, starts, poses, weights
        self.clips = {key: clip for clip, name in enumerate(names) for key in (clip, name)}

    @cython.ccall
    def find(self, animation: object) -> cython.int:
        """The clip of this name or index, or -1."""
        return self.clips.get(animation, -1)

    @cython.ccall
    @cython.exceptval(check=False)
    def duration(self, clip: cython.int) -> double:
        return self.durations[clip] if 0 <= clip < self.durations.shape[0] else 0.0

    @cython.cfunc
    @cython.exceptval(check=False)
    def channel(self, member: int64_t, clip: int64_t, path: cython.int) -> pointer[Channel]:
        """NULL if the clip does not move that."""
        key: int64_t = 4 * clip + path
        low: int64_t = self.starts[member]
        high: int64_t = self.starts[member + 1]
        while low < high:
            middle: int64_t = (low + high) >> 1
            if self.channels[middle, 0] == key:
                return cast(pointer[Channel], address(self.channels[middle, 0]))
            if self.channels[middle, 0] < key:
                low = middle + 1
            else:
                high = middle
        return NULL

    @cython.cfunc
    @cython.exceptval(check=False)
    def sample(self, channel: pointer[Channel], time: double, result: p_double) -> cython.void:
        times: p_float = address(self.numbers[channel.times])
        width: int64_t = channel.width
        stride: int64_t = 3 * width if channel.interpolation == CUBIC else width
        key: int64_t = key_at(times, channel.count, time)
        first: p_float = (
            address(self.numbers[channel.values]) + key * stride + (stride - width) // 2
        )
        second: p_float = first + stride
        is_rotation: cython.bint = channel.key & 3 == ROTATION
        other = cython.declare(double[4])
        at: int64_t
        for at in range(width):
            result[at] = first[at]
        if channel.interpolation != STEP and key + 1 < channel.count and time > times[key]:
            span: double = cast(double, times[key + 1]) - times[key]
            t: double = (time - times[key]) / span
            if channel.interpolation == CUBIC:
                for at in range(width):
                    slopes: double = (1 - t) * first[width + at] - t * second[at - width]
                    result[at] += t * t * (3 - 2 * t) * (second[at] - result[at])
                    result[at] += span * t * (1 - t) * slopes
            elif is_rotation:
                for at in range(4):
                    other[at] = second[at]
                turn_towards(result, other, t)
            else:
                for at in range(width):
                    result[at] += t * (second[at] - result[at])
        if is_rotation:
            normalize(result)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def key_at(times: p_float, count: int64_t, time: double) -> int64_t:
    """The last whose time has come, or the first. A time counts as the float that a file has."""
    rounded: cython.float = cast(cython.float, time)
    key: int64_t = 0
    while count > 1:
        half: int64_t = count >> 1
        key += half if times[key + half] <= rounded else 0
        count -= half
    return key


@cython.cfunc
@cython.exceptval(check=False)
def turn_towards(start: p_double, end: p_double, t: double) -> cython.void:
    """Slerp, the short way round. The result is in `start`, and still needs normalising."""
    cosine: double = start[0] * end[0] + start[1] * end[1] + start[2] * end[2] + start[3] * end[3]
    stays: double = 1 - t
    at: cython.int
    if fabs(cosine) < 0.99999:
        angle: double = acos(fabs(cosine))
        stays, t = sin(stays * angle), sin(t * angle)
    if cosine < 0.0:
        t = -t
    for at in range(4):
        start[at] = stays * start[at] + t * end[at]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def normalize(q: p_double) -> cython.void:
    length: double = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
    if length > 0.0:
        scale: double = 1.0 / length
        q[0], q[1], q[2], q[3] = q[0] * scale, q[1] * scale, q[2] * scale, q[3] * scale
    else:
        q[0], q[1], q[2], q[3] = 0.0, 0.0, 0.0, 1.0
