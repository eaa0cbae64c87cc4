"""What one view draws: culling, and joining what is left into draw calls."""

# ruff: noqa: F821  # The module also includes render/batching.pxi.

import cython
from cython import address, cast, p_char, p_float, pointer, sizeof
from cython.cimports.covey.ecs.core.layout import BLOCK_ROWS, BLOCK_SHIFT
from cython.cimports.covey.sprite.core.quads import (
    IS_GROUP,
    IS_SEEN,
    PLACEMENT_BYTES,
    Block,
    BlockMarks,
    Instance,
    Look,
    Sight,
    Style,
)
from cython.cimports.libc.math import fabs, fabsf, isfinite, sqrtf
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.string import memcmp, memcpy

if not cython.compiled:
    from .batch import SpriteBatch
    from .looks import bits_of


@cython.cfunc
@cython.exceptval(check=False)
def cull(
    block: pointer[Block], placement: p_float, sight: Sight, target: pointer[uint32_t]
) -> cython.bint:
    """Write the marks of a block's slots, or 0 for the unseen. Returns whether any differs."""
    marks = cython.declare(BlockMarks)
    row: cython.int
    a: cython.float
    b: cython.float
    c: cython.float
    d: cython.float
    x: cython.float
    y: cython.float
    for row in range(block.count):  # It has no branch, so that it is vectorised.
        a, b = placement[2 * BLOCK_ROWS + row], placement[3 * BLOCK_ROWS + row]
        c, d = placement[4 * BLOCK_ROWS + row], placement[5 * BLOCK_ROWS + row]
        x = placement[row] + a * block.x[row] + c * block.y[row]
        y = placement[BLOCK_ROWS + row] + b * block.x[row] + d * block.y[row]
        x += block.shift_x[row] * sight.shift_x - sight.x
        y += block.shift_y[row] * sight.shift_y - sight.y
        across = fabsf(a) * block.half_width[row] + fabsf(c) * block.half_height[row]
        along = fabsf(b) * block.half_width[row] + fabsf(d) * block.half_height[row]
        seen: uint32_t = (
            cast(uint32_t, fabsf(x) - across < sight.reach_x)
            & cast(uint32_t, fabsf(y) - along < sight.reach_y)
            & cast(uint32_t, block.layers[row] & sight.layers != 0)
            & cast(uint32_t, block.marks[row] & Style.MOST_PAGES != sight.own_page)
        )
        marks[row] = block.marks[row] & -seen
    for row in range(block.count if block.has_groups else 0):
        if marks[row] != 0:
            a, b = placement[2 * BLOCK_ROWS + row], placement[3 * BLOCK_ROWS + row]
            c, d = placement[4 * BLOCK_ROWS + row], placement[5 * BLOCK_ROWS + row]
            x = sqrtf(max(a * a + b * b, c * c + d * d)) * sight.pixels_per_unit
            marks[row] |= (bits_of(x) + 128) >> 8  # Rounded, so that turning does not change it.
    if memcmp(target, marks, 4 * block.count) == 0:
        return False
    memcpy(target, marks, 4 * block.count)
    return True


@cython.cfunc
def box_in_sight(batch: SpriteBatch, slot: uint32_t, sight: Sight) -> tuple:
    """The left, bottom, right and top of what is seen, in a slot's own space."""
    block: pointer[Block] = batch.block(slot >> BLOCK_SHIFT)
    row: cython.int = slot & (BLOCK_ROWS - 1)
    placed: p_float = cast(p_float, batch.placements.data + (slot >> BLOCK_SHIFT) * PLACEMENT_BYTES)
    a: cython.double = placed[2 * BLOCK_ROWS + row]
    b: cython.double = placed[3 * BLOCK_ROWS + row]
    c: cython.double = placed[4 * BLOCK_ROWS + row]
    d: cython.double = placed[5 * BLOCK_ROWS + row]
    area: cython.double = a * d - b * c
    if area == 0 or not isfinite(area):
        return 0.0, 0.0, 0.0, 0.0
    x: cython.double = sight.x - block.shift_x[row] * sight.shift_x - placed[row]
    y: cython.double = sight.y - block.shift_y[row] * sight.shift_y - placed[BLOCK_ROWS + row]
    x, y = (d * x - c * y) / area, (a * y - b * x) / area
    across = (fabs(d) * sight.reach_x + fabs(c) * sight.reach_y) / fabs(area)
    along = (fabs(b) * sight.reach_x + fabs(a) * sight.reach_y) / fabs(area)
    return x - across, y - along, x + across, y + along


@cython.cfunc
@cython.exceptval(check=False)
def scale_in(mark: uint32_t) -> cython.float:
    scale: cython.float = 0
    mark <<= 8
    memcpy(address(scale), address(mark), 4)
    return scale


