"""With an empty cache a game can start at once, and comes to the same world as with a full one."""

import threading
from collections import OrderedDict

import numpy as np
import pytest

from covey import (
    AccessError,
    App,
    Array,
    Changed,
    Commands,
    CompileError,
    Component,
    Entity,
    Event,
    EventReader,
    EventWriter,
    FixedUpdate,
    Last,
    Local,
    Mut,
    Query,
    Removed,
    Res,
    ResMut,
    Resource,
    Startup,
    Time,
    Update,
    World,
    compiled,
    f32,
)
from covey.app.deferred_compiling import DeferredCompiling
from covey.jit.deferral import MOST_INTERPRETED_ITEMS
from covey.jit.translation import Translation


class Body(Component):
    x: f32 = 0.1
    age: int = 0


class Died(Event):
    age: int


class Tally(Resource):
    ages: int = 0
    changed: int = 0
    removed: int = 0


class Terrain(Resource):
    heights: Array[np.float64]


@compiled
def breed(commands: Commands, tally: Local[Tally]):
    tally.ages += 1
    for number in range(3 * tally.ages):
        commands.spawn(Body(number / 7, number % 3))


@compiled
def grow(bodies: Query[Mut[Body]]):
    for body in bodies:
        if body.x < 2:
            body.x *= 1.7
            body.age += 1


@compiled
def die(bodies: Query[tuple[Entity, Body]], commands: Commands, died: EventWriter[Died]):
    for entity, body in bodies:
        if body.age > 3:
            died.send(Died(body.age))
            commands.despawn(entity)


@compiled
def count(
    tally: ResMut[Tally],
    died: EventReader[Died],
    changed: Query[Body, Changed[Body]],
    removed: Removed[Body],
):
    for event in died:
        tally.ages += event.age
    for _ in changed:
        tally.changed += 1
    for _ in removed:
        tally.removed += 1


@compiled
def is_odd(time: Res[Time]) -> bool:
    return time.frame % 2 == 1


@compiled
def evaluate(bodies: Query[Mut[Body]]):
    for body in bodies:
        body.x = eval("1")


@compiled
def read_file(bodies: Query[Body]):
    for _ in bodies:
        open("file").close()


