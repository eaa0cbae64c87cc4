"""Four systems in a row over the same entities, which are too many for the cache."""

from collections.abc import Callable, Iterator

from benchmarks import c_loop
from benchmarks.bodies import (
    DELTA,
    Bodies,
    Position,
    Velocity,
    random_bodies,
    read_bodies,
    spawn_bodies,
)
from benchmarks.move import ROUNDING, move
from benchmarks.race import Contender, Scale, race
from benchmarks.table import Row, speed_up
from covey import App, Mut, Query, Res, Time, Update, chain, compiled


def fall(time: Res[Time], bodies: Query[Mut[Velocity]]) -> None:
    for velocity in bodies:
        velocity.y -= 9.8 * time.delta


def drag(time: Res[Time], bodies: Query[Mut[Velocity]]) -> None:
    for velocity in bodies:
        velocity.x *= 1 - 0.5 * time.delta
        velocity.y *= 1 - 0.5 * time.delta


def confine(bodies: Query[Mut[Position]]) -> None:
    for position in bodies:
        position.x = min(max(position.x, -50.0), 50.0)
        position.y = min(max(position.y, -50.0), 50.0)


def against_c(scale: Scale) -> Iterator[Row]:
    count, frames = scale.entities(4_000_000, tiny=40_000), scale.repeats(3)
    bodies = random_bodies(count)
    contenders = [
        _covey(bodies, frames, compiled),
        _covey(bodies, frames, compiled(fastmath=True)),
        c_loop.contender([bodies], frames, source="in_a_row.c"),
    ]
    times = race(contenders, scale.repeats(25), 4 * frames * ROUNDING)
    exact, fast, c = (each / (count * frames) for each in times)
    work = f"Four compiled systems in a row, {count:,}"
    yield speed_up(work, exact, "four C loops", c, at_least=1)
    yield speed_up(f"{work}, `fastmath=True`", fast, "four C loops", c, at_least=1)


def _covey(
    bodies: Bodies, frames: int, compile_one: Callable[..., Callable[..., None]]
) -> Contender:
    app = App(threads=1).add_systems(Update, chain(*map(compile_one, (fall, drag, move, confine))))
    spawn_bodies(app.world, bodies)

    def run() -> None:
        for _ in range(frames):
            app.update(DELTA)

    return Contender("Covey", run, lambda: read_bodies(app.world))
