"""From the pool to the instances that one view draws."""

import math
import struct

import numpy as np
from numpy.typing import NDArray

from covey import compiled
from covey.particles.emitter import ParticleEmitter
from covey.particles.motion import split_mix, uniform
from covey.particles.pool import ParticlePool

INSTANCE_WORDS = 7
"""They are x, y, the size, the angle, the share of its life that a particle has lived, a chance
from 0 to 1 for picking a frame, and where its emitter's record begins. particles.wgsl reads them.
"""
Floats = NDArray[np.float32]
_BLOCK = 256  # rows
_STYLE = ("size", "size_variation", "angle", "angle_spread", "spin", "spin_spread", "align")


def style_of(emitter: ParticleEmitter, reach: float) -> bytes:
    """Return what packing needs of an emitter. `reach` times its size bounds a particle."""
    return struct.pack("8f", *(getattr(emitter, name) for name in _STYLE), reach)


class InstancePacker:
    """It collects emitters in the order in which they are drawn, and packs them in one call."""

    def __init__(self) -> None:
        self.array = np.empty((0, INSTANCE_WORDS), np.float32)
        self.numbers: dict[int, int] = {}
        """By the entity of each emitter that plays, what `add` takes."""
        self._entities = b""
        self.take(ParticlePool())
        self.begin()

    def take(self, pool: ParticlePool) -> None:
        """Use these particles until the next frame's come."""
        self._pool = pool.columns, pool.seeds, pool.spans, pool.clocks
        if (entities := pool.spans[:, 0].tobytes()) != self._entities:
            self._entities = entities
            self.numbers = {each: at for at, each in enumerate(pool.spans[:, 0].tolist())}

    def begin(self) -> None:
        self.slots: list[int] = []
        """Those that the emitters have in the sprite batch."""
        self._jobs: list[int] = []
        self._styles: list[bytes] = []

    def add(self, number: int, style: bytes, slot: int, record: int) -> None:
        self.slots.append(slot)
        self._jobs += number, record
        self._styles.append(style)

    def pack(self, placements: Floats, sight: tuple[float, ...]) -> list[int]:
        """Fill `array`. Return where each emitter's instances begin, and then where they end.

        `placements` has x, y, two axes and the parallax shift for each of `slots`. `sight` is three
        pairs of the view: its origin, reach and shift.
        """
        jobs = np.array(self._jobs, np.int64).reshape(-1, 2)
        styles = np.frombuffer(b"".join(self._styles), np.float32).reshape(-1, 8)
        rows = int(self._pool[2][jobs[:, 0], 2].sum())
        if rows > len(self.array):
            self.array = np.empty((rows * 3 // 2, INSTANCE_WORDS), np.float32)
        emitters, instances = np.concatenate([styles, placements], axis=1), self.array[:rows]
        view = tuple(map(float, sight))
        with np.errstate(all="ignore"):
            return _pack(*self._pool, jobs, emitters, view, instances, instances.view(np.uint32))


@compiled(lazy=True)
def _pack(
    columns: Floats,
    seeds: NDArray[np.uint32],
    spans: NDArray[np.int64],
    clocks: Floats,
    jobs: NDArray[np.int64],
    emitters: Floats,
    sight: tuple[float, ...],
    instances: Floats,
    words: NDArray[np.uint32],
) -> list[int]:
    """Write the particles that are alive and in sight. `words` is a view of `instances`."""
    origin_x, origin_y, reach_x, reach_y, view_shift_x, view_shift_y = sight
    starts, count = [0], 0
    block, is_drawn = np.zeros((6, _BLOCK), np.float32), np.zeros(_BLOCK, np.bool)
    for job, emitter in enumerate(emitters):
        number, record = jobs[job]
        start, rows, is_local = int(spans[number, 1]), int(spans[number, 2]), spans[number, 3]
        now = clocks[number]
        size, size_variation, angle, angle_spread, spin, spin_spread, align, reach = emitter[:8]
        at_x, at_y, a, b, c, d, shift_x, shift_y = emitter[8:]
        reach *= math.sqrt(a * a + b * b + c * c + d * d)
        middle_x, middle_y = origin_x - shift_x * view_shift_x, origin_y - shift_y * view_shift_y
        for first in range(start, start + rows, _BLOCK):
            last = min(first + _BLOCK, start + rows)
            xs, ys, velocities_x, velocities_y, births, deaths = columns[:, first:last]
            own_seeds = seeds[first:last]
            # This loop is vectorised, since it has no calls and keeps every row.
            for row in range(min(len(xs), len(own_seeds), _BLOCK)):
                x, y, born, dies = xs[row], ys[row], births[row], deaths[row]
                if is_local:
                    x, y = at_x + a * x + c * y, at_y + b * x + d * y
                bits, age = split_mix(int(own_seeds[row]), 1), now - born
                own_size = size + size * size_variation * uniform(bits, 0)
                spread = angle_spread * uniform(bits, 1) + spin_spread * uniform(bits, 2) * age
                block[0, row], block[1, row], block[2, row] = x, y, own_size
                block[3, row] = angle + spin * age + spread / 2
                block[4, row], block[5, row] = age / (dies - born), (uniform(bits, 3) + 1) / 2
                is_drawn[row] = (
                    (dies > now)
                    & (abs(x - middle_x) - own_size * reach < reach_x)
                    & (abs(y - middle_y) - own_size * reach < reach_y)
                )
            for row in range(len(xs) if align else 0):
                block[3, row] += math.atan2(velocities_y[row], velocities_x[row])
            for row in range(len(xs)):
                for word in range(6):
                    instances[count, word] = block[word, row]
                words[count, 6] = record
                count += bool(is_drawn[row])  # Otherwise the next one overwrites it.
        starts.append(count)
    return starts
