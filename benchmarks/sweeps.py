"""A whole sweep, with starting its workers, on two processes against one."""

import math
from collections.abc import Iterator

from benchmarks.race import Contender, Scale, race
from benchmarks.sweep_game import create_app
from benchmarks.table import Row, speed_up
from covey.sweep import Result, sweep


def two_processes(scale: Scale) -> Iterator[Row]:
    seeds, frames = scale.entities(400, tiny=4), scale.entities(600, tiny=5)
    count = scale.entities(10_000)

    def contender(name: str, workers: int) -> Contender:
        results: list[Result] = []

        def run() -> None:
            results[:] = sweep(
                create_app,
                {"count": [count]},
                seeds=seeds,
                frames=frames,
                workers=workers,
                progress=False,
            )

        return Contender(
            name, run, lambda: [r.measurements.get("value", math.nan) for r in results]
        )

    contenders = [contender("Two processes", 2), contender("One process", 1)]
    two, one = race(contenders, 1 if scale.is_tiny else 3)
    work = f"A sweep of {seeds:,} runs of {frames:,} frames and {count:,} entities, two processes"
    yield speed_up(work, two, "one process", one, at_least=1.7)
