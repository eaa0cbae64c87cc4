"""Picking what a camera or a light sees, and grouping it into draw calls."""

# ruff: noqa: F821  # The module also includes render/batching.pxi.

import cython
import numpy as np
from cython import cast, p_char, pointer
from cython.cimports.covey.ecs.core.layout import BLOCK_ROWS, BLOCK_SHIFT
from cython.cimports.covey.mesh.core.slots import (
    BLENDED,
    SLOT_BITS,
    Block,
    Box,
    Frustum,
    Mark,
    Plane,
    Words,
)
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.string import memset

if not cython.compiled:
    from .batch import MeshBatch
    from .boxes import FAR, clear_box, cull, enclose_rows, is_outside, measure_gaps, read_planes

Matrix = cython.typedef(cython.const[cython.double][:, ::1])


@cython.final
@cython.cclass
class MeshDrawList:
    """The instances of one view: what the camera sees, and then what each shadow map does.

    A *run* is one draw call: the pair, whether it is mirrored, its first instance, and their count.
    """

    instances = cython.declare(StagingBuffer, visibility="readonly")
    batch: MeshBatch
    length: int64_t
    layers: uint32_t
    origin: cython.float[3]
    forward: cython.float[3]
    receivers: Box
    gaps: cython.float[2]
    # The rows that were last found, and room to sort them:
    scratch: StagingBuffer
    tallies: StagingBuffer
    found: pointer[uint32_t]
    buckets: pointer[uint32_t]
    ordered: pointer[uint32_t]

    def __cinit__(self, batch: MeshBatch):
        self.batch, self.instances, self.scratch, self.tallies = (
            batch,
            StagingBuffer(),
            StagingBuffer(),
            StagingBuffer(),
        )

    def see(
        self, matrix: Matrix, layers: uint32_t, origin: tuple, forward: tuple, measures: cython.bint
    ) -> list:
        """Begin anew, with the runs of a camera's `clip_from_world`.

        Shadows can only be cast if it `measures` what it sees.
        """
        planes = cython.declare(Frustum)
        read_planes(planes, cast(cython.p_double, cython.address(matrix[0, 0])))
        self.length, self.layers, self.origin, self.forward = 0, layers, origin, forward
        self.gaps[0], self.gaps[1] = FAR, 0
        clear_box(self.receivers)
        self.batch.enclose_all()
        return self.group(self.find(planes, 0, measures, 0))

    def measures(self) -> tuple:
        """The box round the receivers that are seen, that round everything, and the distances
        to the nearest such receiver and to the furthest caster that is seen."""
        return self.receivers, self.batch.box, sqrt(self.gaps[0]), sqrt(self.gaps[1])

    def shade(self, matrix: Matrix, number: uint32_t) -> list:
        """The runs of a shadow map. There are none if its shadows could fall on nothing."""
        planes = cython.declare(Frustum)
        read_planes(planes, cast(cython.p_double, cython.address(matrix[0, 0])))
        if is_outside(self.receivers, planes):
            return []
        return self.group(self.find(planes, Mark.CASTS, False, number << SLOT_BITS))

    @cython.cfunc
    def find(
        self, planes: pointer[Plane], needed: uint32_t, measures: cython.bint, tag: uint32_t
    ) -> int64_t:
        room: int64_t = self.batch.block_count * BLOCK_ROWS + 1
        found: pointer[uint32_t] = cast(pointer[uint32_t], self.scratch.fit(12 * room))
        buckets: pointer[uint32_t] = found + room
        self.found, self.buckets, self.ordered = found, buckets, buckets + room
        seen = cython.declare(Words)
        count: int64_t = 0
        number: int64_t
        row: int64_t
        for number in range(self.batch.block_count):
            block: pointer[Block] = self.batch.block(number)
            if is_outside(block.box, planes):
                continue
            cull(block, planes, self.layers, needed, seen)
            if measures:
                enclose_rows(self.receivers, block, seen, Mark.RECEIVES)
                measure_gaps(block, seen, self.origin, self.gaps)
            first: uint32_t = number << BLOCK_SHIFT | tag
            for row in range(block.count):  # with no branch, which would be mispredicted
                found[count], buckets[count] = first + row, block.buckets[row]
                count += seen[row] != 0
        return count

    @cython.cfunc
    def group(self, count: int64_t) -> list:
        """By bucket, with a counting sort; but what is blended comes last, from far to near."""
        if count == 0:
            return []
        buckets: pointer[uint32_t] = self.buckets
        some: uint32_t = 0
        every: uint32_t = buckets[0]
        at: int64_t
        for at in range(count):
            some, every = some | buckets[at], every & buckets[at]
        if some == every and not some & BLENDED:
            return [(some >> 1, some & 1, self.append(self.found, count), count)]
        size: int64_t = (some & (BLENDED - 1)) + 1
        tallies: pointer[uint32_t] = cast(pointer[uint32_t], self.tallies.fit(4 * size + 4))
        memset(tallies, 0, 4 * size + 4)
        for at in range(count):
            tallies[min(buckets[at], size)] += 1
        runs: list = []
        solid: int64_t = 0
        for at in range(size):
            if tallies[at]:
                runs.append((at >> 1, at & 1, self.length + solid, tallies[at]))
            tallies[at], solid = solid, solid + tallies[at]
        tallies[size] = solid
        for at in range(count):
            bucket: int64_t = min(buckets[at], size)
            self.ordered[tallies[bucket]] = self.found[at]
            tallies[bucket] += 1
        self.append(self.ordered, solid)
        if count > solid:
            self.sort_blended(self.ordered + solid, count - solid, runs)
        return runs

    @cython.cfunc
    def sort_blended(self, slots: pointer[uint32_t], count: int64_t, runs: list) -> cython.int:
        """By the middles of their boxes, and then by the order of spawning."""
        keys: cython.double[:, ::1] = np.zeros((2, count))
        block: pointer[Block]
        at: int64_t
        row: int64_t
        axis: int64_t
        for at in range(count):
            block, row = self.batch.block(slots[at] >> BLOCK_SHIFT), slots[at] & (BLOCK_ROWS - 1)
            keys[0, at] = block.births[row]
            for axis in range(3):
                twice: cython.double = block.boxes[axis][row] + block.boxes[axis + 3][row]
                keys[1, at] -= twice * self.forward[axis]
        order: cython.Py_ssize_t[::1] = np.lexsort(np.asarray(keys))
        for at in range(count):
            self.found[at] = slots[order[at]]
            block = self.batch.block(self.found[at] >> BLOCK_SHIFT)
            self.buckets[at] = block.buckets[self.found[at] & (BLOCK_ROWS - 1)] ^ BLENDED
        first: int64_t = self.append(self.found, count)
        start: int64_t = 0
        for at in range(1, count + 1):
            bucket: uint32_t = self.buckets[start]
            if at == count or self.buckets[at] != bucket:
                runs.append((bucket >> 1, bucket & 1, first + start, at - start))
                start = at
        return 0

    @cython.cfunc
    def append(self, slots: pointer[uint32_t], count: int64_t) -> int64_t:
        """Returns the first one's place."""
        self.instances.write(4 * self.length, cast(p_char, slots), 4 * count)
        self.length += count
        return self.length - count
