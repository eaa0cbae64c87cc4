from libc.stdint cimport int32_t, int64_t


cdef extern from "covey/ecs/core/runs.h" nogil:
    enum:
        RUN_LENGTH "COVEY_RUN_LENGTH"

    ctypedef struct Run "CoveyRun":
        char* start
        int64_t stride
        int32_t length
        int32_t count
        int64_t entities[RUN_LENGTH]
        int32_t commands[RUN_LENGTH]
        int32_t holes[RUN_LENGTH]
        int32_t lasts[RUN_LENGTH]
        int32_t targets[RUN_LENGTH]

    void move_leaves "covey_move_leaves"(Run* run, char* own, char* heir, int size) noexcept
    void gather_leaves "covey_gather_leaves"(
        Run* run, int32_t* rows, char* column, char* first, bint varies, int size
    ) noexcept
