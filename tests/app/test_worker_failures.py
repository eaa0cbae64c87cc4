"""Exceptions on workers, and Ctrl-C in the middle of a parallel frame."""

import itertools
import signal
import threading
import time
import traceback

import pytest

from covey import (
    App,
    Commands,
    Last,
    MissingResourceError,
    Res,
    ResMut,
    Resource,
    Update,
    compiled,
)

pytestmark = pytest.mark.usefixtures("watchdog")

PATIENCE = 20


class Count(Resource):
    value: int = 0


class Divisor(Resource):
    value: int = 0


def divide(count: ResMut[Count], divisor: Res[Divisor], commands: Commands):
    count.value += 1
    commands.spawn()
    count.value //= divisor.value


def on_a_worker(app, *systems):
    """Adds systems, and holds the calling thread until they are over. Returns the app."""
    done = threading.Event()

    def hold():
        assert done.wait(PATIENCE)
        done.clear()

    app.configure_schedule(Update, apply_commands="end")
    app.add_systems(Update, hold).add_systems(Update, *systems, threaded=True)
    return app.add_systems(Update, lambda: done.set(), after=systems, threaded=True)


@pytest.fixture
def app():
    with App(threads=2).insert_resource(Count()).insert_resource(Divisor()) as app:
        yield app


def test_a_failure_loses_its_commands_keeps_its_writes_and_shows_its_line(app, mode):
    with pytest.raises(ZeroDivisionError) as caught:
        on_a_worker(app, mode(divide)).update(0)
    assert "count.value //= divisor.value" in "".join(traceback.format_exception(caught.value))
    assert (app.world.resource(Count).value, len(app.world)) == (1, 0)
    app.insert_resource(Divisor(1)).update(0)
    assert (app.world.resource(Count).value, len(app.world)) == (2, 1)


def test_a_missing_resource_fails_a_compiled_system_until_it_is_there(app):
    app.world.remove_resource(Divisor)
    with pytest.raises(MissingResourceError, match="Divisor"):
        on_a_worker(app, compiled(divide)).update(0)
    app.insert_resource(Divisor(1)).update(0)
    assert app.world.resource(Count).value == 1


def test_the_first_failure_in_linear_order_is_raised_though_it_came_last(app):
    late_is_over = threading.Event()

    def early():
        assert late_is_over.wait(PATIENCE)
        raise KeyError("early")

    def late():
        raise ValueError("late")

    app.add_systems(Update, early, late, threaded=True)
    app.add_systems(Update, lambda: late_is_over.set(), after=late, threaded=True)
    with pytest.raises(KeyError, match="early") as caught:
        app.update(0)
    assert "late failed too, with ValueError." in caught.value.__notes__


def test_three_failures_on_a_worker_disable_a_system(caplog):
    with App(threads=2, on_error="isolate") as app:
        on_a_worker(app.insert_resource(Count()).insert_resource(Divisor()), compiled(divide))
        for _ in range(5):
            app.update(0)
    assert app.world.resource(Count).value == 3
    assert "divide failed 3 times in a row" in caplog.text


def test_a_condition_that_raises_skips_its_system_and_no_other(app):
    ran = []

    def broken() -> bool:
        raise ValueError("broken")

    app.add_systems(Update, lambda: ran.append("gated"), run_if=broken, threaded=True)
    app.add_systems(Update, lambda: ran.append("free"), threaded=True)
    with pytest.raises(ValueError, match="broken"):
        app.update(0)
    assert ran == ["free"]


@pytest.mark.parametrize("kind", [KeyboardInterrupt, SystemExit])
@pytest.mark.parametrize("policy", ["raise", "isolate"])
def test_an_interruption_on_a_worker_ends_the_frame_and_the_app_stays_usable(kind, policy):
    pending, ran = [kind], []

    def leave(commands: Commands):
        commands.spawn()
        if pending:
            raise pending.pop()

    with App(threads=2, on_error=policy) as app:
        app.add_systems(Update, lambda: time.sleep(0.01)).add_systems(Update, leave, threaded=True)
        app.add_systems(Last, lambda: ran.append("last"))
        with pytest.raises(kind):
            app.update(0)
        assert (ran, len(app.world)) == ([], 0)
        app.update(0)
        assert (ran, len(app.world)) == (["last"], 1)


@pytest.mark.parametrize("caller", ["waits", "waits for its turn", "is busy"])
def test_ctrl_c_ends_an_endless_system_on_a_worker(app, caller):
    is_stuck, has_begun = [True], threading.Event()

    def endless(commands: Commands):
        has_begun.set()
        if is_stuck:
            time.sleep(0.02)  # The caller gets to where it is meant to be.
            signal.raise_signal(signal.SIGINT)
        while is_stuck:
            pass

    def beside(commands: Commands):
        assert has_begun.wait(PATIENCE)
        if caller == "waits for its turn":
            commands.spawn_batch(1)
        while is_stuck and caller == "is busy":
            pass

    app.add_systems(Update, endless, threaded=True).add_systems(Update, beside)
    with pytest.raises(KeyboardInterrupt):
        app.update(0)
    assert len(app.world) == 0
    is_stuck.clear()
    app.update(0)


def test_ctrl_c_at_any_moment_arrives_once_and_spoils_no_later_frame():
    calls, moment = itertools.count(), None

    def work(commands: Commands):
        commands.spawn()
        if next(calls) == moment:
            signal.raise_signal(signal.SIGINT)
        time.sleep(0)

    with App(threads=4) as app:
        app.add_systems(Update, work, work).add_systems(Update, (work,) * 6, threaded=True)
        for delay in range(100):
            moment = next(calls) + 1 + delay % 8
            with pytest.raises(KeyboardInterrupt):
                while True:
                    app.update(0)
            before = len(app.world)
            app.update(0)
            assert len(app.world) == before + 8