@cython.final
@cython.cclass
class QuadDrawList:
    instances = cython.declare(StagingBuffer, visibility="readonly")
    parts = cython.declare(StagingBuffer, visibility="readonly")
    runs = cython.declare(list, visibility="readonly")
    """Each is a draw call: a style, its first instance, and how many it has."""
    marks: StagingBuffer  # by slot
    gathered: StagingBuffer
    shown: list  # It keeps alive what the parts refer to.
    streamed: dict  # by slot, what each streamed group in sight last gave
    sight: Sight
    has_moved: cython.bint
    revision: int64_t
    is_stale: cython.bint
    count: int64_t
    part_count: int64_t
    run_style: uint32_t
    run_start: int64_t

    def __cinit__(self):
        self.instances, self.parts = StagingBuffer(), StagingBuffer()
        self.marks, self.gathered = StagingBuffer(), StagingBuffer()
        self.runs, self.shown, self.streamed = [], [], {}

    def aim(self, sight: Sight) -> None:
        self.has_moved |= memcmp(address(sight), address(self.sight), sizeof(Sight)) != 0
        self.sight = sight

    def update(self, batch: SpriteBatch) -> bool:
        """List what the view sees, with the least work. Returns whether that may have changed."""
        if not (self.has_moved or self.is_stale or batch.changed_at > self.revision):
            return False
        if batch.is_unsorted:
            batch.sort()
        differs: cython.bint = self.is_stale or batch.ordered_at > self.revision
        size: int64_t = 4 * BLOCK_ROWS * batch.block_count
        marks: pointer[uint32_t] = cast(pointer[uint32_t], self.marks.fit(size))
        number: int64_t
        for number in range(1, batch.block_count):
            block: pointer[Block] = batch.block(number)
            if self.has_moved or block.placed_at > self.revision:
                placement: p_float = cast(p_float, batch.placements.data + number * PLACEMENT_BYTES)
                differs |= cull(block, placement, self.sight, marks + number * BLOCK_ROWS)
                differs |= block.has_groups and block.looked_at > self.revision
        self.has_moved, self.revision = False, batch.revision
        self.is_stale = True  # If a group raises, the next frame tries again.
        differs = differs or self.stream(batch, marks)
        self.is_stale = differs and self.gather(batch, marks)
        return differs

    def show(self, parts: bytes) -> None:
        """List just these Looks, in the world's own space."""
        self.begin(0)
        self.add_parts(0, parts, 0)
        self.end()

    @cython.cfunc
    def stream(self, batch: SpriteBatch, marks: pointer[uint32_t]) -> cython.bint:
        """Whether a streamed group has other parts by now."""
        slot: uint32_t
        for slot, last in self.streamed.items():
            box = box_in_sight(batch, slot, self.sight)
            now = batch.groups[slot].in_view(box, scale_in(marks[slot]), last)
            if now is not last:
                self.streamed[slot] = now
                return True
        return False

    @cython.cfunc
    def gather(self, batch: SpriteBatch, marks: pointer[uint32_t]) -> cython.bint:
        """Returns whether a group wants to be asked again in the next frame."""
        order: pointer[uint32_t] = cast(pointer[uint32_t], batch.order.data)
        shown: list = []
        streamed: dict = {}
        self.begin(batch.order_count)
        at: int64_t = 0
        while at < batch.order_count:
            at = self.add_alike(order, marks, at, batch.order_count)
            if at == batch.order_count:
                break
            mark: uint32_t = marks[order[at]]
            if mark & IS_GROUP:
                group = batch.groups[order[at]]
                if getattr(group, "is_streamed", False):
                    box = box_in_sight(batch, order[at], self.sight)
                    version = group.in_view(box, scale_in(mark), self.streamed.get(order[at]))
                    streamed[order[at]] = version
                else:
                    version = group.at_scale(scale_in(mark))
                shown.append(version)
                self.add_parts(order[at], version.parts, batch.order_count)
            else:
                self.add(order[at], 0, mark & (IS_SEEN - 1))
            at += 1
        self.end()
        self.shown, self.streamed = shown, streamed
        return True in [each.is_provisional for each in shown]

    @cython.cfunc
    @cython.exceptval(check=False)
    def add_alike(
        self, order: pointer[uint32_t], marks: pointer[uint32_t], at: int64_t, stop: int64_t
    ) -> int64_t:
        """Take the slots that are unseen or have the run's style. Returns where it stopped."""
        target: pointer[Instance] = cast(pointer[Instance], self.gathered.data)
        count: int64_t = self.count
        alike: uint32_t = IS_SEEN | self.run_style
        while at < stop:
            mark: uint32_t = marks[order[at]]
            is_alike: int64_t = mark == alike
            if is_alike + cast(int64_t, mark == 0) == 0:  # Whether it is seen is hard to predict.
                break
            target[count].slot, target[count].part = order[at], 0
            count += is_alike
            at += 1
        self.count = count
        return at

    @cython.cfunc
    def add_parts(self, slot: uint32_t, parts: bytes, to_come: int64_t) -> cython.int:
        looks: pointer[Look] = cast(pointer[Look], cast(p_char, parts))
        count: int64_t = len(parts) // sizeof(Look)
        self.gathered.fit((self.count + count + to_come) * sizeof(Instance))
        self.parts.write(self.part_count * sizeof(Look), parts, len(parts))
        at: int64_t
        for at in range(count):
            self.add(slot, self.part_count + at + 1, looks[at].style)
        self.part_count += count
        return 0

    @cython.cfunc
    @cython.inline
    def add(self, slot: uint32_t, part: uint32_t, style: uint32_t) -> cython.int:
        page: uint32_t = style & Style.MOST_PAGES
        if style == self.run_style | page and self.run_style & Style.MOST_PAGES == 0:
            self.run_style = style  # The run had no page so far.
        elif style != self.run_style and style != self.run_style & ~Style.MOST_PAGES:
            self.end_run()
            self.run_style = style
        cast(pointer[Instance], self.gathered.data)[self.count] = Instance(slot, part)
        self.count += 1
        return 0

    @cython.cfunc
    def begin(self, slots: int64_t) -> cython.int:
        self.gathered.fit(slots * sizeof(Instance))
        self.runs = []
        self.count = self.part_count = self.run_start = self.run_style = 0
        return 0

    @cython.cfunc
    def end_run(self) -> cython.int:
        if self.count > self.run_start:
            self.runs.append((self.run_style, self.run_start, self.count - self.run_start))
        self.run_start = self.count
        return 0

    @cython.cfunc
    def end(self) -> cython.int:
        self.end_run()
        return self.instances.write(0, self.gathered.data, self.count * sizeof(Instance))
