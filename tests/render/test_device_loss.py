"""A game outlives its graphics device, or else ends by an exception."""

import contextlib
import json
import logging
import os
import subprocess
import sys
from pathlib import Path

import pytest

from covey import App, AppExit, DefaultPlugins, Headless, Res, Update, Vec2, World
from covey.assets import AssetServer, MemorySource
from covey.diagnostics import OverlayPlugin
from covey.lighting import AmbientLight2D, LightingPlugin, Occluder2D, PointLight2D
from covey.mesh import DirectionalLight, Mesh3D, StandardMaterial
from covey.particles import ParticleEmitter, ParticlePlugin
from covey.render import (
    Camera,
    Camera2D,
    Extract,
    Gpu,
    GpuError,
    Image,
    Render,
    RenderBegin,
    RenderFinish,
    RenderPlugin,
    RenderStartup,
    RenderSubmit,
    View,
    screenshot,
)
from covey.render import gpu as devices
from covey.render.gpu import shared_gpu
from covey.sprite import Circle, Material, Shader, Sprite
from covey.text import Text
from covey.tilemap import Map, TileMap, TileMapPlugin
from covey.window import WindowPlugin

from ..canvas import RED, assert_same, noise
from ..studio import Studio, quad

GREEN = "fn fragment(in: Fragment) -> vec4f { return vec4f(0.0, 1.0, 0.0, 1.0); }"


def lose_device():
    shared_gpu().device.destroy()


def test_all_that_is_flat_comes_back_on_a_new_device(make_canvas, caplog):
    canvas = make_canvas(96, 64, RenderPlugin(offscreen=True))
    canvas.app.add_plugins(LightingPlugin(), ParticlePlugin(), TileMapPlugin())
    chart = canvas.add(Image.blank(16, 16))
    canvas.spawn(Camera2D())
    canvas.spawn(Camera(target=chart, background=RED), Camera2D(zoom=0.2))
    canvas.spawn(Sprite(chart), x=38, y=22)
    canvas.spawn(Sprite(canvas.image(noise(8, 8))), x=-30)
    material = canvas.add(Material(canvas.add(Shader(GREEN))))
    canvas.spawn(Sprite(size=Vec2(8, 8), material=material), x=30)
    canvas.spawn(Text("Hi", 16), y=20)
    tiles = Map.from_arrays({"ground": [[1, 2], [3, 4]]}, canvas.image(noise(8, 8, 1)), 4)
    canvas.spawn(TileMap(canvas.add(tiles)), y=-20)
    canvas.spawn(ParticleEmitter(rate=600), x=-20, y=-20)
    canvas.spawn(AmbientLight2D(intensity=0.5))
    canvas.spawn(PointLight2D(radius=60))
    canvas.spawn(Occluder2D(), x=10)
    canvas.step(5)
    before, old = canvas.shot(), shared_gpu()
    lose_device()
    assert_same(canvas.shot(0.0), before)
    assert canvas.drawing.world.resource(Gpu) is shared_gpu() is not old
    (logged,) = [each for each in caplog.records if each.name == "covey"]
    assert logged.levelno == logging.WARNING and "device was lost" in logged.message


def test_meshes_come_back_on_a_new_device_in_each_app(gpu):
    with contextlib.ExitStack() as apps:
        studios = Studio(), Studio()
        for seed, studio in enumerate(studios):
            apps.enter_context(studio.app)
            surface = StandardMaterial(color_map=studio.image(noise(8, 8, seed)))
            studio.spawn(Mesh3D(studio.add(quad()), studio.add(surface)))
            studio.spawn(DirectionalLight())
        before = [each.shot() for each in studios]
        lose_device()
        for studio, picture in zip(studios, before, strict=True):
            assert picture.any()
            assert_same(screenshot(studio.app).pixels[:, :, :3], picture)


