import contextlib

import pytest

from .map_files import Game


@pytest.fixture
def make_game():
    with contextlib.ExitStack() as apps:

        def make(*plugins, **options):
            game = Game(*plugins, **options)
            apps.enter_context(game.app)
            return game

        yield make


@pytest.fixture
def game(make_game):
    return make_game()
