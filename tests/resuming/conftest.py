import contextlib

import pytest

from .game_files import write_assets
from .random_game import RandomGame


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_assets(tmp_path_factory.mktemp("assets"))


@pytest.fixture
def new_game(folder, caplog):
    with contextlib.ExitStack() as apps:

        def make(seed):
            game = RandomGame(seed, folder)
            apps.enter_context(game.app)
            return game

        yield make
    assert [record.getMessage() for record in caplog.get_records("call")] == []
