"""Reaching miniaudio's C functions."""

import functools
from typing import Any


@functools.cache
def load_miniaudio() -> tuple[Any, Any]:
    """Its cffi `ffi` and `lib`.

    The Python wrapper around them takes twenty times as long to import, since it brings in
    urllib, and it would run the device's callback under the GIL.
    """
    from _miniaudio import ffi, lib  # type: ignore[import-not-found]

    lib.init_miniaudio()
    return ffi, lib
