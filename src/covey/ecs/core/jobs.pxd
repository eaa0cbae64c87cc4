# What the threads of one app share. Compiled systems see none of it.

from libc.stdint cimport int32_t, int64_t

from covey.ecs.core.layout cimport Body, Bytes, Call, Kernel, Matches, Outbox, Reader, Share, Written


cdef enum:
    MOST_SHARES = 128
    MOST_FUSED = 8


cdef enum Outcome:
    WAITING, SKIPPED, RAN, FAILED


cdef struct Job:         # a system, a run condition, or a mere meeting point of edges
    Kernel kernel        # NULL for Python
    Call* call           # NULL for a meeting point
    void* task
    Graph* graph
    int32_t position     # in its graph, whose order is the linear one
    bint enabled
    bint is_gate
    bint on_caller       # only the thread that called update() may run it
    bint has_commands
    bint lacks_resource
    Job** gates
    int32_t gate_count
    Job** successors
    int32_t successor_count
    int32_t predecessor_count
    Reader** removals
    int32_t removal_count
    void* review         # of the kernels that take up what this Python function changes, or NULL
    int64_t cost         # nanoseconds, when it was last timed
    Matches* swept       # the query whose loop can be fused with those of its neighbours
    Fusion* fusions[2]   # that it begins, when its graph runs in order and in parallel
    # Of the current run:
    Fusion* fusion       # while its kernel runs as a part of one
    bint has_run_early
    int32_t waiting
    int32_t thread
    Outcome outcome
    bint is_finished
    bint has_turn
    bint follows_all     # all earlier jobs have finished
    bint answer


cdef struct Graph:       # jobs with no sync point and no World system between them
    Job** jobs
    int32_t count
    PoolState* pool
    # Of the current run:
    int64_t first_tick
    bint is_timed
    bint is_parallel
    bint may_fuse
    Job** ready
    int32_t ready_count
    int32_t unfinished
    int32_t turn         # all jobs with commands before this position have finished
    int32_t turn_seekers
    int64_t failures
    int64_t interrupted
    int64_t goes_one_by_one  # each job from now on waits for all earlier ones


cdef struct Split:       # a loop that threads are sharing
    Body body
    void* captured
    Call* call
    Share shares[MOST_SHARES]
    Bytes parcels[MOST_SHARES]    # of each one's outbox, once it has run
    Bytes undo[MOST_SHARES]       # likewise its undo log
    bint is_finished[MOST_SHARES]
    int32_t count
    int32_t next
    int64_t running
    int64_t settled      # all shares before this one have finished, and none of them failed
    int64_t first_failed
    Call failure
    int64_t spent
    Split* older


cdef struct ShareRun:    # one share, while a thread runs it
    Outbox outbox        # It comes first, so that `Call.outbox` leads here.
    Split* split
    int32_t number
    Bytes undo


cdef struct Backup:      # in an undo log, it follows the bytes, which are padded to a multiple of 8
    char* place
    int64_t size


cdef struct SplitLoop:   # as a kernel hands it over
    Body body
    void* captured
    Matches* matches
    Written* written
    bint may_fail


cdef struct HeldLoop:    # a kernel that has come to its loop, and waits for that to be run
    SplitLoop loop
    Call* call
    int64_t failed_at    # `table << 32 | row` of its first block that failed
    Call failure


cdef struct Fusion:      # neighbours whose loops can take turns, block by block
    Job* jobs[MOST_FUSED]
    int32_t count
    Matches tables       # all that any of them matches; a match is just its Rows
    int32_t* numbers     # of those tables
    int64_t cost
    # Of the current run:
    int32_t thread
    int32_t started
    HeldLoop loops[MOST_FUSED]
    int32_t held
    bint may_fail
    int64_t resume_at    # the end of the first share in which a loop failed, written as `failed_at`


cdef enum Wait:          # what a thread rests for
    FOR_WORK
    FOR_THE_END          # or for work: the calling thread
    FOR_ITS_TURN         # it can take only jobs that come before its own


cdef struct PoolThread:
    void* bell           # a lock that is held, and released to wake the thread
    bint is_asleep
    Wait wait


cdef struct Span:        # for the profiler
    void* task
    int32_t thread
    bint is_share
    int64_t start
    int64_t end


cdef struct PoolState:
    int64_t lock         # guards all that is below, and a parallel graph's current run
    int64_t news         # rises when there may be something new to do
    PoolThread* threads  # the first is the calling thread
    int32_t size
    int64_t closing
    Graph* graph         # while one runs in parallel
    Split* splits
    Bytes* spare_logs    # empty undo logs, up to two for each thread
    int32_t spare_count
    bint is_profiling
    Bytes spans
    int64_t last_signal_check
