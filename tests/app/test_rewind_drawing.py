"""What is drawn after a restore, or after a save has replaced the world."""

import numpy as np
import pytest

from covey import ChildOf, FixedUpdate, Mut, Query, ResMut, Time, Vec2, With
from covey.input import MouseButton
from covey.render import Camera2D, ClearColor, ScreenAnchor, Visibility, screenshot
from covey.scene import load, save
from covey.sprite import Animation, Circle, Gizmos, Rectangle, Sprite, SpriteSheet
from covey.text import Text
from covey.transform import Interpolated, Transform
from covey.ui import Button, Clicked

from ..canvas import BLUE, GREEN, RED, assert_same, box_of, noise


def picture(canvas):
    return screenshot(canvas.app).pixels[:, :, :3].astype(int)


class Stage:
    def __init__(self, canvas):
        self.canvas, self.world = canvas, canvas.world
        self.camera = canvas.spawn(Camera2D())
        self.box = canvas.spawn(Rectangle(Vec2(20, 20), RED), Visibility(), x=-10)
        self.disc = canvas.spawn(Circle(8, GREEN), ChildOf(self.box), x=8)
        self.hidden = canvas.spawn(Visibility(False))
        canvas.spawn(Circle(30, BLUE), ChildOf(self.hidden))
        self.label = canvas.spawn(Text("ab", 16), ScreenAnchor(Vec2(0.25, 0.25)))

    def move(self):
        self.world.get(self.box, Transform).y = 9

    def recolour(self):
        self.world.get(self.disc, Circle).color = BLUE

    def retype(self):
        self.world.get(self.label, Text).value = "xyz"

    def reveal(self):
        self.world.get(self.hidden, Visibility).visible = True

    def despawn(self):
        self.world.despawn(self.box)

    def add_a_table(self):
        self.canvas.spawn(Sprite(self.canvas.image(noise(8, 8))), x=20, y=-12)

    def reorder(self):
        self.world.get(self.disc, Transform).z = -1

    def zoom(self):
        self.world.get(self.camera, Camera2D).zoom = 2

    def pan(self):
        self.world.get(self.camera, Transform).x = 7

    def clear_to_blue(self):
        self.world.resource(ClearColor).color = BLUE


each_change = pytest.mark.parametrize(
    "change", [each for name, each in vars(Stage).items() if not name.startswith("_")]
)


@each_change
def test_the_picture_is_that_of_the_snapshot(canvas, change):
    stage = Stage(canvas)
    before, early = canvas.shot(), canvas.world.snapshot()
    change(stage)
    canvas.shot()
    after, late = canvas.shot(), canvas.world.snapshot()
    assert (before != after).any()
    for saved, expected in [(early, before), (late, after), (early, before)]:
        canvas.world.restore(saved)
        assert_same(picture(canvas), expected)
        assert_same(canvas.shot(), expected)
    change(stage)
    assert_same(canvas.shot(), after)


@each_change
def test_the_picture_is_that_of_the_save(canvas, change, tmp_path):
    stage = Stage(canvas)
    before = canvas.shot()
    save(canvas.world, tmp_path / "stage.covey")
    change(stage)
    canvas.shot()
    load(canvas.world, tmp_path / "stage.covey", replace=True)
    assert_same(canvas.shot(), before)


def test_a_window_that_was_resized_since_keeps_its_size(canvas):
    camera = canvas.spawn(Camera2D())
    canvas.spawn(Rectangle(Vec2(10, 10), RED))
    canvas.shot()
    saved = canvas.world.snapshot()
    canvas.inputs.resize(100, 60)
    canvas.shot()
    canvas.world.restore(saved)
    assert box_of(canvas.shot()) == (45, 25, 10, 10)
    assert canvas.world.get(camera, Camera2D).screen_to_world(Vec2(50, 30)) == Vec2()


def drift(bodies: Query[Mut[Transform], With[Interpolated]]):
    for body in bodies:
        body.x += 4


def test_interpolation_goes_on_between_the_same_steps(canvas):
    canvas.app.add_systems(FixedUpdate, drift)
    canvas.spawn(Rectangle(Vec2(4, 4), RED), Interpolated(), x=-20)
    canvas.step(5, 1 / 240)
    saved = canvas.world.snapshot()
    for _ in range(2):
        assert [box_of(canvas.shot(1 / 240))[0] for _ in range(6)] == list(range(12, 18))
        canvas.world.restore(saved)


def test_interpolation_goes_on_after_a_load(canvas, tmp_path):
    canvas.app.add_systems(FixedUpdate, drift)
    canvas.spawn(Rectangle(Vec2(4, 4), RED), Interpolated(), x=-20)
    canvas.step(5, 1 / 240)
    save(canvas.world, tmp_path / "drift.covey")
    expected = [box_of(canvas.shot(1 / 240))[0] for _ in range(6)]
    assert expected == [12, 13, 14, 15, 16, 17]
    canvas.step(20, 1 / 240)
    load(canvas.world, tmp_path / "drift.covey", replace=True)
    assert [box_of(canvas.shot(1 / 240))[0] for _ in range(6)] == expected


def test_an_animation_shows_the_same_frames_again(canvas):
    strip = canvas.image(noise(4, 16))
    sheet = canvas.add(SpriteSheet.from_grid(strip, 4, 4, fps=30))
    canvas.spawn(Sprite(sheet), Animation())
    canvas.step(3)
    saved = canvas.world.snapshot()
    shots = [canvas.shot() for _ in range(5)]
    assert len({shot.tobytes() for shot in shots}) == 3
    canvas.world.restore(saved)
    assert_same(np.array([canvas.shot() for _ in range(5)]), np.array(shots))


def test_an_image_that_only_a_snapshot_holds_is_still_there(canvas):
    entity = canvas.spawn(Sprite(canvas.image(noise(8, 8))))
    before, saved = canvas.shot(), canvas.world.snapshot()
    canvas.world.despawn(entity)
    canvas.step(200, 0.25)
    canvas.world.restore(saved)
    assert_same(canvas.shot(), before)


def test_the_gizmos_of_the_last_step_are_those_of_the_snapshot(canvas):
    def outline(gizmos: ResMut[Gizmos], time: ResMut[Time]):
        gizmos.circle(Vec2(), 5 * time.frame, RED)

    canvas.app.add_systems(FixedUpdate, outline)
    before, saved = canvas.shot(), canvas.world.snapshot()
    assert (canvas.shot() != before).any()
    canvas.world.restore(saved)
    assert_same(canvas.shot(0), before)


@pytest.mark.parametrize("through", ["a snapshot", "a save"])
def test_a_button_that_comes_back_can_be_clicked(canvas, tmp_path, through):
    clicks = []
    canvas.world.observe(Clicked, clicks.append)
    button = canvas.spawn(Button(Vec2(20, 10)))
    canvas.step()
    saved = canvas.world.snapshot()
    save(canvas.world, tmp_path / "menu.covey")
    canvas.world.despawn(button)
    canvas.step()
    if through == "a save":
        load(canvas.world, tmp_path / "menu.covey", replace=True)
    else:
        canvas.world.restore(saved)
    canvas.step()
    canvas.inputs.move_cursor(32, 24)
    canvas.inputs.tap(MouseButton.LEFT)
    canvas.step()
    assert clicks == [Clicked(button)]
