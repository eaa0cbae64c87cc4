import sys

import pytest

from covey import Headless
from covey.cli.catalogue import DEMOS
from covey.cli.game_file import load_game
from covey.cli.new_game import write_game
from covey.diagnostics.check.limits import Limits
from covey.diagnostics.check.run import check

FRAMES = {"breakout": 240, "platformer": 120}
STILL = Limits(clock=lambda: 0.0)


@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_is_clean(name):
    demo = DEMOS[name]
    app = demo.create_app(500 if demo.takes_count else None)
    report = check(app, str(demo.source), FRAMES.get(name, 60), STILL)
    assert report.findings == []
    assert (report.frames, report.allowed) == (FRAMES.get(name, 60), 0)


def test_a_checked_game_plays_as_it_would_have():
    checked, plain = (DEMOS["breakout"].create_app(None) for _ in range(2))
    check(checked, str(DEMOS["breakout"].source), 120, STILL)
    with plain.insert_resource(Headless()):
        for _ in range(120):
            plain.update(1 / 60)
    assert checked.world.checksum() == plain.world.checksum()


def test_a_new_game_is_clean(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "argv", list(sys.argv))
    write_game(tmp_path / "stars")
    path = (tmp_path / "stars" / "game.py").rename(tmp_path / "stars" / "checked_stars.py")
    try:
        assert check(load_game(path), str(path), 60, STILL).findings == []
    finally:
        del sys.modules["checked_stars"]
