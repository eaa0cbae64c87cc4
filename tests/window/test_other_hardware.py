"""What Xvfb does not have, through a mock of glfw: other platforms, minimising."""

from types import SimpleNamespace

import pytest

from covey import Vec2
from covey.input import Mouse
from covey.window import Window, native
from covey.window.native import NativeWindow

from .mock_glfw import call_back, frame, measure


@pytest.mark.parametrize(
    ("platform", "units", "getter"),
    [("x11", 2, "x11"), ("windows", 2, "win32"), ("cocoa", 1, "cocoa"), ("wayland", 1, "wayland")],
)
def test_moving_to_a_denser_monitor(glfw, open_app, platform, units, getter):
    app = open_app(platform)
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
def test_minimising_keeps_the_logical_size(glfw, open_app, size, iconified):
    app = open_app()
    for now, is_iconified, expected in [(size, iconified, (0, 0)), ((400, 300), 0, (400, 300))]:
        measure(glfw, now, now, 1.0)
        glfw.get_window_attrib.return_value = is_iconified
        call_back(glfw.set_window_iconify_callback, is_iconified)
        frame(app)
        assert app.world.resource(NativeWindow).size == expected
        assert app.world.resource(Window).width == 400


def test_a_size_that_the_system_refuses_is_taken_back(open_app, monkeypatch):
    monkeypatch.setattr(native, "_SECONDS_TO_COMPLY", 0.0)
    app = open_app()
    app.world.resource(Window).width = 999
    frame(app)
    frame(app)
    assert app.world.resource(Window).width == 400


def plug_in(glfw, *monitors):
    """Each is the place and the size of a monitor, with a task bar of 40 below, or None."""

    def mode_of(monitor):
        if monitor[2] is None:
            raise ValueError("NULL pointer access")
        return SimpleNamespace(size=monitor[2:], refresh_rate=144)

    glfw.get_monitors.return_value = [each or (0, 0, None, None) for each in monitors]
    glfw.get_video_mode.side_effect = mode_of
    glfw.get_monitor_pos.side_effect = lambda monitor: monitor[:2]
    glfw.get_monitor_workarea.side_effect = lambda monitor: (*monitor[:3], monitor[3] - 40)


def test_a_monitor_without_a_video_mode_is_passed_over(glfw, open_app):
    plug_in(glfw, None, (800, 0, 640, 480), None)
    app = open_app(fullscreen=True)
    frame(app)
    assert glfw.set_window_monitor.call_args.args[1:] == ((800, 0, 640, 480), 0, 0, 640, 480, 144)
    assert app.world.resource(NativeWindow)._refresh_rate == 144


def test_on_wayland_the_work_area_is_scaled(glfw, open_app):
    plug_in(glfw, (0, 0, 800, 340))
    glfw.get_monitor_content_scale.return_value = (2.0, 2.0)
    open_app("wayland")
    assert glfw.set_window_size.call_args.args[1:] == (200, 150)


@pytest.mark.parametrize("platform", ["windows", "cocoa"])
@pytest.mark.parametrize(("cursor", "is_minimised"), [((900, 10), False), ((10, 10), True)])
def test_a_full_screen_makes_way_only_on_its_own_monitor(
    glfw, open_app, platform, cursor, is_minimised
):
    plug_in(glfw, (0, 0, 400, 300), (400, 0, 800, 600))
    app = open_app(platform, fullscreen=True)
    glfw.get_cursor_pos.return_value = cursor
    call_back(glfw.set_window_focus_callback, 0)
    frame(app)
    assert glfw.iconify_window.called == is_minimised
