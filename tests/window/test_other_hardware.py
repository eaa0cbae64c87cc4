"""What Xvfb does not have, through a mock of glfw: gamepads, other platforms, minimising."""

from types import SimpleNamespace
from unittest import mock

import glfw as real
import pytest

from covey import App, Vec2
from covey.input import Gamepads, Mouse, PadAxis, PadButton
from covey.window import Window, WindowPlugin, native, runner
from covey.window.native import NativeWindow


@pytest.fixture(scope="module")
def constants():
    return {name: value for name, value in vars(real).items() if name.isupper()}


@pytest.fixture
def glfw(constants, monkeypatch):
    glfw = mock.Mock(spec=real, **constants)
    glfw.get_monitors.return_value = []
    glfw.get_window_attrib.return_value = 0
    glfw.pads = {}
    glfw.joystick_is_gamepad = glfw.pads.__contains__
    glfw.get_gamepad_state = glfw.pads.get
    glfw.get_gamepad_name = "Pad {}".format
    measure(glfw, units=(400, 300), pixels=(400, 300), scale=1.0)
    monkeypatch.setattr(runner, "start_glfw", lambda: glfw)
    return glfw


@pytest.fixture
def start(glfw, monkeypatch):
    def start(platform="x11"):
        monkeypatch.setattr(native, "platform_of", lambda glfw: platform)
        app = App().add_plugins(WindowPlugin(width=400, height=300))
        runner.open_window(app)
        return app

    return start


def measure(glfw, units, pixels, scale):
    glfw.get_window_size.return_value = units
    glfw.get_framebuffer_size.return_value = pixels
    glfw.get_window_content_scale.return_value = (scale, scale)


def call_back(setter, *arguments):
    *handle, callback = setter.call_args.args
    callback(*handle, *arguments)


def frame(app):
    app.world.resource(NativeWindow)._poll(with_pads=True)
    app.update(1 / 60)
    app.world.resource(NativeWindow)._follow(app.world.resource(Window))


def resting_pad():
    return SimpleNamespace(buttons=[0] * 15, axes=[0.0, 0.0, 0.0, 0.0, -1.0, -1.0])


@pytest.mark.parametrize(
    ("platform", "units", "getter"),
    [("x11", 2, "x11"), ("windows", 2, "win32"), ("cocoa", 1, "cocoa"), ("wayland", 1, "wayland")],
)
def test_moving_to_a_denser_monitor(glfw, start, platform, units, getter):
    app = start(platform)
    window, opened = app.world.resource(Window), app.world.resource(NativeWindow)
    measure(glfw, units=(400 * units, 300 * units), pixels=(800, 600), scale=2.0)
    call_back(glfw.set_window_content_scale_callback, 2.0, 2.0)
    frame(app)
    assert (window.width, window.height, window.scale_factor) == (400, 300, 2)
    assert opened.size == (800, 600) and not glfw.set_window_size.called
    call_back(glfw.set_cursor_pos_callback, 30.0 * units, 40.0 * units)
    window.width = 500
    frame(app)
    assert app.world.resource(Mouse).position == Vec2(30, 40)
    assert glfw.set_window_size.call_args.args[1:] == (500 * units, 300 * units)
    setattr(glfw, f"get_{getter}_window", lambda handle: 11)
    setattr(glfw, f"get_{getter}_display", lambda: 22)
    display = {"display": 22} if platform in ("x11", "wayland") else {}
    assert opened.present_info() == {"platform": platform, "window": 11, "vsync": True, **display}


@pytest.mark.parametrize(("size", "iconified"), [((0, 0), 0), ((400, 300), 1)])
def test_minimising_keeps_the_logical_size(glfw, start, size, iconified):
    app = start()
    for now, is_iconified, expected in [(size, iconified, (0, 0)), ((400, 300), 0, (400, 300))]:
        measure(glfw, now, now, 1.0)
        glfw.get_window_attrib.return_value = is_iconified
        call_back(glfw.set_window_iconify_callback, is_iconified)
        frame(app)
        assert app.world.resource(NativeWindow).size == expected
        assert app.world.resource(Window).width == 400


def test_a_size_that_the_system_refuses_is_taken_back(start, monkeypatch):
    monkeypatch.setattr(native, "_SECONDS_TO_COMPLY", 0.0)
    app = start()
    app.world.resource(Window).width = 999
    frame(app)
    frame(app)
    assert app.world.resource(Window).width == 400


def test_pads_come_and_go(glfw, start):
    glfw.pads[0] = resting_pad()
    app = start()
    pads = app.world.resource(Gamepads)
    frame(app)
    assert pads.just_connected(0) and pads.axis(PadAxis.LEFT_TRIGGER) == 0
    glfw.pads[2] = resting_pad()
    glfw.pads[2].buttons[real.GAMEPAD_BUTTON_A] = 1
    call_back(glfw.set_joystick_callback, 2, real.CONNECTED)
    call_back(glfw.set_joystick_callback, 3, real.CONNECTED)  # a joystick that is no gamepad
    frame(app)
    assert pads.names == {0: "Pad 0", 2: "Pad 2"} and pads.held(PadButton.SOUTH, 2)
    del glfw.pads[2]
    call_back(glfw.set_joystick_callback, 2, real.DISCONNECTED)
    frame(app)
    assert pads.just_disconnected(2) and pads.just_released(PadButton.SOUTH)


def test_a_pads_buttons_and_axes(glfw, start):
    pad = glfw.pads[0] = resting_pad()
    app = start()
    pads = app.world.resource(Gamepads)
    places = {"SOUTH": "A", "EAST": "B", "WEST": "X", "NORTH": "Y"}
    for button in list(PadButton)[:15]:
        code = getattr(real, f"GAMEPAD_BUTTON_{places.get(button.name, button.name)}")
        pad.buttons = [int(each == code) for each in range(15)]
        frame(app)
        assert [each for each in PadButton if pads.held(each)] == [button]
    pad.axes[real.GAMEPAD_AXIS_LEFT_Y] = -1.0  # away from the player
    pad.axes[real.GAMEPAD_AXIS_RIGHT_X] = -1.0
    pad.axes[real.GAMEPAD_AXIS_RIGHT_TRIGGER] = 1.0
    frame(app)
    assert [pads.axis(axis) for axis in PadAxis] == [0, 1, -1, 0, 0, 1]


def test_a_pad_is_ignored_without_the_focus(glfw, start):
    glfw.pads[0] = resting_pad()
    glfw.pads[0].axes[real.GAMEPAD_AXIS_LEFT_X] = 1.0
    app = start()
    seen = []
    for focused in (1, 0, 0, 1):
        call_back(glfw.set_window_focus_callback, focused)
        frame(app)
        seen.append(app.world.resource(Gamepads).axis(PadAxis.LEFT_X))
    assert seen == [1, 0, 0, 1]
