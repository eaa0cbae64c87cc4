"""The pixels of Text. Where glyphs should be is read from the font by FreeType, through Pillow."""

import io
import math
import struct

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from covey import Color, Quat, Vec2, Vec3
from covey.render import Anchor, Camera2D, ClearColor, ScreenAnchor, screenshot
from covey.text import Align, Font, Text, measure_text
from covey.transform import Transform

from ..canvas import RED, assert_close, assert_same, box_of, light, srgb


@pytest.fixture
def canvas(make_canvas):
    return make_canvas(200, 120)


@pytest.fixture
def bold(family):
    return (family / "SourceSansPro-Bold.ttf").read_bytes()


def coverage(font, size, lines):
    """Of the window, by lines of (left, baseline, text). It is drawn large, and then shrunk."""
    picture, large = Image.new("L", (1600, 960)), ImageFont.truetype(io.BytesIO(font), 8 * size)
    for left, baseline, text in lines:
        ImageDraw.Draw(picture).text((8 * left, 8 * baseline), text, 255, large, "ls")
    return np.asarray(picture).reshape(120, 8, 200, 8).mean(axis=(1, 3)) / 255


def metrics(font, size, text=""):
    """The ascent, the height of a line, and the width of the text."""
    large = ImageFont.truetype(io.BytesIO(font), 1000)
    ascent, descent = large.getmetrics()
    return np.multiply((ascent, ascent + descent, large.getlength(text)), size / 1000)


def assert_shows(shot, expected):
    """White ink covers a little less, since it would look bold in linear light."""
    drawn = light(shot[:, :, 0]) ** (2 / 3)
    assert abs(drawn - expected).sum() < 0.15 * expected.sum()
    assert abs(drawn - expected).max() < 0.5


@pytest.mark.parametrize("anchor", [Anchor.CENTER, Anchor.TOP_LEFT, Anchor.BOTTOM_RIGHT])
def test_anchors(canvas, regular, anchor):
    text = Text("Hél Жλ", 24, anchor=anchor)
    canvas.spawn(text, x=5, y=-3)
    ascent, height, width = metrics(regular, 24, text.value)
    left, baseline = 105 - (anchor.x + 0.5) * width, round(63 + (anchor.y - 0.5) * height + ascent)
    assert_shows(canvas.shot(), coverage(regular, 24, [(left, baseline, text.value)]))
    assert_close(tuple(measure_text(text)), (width, height), 0.1)


@pytest.mark.parametrize("align", Align)
def test_wrapping_alignment_and_spacing(canvas, regular, align):
    options = {"anchor": Anchor.TOP_LEFT, "width": 110, "align": align, "line_spacing": 1.25}
    canvas.spawn(Text("Hill mill fell in\nHim", 24, **options), x=-90, y=60)
    lines = []
    for number, line in enumerate(["Hill mill", "fell in", "Him"]):
        ascent, height, width = metrics(regular, 24, line)
        lines.append((10 + (110 - width) * align / 2, round(ascent + number * 1.25 * height), line))
    assert_shows(canvas.shot(), coverage(regular, 24, lines))


def test_it_is_as_crisp_between_pixels(canvas):
    entity = canvas.spawn(Text("Crisp", 13))
    first = canvas.shot()
    canvas.world.insert(entity, Transform(x=7.3, y=-1.8))
    assert_same(canvas.shot(), np.roll(first, (2, 7), (0, 1)))


@pytest.mark.parametrize("way", ["zoom", "scale", "density", "density of the screen"])
def test_glyphs_are_made_at_the_size_that_they_have_on_the_screen(canvas, make_canvas, way):
    entity, plain = canvas.spawn(Text("Sharp", 10)), make_canvas(200, 120)
    plain.spawn(Text("Sharp", 40))
    canvas.shot()
    if way == "zoom":
        canvas.spawn(Camera2D(zoom=4))
    elif way == "scale":
        canvas.world.get(entity, Transform).scale = Vec3(4, 4, 1)
    else:
        canvas.inputs.resize(50, 30, 4)
    if way == "density of the screen":
        canvas.world.insert(entity, ScreenAnchor())
    assert_close(canvas.shot(), plain.shot())


def test_it_turns(canvas):
    entity = canvas.spawn(Text("Turn", 30))
    upright = canvas.shot()[:, 40:160]
    canvas.world.get(entity, Transform).rotation = Quat.from_rotation_z(math.pi / 2)
    assert_close(canvas.shot()[:, 40:160], np.rot90(upright))


