"""What all engines agree on. The peers import this too, so it needs nothing but NumPy.

Every engine has a class for each workload that it can do, made from a count of entities. Its
`frame()` is timed, its `prepare()` is not, and `result()` gives one row of numbers per field.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

DELTA = 1 / 64
"""A power of two, so that bullets fly exactly alike in 32 and in 64 bits."""
TABLES = 26
INVERSIONS = 9
KEPT_FROM = 9.75
"""Of the components that are added, the few from this value on stay, as proof of the work."""

LIFE = 50
"""A bullet's frames, so that 2% end in each."""
BULLETS_PER_SHIP = 200
RADIUS = 8.0
CELL_SIZE = 16.0


class Simulation:
    def prepare(self) -> None:
        """Called before each round of frames."""

    def frame(self) -> object:
        raise NotImplementedError

    def result(self) -> Any:
        raise NotImplementedError

    def close(self) -> None:
        """Called last."""


def values(count: int, fields: int = 4) -> NDArray[np.float32]:
    """Starting values, with a row per field and a column per entity."""
    return np.random.default_rng(seed=1).random((fields, count), np.float32) * 20 - 10


def matrices(count: int) -> NDArray[np.float32]:
    """Near the identity, so that rounding errors do not grow with inverting."""
    return values(count, 16) / 100 + np.eye(4, dtype=np.float32).reshape(16, 1)


def part(count: int, index: int, parts: int) -> slice:
    """The entities of one of several tables."""
    return slice(count * index // parts, count * (index + 1) // parts)


def invert(m: Any) -> Any:
    """The inverse of a 4 by 4 matrix, given as a tuple of 16 numbers or of 16 arrays."""
    a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p = m  # noqa: E741
    s0, s1, s2 = a * f - e * b, a * g - e * c, a * h - e * d
    s3, s4, s5 = b * g - f * c, b * h - f * d, c * h - g * d
    c0, c1, c2 = i * n - m * j, i * o - m * k, i * p - m * l
    c3, c4, c5 = j * o - n * k, j * p - n * l, k * p - o * l
    scale = 1 / (s0 * c5 - s1 * c4 + s2 * c3 + s3 * c2 - s4 * c1 + s5 * c0)
    return (
        (f * c5 - g * c4 + h * c3) * scale,
        (c * c4 - b * c5 - d * c3) * scale,
        (n * s5 - o * s4 + p * s3) * scale,
        (k * s4 - j * s5 - l * s3) * scale,
        (g * c2 - e * c5 - h * c1) * scale,
        (a * c5 - c * c2 + d * c1) * scale,
        (o * s2 - m * s5 - p * s1) * scale,
        (i * s5 - k * s2 + l * s1) * scale,
        (e * c4 - f * c2 + h * c0) * scale,
        (b * c2 - a * c4 - d * c0) * scale,
        (m * s4 - n * s2 + p * s0) * scale,
        (j * s2 - i * s4 - l * s0) * scale,
        (f * c1 - e * c3 - g * c0) * scale,
        (a * c3 - b * c1 + c * c0) * scale,
        (n * s1 - m * s3 - o * s0) * scale,
        (i * s3 - j * s1 + k * s0) * scale,
    )


def arena_side(bullets: int) -> int:
    """The arena grows with the bullets, so that they are as dense at every size."""
    return 8 * math.isqrt(bullets)


def aim(shot: Any, side: int) -> Any:
    """The position and the velocity of a shot, or of an array of shots, from its number."""
    first = shot * 1103515245 & 0xFFFFFFFF
    second = (first ^ first >> 15) * 739982445 & 0xFFFFFFFF
    third = (second ^ second >> 13) * 695872825 & 0xFFFFFFFF
    return second % side, (third >> 8) % side, (first >> 25) * 4 - 256, (second >> 25) * 4 - 256


def first_bullets(count: int) -> NDArray[np.float32]:
    """Position, velocity and frames left. The oldest come first, as after a while of play."""
    shots = np.arange(count)
    return np.array([*aim(shots, arena_side(count)), shots * LIFE // count + 1], np.float32)


def ships(bullets: int) -> NDArray[np.float32]:
    """Their positions, which are whole numbers."""
    shape = (2, max(1, bullets // BULLETS_PER_SHIP))
    return np.random.default_rng(seed=2).integers(0, arena_side(bullets), shape).astype(np.float32)


def in_order(rows: Any) -> NDArray[np.float64]:
    """A result as one array. Each engine orders entities in its own way, so rows are sorted."""
    return np.concatenate([np.sort(row) for row in rows], dtype=np.float64)
