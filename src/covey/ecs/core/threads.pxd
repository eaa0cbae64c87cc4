from libc.stdint cimport int64_t


cdef extern from "covey/ecs/core/threads.h" nogil:
    int64_t atomic_add "covey_add"(int64_t* place, int64_t amount) noexcept    # returns the sum
    int64_t atomic_exchange "covey_exchange"(int64_t* place, int64_t value) noexcept
    int64_t atomic_load "covey_load"(int64_t* place) noexcept
    void yield_thread "covey_yield"() noexcept
