import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

from covey.sweep import SweepError, shipping, sweep

GAME = """
    from pathlib import Path
    from rules import BONUS

    def create_app(seed, fate="live"):
        if fate == "die" and seed == 1:
            os._exit(3)
        if fate == "raise" and seed == 2:
            raise ValueError("two\\nlines")
        level = int((Path(__file__).parent / "levels" / "one.txt").read_text())
        return App().insert_resource([level + BONUS + seed])

    def measure(world):
        [total] = world.resource(list)
        return {"order": "".join(set("abcdefgh")), "total": total, f"only_{total % 2}": 0.1}
"""
SETTINGS = {"parameters": {"fate": ["live", "die", "raise"]}, "seeds": 4, "frames": 2}


@pytest.fixture
def game(write):
    write("BONUS = 20", "rules.py")
    path = write(GAME)
    (path.parent / "levels").mkdir()
    (path.parent / "levels" / "one.txt").write_text("300")
    return path


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            host="127.0.0.1",
            protocol="tcp",
            processes=True,
            dashboard_address=None,
            n_workers=1,
            threads_per_worker=2,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def test_every_back_end_writes_the_same_bytes(game, client, start, tmp_path, monkeypatch):
    results = sweep(game, **SETTINGS, workers=1, out=tmp_path / "one.csv")
    totals = [r.measurements.get("total") for r in results]
    assert totals == [320, 321, 322, 323, 320, None, 322, 323, 320, 321, None, 323]
    monkeypatch.setenv("PYTHONHASHSEED", "123")
    spawning = multiprocessing.get_context("spawn")
    with ThreadPoolExecutor(2) as threads, ProcessPoolExecutor(1, spawning) as processes:
        for name, executor in {"threads": threads, "pool": processes}.items():
            out = tmp_path / f"{name}.csv"
            assert sweep(game, **SETTINGS, executor=executor, out=out) == results
            assert out.read_bytes() == (tmp_path / "one.csv").read_bytes()
    options = "--set fate=live,die,raise --seeds 4 --frames 2 --out dask.csv --scheduler"
    command = start(game, *options.split(), client.scheduler.address)
    assert command.communicate()[0] == "dask.csv has 12 runs, 2 failed.\n"
    assert command.returncode == 1
    assert (tmp_path / "dask.csv").read_bytes() == (tmp_path / "one.csv").read_bytes()


def spoiling(client, spoil):
    """A client whose workers do not see the files that the sweep began with."""
    executor = client.get_executor(pure=False)
    submit = executor.submit

    class Elsewhere:
        nthreads = staticmethod(client.nthreads)

        def get_executor(self, **options):
            executor.submit = lambda task: (spoil(), submit(task))[1]
            return executor

    return Elsewhere()


@pytest.mark.parametrize("difference", ["absent", "other data"])
def test_a_worker_without_the_same_files_is_sent_them(game, client, difference):
    def spoil():
        if difference == "absent":
            shutil.rmtree(game.parent, ignore_errors=True)
        else:
            (game.parent / "levels" / "one.txt").write_text("0")

    results = sweep(game, {"fate": ["raise"]}, seeds=3, frames=1, executor=spoiling(client, spoil))
    assert [r.measurements.get("total") for r in results] == [320, 321, None]
    assert 'File "game.py", line 11, in create_app' in results[2].error


def test_a_game_too_large_to_send_must_be_there(game, client, monkeypatch):
    monkeypatch.setattr(shipping, "MOST_BYTES", 10)
    (game.parent / "levels" / "two.txt").write_text("never sent before")
    elsewhere = spoiling(client, lambda: shutil.rmtree(game.parent, ignore_errors=True))
    with pytest.raises(SweepError, match="must be at that path"):
        sweep(game, frames=1, executor=elsewhere)


def test_another_version_of_covey_is_refused(game, client, monkeypatch):
    monkeypatch.setattr("covey.sweep.sweeping.covey_version", lambda: "0.0.0")
    with pytest.raises(SweepError, match=r"needs 0\.0\.0"):
        sweep(game, frames=1, executor=client)


def test_workers_share_a_cold_compile_cache(write, tmp_path, monkeypatch):
    monkeypatch.setenv("COVEY_CACHE_DIR", str(tmp_path / "cache"))
    game = write("""
        class Total(Resource):
            value: int = 0

        @compiled
        def add(total: ResMut[Total]) -> None:
            total.value += 3

        def create_app(seed):
            return App().insert_resource(Total(seed)).add_systems(Update, add)

        def measure(world):
            has_compiled = "covey.jit.compiler" in sys.modules
            return {"total": world.resource(Total).value, "compiled": has_compiled}
    """)
    cold = sweep(game, seeds=6, frames=2, workers=3)
    assert [r.measurements["total"] for r in cold] == [6, 7, 8, 9, 10, 11]
    assert any(r.measurements["compiled"] for r in cold)
    assert len(list((tmp_path / "cache").iterdir())) == 1
    assert sweep(game, frames=2)[0].measurements == {"compiled": False, "total": 6}
