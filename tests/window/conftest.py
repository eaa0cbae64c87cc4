import contextlib
import itertools
import json
import shutil
import sys
from pathlib import Path
from unittest import mock

import pytest

from covey import App
from covey.window import WindowPlugin, native, runner

from ..conftest import cannot_run
from .desktop import DRIVER, Desktop
from .mock_glfw import measure


class Puppet:
    def __init__(self, program):
        self.program = program
        self.window = program.wait_for_window("^Puppet$")
        self.see = program.wait_for_output
        self._questions = itertools.count()

    def do(self, statement):
        self.program.process.stdin.write(f"{statement}\n".encode())
        self.program.process.stdin.flush()

    def ask(self, expression):
        mark = f"answer {next(self._questions)}: "
        self.do(f"print({mark!r} + repr(({expression})) + ' end')")
        self.program.wait_until(lambda: " end\n" in self.program.output.partition(mark)[2], mark)
        return self.program.output.partition(mark)[2].partition(" end\n")[0]

    def until(self, expression):
        self.program.wait_until(lambda: self.ask(expression) == "True", expression)


@pytest.fixture
def start(screen):
    with contextlib.ExitStack() as programs:

        def start(on=screen, **options):
            command = sys.executable, Path(__file__).with_name("puppet.py"), json.dumps(options)
            return Puppet(programs.enter_context(on.launch(*command)))

        yield start


@pytest.fixture(scope="module")
def desktop(screen, tmp_path_factory):
    """A second display, which has monitors and a window manager."""
    if not (DRIVER.exists() and all(map(shutil.which, ("xrandr", "xprop", "openbox")))):
        cannot_run("apt install xserver-xorg-video-dummy x11-xserver-utils x11-utils openbox")
    with contextlib.closing(Desktop(tmp_path_factory.mktemp("desktop"))) as desktop:
        yield desktop


@pytest.fixture
def glfw(monkeypatch):
    """A mock, with a window of 400 x 300 and neither monitors nor joysticks."""
    import glfw as real

    glfw = mock.Mock(spec=real, **{name: v for name, v in vars(real).items() if name.isupper()})
    glfw.get_monitors.return_value = []
    glfw.get_window_attrib.return_value = 0
    glfw.get_window_pos.return_value = (0, 0)
    glfw.get_window_frame_size.return_value = (0, 0, 0, 0)
    glfw.get_joystick_guid.return_value = None
    measure(glfw, units=(400, 300), pixels=(400, 300), scale=1.0)
    monkeypatch.setattr(runner, "start_glfw", lambda: glfw)
    return glfw


@pytest.fixture
def open_app(glfw, monkeypatch):
    """Makes an app whose window is open on the mock."""
    apps = []

    def open_app(platform="x11", **options):
        monkeypatch.setattr(native, "platform_of", lambda glfw: platform)
        apps.append(App(on_error="raise").add_plugins(WindowPlugin("", 400, 300, **options)))
        runner.open_window(apps[-1])
        return apps[-1]

    yield open_app
    for app in apps:
        runner.close_window(app)
