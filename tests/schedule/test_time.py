import math

import pytest

from covey import App, FixedFirst, FixedLast, FixedUpdate, Res, ResMut, Resource, Time, Update


class Steps(Resource):
    count: int = 0
    seconds: float = 0.0


def step(time: Res[Time], steps: ResMut[Steps]):
    steps.count += 1
    steps.seconds += time.delta


def steps_per_frame(app, deltas):
    counts = []
    for delta in deltas:
        app.insert_resource(Steps()).update(delta)
        counts.append(app.world.resource(Steps).count)
    return counts


@pytest.fixture
def time(app):
    app.insert_resource(Steps()).add_systems(FixedUpdate, step)
    return app.world.resource(Time)


def test_the_clock_advances_each_frame(app, time):
    app.update(0.125)
    app.update(0.0625)
    assert (time.delta, time.elapsed, time.frame) == (0.0625, 0.1875, 2)


def test_a_long_frame_is_clamped(app, time):
    assert steps_per_frame(app, [10.0]) == [15]
    assert (time.delta, time.elapsed) == (0.25, 0.25)


def test_scale_changes_game_time_and_the_steps_with_it(app, time):
    time.scale = 4.0
    assert steps_per_frame(app, [0.25]) == [60]
    assert time.delta == 1.0


def test_a_pause_stops_time_and_owes_no_steps(app, time):
    time.paused = True
    assert steps_per_frame(app, [0.1] * 3) == [0, 0, 0]
    assert (time.delta, time.elapsed, time.frame) == (0, 0, 3)
    time.paused = False
    assert steps_per_frame(app, [1 / 60]) == [1]


@pytest.mark.parametrize("scale", [-1.0, math.nan, math.inf])
def test_an_impossible_scale_is_explained(app, time, scale):
    time.scale = scale
    with pytest.raises(ValueError, match=r"Time\.scale.*0 or more"):
        app.update(0.1)


@pytest.mark.parametrize(
    ("rate", "pattern"),
    [(30, [2]), (60, [1]), (240, [0, 0, 0, 1]), (144, [0, 0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 1])],
)
def test_steps_at_60_hz_keep_their_pattern(app, time, rate, pattern):
    assert steps_per_frame(app, [1 / rate] * len(pattern) * 100) == pattern * 100


def test_delta_is_the_step_inside_fixed_update_and_the_frame_after_it(mode):
    seen = []

    def look(time: Res[Time]):
        seen.append((time.delta, time.elapsed, time.overstep))

    app = App(fixed_hz=16).insert_resource(Steps())
    app.add_systems(FixedUpdate, mode(step)).add_systems(Update, look).update(0.21875)
    assert app.world.resource(Steps) == Steps(3, 3 / 16)
    assert seen == [(0.21875, 0.21875, 0.5)]


def test_time_sets_elapsed(app, time):
    app.update(time=0.125)
    assert (time.delta, time.elapsed) == (0.125, 0.125)
    app.update(0.0625, time=100.0)
    assert (time.delta, time.elapsed) == (0.0625, 100.0)


@pytest.mark.parametrize("target", [0.0, 1e6])
def test_steps_go_on_as_usual_after_a_jump(app, time, target):
    app.update(time=50.0)
    app.update(0, time=target)
    assert steps_per_frame(app, [1 / 60] * 3) == [1, 1, 1]


def test_the_clock_is_right_after_days(app, time):
    start = 30 * 86_400.0
    app.update(0, time=start)
    assert steps_per_frame(app, [1 / 60] * 6000) == [1] * 6000
    assert time.elapsed == start + 100


def test_a_fixed_system_added_late_owes_no_steps():
    app = App()
    for _ in range(10):
        app.update(0.25)
    assert steps_per_frame(app.add_systems(FixedUpdate, step), [1 / 60]) == [1]


def test_with_no_argument_the_real_clock_counts(app, time, monkeypatch):
    readings = iter([100.0, 100.125])
    with monkeypatch.context() as patch:
        patch.setattr("time.perf_counter", lambda: next(readings))
        app.update()
        app.update()
    assert time.elapsed == 0.125


@pytest.mark.parametrize("name", ["delta", "time"])
@pytest.mark.parametrize(
    ("value", "error"), [(-1, ValueError), (math.nan, ValueError), ("1", TypeError)]
)
def test_an_impossible_frame_is_refused(app, time, name, value, error):
    with pytest.raises(error, match="seconds"):
        app.update(**{name: value})
    assert time.frame == 0


def test_each_step_runs_its_three_schedules_in_order_even_after_a_failure():
    ran = []

    def fail():
        ran.append("update")
        if len(ran) > 3:
            raise KeyError

    app = App().add_systems(FixedLast, lambda: ran.append("last")).add_systems(FixedUpdate, fail)
    app.add_systems(FixedFirst, lambda: ran.append("first"))
    with pytest.raises(KeyError):
        app.update(2 / 60)
    assert ran == ["first", "update", "last"] * 2
