"""Driving another engine. It pins other versions of libraries, so it has its own environment."""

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


class Peer:
    """Runs `NAME_frames.py`, which is given the bodies and the settings."""

    def __init__(self, name: str, bodies: Bodies, **settings: object) -> None:
        self._name, package = name, f"{name}=={PEERS[name][0]}"
        uv = os.environ.get("UV") or shutil.which("uv")
        if uv is None:
            sys.exit(f"uv is needed to install {name}. Run the benchmarks through run.py.")
        environment = ["--no-project", "--isolated", "--python", sys.executable, "--with", package]
        script = Path(__file__).with_name(f"{name}_frames.py")
        self._process = subprocess.Popen(
            [uv, "run", "--quiet", *environment, "python", "-I", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._ask({"bodies": bodies.T.tolist(), "delta": DELTA, **settings})

    def frame(self) -> int:
        return int(self._ask("frame"))

    def positions(self) -> list[list[float]]:
        return list(self._ask("positions"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.communicate()

    def _ask(self, request: object) -> Any:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(request), file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            sys.exit(f"{self._name} did not start. It needs {PEERS[self._name][1]}")
        return json.loads(answer)
