import enum

import pytest

from covey import (
    App,
    FixedUpdate,
    Mode,
    OnEnter,
    Res,
    Schedule,
    ScheduleError,
    Startup,
    State,
    System,
    SystemSet,
    Time,
    Update,
    in_state,
)
from covey.diagnostics import RunLog, Timeline


class Game(enum.Enum):
    MENU = 0
    PLAYING = 1


def think(): ...


def is_even(time: Res[Time]) -> bool:
    return time.frame % 2 == 0


def run(app, frames=1, delta=1 / 60):
    for _ in range(frames):
        app.update(delta)


def reasons(log, system=think):
    return [each.reason for each in log.of(system)]


def test_it_names_the_first_condition_that_was_false():
    app = App().init_state(Game.MENU)
    log = RunLog(app.add_systems(Update, think, run_if=(is_even, in_state(Game.PLAYING))))
    run(app, 2)
    app.world.resource(State[Game]).set(Game.PLAYING)
    run(app, 2)
    assert list(map(str, log.of("think"))) == [
        "1 Update think: did not run, as its condition is_even was false",
        "2 Update think: did not run, as its condition in_state(Game.PLAYING) was false",
        "3 Update think: did not run, as its condition is_even was false",
        "4 Update think: ran",
    ]


def test_the_mode_and_set_enabled():
    brain = SystemSet("brain")
    log = RunLog(app := App(mode=Mode.EDIT).add_systems(Update, think, in_set=brain))
    run(app)
    app.mode = Mode.PLAY
    run(app.set_enabled(think, False))
    run(app.set_enabled(think, True).set_enabled(brain, False))
    run(app.set_enabled(brain, True))
    assert reasons(log, brain) == [
        "it is not for Mode.EDIT",
        "set_enabled has switched it off",
        f"set_enabled has switched {brain!r} off",
        None,
    ]


def test_failures():
    def divide():
        return 1 / 0

    def unsure() -> bool:
        raise KeyError("key")

    class Unready(System):
        def start(self):
            raise OSError

        def update(self): ...

    app = App(on_error="isolate").add_systems(Update, divide, Unready)
    log = RunLog(app.add_systems(Update, think, run_if=unsure))
    run(app, 4)
    assert [(each.times, type(each.error)) for each in log.of(divide)] == [
        *[(1, ZeroDivisionError)] * 3,
        (0, type(None)),
    ]
    assert reasons(log, divide)[-1] == "it failed 3 times in a row, and is disabled"
    assert reasons(log, Unready) == ["it failed to start"] * 4
    assert str(log.of(think)[0]).endswith("its condition unsure failed (KeyError: 'key')")
    assert reasons(log)[-1] == "its condition unsure failed 3 times in a row, and is disabled"


def test_fixed_steps_are_counted():
    log = RunLog(app := App().add_systems(FixedUpdate, think))
    for delta in (0.01, 0.01, 0.05):
        run(app, delta=delta)
    assert [each.times for each in log.of(think)] == [0, 1, 3]
    assert reasons(log) == ["no fixed step was due", None, None]


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        (Startup, [None, "Startup comes only before the first frame"]),
        (OnEnter(Game.PLAYING), ["the state was not entered"]),
        (Schedule("Turn"), ["nothing ran the schedule Turn"]),
    ],
)
def test_a_schedule_that_did_not_run(schedule, expected):
    log = RunLog(app := App().init_state(Game.MENU).add_systems(schedule, think))
    run(app)
    assert reasons(log) == expected


def test_it_keeps_the_last_frames_and_follows_the_timeline():
    timeline = Timeline(app := App().add_systems(Update, think), every=1)
    run(app, 2)
    with RunLog(app, frames=3) as log:
        run(app, 6)
        for frame, frames in ((8, [6, 7, 8]), (4, [3, 4]), (1, []), (7, [5, 6, 7])):
            timeline.go_to(frame)
            assert [(each.frame, each.times) for each in log.of(think)] == [(n, 1) for n in frames]
    timeline.play()
    run(app, 9)
    assert [each.frame for each in log.of(think)] == [5, 6, 7]


def test_an_unknown_system_is_refused():
    with pytest.raises(ScheduleError, match=r"thnik is not a system .* Did you mean 'think'"):
        RunLog(App().add_systems(Update, think)).of("thnik")
