"""What a real window shows."""

import itertools
import sys
from pathlib import Path

import numpy as np
import PIL.Image

from ..canvas import assert_close


def test_a_window_shows_the_game_whatever_happens_to_it(gpu, screen, tmp_path):
    questions = itertools.count()

    def do(statement):
        game.process.stdin.write(f"{statement}\n".encode())
        game.process.stdin.flush()

    def ask(expression):
        mark = f"answer {next(questions)}: "
        do(f"print({mark!r} + repr(({expression})) + ' end')")
        game.wait_until(lambda: " end\n" in game.output.partition(mark)[2], mark)
        return game.output.partition(mark)[2].partition(" end\n")[0]

    def wait_for_picture(width, height, background):
        def is_there():
            shown = screen.grab(window)
            points = [(0, 0), (height // 2, width // 2), (-10, -10), (-11, -11)]
            colours = [background, (255, 51, 0), (0, 255, 0), background]
            return shown.shape[:2] == (height, width) and colours == [
                tuple(shown[point]) for point in points
            ]

        game.wait_until(is_there, f"a picture of {width} x {height} on {background}")

    with screen.launch(sys.executable, Path(__file__).with_name("drawn_game.py")) as game:
        window = game.wait_for_window("^Drawn$")
        wait_for_picture(200, 100, (51, 102, 153))
        assert ask(f"screenshot(app).save({str(tmp_path / 'shot.png')!r})") == "None"
        with PIL.Image.open(tmp_path / "shot.png") as shot:
            assert_close(screen.grab(window), np.asarray(shot)[:, :, :3])

        for size in [(1, 1), (500, 30), (333, 201)]:
            screen.xdotool("windowsize", "--sync", window, *size)
        wait_for_picture(333, 201, (51, 102, 153))

        with screen.minimised(window):
            game.wait_until(lambda: ask("len(drawn)") == ask("len(drawn)"), "a frame not drawn")
            do("world.insert_resource(ClearColor(Color(0, 0, 1)))")
        wait_for_picture(333, 201, (0, 0, 255))

        for vsync in (0, 1):
            do(f"window.vsync = bool({vsync})")
            do(f"world.insert_resource(ClearColor(Color({vsync}, 1, 1)))")
            wait_for_picture(333, 201, (255 * vsync, 255, 255))

        screen.click_close_button(window)
        assert game.wait_for_exit() == 0
        expected = "answer", "Forcing backend"  # wgpu says that about WGPU_BACKEND_TYPE.
        assert [line for line in game.output.splitlines() if not line.startswith(expected)] == []


INTERRUPTED = """
from covey import App, DefaultPlugins
from wgpu.backends.wgpu_native._api import libf

def wait_and_be_interrupted(*arguments, wait=libf.wgpuSurfaceGetCurrentTexture):
    wait(*arguments)
    raise KeyboardInterrupt

libf.wgpuSurfaceGetCurrentTexture = wait_and_be_interrupted
try:
    App().add_plugins(DefaultPlugins()).run()
except KeyboardInterrupt:
    raise SystemExit(42)
"""


def test_ctrl_c_in_the_wait_for_the_display_does_not_abort(gpu, screen):
    with screen.launch(sys.executable, "-c", INTERRUPTED) as game:
        assert game.wait_for_exit() == 42


SLOW_STARTER = """
import sys
from covey import *
from covey.render import Camera2D, ClearColor
from covey.window import WindowPlugin

@compiled
def paint(clear: ResMut[ClearColor]):
    clear.color = Color(0, 0, 1)

@compiled
def refused(time: Res[Time]):
    if time.frame < 0:
        eval("1")

def hold():
    print("held")
    sys.stdin.readline()

app = App().add_plugins(DefaultPlugins(WindowPlugin("Slow", 200, 100)))
app.world.spawn(Camera2D())
app.add_systems(First, hold).add_systems(Update, paint).add_systems(Last, refused).run()
"""


def test_the_window_comes_with_its_first_picture_before_anything_is_compiled(gpu, screen, tmp_path):
    def go_on(frames):
        game.process.stdin.write(b"\n" * frames)
        game.process.stdin.flush()

    (tmp_path / "game.py").write_text(SLOW_STARTER)
    cache = tmp_path / "cache"
    with screen.launch(sys.executable, tmp_path / "game.py", COVEY_CACHE_DIR=str(cache)) as game:
        game.wait_for_output("held")
        assert not screen.windows("^Slow$") and not cache.exists()
        go_on(1)
        window = game.wait_for_window("^Slow$")
        game.wait_until(lambda: (screen.grab(window) == (0, 0, 255)).all(), "the first picture")
        go_on(10)
        assert game.wait_for_exit() == 1
        assert "CompileError: Cannot compile refused." in game.output
