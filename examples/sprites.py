"""Sprites and shapes, from back to front. A screenshot stands in for the window.

Output:
    the sky is [  0 102 204]
    the hero is [255   0   0] on the left, and [255 255   0] on the right
    flipped, the left is [255 255   0]
    hidden, the left is [255 255 255]
"""

import numpy as np

from covey import App, Color, DefaultPlugins, Vec2
from covey.assets import Assets
from covey.render import ClearColor, Image, Visibility, screenshot
from covey.sprite import Circle, Filter, Sprite
from covey.transform import Transform
from covey.window import WindowPlugin

# To see it, call app.run() in place of the block at the end.
app = App().add_plugins(DefaultPlugins(WindowPlugin(width=320, height=200)))
app.insert_resource(ClearColor(Color(0, 0.4, 0.8)))

# A game would call AssetServer.load("hero.png").
art = app.world.resource(Assets[Image]).add(Image(np.array([[(1.0, 0, 0), (1, 1, 0)]])))
hero = app.world.spawn(Sprite(art, size=Vec2(64, 0), filter=Filter.NEAREST), Transform(z=1))
app.world.spawn(Circle(80))


def colour_at(x: int, y: int) -> str:
    app.update(1 / 60)
    return str(screenshot(app).pixels[y, x, :3])


with app:
    print("the sky is", colour_at(0, 0))
    print(f"the hero is {colour_at(150, 100)} on the left, and {colour_at(170, 100)} on the right")
    app.world.get(hero, Sprite).flip_x = True
    print("flipped, the left is", colour_at(150, 100))
    app.world.insert(hero, Visibility(visible=False))
    print("hidden, the left is", colour_at(150, 100))
