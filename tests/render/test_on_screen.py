"""What a real window shows."""

import itertools
import sys
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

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

        for blue, moment in enumerate(("Update", "Render")):
            do(f"losses.append({moment}); world.insert_resource(ClearColor(Color(1, 0, {blue})))")
            wait_for_picture(333, 201, (255, 0, 255 * blue))
        assert game.output.count("The graphics device was lost.") == 2

        screen.click_close_button(window)
        assert game.wait_for_exit() == 0
        # wgpu says the last about WGPU_BACKEND_TYPE.
        expected = "answer", "The graphics device was lost.", "Forcing backend"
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


COVERED = """
import time
from covey import App, AppExit, DefaultPlugins, Update, World
from covey.render import Extract, RenderFinish
from covey.window import WindowPlugin
from wgpu.backends.wgpu_native._api import lib, libf

def acquire(surface, found, acquire=libf.wgpuSurfaceGetCurrentTexture):
    if 3 <= len(frames) < 13:
        found.status = lib.WGPUSurfaceGetCurrentTextureStatus_Occluded
    else:
        acquire(surface, found)

def submit(*arguments, submit=libf.wgpuQueueSubmit):
    frames[-1] += "S"
    submit(*arguments)

def begin(world: World):
    frames.append("")
    if len(frames) == 14:
        world.send(AppExit())

def noting(letter):
    def note():
        frames[-1] += letter
    return note

frames, clock = [], [0.0]
libf.wgpuSurfaceGetCurrentTexture, libf.wgpuQueueSubmit = acquire, submit
time.perf_counter = lambda: clock[0]
time.sleep = lambda seconds: clock.__setitem__(0, clock[0] + seconds)
app = App().add_plugins(DefaultPlugins(WindowPlugin(width=64, height=48, vsync=False)))
app.sub_app("render").add_systems(RenderFinish, noting("D"))
app.add_systems(Update, begin).add_systems(Extract, noting("E")).run()
print(frames, round(60 * clock[0]))
"""


def test_a_covered_window_is_sent_nothing_and_its_frames_wait(gpu, screen):
    with screen.launch(sys.executable, "-c", COVERED) as game:
        assert game.wait_for_exit() == 0, game.output
        # E is Extract, S a submission and D a drawn frame. The clock only counts sleep.
        assert f"{['ESD'] * 2 + ['ES'] + [''] * 9 + ['ESD'] * 2} 9\n" in game.output


BESIDE_OPENGL = """
from covey import App, AppExit, DefaultPlugins, Update, World
from covey.render import RenderFinish, screenshot
from covey.render.gpu import shared_gpu
from covey.sprite import Circle

def backend():
    return shared_gpu().device.adapter.info["backend_type"]

app = App().add_plugins(DefaultPlugins())
app.world.spawn(Circle())
app.update()
before = screenshot(app).pixels[360, 640], backend()
app.sub_app("render").add_systems(RenderFinish, lambda: app.world.send(AppExit()))
app.run()
print(*before, backend())
"""


def test_a_window_takes_vulkan_though_opengl_seems_faster(gpu, screen):
    posing = {"force_gl_renderer": "SVGA3D", "WGPU_BACKEND_TYPE": ""}
    with screen.launch(sys.executable, "-c", BESIDE_OPENGL, **posing) as game:
        assert game.wait_for_exit() == 0, game.output
        if "Vulkan Vulkan" in game.output:
            pytest.skip("This machine has no OpenGL driver.")
        assert game.output.endswith("[255 255 255 255] OpenGL Vulkan\n")
