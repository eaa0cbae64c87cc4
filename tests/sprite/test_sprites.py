"""The pixels of sprites. The window is 64 x 48, so the origin is at the pixel corner (32, 24)."""

import io
import math

import numpy as np
import PIL.Image
import pytest

from covey import ChildOf, Color, Quat, Vec2, Vec3
from covey.render import Anchor, Camera2D, ClearColor, screenshot
from covey.sprite import Animation, Blend, Filter, Frame, Sprite, SpriteSheet
from covey.transform import Transform

from ..canvas import (
    RED,
    assert_close,
    assert_same,
    box_of,
    enlarged,
    light,
    noise,
    pasted,
    placeholder,
    srgb,
)

ART = noise(4, 6)
each_filter = pytest.mark.parametrize("filter", Filter, ids=lambda each: each.name)


def png_of(pixels):
    file = io.BytesIO()
    PIL.Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


@each_filter
def test_every_srgb_value_survives(canvas, filter):
    ramp = np.arange(256).reshape(16, 16)
    pixels = np.dstack([ramp, ramp.T, 255 - ramp])
    canvas.spawn(Sprite(canvas.image(pixels), filter=filter))
    assert_same(canvas.shot(), pasted(pixels, 24, 16))


def test_every_srgb_value_survives_as_a_colour(make_canvas):
    canvas = make_canvas(256, 2)
    for value in range(256):
        color = Color(value / 255, value / 255, value / 255)
        canvas.spawn(Sprite(color=color, size=Vec2(1, 2)), x=value - 127.5)
    assert_same(canvas.shot(), np.arange(256)[:, np.newaxis])


@pytest.mark.parametrize("blend", Blend)
def test_tint_and_alpha_blend_in_linear_light(canvas, blend):
    pixels, behind, tint = noise(48, 64, channels=4), (51, 102, 153), (255, 153, 51)
    canvas.world.insert_resource(ClearColor(Color(0.2, 0.4, 0.6)))
    canvas.spawn(Sprite(canvas.image(pixels), color=Color(1, 0.6, 0.2, 0.75), blend=blend))
    alpha = pixels[:, :, 3:] / 255 * 0.75
    kept = 1 - alpha if blend is Blend.ALPHA else 1
    expected = light(pixels[:, :, :3]) * light(tint) * alpha + light(behind) * kept
    assert_close(canvas.shot(), srgb(expected))


def test_a_tint_above_one_brightens(canvas):
    canvas.spawn(Sprite(canvas.image([[60]]), color=Color(2, 1, 0), size=Vec2(64, 48)))
    assert_close(canvas.shot(), srgb(light(60) * light([510, 255, 0])))


def test_flips_keep_the_box_where_it_is(canvas):
    entity = canvas.spawn(Sprite(canvas.image(ART), anchor=Anchor.TOP_LEFT))
    sprite = canvas.world.get(entity, Sprite)
    for across, down in [(1, 1), (-1, 1), (1, -1), (-1, -1)]:
        sprite.flip_x, sprite.flip_y = across < 0, down < 0
        assert_same(canvas.shot(), pasted(ART[::down, ::across], 32, 24))


def test_anchors(canvas):
    sprite = canvas.world.get(canvas.spawn(Sprite(canvas.image(ART)), x=10, y=5), Sprite)
    lefts, tops = {"LEFT": 42, "RIGHT": 36}, {"TOP": 19, "BOTTOM": 15}
    for name in filter(str.isupper, vars(Anchor)):
        sprite.anchor, words = getattr(Anchor, name), name.split("_")
        assert_same(canvas.shot(), pasted(ART, lefts.get(words[-1], 39), tops.get(words[0], 17)))


def test_a_size_of_zero_follows_the_image(canvas):
    sprite = canvas.world.get(
        canvas.spawn(Sprite(canvas.image(ART), filter=Filter.NEAREST)), Sprite
    )
    for size in (Vec2(18, 12), Vec2(18, 0), Vec2(0, 12)):
        sprite.size = size
        assert_same(canvas.shot(), pasted(enlarged(ART, 3), 23, 18))
    sprite.size = Vec2(12, 4)
    assert_same(canvas.shot(), pasted(np.repeat(ART, 2, axis=1), 26, 22))


