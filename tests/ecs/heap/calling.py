"""Calls the functions of the native heap as a kernel does, without the GIL."""

import ctypes
import functools
import gc
from ctypes import c_double, c_int64

import pytest

from covey.ecs.heap._runtime import layout, symbols, text_codes, text_symbols

LAYOUT = layout()
CODES = text_codes()
ADDRESSES = symbols() | text_symbols()
DOUBLE_RESULTS = {"ratio_of_wide", "round_float"}


def call(name, *arguments):
    """An argument is a float, an int, None for NULL, or a ctypes array."""
    values = [
        c_double(one) if isinstance(one, float) else c_int64(address_of(one)) for one in arguments
    ]
    result = c_double if name in DOUBLE_RESULTS else c_int64
    return ctypes.CFUNCTYPE(result, *map(type, values))(ADDRESSES[name])(*values)


def address_of(argument):
    return ctypes.addressof(argument) if isinstance(argument, ctypes.Array) else argument or 0


def words(address, count=1):
    return (c_int64 * count).from_address(address)


def member(address, name):
    return words(address + LAYOUT[name])[0]


def set_member(address, name, value):
    words(address + LAYOUT[name])[0] = value


def add_to_member(address, name, amount):
    words(address + LAYOUT[name])[0] += amount


def count_of(address):
    return words(address)[0]


def retain(address):
    words(address)[0] += count_of(address) > 0
    return address


def release(address):
    if count_of(address) == 1:
        call("destroy", address)
    elif count_of(address) > 1:
        words(address)[0] -= 1


def new_text(value):
    address = call("new_text", len(value))
    data = value.encode("utf-32-le", "surrogatepass")
    ctypes.memmove(address + LAYOUT["Text.characters"], data, len(data))
    return address


def read_text(address):
    data = ctypes.string_at(address + LAYOUT["Text.characters"], 4 * member(address, "Text.length"))
    return data.decode("utf-32-le", "surrogatepass")


def elements(address, stride=1):
    return words(member(address, "List.elements"), stride * member(address, "List.length"))


def append(address, *element):
    length, stride = member(address, "List.length"), len(element)
    if length == member(address, "List.capacity"):
        assert call("grow_list", address, 1)
    set_member(address, "List.length", length + 1)
    elements(address, stride)[length * stride :] = element


def new_heap():
    return (c_int64 * (LAYOUT["Heap"] // 8))()


def free_owned(address):
    heap = new_heap()
    call("bury", heap, address)
    call("end_run", heap)


def magnitudes(*numbers):
    data = b"".join(number.to_bytes(32, "little") for number in numbers)
    return (ctypes.c_uint32 * (8 * len(numbers))).from_buffer_copy(data)


class MallocInfo(ctypes.Structure):
    _fields_ = [("sizes", ctypes.c_size_t * 10)]


@functools.cache
def memory_gauge():
    """A function that gives the number of bytes in use."""
    try:
        if sanitizer := getattr(ctypes.CDLL(None), "__sanitizer_get_current_allocated_bytes", None):
            sanitizer.restype = ctypes.c_size_t
            return sanitizer
        mallinfo = ctypes.CDLL("libc.so.6").mallinfo2
    except (OSError, AttributeError, TypeError):
        pytest.skip("Only glibc says how much memory is in use.")
    mallinfo.restype = MallocInfo
    return lambda: sum(mallinfo().sizes[4:8:3])  # mapped blocks, and the rest


def leaks(action):
    """A leak shows in every round, while caches that fill up do not."""
    bytes_in_use = memory_gauge()
    for generation in [1] * 4 + [2] * 8:  # A full collection is slow, but empties the free lists.
        gc.collect(generation)
        before = bytes_in_use()
        action()
        gc.collect(generation)
        if bytes_in_use() <= before:
            return False
    return True
