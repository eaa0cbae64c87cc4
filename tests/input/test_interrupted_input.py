"""Ctrl-C anywhere in a frame loses no input for good, and repeats none."""

import enum

from covey import App, EventReader, Res, Update
from covey.input import (
    Actions,
    ActionsPlugin,
    Gamepads,
    InputQueue,
    Key,
    Keyboard,
    Mouse,
    PadAxis,
)
from covey.window import CloseRequested, Window, WindowPlugin, WindowResized

from ..interrupting import spoiling_places


class Act(enum.Enum):
    JUMP = 0
    WALK = 1


def test_devices_actions_and_the_window_catch_up():
    events, typed = [], []

    def listen(
        keys: Res[Keyboard],
        resized: EventReader[WindowResized],
        closing: EventReader[CloseRequested],
    ) -> None:
        events.extend([*resized, *closing])
        typed.append(keys.text)

    actions = ActionsPlugin(Act, {Act.JUMP: Key.A, Act.WALK: PadAxis.LEFT_X})
    app = App(threads=1).add_plugins(WindowPlugin(exit_on_close=False), actions)
    world = app.add_systems(Update, listen).world
    inputs, window = world.resource(InputQueue), world.resource(Window)

    def change(turn):
        events.clear(), typed.clear()
        inputs.focus(bool(turn))
        (inputs.press if turn else inputs.release)(Key.A)
        inputs.type_text("x")
        inputs.move_axis(PadAxis.LEFT_X, 2 * turn - 1)
        inputs.move_cursor(turn, 7)
        inputs.resize(300 + turn, 200)
        inputs.request_close()

    def observe():
        keys, act = world.resource(Keyboard), world.resource(Actions[Act])
        assert "".join(typed) in ("x", "") and not len(keys.code_points)
        return (
            (keys.held(Key.A), keys.just_pressed(Key.A), keys.just_released(Key.A)),
            (act.held(Act.JUMP), act.just_pressed(Act.JUMP), act.value(Act.WALK)),
            (world.resource(Gamepads).axis(PadAxis.LEFT_X), world.resource(Mouse).position),
            (window.width, window.focused, sorted(map(repr, events))),
        )

    assert spoiling_places(app, change, observe) == []
