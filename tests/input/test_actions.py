import enum
import json

import pytest

from covey import AccessError, App, MissingResourceError, Res, ResMut, Update
from covey.input import (
    Actions,
    ActionsPlugin,
    AxisPair,
    InputQueue,
    Key,
    MouseButton,
    PadAxis,
    PadButton,
)


class Act(enum.Enum):
    JUMP = enum.auto()
    MOVE = enum.auto()
    UNBOUND = enum.auto()


BINDINGS = {
    Act.JUMP: [Key.SPACE, MouseButton.LEFT, PadButton.SOUTH],
    Act.MOVE: [AxisPair(Key.A, Key.D), PadAxis.LEFT_X],
}


@pytest.fixture
def actions(app):
    return app.add_plugins(ActionsPlugin(Act, BINDINGS)).world.resource(Actions[Act])


@pytest.fixture
def jump(app, actions):
    """Runs a frame, and tells whether JUMP is held, just pressed and just released."""

    def frame():
        app.update(1 / 60)
        asks = (actions.held, actions.just_pressed, actions.just_released)
        return tuple(int(ask(Act.JUMP)) for ask in asks)

    return frame


def test_an_action_is_held_while_any_of_its_bindings_is(inputs, jump):
    inputs.press(Key.SPACE)
    assert jump() == (1, 1, 0)
    inputs.press(PadButton.SOUTH, pad=2)
    inputs.release(Key.SPACE)
    assert jump() == (1, 0, 0)
    inputs.release(PadButton.SOUTH, pad=2)
    inputs.press(MouseButton.LEFT)
    assert jump() == (1, 1, 1)
    inputs.release(MouseButton.LEFT)
    assert jump() == (0, 0, 1)


def test_values_add_up_to_at_most_one(app, inputs, actions):
    inputs.move_axis(PadAxis.LEFT_X, 0.32)
    app.update(0)
    assert actions.value(Act.MOVE) == pytest.approx(0.2) and not actions.held(Act.MOVE)
    inputs.press(Key.D)
    app.update(0)
    assert actions.value(Act.MOVE) == 1 and actions.value(Act.UNBOUND) == 0


def test_losing_the_focus_with_opposite_keys_down_presses_nothing(app, inputs, actions):
    inputs.press(Key.A)
    inputs.press(Key.D)
    app.update(1 / 60)
    inputs.focus(False)
    app.update(1 / 60)
    assert not actions.just_pressed(Act.MOVE)


def test_a_player_can_have_one_pad(app, inputs):
    app.add_plugins(ActionsPlugin(Act, BINDINGS, pad=1))
    inputs.press(PadButton.SOUTH, pad=0)
    inputs.move_axis(PadAxis.LEFT_X, -1, pad=1)
    app.update(0)
    actions = app.world.resource(Actions[Act])
    assert not actions.held(Act.JUMP) and actions.value(Act.MOVE) == -1


def test_a_rebinding_screen_does_not_fire_the_action(app, inputs, actions, jump):
    def listen(queue: Res[InputQueue], actions: ResMut[Actions[Act]]) -> None:
        if queue.pressed_button is not None:
            actions.rebind(Act.JUMP, queue.pressed_button)

    app.add_systems(Update, listen)
    inputs.press(Key.J)
    inputs.press(Key.K)
    assert [jump(), jump()] == [(0, 0, 0)] * 2
    assert actions.bindings(Act.JUMP) == (Key.J,)
    inputs.release(Key.J)
    inputs.press(Key.J)
    assert [jump(), jump()] == [(1, 1, 0), (1, 0, 0)]


def test_unbinding_what_is_held_releases_the_action(inputs, actions, jump):
    inputs.press(Key.SPACE)
    jump(), jump()
    actions.rebind(Act.JUMP)
    assert jump() == (0, 0, 1)


def test_rebinding_needs_write_access(app, actions):
    def rebind(actions: Res[Actions[Act]]) -> None:
        actions.rebind(Act.JUMP, Key.J)

    with pytest.raises(AccessError, match="ResMut"):
        app.add_systems(Update, rebind).update(0)
    assert list(actions.bindings(Act.JUMP)) == BINDINGS[Act.JUMP]


def test_bindings_go_through_json(actions):
    text = json.dumps(actions.save_bindings())
    assert json.loads(text) == {
        "JUMP": ["Key.SPACE", "MouseButton.LEFT", "PadButton.SOUTH"],
        "MOVE": [{"negative": "Key.A", "positive": "Key.D"}, "PadAxis.LEFT_X"],
        "UNBOUND": [],
    }
    other = App().add_plugins(ActionsPlugin(Act)).world.resource(Actions[Act])
    other.load_bindings(json.loads(text))
    assert {action: list(other.bindings(action)) for action in BINDINGS} == BINDINGS


def test_bindings_of_an_older_version_load(actions):
    actions.load_bindings({"JUMP": "Key.J", "GONE": ["Key.G"]})
    assert actions.bindings(Act.JUMP) == (Key.J,)
    assert list(actions.bindings(Act.MOVE)) == BINDINGS[Act.MOVE]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"JUMP": ["Key.J"], "MOVE": ["Key.SPAEC"]}, "MOVE.*'Key.SPAEC'.*Key.SPACE"),
        ({"JUMP": [["Key.A"]]}, "JUMP.*No key"),
        ({"JUMP": None}, "JUMP.*None"),
        ({"MOVE": [{"negative": "Key.A"}]}, "'positive'"),
        (["Key.A"], "Bindings are like"),
    ],
)
def test_bad_data_changes_nothing(actions, data, message):
    before = actions.save_bindings()
    with pytest.raises(ValueError, match=message):
        actions.load_bindings(data)
    assert actions.save_bindings() == before


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ActionsPlugin(BINDINGS), r"Write ActionsPlugin\(Act"),
        (lambda: ActionsPlugin(Act, {Act.JUMP: "space"}), "Act.JUMP takes a Key.*'space'"),
        (lambda: ActionsPlugin(Act, {Key.A: Act.JUMP}), "a member of Act"),
        (lambda: ActionsPlugin(Act, {Act.MOVE: AxisPair("a", Key.D)}), "AxisPair takes"),
        (lambda: ActionsPlugin(Act, pad=16), "from 0 to 15"),
        (lambda: (ActionsPlugin(Act), ActionsPlugin(Act, BINDINGS)), "already"),
    ],
)
def test_mistakes_in_the_plugin(app, make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        app.add_plugins(make())


def test_missing_actions_name_the_plugin(app):
    with pytest.raises(MissingResourceError, match=r"ActionsPlugin\(Act"):
        app.world.resource(Actions[Act])
