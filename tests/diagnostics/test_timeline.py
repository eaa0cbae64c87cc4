import threading

import pytest

from covey import (
    App,
    AppExit,
    Component,
    FixedUpdate,
    Last,
    Mode,
    Mut,
    Query,
    Random,
    Res,
    ResMut,
    ScheduleError,
    Time,
    Update,
    World,
)
from covey.diagnostics import Timeline
from covey.input import InputPlugin, InputQueue, Key, Keyboard
from covey.replay import record, replay


class Walker(Component):
    steps: int = 0
    luck: float = 0.0


def walk(walkers: Query[Mut[Walker]], random: ResMut[Random], keys: Res[Keyboard]):
    for walker in walkers:
        walker.steps += 10 if keys.held(Key.D) else 1
        walker.luck += random.integer(1, 1000)


def game(walkers=1):
    app = App(threads=1).add_plugins(InputPlugin()).insert_resource(Random(seed=3))
    for _ in range(walkers):
        app.world.spawn(Walker())
    return app.add_systems(Update, walk)


def run(app, frames):
    for _ in range(frames):
        app.update(1 / 60)


def steps(app):
    return next(iter(app.world.query(Walker))).steps


def test_a_paused_app_runs_only_the_frames_that_are_asked_for():
    app = game()
    timeline = Timeline(app)
    run(app, 3)
    timeline.pause()
    run(app, 5)
    assert (timeline.is_paused, timeline.frame, steps(app)) == (True, 3, 3)
    timeline.step_frame()
    timeline.step_frame(0.1)
    run(app, 5)
    assert steps(app) == 5
    assert app.world.resource(Time).elapsed == pytest.approx(4 / 60 + 0.1)
    timeline.play()
    run(app, 2)
    assert steps(app) == 7


def test_scrubbing_goes_both_ways_and_playing_on_drops_the_future():
    app = game()
    timeline = Timeline(app, every=1)
    run(app, 10)
    for frame, shown in ((4, 4), (9, 9), (-5, 1), (99, 10), (6, 6)):
        timeline.go_to(frame)
        run(app, 1)
        assert (timeline.frame, steps(app), timeline.frames) == (shown, shown, [*range(1, 11)])
    timeline.play()
    run(app, 1)
    assert timeline.frames == [*range(1, 8)]


def test_the_same_input_gives_the_same_checksums_with_and_after_a_timeline():
    def play(app, first):
        for frame in range(first, 20):
            if frame == 12:
                app.world.resource(InputQueue).press(Key.D)
            app.update(1 / 60)
            yield app.world.checksum()

    expected = list(play(game(), 0))
    timeline = Timeline(app := game(), every=1)
    assert list(play(app, 0)) == expected
    timeline.go_to(7)
    timeline.play()
    assert list(play(app, 7)) == expected[7:]


def test_with_spaced_snapshots_there_is_a_way_back_to_the_present():
    timeline = Timeline(app := game(), every=4)
    run(app, 11)
    assert timeline.frames == [1, 5, 9]
    timeline.go_to(8)
    assert (timeline.frame, timeline.frames) == (5, [1, 5, 9, 11])


def test_slow_snapshots_are_spaced_out(monkeypatch):
    readings = iter(range(1000))  # Each takes 8 ms, which is five frames' allowance.
    monkeypatch.setattr("covey.diagnostics.history.thread_time", lambda: next(readings) * 0.008)
    timeline = Timeline(app := game())
    run(app, 15)
    assert timeline.frames == [1, 2, 7, 12]


def test_only_the_last_seconds_are_kept():
    timeline = Timeline(app := game(), seconds=0.5, every=1)
    run(app, 100)
    assert timeline.frames == [*range(70, 101)]


def test_the_budget_thins_the_oldest_frames():
    app = game(100)
    run(app, 1)
    size = app.world.snapshot().nbytes
    timeline = Timeline(app, budget=20 * size, every=1)
    for _ in range(200):
        run(app, 1)
        assert timeline.nbytes == len(timeline.frames) * size <= 20 * size
    frames = timeline.frames
    assert (len(frames), frames[0], frames[-3:]) == (20, 2, [199, 200, 201])


