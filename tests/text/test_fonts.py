import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from covey.text.font import Font, FontLoader, default_font
from covey.text.glyphs import rasterise
from covey.text.layout import lay_out


def woff(tables):
    directory, body = b"", b""
    for tag, table in sorted(tables.items()):
        stored = min(table, zlib.compress(table, 1), key=len)
        start = 44 + 20 * len(tables) + len(body)
        directory += struct.pack(">4sIIII", tag, start, len(stored), len(table), 0)
        body += stored + bytes(-len(stored) % 4)
    length = 44 + len(directory) + len(body)
    return struct.pack(">4sIIH30x", b"wOFF", 0x10000, length, len(tables)) + directory + body


def names(text, font):
    layout = lay_out(text, font, 10)
    return [layout.faces[index].name for index in layout.face]


def test_every_file_of_the_family_loads_on_another_thread_and_draws(family):
    def load(path):
        return FontLoader().load(path.read_bytes(), None)

    with ThreadPoolExecutor(4) as pool:
        fonts = list(pool.map(load, family.glob("*.?tf")))
    assert len(fonts) == 24
    for font in fonts:
        layout = lay_out("H", font, 20)
        assert layout.face.tolist() == [0]
        assert rasterise(layout.faces[0], layout.glyph[0], 20).top in (13, 14)


def test_a_woff_draws_as_the_font_inside_it(tables):
    packed, plain = (lay_out("AVfi", font, 20) for font in (Font(woff(tables)), default_font()))
    assert (packed.x.tolist(), packed.face.tolist()) == (plain.x.tolist(), plain.face.tolist())
    first, second = (rasterise(each.faces[0], each.glyph[0], 20) for each in (packed, plain))
    assert (first.pixels == second.pixels).all()


def test_an_index_picks_from_a_collection(tables, font_file):
    first = font_file(tables, at=20)
    tables[b"head"] = tables[b"head"][:18] + struct.pack(">H", 2000) + tables[b"head"][20:]
    second = font_file(tables, at=20 + len(first))
    data = struct.pack(">4s4I", b"ttcf", 0x10000, 2, 20, 20 + len(first)) + first + second
    assert lay_out("H", Font(data), 10).width == pytest.approx(6.52)
    assert lay_out("H", Font(data, index=1), 10).width == pytest.approx(3.26)
    with pytest.raises(ValueError, match="no font at index 2: the file holds 2"):
        Font(data, index=2)


@pytest.mark.parametrize("length", [4, 11, 50, 1000, 100_000, -100])
def test_a_truncated_file_says_so(regular, tables, length):
    for data in (regular, woff(tables)):
        with pytest.raises(ValueError, match="truncated"):
            Font(data[:length])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(99), "not a TTF.*PNG"),
        (b"wOF2" + bytes(99), "WOFF2.*Convert"),
        (b"OTTO" + bytes(99), "no 'cmap' table"),
    ],
)
def test_what_is_not_a_usable_font_is_refused_with_the_cause(data, cause):
    with pytest.raises(ValueError, match=cause):
        Font(data)


def test_damaged_tables_are_refused(tables, font_file):
    with pytest.raises(ValueError, match="does not unpack"):
        Font(woff(tables)[:-5000] + bytes(5000))
    with pytest.raises(ValueError, match="no Unicode character"):
        Font(font_file(tables | {b"cmap": bytes(40)}))
    del tables[b"glyf"]
    with pytest.raises(ValueError, match="neither outlines nor colour bitmaps"):
        Font(font_file(tables))


def test_a_woff_that_claims_to_be_huge_is_not_unpacked(tables):
    data = woff(tables)
    with pytest.raises(ValueError, match="256 MiB"):
        Font(data[:56] + struct.pack(">I", 1 << 31) + data[60:])


def test_a_path_is_not_taken_for_a_font():
    with pytest.raises(TypeError, match=r"server\.load"):
        Font("title.ttf")
    with pytest.raises(TypeError, match="must be a Font"):
        default_font().with_fallbacks("title.ttf")


def test_fallbacks_come_in_order_and_the_default_font_last(family, dejavu):
    italic = Font((family / "SourceSansPro-It.ttf").read_bytes())
    assert names("aЖא", italic.with_fallbacks(dejavu))[1:] == ["DejaVu Sans"] * 2
    assert names("aЖ", italic) == ["Source Sans Pro Italic", "Source Sans Pro"]


def test_a_character_that_no_font_has_is_a_box():
    layout = lay_out("\U00013000", default_font(), 20)
    assert layout.glyph.tolist() == [0]
    assert rasterise(layout.faces[layout.face[0]], 0, 20).pixels[..., 3].any()


def test_a_letter_and_its_mark_come_from_one_font(dejavu):
    found = names("bx\u20d7", default_font().with_fallbacks(dejavu))
    assert found == ["Source Sans Pro", "DejaVu Sans", "DejaVu Sans"]


def test_libraries_are_imported_only_when_text_needs_them():
    script = """
import sys
from covey.text import font, glyphs, layout
def show(): print(*sorted({"uharfbuzz", "bidi", "PIL"} & set(sys.modules)))
show()
laid = layout.lay_out("Été, Жук", font.default_font(), 9, width=20)
glyphs.rasterise(laid.faces[0], laid.glyph[0], 9)
show()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout.splitlines() == [b"", b"uharfbuzz"]
