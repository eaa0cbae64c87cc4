"""Keeping a copy of all that can be drawn. A block of rows that has not changed is passed over."""

# ruff: noqa: F821  # The module also includes render/batching.pxi.

import cython
from cython import NULL, cast, p_char, p_float, p_void, pointer, size_t, sizeof
from cython.cimports.covey.ecs.core.layout import BLOCK_ROWS, BLOCK_SHIFT, Columns, Rows
from cython.cimports.covey.sprite.core.quads import (
    IS_GROUP,
    IS_SEEN,
    PLACEMENT_BYTES,
    Block,
    Cell,
    Fields,
    Flag,
    Kind,
    Look,
    Ranked,
    Style,
)
from cython.cimports.libc.math import fabsf
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.string import memcmp, memcpy, memset

if not cython.compiled:
    from .looks import (
        SpriteAssets,
        fields_of,
        look_of_circle,
        look_of_line,
        look_of_rectangle,
        look_of_sprite,
        paint,
        paint_white,
        real,
    )
    from .order import key_of, sort


@cython.final
@cython.cclass
class QuadSource(BlockReader):
    """The entities of one type of component. Set `is_stale` to have every row read again."""

    batch: SpriteBatch
    kind: Kind
    fields: Fields
    looks: object  # for the length of a sync

    def sync(self, rows: object, component: object, looks: object = None) -> None:
        """`looks` is a SpriteAssets for sprites. For groups, it gives an entity's, or None."""
        self.looks = looks
        self.batch.revision += 1
        self.read(rows, component)
        self.looks = None

    @cython.cfunc
    def find_columns(self, component: object) -> cython.int:
        self.fields = fields_of(self.kind, component)
        return 0

    @cython.cfunc
    def new_block(self) -> int64_t:
        return self.batch.new_block()

    @cython.cfunc
    def free_block(self, number: int64_t) -> cython.int:
        return self.batch.free_block(number)

    @cython.cfunc
    def read_block(
        self, match: pointer[p_void], start: int64_t, count: int64_t, number: int64_t
    ) -> cython.int:
        batch: SpriteBatch = self.batch
        block: pointer[Block] = batch.block(number)
        entities: pointer[int64_t] = cast(pointer[Rows], match[0]).entities + start
        own: pointer[Columns] = cast(pointer[Columns], match[self.at.own])
        placed: pointer[Columns] = cast(pointer[Columns], match[self.at.placed])
        inherited: pointer[Columns] = cast(pointer[Columns], match[self.at.inherited])
        has_others: cython.bint = self.is_all_new or (
            self.may_have_moved
            and (count != block.count or memcmp(entities, block.entities, 8 * count) != 0)
        )
        if has_others:
            batch.is_unsorted = True
            batch.shorten(number, count)
            block.has_groups = self.kind == Kind.GROUPS
        if has_others or placed.blocks[start >> BLOCK_SHIFT] > self.since:
            batch.place(number, placed, self.at.placement, start)
        ticks: uint32_t = max(
            own.blocks[start >> BLOCK_SHIFT], inherited.blocks[start >> BLOCK_SHIFT]
        )
        if not (has_others or ticks > self.since):
            return 0
        block.placed_at = block.looked_at = batch.changed_at = batch.revision
        row: int64_t
        for row in range(count):
            if self.is_all_new or block.entities[row] != entities[row]:
                block.entities[row] = entities[row]
                block.births[row] = self.query.index.births[cast(uint32_t, entities[row])]
            elif max(own.changed[start + row], inherited.changed[start + row]) <= self.since:
                continue
            self.read_look(own, inherited, start + row, (number << BLOCK_SHIFT) + row)
        return 0

    @cython.cfunc
    def read_look(
        self, own: pointer[Columns], inherited: pointer[Columns], row: int64_t, slot: int64_t
    ) -> cython.int:
        block: pointer[Block] = self.batch.block(slot >> BLOCK_SHIFT)
        at: int64_t = slot & (BLOCK_ROWS - 1)
        look: pointer[Look] = cast(pointer[Look], self.batch.looks.data) + slot
        self.batch.looks.touch(slot * sizeof(Look), sizeof(Look))
        memset(look, 0, sizeof(Look))
        block.layers[at] = 0
        fields: pointer[Fields] = cython.address(self.fields)
        if self.kind == Kind.GROUPS:
            group = self.batch.groups[slot] = self.looks(block.entities[at])
            if group is None:
                return 0
            look.x, look.y, look.half_width, look.half_height = group.bounds
            if fields.color >= 0:
                paint(look, own, fields.color, row)
            else:
                paint_white(look)
        elif self.kind == Kind.SPRITES:
            assets: SpriteAssets = cast(SpriteAssets, self.looks)
            cell: pointer[Cell] = assets.cell_of(own, fields, row)
            if cell == NULL:
                return 0
            look_of_sprite(look, own, fields, row, cell)
            if cell.flags & Flag.FILLING != Flag.MISSING:
                look.style |= assets.material_of(own, fields, row) << Style.PAGE_BITS
        elif self.kind == Kind.RECTANGLES:
            look_of_rectangle(look, own, fields, row)
        elif self.kind == Kind.CIRCLES:
            look_of_circle(look, own, fields, row)
        else:
            look_of_line(look, own, fields, row)
        if inherited.leaves[self.at.is_unlit][row]:
            look.flags |= Flag.UNLIT
        block.shift_x[at] = look.shift_x = real(inherited, self.at.shift, row)
        block.shift_y[at] = look.shift_y = real(inherited, self.at.shift + 1, row)
        block.x[at], block.y[at] = look.x, look.y
        block.half_width[at], block.half_height[at] = (
            fabsf(look.half_width),
            fabsf(look.half_height),
        )
        if self.kind == Kind.LINES:
            block.half_width[at] = fabsf(look.data.numbers[0]) * look.half_width + look.half_height
            block.half_height[at] = fabsf(look.data.numbers[1]) * look.half_width + look.half_height
        block.marks[at] = IS_GROUP if self.kind == Kind.GROUPS else IS_SEEN | look.style
        if inherited.leaves[self.at.visible][row]:
            block.layers[at] = cast(pointer[uint32_t], inherited.leaves[self.at.layers])[row]
        return 0


