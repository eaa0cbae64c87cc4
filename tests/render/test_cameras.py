"""What cameras show, and where."""

import math

import numpy as np
import pytest

from covey import (
    AssetError,
    Changed,
    ChildOf,
    Color,
    FixedUpdate,
    Last,
    Mut,
    Quat,
    Query,
    Update,
    Vec2,
    Vec3,
    With,
)
from covey.render import (
    Anchor,
    Camera,
    Camera2D,
    ClearColor,
    Follow,
    Image,
    Parallax,
    Scaling,
    ScreenAnchor,
    Visibility,
    screenshot,
)
from covey.sprite import Filter, Sprite, SpriteSheet
from covey.transform import GlobalTransform, Interpolated, Transform

from ..canvas import (
    BLUE,
    GREEN,
    RED,
    WHITE,
    assert_close,
    assert_same,
    box_of,
    enlarged,
    light,
    noise,
    pasted,
    srgb,
)

ART = noise(4, 6)


def box(width, height=None, color=WHITE, **options):
    return Sprite(color=color, size=Vec2(width, height or width), **options)


def test_the_clear_colour_is_opaque(canvas):
    canvas.world.insert_resource(ClearColor(Color(0.2, 0.4, 0.6, 0.1)))
    canvas.step()
    assert_same(screenshot(canvas.app).pixels, (51, 102, 153, 255))


def test_position_zoom_and_turning(canvas):
    canvas.spawn(Sprite(canvas.image(ART), filter=Filter.NEAREST), x=100, y=50)
    camera = canvas.spawn(Camera2D(zoom=3), x=102, y=47, z=-5)
    assert_same(canvas.shot(), pasted(enlarged(ART, 3), 17, 9))
    canvas.world.get(camera, Transform).rotation = Quat.from_rotation_z(math.pi / 2)
    assert_same(canvas.shot(), pasted(enlarged(np.rot90(ART, -1), 3), 35, 9))


@pytest.mark.parametrize(
    ("scaling", "size", "viewport", "square"),
    [
        (Scaling.NONE, (20, 10), (0, 0, 64, 48), (27, 19, 10, 10)),
        (Scaling.FIT, (20, 10), (0, 8, 64, 32), (16, 8, 32, 32)),
        (Scaling.FIT, (12, 24), (20, 0, 24, 48), (22, 14, 20, 20)),
        (Scaling.EXPAND, (20, 10), (0, 0, 64, 48), (16, 8, 32, 32)),
        (Scaling.FILL, (40, 20), (0, 0, 64, 48), (20, 12, 24, 24)),
        (Scaling.STRETCH, (16, 24), (0, 0, 64, 48), (12, 14, 40, 20)),
        (Scaling.PIXELS, (20, 10), (2, 9, 60, 30), (17, 9, 30, 30)),
        (Scaling.PIXELS, (160, 60), (0, 12, 64, 24), (30, 22, 4, 4)),
    ],
)
def test_scaling(canvas, scaling, size, viewport, square):
    canvas.spawn(Camera2D(scaling=scaling, size=Vec2(*size)))
    canvas.spawn(box(1000, color=BLUE))
    canvas.spawn(box(10, color=RED))
    shot = canvas.shot()
    assert (box_of(shot), box_of(shot[:, :, 0])) == (viewport, square)


def test_viewports_that_meet_leave_no_gap_and_keep_their_own(canvas):
    for number, color in enumerate((RED, GREEN, BLUE)):
        camera = Camera(0, Vec2(number / 3, 0.25), Vec2(1 / 3, 5), color)
        canvas.spawn(camera, Camera2D(), x=1000 * number)
    canvas.spawn(box(500, 4), x=1000)
    expected = np.zeros((48, 64, 3))
    expected[12:, :21, 0] = expected[12:, 21:43, 1] = expected[12:, 43:, 2] = 255
    expected[28:32, 21:43] = 255
    assert_same(canvas.shot(), expected)


def test_cameras_are_drawn_by_order_and_then_as_they_were_spawned(canvas):
    canvas.world.despawn(canvas.spawn())  # The next entity has a higher id than the one after.
    first = canvas.spawn(Camera(background=RED), Camera2D())
    second = canvas.spawn(Camera(background=Color(0, 0, 1, 0.5)), Camera2D())
    assert_close(canvas.shot(), srgb([0.5, 0, 0.5]))
    canvas.world.get(second, Camera).order = -1
    assert_same(canvas.shot(), (255, 0, 0))
    canvas.world.get(first, Camera).active = False
    assert_close(canvas.shot(), srgb([0, 0, 0.5]))


