"""Fire, rain, and fireworks that despawn themselves.

Output:
    after 0.25 s there are 3 emitters, and the firework has 300 sparks
    after 2.5 s there are 2 emitters
"""

import math

from covey import App, Color, DefaultPlugins, Vec2
from covey.particles import ParticleEmitter, ParticlePlugin
from covey.sprite import Blend
from covey.transform import Transform

FIRE = ParticleEmitter(
    rate=150,
    area=Vec2(30, 4),
    spread=0.3,
    speed=90,
    size=48,
    blend=Blend.ADD,
    color_over_life=(Color(1, 0.8, 0.3, 0), Color(1, 0.45, 0.1, 0.5), Color(0.5, 0.05, 0, 0)),
)
RAIN = ParticleEmitter(
    rate=400,
    prewarm=2,
    area=Vec2(1600, 0),
    direction=-1.75,
    spread=0.02,
    speed=600,
    life=2,
    size=5,
    size_over_life=(1,),
    color_over_life=(Color(0.6, 0.7, 1, 0.6),),
)
FIREWORK = ParticleEmitter(
    rate=0,
    burst=300,
    despawn=True,
    spread=math.tau,
    speed=260,
    speed_variation=0.9,
    drag=2.5,
    gravity=Vec2(0, -120),
    life=1.5,
    size=10,
    blend=Blend.ADD,
    color_over_life=(Color.WHITE, Color(0.3, 0.9, 1), Color(0.7, 0.3, 1), Color(1, 0, 0.5, 0)),
)

# To see it, call app.run() in place of the block at the end.
app = App().add_plugins(DefaultPlugins(), ParticlePlugin())
app.world.spawn(FIRE, Transform(x=-200, y=-200))
app.world.spawn(RAIN, Transform(y=380, z=1))
firework = app.world.spawn(FIREWORK, Transform(x=200, y=120))

with app:
    emitters = app.world.query(ParticleEmitter)
    app.update(0.25)
    sparks = emitters[firework].count
    print(f"after 0.25 s there are {len(emitters)} emitters, and the firework has {sparks} sparks")
    for _ in range(9):
        app.update(0.25)
    print(f"after 2.5 s there are {len(emitters)} emitters")
