from libc.stdint cimport uintptr_t

cdef extern from "covey/ecs/core/aborts.h":
    void begin_catching_aborts()
    void end_catching_aborts()
    bint call_catching_abort(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t *) nogil