def test_only_a_world_with_no_camera_at_all_gets_a_default_one(canvas):
    canvas.spawn(box(100))
    camera = canvas.spawn(Camera(active=False), Camera2D())
    assert_same(canvas.shot(), 0)
    canvas.world.despawn(camera)
    assert_same(canvas.shot(), 255)


def test_layers(canvas):
    camera = canvas.world.get(canvas.spawn(Camera2D()), Camera)
    canvas.spawn(box(2), x=-31)
    canvas.spawn(box(2), ChildOf(canvas.spawn(Visibility(layers=0x8000))), x=-29)
    canvas.spawn(box(2), Visibility(layers=3), x=-27)
    for layers, seen in [(1, [1, 0, 1]), (2, [0, 0, 1]), (0x8000, [0, 1, 0]), (0, [0, 0, 0])]:
        camera.layers = layers
        assert_same(canvas.shot()[24, :6:2, 0], np.multiply(seen, 255))


def test_parallax(canvas):
    canvas.spawn(Camera2D(zoom=2), x=1000, y=8)
    far = canvas.spawn(Parallax(Vec2(0.5, 0)), x=500)
    canvas.spawn(box(2, color=RED), ChildOf(far), x=4)
    canvas.spawn(box(2, color=GREEN), ChildOf(far), Parallax(Vec2(0.5, 1)), x=-250, y=5)
    shot = canvas.shot()
    assert (box_of(shot[:, :, 0]), box_of(shot[:, :, 1])) == ((38, 22, 4, 4), (30, 12, 4, 4))


def test_the_screen_is_over_all_cameras_and_follows_the_size(canvas):
    canvas.spawn(Camera(order=99, background=BLUE, layers=0xFFFF), Camera2D(zoom=9), x=70)
    corner = canvas.spawn(ScreenAnchor(Anchor.BOTTOM_RIGHT), x=-2, y=3, z=-9)
    canvas.spawn(box(6, 4, anchor=Anchor.BOTTOM_RIGHT), ChildOf(corner))
    assert box_of(canvas.shot()[:, :, 0]) == (56, 41, 6, 4)
    canvas.inputs.resize(31, 21, scale_factor=2)
    shot = canvas.shot()
    assert (shot.shape, box_of(shot[:, :, 0])) == ((42, 62, 3), (46, 28, 12, 8))


@pytest.mark.parametrize(
    ("anchor", "left", "top"),
    [
        (None, 13, 8),
        (Anchor.CENTER, 13, 8),
        (Anchor.TOP_LEFT, 0, 0),
        (Anchor.BOTTOM_RIGHT, 27, 17),
        (Anchor.TOP, 13, 0),
    ],
)
def test_a_window_of_an_odd_size_blurs_nothing(make_canvas, anchor, left, top):
    canvas = make_canvas(33, 21)
    entity = canvas.spawn(Sprite(canvas.image(ART), anchor=anchor or Anchor.CENTER))
    if anchor is not None:
        canvas.world.insert(entity, ScreenAnchor(anchor))
    assert_same(canvas.shot(), pasted(ART, left, top, (33, 21)))


def test_resizing_and_a_change_of_density(canvas):
    canvas.spawn(Camera2D())
    canvas.spawn(box(8, 4), x=4)
    for size, scale, expected in [
        ((20, 10), 1, (10, 3, 8, 4)),
        ((20, 10), 2, (20, 6, 16, 8)),
        ((1, 1), 1, (0, 0, 1, 1)),
        ((80, 40), 1.5, (60, 27, 12, 6)),
    ]:
        canvas.inputs.resize(*size, scale)
        shot = canvas.shot()
        assert (shot.shape[1::-1], box_of(shot)) == (tuple(np.multiply(size, scale)), expected)


@pytest.mark.parametrize("scaling", Scaling)
@pytest.mark.parametrize("scale", [1, 2])
def test_screen_and_world_agree_with_the_pixels(canvas, scaling, scale):
    canvas.inputs.resize(65, 49, scale)
    camera = Camera(viewport_position=Vec2(0.25, 0.1), viewport_size=Vec2(0.7, 0.8))
    place = {"rotation": Quat.from_rotation_z(0.6), "scale": Vec3(-1, 1.25, 1)}
    entity = canvas.spawn(camera, Camera2D(1.5, scaling, Vec2(30, 18)), x=300, y=-200, **place)
    canvas.spawn(box(4), x=303, y=-201)
    rows, columns = np.nonzero(canvas.shot()[:, :, 0])
    lens = canvas.world.get(entity, Camera2D)
    point = lens.world_to_screen(Vec2(303, -201))
    assert_close(tuple(point), (np.mean([columns, rows], axis=1) + 0.5) / scale, 0.25)
    assert_close(tuple(lens.screen_to_world(point)), (303, -201), 1e-4)
    assert lens.covers(point) and not lens.covers(Vec2(10, 24))


