import importlib.util
import os
import struct
from pathlib import Path

import pytest

from covey.text.font import Font, default_font


@pytest.fixture(scope="session")
def family():
    """The folder of the default font's files."""
    return Path(importlib.util.find_spec("font_source_sans_pro").origin).parent / "files"


@pytest.fixture(scope="session")
def regular(family):
    return (family / "SourceSansPro-Regular.ttf").read_bytes()


@pytest.fixture(scope="session")
def dejavu():
    """A font with Hebrew and Arabic."""
    path = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
    if not path.exists():
        reason = f"{path} not found. On Debian or Ubuntu: apt install fonts-dejavu-core"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return Font(path.read_bytes())


@pytest.fixture
def glyphs_of():
    """The glyph of each character before any shaping."""

    def look_up(text, font=None):
        face = (font or default_font())._faces[0]
        return [face.harfbuzz.get_nominal_glyph(ord(character)) for character in text]

    return look_up


@pytest.fixture
def tables(regular):
    """The default font's tables by tag, for a test to change."""
    entries = regular[12 : 12 + 16 * int.from_bytes(regular[4:6])]
    return {
        tag: regular[start : start + length]
        for tag, _, start, length in struct.iter_unpack(">4sIII", entries)
    }


@pytest.fixture
def font_file():
    """Makes a TrueType font of tables, to lie at the offset `at` of its file."""

    def build(tables, at=0):
        directory, body = struct.pack(">IH6x", 0x10000, len(tables)), b""
        for tag, table in sorted(tables.items()):
            start = at + 12 + 16 * len(tables) + len(body)
            directory += struct.pack(">4sIII", tag, 0, start, len(table))
            body += table + bytes(-len(table) % 4)
        return directory + body

    return build
