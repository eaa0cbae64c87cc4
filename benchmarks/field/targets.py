"""The rows that have a target of their own against EnTT."""

from collections.abc import Iterator

from benchmarks.field.duel import BULLET_HELL, COMMANDS, duel
from benchmarks.field.entt_driver import Entt
from benchmarks.race import Scale
from benchmarks.table import Row, speed_up, time_ratio


def bullet_hell(scale: Scale) -> Iterator[Row]:
    count = scale.entities(200_000, tiny=1_000)
    work = f"A bullet-hell frame, {count:,} bullets"
    entt = Entt()
    one, two, theirs = duel(BULLET_HELL, count, entt, scale.repeats(60), 5, (1, 2), frames=5)
    yield time_ratio(work, one, "EnTT", theirs, at_most=1)
    yield speed_up(f"{work}, two threads", two, "EnTT", theirs, at_least=1.4)


def commands(scale: Scale) -> Iterator[Row]:
    count = scale.entities(100_000)
    entt = Entt()
    for workload in COMMANDS:
        ours, theirs = duel(workload, count, entt, scale.repeats(100), seconds=1)
        work = f"{workload.title}, by compiled commands, {count:,}"
        yield time_ratio(work, ours / count, "EnTT", theirs / count, at_most=1.5)
