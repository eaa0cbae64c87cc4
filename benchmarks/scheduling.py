"""What the scheduler itself costs: to run a system, and to build a schedule."""

import itertools
import json
import tempfile
import types
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from benchmarks.bodies import DELTA, Position, Velocity
from benchmarks.race import Contender, Scale, race
from benchmarks.table import Row, time_ratio
from covey import App, Component, Mut, Query, Res, SystemSet, Time, Update, chain, compiled

COMPONENTS = [types.new_class(f"Data{number}", (Component,)) for number in range(20)]
SETS = [SystemSet(f"stage {number}") for number in range(10)]


def empty_systems(scale: Scale) -> Iterator[Row]:
    count, frames = scale.entities(200, tiny=5), scale.repeats(100)
    with ExitStack() as apps:

        def frames_of(make: Callable[[], Any] | None, threads: int | None) -> Contender:
            app = apps.enter_context(App(threads=threads))
            app.world.spawn(Position(), Velocity())
            for _ in range(count if make else 0):
                app.add_systems(Update, make())

            def run() -> None:
                for _ in range(frames):
                    app.update(DELTA)

            return Contender(f"Covey, threads={threads}", run, make and (lambda: _count_runs(app)))

        contenders = [
            frames_of(None, 1),
            frames_of(_compiled_system, 1),
            frames_of(_compiled_system, None),
            frames_of(_interpreted_system, 1),
            frames_of(_interpreted_system, None),
            *_calls_and_bare_loop(count * frames),
        ]
        times = [best / frames for best in race(contenders, scale.repeats(100), expected=count)]
    empty, native, native_by_default, python, python_by_default, calls, loop = times
    call = max(calls - loop, 1e-9) / count  # At tiny sizes, noise outweighs the calls.
    for kind, one_thread, by_default, at_most in (
        ("empty compiled systems", native, native_by_default, 4),
        ("empty interpreted systems with two parameters", python, python_by_default, 10),
    ):
        each = (one_thread - empty) / count
        yield time_ratio(f"Each of {count} {kind}", each, "an empty Python call", call, at_most)
        work = f"A frame of {count} {kind}, default threads"
        yield time_ratio(work, by_default, "one thread", one_thread, at_most=1.2)


def _compiled_system() -> Callable[..., None]:
    @compiled
    def nothing() -> None:
        pass

    return nothing


def _interpreted_system() -> Callable[..., None]:
    def nothing(time: Res[Time], bodies: Query[tuple[Mut[Position], Velocity]]) -> None:
        pass

    return nothing


def _calls_and_bare_loop(count: int) -> list[Contender]:
    def nothing() -> None:
        pass

    def calls(function: Callable[[], None] = nothing) -> None:
        for _ in itertools.repeat(None, count):
            function()

    def loop() -> None:
        for _ in itertools.repeat(None, count):
            pass

    return [Contender("Calls", calls, None), Contender("A bare loop", loop, None)]


def _count_runs(app: App) -> int:
    """An empty system leaves no result, so a trace of one more frame shows that it ran."""
    app.profiler.start()
    app.update(DELTA)
    app.profiler.stop()
    with tempfile.TemporaryDirectory() as folder:
        app.profiler.save(path := Path(folder, "trace.json"))
        events = json.loads(path.read_text())["traceEvents"]
    return sum(event.get("cat") == "system" for event in events)


def building(scale: Scale) -> Iterator[Row]:
    small = scale.entities(100, tiny=10)
    contenders = [_Build(10 * small).contender(), _Build(small).contender()]
    ours, theirs = race(contenders, scale.repeats(15), expected=True)
    work = f"Adding {10 * small:,} systems, and their first frame"
    yield time_ratio(work, ours, f"{small} systems", theirs, at_most=15)


class _Build:
    """Systems with conflicts, in ten chained sets. Every third is also after the one before it.

    They are added last first, so that only the rules can put them right.
    """

    def __init__(self, count: int) -> None:
        self.count = count

    def contender(self) -> Contender:
        return Contender(f"{self.count} systems", self.run, self.ran_in_order, self.prepare)

    def prepare(self) -> None:
        self.app = App(threads=1)
        self.ran: list[int] = []
        self.systems = [self._system(number) for number in range(self.count)]

    def run(self) -> None:
        self.app.configure_set(Update, chain(*SETS))
        for number, system in reversed(list(enumerate(self.systems))):
            after = self.systems[number - 1] if number % 3 == 1 else ()
            self.app.add_systems(Update, system, in_set=SETS[self._stage(number)], after=after)
        self.app.update(DELTA)

    def ran_in_order(self) -> bool:
        stages = [self._stage(number) for number in self.ran]
        place = {number: at for at, number in enumerate(self.ran)}
        return (
            sorted(self.ran) == list(range(self.count))
            and stages == sorted(stages)
            and all(place[number - 1] < place[number] for number in range(1, self.count, 3))
        )

    def _stage(self, number: int) -> int:
        return number * len(SETS) // self.count

    def _system(self, number: int) -> Callable[..., None]:
        written, read = (COMPONENTS[(number + offset) % len(COMPONENTS)] for offset in (0, 7))

        def system(time: Res[Time], rows: Query[tuple[Mut[written], read]]) -> None:
            self.ran.append(number)

        return system
