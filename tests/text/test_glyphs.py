import io
import math
import struct

import numpy as np
import pytest
from PIL import Image

from covey.text.font import Font, default_font
from covey.text.glyphs import rasterise
from covey.text.layout import lay_out


def drawn(character, pixels, shift=0.0, font=None):
    layout = lay_out(character, font or default_font(), 1)
    return rasterise(layout.faces[layout.face[0]], layout.glyph[0], pixels, shift)


def centre(bitmap):
    """The centre of the ink from the pen, with y up."""
    alpha = bitmap.pixels[..., 3]
    rows, columns = np.indices(alpha.shape) + 0.5
    return (
        bitmap.left + np.average(columns, weights=alpha),
        bitmap.top - np.average(rows, weights=alpha),
    )


@pytest.mark.parametrize("pixels", [11, 20.5, 300])
@pytest.mark.parametrize("shift", [0, 0.25, 0.9])
def test_a_rectangle_covers_exactly_its_share_of_each_pixel(glyphs_of, pixels, shift):
    box = default_font()._faces[0].harfbuzz.get_glyph_extents(*glyphs_of("|"))
    left, top, width, height = (each * pixels / 1000 for each in box)
    bitmap = drawn("|", pixels, shift)
    rows, columns = np.indices(bitmap.pixels.shape[:2])
    x, y = bitmap.left + columns - shift, bitmap.top - rows
    across = np.minimum(x + 1, left + width) - np.maximum(x, left)
    down = np.minimum(y, top) - np.maximum(y - 1, top + height)
    expected = across.clip(0) * down.clip(0)
    assert expected.sum() == pytest.approx(-width * height, rel=0.01)
    assert np.abs(bitmap.pixels[..., 3] - 255 * expected).max() < 3
    assert (bitmap.pixels[..., :3] == 255).all()
    assert (bitmap.pixels.dtype, bitmap.is_coloured) == (np.uint8, False)


def test_bitmaps_are_the_right_way_up():
    alpha = drawn("L", 40).pixels[..., 3]
    assert (alpha[-2, -2], alpha[2, 2], alpha[2, -2]) == (255, 255, 0)


def test_nothing_to_draw_is_none(glyphs_of):
    face = default_font()._faces[0]
    assert rasterise(face, *glyphs_of(" "), 20) is None
    assert rasterise(face, 60_000, 20) is None
    assert drawn("H", 0) is None


@pytest.mark.parametrize("pixels", [-1, 2049, math.nan])
def test_an_impossible_size_is_refused(pixels):
    with pytest.raises(ValueError, match="0 to 2048 pixels"):
        drawn("H", pixels)


def test_coloured_layers_have_straight_alpha(tables, font_file, glyphs_of):
    (glyph,) = glyphs_of("L")
    tables[b"COLR"] = struct.pack(">HHIIH3H2H", 0, 1, 14, 20, 1, glyph, 0, 1, glyph, 0)
    tables[b"CPAL"] = struct.pack(">4HIH4B", 0, 1, 1, 1, 14, 0, 20, 100, 240, 128)
    font = Font(font_file(tables))
    bitmap = drawn("L", 40, 0.5, font)
    assert bitmap.is_coloured
    assert bitmap.pixels[2, 2].tolist() == pytest.approx([240, 100, 20, 128], abs=2)
    assert centre(bitmap) == pytest.approx(centre(drawn("L", 40, 0.5)), abs=0.05)
    assert not drawn("H", 40, font=font).is_coloured


@pytest.fixture
def with_picture(tables, font_file, glyphs_of):
    """Makes a font in which ♪ is a picture, drawn for an em of 100 pixels."""

    def build(png):
        (glyph,), count = glyphs_of("♪"), int.from_bytes(tables[b"maxp"][4:6])
        record = struct.pack(">hh4s", 10, -20, b"png ") + png
        start = 4 + 4 * (count + 1)
        offsets = [start + len(record) * (each > glyph) for each in range(count + 1)]
        strike = struct.pack(f">HH{count + 1}I", 100, 72, *offsets) + record
        return Font(font_file(tables | {b"sbix": struct.pack(">HHII", 1, 1, 1, 12) + strike}))

    return build


@pytest.fixture
def png():
    picture, file = Image.new("RGBA", (80, 100), (250, 0, 0, 255)), io.BytesIO()
    picture.paste((0, 0, 250, 255), (0, 50, 80, 100))
    picture.save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize("pixels", [20, 33.3, 250])
def test_a_picture_is_scaled_and_placed(with_picture, png, pixels):
    bitmap = drawn("♪", pixels, 0.5, with_picture(png))
    assert bitmap.is_coloured
    assert bitmap.pixels[..., 3].sum() / 255 == pytest.approx(0.8 * pixels**2, rel=0.03)
    assert centre(bitmap) == pytest.approx((0.5 * pixels + 0.5, 0.3 * pixels), abs=0.1)
    assert bitmap.pixels[4, 0, :3].tolist() == pytest.approx([250, 0, 0], abs=6)
    assert bitmap.pixels[-5, 5].tolist() == pytest.approx([0, 0, 250, 255], abs=2)


def test_a_damaged_picture_gives_way_to_the_outline(with_picture, png):
    assert not drawn("♪", 20, font=with_picture(png[:60])).is_coloured


def test_a_variation_selector_chooses_between_picture_and_outline(with_picture, png):
    coloured = with_picture(png)
    font = default_font().with_fallbacks(coloured)
    assert not drawn("♪", 20, font=font).is_coloured
    assert drawn("♪\ufe0f", 20, font=font).is_coloured
    assert not drawn("♪\ufe0e", 20, font=coloured).is_coloured
