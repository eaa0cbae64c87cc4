# What one run of propagate_transforms works with.

from libc.stdint cimport int64_t, uint32_t

from covey.ecs.core.layout cimport Index, Link, Matches, Walk


cdef enum:               # the system's parameters: four queries, and then three of Removed
    PLACED, OVERWRITTEN, MOVED, ATTACHED, FIRST_REMOVED
    PARAMETER_COUNT = 7


cdef enum:               # where a match of the first three queries has each component's Columns
    LOCAL = 1
    GLOBAL = 2


cdef enum:
    LANES = 32           # how many rows with neither parent nor child are computed together


ctypedef float TransformLanes[10 * LANES]
ctypedef double MatrixLanes[12 * LANES]


# A run takes a range of marks that were never used, so none has to be cleared. An entity's *basis*
# is the nearest one at or above it that has both components, or 0.
cdef struct Sweep:
    Matches* placed
    Index* index
    Link* links
    uint32_t since
    uint32_t tick
    int64_t dirty        # the mark of an entity that must be computed, with all below it
    int64_t settled      # plus its basis: the mark of one that is right, as are all above it
    bint has_dirty


ctypedef void (*BeginWalk)(Walk*, Matches*, uint32_t) noexcept nogil
ctypedef int (*NextRun)(Walk*) noexcept nogil
