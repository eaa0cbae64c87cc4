# The memory of a grid. Compiled systems see only Point and the start of Search: see `layout()`.

from libc.stdint cimport int32_t, int64_t


cdef enum:
    BATCH = 64


cdef enum Problem:
    NONE, NO_MEMORY, BAD_POSITION, BAD_SIZE, BAD_CELL_SIZE, MIXED_DIMENSIONS, CHANGED


cdef struct Point:
    int64_t entity
    double at[3]


cdef struct Extent:
    double half[3]


# A cell's entries lie side by side. When it is full they move to the end, with twice the room.
cdef struct Cell:
    int32_t at[3]
    int32_t count
    int32_t capacity
    int64_t start


cdef struct Space:
    double cell_size
    int64_t dimensions   # 0 while empty
    int64_t version
    int64_t count
    double reach[3]      # the largest half size of the boxes that are in ordinary cells
    Point* points
    Extent* extents
    int64_t used
    int64_t capacity
    Cell* cells          # cell 0 has the boxes too large for any other, and every search reads it
    int32_t cell_count
    int32_t* slots       # a hash table of cells, at most a quarter full; 0 is an empty slot
    int64_t slot_count


cdef struct Search:
    int64_t found
    Point hits[BATCH]
    Space* space
    int64_t version
    bint is_box
    double centre[3]
    double half[3]       # or the radius
    int32_t low[3]
    int32_t high[3]
    int32_t at[3]        # the next cell, unless `next_cell` counts through all that are occupied
    int32_t next_cell
    bint reads_all
    int64_t row
    int64_t stop
