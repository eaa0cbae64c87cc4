"""What becomes of an earlier recording, and of two recorders with one path."""

import subprocess
import sys

import pytest

from covey import App, Startup
from covey.replay import ReplayError, layout, record
from covey.replay.reader import ReplayFile

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX files and locks.")

RECORDER = """
import os, sys
from covey import *
from covey.replay import record

def die(time: Res[Time]):
    if time.frame == int(sys.argv[2]):
        os._exit(9)

with App(threads=1).add_systems(Update, die) as app, record(app, sys.argv[1]):
    for _ in range(5):
        app.update(0.02)
"""


def record_in_another_process(path, dies_in=0):
    command = [sys.executable, "-c", RECORDER, str(path), str(dies_in)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir()}


def test_a_game_that_cannot_start_leaves_the_earlier_recording(recorded, path):
    before = contents(path.parent)
    with App().add_systems(Startup, lambda: 1 / 0) as app:
        with record(app, path):
            pass
        with pytest.raises(ZeroDivisionError), record(app, path):
            app.update(0.02)
    assert contents(path.parent) == before


def test_with_no_earlier_recording_a_failed_first_frame_is_kept(path):
    app = App().add_systems(Startup, lambda: 1 / 0)
    with app, pytest.raises(ZeroDivisionError), record(app, path):
        app.update(0.02)
    assert [frame.error for frame in ReplayFile(path).frames()] == ["ZeroDivisionError"]


def test_running_out_of_room_in_the_first_frame_leaves_the_earlier_recording(
    game, recorded, path, monkeypatch
):
    before = contents(path.parent)
    monkeypatch.setattr(layout, "LARGEST_FILE", 100)
    with game.create_app() as app, pytest.raises(ReplayError, match="as it was"), record(app, path):
        game.play(app)
    assert contents(path.parent) == before


def test_a_killed_run_replaces_the_earlier_recording_and_blocks_no_later_one(recorded, path):
    assert record_in_another_process(path, dies_in=3).returncode == 9
    assert (ReplayFile(path).frame_count, ReplayFile(path).is_finished) == (3, False)
    with App() as app, record(app, path):
        app.update(0.02)
    assert list(path.parent.iterdir()) == [path] and ReplayFile(path).frame_count == 1


def test_a_run_that_is_killed_in_its_first_frame_leaves_both_recordings(recorded, path):
    assert record_in_another_process(path, dies_in=1).returncode == 9
    (new,) = path.parent.glob(".run.*.replay")
    assert (ReplayFile(path).frame_count, ReplayFile(new).frame_count) == (6, 1)


@pytest.mark.parametrize("frames_before", [0, 1])
def test_a_second_recorder_is_refused(recorded, path, frames_before):
    with App() as first, App() as second, record(first, path):
        for _ in range(frames_before):
            first.update(0.02)
        with pytest.raises(ReplayError, match="Another run"), record(second, path):
            pass
        if sys.platform != "win32":
            assert "Another run is being recorded" in record_in_another_process(path).stderr
        first.update(0.02)
    assert (ReplayFile(path).frame_count, ReplayFile(path).is_finished) == (frames_before + 1, True)


@posix_only
def test_without_locks_two_recorders_still_leave_a_whole_recording(path, monkeypatch):
    monkeypatch.setattr("covey.app.output_files._lock", lambda file, path: True)
    with App() as app, record(app, path):
        app.update(0.02)
        assert record_in_another_process(path).returncode == 0
        app.update(0.02)
    assert (ReplayFile(path).frame_count, ReplayFile(path).is_finished) == (5, True)


@posix_only
def test_a_link_and_the_permissions_stay_and_the_game_may_change_folder(
    recorded, path, monkeypatch
):
    path.chmod(0o600)
    (link := path.with_name("latest.replay")).symlink_to(path)
    monkeypatch.chdir(path.parent)
    with App() as app, record(app, link.name):
        monkeypatch.chdir(path.parent.parent)
        app.update(0.02)
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o600
    assert ReplayFile(path).frame_count == 1
