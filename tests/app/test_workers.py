"""The lives of worker threads: starting, sleeping, ending, and forks."""

import gc
import os
import subprocess
import sys
import textwrap
import threading
import time
import weakref

import pytest

from covey import App, Commands, Update, compiled

pytestmark = pytest.mark.usefixtures("watchdog")

PATIENCE = 20

PROGRAM = """
import gc, os, signal, threading
from covey import App, Update

def parallel_app():
    meeting = threading.Barrier(3, timeout=60)
    app = App(threads=3).add_systems(Update, (lambda: meeting.wait(),) * 3, threaded=True)
    app.update(0)
    return app
"""


@compiled
def native(commands: Commands):
    commands.spawn()


def threaded(commands: Commands):
    commands.spawn()


def run(program):
    command = [sys.executable, "-c", PROGRAM + textwrap.dedent(program)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.fixture
def new_threads():
    """Gives the threads that have started since the test did, and are alive."""
    old = set(threading.enumerate())
    return lambda: set(threading.enumerate()) - old


def test_workers_start_when_first_needed_and_end_on_closing(new_threads):
    with App(threads=4).add_systems(Update, threaded) as app:
        app.update(0)
        assert not new_threads()
        app.add_systems(Update, native).update(0)
        assert len(new_threads()) == 3
    assert not new_threads()


def test_one_thread_means_no_workers(new_threads):
    with App(threads=1).add_systems(Update, native, threaded, threaded=True) as app:
        app.update(0)
        assert not new_threads()


def test_an_app_does_with_fewer_threads_when_the_system_has_none_left(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    with App(threads=4).add_systems(Update, native, threaded, threaded, threaded=True) as app:
        app.update(0)
    assert len(app.world) == 3


def test_a_system_on_a_worker_can_close_the_app(new_threads):
    app = App(threads=3)
    app.add_systems(Update, lambda: time.sleep(0.01))
    app.add_systems(Update, lambda: app.close(), threaded=True).update(0)
    assert not new_threads()


@pytest.mark.parametrize("is_closed", [True, False], ids=["closed", "dropped"])
def test_a_thousand_apps_leave_nothing_behind(new_threads, is_closed):
    class Token: ...

    def use(count):
        for _ in range(count):
            app = App(threads=3).insert_resource(token := Token())
            tokens.add(token)
            app.add_systems(Update, native, threaded, threaded=True).update(0)
            if is_closed:
                app.close()

    def objects_left():
        gc.collect()
        for thread in new_threads():
            thread.join(PATIENCE)
        assert not new_threads()
        gc.collect()
        return len(gc.get_objects())

    tokens = weakref.WeakSet()
    use(10)
    before = objects_left()
    use(1000)
    assert objects_left() - before < 500
    assert not tokens


def test_an_app_that_was_interrupted_while_profiling_is_freed(new_threads):
    def leave():
        raise KeyboardInterrupt

    app = App(threads=2).add_systems(Update, leave, threaded=True)
    app.profiler.start()
    with pytest.raises(KeyboardInterrupt):
        app.update(0)
    reference = weakref.ref(app)
    del app
    gc.collect()
    assert reference() is None


def comes_to_rest():
    """Whether the process stops using the processor. A thread that spins never lets it."""
    for _ in range(200):
        before = time.process_time()
        time.sleep(0.05)
        if time.process_time() - before < 0.002:
            return True
    return False


def test_idle_workers_sleep():
    with App(threads=4).add_systems(Update, native, threaded, threaded=True) as app:
        app.update(0)
        assert comes_to_rest()


def test_a_thread_that_waits_for_its_turn_sleeps_though_later_work_is_ready():
    def slow(commands: Commands):
        assert comes_to_rest()

    with App(threads=2).add_systems(Update, slow) as app:
        app.add_systems(Update, threaded, threaded, threaded=True).update(0)


def test_a_program_ends_though_its_app_is_open():
    assert run("app = parallel_app(); print('end')") == ["end"]


def test_the_collector_can_free_an_app_while_threads_are_being_listed():
    program = """
        gc.disable()
        parallel_app()
        with threading._active_limbo_lock:  # As in threading.enumerate(), which allocates.
            gc.collect()
        print("end")
    """
    assert run(program) == ["end"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="This platform has no fork.")
def test_both_sides_of_a_fork_have_workers():
    program = """
        app, closed = parallel_app(), parallel_app()
        closed.close()
        for _ in range(20):
            app.update(0)  # Its workers are still awake, and may hold their lock.
            if (child := os.fork()) == 0:
                signal.alarm(30)
                app.update(0)
                during = threading.active_count()
                app.close()
                os._exit((during, threading.active_count()) != (3, 1))
            print(os.waitpid(child, 0)[1])
    """
    assert run(program) == ["0"] * 20
