import pytest

from .gltf_files import Game


@pytest.fixture
def game(tmp_path):
    game = Game(tmp_path)
    with game.app:
        yield game
