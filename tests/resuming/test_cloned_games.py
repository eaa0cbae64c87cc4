"""A game that uses every plugin, and its clone, each go on as a game that was never cloned."""

import copy
import random

import numpy as np
import pytest

from covey.render import screenshot
from covey.scene import load, save

from .test_random_games import FRAMES, SEEDS, assert_same


@pytest.mark.parametrize("seed", SEEDS)
def test_a_clone_goes_on_as_the_original_would(seed, new_game):
    game, untouched, chance = new_game(seed), new_game(seed), random.Random(seed)
    age = chance.randrange(45) if seed else 0
    game.play(age)
    expected = untouched.play(age + 2 * FRAMES)[age:]
    first, second = chance.sample((game, copy.deepcopy(game)), 2)
    with first.app, second.app:
        assert_same(first.play(FRAMES), expected[:FRAMES])
        third = copy.deepcopy(first)
        first.app.close()
        assert_same(second.play(2 * FRAMES), expected)
    with third.app:
        assert_same(third.play(FRAMES), expected[FRAMES:])


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_a_clone_is_rewound_saved_and_loaded_by_itself(seed, new_game, tmp_path):
    game, path = new_game(seed), tmp_path / "game.covey"
    game.play(random.Random(-seed).randrange(30))
    saved = game.world.snapshot()
    expected = game.play(3 * FRAMES)
    game.world.restore(saved)
    game.play(FRAMES)
    clone, its_snapshot = copy.deepcopy((game, saved))
    with clone.app:
        save(clone.world, path)
        clone.world.restore(its_snapshot)
        assert_same(clone.play(FRAMES), expected[:FRAMES])
        clone.play(3)
        load(clone.world, path, replace=True)
        assert_same(clone.play(FRAMES), expected[FRAMES:-FRAMES])
    assert_same(game.play(FRAMES), expected[FRAMES:-FRAMES])
    fresh = new_game(seed)
    load(fresh.world, path, replace=True)
    loaded = copy.deepcopy(fresh)  # Its systems have yet to get their part of the save.
    with loaded.app:
        for each in (loaded, fresh):
            assert_same(each.play(FRAMES), expected[FRAMES:-FRAMES])


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_a_clone_draws_what_the_original_does(seed, gpu, new_game):
    game = new_game(seed)
    game.play(40)
    picture = screenshot(game.app).pixels
    assert picture.std(axis=(0, 1)).any()
    clone = copy.deepcopy(game)
    with clone.app:
        assert np.array_equal(screenshot(clone.app).pixels, picture)
        clone.play(5)
        later = screenshot(clone.app).pixels
    game.play(5)
    assert np.array_equal(screenshot(game.app).pixels, later)
