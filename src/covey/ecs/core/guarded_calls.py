"""Surviving a library's call of abort(). Python cannot: its signal handlers run too late."""

import cython
from cython.cimports.covey.ecs.core.aborts import (
    begin_catching_aborts,
    call_catching_abort,
    end_catching_aborts,
)
from cython.cimports.libc.stdint import uintptr_t


def call_guarded(
    function: uintptr_t, first: uintptr_t, second: uintptr_t = 0, third: uintptr_t = 0
) -> object:
    """Call the C function at an address with up to three integers or pointers, without the GIL.

    Return its result, or None if it called `abort()`. On Windows an abort ends the process.
    """
    result: uintptr_t = 0
    has_returned: cython.bint
    begin_catching_aborts()
    with cython.nogil:
        has_returned = call_catching_abort(function, first, second, third, cython.address(result))
    end_catching_aborts()
    return result if has_returned else None