def test_it_turns_scales_and_mirrors_with_its_ancestors(canvas):
    parent = canvas.spawn(x=-10, rotation=Quat.from_rotation_z(math.pi / 2), scale=Vec3(-2, 2, 1))
    canvas.spawn(Sprite(canvas.image(ART), filter=Filter.NEAREST), ChildOf(parent), x=3)
    assert_same(canvas.shot(), pasted(enlarged(np.rot90(ART[:, ::-1]), 2), 18, 24))


def test_linear_filtering_mixes_light(canvas):
    canvas.spawn(Sprite(canvas.image([[0, 255]]), size=Vec2(64, 48)))
    share = np.clip((np.arange(64) + 0.5 - 16) / 32, 0, 1)
    assert_close(canvas.shot(), srgb(share)[:, np.newaxis])


def test_the_colour_of_clear_texels_leaves_no_fringe(canvas):
    canvas.spawn(Sprite(canvas.image([[(255, 0, 0, 255), (0, 255, 0, 0)]]), size=Vec2(64, 48)))
    share = np.clip((48 - np.arange(64) - 0.5) / 32, 0, 1)
    assert_close(canvas.shot(), srgb(np.outer(share, (1, 0, 0))))


@each_filter
def test_tiles_neither_bleed_nor_crack(canvas, filter):
    pixels = np.full((24, 24, 3), (255, 0, 0))
    pixels[8:16, 8:16] = (0, 128, 0)
    sheet = canvas.add(SpriteSheet.from_grid(canvas.image(pixels), 8, 3, 3))
    for x, y in np.ndindex(30, 30):  # They are half clear, so an overlap would show too.
        tile = Sprite(sheet, 4, Color(1, 1, 1, 0.5), filter=filter, flip_x=x % 3 == 0)
        canvas.spawn(tile, x=8 * x - 120, y=8 * y - 120)
    camera, random = canvas.spawn(Camera2D()), np.random.default_rng(1)
    views = [(0.5, 0.5, 1, 0), (0.25, -0.25, 2, 0)]
    views += [(*random.uniform(-9, 9, 2), random.uniform(0.5, 5), n % 3 // 2) for n in range(18)]
    for x, y, zoom, angle in views:
        place = Transform(x=x, y=y, rotation=Quat.from_rotation_z(angle))
        canvas.world.insert(camera, place, Camera2D(zoom))
        assert_close(canvas.shot(), srgb(light((0, 128, 0)) / 2))


def test_nearest_texels_stay_whole_at_half_a_pixel(canvas):
    canvas.spawn(Sprite(canvas.image(ART), filter=Filter.NEAREST), x=0.5, y=0.5)
    shot = canvas.shot()
    assert_same(shot, pasted(ART, *box_of(shot)[:2]))


@pytest.mark.parametrize("times", [2, 4, 8])
def test_a_shrunken_image_is_the_mean_of_its_texels(canvas, times):
    pixels = noise(12 * times, 16 * times)
    canvas.spawn(Sprite(canvas.image(pixels), size=Vec2(16, 12)))
    means = light(pixels).reshape(12, times, 16, times, 3).mean(axis=(1, 3))
    assert_close(canvas.shot(), pasted(srgb(means), 24, 18))


@pytest.mark.parametrize("shape", [(1024, 1024), (1026, 64), (48, 8192)])
def test_big_images(canvas, shape):
    pixels = noise(*shape)
    canvas.spawn(Sprite(canvas.image(pixels), anchor=Anchor.BOTTOM_RIGHT), x=32, y=-24)
    assert_same(canvas.shot(), pixels[-48:, -64:])


def sheet_of(canvas, stored, scale=1, **options):
    """Its one frame is ART, and has other texels all round it."""
    pixels = noise(12, 12, seed=9)
    pixels[3 : 3 + stored.shape[0], 2 : 2 + stored.shape[1]] = stored
    frame = Frame(canvas.image(pixels), 2, 3, 6, 4, **options)
    return canvas.add(SpriteSheet([frame], scale=scale))


@pytest.mark.parametrize("rotated", [False, True])
def test_a_trimmed_frame_looks_like_the_untrimmed_picture(canvas, rotated):
    stored = np.rot90(ART, -1) if rotated else ART
    sheet = sheet_of(canvas, stored, rotated=rotated, offset=(1, 5), size=(12, 10))
    sprite, whole = (
        canvas.world.get(canvas.spawn(Sprite(sheet)), Sprite),
        pasted(ART, 1, 5, (12, 10)),
    )
    for across, down in [(1, 1), (-1, 1), (1, -1)]:
        sprite.flip_x, sprite.flip_y = across < 0, down < 0
        assert_same(canvas.shot(), pasted(whole[::down, ::across], 26, 19))


def test_a_pivot_is_at_the_entity_and_flips_turn_about_it(canvas):
    entity = canvas.spawn(Sprite(sheet_of(canvas, ART, pivot=(0, 1))))
    assert_same(canvas.shot(), pasted(ART, 32, 20))
    canvas.world.get(entity, Sprite).flip_x = True
    assert_same(canvas.shot(), pasted(ART[:, ::-1], 26, 20))


def test_art_at_twice_the_size_is_texel_for_pixel_on_a_dense_screen(canvas):
    canvas.spawn(Sprite(sheet_of(canvas, ART, scale=2)))
    canvas.inputs.resize(32, 24, scale_factor=2)
    assert_same(canvas.shot(), pasted(ART, 29, 22))


def test_an_animation_is_drawn_and_keeps_its_flip(canvas):
    pixels = noise(4, 18)
    sheet = canvas.add(SpriteSheet.from_grid(canvas.image(pixels), (6, 4), 3, fps=10))
    canvas.spawn(Sprite(sheet, flip_x=True), Animation())
    canvas.step(delta=0)
    for frame in (1, 2, 0):
        expected = pixels[:, 6 * frame : 6 * frame + 6][:, ::-1]
        assert_same(canvas.shot(0.11), pasted(expected, 29, 22))


def test_without_an_image_it_is_a_box(canvas):
    canvas.spawn(Sprite(color=RED, size=Vec2(10, 4)))
    assert_same(canvas.shot(), pasted(np.full((4, 10, 3), (255, 0, 0)), 27, 22))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("gone.png", None, "no file"),
        ("cut.png", png_of(ART)[:50], "truncated"),
        ("words.png", b"Hello", "words.png"),
        ("sheet.json", b"{", "sheet.json"),
        ("glow.wgsl", b"fn fragment(in: Fragment) -> vec4f { return in.color; }", "type Shader"),
    ],
    ids=["missing", "truncated", "no image", "bad sheet", "another type"],
)
def test_a_bad_file_is_a_placeholder_and_is_reported_once(make_canvas, caplog, name, data, cause):
    canvas = make_canvas(64, 64)
    handle = canvas.server.load(f"mem://{name}") if data is None else canvas.load(name, data)
    canvas.spawn(Sprite(handle, color=Color(0, 0, 0, 0)))
    for _ in range(3):
        assert_same(canvas.shot(), placeholder())
    [message] = caplog.messages
    assert name in message and cause in message


