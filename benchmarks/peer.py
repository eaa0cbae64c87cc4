"""Driving another engine. It pins other versions of libraries, so it has its own environment."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, Self

from benchmarks.bodies import DELTA, Bodies

PEERS = {  # the version, and what else it needs
    "arcade": ("3.3.3", "EGL: apt install libegl1 libgl1 libglu1-mesa"),
    "pygfx": ("0.17.0", "Vulkan: apt install mesa-vulkan-drivers libvulkan1"),
}


class Absent(Exception):
    """A peer is not installed. The message says what it needs."""


class Process:
    """Python in an environment of its own, which answers each line of JSON with another."""

    def __init__(self, python: str, packages: list[str], *arguments: str | Path) -> None:
        uv = os.environ.get("UV") or shutil.which("uv")
        if uv is None:
            raise Absent("uv is needed to install peers. Run the benchmarks through run.py.")
        environment = ["--no-project", "--isolated", "--python", python]
        environment += [f"--with={package}" for package in packages]
        self._process = subprocess.Popen(
            [uv, "run", "--quiet", *environment, "python", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=Path(__file__).parents[1],
        )

    def ask(self, request: object) -> Any:
        """Raises `EOFError` if the process has ended."""
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(BrokenPipeError):
            print(json.dumps(request), file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            raise EOFError(f"The peer ended, with status {self._process.wait()}.")
        return json.loads(answer)

    def close(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self._process.communicate()


class Peer:
    """Runs `NAME_frames.py`, which is given the bodies and the settings."""

    def __init__(self, name: str, bodies: Bodies, **settings: object) -> None:
        version, needs = PEERS[name]
        script = Path(__file__).with_name(f"{name}_frames.py")
        self._process = Process(sys.executable, [f"{name}=={version}"], "-I", script)
        try:
            self._process.ask({"bodies": bodies.T.tolist(), "delta": DELTA, **settings})
        except EOFError:
            raise Absent(f"{name} did not start. It needs {needs}") from None

    def frame(self) -> int:
        return int(self._process.ask("frame"))

    def positions(self) -> list[list[float]]:
        return list(self._process.ask("positions"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.close()
