from libc.stdint cimport int64_t


cdef extern from "covey/ecs/core/threads.h" nogil:
    int64_t atomic_add "covey_add"(int64_t* place, int64_t amount) noexcept    # returns the sum
    int64_t atomic_exchange "covey_exchange"(int64_t* place, int64_t value) noexcept
    int64_t atomic_load "covey_load"(int64_t* place) noexcept
    void yield_thread "covey_yield"() noexcept
    int64_t now "covey_now"() noexcept
    void* running "covey_running"
    void set_running "covey_set_running"(void* runner) noexcept
    int own_thread_number "covey_thread_number"
    void set_thread_number "covey_set_thread_number"(int thread) noexcept


cdef extern from "Python.h":
    unsigned long own_thread "PyThread_get_thread_ident"() noexcept
    int raise_in_thread "PyThreadState_SetAsyncExc"(unsigned long thread, object kind) noexcept


# CPython's locks work without the GIL on every platform, and any thread may release one.
cdef extern from "pythread.h" nogil:
    void* new_bell "PyThread_allocate_lock"() noexcept
    void free_bell "PyThread_free_lock"(void* bell) noexcept
    void ring_bell "PyThread_release_lock"(void* bell) noexcept
    int await_bell "PyThread_acquire_lock_timed"(void* bell, long long microseconds, int signals) noexcept
