"""Dividing a paragraph into runs, each of one face, script and direction."""

import unicodedata
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from covey.text.direction import embedding_levels
from covey.text.face import Face
from covey.text.font import default_font

LATIN = "Latn"


class TextRun(NamedTuple):
    start: int
    end: int
    face: Face
    script: str
    level: int


def split_runs(text: str, clusters: list[int], faces: tuple[Face, ...]) -> list[TextRun]:
    """The runs in reading order. None divides a cluster, and each tab is a run of its own."""
    levels = embedding_levels(text)
    # Digits, spaces and punctuation take the script before them, or else the first.
    script = next(filter(None, map(_script_of, text)), LATIN)
    face = faces[0]
    starts: list[int] = []
    styles: list[tuple[Face, str, int]] = []
    for start, end in pairwise(clusters):
        script = _script_of(text[start]) or script
        face = face_for(text[start:end], faces) or face
        style = face, script, levels[start]
        if not start or style != styles[-1] or text[start] == "\t" or text[start - 1] == "\t":
            starts.append(start)
            styles.append(style)
    spans = pairwise([*starts, len(text)])
    return [TextRun(start, end, *style) for (start, end), style in zip(spans, styles, strict=True)]


@lru_cache(maxsize=8192)
def face_for(cluster: str, faces: tuple[Face, ...]) -> Face | None:
    """The face that best draws a cluster, or None for one that is invisible in any."""
    visible = "".join(each for each in cluster if not _is_invisible(each))
    if not visible:
        return None
    if "\ufe0e" in cluster:
        faces = tuple(sorted(faces, key=lambda face: face.is_coloured))
    elif "\ufe0f" in cluster or _is_emoji(visible[0]):
        faces = tuple(sorted(faces, key=lambda face: not face.is_coloured))
    # HarfBuzz composes and decomposes to suit the face, and makes any space from the plain one.
    spellings = [visible, *(unicodedata.normalize(form, visible) for form in ("NFC", "NFD"))]
    if unicodedata.category(visible[0]) == "Zs":
        spellings.append(" " + visible[1:])
    for wanted in (spellings, [spelling[0] for spelling in spellings]):
        for face in faces:
            if any(all(map(face.has, spelling)) for spelling in wanted):
                return face
    # Many fonts leave their missing-glyph box blank. This one does not.
    return default_font()._faces[0]


def _is_invisible(character: str) -> bool:
    if unicodedata.category(character) == "Cf":
        # The exceptions are signs that span the Arabic digits after them.
        return unicodedata.bidirectional(character) != "AN"
    return "\ufe00" <= character <= "\ufe0f" or "\U000e0100" <= character <= "\U000e01ef"


def _is_emoji(character: str) -> bool:
    """Whether it is a picture by default, which is what makes a symbol wide."""
    return "\U0001f1e6" <= character <= "\U0001faff" or (
        "\u231a" <= character <= "\u2b55" and unicodedata.east_asian_width(character) == "W"
    )


@cache
def _script_of(character: str) -> str | None:
    """Its ISO 15924 tag, or None if scripts share it. Python's own tables lack scripts."""
    import uharfbuzz

    buffer = uharfbuzz.Buffer()
    buffer.add_str(character)
    buffer.guess_segment_properties()
    script: str | None = buffer.script
    return script
