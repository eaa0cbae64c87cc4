"""The program of a worker process. It talks in lines of JSON, over its standard input and output.

It says "started", is sent the job, and says "ready" or "refused". Then, for each batch that it is
sent, it says "accepted", a "result" for each run that it gets to, and "done".
"""

import ctypes
import dataclasses
import gc
import json
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Iterable
from typing import Any

import msgspec

from covey.sweep.job import Job
from covey.sweep.playing import GameRunner

IDLE_SECONDS = 3.0
"""A worker that is left alone for so long ends, since nobody tells one on another machine to."""
_BATCH_SECONDS = 1.0
"""After so long, it hands back the rest of a batch, for other workers to share."""
_PR_SET_PDEATHSIG = 1


def main() -> None:
    if sys.platform == "linux":  # Unlike `_listen`, this works while native code keeps the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # What the game prints is no answer.
    sys.stdout = sys.stderr

    def say(kind: str, content: object = None) -> None:
        answers.write(json.dumps([kind, content]).encode() + b"\n")
        answers.flush()

    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    say("started")
    job, roots = inbox.get()
    sys.argv = sys.argv[:1]
    player, tidier = GameRunner(msgspec.convert(job, Job), roots), _Tidier()
    if (refusal := player.check()) is not None:
        say("refused", refusal)
        _end()
    say("ready")
    while not tidier.is_worn_out:
        try:
            batch = inbox.get(timeout=IDLE_SECONDS)
        except queue.Empty:
            break
        say("accepted")
        deadline = time.monotonic() + _BATCH_SECONDS
        for _, parameters, seed in batch:
            say("result", dataclasses.asdict(player.play(parameters, seed)))
            tidier.tidy()
            if time.monotonic() > deadline or tidier.is_worn_out:
                break
        say("done")
    _end()


def _listen(requests: Iterable[bytes], inbox: queue.SimpleQueue[Any]) -> None:
    try:
        for line in requests:
            inbox.put(json.loads(line))
    finally:
        _end()  # The sweep has gone, so even a run that hangs must end.


def _end() -> None:
    os._exit(0)  # It waits for no thread that the game has left behind.


class _Tidier:
    """Keeps memory flat. A world's columns are large, but too few for Python to hurry over."""

    def __init__(self) -> None:
        self.is_worn_out = False
        """Libraries have kept so much from earlier runs that a new process should take over."""
        self._blocks = 0
        self._due = 0.0

    def tidy(self) -> None:
        start = time.monotonic()
        if start < self._due and not self._has_grown():
            return
        gc.collect()
        if not self._blocks:
            self._blocks = sys.getallocatedblocks()
            gc.freeze()  # The libraries are imported by now, and need no further looking at.
            return
        self.is_worn_out = self._has_grown()
        self._due = start + 20 * (time.monotonic() - start)

    def _has_grown(self) -> bool:
        return sys.getallocatedblocks() > 2 * self._blocks
