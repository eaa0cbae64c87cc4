"""Systems that live on containers: compiled, interpreted, and in C++."""

import ctypes
import statistics
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks import container_work as work
from benchmarks.c_loop import build_library
from benchmarks.race import Contender, Scale, race
from benchmarks.table import Row, speed_up, time_ratio
from covey import App, ResMut, Resource, Update, compiled, field


def against_cpp(scale: Scale) -> Iterator[Row]:
    library = build_library("c++", "containers.cpp", "-std=c++20", "-ffp-contract=off")
    generator = np.random.default_rng(1)
    size, crowd = scale.entities(64, tiny=8), scale.entities(5000)
    walls = generator.random((size, size)) < 0.2
    starts = generator.integers(0, size // 2, (8, 2))
    spots = generator.uniform(0, 8 * crowd**0.5, (crowd, 2)).astype(np.float32)
    seeds = generator.integers(0, 2**31, (crowd, 1))
    cases = [
        (f"A* with `heapq` and dicts, {size} by {size}", work.find_paths, work.Walker, starts),
        (f"A search with a `deque` and a set, {size} by {size}", work.flood, work.Walker, starts),
        (f"A spatial hash in a `defaultdict`, {crowd:,}", work.count_neighbours, work.Spot, spots),
        (f"A list and a dict in fields, {crowd:,}", work.fight, work.Fighter, seeds),
    ]
    gains = []
    for name, system, component, rows in cases:
        # An interpreted round would empty the caches, and so has a race of its own.
        pair = [_covey(each, component, rows, walls) for each in (compiled(system), system)]
        ours, interpreted = (each / len(rows) for each in race(pair, scale.repeats(8)))
        peer = _cpp(getattr(library, system.__name__), rows, walls)
        pair = [_covey(compiled(system), component, rows, walls), peer]
        native, cpp = (each / len(rows) for each in race(pair, scale.repeats(100)))
        gains.append(interpreted / ours)
        yield speed_up(name, ours, "interpreted", interpreted, at_least=10)
        yield time_ratio(name, native, "C++", cpp, at_most=1.5)
    mean = statistics.geometric_mean(gains)
    verdict = "yes" if mean >= 25 else "**no**"
    yield Row(
        "Their geometric mean", "", "interpreted", f"{mean:.1f}x faster", "at least 25x", verdict
    )


class Visits(Resource):
    counts: dict[int, int] = field(default_factory=dict)


class PlainVisits:
    def __init__(self, counts: dict[int, int]) -> None:
        self.counts = counts


def visit(visits: ResMut[Visits]) -> None:
    visits.counts[0] += 1


def visit_plainly(visits: ResMut[PlainVisits]) -> None:
    visits.counts[0] += 1


def ordinary_objects(scale: Scale) -> Iterator[Row]:
    """What it costs to lend a compiled system an object that is not native."""

    def contender(name: str, system: Callable[..., None], visits: Any) -> Contender:
        app = App(threads=1).insert_resource(visits).add_systems(Update, compiled(system))
        return Contender(name, app.update, lambda: [*visits.counts.values()])

    for size in (10, scale.entities(10_000)):
        counts = dict.fromkeys(range(size), 0)
        pair = [
            contender("Covey", visit_plainly, PlainVisits(counts.copy())),
            contender("a native field", visit, Visits(counts)),
        ]
        ours, native = race(pair, scale.repeats(200))
        name = f"A frame that changes one of {size:,} entries in an ordinary resource"
        yield time_ratio(name, ours, "a native field", native, at_most=None)


def _covey(system: Callable[..., None], component: Any, rows: Any, walls: Any) -> Contender:
    app = App(threads=1).insert_resource(work.Level(len(walls), walls)).add_systems(Update, system)
    for row in rows.tolist():
        app.world.spawn(component(*row))
    return Contender("Covey", app.update, lambda: [c.answer for c in app.world.query(component)])


def _cpp(function: Any, rows: Any, walls: Any) -> Contender:
    answers = np.zeros(len(rows), np.int64)
    addresses = [ctypes.c_void_p(each.ctypes.data) for each in (rows, answers, walls)]
    arguments = (ctypes.c_int64(len(rows)), *addresses, ctypes.c_int64(len(walls)))
    return Contender("C++", lambda: function(*arguments), lambda: answers)
