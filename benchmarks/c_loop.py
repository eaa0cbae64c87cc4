"""Building the C loops, and laying out their columns."""

import ctypes
import functools
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from benchmarks.bodies import DELTA, Bodies
from benchmarks.race import Contender

FLAGS = ("-O3", "-march=native")
CACHE_LINE = 64


class Table(ctypes.Structure):
    _fields_ = (("count", ctypes.c_int64), ("columns", ctypes.c_void_p * 4))


def contender(
    tables: Sequence[Bodies], frames: int, real: str = "float", source: str = "move.c"
) -> Contender:
    """With "double" as `real`, it does the 64-bit arithmetic that Python does."""
    run_frames = _build(real, source)
    copies = [_aligned_copy(bodies) for bodies in tables]
    described = (Table * len(copies))(
        *[Table(copy.shape[1], tuple(column.ctypes.data for column in copy)) for copy in copies]
    )
    run = functools.partial(run_frames, described, len(copies), frames, DELTA)
    return Contender(f"C with {real}", run, lambda: np.hstack(copies))


def _aligned_copy(bodies: Bodies) -> Bodies:
    """C gets what Covey gives itself: columns that start on cache lines, never a page apart."""
    lines = -(-bodies[0].nbytes // CACHE_LINE) | 1
    memory = np.zeros((len(bodies) * lines + 1) * CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    columns = memory[start : start - CACHE_LINE].view(np.float32).reshape(len(bodies), -1)
    copy = columns[:, : bodies.shape[1]]
    copy[:] = bodies
    return copy


def build_library(compiler: str, name: str, *flags: str) -> ctypes.CDLL:
    source = Path(__file__).with_name(name)
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "peer.so")
        try:
            command = [compiler, *FLAGS, *flags, "-shared", "-fPIC", source, "-o", library]
            subprocess.run(command, check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"{name} could not be built, and this workload needs it: {error}")
        return ctypes.CDLL(str(library))


@functools.cache
def _build(real: str, name: str) -> Callable[..., None]:
    function = build_library("cc", name, f"-DREAL={real}").run_frames
    function.argtypes = (ctypes.POINTER(Table), ctypes.c_int64, ctypes.c_int64, ctypes.c_double)
    function.restype = None
    return function
