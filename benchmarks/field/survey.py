"""Every workload at every size against one peer, and the table that shows it."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from benchmarks.field.duel import BULLET_HELL, COMMANDS, USUAL, Engine, Workload, duel
from benchmarks.field.entt_driver import Entt
from benchmarks.field.python_peers import PythonPeer
from benchmarks.field.rules import TABLES
from benchmarks.race import Disagreement, Scale
from benchmarks.table import format_time

SIZES = (1_000, 10_000, 100_000, 1_000_000)
SECONDS = 0.4
"""For the timed rounds of one workload at one size. There are at least two."""


@dataclass(frozen=True)
class Rival:
    start: Callable[[], Engine]
    threads: int | None
    """Covey's. It has all cores against an engine that may use them."""
    workloads: tuple[Workload, ...]
    largest: dict[str, int]
    """Where a larger size would take the peer most of a minute, or more."""


_ALL = (*USUAL, BULLET_HELL)
RIVALS = {
    "EnTT": Rival(Entt, 1, _ALL + COMMANDS, {}),
    "pybevy": Rival(
        functools.partial(PythonPeer, "pybevy"),
        None,
        tuple(each for each in _ALL if each.name != "Serialisation"),
        {"AddRemove": 100_000},
    ),
    "microecs": Rival(
        functools.partial(PythonPeer, "microecs"),
        1,
        _ALL,
        {"SimpleInsert": 100_000, "AddRemove": 10_000, "Serialisation": 10_000},
    ),
}


@dataclass(frozen=True)
class Result:
    peer: str
    workload: str
    size: int
    covey: float
    """Nanoseconds per entity and frame."""
    theirs: float

    @property
    def speed_up(self) -> float:
        return self.theirs / self.covey


def measure(
    peer: Engine, workload: Workload, sizes: Sequence[int], scale: Scale
) -> Iterator[Result]:
    rival = RIVALS[peer.name]
    for size in sizes:
        if size > rival.largest.get(workload.name, size):
            continue
        # The field's usual case is 26 tables of 20.
        is_usual = workload.name == "FragmentedIteration" and size == SIZES[0]
        count = TABLES * 20 if is_usual else size
        try:
            ours, theirs = duel(
                workload, count, peer, scale.repeats(200), SECONDS, (rival.threads,)
            )
        except Disagreement as error:
            raise Disagreement(f"{workload.title}, {count:,}: {error}") from None
        yield Result(peer.name, workload.title, size, ours / count, theirs / count)


def header(peer: Engine, sizes: Sequence[int]) -> str:
    threads = "one thread" if RIVALS[peer.name].threads == 1 else "all cores"
    cells = [f"Against {peer.name} {peer.version}, {threads}", *(f"{size:,}" for size in sizes)]
    return f"| {' | '.join(cells)} |\n|{'---|' * len(cells)}"


def line(title: str, results: Sequence[Result], sizes: Sequence[int]) -> str:
    found = {result.size: _cell(result) for result in results}
    return f"| {' | '.join([title, *(found.get(size, 'not run') for size in sizes)])} |"


def format_factor(factor: float) -> str:
    return f"{factor:,.0f}x" if factor >= 10 else f"{factor:.{1 if factor >= 2 else 2}f}x"


def _cell(result: Result) -> str:
    ratio, time = result.speed_up, format_time(result.covey)
    if ratio >= 1:
        return f"{format_factor(ratio)} faster ({time})"
    return f"**{format_factor(1 / ratio)} slower** ({time})"
