"""Whole games, with all the default plugins."""

import pytest

from covey import Headless
from covey.assets import AssetServer
from covey.demos import boids, breakout
from covey.render import screenshot

from ..canvas import assert_same


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    """Compiling them takes long, and test_rewind.py has compiled systems."""
    monkeypatch.setenv("COVEY_INTERPRET", "1")


def play(app, frames):
    checksums = []
    for _ in range(frames):
        app.world.resource(AssetServer).wait()
        app.update(1 / 50)
        checksums.append(app.world.checksum())
    return checksums


@pytest.mark.parametrize(
    ("create_app", "frames"), [(breakout.create_app, 70), (lambda: boids.create_app(60), 4)]
)
def test_a_demo_plays_the_same_from_each_snapshot(create_app, frames, gpu):
    with create_app().insert_resource(Headless()) as app:
        stretches = []
        for _ in range(4):
            saved = app.world.snapshot()
            stretches.append((saved, play(app, frames), screenshot(app).pixels))
        for saved, checksums, pixels in reversed(stretches):
            app.world.restore(saved)
            assert play(app, frames) == checksums
            assert_same(screenshot(app).pixels, pixels)
