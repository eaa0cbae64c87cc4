"""After Ctrl-C in the middle of drawing, the next frames look as they would have."""

import contextlib

import pytest

from covey import Color, Vec2
from covey.lighting import AmbientLight2D, LightingPlugin, Occluder2D, PointLight2D
from covey.mesh import Camera3D, DirectionalLight, Mesh3D, MeshPlugin, StandardMaterial
from covey.particles import ParticleEmitter, ParticlePlugin
from covey.render import Camera2D, Image, RenderPlugin, screenshot
from covey.sprite import Rectangle, Sprite
from covey.text import Text
from covey.tilemap import Map, TileMap, TileMapPlugin
from covey.transform import Transform

from ..canvas import Canvas, noise
from ..interrupting import spoiling_places
from ..studio import quad

# Python reports an interrupt in a finalizer, and goes on.
pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")


@contextlib.contextmanager
def drawn(*plugins):
    canvas = Canvas(32, 24, RenderPlugin(offscreen=True))
    with canvas.app.add_plugins(*plugins):
        yield canvas


def picture_of(canvas):
    return lambda: screenshot(canvas.app).pixels.tobytes()


def test_sprites_text_tiles_particles_and_lights(gpu):
    with drawn(TileMapPlugin(), ParticlePlugin(), LightingPlugin()) as canvas:
        world, image = canvas.world, canvas.image(noise(4, 8))
        world.spawn(Camera2D()), world.spawn(AmbientLight2D(intensity=0.3))
        canvas.spawn(Sprite(image), x=-10, y=8)
        box, text = canvas.spawn(Rectangle(Vec2(3, 3))), canvas.spawn(Text("a", 10), x=8, y=6)
        tiles = canvas.spawn(TileMap(canvas.add(Map.from_arrays({"a": [[1, 2]]}, image, 4))), y=-8)
        steady = {"size_over_life": (1.0,), "color_over_life": (Color(1, 1, 1),), "life": 1e4}
        sparks = canvas.spawn(ParticleEmitter(rate=0, burst=1, speed=0, local=True, **steady), x=12)
        canvas.spawn(PointLight2D(radius=40, shadows=True), x=-12)
        wall = canvas.spawn(Occluder2D(), x=-6)
        canvas.step()

        def change(turn):
            canvas.replace(image, Image(noise(4, 8, turn)))
            world.insert(box, Transform(x=4 * turn))
            world.insert(text, Text("ab"[turn], 10))
            world.get(tiles, TileMap).set("a", 0, 0, 1 + turn)
            world.get(sparks, Transform).y = -8 + turn
            world.insert(wall, Occluder2D(size=Vec2(2, 2 + 6 * turn)))

        assert spoiling_places(canvas.app, change, picture_of(canvas), every=25) == []


def test_meshes(gpu):
    with drawn(MeshPlugin()) as canvas:
        world, mesh = canvas.world, canvas.add(quad())
        material = canvas.add(StandardMaterial())
        camera, sun = canvas.spawn(Camera3D(), z=30), canvas.spawn(DirectionalLight())
        shown = canvas.spawn(Mesh3D(mesh, material))

        def change(turn):
            canvas.replace(mesh, quad(8 + 8 * turn))
            canvas.replace(material, StandardMaterial(Color(1, turn, 0)))
            world.insert(shown, Transform(y=3 * turn))
            world.insert(sun, DirectionalLight(color=Color(1 - turn / 2, 1, 1)))
            world.insert(camera, Camera3D(orthographic=bool(turn), height=24))

        assert spoiling_places(canvas.app, change, picture_of(canvas), every=25) == []
