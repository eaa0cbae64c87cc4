"""Every way of reading input, compiled and interpreted."""

import enum

import numpy as np
import pytest

from covey import Array, Res, ResMut, Resource, Update, Vec2
from covey.input import (
    Actions,
    ActionsPlugin,
    AxisPair,
    Gamepads,
    Key,
    Keyboard,
    Mouse,
    MouseButton,
    PadAxis,
    PadButton,
)


class Seen(Resource):
    numbers: Array[np.float64]


class Act(enum.Enum):
    JUMP = "jump"
    ACROSS = "across"
    UP = "up"


def watch(app, system, count):
    app.insert_resource(Seen(np.zeros(count))).add_systems(Update, system)

    def frame():
        app.update(1 / 60)
        return app.world.resource(Seen).numbers.tolist()

    return frame


def test_the_keyboard(app, inputs, mode):
    @mode
    def read(keys: Res[Keyboard], seen: ResMut[Seen]) -> None:
        seen.numbers[0] = keys.held(Key.A)
        seen.numbers[1] = keys.just_pressed(Key.A)
        seen.numbers[2] = keys.just_released(Key.A)
        seen.numbers[3] = keys.just_typed(Key.A)
        seen.numbers[4] = keys.held(Key.NUMPAD_EQUAL)
        seen.numbers[5] = sum(point for point in keys.code_points)

    frame = watch(app, read, 6)
    assert frame() == [0, 0, 0, 0, 0, 0]
    inputs.press(Key.A)
    inputs.type_text("a\N{GRINNING FACE}")
    assert frame() == [1, 1, 0, 1, 0, 97 + 0x1F600]
    assert frame() == [1, 0, 0, 0, 0, 0]
    inputs.repeat(Key.A)
    inputs.press(Key.NUMPAD_EQUAL)
    assert frame() == [1, 0, 0, 1, 1, 0]
    inputs.release(Key.A)
    assert frame() == [0, 0, 1, 0, 1, 0]


def test_the_mouse(app, inputs, mode):
    @mode
    def read(mouse: Res[Mouse], seen: ResMut[Seen]) -> None:
        seen.numbers[0] = mouse.held(MouseButton.RIGHT)
        seen.numbers[1] = mouse.just_pressed(MouseButton.RIGHT)
        seen.numbers[2] = mouse.just_released(MouseButton.RIGHT)
        seen.numbers[3] = mouse.position.x
        seen.numbers[4] = mouse.motion.y
        seen.numbers[5] = mouse.wheel.y
        seen.numbers[6] = mouse.inside

    frame = watch(app, read, 7)
    inputs.move_cursor(10, 20)
    inputs.move_cursor(11, 25)
    inputs.press(MouseButton.RIGHT)
    inputs.scroll(y=1)
    inputs.scroll(y=0.5)
    assert frame() == [1, 1, 0, 11, 5, 1.5, 1]
    inputs.release(MouseButton.RIGHT)
    assert frame() == [0, 0, 1, 11, 0, 0, 1]


def test_gamepads(app, inputs, mode):
    @mode
    def read(pads: Res[Gamepads], seen: ResMut[Seen]) -> None:
        seen.numbers[0] = pads.held(PadButton.SOUTH)
        seen.numbers[1] = pads.just_pressed(PadButton.SOUTH, 3)
        seen.numbers[2] = pads.just_released(PadButton.SOUTH, pad=3)
        seen.numbers[3] = pads.held(PadButton.SOUTH, 0)
        seen.numbers[4] = pads.left_stick().y + pads.right_stick(3).x
        seen.numbers[5] = sum(pad for pad in range(16) if pads.connected(pad))
        seen.numbers[6] = pads.just_connected() - pads.just_disconnected(3)

    frame = watch(app, read, 7)
    inputs.press(PadButton.SOUTH, pad=3)
    inputs.move_axis(PadAxis.LEFT_Y, -1, pad=3)
    assert frame() == [1, 1, 0, 0, -1, 3, 1]
    inputs.disconnect(3)
    assert frame() == [0, 0, 1, 0, 0, 0, -1]


def test_actions(app, inputs, mode):
    @mode
    def read(actions: Res[Actions[Act]], seen: ResMut[Seen]) -> None:
        seen.numbers[0] = actions.held(Act.JUMP)
        seen.numbers[1] = actions.just_pressed(Act.JUMP)
        seen.numbers[2] = actions.just_released(Act.JUMP)
        seen.numbers[3] = actions.value(Act.ACROSS)
        seen.numbers[4] = actions.vector(Act.ACROSS, Act.UP).y

    bindings = {Act.JUMP: Key.SPACE, Act.ACROSS: AxisPair(Key.A, Key.D), Act.UP: Key.W}
    frame = watch(app.add_plugins(ActionsPlugin(Act, bindings)), read, 5)
    for key in (Key.SPACE, Key.A, Key.W):
        inputs.press(key)
    assert frame() == [1, 1, 0, -1, pytest.approx(0.5**0.5)]
    inputs.release(Key.SPACE)
    inputs.press(Key.D)
    assert frame() == [0, 0, 1, 0, 1]


def test_a_button_of_another_device_is_refused(app, mode):
    @mode
    def read(keys: Res[Keyboard]) -> None:
        keys.held(MouseButton.LEFT)

    with pytest.raises(Exception, match="Keyboard takes a Key"):
        app.add_systems(Update, read).update(0)


def test_each_key_has_a_bit_of_its_own(app, inputs):
    keys = app.world.resource(Keyboard)
    for key in Key:
        inputs.focus(False)
        inputs.press(key)
        app.update(0)
        assert [each for each in Key if keys.held(each)] == [key]


def test_the_cursor_does_not_jump_when_it_comes_back_but_a_drag_is_followed(app, inputs):
    mouse = app.world.resource(Mouse)
    inputs.move_cursor(5, 5)
    inputs.move_cursor(0, 5, inside=False)
    inputs.move_cursor(300, 200)
    app.update(0)
    assert (mouse.position, mouse.motion) == (Vec2(300, 200), Vec2(-5, 0))
    inputs.press(MouseButton.LEFT)
    inputs.move_cursor(-10, 200, inside=False)
    inputs.move_cursor(-30, 200, inside=False)
    app.update(0)
    assert (mouse.motion, mouse.inside) == (Vec2(-330, 0), False)
