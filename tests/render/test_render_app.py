"""The render app's schedules, passes of plugins, screenshots, and DefaultPlugins."""

import contextlib
import subprocess
import sys

import numpy as np
import pytest

from covey import (
    App,
    DefaultPlugins,
    Last,
    Mode,
    Query,
    Res,
    ResMut,
    ScheduleError,
    Update,
    Vec2,
    Vec3,
    World,
)
from covey.render import (
    Camera,
    Camera2D,
    Extract,
    Gpu,
    Render,
    RenderBegin,
    RenderFinish,
    RenderFrame,
    RenderPlugin,
    RenderStartup,
    RenderSubmit,
    RenderWorld,
    View,
    screenshot,
)
from covey.sprite import Circle, Sprite, draw_sprites
from covey.text import TextPlugin
from covey.transform import GlobalTransform
from covey.window import Window, WindowPlugin

from ..canvas import BLUE, RED, assert_close, assert_same, box_of

SQUARE = """
@group(0) @binding(0) var<uniform> corners: mat4x4f;
@vertex fn vertex(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f { return corners[n]; }
@fragment fn fragment() -> @location(0) vec4f { return vec4f(0.0, 1.0, 0.0, 1.0); }
"""


def log_schedules(canvas):
    log = []

    def note(name):
        return lambda: log.append(name)

    def note_view(view: Res[View]):
        log.append((view.camera, view.is_screen))

    canvas.app.add_systems(Last, note("Last"), modes=Mode.PLAY | Mode.EDIT)
    canvas.app.add_systems(Extract, note("Extract"))
    canvas.drawing.add_systems(Render, note_view)
    for schedule in (RenderFinish, RenderSubmit, RenderBegin, RenderStartup):
        canvas.drawing.add_systems(schedule, note(schedule))
    return log


@pytest.mark.parametrize("app_mode", [Mode.PLAY, Mode.EDIT])
def test_the_order_of_schedules(make_canvas, app_mode):
    canvas = make_canvas(8, 8, RenderPlugin(offscreen=True))
    canvas.app.mode, log = app_mode, log_schedules(canvas)
    front, back = (canvas.spawn(Camera(order), Camera2D()) for order in (1, 0))
    canvas.step(2)
    views = [(back, False), (front, False), (None, True)]
    frame = ["Extract", RenderBegin, *views, RenderSubmit, RenderFinish]
    assert log == ["Last", RenderStartup, *frame, "Last", *frame]


def test_a_frame_that_nobody_sees_is_not_drawn(canvas):
    log = log_schedules(canvas)
    canvas.step(2)
    assert log == ["Last", "Last"]


@pytest.mark.parametrize("place", ["before", "after"])
def test_a_plugin_extracts_and_draws(canvas, place):
    def extract(render: Res[RenderWorld], circles: Query[tuple[Circle, GlobalTransform]]):
        render.world.insert_resource(circles.single()[1].translation)

    def draw(world: World):
        view, device = world.resource(View), world.resource(Gpu).device
        if view.is_screen:
            return
        middle = world.resource(Vec3)
        points = [(middle.x + x, middle.y + y, 0, 1) for x in (-2, 99) for y in (-2, 2)]
        corners = np.ascontiguousarray(np.float32(points) @ view.clip_from_world.T)
        module = device.create_shader_module(code=SQUARE)
        pipeline = device.create_render_pipeline(
            layout="auto",
            vertex={"module": module},
            primitive={"topology": "triangle-strip"},
            fragment={"module": module, "targets": [{"format": view.format}]},
        )
        buffer = device.create_buffer_with_data(data=corners, usage="UNIFORM")
        entries = [{"binding": 0, "resource": buffer}]
        group = device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
        with view.render_pass() as drawing:
            drawing.set_pipeline(pipeline)
            drawing.set_bind_group(0, group)
            drawing.draw(4)
        world.resource(RenderFrame).draw_calls += 1

    canvas.app.add_systems(Extract, extract)
    canvas.drawing.add_systems(Render, draw, **{place: draw_sprites})
    canvas.spawn(Camera(viewport_size=Vec2(0.5, 1), background=BLUE), Camera2D(zoom=2), x=100)
    canvas.spawn(Circle(4, RED), x=101, y=5)
    shot = canvas.shot()
    assert box_of(shot[:, :, 1] == 255) == ((14, 10, 18, 8) if place == "after" else (26, 10, 6, 8))
    assert tuple(shot[14, 18]) == ((0, 255, 0) if place == "after" else (255, 0, 0))
    assert canvas.draw_calls == 3


