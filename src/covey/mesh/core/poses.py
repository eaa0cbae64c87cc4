"""Skins and morph weights: what the vertex shader needs of them, and the boxes that they give."""

# ruff: noqa: F821  # The module also includes render/batching.pxi.

import cython
from cython import NULL, cast, p_char, p_float, p_void, pointer, size_t, sizeof
from cython.cimports.covey.ecs.core.layout import (
    BLOCK_ROWS,
    BLOCK_SHIFT,
    Columns,
    Location,
    Matches,
)
from cython.cimports.covey.mesh.core.slots import PLACEMENT_BYTES, Block, Box, Look, Placement
from cython.cimports.libc.math import fabsf
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.string import memcmp, memcpy

from covey.plugin.native import native_query, term_index
from covey.transform import GlobalTransform

if not cython.compiled:
    from .batch import MeshBatch
    from .boxes import FAR, clear_box, enclose, is_mirrored

Matrices = cython.typedef(cython.const[cython.float][:, :, ::1])
Table = cython.typedef(cython.const[cython.float][:, ::1])


@cython.final
@cython.cclass
class PoseBuffer:
    """A list of vec4. A joint takes three, the rows of its matrix; a weight takes one.

    After each `MeshBatch.sync`, call `begin`, and then `add` for each entity that is deformed.
    """

    values = cython.declare(StagingBuffer, visibility="readonly")
    batch: MeshBatch
    rows: object  # the query that `term` was found for
    term: int64_t
    placed: pointer[Matches]
    count: int64_t

    def __cinit__(self, batch: MeshBatch):
        self.values, self.batch = StagingBuffer(), batch

    def begin(self, placed: object) -> None:
        """`placed` is a query of GlobalTransform."""
        if placed is not self.rows:
            self.term, self.rows = term_index(placed, GlobalTransform), placed
        self.placed = cast(pointer[Matches], cast(size_t, native_query(placed)[0]))
        self.count = 1

    def add(
        self,
        entity: int64_t,
        joints: tuple,
        inverse_binds: Matrices,
        joint_boxes: Table,
        weights: tuple,
        morph_reaches: Table,
    ) -> int:
        """Returns how many joints have no GlobalTransform. Those stay with the entity.

        Unless `joints` is empty, there must be one for each of the mesh's boxes, and a matrix too.
        """
        batch: MeshBatch = self.batch
        row: int64_t = 0
        match: int64_t = locate(batch.query, entity, cython.address(row))
        if match < 0:
            return 0
        number: int64_t = batch.tables[match][row >> BLOCK_SHIFT]
        row &= BLOCK_ROWS - 1
        block: pointer[Block] = batch.block(number)
        slot: int64_t = (number << BLOCK_SHIFT) + row
        look: Look = cast(pointer[Look], batch.looks.data)[slot]
        own = cython.declare(Placement)
        matrix = cython.declare(Placement)
        box = cython.declare(Box)
        local = cython.declare(Box)
        margin: cython.float[3] = [0, 0, 0]
        at: int64_t
        for at in range(12):
            own[at] = cast(p_float, batch.placements.data + number * PLACEMENT_BYTES)[
                at * BLOCK_ROWS + row
            ]

        look.first_weight = self.count
        self.add_weights(weights, morph_reaches, margin)
        look.weight_count = self.count - look.first_weight
        look.first_joint = self.count if joints else 0
        clear_box(box)
        mirrored: int64_t = 0  # Most of the joints decide.
        missing: int64_t = 0
        for at in range(joint_boxes.shape[0] if joints else 0):
            if self.place_joint(joints[at], cython.address(inverse_binds[at, 0, 0]), matrix):
                memcpy(matrix, own, sizeof(Placement))
                missing += 1
            self.add_rows(matrix)
            if joint_boxes[at, 0] <= joint_boxes[at, 3]:
                memcpy(local, cython.address(joint_boxes[at, 0]), sizeof(Box))
                enclose_placed(box, local, margin, matrix)
                mirrored += 1 if is_mirrored(matrix, 1) else -1
        if not joints:
            for at in range(3):
                local[at] = block.middles[at][row] - block.halves[at][row]
                local[at + 3] = block.middles[at][row] + block.halves[at][row]
            enclose_placed(box, local, margin, own)
            mirrored = is_mirrored(own, 1)

        block.marks[row], block.has_new_boxes = block.own_marks[row], True
        block.buckets[row] = block.buckets[row] >> 1 << 1 | (mirrored > 0)
        for at in range(6):
            block.boxes[at][row] = box[at]
            if not fabsf(box[at]) < FAR:
                block.marks[row] = 0
        self.write(batch.looks, slot * sizeof(Look), cython.address(look), sizeof(Look))
        return missing

    @cython.cfunc
    def add_weights(self, weights: tuple, reaches: Table, margin: p_float) -> cython.int:
        entry: cython.float[4] = [0, 0, 0, 0]
        target: int64_t
        axis: int64_t
        for target in range(min(len(weights), reaches.shape[0])):
            entry[0], entry[1] = target, weights[target]
            if entry[1] != 0:
                self.write(self.values, 16 * self.count, entry, 16)
                self.count += 1
                for axis in range(3):
                    margin[axis] += fabsf(entry[1]) * reaches[target, axis]
        return 0

    @cython.cfunc
    def place_joint(
        self, joint: int64_t, bind: pointer[cython.const[cython.float]], matrix: p_float
    ) -> cython.int:
        """Its GlobalTransform times its inverse bind matrix. Returns 1 if it has none."""
        row: int64_t = 0
        match: int64_t = locate(self.placed, joint, cython.address(row))
        if match < 0:
            return 1
        pointers: pointer[p_void] = self.placed.pointers + match * self.placed.stride
        leaves: pointer[p_char] = cast(pointer[Columns], pointers[self.term]).leaves
        at: cython.p_int = self.batch.at.placement
        axis: int64_t
        column: int64_t
        for axis in range(3):
            x: cython.double = cast(p_float, leaves[at[3 + axis]])[row]
            y: cython.double = cast(p_float, leaves[at[6 + axis]])[row]
            z: cython.double = cast(p_float, leaves[at[9 + axis]])[row]
            for column in range(4):
                turned: cython.double = x * bind[column] + y * bind[4 + column]
                matrix[(column + 1) % 4 * 3 + axis] = turned + z * bind[8 + column]
            matrix[axis] += cast(p_float, leaves[at[axis]])[row]
        return 0

    @cython.cfunc
    def add_rows(self, matrix: p_float) -> cython.int:
        rows = cython.declare(Placement)
        at: int64_t
        for at in range(12):
            rows[at] = matrix[(at + 1) % 4 * 3 + at // 4]
        self.write(self.values, 16 * self.count, rows, sizeof(Placement))
        self.count += 3
        return 0

    @cython.cfunc
    def write(
        self, staged: StagingBuffer, start: int64_t, source: p_void, size: int64_t
    ) -> cython.int:
        """A pose that is held is no change."""
        if memcmp(staged.fit(start + size) + start, source, size) != 0:
            memcpy(staged.data + start, source, size)
            staged.touch(start, size)
            self.batch.revision += 1
        return 0


@cython.cfunc
@cython.exceptval(check=False)
def locate(query: pointer[Matches], entity: int64_t, row: pointer[int64_t]) -> int64_t:
    """The number of the match that has the entity, or -1."""
    place: pointer[Location] = NULL
    if 0 < cast(uint32_t, entity) < query.index.size:
        place = query.index.locations + cast(uint32_t, entity)
    if place == NULL or place.table == 0 or place.generation != entity >> 32:
        return -1
    row[0] = place.row
    return query.of_table[place.table]


@cython.cfunc
@cython.exceptval(check=False)
def enclose_placed(box: p_float, local: p_float, margin: p_float, matrix: p_float) -> cython.void:
    placed = cython.declare(Box)
    axis: int64_t
    part: int64_t
    for axis in range(3):
        middle: cython.float = matrix[axis]
        half: cython.float = 0
        for part in range(3):
            factor: cython.float = matrix[3 + 3 * part + axis]
            middle += factor * (local[part + 3] + local[part]) / 2
            half += fabsf(factor) * ((local[part + 3] - local[part]) / 2 + margin[part])
        if not fabsf(middle) + half < FAR:
            middle, half = 0, FAR
        placed[axis], placed[axis + 3] = middle - half, middle + half
    enclose(box, placed)
