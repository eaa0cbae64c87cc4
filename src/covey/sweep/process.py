"""A worker process, as seen by the thread that owns it.

Every back end runs games in these. That gives all of them one hash seed, and lets all of them
survive a run that crashes and stop one that hangs.
"""

import contextlib
import json
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

import msgspec

from covey.sweep.job import WORKER_VARIABLE, Job, Run
from covey.sweep.results import Result, SweepError

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_PROGRAM = "from covey.sweep.worker import main; main()"


class WorkerProcess:
    def __init__(self, job: Job, roots: list[str]) -> None:
        self.job, self.roots = job, roots
        self.has_ended = False
        self._is_ready = False
        self._answers: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        is_at_home = roots == job.roots and os.path.isdir(job.directory)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=job.directory if is_at_home else next(iter(roots), None),
            env={**_ONE_THREAD, **os.environ, "PYTHONHASHSEED": "0", WORKER_VARIABLE: "1"},
            start_new_session=True,  # Ctrl-C is for the sweep, which then ends its workers.
        )
        threading.Thread(target=self._listen, name="covey-sweep-listener", daemon=True).start()

    def play(self, runs: list[Run], report: Callable[[int, Result], object]) -> None:
        """Report the results of the first runs. They may be fewer than all, and even none."""
        if not self._is_ready:
            self._load()
        self._send(runs)
        if self._next(None)[0] != "accepted":  # It had just given up waiting, or was worn out.
            return
        for number, parameters, seed in runs:
            kind, content = self._next(self.job.timeout)
            if kind == "done":
                return
            if kind != "result":
                report(number, Result(parameters, seed, error=f"The run {content}."))
                return
            report(number, Result(**content))
        self._next(self.job.timeout)

    def stop(self) -> None:
        """From any thread. It also ends the programs that the game has started."""
        self.has_ended = True
        if self._process.returncode is None:
            with contextlib.suppress(OSError):
                if sys.platform == "win32":
                    self._process.kill()
                else:
                    os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _load(self) -> None:
        kind, content = self._next(None)
        if kind == "started":
            self._send([msgspec.to_builtins(self.job), self.roots])
            # A limit that is fair to a run can be too short for importing libraries.
            kind, content = self._next(self.job.timeout and max(self.job.timeout, 60.0))
        if kind != "ready":
            self.stop()
            raise SweepError(content if kind == "refused" else f"Loading the game {content}.")
        self._is_ready = True

    def _send(self, message: object) -> None:
        assert self._process.stdin is not None
        with contextlib.suppress(OSError, ValueError):  # The next answer says that it has ended.
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def _next(self, timeout: float | None) -> tuple[str, Any]:
        try:
            answer = self._answers.get(timeout=timeout)
        except queue.Empty:
            answer = "ended", f"took more than {timeout:g} s, and was stopped"
        if answer[0] == "ended":
            self.stop()
        return answer

    def _listen(self) -> None:
        assert self._process.stdin is not None and self._process.stdout is not None
        with self._process.stdout as lines:
            for line in lines:
                # What is no JSON was printed as Python started, or was cut short by a crash.
                with contextlib.suppress(ValueError, TypeError):
                    kind, content = json.loads(line)
                    self._answers.put((kind, content))
        self.stop()
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        self._answers.put(("ended", _ending(self._process.returncode)))


def _ending(status: int) -> str:
    if status >= 0:
        return f"ended its process, with status {status}"
    name = next((each.name for each in signal.Signals if each == -status), f"signal {-status}")
    hint = ", perhaps for using too much memory" if name == "SIGKILL" else ""
    return f"had its process killed by {name}{hint}"
