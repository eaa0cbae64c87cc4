"""Surviving a library's call of abort(). Python cannot: its signal handlers run too late."""

from libc.stdint cimport uintptr_t

cdef extern from "covey/render/aborts.h":
    void begin_catching_aborts()
    void end_catching_aborts()
    bint call_catching_abort(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t *) nogil


def call(uintptr_t function, uintptr_t first, uintptr_t second=0, uintptr_t third=0):
    """Call a C function of up to three integers or pointers. Returns None if it aborts."""
    cdef uintptr_t result = 0
    cdef bint has_returned
    begin_catching_aborts()
    with nogil:
        has_returned = call_catching_abort(function, first, second, third, &result)
    end_catching_aborts()
    return result if has_returned else None
