"""From starting Python to Breakout's first picture, with a warm compile cache."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import PIL.Image

from benchmarks.race import Contender, Scale, race
from benchmarks.table import Row, time_ratio

BASELINE = "import numba, wgpu; wgpu.gpu.request_adapter_sync().request_device_sync()"


def breakout(scale: Scale) -> Iterator[Row]:
    """The whole process is timed, so Covey's figure includes saving the picture, and exiting."""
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
    peer = "importing numba and making a wgpu device"
    yield time_ratio("Starting Breakout, up to its first picture", ours, peer, theirs, at_most=1.5)


def _python(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
