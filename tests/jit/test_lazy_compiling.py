"""`@compiled(lazy=True)`. The clock is the tests' own: each interpreted run takes 10 ms."""

import copy
import itertools
import json
import subprocess
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from covey import (
    App,
    Changed,
    CompileError,
    Component,
    Mut,
    Query,
    Removed,
    Update,
    World,
    compiled,
)
from covey.app.deferred_compiling import DeferredCompiling
from covey.jit import laziness
from covey.jit.compiler import entries


class Count(Component):
    value: int = 0


def add_one(counts: Query[Mut[Count]]):
    for count in counts:
        count.value += 1


@pytest.fixture(autouse=True)
def interpreted_runs(monkeypatch):
    """Returns how many runs the interpreter has made."""
    readings = itertools.count(1)
    clock = SimpleNamespace(count=0, step=0.01)

    def perf_counter():
        clock.count = next(readings) // 2
        return clock.count * clock.step

    monkeypatch.setattr(laziness, "time", SimpleNamespace(perf_counter=perf_counter))
    monkeypatch.setattr(laziness, "SECONDS_BEFORE_LOADING", 0.025)
    monkeypatch.delenv("COVEY_LAZY", raising=False)
    return clock


def counting(rows, system=add_one, threads=1):
    app = App(threads=threads).add_systems(Update, compiled(system, lazy=True))
    app.world.spawn_batch(rows, Count())
    return app


def run(app, frames):
    for _ in range(frames):
        app.update(0.1)
    return {each.value for each in app.world.query(Count)}


def test_it_is_compiled_once_it_has_taken_enough_time(interpreted_runs):
    assert run(counting(3), 10) == {10}
    assert interpreted_runs.count == 4  # The longest run does not count.


@pytest.mark.parametrize("threads", [1, 2])
def test_many_rows_are_never_interpreted(interpreted_runs, threads):
    with counting(laziness.MOST_LAZY_ITEMS + 1, threads=threads) as app:
        assert run(app, 5) == {5}
    assert interpreted_runs.count == 0


def test_rows_that_are_only_looked_up_do_not_count(interpreted_runs):
    class Rare(Component):
        pass

    def look_up(counts: Query[Count], changed: Query[Rare, Changed[Rare]]):
        pass

    run(counting(laziness.MOST_LAZY_ITEMS + 1, look_up), 1)
    assert interpreted_runs.count == 1


@pytest.mark.parametrize("frames", [0, 2, 8])
def test_a_clone_goes_on_at_any_stage(frames):
    app = counting(3)
    run(app, frames)
    assert run(copy.deepcopy(app), 8) == run(app, 8) == {frames + 8}


def test_it_leaves_its_neighbours_the_freedom_of_interpreted_systems():
    app = counting(3)
    app.add_systems(Update, lambda: app.world.spawn())
    run(app, 8)
    assert len(app.world) == 11


@pytest.mark.parametrize(("seconds", "is_compiled"), [(0.01, True), (0.00009, False)])
def test_in_a_window_it_is_compiled_on_another_thread_if_it_matters(
    interpreted_runs, seconds, is_compiled
):
    app, interpreted_runs.step = counting(3), seconds
    with DeferredCompiling(app) as compiling:
        for _ in range(400):
            app.update(0.1)
            compiling.step()
            compiling.wait()
    assert run(app, 0) == {400}
    assert (interpreted_runs.count < 10) == is_compiled


def test_a_function_that_python_calls_is_lazy_too(interpreted_runs):
    @compiled(lazy=True)
    def double(values):
        for index in range(len(values)):
            values[index] *= 2

    for size in (3, laziness.MOST_LAZY_ITEMS + 1, 3):
        double(values := np.ones(size))
        assert values.sum() == 2 * size
    assert interpreted_runs.count == 1


def test_the_switch_shows_a_refusal_at_the_first_run(monkeypatch):
    def takes_the_world(world: World):
        pass

    monkeypatch.setenv("COVEY_LAZY", "0")
    with pytest.raises(CompileError, match="cannot take the World"):
        run(counting(0, takes_the_world), 1)


def test_fast_math_cannot_be_lazy():
    with pytest.raises(CompileError, match="fastmath or lazy, but not both"):
        compiled(fastmath=True, lazy=True)


def test_a_system_that_was_switched_off_learns_that_it_missed_removals(lazy_mode):
    @compiled(lazy=True)
    def note(removed: Removed[Count], counts: Query[Mut[Count]]):
        for count in counts:
            count.value = 10 * removed.has_missed + len(removed)

    app = App().add_systems(Update, note)
    first, second, _ = app.world.spawn_batch(3, Count())
    run(app, 1)
    app.world.despawn(first)
    assert run(app, 1) == {1}
    app.set_enabled(note, False).world.despawn(second)
    run(app, 5)
    assert run(app.set_enabled(note, True), 1) == {10}


def test_a_small_game_with_the_default_plugins_never_loads_llvm():
    code = (
        "import sys; from covey import *; from covey.sprite import Circle;"
        "app = App().add_plugins(DefaultPlugins()).insert_resource(Headless());"
        "app.world.spawn_batch(500, Circle()); app.update(0.1);"
        "sys.exit('llvmlite' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_quick_function_takes_a_cached_kernel_early_but_is_compiled_late(interpreted_runs):
    def add_two(counts: Query[Mut[Count]]):
        for count in counts:
            count.value += 2

    interpreted_runs.step = 2**-10
    assert run(counting(3, add_two), 600) == {1200}
    assert interpreted_runs.count == 514  # Those took half a second, without the longest.
    assert run(counting(3, add_two), 600) == {1200}
    assert interpreted_runs.count == 514 + 27


@pytest.fixture
def translations(monkeypatch):
    """The threads that have translated a function. Its `during` is called in each translation."""
    noted, translate = SimpleNamespace(threads=[], during=lambda: None), entries.compile_function

    def note(*arguments):
        noted.threads.append(threading.current_thread())
        noted.during()
        return translate(*arguments)

    monkeypatch.setattr(entries, "compile_function", note)
    return noted


def in_a_window(call):
    with DeferredCompiling(App()) as compiling:
        return [(call(), compiling.wait())[0] for _ in range(12)]


def test_in_a_window_no_frame_waits_for_the_compiler(interpreted_runs, translations):
    @compiled(lazy=True)
    def triple(number):
        return 3 * number

    assert in_a_window(lambda: triple(5)) == [15] * 12
    assert interpreted_runs.count < 8
    assert len(translations.threads) == 1 and threading.main_thread() not in translations.threads


FACTOR = 2


def test_a_global_that_changes_during_the_compiling_leaves_no_wrong_kernel(
    translations, monkeypatch
):
    def scale(number):
        return FACTOR * number

    translations.during = lambda: monkeypatch.setitem(globals(), "FACTOR", 7)
    lazy = compiled(scale, lazy=True)
    assert in_a_window(lambda: lazy(5))[-1] == 35
    translations.during = lambda: None
    monkeypatch.setitem(globals(), "FACTOR", 2)
    assert compiled(scale)(5) == 10


def test_in_a_window_a_refusal_is_still_raised():
    @compiled(lazy=True)
    def parse(text):
        return json.loads(text)

    with pytest.raises(CompileError, match="loads"):
        in_a_window(lambda: parse("1"))
