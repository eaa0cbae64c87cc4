"""The animations of one file, and their values at any time."""

import bisect
import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from covey.gltf.members import Member
from covey.plugin import did_you_mean

# What a channel moves, and how it interpolates, as reader/animations.py counts them.
TRANSLATION, ROTATION, SCALE, WEIGHTS = range(4)
_STEP, _LINEAR, _CUBIC = range(3)
# The columns of `AnimationClips.channels`.
_KEY, _TIMES, _VALUES, _COUNT, _WIDTH, _INTERPOLATION = range(6)

Parts: TypeAlias = tuple[float, float, float, float]
"""The parts of a rotation, or those of a translation or a scale followed by 0."""


class AnimationClips:
    """The clips of a file, as channels that each move one property of one member.

    Member m has the rows of `channels` from `starts[m]` to `starts[m + 1]`, sorted by their key,
    which is 4 * clip + path. A channel's times and values are places in `numbers`. For each time, a
    cubic channel has the incoming slope, the value and the outgoing slope.
    """

    def __init__(
        self,
        names: list[str],
        durations: list[float],
        numbers: NDArray[np.float32],
        channels: NDArray[np.int64],
        starts: NDArray[np.int64],
        members: list[Member],
    ) -> None:
        self.names, self.durations = names, durations
        self.numbers, self.channels, self.starts = numbers, channels, starts
        self.by_name = {name: clip for clip, name in enumerate(names)}
        poses = [(*m.pose.translation, 0, *m.pose.rotation, *m.pose.scale, 0) for m in members]
        self.rest_poses = np.array(poses, np.float32).reshape(-1, 3, 4)
        self.rest_weights = np.array([each for m in members for each in m.weights], np.float64)
        self.weight_starts = np.cumsum([0, *(len(m.weights) for m in members)], dtype=np.int64)

    def number_of(self, animation: str | int | None) -> int:
        """Return the number of the clip that has this name or index, or -1."""
        if isinstance(animation, str):
            return self.by_name.get(animation, -1)
        return int(animation) if animation in range(len(self.names)) else -1  # type: ignore[arg-type]

    def lacks(self, animation: object) -> str:
        """Return the end of a message about an animation that does not exist."""
        listing = ", ".join(map(repr, self.names[:10])) + (", and more" if self.names[10:] else "")
        advice = did_you_mean(animation, self.names) if isinstance(animation, str) else ""
        return f"has no animation {animation!r}.{advice} It has {listing or 'none'}."

    def duration(self, clip: int) -> float:
        """Return the length of a clip in seconds, or 0 if there is no such clip."""
        return self.durations[clip] if 0 <= clip < len(self.durations) else 0.0

    def channels_of(self, member: int, clip: int) -> tuple[int, int, int, int]:
        """Return for each path the row of the channel with which the clip moves it, or -1."""
        low, end = int(self.starts[member]), int(self.starts[member + 1])
        high = end
        while low < high:
            middle = (low + high) >> 1
            if int(self.channels[middle, _KEY]) < 4 * clip:
                low = middle + 1
            else:
                high = middle
        translation = rotation = scale = weights = -1
        while low < end and (path := int(self.channels[low, _KEY]) - 4 * clip) <= WEIGHTS:
            translation = low if path == TRANSLATION else translation
            rotation = low if path == ROTATION else rotation
            scale = low if path == SCALE else scale
            weights = low if path == WEIGHTS else weights
            low += 1
        return translation, rotation, scale, weights

    def rest_parts(self, member: int, path: int) -> Parts:
        """Return the translation, rotation or scale that a member has in the file."""
        rest = self.rest_poses[member, path]
        return float(rest[0]), float(rest[1]), float(rest[2]), float(rest[3])

    def sample_parts(self, channel: int, time: float, is_rotation: bool) -> Parts:
        """Return the translation, rotation or scale that a channel has at this time."""
        at, width, span, share = self._segment(channel, time)
        result = self._parts(at, is_rotation)
        if span > 0.0 and self.channels[channel, _INTERPOLATION] == _LINEAR:
            end = self._parts(at + width, is_rotation)
            result = slerp(result, end, share) if is_rotation else lerp(result, end, share)
        elif span > 0.0:
            cubic = [self._cubic(at + each, width, span, share) for each in range(width)]
            result = cubic[0], cubic[1], cubic[2], cubic[3] if is_rotation else 0.0
        return normalized(result) if is_rotation else result

    def weights_at_rest(self, member: int) -> list[float]:
        """Return the morph weights that a member has in the file."""
        places = range(self.weight_starts[member], self.weight_starts[member + 1])
        return [float(self.rest_weights[each]) for each in places]

    def sample_weights(self, channel: int, time: float) -> list[float]:
        """Return the morph weights that a channel has at this time."""
        at, width, span, share = self._segment(channel, time)
        weights = []
        for each in range(at, at + width):
            weight = float(self.numbers[each])
            if span > 0.0 and self.channels[channel, _INTERPOLATION] == _LINEAR:
                weight += share * (float(self.numbers[each + width]) - weight)
            elif span > 0.0:
                weight = self._cubic(each, width, span, share)
            weights.append(weight)
        return weights

    def _segment(self, channel: int, time: float) -> tuple[int, int, float, float]:
        """Return the place and width of the last value whose time has come, or of the first.

        They are followed by the seconds from it to the next value, and the share of those that has
        passed. Both are 0 where the value holds.
        """
        numbers, row = self.numbers, self.channels[channel]
        first, count, width = int(row[_TIMES]), int(row[_COUNT]), int(row[_WIDTH])
        # A time counts as the 32-bit float that a file has.
        key = self._key_at(first, first + count - 1, float(np.float32(time)))
        number = 3 * (key - first) + 1 if row[_INTERPOLATION] == _CUBIC else key - first
        at, start = int(row[_VALUES]) + number * width, float(numbers[key])
        if row[_INTERPOLATION] == _STEP or key + 1 == first + count or time <= start:
            return at, width, 0.0, 0.0
        span = float(numbers[key + 1]) - start
        return at, width, span, (time - start) / span if span > 0.0 else 0.0

    def _key_at(self, first: int, last: int, time: float) -> int:
        """Return the place of the last of these times that has come, or of the first."""
        numbers = self.numbers
        start, end = float(numbers[first]), float(numbers[last])
        if not start <= time < end:
            return last if time >= end else first
        guess = first + int((time - start) / (end - start) * (last - first))  # Most are even.
        if guess < last and float(numbers[guess]) <= time < float(numbers[guess + 1]):
            return guess
        return bisect.bisect_right(numbers, time, first, last) - 1

    def _parts(self, at: int, is_rotation: bool) -> Parts:
        numbers = self.numbers
        w = float(numbers[at + 3]) if is_rotation else 0.0
        return float(numbers[at]), float(numbers[at + 1]), float(numbers[at + 2]), w

    def _cubic(self, at: int, width: int, span: float, t: float) -> float:
        numbers = self.numbers
        start, end = float(numbers[at]), float(numbers[at + 3 * width])
        slopes = (1 - t) * float(numbers[at + width]) - t * float(numbers[at + 2 * width])
        return start + t * t * (3 - 2 * t) * (end - start) + span * t * (1 - t) * slopes


def lerp(a: Parts, b: Parts, t: float) -> Parts:
    """Return the translation or scale that lies this share of the way from `a` to `b`."""
    return a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1]), a[2] + t * (b[2] - a[2]), 0.0


def slerp(a: Parts, b: Parts, t: float) -> Parts:
    """Return a rotation on the short way from `a` to `b`, which still needs normalising."""
    cosine = a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
    s = 1 - t
    if abs(cosine) < 0.99999:
        angle = math.acos(abs(cosine))
        s, t = math.sin(s * angle), math.sin(t * angle)
    if cosine < 0.0:
        t = -t
    return s * a[0] + t * b[0], s * a[1] + t * b[1], s * a[2] + t * b[2], s * a[3] + t * b[3]


def normalized(rotation: Parts) -> Parts:
    """Return the rotation with a length of 1. One that has no length becomes the identity."""
    x, y, z, w = rotation
    length = math.sqrt(x * x + y * y + z * z + w * w)
    if not length > 0.0:
        return 0.0, 0.0, 0.0, 1.0
    scale = 1.0 / length
    return x * scale, y * scale, z * scale, w * scale
