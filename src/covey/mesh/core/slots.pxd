# The memory of 3D drawing. drawing/vertices.wgsl reads the same.
#
# Each Mesh3D has a *slot*, with a *placement*, which is its GlobalTransform, and a Look. Slots come
# in blocks, each of which mirrors one block of rows of a table. A *pair* is a mesh with a material,
# and a *bucket* is what one draw call can take: `pair << 1 | is mirrored`.
#
# A *box* is upright, and is six floats: the lowest x, y and z, and then the highest.

from libc.stdint cimport int64_t, uint32_t

from covey.ecs.core.layout cimport BLOCK_ROWS


cdef enum:
    PLACEMENT_BYTES = 12 * 4 * BLOCK_ROWS   # A block has a column for each leaf of GlobalTransform.
    SLOT_BITS = 24       # An instance is its slot, and above that the number of its shadow map.


cdef enum Mark:
    LAYERS = 0xFFFF      # none, if it draws nothing
    CASTS = 0x10000
    RECEIVES = 0x20000
    UNLIT = 0x40000


cdef enum:
    BLENDED = 0x40000000   # in a bucket


cdef struct Look:
    float color[4]       # sRGB
    uint32_t marks
    uint32_t first_joint     # among the poses; 0 without a skin
    uint32_t first_weight
    uint32_t weight_count


cdef struct Fields:      # the first column of each field of Mesh3D
    int mesh, material, color, casts_shadows, receives_shadows


ctypedef float Lanes[BLOCK_ROWS]
ctypedef uint32_t Words[BLOCK_ROWS]
ctypedef float Box[6]
ctypedef float Placement[12]


cdef struct Block:       # what only the CPU needs
    int64_t count
    bint has_new_boxes   # so `box` is out of date
    Box box              # round all that it draws
    int64_t entities[BLOCK_ROWS]
    Words births
    Words own_marks
    Words marks          # The same, but 0 where the box is not finite.
    Words buckets
    Lanes middles[3]     # of the mesh's own box
    Lanes halves[3]
    Lanes boxes[6]       # in the world


cdef struct Pair:
    int64_t mesh, material
    bint is_tinted_clear
    bint is_drawn, is_lit
    uint32_t bucket
    Box box


cdef struct Plane:       # What is inside has `x * normal[0] + ... + offset >= 0`.
    float normal[3]
    float offset


ctypedef Plane Frustum[6]
