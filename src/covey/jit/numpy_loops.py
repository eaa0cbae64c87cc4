"""The addresses of NumPy's own inner loops, which are C functions that need no interpreter.

A kernel that calls them has NumPy's results, whichever SIMD or BLAS routines this machine uses.
"""

import ctypes
import functools
from typing import Any

import numpy as np


class _Ufunc(ctypes.Structure):
    """What follows the object's header in the `PyUFuncObject` of NumPy's public C interface."""

    _fields_ = (
        ("nin", ctypes.c_int),
        ("nout", ctypes.c_int),
        ("nargs", ctypes.c_int),
        ("identity", ctypes.c_int),
        ("functions", ctypes.POINTER(ctypes.c_void_p)),
        ("data", ctypes.POINTER(ctypes.c_void_p)),
    )


class _ArrayFunctions(ctypes.Structure):
    """The `PyArray_ArrFuncs` of the same interface."""

    _fields_ = (
        ("casts_and_copies", ctypes.c_void_p * 26),
        ("argmax", ctypes.c_void_p),
        ("dot_to_fill", ctypes.c_void_p * 6),
        ("sort", ctypes.c_void_p),
        ("heap_sort", ctypes.c_void_p),
        ("stable_sort", ctypes.c_void_p),
        ("argsort", ctypes.c_void_p),
        ("heap_argsort", ctypes.c_void_p),
        ("stable_argsort", ctypes.c_void_p),
        ("casting_rules", ctypes.c_void_p * 7),
        ("argmin", ctypes.c_void_p),
    )


_GET_ARRAY_FUNCTIONS = 365  # its place in the table of that interface


def ufunc_named(name: str) -> Any:
    return getattr(np._core.umath, name)  # type: ignore[attr-defined]


@functools.cache
def _keep_freed_memory() -> None:
    """Once it has freed a block this large, glibc reuses the memory of temporary arrays.

    Otherwise it returns that to the system in each frame, and the page faults outlast the work.
    """
    np.empty(16 * 2**20, np.uint8)


def loop_of(name: str, types: str) -> tuple[int, int]:
    """The function, and the data that it is given. `types` is one of the ufunc's, as in `dd->d`."""
    _keep_freed_memory()
    ufunc = ufunc_named(name)
    position = ufunc.types.index(types)
    fields = _Ufunc.from_address(id(ufunc) + object.__basicsize__)
    assert (fields.nin, fields.nout) == (ufunc.nin, ufunc.nout) and fields.functions[position]
    return fields.functions[position], (fields.data and fields.data[position]) or 0


def row_function(name: str, dtype: str) -> int:
    """One that sorts or searches a contiguous row."""
    unwrap = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_void_p), ctypes.py_object, ctypes.c_char_p)
    capsule = np._core._multiarray_umath._ARRAY_API  # type: ignore[attr-defined]
    table = unwrap(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, None)
    get = ctypes.PYFUNCTYPE(ctypes.POINTER(_ArrayFunctions), ctypes.py_object)
    return int(getattr(get(table[_GET_ARRAY_FUNCTIONS])(np.dtype(dtype)).contents, name))
