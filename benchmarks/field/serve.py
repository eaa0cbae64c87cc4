"""The process of a Python peer. Each line of input names a method of `Server`, with arguments."""

import gc
import importlib
import json
import os
import sys
import time
from importlib.metadata import version

import numpy as np

from benchmarks.field import rules


class Server:
    def __init__(self, engine: str) -> None:
        self.engine = engine
        self.workloads = {}
        for part in ("usual", "battle"):
            self.workloads |= vars(importlib.import_module(f"benchmarks.field.{engine}_{part}"))

    def version(self) -> str:
        return version(self.engine)

    def start(self, workload: str, count: int) -> None:
        self.simulation = self.workloads[workload](count)

    def prepare(self) -> None:
        self.simulation.prepare()

    def run(self, frames: int) -> int:
        frame, start = self.simulation.frame, time.perf_counter_ns()
        for _ in range(frames):
            frame()
        return time.perf_counter_ns() - start

    def write_result(self, path: str) -> None:
        np.save(path, rules.in_order(self.simulation.result()))

    def stop(self) -> None:
        self.simulation.close()
        del self.simulation
        gc.collect()


def main() -> None:
    # What an engine prints must not be taken for an answer.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    server = Server(sys.argv[1])
    gc.disable()
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(server, method)(*arguments)), file=answers, flush=True)


if __name__ == "__main__":
    main()
