"""Compiled functions that the world holds, through reloads, saves and snapshots."""

import pickle

import pytest

from covey.scene import load, save

GAME = """
    def bonus(depth):
        return depth + 1

    @compiled
    def treasure(depth):
        return [bonus(depth)] * 2

    def scaled(factor):
        @compiled
        def scale(depth):
            return depth * factor
        return scale

    class Rules(Resource):
        makers: object = None

    def set_up(rules: ResMut[Rules]):
        rules.makers = [treasure, scaled(10)]

    def play(rules: Res[Rules]):
        log.extend(make(1) for make in rules.makers)

    @compiled
    def idle():
        print("idle")

    app = App().insert_resource(Rules()).add_systems(Startup, set_up)
    app.add_systems(Update, play, idle)
"""


@pytest.fixture
def game(start):
    return start(GAME)


def test_a_reload_reaches_one_that_is_held(game, capsys):
    assert game.step() == [[2, 2], 10]
    game.edit("depth + 1", "depth + 2", "depth * factor", "-depth * factor", '"idle"', '"busy"')
    assert game.step() == [[3, 3], -10]
    game.edit("] * 2", "] * 3")
    assert game.step() == [[3, 3, 3], -10]
    assert capsys.readouterr().out.endswith("busy\n")


def test_a_save_a_snapshot_and_a_pickle_have_it(game, tmp_path):
    snapshot = game.world.snapshot()
    save(game.world, tmp_path / "game.covey")
    load(game.world, tmp_path / "game.covey", replace=True)
    assert game.step() == [[2, 2], 10]
    treasure, _ = game.world.resource(game.Rules).makers
    assert treasure is game.treasure is pickle.loads(pickle.dumps(treasure))
    game.world.restore(snapshot)
    assert game.step() == [[2, 2], 10]
