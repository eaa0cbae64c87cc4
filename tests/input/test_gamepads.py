import math

import pytest

from covey.input import Gamepads, Key, Keyboard, PadAxis, PadButton


@pytest.fixture
def pads(app):
    return app.world.resource(Gamepads)


@pytest.mark.parametrize(
    ("pushed", "read"),
    [
        ((0.1, -0.1), (0, 0)),
        ((0.6, 0), (0.5, 0)),
        ((0.36, -0.48), (0.3, -0.4)),
        ((1, 1), (math.sqrt(0.5), math.sqrt(0.5))),
    ],
)
def test_the_dead_zone_is_round_and_the_rest_is_stretched(app, inputs, pads, pushed, read):
    pads.dead_zone = 0.2
    inputs.move_axis(PadAxis.RIGHT_X, pushed[0])
    inputs.move_axis(PadAxis.RIGHT_Y, pushed[1])
    app.update(0)
    assert tuple(pads.right_stick()) == pytest.approx(read)


def test_a_trembling_trigger_presses_once(app, inputs, pads):
    pads.dead_zone = 0
    seen = []
    for value in (0.49, 0.51, 0.49, 0.51, 0.39):
        inputs.move_axis(PadAxis.LEFT_TRIGGER, value)
        app.update(1 / 60)
        button = PadButton.LEFT_TRIGGER
        seen.append(pads.just_pressed(button) - pads.just_released(button))
    assert seen == [0, 1, 0, 0, -1]


def test_of_several_pads_the_one_pushed_furthest_counts(app, inputs, pads):
    inputs.move_axis(PadAxis.LEFT_X, 0.5, pad=0)
    inputs.move_axis(PadAxis.LEFT_X, -1, pad=15)
    app.update(0)
    assert pads.axis(PadAxis.LEFT_X) == -1 and pads.axis(PadAxis.LEFT_X, 0) > 0
    with pytest.raises(ValueError, match="from 0 to 15"):
        pads.axis(PadAxis.LEFT_X, 16)


def test_unplugging_releases_that_pad_only(app, inputs, pads):
    inputs.connect(1, "Blue")
    inputs.connect(0, "Red")
    for pad in (0, 1):
        inputs.press(PadButton.NORTH, pad)
    inputs.press(Key.A)
    app.update(1 / 60)
    assert pads.names == {0: "Red", 1: "Blue"}
    inputs.disconnect(0)
    app.update(1 / 60)
    assert pads.names == {1: "Blue"}
    assert [pads.held(PadButton.NORTH, pad) for pad in (0, 1)] == [False, True]
    assert app.world.resource(Keyboard).held(Key.A)
