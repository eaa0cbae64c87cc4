"""A health bar, drawn by a material whose value a system changes.

Output:
    150 pixels are green
    100 pixels are green
"""

from dataclasses import dataclass

from covey import App, Color, DefaultPlugins, Res, ResMut, Time, Update, Vec2
from covey.assets import Assets
from covey.render import screenshot
from covey.sprite import Material, Shader, Sprite
from covey.window import WindowPlugin

# In a file, it would be loaded by AssetServer.load("bar.wgsl"), and again whenever it is saved.
BAR = """
struct Material { empty: vec4f, level: f32 }

fn fragment(in: Fragment) -> vec4f {
    return select(material.empty, in.color, in.uv.x < material.level);
}
"""


@dataclass
class Health:
    bar: Material
    level: float = 1.0


def starve(time: Res[Time], health: ResMut[Health]) -> None:
    health.level -= time.delta
    health.bar["level"] = health.level


app = App().add_plugins(DefaultPlugins(WindowPlugin(width=320, height=200)))
bar = Material(app.world.resource(Assets[Shader]).add(Shader(BAR)), empty=Color(0.4, 0, 0))
handle = app.world.resource(Assets[Material]).add(bar)
app.world.spawn(Sprite(color=Color.LIME, size=Vec2(200, 20), material=handle))
app.insert_resource(Health(bar)).add_systems(Update, starve)

with app:
    for _ in range(2):
        app.update(0.25)
        print((screenshot(app).pixels[100, :, 1] == 255).sum(), "pixels are green")
