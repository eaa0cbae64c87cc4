"""A flickering fire and a spot light among pillars. A screenshot stands in for the window.

Output:
    beside the fire the floor is lit: True
    behind the crate there is only ambient light: True
"""

from covey import App, Color, DefaultPlugins, Vec2
from covey.lighting import (
    AmbientLight2D,
    Flicker,
    LightingPlugin,
    Occluder2D,
    PointLight2D,
    SpotLight2D,
)
from covey.particles import ParticleEmitter, ParticlePlugin
from covey.render import screenshot
from covey.sprite import Blend, Circle, Rectangle
from covey.transform import Transform
from covey.window import WindowPlugin

FLAMES = ParticleEmitter(
    rate=120,
    prewarm=1,
    area=Vec2(14, 4),
    spread=0.3,
    speed=45,
    size=24,
    blend=Blend.ADD,
    color_over_life=(Color(1, 0.8, 0.3, 0), Color(1, 0.45, 0.1, 0.5), Color(0.5, 0.05, 0, 0)),
)

# To see it, call app.run() in place of the block at the end.
window = WindowPlugin(width=560, height=280)
app = App().add_plugins(DefaultPlugins(window), LightingPlugin(), ParticlePlugin())
world = app.world
world.spawn(Rectangle(Vec2(560, 280), Color(0.7, 0.68, 0.65)), Transform(z=-1))
world.spawn(AmbientLight2D())
world.spawn(PointLight2D(Color(1, 0.75, 0.5), 2), Flicker(), FLAMES, Transform(x=-110, y=-20))
world.spawn(SpotLight2D(Color(0.5, 0.7, 1), 3, 400, direction=-2.1), Transform(x=240, y=120))

crate = Vec2(36, 36)
turned = Transform(x=-180, y=-20, angle=0.4)
world.spawn(Rectangle(crate, Color(0.6, 0.4, 0.25)), Occluder2D(crate), turned)
for x, y in (-130, 70), (-40, 30), (-55, -80), (180, 30):
    pillar = Circle(14, Color(0.5, 0.55, 0.6)), Occluder2D(Vec2(28, 28), round=True)
    world.spawn(pillar, Transform(x=x, y=y))

with app:
    app.update(1 / 60)
    red = screenshot(app).pixels[:, :, 0]
    print("beside the fire the floor is lit:", red[160, 200] > 150)
    print("behind the crate there is only ambient light:", red[160, 50] == red[275, 555])
