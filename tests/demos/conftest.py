import pytest


@pytest.fixture(autouse=True)
def save_file(tmp_path, monkeypatch):
    """No test reads or writes the player's own save of Breakout."""
    path = tmp_path / "saves" / "breakout.covey"
    monkeypatch.setenv("BREAKOUT_SAVE", str(path))
    return path