def test_compiled_systems_convert_too(canvas, mode):
    @mode
    def aim(lenses: Query[Camera2D], places: Query[Mut[Transform], With[Sprite]]):
        for lens in lenses:
            for place in places:
                if lens.covers(Vec2(1, 1)):
                    place.x = lens.screen_to_world(Vec2(42, 0)).x
                    place.y = lens.world_to_screen(Vec2(0, 1)).y

    canvas.app.add_systems(Update, aim)
    canvas.spawn(Camera2D(zoom=2), x=100)
    entity = canvas.spawn(Sprite())
    canvas.step(2)
    assert canvas.world.get(entity, Transform).translation == Vec3(105, 22, 0)


def test_a_camera_at_rest_does_not_change(canvas):
    changed = []

    def note(lenses: Query[Camera2D, Changed[Camera2D]]):
        changed.append(len(list(lenses)))

    canvas.app.add_systems(Last, note)
    canvas.spawn(Camera2D(zoom=0.7), x=0.1)
    canvas.step(3)
    assert changed == [1, 0, 0]


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ((Camera2D(zoom=0),), "zoom"),
        ((Camera2D(1, Scaling.FIT, Vec2(0, 1)),), "size"),
        ((Camera2D(), Camera(viewport_size=Vec2(math.nan, 1))), "viewport"),
        ((Camera2D(), Transform(x=math.inf)), "position"),
        ((Camera2D(), Transform(scale=Vec3(1, 0, 1))), "scale"),
        ((Camera2D(zoom=100), Transform(scale=Vec3(1e-45, 1e25, 1))), "scale"),
    ],
)
def test_an_impossible_camera_says_why_once(canvas, caplog, parts, cause):
    lens = canvas.world.get(canvas.world.spawn(*parts), Camera2D)
    canvas.spawn(box(100))
    assert_same([canvas.shot(), canvas.shot()], 0)
    [message] = caplog.messages
    assert cause in message
    assert not lens.covers(lens.world_to_screen(Vec2()))


@pytest.mark.parametrize("order", [-1, 0, 1])
def test_what_is_drawn_onto_an_image_is_shown_in_the_same_frame(canvas, order):
    target = canvas.add(Image.blank(6, 4))
    canvas.spawn(Camera2D())
    canvas.spawn(Sprite(target), x=10)
    assert_same(canvas.shot(), 0)
    canvas.spawn(Camera(order, target=target), Camera2D(), x=1000)
    canvas.spawn(Sprite(canvas.image(ART)), x=1000)
    assert_same(canvas.shot(), pasted(ART, 39, 22))
    assert_same(screenshot(canvas.app, target).pixels[:, :, :3], ART)


def test_an_image_keeps_the_alpha_of_what_is_drawn_onto_it(canvas):
    target = canvas.image(noise(48, 64))
    canvas.spawn(Camera(target=target, layers=2), Camera2D())
    canvas.spawn(box(64, 48, Color(1, 0.6, 0, 0.4), anchor=Anchor.LEFT), Visibility(layers=2))
    canvas.spawn(Camera(background=BLUE), Camera2D())
    canvas.spawn(Sprite(target))
    shot, held = canvas.shot(), screenshot(canvas.app, target).pixels
    assert_close(shot[:, 32:], srgb(light([255, 153, 0]) * 0.4 + (0, 0, 0.6)))
    assert_same(shot[:, :32], (0, 0, 255))
    assert_close(held[:, 32:], (255, 153, 0, 102))
    assert_same(held[:, :32], 0)


def test_a_camera_leaves_out_its_own_target(canvas):
    target = canvas.add(Image.blank(64, 48))
    canvas.spawn(Camera(target=target), Camera2D(), x=10)
    canvas.spawn(Camera2D())
    canvas.spawn(box(4))
    canvas.spawn(Sprite(target))
    canvas.spawn(Sprite(canvas.add(SpriteSheet.from_grid(target, 4, 1))))
    for _ in range(3):
        assert box_of(canvas.shot()) == (20, 22, 14, 4)


