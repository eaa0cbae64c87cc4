"""A game that uses every plugin goes on from a save or a snapshot as the original did.

COVEY_SEEDS=500 plays more games.
"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from covey import Headless
from covey.render import screenshot
from covey.scene import load, save

SEEDS = range(int(os.environ.get("COVEY_SEEDS", "12")))
FRAMES = 20
RESUME = """
import json, sys
from covey.scene import load
from tests.resuming.random_game import RandomGame

game = RandomGame(int(sys.argv[1]), sys.argv[2])
load(game.world, sys.argv[3], replace=True)
print(json.dumps(game.play(int(sys.argv[4]))))
"""


def play_until(game, action, chance):
    """Play some frames, and act after the last of them or in its last system."""
    game.play(chance.randrange(45))
    act(game, action, chance)


def act(game, action, chance):
    if chance.random() < 0.5:
        game.play_frame(action)
    else:
        game.play_frame()
        action()


def assert_same(frames, expected):
    for number, (found, wanted) in enumerate(zip(frames, expected, strict=True), 1):
        topics = sorted(topic for topic in found | wanted if found.get(topic) != wanted.get(topic))
        assert not topics, f"Frame {number} differs in {topics}."


@pytest.mark.parametrize("seed", SEEDS)
def test_a_save_goes_on_as_the_original_did(seed, new_game, tmp_path):
    game, chance, path = new_game(seed), random.Random(seed), tmp_path / "game.covey"
    play_until(game, lambda: save(game.world, path), chance)
    expected = game.play(FRAMES)

    fresh = new_game(seed)
    load(fresh.world, path, replace=True)
    assert_same(fresh.play(FRAMES), expected)

    for used in (game, new_game(seed)):
        used.play(chance.randrange(5))
        act(used, lambda used=used: load(used.world, path, replace=True), chance)
        assert_same(used.play(FRAMES), expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_snapshot_goes_on_as_the_original_did(seed, new_game):
    game, chance, snapshots = new_game(seed), random.Random(-seed), []
    play_until(game, lambda: snapshots.append(game.world.snapshot()), chance)
    expected = game.play(FRAMES)
    for _ in range(2):
        game.world.restore(snapshots[0])
        assert_same(game.play(FRAMES), expected)


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_saving_changes_nothing_and_a_loaded_game_can_be_saved_at_once(seed, new_game, tmp_path):
    game, untouched, path = new_game(seed), new_game(seed), tmp_path / "game.covey"
    game.play(30)
    save(game.world, path)
    expected = untouched.play(30 + FRAMES)[30:]
    assert_same(game.play(FRAMES), expected)
    for world in (new_game(seed).world, game.world):
        load(world, path, replace=True)
        save(world, path)
    fresh = new_game(seed)
    load(fresh.world, path, replace=True)
    assert_same(fresh.play(FRAMES), expected)


@pytest.mark.parametrize("seed", SEEDS[::6])
def test_a_save_goes_on_in_a_new_process(seed, new_game, folder, tmp_path):
    game, path = new_game(seed), tmp_path / "game.covey"
    play_until(game, lambda: save(game.world, path), random.Random(seed + 1))
    command = [sys.executable, "-c", RESUME, *map(str, (seed, folder, path, FRAMES))]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.stderr == ""
    assert_same(json.loads(done.stdout), game.play(FRAMES))


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_the_first_picture_after_a_load_is_the_originals(seed, gpu, new_game, tmp_path):
    game, fresh, path = new_game(seed), new_game(seed), tmp_path / "game.covey"
    game.play(40)
    save(game.world, path)
    fresh.world.remove_resource(Headless)  # So no frame waits for assets.
    load(fresh.world, path, replace=True)
    pictures = []
    for each in (game, fresh):
        each.play_frame()
        pictures.append(screenshot(each.app).pixels)
    assert pictures[0].std(axis=(0, 1)).any()  # It is not blank.
    assert np.array_equal(*pictures)
