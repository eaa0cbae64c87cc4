"""The clipboard and raw motion, without a window: in steps, rewinds, saves and replays."""

import copy

import pytest

from covey import App, FixedUpdate, Res, ResMut, Resource, Update, Vec2
from covey.input import Clipboard, InputPlugin, InputQueue, Key, Keyboard, Mouse
from covey.replay import record, replay
from covey.scene import load, save


class Field(Resource):
    text: str = ""
    look: Vec2 = Vec2()


def use_keys(keys: Res[Keyboard], clipboard: ResMut[Clipboard], field: Res[Field]) -> None:
    if keys.just_pressed(Key.C):
        clipboard.copy("<" + field.text + ">")
    if keys.just_pressed(Key.V):
        clipboard.paste()


def edit(clipboard: Res[Clipboard], mouse: Res[Mouse], field: ResMut[Field]) -> None:
    field.text += clipboard.pasted
    field.look += mouse.motion


def new_app(mode=lambda system: system):
    app = App().add_plugins(InputPlugin()).insert_resource(Field())
    return app.add_systems(Update, mode(use_keys)).add_systems(FixedUpdate, mode(edit))


def play(app, *keys, frames=4, delta=1 / 240):
    for key in keys:
        app.world.resource(InputQueue).tap(key)
    for _ in range(frames):
        app.update(delta)
    return copy.copy(app.world.resource(Field))


def test_one_step_sees_each_paste_of_what_was_copied(mode):
    app = new_app(mode)
    assert play(app, Key.V).text == ""
    assert play(app, Key.C, Key.V, frames=12).text == "<>"
    assert play(app, Key.V, frames=12).text == "<><>"


def test_raw_motion_adds_up_and_leaves_the_cursor(app, inputs):
    inputs.move_cursor(5, 6)
    inputs.move_mouse(3000, -1)
    inputs.move_mouse(0.5, -1)
    app.update(0)
    mouse = app.world.resource(Mouse)
    assert (mouse.position, mouse.motion) == (Vec2(5, 6), Vec2(3000.5, -2))


@pytest.mark.parametrize("frames", [1, 2])  # asked for, and waiting for a step
@pytest.mark.parametrize("way", ["snapshot", "save"])
def test_a_paste_and_motion_that_are_under_way_go_back_with_the_game(tmp_path, frames, way):
    app = new_app()
    app.world.resource(InputQueue).move_mouse(7, 8)
    play(app, Key.C, Key.V, frames=frames)
    snapshot = app.world.snapshot()
    save(app.world, tmp_path / "game.covey")
    assert play(app) == Field("<>", Vec2(7, 8))
    if way == "snapshot":
        app.world.restore(snapshot)
    else:
        load(app.world, tmp_path / "game.covey")
    assert app.world.resource(Field) == Field()
    assert play(app) == Field("<>", Vec2(7, 8))


def test_a_replay_pastes_what_the_recorded_run_did(tmp_path):
    with new_app() as first, record(first, tmp_path / "run.replay"):
        first.world.resource(Clipboard).copy("from outside")
        first.world.resource(InputQueue).move_mouse(1, 2)
        play(first, Key.V, frames=8)
    with new_app() as second:
        replay(second, tmp_path / "run.replay")
        assert second.world.resource(Field) == Field("from outside", Vec2(1, 2))


def test_wrong_arguments_are_refused(app, inputs):
    for call in (app.world.resource(Clipboard).copy, inputs.paste):
        with pytest.raises(TypeError, match="a str"):
            call(5)
    with pytest.raises(ValueError, match="finite"):
        inputs.move_mouse(float("nan"), 0)
