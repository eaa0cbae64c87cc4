"""What runs beside what. Systems wait for each other here, so a lack of overlap is a failure."""

import sys
import threading
import time

import numpy as np
import pytest

from covey import (
    AccessError,
    App,
    Array,
    Commands,
    Component,
    Entity,
    Query,
    ResMut,
    Resource,
    Schedule,
    Update,
    World,
    chain,
    compiled,
)

pytestmark = pytest.mark.usefixtures("watchdog")

PATIENCE = 20


class Progress(Resource):
    steps: Array[np.int64]


class Origin(Component):
    system: int = 0


@compiled
def step(progress: ResMut[Progress]):
    rounds = 0
    while rounds < 600_000:  # So long a loop also looks for Ctrl-C, which must not take the GIL.
        rounds += 1
    progress.steps[0] += 1


@pytest.fixture
def app():
    with App(threads=2) as app:
        yield app


@pytest.fixture
def steps(app):
    """Counts the runs of a chain of ten compiled systems."""
    app.insert_resource(Progress(np.zeros(1, np.int64))).add_systems(Update, chain(*[step] * 10))
    return app.world.resource(Progress).steps


def test_compiled_systems_go_on_while_the_calling_thread_holds_the_gil(app, steps):
    def hog():
        deadline = time.monotonic() + PATIENCE
        while steps[0] < 10:
            assert time.monotonic() < deadline

    usual = sys.getswitchinterval()
    sys.setswitchinterval(10 * PATIENCE)  # Whoever asks for the GIL waits for that long.
    try:
        app.add_systems(Update, hog).update(0)
    finally:
        sys.setswitchinterval(usual)


def test_compiled_systems_go_on_while_the_calling_thread_blocks(app, steps):
    done = threading.Event()

    def block():
        assert done.wait(PATIENCE)
        done.clear()

    app.add_systems(Update, lambda: done.set(), after=step, threaded=True).add_systems(
        Update, block
    )
    for _ in range(200):
        app.update(0)
    assert steps[0] == 2000


@pytest.mark.parametrize("threads", [2, 3, 8])
def test_as_many_systems_as_threads_run_at_once(threads):
    meeting = threading.Barrier(threads, timeout=PATIENCE)
    with App(threads=threads) as app:
        app.add_systems(Update, (lambda: meeting.wait(),) * threads, threaded=True)
        for frame in range(100):
            app.update(0)
            time.sleep(frame % 3 / 5000)  # Workers are caught awake, dozing off and asleep.


def test_interpreted_systems_keep_to_the_calling_thread_and_to_their_order(app, steps):
    seen = []

    def note(number):
        return lambda: seen.append((number, threading.current_thread()))

    def everything(world: World):
        note(3)()

    app.add_systems(Update, lambda: time.sleep(0.001), threaded=True)
    app.add_systems(Update, note(0), after=step).add_systems(Update, note(1), note(2))
    app.add_systems(Update, everything, threaded=True).update(0)
    assert seen == [(number, threading.current_thread()) for number in range(4)]


@pytest.mark.parametrize("threads", [1, 2, 3, 8])
@pytest.mark.parametrize("first_is_threaded", [False, True])
def test_ids_follow_the_linear_order_though_later_systems_ask_first(threads, first_is_threaded):
    def spawner(number):
        def spawn(commands: Commands):
            time.sleep((6 - number) / 1000)
            commands.spawn(Origin(number))
            commands.spawn_batch(2, Origin(number))

        return spawn

    with App(threads=threads) as app:
        app.add_systems(Update, lambda: time.sleep(0.005), step, threaded=True)
        app.insert_resource(Progress(np.zeros(1, np.int64)))
        app.add_systems(Update, spawner(0), after=step, threaded=first_is_threaded)
        app.add_systems(Update, *map(spawner, range(1, 6)), threaded=True, order=1).update(0)
        found = sorted(
            (entity, origin.system) for entity, origin in app.world.query(Entity, Origin)
        )
    assert [number for _, number in found] == sorted([*range(6)] * 3)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("threaded", [False, True])
def test_undeclared_changes_are_refused_on_any_number_of_threads(threads, threaded):
    with App(threads=threads).insert_resource(Progress(np.zeros(1, np.int64))) as app:
        app.add_systems(Update, step).add_systems(
            Update, lambda: app.world.spawn(), threaded=threaded
        )
        with pytest.raises(AccessError, match="do not declare"):
            app.update(0)
        assert len(app.world) == 0


def test_a_schedule_of_a_sub_app_cannot_take_the_threads_of_one_that_is_running(app):
    other, label = App(), Schedule("Other")
    other.add_systems(label, lambda: None, lambda: None, threaded=True)
    app.add_sub_app("other", other).update(0)
    app.add_systems(Update, lambda: other.world.run_schedule(label), lambda: None, threaded=True)
    with pytest.raises(AccessError, match="for the World"):
        app.update(0)


def test_a_schedule_within_a_world_system_is_parallel_too(app):
    inner, meeting = Schedule("Inner"), threading.Barrier(2, timeout=PATIENCE)

    def outer(world: World):
        world.run_schedule(inner)

    app.add_systems(inner, (lambda: meeting.wait(),) * 2, threaded=True)
    app.add_systems(Update, outer).update(0)


def test_a_threaded_system_can_run_an_app_of_its_own(app):
    sizes = []

    def spawn(commands: Commands, origins: Query[Origin]):
        commands.spawn(Origin())

    def simulate():
        with App(threads=2).add_systems(Update, spawn, spawn, threaded=True) as own:
            for _ in range(20):
                own.update(0)
        sizes.append(len(own.world))

    app.add_systems(Update, simulate, simulate, threaded=True).update(0)
    assert sizes == [40, 40]
