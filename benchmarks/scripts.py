"""What it costs to run scripts, against calling the methods of plain objects."""

from collections.abc import Iterator

from benchmarks.bodies import DELTA
from benchmarks.race import Contender, Scale, race
from benchmarks.table import Row, time_ratio
from covey import App, Res, Time
from covey.scripting import Script, ScriptPlugin


class Stopwatch(Script):
    seconds: float = 0.0

    def update(self, time: Res[Time]) -> None:
        self.seconds += time.delta


class PlainTime:
    def __init__(self) -> None:
        self.delta = DELTA


class PlainStopwatch:
    def __init__(self) -> None:
        self.seconds = 0.0

    def update(self, time: PlainTime) -> None:
        self.seconds += time.delta


def against_methods(scale: Scale) -> Iterator[Row]:
    count = scale.entities(10_000)
    objects, time = [PlainStopwatch() for _ in range(count)], PlainTime()

    def call_methods() -> None:
        for each in objects:
            each.update(time)

    with App(threads=1).add_plugins(ScriptPlugin()) as app:
        app.world.spawn_batch(count, Stopwatch())
        contenders = [
            Contender(
                "Covey",
                lambda: app.update(DELTA),
                lambda: [each.seconds for each in app.world.query(Stopwatch)],
            ),
            Contender("Python", call_methods, lambda: [each.seconds for each in objects]),
        ]
        ours, theirs = race(contenders, scale.repeats(200))
    work = f"A frame of {count:,} scripts that each add to a field"
    yield time_ratio(work, ours, "methods of plain objects", theirs, at_most=3)
