# The memory of a grid. Compiled systems see only Point and the start of Search: see `layout()`.

from libc.stdint cimport int32_t, int64_t


cdef enum:
    BATCH = 64
    PROBES = 2   # rows that are read from each line of cells, however few it has


cdef enum Problem:
    NONE, NO_MEMORY, BAD_POSITION, BAD_SIZE, BAD_CELL_SIZE, MIXED_DIMENSIONS, CHANGED


cdef struct Point:
    int64_t entity
    double at[3]


cdef struct Extent:
    double half[3]


cdef struct Entries:
    Point* points
    Extent* extents
    int64_t count
    int64_t capacity


# A bit per cell, set if an entry is there. It wraps round too, but has far more cells.
cdef struct Sieve:
    unsigned char* bits
    int64_t capacity     # in bytes
    int64_t side         # a power of two
    int64_t mask         # the number of bits, less one
    double scale         # cells per unit
    double limit         # how far from the origin it can be used; 0 while it is off


# Cells wrap round in each axis, as on a torus, so any position has one and neighbours along x lie
# side by side. After the last cell comes one for the boxes that are too large for any other.
cdef struct Space:
    double cell_size
    int64_t dimensions   # 0 while empty
    int64_t version
    Entries added        # in the order of adding
    Entries sorted       # by cell: the first so many of those. A search reads the rest one by one.
    int64_t cells[3]     # per axis, a power of two
    int32_t* starts      # per cell, its first row in `sorted`
    int64_t starts_capacity
    double reach[3]      # the largest half size of the boxes that are in ordinary cells
    Sieve sieve
    int64_t settled      # the version for which `sorted` needs no more work
    int64_t lock         # held for sorting, which the first of several readers does


cdef enum Step:
    LARGE_BOXES, CELLS, UNSORTED, FOUND, DONE   # FOUND: all hits are in the first batch already


cdef struct Search:
    int64_t found
    Point hits[BATCH]
    Space* space
    int64_t version
    bint is_box
    double centre[3]
    double half[3]       # or the radius
    int64_t low[3]       # the first cell, and how many follow
    int64_t span[3]
    int64_t at[3]        # the next cell, counted from `low`
    Step step
    Entries* entries     # the rows that are being read
    int64_t row
    int64_t stop