@pytest.mark.parametrize("policy", ["raise", "isolate"])
def test_a_loss_in_mid_frame_fails_and_disables_no_system(gpu, caplog, policy):
    plugins = WindowPlugin(width=64, height=48), RenderPlugin(offscreen=True)
    app = App(threads=1, on_error=policy).add_plugins(DefaultPlugins(*plugins))
    due = [RenderStartup, Extract, RenderBegin, Render, RenderSubmit, RenderFinish]

    def losing_in(schedule):
        def lose():
            if due[:1] == [schedule]:
                del due[0]
                lose_device()
            shared_gpu().device.create_sampler()

        return lose

    for schedule in due:
        owner = app if schedule is Extract else app.sub_app("render")
        owner.add_systems(schedule, losing_in(schedule))
    with app:
        for _ in range(4):  # Render runs for each, and a third failure would disable a system.
            app.world.spawn(Camera2D())
        app.world.spawn(Circle(10, RED))
        for _ in range(5):
            app.update(0.0)
        assert due == [RenderFinish]
        assert tuple(screenshot(app).pixels[24, 32]) == (255, 0, 0, 255)
    assert [each for each in caplog.records if each.name == "covey" and each.exc_info] == []


def test_the_overlay_comes_back(make_canvas):
    canvas = make_canvas(320, 200, OverlayPlugin(shown=True))
    assert canvas.shot().any()
    lose_device()
    assert canvas.shot().any()


def test_a_shader_is_checked_between_a_loss_and_the_next_frame(canvas):
    files, server = MemorySource({"a.wgsl": GREEN}), canvas.world.resource(AssetServer)
    shader = server.add_source("memory", files).load("memory://a.wgsl")
    canvas.spawn(Sprite(size=Vec2(8, 8), material=canvas.add(Material(shader))))
    before, lost = canvas.shot(), shared_gpu()
    lose_device()
    with pytest.raises(ValueError, match="does not compile"):
        Shader(GREEN.replace("0.0", "nought"))
    Shader(GREEN)
    files.write("a.wgsl", GREEN.replace("0.0", "nought"))
    server.reload(shader)
    server.wait()
    assert shared_gpu() is lost  # A frame on another thread would keep its device.
    assert_same(canvas.shot(), before)
    assert "does not compile" in str(server.error(shader))


def test_a_shader_from_a_time_without_a_device_is_checked_when_it_is_drawn(
    canvas, caplog, monkeypatch
):
    def refuse(*_):
        raise GpuError("There is none.")

    canvas.shot()
    lose_device()
    with monkeypatch.context() as patch:
        patch.setattr(devices, "_open_within", refuse)
        good, bad = (canvas.add(Shader(GREEN.replace("0.0", each))) for each in ("0.0", "nought"))
    canvas.spawn(Sprite(size=Vec2(8, 8), material=canvas.add(Material(good))))
    canvas.spawn(Sprite(size=Vec2(8, 8), material=canvas.add(Material(bad))), x=20)
    assert tuple(canvas.shot()[24, 32]) == (0, 255, 0)
    assert "does not compile" in caplog.text


def game_that_loses_its_device():
    def play(world: World):
        frames.append(True)
        if len(frames) == 2:
            lose_device()
        if len(frames) == 6:
            world.send(AppExit())

    frames = []
    plugins = WindowPlugin(width=64, height=48), RenderPlugin(offscreen=True)
    app = App(threads=1).add_plugins(DefaultPlugins(*plugins)).insert_resource(Headless())
    return app.add_systems(Update, play)


def test_a_driver_that_is_starting_again_is_waited_for(gpu, monkeypatch):
    def refusing_at_first(adapters=devices.adapters):
        if refusals:
            raise refusals.pop()
        return adapters()

    devices.working_gpu()
    refusals = [RuntimeError("Not yet")] * 2
    monkeypatch.setattr(devices, "adapters", refusing_at_first)
    monkeypatch.setattr(devices.time, "sleep", lambda seconds: None)
    assert game_that_loses_its_device().run() == 0
    assert not refusals


def test_with_no_other_device_the_run_ends_by_an_exception(gpu, monkeypatch):
    def refuse():
        raise RuntimeError("It is unplugged")

    devices.working_gpu()
    monkeypatch.setattr(devices, "adapters", refuse)
    monkeypatch.setattr(devices, "_RESET_SECONDS", 0.0)
    with pytest.raises(GpuError, match=r"was lost.*It is unplugged"):
        game_that_loses_its_device().run()
    monkeypatch.undo()
    assert game_that_loses_its_device().run() == 0


