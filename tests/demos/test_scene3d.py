import numpy as np
import pytest

from covey import Headless, Name
from covey.demos.scene3d import create_app, patterns, summary
from covey.demos.scene3d.exhibits import Exhibit
from covey.input import InputQueue, MouseButton
from covey.mesh import Camera3D, SpotLight
from covey.render import screenshot
from covey.text import Text
from covey.transform import GlobalTransform, Transform


@pytest.fixture(scope="module")
def started():
    with create_app().insert_resource(Headless()) as app:
        app.update(1 / 60)
        yield app, app.world.snapshot()


@pytest.fixture
def app(started):
    app, beginning = started
    app.world.restore(beginning)
    app.update(0)
    return app


def wait(app, seconds):
    for _ in range(round(seconds * 4)):
        app.update(0.25)
    return summary(app.world).rpartition(": ")[2]


def place_of(app, name):
    exhibits = app.world.query(Name, GlobalTransform, Exhibit)
    (place,) = (placed.translation for each, placed, _ in exhibits if each.value == name)
    return place


def on_screen(app, name):
    return app.world.query(Camera3D).single().world_to_screen(place_of(app, name))


def click(app, x, y, dragged=0):
    inputs = app.world.resource(InputQueue)
    inputs.move_cursor(x - dragged, y)
    inputs.press(MouseButton.LEFT)
    app.update(0)
    inputs.move_cursor(x, y)
    inputs.release(MouseButton.LEFT)
    app.update(0)


def test_no_order_is_left_open(app):
    assert app.ambiguities() == []


def test_the_spotlight_tours_until_an_exhibit_is_clicked(app):
    assert [wait(app, 2), wait(app, 2)] == ["Gold", "Glass"]
    click(app, *on_screen(app, "Chalk"))
    assert wait(app, 7) == "Chalk"
    _, light = app.world.query(SpotLight, Transform).single()
    towards = (place_of(app, "Chalk") - light.translation).normalize()
    assert light.forward.distance(towards) < 0.01
    (label,) = (at for text, at in app.world.query(Text, Transform) if text.value == "Chalk")
    assert abs(label.x - on_screen(app, "Chalk").x) < 20
    click(app, 5, 5)
    assert wait(app, 3) == "Jade"


def test_a_drag_picks_nothing(app):
    click(app, *on_screen(app, "Chalk"), dragged=30)
    assert wait(app, 0) == "Gold"


def test_a_ring_is_wound_outwards():
    ring = patterns.ring(2, 0.5)
    a, b, c = ring.positions.astype(float)[ring.indices.reshape(-1, 3).T]
    assert (a * np.cross(b, c)).sum() / 6 == pytest.approx(np.pi * 0.25 * 4 * np.pi, rel=0.05)


def test_a_normal_leans_downhill():
    rising_right_and_down = np.add.outer(np.arange(3.0), np.arange(3.0))
    red, green, blue, _ = patterns.normal_map(rising_right_and_down).pixels[1, 1]
    assert (red, green, blue) == (54, 201, 201)  # (-1, 1, 1), with the length 1


def test_the_exhibits_show_their_colours(gpu, app, caplog):
    app.world.resource(InputQueue).resize(480, 270)
    app.update(0)
    pixels = screenshot(app).pixels.astype(int)
    for name, channel in (("Lacquer", 0), ("Jade", 1)):
        x, y = map(round, on_screen(app, name))
        assert pixels[y - 2 : y + 2, x - 2 : x + 2, :3].mean((0, 1)).argmax() == channel
    assert caplog.messages == []