def test_a_world_that_is_too_big_or_cannot_be_copied_plays_on_and_says_so():
    timeline = Timeline(app := game(100), budget=100)
    run(app, 3)
    assert (steps(app), timeline.frames) == (3, [])
    with pytest.raises(ScheduleError, match="the budget is 100"):
        timeline.go_to(1)

    class Door:
        def __init__(self):
            self.lock = threading.Lock()

    timeline = Timeline(app := game().insert_resource(Door()))
    run(app, 3)
    assert steps(app) == 3
    assert "cannot copy the resource Door" in timeline.notice


def test_nothing_is_kept_outside_play():
    timeline = Timeline(app := App(mode=Mode.EDIT))
    run(app, 3)
    assert timeline.frames == []


def test_a_game_that_rewinds_itself_is_followed():
    timeline = Timeline(app := game(), every=1)
    run(app, 2)
    saved = app.world.snapshot()
    run(app, 5)
    app.world.restore(saved)
    run(app, 1)
    assert timeline.frames == [1, 2, 3]


def test_stepping_stops_before_each_due_system(mode):
    @mode
    def leap(walkers: Query[Mut[Walker]]):
        for walker in walkers:
            walker.steps += 100

    def never(): ...

    def wait():
        seen.append((*timeline.next_system, steps(app)))
        timeline.step_system(engine=False)

    app, seen = game().add_systems(FixedUpdate, leap), []
    app.add_systems(Update, never, run_if=lambda: False).add_systems(Last, never)
    timeline = Timeline(app, wait=wait)
    timeline.step_system(engine=False)
    run(app, 3)
    assert seen == [("FixedUpdate", "leap", 0), ("Update", "walk", 100), ("Last", "never", 101)]
    assert (timeline.frame, timeline.next_system, timeline.is_paused) == (1, None, True)
    assert app._schedules.tracers == []


@pytest.mark.parametrize(
    ("leave", "frame"),
    [
        (Timeline.step_frame, 4),
        (Timeline.play, 5),
        (Timeline.close, 5),
        (lambda timeline: timeline.go_to(2), 2),
        (lambda timeline: timeline._app.world.send(AppExit()), 4),
    ],
)
def test_ways_out_of_a_frame_that_stands(leave, frame):
    def wait():
        seen.append(timeline.next_system)
        if len(seen) == 3:
            leave(timeline)

    timeline, seen = Timeline(app := game(), every=1, wait=wait), []
    run(app, 3)
    timeline.step_system()
    run(app, 2)
    assert (seen, steps(app)) == ([("First", "apply_input")] * 3, frame)


def test_a_system_can_pause_the_game():
    def breakpoint_at_four(world: World):
        if world.resource(Time).frame == 4:
            timeline.pause()

    timeline = Timeline(app := game().add_systems(Update, breakpoint_at_four))
    run(app, 9)
    assert timeline.frame == 4


def test_a_pause_is_no_part_of_a_recording(tmp_path):
    timeline = Timeline(app := game())
    with record(app, tmp_path / "run.covey"):
        run(app, 2)
        timeline.pause()
        run(app, 5)
        timeline.step_frame()
        run(app, 2)
    replay(again := game(), tmp_path / "run.covey")
    assert (steps(again), again.world.checksum()) == (3, app.world.checksum())


def test_mistakes():
    app = game()
    for options in ({"seconds": -1}, {"budget": 0}, {"every": 0}, {"budget": "1 GB"}):
        with pytest.raises(ValueError, match=next(iter(options))):
            Timeline(app, **options)
    with pytest.raises(TypeError, match="takes an App"):
        Timeline(app.world)
    with Timeline(app) as timeline:
        assert Timeline.of(app) is timeline
        with pytest.raises(ScheduleError, match="has a Timeline already"):
            Timeline(app)
        with pytest.raises(ScheduleError, match="wait=function"):
            timeline.step_system()
        with pytest.raises(ValueError, match="0 seconds or more"):
            timeline.step_frame(-1)
        with pytest.raises(ScheduleError, match="Let the game play first"):
            timeline.go_to(1)
        assert not timeline.is_paused
    assert Timeline.of(app) is None
