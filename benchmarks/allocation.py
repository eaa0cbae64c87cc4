"""Measuring how much memory a value holds, touched or not."""

import ctypes
import gc
import sys
import tracemalloc
from collections.abc import Callable


class MallocInfo(ctypes.Structure):
    """glibc's `struct mallinfo2`."""

    _fields_ = (
        ("_before", ctypes.c_size_t * 4),
        ("mapped", ctypes.c_size_t),
        ("_between", ctypes.c_size_t * 2),
        ("in_use", ctypes.c_size_t),
        ("_after", ctypes.c_size_t * 2),
    )


def bytes_held(make: Callable[[], object]) -> int:
    """The larger of two counts, since each has a blind spot.

    tracemalloc sees Python's and NumPy's allocations, and not those of C code. malloc's own count,
    which only glibc gives, sees those but not small Python objects.
    """
    tracemalloc.start()
    try:
        traced = _growth(make, lambda: tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    return max(traced, _growth(make, _malloc_total))


def _growth(make: Callable[[], object], total: Callable[[], int]) -> int:
    gc.collect()
    before = total()
    value = make()
    gc.collect()
    after = total()
    del value
    return after - before


def _malloc_total() -> int:
    ask = getattr(ctypes.CDLL(None), "mallinfo2", None) if sys.platform == "linux" else None
    if ask is None:
        return 0
    ask.restype = MallocInfo
    info = ask()
    return int(info.mapped + info.in_use)