@pytest.fixture(autouse=True)
def kernels(tmp_path, monkeypatch):
    """The cache starts empty. Returns what counts the kernels in it."""
    monkeypatch.setenv("COVEY_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("covey.jit.linking._loaded", OrderedDict())
    return lambda: len(list(tmp_path.glob("*.kernel")))


def frames(app, number):
    """Yield after each frame, as a window's loop would before it compiles."""
    with app, DeferredCompiling(app) as compiling:
        for _ in range(number):
            app.update(1 / 60)
            yield app.world
            compiling.step()
            compiling.wait()


def play(app, number):
    """Return the checksum of each frame."""
    return [world.checksum() for world in frames(app, number)]


def ecology(threads):
    app = App(threads=threads).insert_resource(Tally()).add_systems(FixedUpdate, grow)
    return app.add_systems(Update, breed, die).add_systems(Last, count, run_if=is_odd)


@pytest.mark.parametrize("threads", [1, 4])
def test_each_frame_is_as_with_a_full_cache_while_kernels_arrive_one_by_one(kernels, threads):
    cold = [(kernels(), world.checksum()) for world in frames(ecology(threads), 12)]
    assert [number for number, _ in cold] == [0, 1, 2, 3, 4, *[5] * 7]
    with ecology(threads) as warm:
        for _, checksum in cold:
            warm.update(1 / 60)
            assert warm.world.checksum() == checksum
        tally = warm.world.resource(Tally)
        assert tally.ages and tally.changed and tally.removed


def test_with_a_full_cache_nothing_is_interpreted():
    play(ecology(1), 7)
    app = ecology(1)
    for _ in frames(app, 1):
        assert not any(runner.is_deferred for runner in app._schedules.runners())


def test_the_slowest_system_is_compiled_first():
    @compiled
    def churn(tally: ResMut[Tally]):
        for number in range(300_000):
            tally.ages ^= number

    app = App().insert_resource(Tally()).add_systems(Update, grow, churn, die)
    waiting = [
        [runner.system.name for runner in app._schedules.runners() if runner.is_deferred]
        for _ in frames(app, 3)
    ]
    assert waiting[1:] == [["grow", "churn", "die"], ["grow", "die"]]


def test_fast_math_is_never_interpreted():
    @compiled(fastmath=True)
    def divide(bodies: Query[Mut[Body]]):
        for body in bodies:
            body.x /= body.age

    app = App().add_systems(Update, divide)
    body = app.world.spawn(Body())
    assert [world.get(body, Body).x for world in frames(app, 1)] == [np.inf]


@pytest.mark.parametrize(("extra", "expected"), [(0, 0), (1, 1)])
def test_a_system_with_many_rows_waits_for_its_kernel(kernels, extra, expected):
    app = App().add_systems(Update, grow)
    app.world.spawn_batch(MOST_INTERPRETED_ITEMS + extra, Body())
    assert [kernels() for _ in frames(app, 1)] == [expected]
    assert {body.age for body in app.world.query(Body)} == {1}


def test_so_does_one_with_a_large_array(kernels):
    @compiled
    def erode(terrain: ResMut[Terrain]):
        terrain.heights[0, 0] -= 1

    app = App().insert_resource(Terrain(np.zeros((100, 100)))).add_systems(Update, erode)
    assert [kernels() for _ in frames(app, 1)] == [1]


def test_and_so_does_one_of_startup(kernels):
    app = App().add_systems(Startup, breed).add_systems(Update, grow)
    assert [(kernels(), len(world)) for world in frames(app, 1)] == [(1, 3)]


def test_a_system_that_is_not_due_holds_up_no_frame(kernels):
    app = App().add_systems(Update, grow, run_if=lambda: False)
    app.world.spawn_batch(10 * MOST_INTERPRETED_ITEMS, Body())
    assert [kernels() for _ in frames(app, 2)] == [0, 1]


def test_undeclared_access_is_refused_from_the_first_frame():
    def cheat():
        app.world.spawn(Body())

    app = App(on_error="raise").add_systems(Update, cheat, grow)
    with pytest.raises(AccessError):
        play(app, 1)


def test_once_its_kernel_has_come_the_schedule_uses_threads_again():
    released = threading.Event()

    def wait(time: Res[Time]):
        if time.frame == 4:
            assert released.wait(60)

    def release(time: Res[Time]):
        if time.frame == 4:
            released.set()

    app = App(threads=2, on_error="raise").add_systems(Update, wait, grow)
    play(app.add_systems(Update, release, threaded=True), 5)
    assert released.is_set()


def test_frames_go_on_while_llvm_works(monkeypatch, kernels):
    may_finish, finish = threading.Event(), Translation.finish
    monkeypatch.setattr(Translation, "finish", lambda self: may_finish.wait(60) and finish(self))
    with App().add_systems(Update, grow) as app, DeferredCompiling(app) as compiling:
        body = app.world.spawn(Body())
        for _ in range(3):
            app.update(0)
            compiling.step()
        assert (app.world.get(body, Body).age, kernels()) == (3, 0)
        may_finish.set()
    assert kernels() == 1


def test_a_variable_that_changes_while_its_system_is_compiled_is_seen():
    @compiled
    def add(tally: ResMut[Tally]):
        tally.ages += amount

    amount = 0
    app = App().insert_resource(Tally()).add_systems(Update, add)
    for world in frames(app, 6):
        amount = world.resource(Time).frame
    assert app.world.resource(Tally).ages == sum(range(6))


def test_the_time_that_translating_takes_is_no_part_of_the_next_delta(monkeypatch):
    now, translate = [100.0], Translation.of

    def slowly(*arguments):
        now[0] += 0.125
        return translate(*arguments)

    monkeypatch.setattr("time.perf_counter", lambda: now[0])
    monkeypatch.setattr(Translation, "of", slowly)
    with App().add_systems(Update, grow) as app, DeferredCompiling(app) as compiling:
        app.update()
        compiling.step()
        app.update()
        assert (now[0], app.world.resource(Time).delta) == (100.125, 0)


@pytest.mark.parametrize("schedule", [Startup, Update])
def test_all_refusals_come_together_whatever_the_policy(schedule, caplog):
    app = App(on_error="isolate").add_systems(schedule, evaluate).add_systems(Last, grow)
    app.add_sub_app("other", App().add_systems(Update, read_file))
    with pytest.raises(CompileError, match=r"(?s)2 systems.*compile evaluate.*compile read_file"):
        play(app, 5)
    assert not caplog.records


def test_a_refusal_gets_past_a_system_that_runs_a_schedule():
    def run_last_early(world: World):
        world.run_schedule(Last)

    app = App(on_error="isolate").add_systems(Update, run_last_early)
    app.add_systems(Last, evaluate).world.spawn_batch(10 * MOST_INTERPRETED_ITEMS, Body())
    with pytest.raises(CompileError, match="Cannot compile evaluate"):
        play(app, 1)


def test_afterwards_an_update_compiles_what_is_left(kernels):
    with ecology(1) as app:
        with DeferredCompiling(app):
            app.update(1 / 60)
        assert kernels() == 0
        app.update(1 / 60)
        assert kernels() == 5


def test_a_deferred_system_interprets_its_compiled_helpers():
    @compiled
    def add_one(numbers):
        numbers.append(1)

    @compiled
    def count(tally: ResMut[Tally]):
        numbers = [1]
        add_one(numbers)
        tally.ages += sum(numbers)

    app = App().insert_resource(Tally()).add_systems(Update, count)
    assert [world.resource(Tally).ages for world in frames(app, 3)] == [2, 4, 6]
