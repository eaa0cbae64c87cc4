"""Exactly one frame and one fixed step see each press."""

import enum
from collections import Counter

import pytest

from covey import (
    App,
    First,
    FixedFirst,
    FixedLast,
    FixedUpdate,
    Last,
    Mode,
    OnEnter,
    Res,
    State,
    Time,
    Update,
    resource_changed,
)
from covey.input import (
    Actions,
    ActionsPlugin,
    Gamepads,
    InputQueue,
    Key,
    Keyboard,
    Mouse,
    MouseButton,
    PadAxis,
    PadButton,
)

Act = enum.Enum("Act", "JUMP")
EVERYTHING = Counter(
    dict.fromkeys(["key", "key up", "click", "pad", "jump", "jump up", "text", "wheel", "moved"], 1)
)


@pytest.fixture
def app():
    with App().add_plugins(ActionsPlugin(Act, {Act.JUMP: Key.SPACE})) as app:
        yield app


def count_in(app, schedule, **options):
    counts = Counter()

    def count(
        keys: Res[Keyboard], mouse: Res[Mouse], pads: Res[Gamepads], actions: Res[Actions[Act]]
    ) -> None:
        counts["key"] += keys.just_pressed(Key.SPACE)
        counts["key up"] += keys.just_released(Key.SPACE)
        counts["click"] += mouse.just_pressed(MouseButton.LEFT)
        counts["pad"] += pads.just_released(PadButton.START)
        counts["jump"] += actions.just_pressed(Act.JUMP)
        counts["jump up"] += actions.just_released(Act.JUMP)
        counts["text"] += len(keys.text)
        counts["wheel"] += mouse.wheel.y
        counts["moved"] += mouse.motion.x

    app.add_systems(schedule, count, **options)
    return counts


def do_everything(inputs):
    for button in (Key.SPACE, MouseButton.LEFT, PadButton.START):
        inputs.tap(button)
    inputs.type_text("é")
    inputs.scroll(y=1)
    inputs.move_cursor(0, 0)
    inputs.move_cursor(1, 0)
    inputs.move_cursor(1, 0, inside=False)


@pytest.mark.parametrize("rate", [7, 30, 60, 144, 240, 1000])
def test_a_tap_within_a_frame_is_seen_once_everywhere(app, inputs, rate):
    schedules = (First, FixedFirst, FixedUpdate, FixedLast, Update, Last)
    counts = [count_in(app, schedule) for schedule in schedules]
    for times in (1, 2, 3):
        do_everything(inputs)
        for _ in range(rate // 60 + 3):
            app.update(1 / rate)
        assert counts == [Counter(dict.fromkeys(EVERYTHING, times))] * len(schedules)


def test_a_step_gets_the_sum_of_the_frames_before_it(app, inputs):
    steps = []

    def step(keys: Res[Keyboard], mouse: Res[Mouse]) -> None:
        steps.append((keys.text, keys.code_points.tolist(), mouse.wheel.x))

    app.add_systems(FixedUpdate, step)
    for letter in "abcdefgh":
        inputs.type_text(letter)
        inputs.scroll(x=1)
        app.update(1 / 240)
    assert steps == [("abcd", [97, 98, 99, 100], 4), ("efgh", [101, 102, 103, 104], 4)]


@pytest.mark.parametrize(("name", "stopped", "going"), [("paused", True, False), ("scale", 0, 1)])
def test_what_is_pressed_in_a_pause_reaches_frames_only(app, inputs, name, stopped, going):
    frames, steps = count_in(app, Update), count_in(app, FixedUpdate)
    setattr(app.world.resource(Time), name, stopped)
    do_everything(inputs)
    app.update(1 / 60)
    setattr(app.world.resource(Time), name, going)
    app.update(1 / 10)
    assert (frames, +steps) == (EVERYTHING, Counter())


def test_steps_that_saw_a_press_see_its_release_after_a_pause(app, inputs):
    steps = count_in(app, FixedUpdate)
    inputs.press(Key.SPACE)
    app.update(1 / 60)
    app.world.resource(Time).paused = True
    inputs.release(Key.SPACE)
    for _ in range(3):
        app.update(1 / 60)
    app.world.resource(Time).paused = False
    app.update(1 / 10)
    assert +steps == Counter(["key", "key up", "jump", "jump up"])


def test_a_failing_step_does_not_repeat_a_press(app, inputs):
    def fail(keys: Res[Keyboard]) -> None:
        assert not keys.just_pressed(Key.SPACE)

    frames = count_in(app.add_systems(FixedUpdate, fail), Update)
    inputs.press(Key.SPACE)
    with pytest.raises(AssertionError):
        app.update(1 / 60)
    app.update(1 / 60)
    assert not +frames


def test_losing_the_focus_releases_everything(app, inputs):
    for button in (Key.SPACE, MouseButton.LEFT, PadButton.START):
        inputs.press(button)
    inputs.move_axis(PadAxis.LEFT_X, 1)
    app.update(1 / 60)
    inputs.focus(False)
    app.update(1 / 60)
    keys, mouse, pads, actions = map(app.world.resource, (Keyboard, Mouse, Gamepads, Actions[Act]))
    for device, button in [
        (keys, Key.SPACE),
        (mouse, MouseButton.LEFT),
        (pads, PadButton.START),
        (pads, PadButton.LEFT_STICK_RIGHT),
        (actions, Act.JUMP),
    ]:
        assert device.just_released(button) and not device.held(button)
    assert pads.axis(PadAxis.LEFT_X) == 0 and pads.connected(0)
    inputs.release(Key.SPACE)
    inputs.repeat(Key.SPACE)
    app.update(1 / 60)
    assert not keys.just_released(Key.SPACE) and not keys.just_typed(Key.SPACE)


def test_only_the_resources_that_differ_count_as_changed(app, inputs):
    changed = []

    def noting(kind):
        return lambda: changed.append(kind)

    for kind in (Keyboard, Mouse, Gamepads, InputQueue, Actions[Act]):
        app.add_systems(Last, noting(kind), run_if=resource_changed(kind))

    def changes_over(frames):
        changed.clear()
        for _ in range(frames):
            app.update(1 / 60)
        return set(changed)

    changes_over(1)
    assert changes_over(3) == set()
    inputs.press(Key.A)
    assert changes_over(2) == {Keyboard, InputQueue}
    assert changes_over(3) == set()
    inputs.move_cursor(1, 2)
    assert changes_over(2) == {Mouse, InputQueue}


def test_input_comes_first_in_every_mode_and_leaves_no_ambiguity():
    app = App(mode=Mode.EDIT)
    schedules = (First, FixedFirst, FixedLast)
    counts = [count_in(app, schedule, modes=Mode.EDIT) for schedule in schedules]
    other = enum.Enum("Other", "FIRE")
    app.add_plugins(ActionsPlugin(Act, {Act.JUMP: Key.SPACE}), ActionsPlugin(other))
    do_everything(app.world.resource(InputQueue))
    app.update(1 / 60)
    assert counts == [EVERYTHING] * 3
    assert app.ambiguities() == []


def test_entering_a_state_sees_the_input_that_asked_for_it(app, inputs):
    game = enum.Enum("Game", "MENU PLAYING")
    counts = count_in(app.init_state(game.MENU), OnEnter(game.PLAYING))
    do_everything(inputs)
    app.update(1 / 60)
    app.world.resource(State[game]).set(game.PLAYING)
    app.update(1 / 60)
    assert counts == EVERYTHING
