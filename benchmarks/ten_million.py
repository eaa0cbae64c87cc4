"""Covey at 10,000,000 entities against Covey at 1,000,000."""

import contextlib
from collections.abc import Iterator

from benchmarks import c_loop
from benchmarks.allocation import bytes_held
from benchmarks.bodies import DELTA, random_bodies, read_bodies, spawn_bodies
from benchmarks.field.duel import BULLET_HELL, COMMANDS, USUAL, Workload
from benchmarks.move import ROUNDING, move
from benchmarks.race import Contender, Disagreement, Scale, race
from benchmarks.table import Row, growth, size
from covey import App, Update, World, compiled

FRAMES = 3


def against_one_million(scale: Scale) -> Iterator[Row]:
    small, large = scale.entities(1_000_000, tiny=200), scale.entities(10_000_000, tiny=2_000)
    (ours, c), (ours_large, c_large) = _moving(small, scale), _moving(large, scale)
    yield growth(f"Move, {large:,}", ours_large, f"{small:,}", ours, c_large / c)
    for workload in (*USUAL, BULLET_HELL, *COMMANDS):
        if workload.name != "SimpleIteration":  # That is the move.
            before, after = (_alone(workload, count, scale) for count in (small, large))
            yield growth(f"{workload.title}, {large:,}", after, f"{small:,}", before, c_large / c)
    before, after = _memory(small), _memory(large)
    yield size(f"Memory, {large:,}", after, f"{small:,}", before, at_most=round(before * 1.05, 1))


def _moving(count: int, scale: Scale) -> list[float]:
    bodies = random_bodies(count)
    with App(threads=1).add_systems(Update, compiled(move)) as app:
        spawn_bodies(app.world, bodies)
        contenders = [
            Contender(
                "Covey",
                lambda: [app.update(DELTA) for _ in range(FRAMES)],
                lambda: read_bodies(app.world),
            ),
            c_loop.contender([bodies], FRAMES),
        ]
        times = race(contenders, scale.repeats(40), ROUNDING * FRAMES, seconds=2)
    return [time / FRAMES / count for time in times]


def _alone(workload: Workload, count: int, scale: Scale) -> float:
    """The peers check these results at smaller sizes. Here there must be one for each entity."""
    with contextlib.closing(workload.covey(count, 1)) as simulation:
        contender = Contender("Covey", simulation.frame, lambda: 1, simulation.prepare)
        (time,) = race([contender], scale.repeats(10), seconds=0.5)
        rows = simulation.result()
        if not any(len(row) == count or list(row[:2]) == [count] for row in rows):
            raise Disagreement(f"{workload.title} did not reach all {count:,} entities.")
    return time / count


def _memory(count: int) -> float:
    bodies = random_bodies(count)

    def fill() -> World:
        world = World()
        spawn_bodies(world, bodies)
        return world

    return bytes_held(fill) / count
