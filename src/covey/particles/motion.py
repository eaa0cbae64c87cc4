"""How particles fly, and their random numbers."""

import math

import numpy as np

_64_BITS = 2**64 - 1
_SERIES = tuple(
    ((-1) ** n / math.factorial(2 * n), (-1) ** n / math.factorial(2 * n + 1))
    for n in range(7, -1, -1)
)


def flight(drag: float, seconds: float) -> tuple[np.float32, np.float32, np.float32]:
    """Return the factors `kept`, `gained` and `fallen` of a flight that takes so long.

    Velocity v and gravity g become the velocity `kept * v + gained * g`, and move a particle by
    `gained * v + fallen * g`. That is exact, so a path does not depend on the frame rate.
    """
    z = drag * seconds
    if z < 0.2:  # The terms of (exp(-z) - 1 + z) / z**2 would cancel.
        second = 1 / 2 - z * (1 / 6 - z * (1 / 24 - z * (1 / 120 - z * (1 / 720))))
        first = 1 - z * second
    else:
        first = -math.expm1(-z) / z
        second = (1 - first) / z
    kept, gained, fallen = 1 - z * first, seconds * first, seconds * seconds * second
    return np.float32(kept), np.float32(gained), np.float32(fallen)


def direction(angle: float) -> tuple[np.float32, np.float32]:
    """Return the cosine and the sine. For float32, their series are quicker than `math`."""
    half_turns = round(angle * (1 / math.pi))
    rest = angle - half_turns * math.pi
    square = rest * rest
    cos = sin = 0.0
    for cos_term, sin_term in _SERIES:
        cos, sin = cos * square + cos_term, sin * square + sin_term
    sign = 1 - 2 * (half_turns & 1)
    return np.float32(sign * cos), np.float32(sign * rest * sin)


def split_mix(key: int, number: int) -> int:
    """Return the output of SplitMix64 that has this number."""
    bits = key + number * 0x9E3779B97F4A7C15 & _64_BITS
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _64_BITS
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _64_BITS
    return bits ^ bits >> 31


def uniform(bits: int, which: int) -> np.float32:
    """Return one of the four numbers between -1 and 1 that 64 random bits hold."""
    return np.float32(2 * (bits >> 16 * which & 0xFFFF) - 0xFFFF) / 0x10000
