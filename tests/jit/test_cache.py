"""The disk cache saves time, and never changes a result."""

import os
import subprocess
import sys

import pytest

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
print("compiled" if "numba" in sys.modules else "cached")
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


def test_a_warm_start_needs_no_numba_whatever_the_hash_seed(play):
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
