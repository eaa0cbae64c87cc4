"""A plugin with a render pass of its own, which fades the world but not what is on the screen.

Output:
    world 255, screen 255
    world 137, screen 255
"""

from dataclasses import dataclass, field
from typing import Any

from covey import App, DefaultPlugins, Res, ResMut, Resource, World
from covey.render import (
    Anchor,
    Extract,
    Gpu,
    Render,
    RenderFrame,
    RenderStartup,
    RenderWorld,
    ScreenAnchor,
    View,
    screenshot,
)
from covey.sprite import Circle, draw_sprites
from covey.window import WindowPlugin

COVER = """
@vertex fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}
@fragment fn fragment() -> @location(0) vec4f { return vec4f(0.0); }
"""


class Fade(Resource):
    brightness: float = 1.0


@dataclass
class FadePass:
    """In the render world. A window and an image may differ in format, so each has a pipeline."""

    brightness: float = 1.0
    pipelines: dict[str, Any] = field(default_factory=dict)


def start_fade(world: World) -> None:
    """It runs again for a new device, which cannot use the pipelines of a lost one."""
    world.insert_resource(FadePass())


def extract_fade(fade: Res[Fade], render: Res[RenderWorld]) -> None:
    render.world.resource(FadePass).brightness = fade.brightness


def make_pipeline(gpu: Gpu, format: str) -> Any:
    module = gpu.device.create_shader_module(code=COVER)
    dim = {"src_factor": "zero", "dst_factor": "constant"}
    target = {"format": format, "blend": {"color": dim, "alpha": dim}}
    return gpu.device.create_render_pipeline(
        layout="auto", vertex={"module": module}, fragment={"module": module, "targets": [target]}
    )


def draw_fade(
    fade: ResMut[FadePass], gpu: Res[Gpu], view: Res[View], frame: ResMut[RenderFrame]
) -> None:
    if view.is_screen:
        return
    if view.format not in fade.pipelines:
        fade.pipelines[view.format] = make_pipeline(gpu, view.format)
    with view.render_pass() as drawing:
        drawing.set_pipeline(fade.pipelines[view.format])
        drawing.set_blend_constant((fade.brightness, fade.brightness, fade.brightness, 1))
        drawing.draw(3)
    frame.draw_calls += 1


def fade_plugin(app: App) -> None:
    app.insert_resource(Fade()).add_systems(Extract, extract_fade)
    drawing = app.sub_app("render").add_systems(RenderStartup, start_fade)
    drawing.add_systems(Render, draw_fade, after=draw_sprites)


with App().add_plugins(DefaultPlugins(WindowPlugin(width=320, height=200)), fade_plugin) as app:
    app.world.spawn(Circle())
    app.world.spawn(Circle(), ScreenAnchor(Anchor.TOP_LEFT))
    for brightness in (1.0, 0.25):
        app.world.resource(Fade).brightness = brightness
        app.update(1 / 60)
        red = screenshot(app).pixels[:, :, 0]
        print(f"world {red[100, 160]}, screen {red[0, 0]}")
