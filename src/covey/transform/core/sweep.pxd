# What the kernels work with.

from libc.stdint cimport int64_t, uint32_t

from covey.ecs.core.layout cimport BLOCK_ROWS, Call, Columns, Index, Link, Matches, Walk


cdef enum:               # the first parameter of a system that sweeps the hierarchy
    PLACED


cdef enum:
    LANES = 32           # how many rows with neither parent nor child are computed together


cdef enum:               # what the kernels call the columns, which `use_columns` finds by name
    OWN = 0              # the pose of a Transform
    SHOWN = 10           # the three poses and the two flags of Interpolated
    BEFORE = 20
    AFTER = 30
    IS_BLENDED = 40
    IS_MOVING = 41
    MATRIX = 42          # of a GlobalTransform
    COLUMN_COUNT = 54


ctypedef float TransformLanes[10 * LANES]
ctypedef double MatrixLanes[12 * LANES]


# A run takes a range of marks that were never used, so none has to be cleared. An entity's *basis*
# is the nearest one at or above it that is in PLACED, or 0.
cdef struct Sweep:
    Matches* placed
    Index* index
    Link* links
    uint32_t since
    uint32_t tick
    int64_t dirty        # the mark of an entity that must be computed, with all below it
    int64_t settled      # plus its basis: the mark of one that is right, as are all above it
    bint has_dirty


ctypedef char BlockFlags[BLOCK_ROWS]
ctypedef float BlockLeaf[BLOCK_ROWS]
ctypedef float BlockPart[4][BLOCK_ROWS]


cdef struct Block:       # rows that have a Transform and an Interpolated
    Call* call
    Columns* local
    Columns* poses
    int64_t start
    int64_t count
    BlockFlags differs   # from the pose that the row showed


ctypedef void (*BlockWork)(Block*) noexcept nogil
ctypedef void (*BeginWalk)(Walk*, Matches*, uint32_t) noexcept nogil
ctypedef int (*NextRun)(Walk*) noexcept nogil
