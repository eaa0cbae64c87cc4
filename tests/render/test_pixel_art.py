"""Pixel art is crisp, and what stands still on the screen or in the world does not tremble."""

import itertools
import struct

import numpy as np
import pytest

from covey import ChildOf, Color, Quat, Vec2
from covey.render import Anchor, Camera2D, Follow, Parallax, Scaling, ScreenAnchor, screenshot
from covey.render.gpu import shared_gpu
from covey.scene import load, save
from covey.sprite import Filter, Rectangle, Sprite
from covey.text import Align, Font, Text
from covey.text.font import default_font
from covey.tilemap import Map, TileMap, TileMapPlugin
from covey.transform import Transform

from ..canvas import BLUE, GREEN, RED, assert_same, box_of, enlarged, noise

ANCHORS = [Vec2(x, y) for x in (-0.5, 0, 0.5) for y in (-0.5, 0, 0.5)] + [Vec2(0.13, -0.27)]
ART = noise(5, 3)


def pixel_font():
    """10 pixels to the em, and 9 to a line. Its A is a box of 2 x 3, and advances by 3."""
    corners = struct.pack(">4B8h", 1, 1, 1, 1, 0, 0, 200, 0, 0, 300, 0, -300)
    outline = struct.pack(">5h2H", 1, 0, 0, 200, 300, 3, 0) + corners
    tables = {
        b"cmap": struct.pack(">4HI6H", 0, 1, 3, 1, 12, 6, 12, 0, ord("A"), 1, 1),
        b"glyf": outline,
        b"head": struct.pack(">I8xI2H34x", 0x10000, 0x5F0F3CF5, 0, 1000),
        b"hhea": struct.pack(">I2h26xH", 0x10000, 700, -200, 1),
        b"hmtx": struct.pack(">3h", 300, 0, 0),
        b"loca": struct.pack(">3H", 0, 0, len(outline) // 2),
        b"maxp": struct.pack(">IH26x", 0x10000, 2),
    }
    starts = itertools.accumulate(map(len, tables.values()), initial=12 + 16 * len(tables))
    entries = zip(tables.items(), starts, strict=False)
    directory = [struct.pack(">4s4x2I", tag, start, len(data)) for (tag, data), start in entries]
    return Font(b"".join([struct.pack(">IH6x", 0x10000, 7), *directory, *tables.values()]))


def cropped(shot):
    left, top, width, height = box_of(shot)
    return shot[top : top + height, left : left + width]


def pixel_camera(canvas, *components, size=(40, 24), **place):
    return canvas.spawn(Camera2D(scaling=Scaling.PIXELS, size=Vec2(*size)), *components, **place)


def move(canvas, entity, x, y):
    place = canvas.world.get(entity, Transform)
    place.x, place.y = x, y


@pytest.mark.parametrize("align", Align)
@pytest.mark.parametrize(("window", "times"), [((64, 64), 1), ((65, 63), 1), ((195, 189), 3)])
def test_a_pixel_font_is_crisp_at_every_anchor(make_canvas, window, times, align):
    canvas = make_canvas(*window)
    if times > 1:
        pixel_camera(canvas, size=(65, 63), x=0.3, y=0.1)
    font, entity = canvas.add(pixel_font()), canvas.spawn()
    for anchor in ANCHORS:
        canvas.world.insert(entity, Text("AAA\nAA\nA", 10, font=font, anchor=anchor, align=align))
        shot = cropped(canvas.shot())[:, :, 0]
        assert set(np.unique(shot)) == {0, 255}
        assert np.count_nonzero(shot) == 6 * 6 * times**2
        assert shot.shape == (21 * times, 8 * times)
        assert shot[9 * times : 12 * times].any(axis=1).all()


def test_a_smooth_font_keeps_its_places_between_pixels():
    face = default_font()._faces[0]
    assert not any(face.fits_pixels(quarters / 4) for quarters in range(16, 193))


@pytest.mark.parametrize("window", [(32, 20), (33, 21)])
@pytest.mark.parametrize("on_screen", [(), (ScreenAnchor(),)])
def test_a_sprite_of_an_odd_size_is_crisp_at_every_anchor(make_canvas, window, on_screen):
    canvas = make_canvas(*window)
    image, entity = canvas.image(ART), canvas.spawn(*on_screen)
    for anchor in ANCHORS:
        canvas.world.insert(entity, Sprite(image, anchor=anchor, flip_x=True))
        assert_same(cropped(canvas.shot()), ART[:, ::-1])


def test_a_smooth_sprite_still_glides_between_pixels(canvas):
    canvas.spawn(Sprite(canvas.image([[[0] * 3, [255] * 3, [0] * 3]])), x=0.25)
    assert 0 < canvas.shot()[:, :, 0].max() < 255


@pytest.mark.parametrize(
    ("times", "filter"), [(1, Filter.LINEAR), (2, Filter.NEAREST), (3, Filter.NEAREST)]
)
@pytest.mark.parametrize("far", [0, 20_000])
def test_a_world_at_rest_scrolls_as_one_picture(make_canvas, times, filter, far):
    canvas = make_canvas(41 * times + 1, 25 * times)
    canvas.app.add_plugins(TileMapPlugin())
    camera = pixel_camera(canvas, size=(41, 25))
    image, font = canvas.image(ART), canvas.add(pixel_font())
    tiles = canvas.add(Map.from_arrays({"ground": [[1, 2], [2, 1]]}, canvas.image(noise(3, 6)), 3))
    turned = Quat.from_rotation_z(np.pi / 2)
    canvas.spawn(Sprite(image, filter=filter), x=far - 12.3, y=4.5)
    canvas.spawn(Sprite(image, filter=filter), x=far - 6.85, y=-3.2, rotation=turned)
    canvas.spawn(Rectangle(Vec2(3, 2)), x=far - 0.5, y=5.61)
    canvas.spawn(Text("AAA", 10, font=font), x=far + 8.4, y=6.77)
    canvas.spawn(TileMap(tiles, filter=filter), x=far + 3.45, y=-3.1)
    pictures, corners = [], []
    for frame in range(16):
        move(canvas, camera, far + 0.13 * frame, -0.07 * frame)
        shot = canvas.shot()
        pictures.append(cropped(shot))
        corners.append(box_of(shot)[:2])
    for picture in pictures:
        assert_same(picture, pictures[0])
    assert np.count_nonzero(pictures[0].any(axis=2)) == (15 + 15 + 6 + 18 + 36) * times**2
    assert_same(cropped(pictures[0][:, : 3 * times]), enlarged(ART, times))
    assert set(np.diff(corners, axis=0).ravel()) == {-1, 0}


def test_a_distant_layer_scrolls_as_one_picture_and_never_back(make_canvas):
    canvas = make_canvas(120, 72)
    camera, layer = pixel_camera(canvas), canvas.spawn(Parallax(Vec2(0.37, 0)))
    for x in (-5.2, 0.5, 7.9):
        canvas.spawn(Sprite(canvas.image(ART), filter=Filter.NEAREST), ChildOf(layer), x=x)
    shots = []
    for frame in range(16):
        move(canvas, camera, 0.29 * frame, 0.11 * frame)
        shots.append(canvas.shot())
        assert_same(cropped(shots[-1]), cropped(shots[0]))
    steps = np.diff([box_of(shot)[:2] for shot in shots], axis=0)
    assert (set(steps[:, 0]), set(steps[:, 1])) == ({-1, 0}, {0})


@pytest.mark.parametrize(("lag", "offset"), [(0, 0), (0, 1.37), (0.02, 0)])
def test_what_moves_with_the_camera_stands_still_on_the_screen(make_canvas, lag, offset):
    canvas = make_canvas(120, 72)
    hero = canvas.spawn(Sprite(size=Vec2(3, 5), color=RED), x=0.4, y=0.2)
    camera = pixel_camera(canvas, Follow(hero, Vec2(offset, offset), lag))
    canvas.spawn(Sprite(size=Vec2(2, 1), color=GREEN), ChildOf(hero), x=4.21, y=1.5)
    canvas.spawn(Sprite(size=Vec2(3, 3), color=BLUE), ChildOf(camera), x=-15.3, y=8.4)
    shots = []
    for frame in range(30):
        walked = frame if lag else min(frame, 20) + max(frame - 24, 0)  # It stops for a while.
        move(canvas, hero, 0.4 + 0.43 * walked, 0.2 + 0.17 * walked)
        shots.append(canvas.shot())
    for shot in shots[15 if lag else 1 :]:
        assert_same(shot, shots[-1])
    if not lag and not offset:
        assert box_of(shots[0][:, :, 0]) == box_of(shots[-1][:, :, 0])


@pytest.mark.parametrize("zoom", [1, 1.17])
def test_sprites_of_unlike_sizes_meet_without_cracks(make_canvas, zoom):
    canvas = make_canvas(120, 72)
    camera, raft = pixel_camera(canvas), canvas.spawn()
    canvas.world.get(camera, Camera2D).zoom = zoom
    for x, width in ((-1.5, 3), (2, 4), (4.5, 1), (8, 6)):
        canvas.spawn(Sprite(size=Vec2(width, 4), color=Color(1, 1, 1, 0.5)), ChildOf(raft), x=x)
    for frame in range(16):
        move(canvas, raft, -0.113 * frame, 0)
        move(canvas, camera, 0.07 * frame, 0)
        assert len(np.unique(cropped(canvas.shot()))) == 1


def test_a_view_of_an_odd_size_shows_just_that_much(make_canvas):
    canvas = make_canvas(33, 21)
    camera, art = pixel_camera(canvas, size=(11, 7), x=5.5, y=3.5), noise(7, 11)
    canvas.spawn(Sprite(canvas.image(art), anchor=Anchor.BOTTOM_LEFT, filter=Filter.NEAREST))
    assert_same(canvas.shot(), enlarged(art, 3))
    move(canvas, camera, 5.6, 3.5)
    assert_same(canvas.shot(), enlarged(art, 3))
    point = canvas.world.get(camera, Camera2D).screen_to_world(Vec2(0, 21))
    assert tuple(point) == pytest.approx((0.1, 0), abs=1e-5)


def walk(canvas, hero, frames):
    """A shot of each frame."""
    shots = []
    for _ in range(frames):
        canvas.world.get(hero, Transform).x += 0.61
        shots.append(canvas.shot())
    return shots


def test_a_followed_entity_has_its_place_from_the_first_frame(make_canvas):
    canvas = make_canvas(120, 72)
    hero = canvas.spawn(Sprite(size=Vec2(4, 4), color=RED))
    canvas.spawn(Sprite(size=Vec2(2, 1), color=GREEN), ChildOf(hero), x=4.21, y=1.5)
    pixel_camera(canvas, Follow(hero, Vec2(10.2, 0)))
    first, *later = walk(canvas, hero, 4)
    for shot in later:
        assert_same(shot, first)


@pytest.mark.parametrize("how", ["restore", "load", "loss", "undrawn"])
def test_a_picture_does_not_depend_on_what_was_drawn_before(make_canvas, tmp_path, how):
    def start():
        canvas = make_canvas(120, 72)
        hero = canvas.spawn(Sprite(size=Vec2(4, 4), color=RED))
        canvas.spawn(Sprite(size=Vec2(2, 2), color=BLUE), x=3.3, y=6)
        pixel_camera(canvas, Follow(hero, Vec2(10.2, 0), lag=0.005))
        return canvas, hero

    canvas, hero = start()
    world, states, shots = canvas.world, [], []
    for frame in range(8):
        shots += walk(canvas, hero, 1)
        states.append(world.snapshot())
        save(world, tmp_path / f"{frame}.covey", thumbnail=False)
    for frame in (6, 3, 5):
        if how == "undrawn":
            canvas, hero = start()
            for _ in range(frame):
                canvas.world.get(hero, Transform).x += 0.61
                canvas.step()
            assert_same(walk(canvas, hero, 1)[0], shots[frame])
            continue
        if how == "load":
            load(world, tmp_path / f"{frame}.covey", replace=True)
        else:
            world.restore(states[frame])
        if how == "loss":
            shared_gpu().device.destroy()
        assert_same(screenshot(canvas.app).pixels[:, :, :3], shots[frame][:, :, :3])
        assert_same(walk(canvas, hero, 1)[0], shots[frame + 1])
