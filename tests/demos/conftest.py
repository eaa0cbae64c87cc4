import pytest


@pytest.fixture
def checksum_after(monkeypatch):
    """Plays a new app for some frames, compiled or interpreted."""

    def play(app, frames, *, interpret):
        monkeypatch.setenv("COVEY_INTERPRET", "1" if interpret else "0")
        for _ in range(frames):
            app.update(1 / 60)
        return app.world.checksum()

    return play