@pytest.mark.parametrize("schedule", [Extract, RenderBegin, Render, RenderSubmit, RenderFinish])
def test_drawing_goes_on_after_a_system_has_failed(canvas, schedule):
    problems = [KeyError("once")]

    def fail():
        if problems:
            raise problems.pop()

    (canvas.app if schedule is Extract else canvas.drawing).add_systems(schedule, fail)
    canvas.spawn(Circle())
    with pytest.raises(KeyError, match="once"):
        canvas.shot()
    assert_same(canvas.shot(), 255)


def test_a_pass_that_wgpu_refuses_raises_and_harms_no_later_frame(canvas):
    import wgpu

    counts = [3]

    def draw_without_a_pipeline(view: Res[View]):
        with view.render_pass() as drawing:
            if counts:
                drawing.draw(counts.pop())

    canvas.drawing.add_systems(Render, draw_without_a_pipeline)
    canvas.spawn(Circle())
    with pytest.raises(wgpu.GPUValidationError):
        canvas.shot()
    assert_same(canvas.shot(), 255)


def test_a_system_can_take_a_screenshot(make_canvas):
    canvas, shots = make_canvas(8, 8, RenderPlugin(offscreen=True)), []

    def snap(world: World):
        shots.append(screenshot(canvas.app).pixels)

    canvas.app.add_systems(Update, snap).world.spawn(Circle())
    canvas.step(2)
    assert_same(shots, 255)


def test_a_screenshot_leaves_the_game_as_it_is(make_canvas):
    watched, unwatched = make_canvas(), make_canvas()
    for canvas in (watched, unwatched):
        canvas.spawn(Camera2D())
        canvas.spawn(Sprite(), Circle())
    watched.shot()
    unwatched.step()
    assert watched.world.checksum() == unwatched.world.checksum()


def test_a_screenshot_needs_a_renderer_and_a_frame(canvas):
    with pytest.raises(ScheduleError, match="Add DefaultPlugins"):
        screenshot(App())
    with pytest.raises(ScheduleError, match=r"Call app\.update"):
        screenshot(canvas.app)


@pytest.mark.parametrize("name", ["width", "scale_factor"])
@pytest.mark.parametrize("value", [float("nan"), float("inf"), 0, -1, 1e300])
def test_an_impossible_window_is_left_to_the_window_to_report(make_canvas, name, value):
    canvas = make_canvas(4, 4, RenderPlugin(offscreen=True))

    def spoil(window: ResMut[Window]):
        setattr(window, name, value)

    canvas.app.add_systems(Update, spoil).world.spawn(Camera(background=RED), Camera2D())
    assert_close(canvas.shot()[0, 0], (255, 0, 0))


def test_default_plugins_have_no_ambiguities():
    with App().add_plugins(DefaultPlugins()) as app:
        assert app.ambiguities() == app.sub_app("render").ambiguities() == []


def test_default_plugins_take_options_either_way():
    plugin = WindowPlugin(title="Pong")
    for plugins in [(DefaultPlugins(plugin),), (plugin, TextPlugin(), DefaultPlugins())]:
        with App().add_plugins(*plugins) as app:
            assert app.world.resource(Window).title == "Pong"


@pytest.mark.parametrize("other", [WindowPlugin, contextlib.nullcontext()])
def test_default_plugins_refuse_what_is_not_theirs(other):
    with pytest.raises(TypeError, match="one of its own plugins"):
        App().add_plugins(DefaultPlugins(other))


def test_a_headless_game_imports_neither_wgpu_nor_llvm():
    program = """if True:
        import sys
        from covey import App, DefaultPlugins, Headless
        from covey.render import Camera2D
        from covey.sprite import Sprite
        from covey.text import Text
        from covey.ui import Button

        with App().add_plugins(DefaultPlugins()).insert_resource(Headless()) as app:
            app.world.spawn(Camera2D())
            app.world.spawn(Sprite(), Text("Play"), Button())
            app.update(1 / 60)
            app.update(1 / 60)
        print(sorted({"wgpu", "llvmlite", "glfw", "uharfbuzz"} & set(sys.modules)))
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[]\n", "")
