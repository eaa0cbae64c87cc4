import math
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covey.text.font import default_font
from covey.text.layout import Align, lay_out

# From the default font's hhea and hmtx tables, at an em of 1000.
ASCENT, LINE, H = 984, 1257, 652


def laid(text, font=None, **options):
    return lay_out(text, font or default_font(), 1000, **options)


def placed(text, font=None, **options):
    layout = laid(text, font, **options)
    return layout.glyph.tolist(), layout.x.round().tolist(), layout.y.round().tolist()


def test_glyphs_stand_on_baselines_from_the_top_left(glyphs_of):
    layout = lay_out("H H\nH", default_font(), 10, line_spacing=2)
    assert layout.glyph.tolist() == glyphs_of("HHH")
    assert layout.x.dtype == layout.y.dtype == np.float32
    assert layout.x.tolist() == pytest.approx([0, 8.52, 0])
    assert layout.y.tolist() == pytest.approx([9.84, 9.84, 9.84 + 2 * 12.57])
    assert (layout.width, layout.height) == pytest.approx((15.04, 3 * 12.57))


@pytest.mark.parametrize("text", ["", "   ", "\0\x1b", "\u200b\u200d\ufeff\xad"])
def test_text_without_ink_is_one_empty_line(text):
    layout = laid(text)
    assert (layout.width, round(layout.height), len(layout.glyph)) == (0, LINE, 0)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\v", "\f", "\x85", "\u2028", "\u2029"])
@pytest.mark.parametrize("width", [0, 5000])
def test_each_kind_of_line_end_ends_one_line(end, width):
    layout = laid(f"H{end}{end}H{end}", width=width)
    assert layout.y.tolist() == [ASCENT, ASCENT + 2 * LINE]
    assert round(layout.height) == 4 * LINE


@pytest.mark.parametrize(("align", "share"), [(Align.LEFT, 0), (Align.CENTER, 0.5), (2, 1)])
def test_lines_align_without_their_trailing_spaces(align, share):
    assert placed("H   \nHH", align=align)[1] == [H * share, 0, H]
    assert placed("H    H", align=align, width=1000)[1] == [(1000 - H) * share] * 2
    assert laid("H", align=align, width=1000).width == 1000


def test_tabs_go_to_stops():
    assert placed("\tH\nH\tH\nHHH\tH")[1] == [1600, 0, 1600, 0, H, 2 * H, 3200]
    assert placed("H\tH", width=2000) == placed("H\nH")


def test_pairs_are_kerned_and_ligatures_formed():
    assert laid("AV").width < laid("A").width + laid("V").width - 5
    assert len(laid("ff").glyph) == 1
    assert len(laid("f\u200cf").glyph) == 2


def test_plain_text_is_placed_as_any_other():
    assert placed("AVATAR office 1,5") == placed("AVATAR office 1,5\u2060")


def test_decomposed_text_looks_as_composed():
    text = "Tiếng Việt, Ångström, й"
    assert placed(unicodedata.normalize("NFD", text)) == placed(text)


def test_a_mark_sits_on_its_letter():
    layout = laid("H\u0301")
    assert layout.width == pytest.approx(H)
    mark = layout.faces[0].harfbuzz.get_glyph_extents(layout.glyph[1])
    assert layout.x[1] + mark.x_bearing + mark.width / 2 == pytest.approx(H / 2, abs=60)


def test_surrogates_pair_up_or_are_replaced():
    assert placed("a\ud800b\udfff") == placed("a\ufffdb\ufffd")
    assert placed("\ud83d\ude00") == placed("😀")


@pytest.mark.parametrize(
    ("text", "room", "lines"),
    [
        ("HH HH HH", "HH HH", "HH HH\nHH"),
        ("H HH\xa0HH", "HHHHH", "H\nHH\xa0HH"),
        ("HH-HH", "HHHH", "HH-\nHH"),
        ("H HH\u2011HH", "HHHHH", "H\nHH-HH"),
        ("HH\xadHH", "HHH", "HH-\nHH"),
        ("HH\xadHH", "HHHH", "HHHH"),
        ("H\xadHH\xadH", "HHH", "H-\nHHH"),
        ("H HHHHHHH H", "HHH", "H\nHHH\nHHH\nH H"),
        ("H\u0301H\u0301 H", ".", "H\u0301\nH\u0301\nH"),
        ("ff", "f", "f\nf"),
        ("  HH HH", "HHH", "  HH\nHH"),
    ],
)
def test_wrapping(text, room, lines):
    assert placed(text, width=laid(room).width) == placed(lines)


