"""Allocating and growing native memory."""

import cython
import numpy as np
from cython import NULL, cast, p_char, p_void, pointer
from cython.cimports.covey.ecs.core.collector import PyGC_Disable, PyGC_Enable
from cython.cimports.covey.ecs.core.layout import Bytes
from cython.cimports.cpython.buffer import PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.stdlib import realloc
from cython.cimports.libc.string import memcpy


@cython.cfunc
def address_of(array: object) -> p_char:
    """Large buffers are NumPy arrays: they get huge pages, and a view keeps them alive."""
    view = cython.declare(cython.Py_buffer)
    PyObject_GetBuffer(array, cython.address(view), PyBUF_WRITABLE)
    address: p_char = cast(p_char, view.buf)
    PyBuffer_Release(cython.address(view))
    return address


@cython.cfunc
def widened(array: object, size: int64_t) -> object:
    """A copy of `array`, padded with zeros."""
    wider = np.zeros(size, array.dtype)
    wider[: len(array)] = array
    return wider


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def pause_collector() -> cython.bint:
    """Allocating can run the collector, and so a `__del__` that uses a half-changed world."""
    return PyGC_Disable()


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def resume_collector(was_collecting: cython.bint) -> cython.void:
    if was_collecting:
        PyGC_Enable()


@cython.cfunc
def resized(memory: p_void, size: int64_t) -> p_void:
    memory = realloc(memory, max(size, 1))
    if memory == NULL:
        raise MemoryError()
    return memory


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def append_bytes(buffer: pointer[Bytes], size: int64_t) -> p_char:
    """Room for `size` more bytes at the end, or NULL when memory has run out."""
    if buffer.size + size > buffer.capacity:
        capacity: int64_t = 2 * (buffer.size + size)
        data: p_char = cast(p_char, realloc(buffer.data, capacity))
        if data == NULL:
            return NULL
        buffer.data = data
        buffer.capacity = capacity
    buffer.size += size
    return buffer.data + buffer.size - size


@cython.cfunc
def bytes_of(buffer: pointer[Bytes]) -> bytes:
    return buffer.data[: buffer.size] if buffer.size else b""


@cython.cfunc
def refill(buffer: pointer[Bytes], content: bytes) -> cython.int:
    buffer.size = 0
    if content:
        place: p_char = append_bytes(buffer, len(content))
        if place == NULL:
            raise MemoryError()
        memcpy(place, cast(p_char, content), len(content))
    return 0
