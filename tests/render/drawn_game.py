"""A game with something of each kind to draw. It runs each line of its standard input."""

import queue
import sys
import threading

from covey import App, AppExit, Color, DefaultPlugins, Update, Vec2, World
from covey.assets import Assets
from covey.render import (
    Anchor,
    Camera2D,
    ClearColor,
    Render,
    RenderFinish,
    ScreenAnchor,
    screenshot,
)
from covey.render.gpu import shared_gpu
from covey.sprite import Circle, Material, Shader, Sprite
from covey.text import Text
from covey.transform import Transform
from covey.window import Window, WindowPlugin

lines, drawn, losses = queue.SimpleQueue(), [], []


def listen():
    for line in open(0, encoding="utf-8", closefd=False):  # noqa: SIM115
        lines.put(line)


def obey(world: World):
    if not lines.empty():
        names = {"AppExit": AppExit, "screenshot": screenshot, "window": world.resource(Window)}
        exec(lines.get(), {**globals(), **names})


def losing_in(schedule):
    def lose_device():
        if schedule in losses:
            losses.remove(schedule)
            shared_gpu().device.destroy()

    return lose_device


app = App(on_error="raise").add_plugins(DefaultPlugins(WindowPlugin("Drawn", 200, 100)))
app.add_systems(Update, obey).insert_resource(ClearColor(Color(0.2, 0.4, 0.6)))
app.sub_app("render").add_systems(RenderFinish, lambda: drawn.append(True))
app.add_systems(Update, losing_in(Update), after=obey)
app.sub_app("render").add_systems(Render, losing_in(Render))
world = app.world
shader = Shader("fn fragment(in: Fragment) -> vec4f { return vec4f(0.0, 1.0, 0.0, 1.0); }")
material = world.resource(Assets[Material]).add(
    Material(world.resource(Assets[Shader]).add(shader))
)
corner = Sprite(size=Vec2(10, 10), anchor=Anchor.BOTTOM_RIGHT, material=material)
world.spawn(Camera2D())
world.spawn(Circle(20, Color(1, 0.2, 0)))
world.spawn(Text("Hello"), Transform(y=35))
world.spawn(corner, ScreenAnchor(Anchor.BOTTOM_RIGHT))
threading.Thread(target=listen, daemon=True).start()
sys.exit(app.run())