@cython.final
@cython.cclass
class SpriteBatch:
    """All slots. Slot 0 is white, and at the origin: it is for parts that belong to no entity."""

    placements = cython.declare(StagingBuffer, visibility="readonly")
    looks = cython.declare(StagingBuffer, visibility="readonly")
    blocks: StagingBuffer
    block_count: int64_t
    free_blocks: list
    sources: list
    groups: dict  # by slot
    revision: int64_t
    changed_at = cython.declare(int64_t, visibility="readonly")
    is_unsorted: cython.bint
    ranking: StagingBuffer
    order: StagingBuffer  # the slots, from back to front
    order_count: int64_t
    ordered_at: int64_t

    def __cinit__(self):
        self.placements, self.looks, self.blocks = StagingBuffer(), StagingBuffer(), StagingBuffer()
        self.ranking, self.order = StagingBuffer(), StagingBuffer()
        self.free_blocks, self.sources, self.groups = [], [], {}
        self.new_block()
        placement: p_float = cast(p_float, self.placements.data)
        placement[2 * BLOCK_ROWS] = placement[5 * BLOCK_ROWS] = 1
        paint_white(cast(pointer[Look], self.looks.data))

    def add_source(self, kind: Kind) -> QuadSource:
        """Of two components on one entity, that of the later source is drawn on top."""
        source: QuadSource = QuadSource()
        source.batch, source.kind = self, kind
        self.sources.append(source)
        return source

    def mark_stale(self) -> None:
        for source in self.sources:
            source.is_stale = True

    def entities(self) -> bytes:
        """The entity of each slot, in 64 bits. It is 0 for a slot that is free."""
        number: int64_t
        size: int64_t = BLOCK_ROWS * sizeof(int64_t)
        return b"".join(
            [
                cast(cython.p_char, self.block(number).entities)[:size]
                for number in range(self.block_count)
            ]
        )

    def places_of(self, slots: object) -> bytearray:
        """Eight floats for each slot: its placement, and its shift."""
        places = bytearray(32 * len(slots))
        at: int64_t
        slot: int64_t
        column: cython.int
        for at in range(len(places) // 32):
            slot = slots[at]
            if not 0 <= slot < self.block_count * BLOCK_ROWS:
                raise IndexError(f"There is no slot {slot}. Pass the slot of a DrawItem.")
            own: p_char = self.placements.data + (slot >> BLOCK_SHIFT) * PLACEMENT_BYTES
            target: p_float = cast(p_float, cast(p_char, places)) + 8 * at
            for column in range(6):
                target[column] = cast(p_float, own)[column * BLOCK_ROWS + slot % BLOCK_ROWS]
            look: pointer[Look] = cast(pointer[Look], self.looks.data) + slot
            target[6], target[7] = look.shift_x, look.shift_y
        return places

    def touch(self) -> None:
        """Have each view ask its streamed groups again."""
        self.revision += 1
        self.changed_at = self.revision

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
        self.shorten(number, 0)
        self.free_blocks.append(number)
        self.changed_at = self.revision
        self.is_unsorted = True
        return 0

    @cython.cfunc
    def shorten(self, number: int64_t, count: int64_t) -> cython.int:
        """Set a block's count, and forget what was beyond it."""
        block: pointer[Block] = self.block(number)
        row: int64_t
        for row in range(count, block.count):
            block.entities[row] = 0
            if block.has_groups:
                self.groups.pop((number << BLOCK_SHIFT) + row, None)
        block.count = count
        return 0

    @cython.cfunc
    def place(
        self, number: int64_t, placed: pointer[Columns], at: cython.p_int, start: int64_t
    ) -> cython.int:
        """`at` has the columns of the translation and the axes. Their x and y are copied."""
        block: pointer[Block] = self.block(number)
        target: p_char = self.placements.data + number * PLACEMENT_BYTES
        size: size_t = 4 * block.count
        column: cython.int
        for column in range(6):
            source: p_char = placed.leaves[at[column // 2 * 3 + column % 2]] + 4 * start
            memcpy(target + column * 4 * BLOCK_ROWS, source, size)
        if memcmp(block.depths, placed.leaves[at[2]] + 4 * start, size) != 0:
            memcpy(block.depths, placed.leaves[at[2]] + 4 * start, size)
            self.is_unsorted = True
        block.placed_at = self.changed_at = self.revision
        return self.placements.touch(number * PLACEMENT_BYTES, PLACEMENT_BYTES)

    @cython.cfunc
    def sort(self) -> cython.int:
        """By depth, and then by the order of spawning."""
        room: int64_t = self.block_count * BLOCK_ROWS
        items: pointer[Ranked] = cast(pointer[Ranked], self.ranking.fit(2 * room * sizeof(Ranked)))
        order: pointer[uint32_t] = cast(pointer[uint32_t], self.order.fit(4 * room))
        count: int64_t = 0
        source: QuadSource
        blocks: list
        number: int64_t
        row: int64_t
        for source in self.sources:
            for blocks in source.tables:
                for number in blocks:
                    block: pointer[Block] = self.block(number)
                    for row in range(block.count):
                        items[count + row].key = key_of(block.depths[row], block.births[row])
                        items[count + row].slot = (number << BLOCK_SHIFT) + row
                    count += block.count
        items = sort(items, items + room, count)
        for row in range(count):
            order[row] = items[row].slot
        self.revision += 1
        self.ordered_at = self.changed_at = self.revision
        self.order_count, self.is_unsorted = count, False
        return 0
