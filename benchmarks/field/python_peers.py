"""Driving pybevy and microecs, which need Python 3.12 and so have processes of their own."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.peer import Absent, Process
from benchmarks.race import Contender

PACKAGES = {"pybevy": ["pybevy[numba]==0.2.1"], "microecs": ["microecs==0.8.7"]}


class PythonPeer:
    """Raises `Absent` if uv cannot set it up."""

    def __init__(self, name: str) -> None:
        self.name = name
        python = os.environ.get("PEER_PYTHON", "3.12")
        self._process = Process(python, PACKAGES[name], "-m", "benchmarks.field.serve", name)
        try:
            self.version = self._ask("version")
        except EOFError:
            self.close()
            needs = "Python 3.12, which uv finds or `PEER_PYTHON` names"
            raise Absent(f"{name} did not start. It needs {needs}.") from None

    @contextlib.contextmanager
    def contender(self, workload: str, count: int, frames: int) -> Iterator[Contender]:
        self._ask("start", workload, count)
        yield Contender(
            self.name,
            lambda: self._ask("run", frames),
            self._result,
            lambda: self._ask("prepare"),
            times_itself=True,
        )
        self._ask("stop")

    def close(self) -> None:
        self._process.close()

    def _result(self) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "result.npy")
            self._ask("write_result", str(path))
            return np.load(path)

    def _ask(self, *request: object) -> Any:
        return self._process.ask(request)