def test_a_file_is_followed_through_bad_and_good_versions(canvas):
    canvas.spawn(Sprite(canvas.load("a.png", b""), size=Vec2(4, 4)))
    assert_same(canvas.shot(), pasted(placeholder(4), 30, 22))
    first, second = noise(4, 4, 1), noise(4, 4, 2)
    for data, shown in [(png_of(first), first), (b"bad", first), (png_of(second), second)]:
        canvas.files.write("a.png", data)
        assert_same(canvas.shot(), pasted(shown, 30, 22))


def test_nothing_is_drawn_until_the_image_has_loaded(canvas):
    canvas.step()
    canvas.spawn(Sprite(canvas.load("a.png", png_of(ART))))
    assert not screenshot(canvas.app).pixels[:, :, :3].any()
    assert_same(canvas.shot(), pasted(ART, 29, 22))


def test_bad_frames_are_placeholders(canvas, caplog):
    image, absent = canvas.image(ART), canvas.server.load("mem://absent.png")
    frames = [Frame(image, 0, 0, 4, 4), Frame(image, 3, 0, 4, 4), Frame(absent, 0, 0, 4, 4)]
    entity = canvas.spawn(Sprite(canvas.add(SpriteSheet(frames)), size=Vec2(4, 4)))
    for frame in (-1, 0, 1, 2, 3):
        canvas.world.get(entity, Sprite).frame = frame
        assert_same(canvas.shot(), pasted(placeholder(4) if frame else ART[:, :4], 30, 22))
    assert len(caplog.messages) == 3
    assert "reaches beyond" in caplog.text and "from 0 to 2" in caplog.text


def test_a_handle_that_names_nothing_here_is_a_placeholder(canvas, make_canvas, caplog):
    canvas.spawn(Sprite(make_canvas().image(ART), size=Vec2(8, 8)))
    assert_same(canvas.shot(), pasted(placeholder(8), 28, 20))
    assert "another app" in caplog.text
