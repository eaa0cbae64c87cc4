import pytest

from covey.demos import boids, breakout

COUNTS_WORKERS = """
    import threading
    others = set(threading.enumerate())
    def count():
        print(len(set(threading.enumerate()) - others))
    app = App(threads=2).add_systems(Update, count, lambda: None, threaded=True)
"""


@pytest.mark.parametrize(
    ("option", "workers"), [((), 1), (("--threads", 1), 0), (("--threads", 4), 3)]
)
def test_the_option_overrides_the_threads_of_the_app(covey, game, option, workers):
    result = covey("run", game(COUNTS_WORKERS), "--headless", "--frames", 1, *option)
    assert result.stdout.splitlines()[:-1] == [str(workers)]


@pytest.mark.parametrize("threads", [0, 1025])
def test_an_impossible_number_is_refused(covey, threads):
    result = covey("demo", "breakout", "--headless", "--threads", threads)
    assert result.returncode == 2
    assert "--threads" in result.stderr


def test_the_option_is_refused_once_the_game_has_run_a_frame(covey, game):
    path = game("\napp = App().add_systems(Update, lambda: None)\napp.update()")
    result = covey("run", path, "--headless", "--frames", 1, "--threads", 2)
    assert result.returncode == 1
    assert "too late for --threads" in result.stderr


def test_boids_print_one_checksum_on_any_number_of_threads(covey):
    arguments = ("demo", "boids", "--headless", "--count", 5000, "--frames", 20, "--threads")
    (printed,) = {covey(*arguments, threads).stdout for threads in (1, 2, 8)}
    assert printed.splitlines()[-1].startswith("checksum: ")


def test_the_demos_state_every_order_that_matters():
    assert boids.create_app(1).ambiguities() + breakout.create_app().ambiguities() == []
