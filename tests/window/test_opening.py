"""Opening and closing a real window, and failing to."""

import sys
import textwrap

import pytest

PRELUDE = """
import os, signal, subprocess, sys
from covey import App, AppExit, Headless, Update
from covey.window import Window, WindowError, WindowPlugin
from covey.window.native import NativeWindow, WindowHooks
from covey.window.runner import open_window

def visible():
    search = ["xdotool", "search", "--onlyvisible", "--name", "^Opening$"]
    return len(subprocess.run(search, capture_output=True).stdout.split())

def new_app(system=None):
    app = App(on_error="raise").add_plugins(WindowPlugin("Opening", 200, 100))
    app.add_systems(Update, system or (lambda: app.world.send(AppExit(7))))
    return app, app.world.extension(WindowHooks)
"""


@pytest.fixture
def run(screen):
    def run(script, **variables):
        source = PRELUDE + textwrap.dedent(script)
        with screen.launch(sys.executable, "-W", "error", "-c", source, **variables) as program:
            assert program.wait_for_exit() == 0, program.output
            return program.output.splitlines()

    return run


def test_hooks_run_around_the_visible_window_in_one_app_after_another(run):
    script = """
        for _ in range(2):
            app, hooks = new_app()
            native = lambda: app.world.resource(NativeWindow)
            hooks.on_open.append(lambda: print("open", visible(), native().size))
            hooks.on_close.append(lambda: print("close", visible(), native().size))
            open_window(app)
            open_window(app)
            print(app.run(), visible(), app.world.has_resource(NativeWindow))
    """
    assert run(script) == ["open 0 (200, 100)", "close 1 (200, 100)", "7 0 False"] * 2


def test_a_failing_hook_undoes_everything(screen, run):
    script = """
        def refuse():
            raise WindowError(f"No driver at scale {app.world.resource(Window).scale_factor}.")

        app, hooks = new_app()
        hooks.on_open.append(refuse)
        hooks.on_close.append(lambda: print("close", visible()))
        try:
            open_window(app)
        except WindowError as error:
            print(error, app.world.has_resource(NativeWindow))
        app.update()
        print(app.exit_code, app.world.resource(Window).scale_factor)
    """
    with screen.dots_per_inch(192):
        assert run(script) == ["close 0", "No driver at scale 2.0. False", "7 1.0"]


def test_the_window_goes_after_an_exception_and_after_control_c_in_a_callback(run):
    script = """
        from covey.input import InputQueue

        InputQueue.focus = lambda *_: signal.raise_signal(signal.SIGINT)
        app, hooks = new_app(lambda: None)
        try:
            app.run()
        except KeyboardInterrupt:
            print("interrupted", visible())
        print(signal.getsignal(signal.SIGINT) is signal.default_int_handler)

        InputQueue.focus = lambda *_: None
        app, hooks = new_app(lambda: 1 / 0)
        hooks.on_close.append(lambda: print("close"))
        try:
            app.run()
        except ZeroDivisionError:
            print("failed", visible())
    """
    assert run(script) == ["interrupted 0", "True", "close", "failed 0"]


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"DISPLAY": ""}, ["no display", "DISPLAY", "xvfb-run"]),
        ({"DISPLAY": "", "WAYLAND_DISPLAY": "gone"}, ["WAYLAND_DISPLAY=gone", "apt install"]),
        ({"PYGLFW_LIBRARY": "./missing.so"}, ["glfw cannot be loaded", "missing.so"]),
    ],
)
def test_one_clear_error_when_there_can_be_no_window(run, variables, words):
    script = """
        app, hooks = new_app()
        try:
            open_window(app)
        except WindowError as error:
            print(error)
        print(app.insert_resource(Headless()).run())
    """
    message, status = run(script, **variables)
    assert status == "7" and all(word in message for word in words), message


def test_glfw_is_imported_on_first_need_and_starts_no_process(run):
    script = """
        app, hooks = new_app()
        app.update()
        print("glfw" in sys.modules)
        sys.addaudithook(lambda event, _: event == "subprocess.Popen" and print("started"))
        open_window(app)
        print("glfw" in sys.modules, "PYGLFW_LIBRARY" in os.environ)
    """
    assert run(script, LD_LIBRARY_PATH="") == ["False", "True False"]