def test_a_target_can_be_replaced_and_outlasts_its_camera(canvas):
    target = canvas.add(Image.blank(4, 4))
    camera = canvas.spawn(Camera(target=target, background=RED, layers=0), Camera2D())
    canvas.spawn(Camera2D())
    canvas.spawn(Sprite(target))
    assert box_of(canvas.shot()) == (30, 22, 4, 4)
    canvas.replace(target, Image.blank(10, 2))
    assert box_of(canvas.shot()) == (27, 23, 10, 2)
    canvas.world.despawn(camera)
    assert box_of(canvas.shot()) == (27, 23, 10, 2)


def test_a_target_that_is_no_image_stops_only_its_camera(canvas, caplog):
    sheet = canvas.add(SpriteSheet.from_grid(canvas.image(ART), 1, 1))
    for target in (sheet, canvas.server.load("mem://gone.png")):
        canvas.spawn(Camera(target=target, background=RED), Camera2D())
    canvas.spawn(Camera(-1, background=BLUE), Camera2D())
    assert_same([canvas.shot(), canvas.shot()], (0, 0, 255))
    assert len(caplog.messages) == 2
    assert "must be an Image" in caplog.text and "gone.png" in caplog.text


def test_only_a_target_has_a_screenshot(canvas):
    image = canvas.image(ART)
    canvas.step()
    with pytest.raises(AssetError, match="Make it the target of a Camera"):
        screenshot(canvas.app, image)


def test_a_follower_is_never_a_frame_behind(canvas):
    def walk(places: Query[Mut[Transform], With[Interpolated]]):
        for place in places:
            place.x += 7

    canvas.app.add_systems(FixedUpdate, walk)
    cart = canvas.spawn(Interpolated(), rotation=Quat.from_rotation_z(math.pi), scale=Vec3(2, 2, 1))
    rider = canvas.spawn(box(2), ChildOf(cart), y=30)
    canvas.spawn(Camera2D(), Follow(rider, Vec2(10, 0)))
    for _ in range(8):
        assert box_of(canvas.shot(1 / 144)) == (20, 22, 4, 4)
    assert canvas.world.get(rider, GlobalTransform).x > 7


@pytest.mark.parametrize("frames", [2, 50])
def test_lag_halves_the_distance_at_any_frame_rate(canvas, frames):
    follower = canvas.spawn(Follow(canvas.spawn(x=80, y=-40), lag=0.25), z=3)
    canvas.step(frames, 0.5 / frames)
    assert_close(tuple(canvas.world.get(follower, Transform).translation), (60, -30, 3), 1e-3)


@pytest.mark.parametrize(
    ("lens", "turn", "expected"),
    [
        (None, 0, (100, 0)),
        (Camera2D(), 0, (68, 24)),  # The window is 64 x 48.
        (Camera2D(zoom=2), 0, (84, 12)),
        (Camera2D(), math.pi / 2, (76, 32)),
        (Camera2D(scaling=Scaling.FIT, size=Vec2(32, 8)), 0, (84, 4)),
        (Camera2D(zoom=0.5), 0, (50, 48)),  # It sees 128 across, where there are only 100.
    ],
)
def test_bounds_hold_the_whole_view_from_the_first_frame(canvas, lens, turn, expected):
    follow = Follow(canvas.spawn(x=500, y=-500), bounds_min=Vec2(), bounds_max=Vec2(100, math.inf))
    follower = canvas.spawn(follow, lens or (), rotation=Quat.from_rotation_z(turn))
    canvas.step()
    place = canvas.world.get(follower, Transform)
    assert_close((place.x, place.y), expected, 1e-3)


def test_a_follower_slows_down_before_its_bounds_and_then_rests(canvas):
    follower = canvas.spawn(Follow(canvas.spawn(x=500), lag=0.25, bounds_max=Vec2(80, 80)))
    canvas.step(1, 0.25)
    assert canvas.world.get(follower, Transform).x == 40
    canvas.step(400)
    moved = canvas.world.query(Transform, where=Changed[Transform])
    list(moved)
    canvas.step()
    assert not list(moved)


def test_a_dead_zone_and_a_target_that_is_lost(canvas):
    target = canvas.spawn(x=9, y=-30)
    place = canvas.world.get(canvas.spawn(Follow(target, dead_zone=Vec2(20, 10))), Transform)
    canvas.step()
    assert (place.x, place.y) == (0, -25)
    canvas.world.get(target, Transform).x = math.nan
    canvas.step()
    canvas.world.despawn(target)
    canvas.step()
    assert (place.x, place.y) == (0, -25)
