import pytest


@pytest.fixture(autouse=True)
def save_file(tmp_path, monkeypatch):
    """No test reads or writes the player's own save of Breakout."""
    path = tmp_path / "saves" / "breakout.covey"
    monkeypatch.setenv("BREAKOUT_SAVE", str(path))
    return path


@pytest.fixture
def checksum_after(monkeypatch):
    """Plays a new app for some frames, compiled or interpreted."""

    def play(app, frames, *, interpret):
        monkeypatch.setenv("COVEY_INTERPRET", "1" if interpret else "0")
        for _ in range(frames):
            app.update(1 / 60)
        return app.world.checksum()

    return play
