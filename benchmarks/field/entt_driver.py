"""Finding EnTT, building its driver, and calling that."""

import contextlib
import ctypes
import functools
import hashlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from benchmarks.field import rules
from benchmarks.peer import Absent
from benchmarks.race import Contender

CONSTANTS = ("DELTA", "TABLES", "INVERSIONS", "KEPT_FROM", "LIFE", "RADIUS", "CELL_SIZE")
FLAGS = ("-std=c++20", "-O3", "-march=native", "-DNDEBUG")
# Without these, calls within a shared library cannot be inlined as they are in a program.
AS_A_LIBRARY = ("-fPIC", "-fno-semantic-interposition", "-fvisibility-inlines-hidden")


class Entt:
    """Raises `Absent` if there is no C++ compiler, or that cannot find EnTT."""

    name = "EnTT"

    def __init__(self) -> None:
        self._library = _load(os.environ.get("ENTT_INCLUDE"))
        self.version = self._library.version().decode()

    @contextlib.contextmanager
    def contender(self, workload: str, count: int, frames: int) -> Iterator[Contender]:
        library, ships = self._library, rules.ships(count)
        start = {"HeavyCompute": rules.matrices, "BulletHell": rules.first_bullets}
        values = start.get(workload, rules.values)(count)
        simulation = ctypes.c_void_p(
            library.create(
                workload.encode(), values.ctypes.data, count, ships.ctypes.data, ships.shape[1]
            )
        )
        try:
            yield Contender(
                self.name,
                functools.partial(library.run_frames, simulation, frames),
                lambda: rules.in_order(self._rows(simulation)),
                functools.partial(library.prepare, simulation),
            )
        finally:
            library.destroy(simulation)

    def close(self) -> None:
        """It runs in this process."""

    def _rows(self, simulation: ctypes.c_void_p) -> Iterator[Any]:
        for index in range(self._library.take_result(simulation)):
            row = np.empty(self._library.row_size(index))
            self._library.copy_row(index, row.ctypes.data)
            yield row


@functools.cache
def _load(include: str | None) -> ctypes.CDLL:
    library = ctypes.CDLL(str(_build(include)))
    pointer, number = ctypes.c_void_p, ctypes.c_long
    for name, result, *arguments in [
        ("version", ctypes.c_char_p),
        ("create", pointer, ctypes.c_char_p, pointer, number, pointer, number),
        ("destroy", None, pointer),
        ("prepare", None, pointer),
        ("run_frames", None, pointer, number),
        ("take_result", number, pointer),
        ("row_size", number, number),
        ("copy_row", None, number, pointer),
    ]:
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def _build(include: str | None) -> Path:
    """Compiling is slow, so the library is kept, under a digest of all that goes into it."""
    command = ["c++", *FLAGS, *AS_A_LIBRARY, str(Path(__file__).with_suffix(".cpp"))]
    command += [f"-D{name}={getattr(rules, name)}" for name in CONSTANTS]
    command += [f"-I{include}"] if include else []
    try:
        # The predefined macros tell the compiler's version and the processor's features.
        source = subprocess.run([*command, "-E", "-dD"], capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        raise Absent("EnTT needs `c++`, and its headers' folder in `ENTT_INCLUDE`.") from None
    digest = hashlib.sha256(source + repr(command).encode()).hexdigest()[:16]
    folder = platformdirs.user_cache_path("covey-benchmarks", ensure_exists=True)
    path = folder / f"entt-{digest}.so"
    if not path.exists():
        draft = path.with_suffix(f".{os.getpid()}")
        subprocess.run([*command, "-shared", "-o", draft], check=True)
        draft.replace(path)
    return path
