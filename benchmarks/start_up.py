"""From starting Python to Breakout's first picture."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import PIL.Image

from benchmarks.race import Contender, Scale, race
from benchmarks.table import Row, absent, time_ratio

BASELINE = """
import numpy, llvmlite.binding, wgpu
wgpu.gpu.request_adapter_sync().request_device_sync()
"""


def breakout(scale: Scale) -> Iterator[Row]:
    """The cache is warm. Covey's figure includes saving the picture, and exiting."""
    with tempfile.TemporaryDirectory() as folder:
        picture = Path(folder) / "first.png"
        demo = ["-m", "covey", "demo", "breakout", "--headless", "--frames=1", "--screenshot"]

        def is_drawn() -> bool:
            with PIL.Image.open(picture) as image:
                return len(np.unique(np.asarray(image))) > 100

        contenders = [
            Contender("Covey", lambda: _python(*demo, str(picture)), is_drawn),
            Contender("The script", lambda: _python("-c", BASELINE), None),
        ]
        ours, theirs = race(contenders, 1 if scale.is_tiny else 8, expected=True)
    peer = "importing NumPy and LLVM, and making a wgpu device"
    yield time_ratio("Starting Breakout, up to its first picture", ours, peer, theirs, at_most=1.5)


def with_an_empty_cache(scale: Scale) -> Iterator[Row]:
    """It needs a display, for which `xvfb-run` will do."""
    work = "Starting Breakout in a window, with an empty cache"
    demo = ["-m", "covey", "demo", "breakout"]
    with tempfile.TemporaryDirectory() as warm:
        picture = f"--screenshot={Path(warm, 'last.png')}"  # Else one is left here, with no window.
        if "No window" in _python(*demo, "--frames=60", picture, COVEY_CACHE_DIR=warm):
            yield absent(work, "It needs a display.")
            return

        def start_cold() -> None:
            with tempfile.TemporaryDirectory() as empty:
                _python(*demo, "--frames=1", COVEY_CACHE_DIR=empty)

        contenders = [
            Contender("Cold", start_cold, lambda: any(Path(warm).glob("*.kernel"))),
            Contender("Warm", lambda: _python(*demo, "--frames=1", COVEY_CACHE_DIR=warm), None),
        ]
        ours, theirs = race(contenders, 1 if scale.is_tiny else 8, expected=True)
    yield time_ratio(work, ours, "a full cache", theirs, at_most=1.5)


def _python(*arguments: str, **variables: str) -> str:
    """Returns what it wrote to standard error."""
    command, environment = [sys.executable, *arguments], os.environ | variables
    done = subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    return done.stderr
