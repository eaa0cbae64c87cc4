# The memory of 2D drawing. quads.py gives Python the same structs, and quads.wgsl reads them.
#
# Each drawn component has a *slot*, with a *placement*, which is its GlobalTransform in the plane,
# and a Look. Slots come in blocks, each of which mirrors one block of rows of a table. The quads of
# a *group*, such as a text, are *parts*: more Looks, which share the placement of one slot.
# groups.py describes what a group has to offer.

from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t

from covey.ecs.core.layout cimport BLOCK_ROWS


cdef enum Kind:          # the component that a source mirrors
    RECTANGLES, CIRCLES, LINES, SPRITES, GROUPS


cdef enum Flag:
    SOLID = 0            # The lowest three bits say what fills the quad.
    PICTURE = 1
    BOX = 2
    LINE = 3
    MISSING = 4
    BACKGROUND = 5
    FILLING = 7
    NEAREST = 8
    ADD = 16
    ROTATED = 32
    PREMULTIPLIED = 64
    GLYPH = 128          # It is kept on the grid of pixels.
    UNTINTED = 256       # Of its slot's colour, a part takes only the alpha.
    ONLY_FRAME = 512     # A cell that is shown whatever `Sprite.frame` says
    UNLIT = 1024         # The light map leaves it, and its parts, alone.
    SIXTH_TURN = 2048    # Three bits count how often a part is turned clockwise by 60 degrees.


# A *style* is what a draw call has one of: `material << 15 | page`. Page 0 goes with any page.
cdef enum Style:
    PAGE_BITS = 15
    MOST_PAGES = 32767


cdef enum:
    IS_SEEN = 0x40000000   # in a mark, beside a style
    IS_GROUP = 0x80000000  # in a mark, beside the upper bits of a float: pixels per unit
    PLACEMENT_BYTES = 6 * 4 * BLOCK_ROWS    # A block has six columns: x, y, and two axes.


cdef union Data:
    uint16_t texels[4]   # PICTURE: x, y, width, height
    float numbers[2]     # BOX: the corners' radius, the outline. LINE: its direction.


cdef struct Look:
    float x, y, half_width, half_height     # A negative half mirrors it.
    Data data
    uint16_t color[4]    # sRGB with straight alpha, as half floats
    float shift_x, shift_y
    uint32_t flags
    uint32_t style


cdef struct Cell:        # one frame of a sheet, or a whole image
    float width, height  # untrimmed, in world units
    float x, y, half_width, half_height     # as fractions of that, from the pivot
    Data data
    uint32_t flags
    uint32_t page


cdef struct Fields:      # the first column of each field that a kind of source reads, or -1
    int color, blend, size, anchor, outline, radius, corner_radius, start, end, width
    int image, frame, flip_x, flip_y, filter, material


cdef struct Block:       # what only the CPU needs
    int64_t count
    bint has_groups
    int64_t placed_at    # the batch's revision when any of its slots last changed
    int64_t looked_at    # the same, for Looks alone
    int64_t entities[BLOCK_ROWS]
    uint32_t births[BLOCK_ROWS]
    float depths[BLOCK_ROWS]
    float x[BLOCK_ROWS]  # an upright box round the Look
    float y[BLOCK_ROWS]
    float half_width[BLOCK_ROWS]
    float half_height[BLOCK_ROWS]
    float shift_x[BLOCK_ROWS]
    float shift_y[BLOCK_ROWS]
    uint32_t layers[BLOCK_ROWS]     # 0 if it draws nothing
    uint32_t marks[BLOCK_ROWS]


cdef struct Ranked:
    uint64_t key
    uint32_t slot


cdef struct Instance:
    uint32_t slot
    uint32_t part        # counted from 1; 0 is the slot's own Look


cdef struct Sight:       # what a view sees
    float x, y, reach_x, reach_y, shift_x, shift_y, pixels_per_unit
    uint32_t layers
    uint32_t own_page    # It cannot show the texture that it is drawn onto.


ctypedef uint32_t BlockMarks[BLOCK_ROWS]
ctypedef uint32_t DigitCounts[2048]
