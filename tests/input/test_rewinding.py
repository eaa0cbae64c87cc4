"""Input after a restore: rewound without a window, and as the player's hands have it with one."""

import enum
import json

import pytest

from covey import App, EventReader, FixedUpdate, Res, Update, Vec2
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
from covey.scene import load, save
from covey.window import WindowPlugin, WindowResized


class Act(enum.Enum):
    JUMP = 0
    RUN = 1


class Game:
    def __init__(self, has_window):
        bindings = {Act.JUMP: Key.SPACE, Act.RUN: [Key.R, PadAxis.LEFT_X]}
        self.app = App().add_plugins(WindowPlugin(), ActionsPlugin(Act, bindings))
        self.world = world = self.app.world
        self.inputs, self.keys = world.resource(InputQueue), world.resource(Keyboard)
        self.mouse, self.pads = world.resource(Mouse), world.resource(Gamepads)
        self.actions = world.resource(Actions[Act])
        self.inputs.has_window = has_window

    def frame(self, delta=1 / 60):
        self.app.update(delta)

    def state_of(self, key, action):
        """Held, just pressed and just released, on which the key and its action must agree."""
        states = [
            (device.held(each), device.just_pressed(each), device.just_released(each))
            for device, each in ((self.keys, key), (self.actions, action))
        ]
        assert states[0] == states[1]
        return states[0]

    def swap_keys(self):
        """Returns a snapshot from before."""
        self.inputs.press(Key.SPACE)
        self.frame()
        saved = self.world.snapshot()
        self.inputs.release(Key.SPACE)
        self.inputs.press(Key.R)
        self.frame()
        return saved


def test_without_a_window_input_is_rewound():
    game = Game(has_window=False)
    game.world.restore(game.swap_keys())
    assert game.state_of(Key.SPACE, Act.JUMP) == (True, True, False)
    game.frame()
    assert game.state_of(Key.SPACE, Act.JUMP) == (True, False, False)
    assert game.state_of(Key.R, Act.RUN) == (False, False, False)


def test_without_a_window_what_was_queued_is_queued_again():
    game = Game(has_window=False)
    game.inputs.press(Key.SPACE)
    saved = game.world.snapshot()
    game.frame()
    game.inputs.press(Key.R)
    game.world.restore(saved)
    game.frame()
    assert game.inputs.applied == (("press", "Key.SPACE"),)


def test_a_press_that_no_step_had_seen_is_still_owed_to_one():
    def note(keys: Res[Keyboard], actions: Res[Actions[Act]]):
        seen.append((keys.just_pressed(Key.SPACE), actions.just_pressed(Act.JUMP)))

    game, seen = Game(has_window=False), []
    game.app.add_systems(FixedUpdate, note)
    game.inputs.tap(Key.SPACE)
    game.frame(1 / 240)
    saved = game.world.snapshot()
    for _ in range(2):
        game.frame(2 / 60)
        game.world.restore(saved)
    assert seen == [(True, True), (False, False)] * 2


@pytest.mark.parametrize("restores", [1, 2])
def test_with_a_window_no_key_sticks_and_none_is_pressed_anew(restores):
    game = Game(has_window=True)
    saved = game.swap_keys()
    for _ in range(restores):
        game.world.restore(saved)
    game.frame()
    assert game.state_of(Key.SPACE, Act.JUMP) == (False, False, True)
    assert game.state_of(Key.R, Act.RUN) == (True, False, False)


@pytest.mark.parametrize("has_window", [False, True])
def test_a_key_that_was_held_in_a_save_stays_down_only_without_a_window(has_window, tmp_path):
    game, later = Game(has_window), Game(has_window)
    game.inputs.press(Key.SPACE)
    game.frame()
    save(game.world, tmp_path / "game.covey")
    later.actions.rebind(Act.RUN, Key.D)
    load(later.world, tmp_path / "game.covey", replace=True)
    later.frame()
    assert later.state_of(Key.SPACE, Act.JUMP) == (not has_window, False, has_window)
    assert later.actions.bindings(Act.RUN) == (Key.D,)


def test_what_the_player_does_meanwhile_comes_afterwards():
    game = Game(has_window=True)
    saved = game.swap_keys()
    game.inputs.release(Key.R)
    game.inputs.press(Key.SPACE)
    game.world.restore(saved)
    game.frame()
    assert game.state_of(Key.SPACE, Act.JUMP) == (True, True, True)
    assert game.state_of(Key.R, Act.RUN) == (False, False, True)


def test_the_mouse_and_the_pads_catch_up_and_a_recording_has_it():
    recording = []
    for game in (Game(has_window=True), Game(has_window=False)):
        game.inputs.move_cursor(1, 2)
        game.inputs.move_axis(PadAxis.LEFT_X, -1, pad=0)
        game.inputs.press(PadButton.SOUTH, pad=1)
        game.frame()
        saved = game.world.snapshot()
        game.inputs.move_cursor(30, 40)
        game.inputs.press(MouseButton.LEFT)
        game.inputs.move_axis(PadAxis.LEFT_X, 1, pad=0)
        game.inputs.disconnect(1)
        game.inputs.connect(2, "New")
        game.frame()
        game.world.restore(saved)
        game.inputs.replay(recording)
        game.frame()
        recording = json.loads(json.dumps(game.inputs.applied))
        mouse, pads = game.mouse, game.pads
        assert (mouse.position, mouse.motion) == (Vec2(30, 40), Vec2())
        assert mouse.held(MouseButton.LEFT) and not mouse.just_pressed(MouseButton.LEFT)
        assert pads.names == {0: "Gamepad", 2: "New"}
        assert pads.just_disconnected(1) and pads.just_connected(2)
        assert pads.axis(PadAxis.LEFT_X) == game.actions.value(Act.RUN) == 1
        assert not pads.held(PadButton.SOUTH) and not pads.held(PadButton.LEFT_STICK_LEFT)
        assert pads.held(PadButton.LEFT_STICK_RIGHT)
        assert not pads.just_pressed(PadButton.LEFT_STICK_RIGHT)


@pytest.mark.parametrize(
    "controls",
    [
        ["Key.R", 0],
        ["Key.NONE", 0, 1.0],
        ["Key.R", 99, 1.0],
        ["PadAxis.LEFT_X", 0, 2.0],
        ["Gamepad", 0, 1.0],
    ],
)
def test_a_damaged_entry_is_refused(inputs, controls):
    with pytest.raises(ValueError, match="cannot be replayed"):
        inputs.replay([["resume", 0, 0, True, *controls]])


def test_the_game_hears_again_of_a_resize_that_it_has_forgotten():
    def note(resized: EventReader[WindowResized]):
        widths.extend(event.width for event in resized)

    game, widths = Game(has_window=False), []
    game.app.add_systems(Update, note)
    early = game.world.snapshot()
    game.inputs.resize(300, 200)
    game.frame()
    game.frame()
    for saved, expected in ((game.world.snapshot(), [300]), (early, [300, 300])):
        game.world.restore(saved)
        game.frame()
        assert widths == expected
