"""From swarms to the instances that one view draws."""

import cython
import numpy as np
from cython import cast, p_char, pointer, size_t, sizeof
from cython.cimports.covey.particles.core.particles import Column, Place, Speck, Stroke
from cython.cimports.libc.math import atan2f, fabsf, sqrtf
from cython.cimports.libc.stdint import int64_t, uint32_t, uint64_t

if not cython.compiled:
    from .motion import mixed, swing
    from .swarm import Swarm


@cython.final
@cython.cclass
class Brush:
    stroke: Stroke

    def __cinit__(self, stroke: Stroke):
        self.stroke = stroke


@cython.final
@cython.cclass
class Sketch:
    """Its `array` begins with `count` Specks."""

    array = cython.declare(object, visibility="readonly")
    count = cython.declare(int64_t, visibility="readonly")
    specks: pointer[Speck]
    capacity: int64_t
    sight: cython.float[6]

    def __cinit__(self):
        self.array = np.empty(0, np.uint8)

    def begin(self, sight: tuple) -> None:
        """Take three pairs of the view: its origin, reach and shift."""
        self.sight, self.count = sight, 0

    def add(self, swarm: Swarm, brush: Brush, placed: list, record: uint32_t) -> None:
        """Append the particles that are alive and in sight. `placed` is where the emitter is."""
        self.fit(self.count + swarm.rows)
        own: cython.float[8] = placed
        at: Place = Place(own[0], own[1], own[2], own[3], own[4], own[5])
        stroke: Stroke = brush.stroke
        reach: cython.float = stroke.reach * sqrtf(at.a**2 + at.b**2 + at.c**2 + at.d**2)
        if not swarm.settings.local:
            at = Place(0, 0, 1, 0, 0, 1)
        middle_x: cython.float = self.sight[0] - own[6] * self.sight[4]
        middle_y: cython.float = self.sight[1] - own[7] * self.sight[5]
        reach_x, reach_y = self.sight[2], self.sight[3]
        xs, ys = swarm.column(Column.X), swarm.column(Column.Y)
        born, dies = swarm.column(Column.BORN), swarm.column(Column.DIES)
        luck: pointer[uint32_t] = cast(pointer[uint32_t], swarm.column(Column.LUCK))
        now: cython.float = swarm.now
        speck: pointer[Speck] = self.specks + self.count
        row: int64_t
        for row in range(swarm.rows):
            bits: uint64_t = mixed(luck[row], 1)
            age: cython.float = now - born[row]
            x: cython.float = at.x + at.a * xs[row] + at.c * ys[row]
            y: cython.float = at.y + at.b * xs[row] + at.d * ys[row]
            size: cython.float = stroke.size + stroke.size * stroke.size_variation * swing(bits, 0)
            spread: cython.float = stroke.angle_spread * swing(bits, 1)
            spread += stroke.spin_spread * swing(bits, 2) * age
            angle: cython.float = stroke.angle + stroke.spin * age + spread / 2
            if stroke.align:
                across: cython.float = swarm.column(Column.VELOCITY_X)[row]
                angle += atan2f(swarm.column(Column.VELOCITY_Y)[row], across)
            lived: cython.float = age / (dies[row] - born[row])
            speck[0] = Speck(x, y, size, angle, lived, (swing(bits, 3) + 1) / 2, record)
            speck += (
                cast(int64_t, dies[row] > now)
                & cast(int64_t, fabsf(x - middle_x) - size * reach < reach_x)
                & cast(int64_t, fabsf(y - middle_y) - size * reach < reach_y)
            )
        self.count = speck - self.specks

    @cython.cfunc
    def fit(self, count: int64_t) -> cython.int:
        if count > self.capacity:
            wider = np.empty((count + count // 2) * sizeof(Speck), np.uint8)
            wider[: self.count * sizeof(Speck)] = self.array[: self.count * sizeof(Speck)]
            self.array, self.capacity = wider, count + count // 2
            self.specks = cast(pointer[Speck], cast(p_char, cast(size_t, wider.ctypes.data)))
        return 0