def test_a_long_zoom_takes_bounded_room_and_ends_sharp(canvas, make_canvas):
    lens = canvas.world.get(canvas.spawn(Camera2D()), Camera2D)
    canvas.spawn(Text("Zooming", 20))
    for frame in range(300):
        lens.zoom = 30 ** math.sin(frame / 17)
        canvas.step()
        screenshot(canvas.app)
    assert len(canvas.painter.atlas.pages) <= 6
    plain = make_canvas(200, 120)
    plain.spawn(Text("Zooming", 40))
    for lens.zoom in (1.9, 2, 2):
        shot = canvas.shot()
    assert_close(shot, plain.shot())


def test_colour_and_alpha(canvas):
    canvas.world.insert_resource(ClearColor(Color(0, 0, 1)))
    text = canvas.world.get(canvas.spawn(Text("I", 2000, Color(1, 0.6, 0))), Text)
    assert_same(canvas.shot()[:, 50:150], (255, 153, 0))
    text.color = Color(0, 0.6, 0, 0.25)
    assert_close(canvas.shot()[:, 50:150], srgb([0, light(153) / 4, 0.75]))


def test_a_coloured_glyph_takes_only_the_alpha(canvas, tables, font_file, glyphs_of):
    (glyph,) = glyphs_of("I")
    tables[b"COLR"] = struct.pack(">HHIIH3H2H", 0, 1, 14, 20, 1, glyph, 0, 1, glyph, 0)
    tables[b"CPAL"] = struct.pack(">4HIH4B", 0, 1, 1, 1, 14, 0, 20, 100, 240, 255)
    canvas.spawn(Text("I", 100, RED.with_alpha(0.5), canvas.add(Font(font_file(tables)))))
    assert_close(canvas.shot()[60, 100], srgb(light([240, 100, 20]) / 2))


def test_a_font_is_followed_through_loading_failing_and_reloading(canvas, caplog, regular, bold):
    def check(font):
        baseline = round(60 + metrics(font, 30)[0])
        assert_shows(canvas.shot(), coverage(font, 30, [(100, baseline, "Him")]))

    canvas.step()
    canvas.spawn(Text("Him", 30, font=canvas.load("a.ttf", bold[:999]), anchor=Anchor.TOP_LEFT))
    assert_same(screenshot(canvas.app).pixels[:, :, :3], 0)
    check(regular)
    [message] = caplog.messages
    assert "a.ttf" in message
    for data, shown in [(bold, bold), (b"no font", bold), (regular, regular)]:
        canvas.files.write("a.ttf", data)
        check(shown)


def test_a_fallback_draws_what_would_be_a_box(canvas, regular, dejavu):
    handle = canvas.add(Font(regular))
    canvas.spawn(Text("ש", 60, font=handle, anchor=Anchor.TOP_LEFT), y=40)
    assert box_of(canvas.shot()) is not None
    canvas.replace(handle, Font(regular).with_fallbacks(dejavu))
    with open("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf", "rb") as file:
        expected = coverage(file.read(), 60, [(100, round(20 + metrics(regular, 60)[0]), "ש")])
    assert_shows(canvas.shot(), expected)


def test_measuring_needs_the_font_that_the_text_names(canvas, bold):
    text = Text("Him", 100, font=canvas.add(Font(bold)))
    assert measure_text(text, Font(bold)).x == pytest.approx(metrics(bold, 100, "Him")[2], abs=0.1)
    with pytest.raises(TypeError, match=r"Assets\[Font\]"):
        measure_text(text, text.font)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("size", 3e38, "units each way"),
        ("size", -1, "not negative"),
        ("width", math.inf, "finite"),
        ("line_spacing", math.nan, "finite"),
        ("anchor", Vec2(math.nan, 0), "anchor"),
    ],
)
def test_a_bad_value_is_reported_once_and_can_be_put_right(canvas, caplog, name, value, cause):
    text = canvas.world.get(canvas.spawn(Text("Hi")), Text)
    before, good = canvas.shot(), getattr(text, name)
    for _ in range(2):
        setattr(text, name, value)
        assert_same(canvas.shot(), 0)
    [message] = caplog.messages
    assert cause in message
    setattr(text, name, good)
    assert_same(canvas.shot(), before)


def test_a_wrong_value_that_keeps_changing_is_reported_once(canvas, caplog):
    for number in range(1, 4):
        canvas.spawn(Text("Hi", -number))
        canvas.shot()
    assert len(caplog.messages) == 1


def test_what_has_no_ink_draws_nothing(canvas, caplog):
    for text in (Text(""), Text(" \t\n\0"), Text("Hi", 0)):
        canvas.spawn(text)
    assert_same(canvas.shot(), 0)
    assert (canvas.draw_calls, caplog.messages) == (0, [])
