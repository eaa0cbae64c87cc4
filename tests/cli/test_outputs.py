"""A run that fails leaves the files of an earlier run whole."""

import errno
import os
import sys
from pathlib import Path

import pytest

DRAWS = """
    from covey.window import WindowPlugin
    app = App().add_plugins(DefaultPlugins(WindowPlugin(width=64, height=48)))
"""
BRIEFLY = ("--headless", "--frames", 2)


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir() if each.is_file()}


def write_to_a_full_disk(path, *arguments, **options):
    with open(path, "wb") as file:
        file.write(b"half")
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("option", ["--record", "--profile"])
def test_a_game_that_cannot_start_leaves_the_earlier_file(covey, game, tmp_path, option):
    assert covey("run", game("\napp = App()"), *BRIEFLY, option, "out").returncode == 0
    path = game("\napp = App().add_systems(Startup, lambda: 1 / 0)")
    before = contents(tmp_path)
    result = covey("run", path, *BRIEFLY, option, "out")
    assert result.returncode == 1 and "out is left as it was" in result.stderr
    assert contents(tmp_path) == before


def test_a_full_disk_leaves_the_earlier_trace(covey, game, tmp_path, monkeypatch):
    (tmp_path / "out.json").write_text("earlier")
    path, before = game("\napp = App()"), contents(tmp_path)
    monkeypatch.setattr(Path, "write_text", write_to_a_full_disk)
    assert "No space left" in covey("run", path, *BRIEFLY, "--profile", "out.json").stderr
    assert contents(tmp_path) == before


def test_a_full_disk_leaves_the_earlier_screenshot(gpu, covey, game, tmp_path, monkeypatch):
    (tmp_path / "out.png").write_text("earlier")
    path, before = game(DRAWS), contents(tmp_path)
    monkeypatch.setattr(Path, "write_bytes", write_to_a_full_disk)
    assert "No space left" in covey("run", path, *BRIEFLY, "--screenshot", "out.png").stderr
    assert contents(tmp_path) == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such pipes.")
def test_a_trace_can_go_to_a_pipe(covey, game, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        assert covey("run", game("\napp = App()"), *BRIEFLY, "--profile", pipe).returncode == 0
        assert reader.read().startswith(b'{"traceEvents"') and pipe.is_fifo()
