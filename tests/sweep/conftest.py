import subprocess
import sys
import textwrap

import pytest

HEAD = "import os, sys, time\nfrom covey import *\n"
COUNTING = """
class Total(Resource):
    value: int = 0

def create_app(seed, step=1, note=None):
    if "RUN_LOG" in os.environ:
        with open(os.environ["RUN_LOG"], "a") as log:
            print(step, seed, file=log)

    def add(total: ResMut[Total]) -> None:
        total.value += step

    return App().insert_resource(Total(100 * seed)).add_systems(Update, add)

def measure(world):
    return {"total": world.resource(Total).value}
"""


@pytest.fixture
def write(tmp_path):
    """Writes a Python file in the game's folder. Its source starts on line 4."""

    def write(source=COUNTING, name="game.py"):
        path = tmp_path / "game" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(HEAD + textwrap.dedent(source))
        return path

    return write


@pytest.fixture
def runs_done(tmp_path, monkeypatch):
    """Gives the steps and seeds that the default game has been run with since the last call."""
    log = tmp_path / "runs.log"
    monkeypatch.setenv("RUN_LOG", str(log))

    def read():
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return sorted(tuple(map(int, line.split())) for line in lines)

    return read


@pytest.fixture
def start(tmp_path):
    """Starts `covey sweep`."""
    processes = []

    def start(*arguments, **options):
        command = [sys.executable, "-m", "covey", "sweep", *map(str, arguments)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        processes.append(subprocess.Popen(command, cwd=tmp_path, text=True, **options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()
