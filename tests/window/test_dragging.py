"""Frames while the system keeps a poll in a loop of its own, as Windows and macOS do in a drag."""

from types import SimpleNamespace

import pytest

from covey import AppExit, Res, ResMut, Update
from covey.window import Window, modal_loop
from covey.window.native import NativeWindow

from .mock_glfw import call_back, measure


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, perf_counter=lambda: clock.now)
    monkeypatch.setattr(modal_loop, "time", clock)
    return clock


@pytest.fixture
def log(glfw, clock):
    """The second poll is a drag, which widens the window thrice. The third closes the window."""
    log = []

    def poll_events():
        if glfw.poll_events.call_count == 2:
            log.append("grabbed")
            for width in (410, 420, 430):
                clock.now += 0.02
                measure(glfw, (width, 300), (width, 300), 1.0)
                call_back(glfw.set_window_size_callback, width, 300)
                call_back(glfw.set_window_refresh_callback)
                call_back(glfw.set_window_pos_callback, 0, 0)
            log.append("let go")
        elif glfw.poll_events.call_count == 3:
            call_back(glfw.set_window_close_callback)

    glfw.poll_events.side_effect = poll_events
    return log


def test_frames_go_on_with_the_new_size(open_app, log):
    def note(window: Res[Window]) -> None:
        log.append(window.width)

    open_app("windows").add_systems(Update, note).run()
    assert log == [400, "grabbed", 410, 420, 430, "let go", 430, 430]


def test_they_keep_to_the_cap(open_app, log):
    open_app("windows", max_fps=30).add_systems(Update, lambda: log.append("frame")).run()
    assert log[1:5] == ["grabbed", "frame", "frame", "let go"]


def test_a_frame_neither_polls_nor_starts_another_nor_changes_the_window(
    glfw, open_app, log, clock
):
    app = open_app("windows")
    opened = app.world.resource(NativeWindow)

    def meddle(window: ResMut[Window]) -> None:
        if log and "let go" not in log:
            clock.now += 1
            call_back(glfw.set_window_refresh_callback)
            window.title = "Dragged"
            opened._poll(False)
            opened._follow(window)
            log.append(glfw.set_window_title.called)

    app.add_systems(Update, meddle).run()
    assert log == ["grabbed", False, False, False, "let go"] and glfw.set_window_title.called


@pytest.mark.parametrize("ending", [ZeroDivisionError, KeyboardInterrupt, SystemExit, None])
def test_an_exception_or_an_exit_is_the_last_frame_and_waits_for_the_drag(open_app, log, ending):
    app = open_app("windows")

    def end() -> None:
        if log:
            log.append("frame")
            if ending:
                raise ending
            app.world.send(AppExit(3))

    app.add_systems(Update, end)
    if ending:
        with pytest.raises(ending):
            app.run()
    else:
        assert app.run() == 3
    assert log == ["grabbed", "frame", "let go"]
