"""No number in any field stops the game, or spoils what else is drawn."""

import copy
import math

import pytest

from covey import Color, Quat, ResMut, Update, Vec2, Vec3
from covey.render import Camera, Camera2D, ClearColor, Follow, Parallax, Scaling, ScreenAnchor
from covey.sprite import Circle, Gizmos, Line, Material, Rectangle, Shader, Sprite
from covey.text import Align, Text
from covey.transform import Transform
from covey.ui import Button

from ..canvas import GREEN, assert_same, noise

pytestmark = pytest.mark.filterwarnings("error")
WILD = [math.nan, math.inf, -math.inf, 3e38, -3e38, 1e19, 1e9, 1e-44, 0.0, -1.0]


def spoilt(component):
    """Copies of it, each with wild numbers in one field."""
    for name in type(component).__annotations__:
        value = getattr(component, name)
        if name.startswith("_") or not isinstance(value, float | Vec2 | Vec3 | Quat | Color):
            continue
        for number in WILD:
            if isinstance(value, float):
                values = [number]
            else:
                first, *rest = value
                values = [type(value)(number, *rest), type(value)(first, *[number] * len(rest))]
            for each in values:
                setattr(other := copy.copy(component), name, each)
                yield other


@pytest.fixture
def canvas(make_canvas):
    """Whatever the test has done, what is in front is drawn in the end."""
    yield (canvas := make_canvas(16, 12))
    canvas.spawn(Sprite(color=GREEN, size=Vec2(99, 99)), ScreenAnchor(), z=math.inf)
    assert_same(canvas.shot(), (0, 255, 0))


def everything(canvas):
    text = Text("Hi there\nyou", width=30, align=Align.RIGHT)
    return [Sprite(canvas.image(noise(4, 4))), Circle(), Rectangle(), Line(), text, Button()]


def play(canvas):
    canvas.inputs.move_cursor(8, 6)
    for _ in range(2):
        assert canvas.shot().shape == (12, 16, 3)


def test_in_what_is_drawn(canvas):
    for component in [*everything(canvas), Text("Hi\nyou")]:
        for each in spoilt(component):
            canvas.spawn(each)
    play(canvas)


def test_in_where_it_is(canvas):
    parts, entities = everything(canvas), []
    for component in (Transform(), Parallax(), ScreenAnchor()):
        entities += [canvas.world.spawn(*parts, each) for each in spoilt(component)]
    play(canvas)
    for entity in entities:  # A depth that is not a number may be in front.
        canvas.world.get(entity, Transform).z = 0


def test_in_cameras(canvas):
    target = canvas.spawn(*everything(canvas))

    def mark(gizmos: ResMut[Gizmos]):
        gizmos.circle(Vec2(), 3)

    canvas.app.add_systems(Update, mark)
    fitted = Camera2D(scaling=Scaling.PIXELS), Camera2D(scaling=Scaling.STRETCH)
    for component in (Camera(background=GREEN), Transform(), Follow(target, lag=1), *fitted):
        for each in spoilt(component):
            canvas.world.insert(canvas.spawn(Camera2D()), each)
    play(canvas)


def test_in_colours_outside_components(canvas):
    source = "struct Material { c: vec4f }"
    source += "fn fragment(in: Fragment) -> vec4f { return material.c; }"
    material = Material(canvas.add(Shader(source)))
    canvas.spawn(Sprite(material=canvas.add(material)))
    for number in [*WILD, 1e300]:
        material["c"] = Color(number, 1, 1, number)
        canvas.world.insert_resource(ClearColor(Color(number, 1, 1)))
        play(canvas)


def test_in_gizmos(canvas):
    def scribble(gizmos: ResMut[Gizmos]):
        for number in [*WILD, 1e300]:
            gizmos.line(Vec2(number, 0), Vec2(-number, number))
            gizmos.arrow(Vec2(), Vec2(1, 1), width=number)
            gizmos.circle(Vec2(), number, Color(number, 0, 0, number))
            gizmos.rectangle(Vec2(0, number), Vec2(number, 4))

    canvas.app.add_systems(Update, scribble)
    play(canvas)
