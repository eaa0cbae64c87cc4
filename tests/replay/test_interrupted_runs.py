"""A recording that goes on after Ctrl-C."""

import contextlib

import pytest

from covey import App, Last, ResMut, Resource, Update
from covey.input import InputPlugin, InputQueue, Key
from covey.replay import ReplayError, record, replay
from covey.replay.reader import ReplayFile

from ..interrupting import interrupted


class Counts(Resource):
    early: int = 0
    late: int = 0


def game(interrupt_at=None):
    def early(counts: ResMut[Counts]) -> None:
        counts.early += 1
        if counts.early == interrupt_at:
            raise KeyboardInterrupt

    def late(counts: ResMut[Counts]) -> None:
        counts.late += 1

    app = App(threads=1).add_plugins(InputPlugin()).insert_resource(Counts())
    return app.add_systems(Update, early).add_systems(Last, late)


def record_interrupted(path, frames):
    with game(interrupt_at=3) as app, record(app, path):
        for _ in range(frames):
            with contextlib.suppress(KeyboardInterrupt):
                app.update(1 / 60)


def test_the_interrupted_frame_is_named_as_the_cause(tmp_path):
    record_interrupted(path := tmp_path / "run.replay", 6)
    with pytest.raises(ReplayError, match="Ctrl-C cut frame 3 of the recorded run") as caught:
        replay(game(), path)
    assert "have changed" not in str(caught.value)
    replay(game(), path, frames=2)
    replay(game(), path, check=False)


def test_a_run_that_ends_with_ctrl_c_replays(tmp_path):
    record_interrupted(path := tmp_path / "run.replay", 3)
    replay(app := game(), path)
    assert app.world.resource(Counts).early == 3


def test_ctrl_c_within_the_recorder_keeps_the_later_frames(tmp_path):
    def play(frame, place=None):
        with game() as app, record(app, path):
            for number in range(3):
                app.world.resource(InputQueue).tap(Key.A)
                if number == frame:
                    places = interrupted(lambda: app.update(0.01), place)
                else:
                    app.update(0.02)
        return places

    path, own = tmp_path / "run.replay", ("Recorder.", "Writer.")
    for frame in (0, 1):
        places = [each for each in play(frame) if each[1].startswith(own)]
        assert len(places) > 10
        for place in places:
            play(frame, place)
            recording = ReplayFile(path)
            assert recording.is_finished
            assert [each.delta for each in recording.frames()].count(0.02) == 2
            try:
                replay(game(), path)
            except ReplayError as error:
                assert f"Ctrl-C cut frame {frame + 1} " in str(error)
