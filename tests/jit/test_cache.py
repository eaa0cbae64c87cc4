"""The disk cache saves time, and never changes a result."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import covey

RULES = """
import enum
from covey import Component, f32

SPEED = 2.0

class Gear(enum.IntEnum):
    HIGH = 3

class Car(Component):
    x: float = 0.1

def boosted(x):
    return x * SPEED * Gear.HIGH + Car().x + (x in {"a", "b", "c"})
"""
GAME = """
import sys
import rules
from covey import App, Mut, Query, Update, compiled

@compiled
def drive(cars: Query[Mut[rules.Car]]):
    for car in cars:
        car.x = rules.boosted(car.x)

app = App().add_systems(Update, drive)
car = app.world.spawn(rules.Car(1.0))
app.update()
assert app.world.get(car, rules.Car) == rules.Car(rules.boosted(1.0))
print("compiled" if "covey.jit.compiler" in sys.modules else "cached")
"""


@pytest.fixture
def play(tmp_path):
    (tmp_path / "game.py").write_text(GAME)

    def play(rules=RULES, hash_seed=0):
        (tmp_path / "rules.py").write_text(rules)
        settings = {"COVEY_CACHE_DIR": str(tmp_path / "cache"), "PYTHONHASHSEED": str(hash_seed)}
        command = [sys.executable, "-B", tmp_path / "game.py"]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return play


def test_a_warm_start_needs_no_compiler_whatever_the_hash_seed(play):
    assert [play(hash_seed=seed) for seed in range(3)] == ["compiled", "cached", "cached"]


def test_an_edit_in_another_file_recompiles(play):
    play()
    edits = {"x * SPEED": "x / SPEED", "2.0": "2.5", "= 3": "= 4", "0.1": "0.2", ": float": ": f32"}
    for before, after in edits.items():
        assert play(RULES.replace(before, after)) == "compiled"


def test_a_damaged_file_is_replaced(play, tmp_path):
    play()
    for damage in (lambda data: data[:100], lambda data: data[:-50] + b"\xff" * 50):
        for file in (tmp_path / "cache").iterdir():
            file.write_bytes(damage(file.read_bytes()))
        assert play() == "compiled"
    assert play() == "cached"


def test_a_cache_that_cannot_be_written_only_costs_time(play, tmp_path):
    (tmp_path / "cache").write_text("A file is in the way.")
    assert play() == "compiled"


@pytest.fixture
def edit_covey(tmp_path):
    """Put a copy of Covey beside the game, where it is found first. Returns what edits a file."""
    shutil.copytree(Path(covey.__file__).parent, tmp_path / "covey")

    def edit(name):
        with (tmp_path / "covey" / name).open("r+b") as file:
            file.seek(0, os.SEEK_END)
            file.write(b"# edited\n")

    return edit


def test_of_coveys_own_files_only_the_compilers_count(play, edit_covey):
    play()
    for name in ("app/app.py", "ecs/world.py", "sprite/plugin.py", "spatial/rules.py"):
        edit_covey(name)
    assert play() == "cached"
    for name in ("jit/compiler/__init__.py", "math/vectors.py"):
        edit_covey(name)
        assert play() == "compiled"


def test_the_rules_of_an_extension_count_for_the_systems_that_use_it(play, edit_covey, tmp_path):
    game = GAME.replace("rules.Car]]):", "rules.Car]], grid: ResMut[Grid]):\n    grid.clear()")
    game = game.replace("App()", "App().insert_resource(Grid(1.0))")
    imports = "from covey import ResMut\nfrom covey.spatial import Grid"
    (tmp_path / "game.py").write_text(imports + game)
    assert [play(), play()] == ["compiled", "cached"]
    edit_covey("spatial/rules.py")
    assert play() == "compiled"
