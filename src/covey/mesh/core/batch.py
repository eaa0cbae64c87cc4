"""Keeping a copy of every Mesh3D. A block of rows that has not changed is passed over."""

# ruff: noqa: F821  # The module also includes render/batching.pxi.

import cython
from cython import cast, p_char, p_float, p_void, pointer, sizeof
from cython.cimports.covey.ecs.core.layout import BLOCK_ROWS, BLOCK_SHIFT, Columns, Rows
from cython.cimports.covey.mesh.core.slots import (
    BLENDED,
    PLACEMENT_BYTES,
    Block,
    Box,
    Fields,
    Look,
    Mark,
    Pair,
)
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.string import memcmp, memcpy, memset

from covey.mesh.components import Mesh3D
from covey.plugin.native import column_index

if not cython.compiled:
    from .boxes import clear_box, enclose, enclose_rows, place_boxes


@cython.final
@cython.cclass
class MeshBatch(BlockReader):
    """Set `is_stale` to have every row read again."""

    placements = cython.declare(StagingBuffer, visibility="readonly")
    looks = cython.declare(StagingBuffer, visibility="readonly")
    revision = cython.declare(int64_t, visibility="public")
    """It rises with each change."""
    blocks: StagingBuffer
    block_count: int64_t
    free_blocks: list
    fields: Fields
    box: Box
    enclosed_at: int64_t
    # From the beginning of a sync on:
    pairs: object
    pair: Pair  # the last one that was looked up

    def __cinit__(self):
        self.placements, self.looks, self.blocks = StagingBuffer(), StagingBuffer(), StagingBuffer()
        self.free_blocks, self.enclosed_at = [], -1

    def sync(self, rows: object, pairs: object) -> None:
        """`rows` is a query of Mesh3D, GlobalTransform and InheritedVisibility.

        `pairs[mesh, material, whether the colour is clear]` is None if nothing is drawn, or else
        the pair's number, whether it is blended, whether it is lit, and its box.
        """
        self.pairs = pairs
        memset(cython.address(self.pair), 0, sizeof(Pair))  # No mesh draws nothing.
        self.read(rows, Mesh3D)
        self.pairs = None

    @cython.cfunc
    def find_columns(self, component: object) -> cython.int:
        names = "mesh", "material", "color", "casts_shadows", "receives_shadows"
        self.fields = {name: column_index(component, name) for name in names}
        return 0

    @cython.cfunc
    def read_block(
        self, match: pointer[p_void], start: int64_t, count: int64_t, number: int64_t
    ) -> cython.int:
        block: pointer[Block] = self.block(number)
        entities: pointer[int64_t] = cast(pointer[Rows], match[0]).entities + start
        own: pointer[Columns] = cast(pointer[Columns], match[self.at.own])
        placed: pointer[Columns] = cast(pointer[Columns], match[self.at.placed])
        inherited: pointer[Columns] = cast(pointer[Columns], match[self.at.inherited])
        at: int64_t = start >> BLOCK_SHIFT
        has_others: cython.bint = self.is_all_new or (
            self.may_have_moved
            and (count != block.count or memcmp(entities, block.entities, 8 * count) != 0)
        )
        has_moved: cython.bint = has_others or placed.blocks[at] > self.since
        has_looks: cython.bint = (
            has_others or max(own.blocks[at], inherited.blocks[at]) > self.since
        )
        if not (has_moved or has_looks):
            return 0
        self.shorten(block, count)
        placement: p_char = self.placements.data + number * PLACEMENT_BYTES
        if has_moved:
            for at in range(12):
                source: p_char = placed.leaves[self.at.placement[at]] + 4 * start
                memcpy(placement + at * 4 * BLOCK_ROWS, source, 4 * count)
            self.placements.touch(number * PLACEMENT_BYTES, PLACEMENT_BYTES)
        for at in range(count if has_looks else 0):
            if self.is_all_new or block.entities[at] != entities[at]:
                block.entities[at] = entities[at]
                block.births[at] = self.query.index.births[cast(uint32_t, entities[at])]
            elif max(own.changed[start + at], inherited.changed[start + at]) <= self.since:
                continue
            self.read_look(own, inherited, start + at, (number << BLOCK_SHIFT) + at)
        place_boxes(block, cast(p_float, placement))
        return 0

    @cython.cfunc
    def read_look(
        self, own: pointer[Columns], inherited: pointer[Columns], row: int64_t, slot: int64_t
    ) -> cython.int:
        block: pointer[Block] = self.block(slot >> BLOCK_SHIFT)
        at: int64_t = slot & (BLOCK_ROWS - 1)
        look: pointer[Look] = cast(pointer[Look], self.looks.data) + slot
        self.looks.touch(slot * sizeof(Look), sizeof(Look))
        memset(look, 0, sizeof(Look))
        part: cython.int
        for part in range(4):
            look.color[part] = cast(p_float, own.leaves[self.fields.color + part])[row]
        mesh: int64_t = cast(pointer[int64_t], own.leaves[self.fields.mesh])[row]
        material: int64_t = cast(pointer[int64_t], own.leaves[self.fields.material])[row]
        self.look_up(mesh, material, look.color[3] < 1)
        for part in range(3):
            block.middles[part][at] = (self.pair.box[part + 3] + self.pair.box[part]) / 2
            block.halves[part][at] = (self.pair.box[part + 3] - self.pair.box[part]) / 2
        if self.pair.is_drawn and inherited.leaves[self.at.visible][row]:
            look.marks = (
                cast(pointer[uint32_t], inherited.leaves[self.at.layers])[row] & Mark.LAYERS
            )
            if own.leaves[self.fields.casts_shadows][row] and not self.pair.bucket & BLENDED:
                look.marks |= Mark.CASTS
            if inherited.leaves[self.at.is_unlit][row] or not self.pair.is_lit:
                look.marks |= Mark.UNLIT
            elif own.leaves[self.fields.receives_shadows][row]:
                look.marks |= Mark.RECEIVES
        block.own_marks[at], block.buckets[at] = look.marks, self.pair.bucket
        return 0

    @cython.cfunc
    def look_up(self, mesh: int64_t, material: int64_t, is_clear: cython.bint) -> cython.int:
        pair: pointer[Pair] = cython.address(self.pair)
        if mesh == pair.mesh and material == pair.material and is_clear == pair.is_tinted_clear:
            return 0
        found = self.pairs[mesh, material, is_clear] if mesh else None
        pair.mesh, pair.material, pair.is_tinted_clear = mesh, material, is_clear
        pair.is_drawn = found is not None
        if pair.is_drawn:
            pair.bucket = found[0] << 1 | (BLENDED if found[1] else 0)
            pair.is_lit, pair.box = found[2], found[3]
        return 0

    @cython.cfunc
    def enclose_all(self) -> cython.int:
        """Bring the boxes of the blocks, and that of the whole, up to date."""
        if self.enclosed_at == self.revision:
            return 0
        self.enclosed_at = self.revision
        clear_box(self.box)
        number: int64_t
        for number in range(self.block_count):
            block: pointer[Block] = self.block(number)
            if block.has_new_boxes:
                block.has_new_boxes = False
                clear_box(block.box)
                enclose_rows(block.box, block, block.marks, Mark.LAYERS)
            enclose(self.box, block.box)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def block(self, number: int64_t) -> pointer[Block]:
        return cast(pointer[Block], self.blocks.data) + number

    @cython.cfunc
    def new_block(self) -> int64_t:
        if self.free_blocks:
            return self.free_blocks.pop()
        count: int64_t = self.block_count + 1
        self.blocks.fit(count * sizeof(Block))
        self.placements.fit(count * PLACEMENT_BYTES)
        self.looks.fit(count * BLOCK_ROWS * sizeof(Look))
        self.block_count = count
        return count - 1

    @cython.cfunc
    def free_block(self, number: int64_t) -> cython.int:
        self.shorten(self.block(number), 0)
        self.free_blocks.append(number)
        return 0

    @cython.cfunc
    def shorten(self, block: pointer[Block], count: int64_t) -> cython.int:
        """Set a block's count, and forget what was beyond it."""
        row: int64_t
        for row in range(count, block.count):
            block.entities[row] = block.marks[row] = 0
        block.count, block.has_new_boxes = count, True
        self.revision += 1
        return 0
