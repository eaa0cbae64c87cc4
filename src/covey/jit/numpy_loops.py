"""The addresses of NumPy's own inner loops, which are C functions that need no interpreter.

A kernel that calls them has NumPy's results, whichever SIMD or BLAS routines this machine uses.
"""

import ctypes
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


def ufunc_named(name: str) -> Any:
    return getattr(np._core.umath, name)  # type: ignore[attr-defined]


def loop_of(name: str, types: str) -> tuple[int, int]:
    """The function, and the data that it is given. `types` is one of the ufunc's, as in `dd->d`."""
    ufunc = ufunc_named(name)
    position = ufunc.types.index(types)
    fields = _Ufunc.from_address(id(ufunc) + object.__basicsize__)
    assert (fields.nin, fields.nout) == (ufunc.nin, ufunc.nout) and fields.functions[position]
    return fields.functions[position], (fields.data and fields.data[position]) or 0
