"""Driving arcade_frames.py. arcade pins other versions of Pillow, so it has its own environment."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, Self

from benchmarks.bodies import DELTA, Bodies

ARCADE = "arcade==3.3.3"


class ArcadePeer:
    def __init__(self, bodies: Bodies, side: int, is_tuned: bool) -> None:
        uv = os.environ.get("UV") or shutil.which("uv")
        if uv is None:
            sys.exit("uv is needed to install arcade. Run the benchmarks through run.py.")
        environment = ["--no-project", "--isolated", "--python", sys.executable, "--with", ARCADE]
        script = Path(__file__).with_name("arcade_frames.py")
        self._process = subprocess.Popen(
            [uv, "run", "--quiet", *environment, "python", "-I", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._ask({"bodies": bodies.T.tolist(), "side": side, "delta": DELTA, "is_tuned": is_tuned})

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
            sys.exit("arcade did not start. It needs EGL: apt install libegl1 libgl1 libglu1-mesa")
        return json.loads(answer)