def test_text_fits_its_own_width_as_a_float32():
    text = "To AVOID a wrap, Жук"
    for size in np.linspace(7, 40, 50, dtype=np.float32):
        free = lay_out(text, default_font(), size)
        bound = lay_out(text, default_font(), size, width=np.float32(free.width))
        assert bound.height == free.height


@settings(max_examples=200, deadline=None)
@given(st.text("HAVT.- \t\n\xa0\u200b\u2028א字(1", max_size=40), st.floats(1000, 6000))
def test_wrapping_loses_no_glyph_and_never_overflows(text, width):
    layout = laid(text, width=width, align=Align.RIGHT)
    assert len(layout.glyph) == len(laid(text).glyph)
    assert (layout.x > -0.01).all()


@settings(max_examples=200, deadline=None)
@given(
    st.text(st.characters() | st.sampled_from("\ud800\xad\u200d\u0301\u202e\u2067\u2028\t א")),
    st.sampled_from([0, 1, 1500]),
)
def test_any_string_can_be_laid_out(text, width):
    layout = laid(text, width=width)
    assert len(layout.face) == len(layout.glyph) == len(layout.x) == len(layout.y)
    assert np.isfinite(layout.x).all()


@pytest.mark.parametrize("word", ["HHHH ", "HHHH", "HH אב "])
def test_a_very_long_paragraph(word):
    count = 100_000 // len(word)
    layout = laid(word * count, width=laid(word * 10).width)
    assert len(layout.glyph) == 4 * count
    assert round(layout.height / LINE) == math.ceil(count / 10)


def test_text_may_shrink_to_nothing():
    assert lay_out("H H", default_font(), 0, width=10).height == 0


@pytest.mark.parametrize("value", [-1, math.nan, math.inf])
@pytest.mark.parametrize("name", ["size", "width", "line_spacing"])
def test_impossible_lengths_are_refused(name, value):
    with pytest.raises(ValueError, match=f"finite and not negative.*{value}"):
        lay_out("H", default_font(), **{"size": 10, name: value})


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("אבג", "גבא"),
        ("ab אב גד cd", "abדגבאcd"),
        ("אב 123 גד!", "!דג123בא"),
        ("אב (גד)", "(דג)בא"),
        ("אב cd (ef)", "cd(ef)בא"),
        ("ab אב (גד) cd", "ab(דג)באcd"),
        ("ab \u2067cd!\u2069 ef", "ab!cdef"),
        ("\u202eabc\u202c", "cba"),
        ("x אב\tגד", "xבאדג"),
        ("אב\nab!", "באab!"),
        ("אב\u2028ab!", "בא!ab"),
        ("levels: [Level(7 אב", "levels:[Level(7בא"),
    ],
)
def test_mixed_directions_from_left_to_right(dejavu, glyphs_of, text, seen):
    layout = laid(text, dejavu)
    assert layout.glyph[np.lexsort((layout.x, layout.y))].tolist() == glyphs_of(seen, dejavu)


def test_lines_are_broken_before_they_are_reordered(dejavu):
    width = laid("x אב גד", dejavu).width
    assert placed("x אב גד הם", dejavu, width=width) == placed("x אב גד\nהם", dejavu)


def test_arabic_letters_join(dejavu, glyphs_of):
    beh, lam, alef = "\u0628\u0644\u0627"
    final, medial, initial, lam_alef = glyphs_of("\ufe90\ufe92\ufe91\ufefb", dejavu)
    assert placed(beh * 3, dejavu)[0] == [final, medial, initial]
    assert placed(beh * 3, dejavu, width=1)[0] == [initial, medial, final]
    assert placed(lam + alef, dejavu)[0] == [lam_alef]
    # Hebrew shares the direction and the face, so only the script divides this.
    assert placed("א" + beh * 2, dejavu)[0][:2] == [final, initial]
