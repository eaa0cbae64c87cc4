"""Frames of compute-bound systems, on two threads against one."""

from collections.abc import Callable, Iterator

import numpy as np

from benchmarks.bodies import DELTA
from benchmarks.busywork import Work, calibrate, churn, new_work, steps_per_millisecond, system_for
from benchmarks.race import Contender, Scale, race
from benchmarks.table import Row, duration, speed_up
from covey import App, Component, Mut, Query, Res, ResMut, Update, batch, chain, compiled

Left, Right = map(new_work, ("Left", "Right"))
Input, Ai, Move, Collide, Sound = map(new_work, ("Input", "Ai", "Move", "Collide", "Sound"))
MILLISECONDS = {Input: 1, Ai: 3, Move: 1, Collide: 2, Sound: 1}


class Cell(Component):
    value: float


@compiled
def churn_cells(work: Res[Work], cells: Query[Mut[Cell]]) -> None:
    for cell in cells:
        cell.value = churn(cell.value, work.steps)


@compiled
def ai_that_reads_move(work: ResMut[Ai], move: Res[Move]) -> None:
    work.value = churn((work.value + move.value) / 2, work.steps)


def two_systems(scale: Scale) -> Iterator[Row]:
    steps = round(2 * steps_per_millisecond(scale, compiled))

    def build(app: App) -> None:
        for kind in (Left, Right):
            app.insert_resource(kind(steps)).add_systems(Update, compiled(system_for(kind)))

    two, one = _race_threads(scale, build, _values_of(Left, Right))
    work = "A frame of two independent compiled systems of 2 ms, two threads"
    yield speed_up(work, two, "one thread", one, at_least=1.7)


def split_by_rows(scale: Scale) -> Iterator[Row]:
    count = scale.entities(10_000)

    def add_cells(app: App) -> None:
        app.world.spawn_batch(count, batch(Cell, value=np.linspace(0.1, 0.9, count)))
        app.add_systems(Update, churn_cells)

    def read_cells(app: App) -> list[float]:
        return [cell.value for cell in app.world.query(Cell)]

    with App(threads=1).add_plugins(add_cells) as app:
        steps = round(2 * calibrate(scale, app))
    two, one = _race_threads(
        scale, lambda app: add_cells(app.insert_resource(Work(steps))), read_cells
    )
    work = f"A frame of one compiled system of 2 ms over {count:,} rows, two threads"
    yield speed_up(work, two, "one thread", one, at_least=1.7)


def beside_python(scale: Scale) -> Iterator[Row]:
    native = round(0.2 * steps_per_millisecond(scale, compiled))
    python = round(2 * steps_per_millisecond(scale, lambda system: system))

    def build(app: App) -> None:
        app.insert_resource(Left(native)).insert_resource(Right(python))
        app.add_systems(Update, chain(*(compiled(system_for(Left)) for _ in range(10))))
        app.add_systems(Update, system_for(Right))

    two, one = _race_threads(scale, build, _values_of(Left, Right))
    work = "A frame of ten chained compiled systems of 0.2 ms and 2 ms of Python, two threads"
    yield speed_up(work, two, "one thread", one, at_least=1.6)


def five_systems(scale: Scale) -> Iterator[Row]:
    """All but AI are chained. AI is added second, so if it conflicts with move, move must wait."""
    rate = steps_per_millisecond(scale, compiled)
    for ai, case, ideal in (
        (ai_that_reads_move, "AI reads what move writes", 7),
        (compiled(system_for(Ai)), "AI is independent", 5),
    ):

        def build(app: App, ai: Callable[..., None] = ai) -> None:
            for kind, milliseconds in MILLISECONDS.items():
                app.insert_resource(kind(round(milliseconds * rate)))
            first, *rest = (compiled(system_for(kind)) for kind in (Input, Move, Collide, Sound))
            app.add_systems(Update, first, ai).add_systems(Update, chain(*rest), after=first)

        two, one = _race_threads(scale, build, _values_of(*MILLISECONDS))
        work = f"A frame of five systems, where {case}, two threads"
        yield duration(work, two, "one thread", one, sum(MILLISECONDS.values()), ideal, within=0.1)


def _values_of(*kinds: type[Work]) -> Callable[[App], list[float]]:
    return lambda app: [app.world.resource(kind).value for kind in kinds]


def _race_threads(
    scale: Scale, build: Callable[[App], None], read: Callable[[App], list[float]]
) -> list[float]:
    """The time of a frame on two threads, and on one."""
    frames = scale.repeats(5)

    def contender(name: str, app: App) -> Contender:
        def run() -> None:
            for _ in range(frames):
                app.update(DELTA)

        build(app)
        return Contender(name, run, lambda: read(app))

    with App(threads=2) as two, App(threads=1) as one:
        contenders = [contender("Two threads", two), contender("One thread", one)]
        return [best / frames for best in race(contenders, scale.repeats(40))]