@pytest.mark.parametrize("is_written", [False, True])
def test_a_pass_that_keeps_an_object_of_the_lost_device_is_told_what_to_do(gpu, is_written):
    def draw(gpu: Res[Gpu], view: Res[View]):
        if not kept:
            kept.append(gpu.device.create_buffer(size=4, usage="VERTEX|COPY_DST"))
        if is_written:
            gpu.queue.write_buffer(kept[0], 0, bytes(4))
        with view.render_pass() as drawing:
            drawing.set_vertex_buffer(0, kept[0])

    kept, app = [], game_that_loses_its_device()
    app.sub_app("render").add_systems(Render, draw)
    with pytest.raises(GpuError, match="in RenderStartup"):
        app.run()


def test_wgpus_own_calls_raise_on_a_lost_device(gpu):
    old = devices.working_gpu()
    lose_device()
    for _ in range(2):
        with pytest.raises(GpuError, match=r"was lost"):
            old.queue.submit([])
        devices.working_gpu()


PANICKING = """
import atexit
from covey import App, DefaultPlugins, Headless, Res
from covey.render import Gpu, RenderPlugin, RenderSubmit

def submit_what_is_gone(gpu: Res[Gpu]):
    buffer = gpu.device.create_buffer(size=4, usage="COPY_DST")
    encoder = gpu.device.create_command_encoder()
    encoder.clear_buffer(buffer)
    commands = encoder.finish()
    buffer.destroy()
    gpu.queue.submit([commands])

atexit.register(print, "The exit handler ran.")
app = App().add_plugins(DefaultPlugins(RenderPlugin(offscreen=True))).insert_resource(Headless())
app.sub_app("render").add_systems(RenderSubmit, submit_what_is_gone)
try:
    app.run()
finally:
    print("The game was saved.")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Rust ends the process without a signal.")
def test_a_panic_within_wgpu_ends_the_run_by_an_exception(gpu):
    done = subprocess.run([sys.executable, "-c", PANICKING], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "The game was saved.\nThe exit handler ran.\n")
    assert "GpuError: The graphics device failed in wgpuQueueSubmit" in done.stderr


@pytest.fixture
def failing_driver(gpu, tmp_path_factory):
    """The variables that put failing_driver.c in front of the software driver."""
    if sys.platform != "linux" or "lvp" not in os.environ.get("VK_ICD_FILENAMES", ""):
        pytest.skip("It wraps Mesa's software driver.")
    folder = tmp_path_factory.mktemp("driver")
    manifest = json.loads(Path(os.environ["VK_ICD_FILENAMES"].split(":")[0]).read_text())
    real, source = manifest["ICD"]["library_path"], Path(__file__).with_name("failing_driver.c")
    manifest["ICD"]["library_path"] = own = str(folder / "driver.so")
    subprocess.run(["cc", "-shared", "-fPIC", f'-DREAL="{real}"', source, "-o", own], check=True)
    (folder / "driver.json").write_text(json.dumps(manifest))
    return {"VK_ICD_FILENAMES": str(folder / "driver.json")}


RESET = """
import os, sys
from covey import App, AppExit, DefaultPlugins, Update, World
from covey.render import RenderFinish, screenshot
from covey.window import WindowPlugin

def play(world: World):
    if len(drawn) == 3:
        os.environ["FAILING_CALL"] = sys.argv[1]
    if len(drawn) == 8:
        screenshot(app)
        world.send(AppExit())

drawn, app = [], App().add_plugins(DefaultPlugins(WindowPlugin(width=64, height=48)))
app.sub_app("render").add_systems(RenderFinish, lambda: drawn.append(True))
try:
    app.add_systems(Update, play).run()
finally:
    print("The game was saved.")
"""


@pytest.mark.parametrize(
    ("call", "status", "message"),
    [
        ("vkQueuePresentKHR", 0, "Drawing goes on"),
        ("vkQueueSubmit", 1, "GpuError: The graphics device failed in wgpuQueueSubmit"),
        ("vkAcquireNextImageKHR", 1, "GpuError: The graphics device failed in wgpuSurfaceGet"),
    ],
)
def test_a_loss_in_the_driver_never_aborts(screen, failing_driver, call, status, message):
    with screen.launch(sys.executable, "-c", RESET, call, **failing_driver) as game:
        assert game.wait_for_exit() == status, game.output
        assert message in game.output and "The game was saved." in game.output
