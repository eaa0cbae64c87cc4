# The memory that the core and compiled systems share. It is defined here and nowhere else:
# exports.py hands the offsets of these structs to covey.jit.
#
# A field is made of scalar *leaves* (a Vec2 has two). A table keeps one column per leaf. A plain
# value, a resource, an event and a queued command keep their leaves *packed*, at the offsets that
# the type's Schema gives.

from libc.stdint cimport int32_t, int64_t, uint32_t


cdef enum:
    BLOCK_SHIFT = 8      # A block of rows shares one "may have changed" tick.
    BLOCK_ROWS = 256
    FAILURE_VALUES = 16
    FAILURE_DEPTH = 32
    SPLIT_LOOPS = 8      # How many loops of one system can be split across threads.
    CHANGED_STAMPS = -1  # In place of a leaf: the `changed` ticks of the rows.
    FUEL = 262144        # Loop iterations between two looks for Ctrl-C.


# An entity id is `generation << 32 | index`. Index 0 is never issued, so 0 can stand for None.
cdef struct Location:
    uint32_t generation
    int32_t table        # 0 while no entity lives at this index
    int32_t row          # or, on the free list, the next free index


# The hierarchy, by entity index. 0 is none. The first child's `previous` is the last child.
cdef struct Link:
    int32_t parent
    int32_t first_child
    int32_t next
    int32_t previous
    int64_t mark         # free for a system that writes to the whole hierarchy


cdef struct Index:
    Location* locations
    int64_t size         # of `locations`; ids are reserved beyond it, and it catches up on spawn
    int64_t issued       # the next index that was never used
    int32_t first_free
    Link* links
    int64_t link_count   # entities from this index on have neither parent nor child
    int64_t last_mark
    uint32_t* births     # per index, its entity's place in the order of spawning; NULL until wanted
    uint32_t born        # the last such place. It wraps round.


cdef struct Rows:
    int64_t count
    int64_t* entities


# One component type in one table. A sparse set is a table of its own with an index.
cdef struct Columns:
    uint32_t* changed    # a tick per row; these three are NULL until somebody reads changes
    uint32_t* added
    uint32_t* blocks     # per block, at least the largest `changed` in it
    int32_t* sparse      # entity index -> row + 1; NULL in an ordinary table
    int64_t sparse_size
    Rows* rows
    void* part           # the Part that owns this
    char* leaves[1]      # as many as the type has


cdef inline void stamp_row(Columns* columns, int64_t row, uint32_t tick) noexcept nogil:
    if columns.changed != NULL:
        columns.changed[row] = tick
        columns.blocks[row >> BLOCK_SHIFT] = max(columns.blocks[row >> BLOCK_SHIFT], tick)


cdef enum TestKind:
    HAS, LACKS, CHANGED, ADDED


# A row passes if all tests of one clause hold.
cdef struct Test:
    TestKind kind
    int32_t slot
    bint ends_clause


# The tables that a query matches. A match is `stride` pointers: the table's Rows, and then the
# Columns (or NULL) of each *slot*, which is a component type that the query mentions.
cdef struct Matches:
    void** pointers
    int64_t count
    int64_t stride
    int32_t* of_table    # table -> match, or -1
    Test* tests
    int32_t test_count
    Columns** drivers    # sparse sets that hold every entity of the query
    int32_t driver_count
    Index* index


# A pass over a query, as a series of runs: rows `start` to `stop` of one match, which all pass.
cdef struct Walk:
    void** match
    int64_t start
    int64_t stop
    Matches* matches
    uint32_t since
    int64_t position     # the next match, or the next row of the driver
    Columns* driver
    int64_t last_match   # the walk ends in this match, at this row
    int64_t last_stop


# One thread's part of a loop: from a row of one match up to a row of the same or a later one.
cdef struct Share:
    int64_t first_match
    int64_t first_row
    int64_t last_match
    int64_t last_stop


# A column that a split loop writes in its own rows. A list of them ends with a `size` of 0.
cdef struct Written:
    int32_t slot
    int32_t leaf
    int32_t size         # in bytes, of one row


# Row `first.start` goes with every row of the run in `second`.
cdef struct PairWalk:
    Walk first
    Walk second


cdef struct Ticks:
    uint32_t last_run
    uint32_t this_run    # 0 while writes should take the world's tick


cdef struct Slot:        # where a resource or a Local lives
    char* data           # its packed leaves; NULL while it is absent
    uint32_t changed
    uint32_t added


cdef struct Bytes:
    char* data
    int64_t size
    int64_t capacity


cdef struct Parcel:      # so many bytes follow, padded to a multiple of 8
    Bytes* target
    int64_t size


cdef struct Outbox:      # what one thread's part of a loop appends, until it is that part's turn
    Bytes parcels
    int64_t last         # where the last parcel begins


cdef struct Queue:       # events, numbered from the world's beginning
    Bytes items
    int64_t item_size
    int64_t first        # the number of the oldest one that is kept


cdef struct Reader:      # a writer has one too, and uses only its queue
    Queue* queue
    int64_t next
    int64_t stop         # only Removed has a fixed end


cdef enum CommandKind:
    SPAWN, INSERT, REMOVE, DESPAWN, NEXT_CALL    # NEXT_CALL: the next of the log's Python calls


cdef struct Command:     # for SPAWN and INSERT, the bundle's packed values follow
    int32_t kind
    int32_t bundle       # a position in the kernel's list of bundles
    int64_t entity


cdef struct Log:
    Bytes commands
    Index* index
    Bytes pool           # ids that were set aside for this system, so that timing decides none
    int64_t taken        # from the pool and beyond it, since it was filled
    void* job            # whose turn it must be to go beyond the pool; NULL outside an executor


cdef enum ResultType:
    NO_RESULT, BOOL_RESULT, INT_RESULT, ENTITY_RESULT, REAL_RESULT


cdef struct Call:
    void** arguments     # per parameter: Matches, Slot, Reader or Log
    Ticks* ticks
    void* runner
    void* job            # NULL outside an executor
    Outbox* outbox       # NULL unless a loop is being shared
    bint lacks_memory    # for delivering an outbox
    int64_t fuel         # counts down to the next look for Ctrl-C
    void* context        # its Heap, and then its inputs
    Bytes* deferred      # calls that it leaves to the interpreter
    int64_t nesting      # the depth of a recursion
    int64_t stack_base   # where that began
    int64_t result       # what the system returned
    int64_t result_type
    int64_t depth        # after a failure: how many entries `sites` has
    int64_t sites[FAILURE_DEPTH]    # the failing operation, then the calls that led to it
    int64_t values[FAILURE_VALUES]  # for its message
    int64_t costs[SPLIT_LOOPS]      # the nanoseconds that each splittable loop last took


ctypedef int (*Kernel)(Call*) noexcept nogil    # returns 0, or 1 after a failure
ctypedef int (*Body)(Call*, void* captured, Share*) noexcept nogil    # a splittable loop; likewise
