"""Where text may be divided: into clusters (UAX 29), and into lines (UAX 14).

Each character gets a one-letter class, which stands for one or more of Unicode's:

    a  letter             i  ideograph, kana, Hangul  e  emoji         r  half of a flag
    0  digit              $  before a number          %  after a number
    m  mark               v  virama                   j  zero-width joiner
    _  space              z  zero-width space         g  glue, such as a no-break space
    -  hyphen-minus       b  break after              d  em dash       /  slash
    (  opening            [  wide opening             q  quotation mark
    )  closing            ]  wide closing             ,  separator     !  exclamation
    n  never starts a line

Thai, Lao, Khmer and Burmese need a dictionary, so they break only at spaces, zero-width or not.
"""

import re
import unicodedata
from functools import cache

SOFT_HYPHEN = "\xad"
SPACES = " \t\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a\u200b\u205f\u3000"
"""What takes no room at the end of a line."""

_LISTED = {
    "_": SPACES.replace("\u200b", ""),
    "z": "\u200b",
    "j": "\u200d",
    "m": "\u200c\u0e33\u0eb3\uff9e\uff9f",
    "g": "\xa0\u2007\u2011\u202f\u2060\ufeff",
    "-": "-",
    "b": "|\xad\u058a\u05be\u0964\u0965\u0f0b\u1361\u17d4\u2010\u2012\u2013\u2027",
    "d": "\u2014\u2e3a\u2e3b",
    "/": "/",
    "(": "\xa1\xbf",
    "q": "\"'",
    "]": "\u3001\u3002\ufe50\ufe52\uff0c\uff0e\uff61\uff64",
    ",": ",.:;\u037e\u0589\u060c",
    "!": "!?\u061b\u061f\u06d4\uff01\uff1f",
    "n": "\u2025\u2026\u203c\u2047\u2048\u2049\u3005\u301c\u303b\u309b\u309c\u309d\u309e\u30a0"
    "\u30fb\u30fc\u30fd\u30fe\uff1a\uff1b\uff65\uff70",
    "$": "+\\\xb1\u2116\u2212",
    "%": "%\xa2\xb0\u2030\u2032\u2033\u2103\u2109\uff05\uffe0",
}
_RANGES = (
    (0x1160, 0x11FF, "m"),  # The vowels and final consonants of decomposed Hangul.
    (0xD7B0, 0xD7FF, "m"),
    (0x1F3FB, 0x1F3FF, "m"),  # Skin tones.
    (0xE0020, 0xE007F, "m"),  # The tags of regional flags.
    (0x1F1E6, 0x1F1FF, "r"),
    (0x1F000, 0x1FAFF, "e"),
    (0x2600, 0x27BF, "e"),
    (0x2B00, 0x2BFF, "e"),
    (0xFF66, 0xFF9D, "i"),  # Half-width kana.
)
_CLUSTER = re.compile(r"[_z]|(?:rr|.)(?:v[mj]*+a|je|[mvj])*")


class _Classes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        found = self[code] = _classify(chr(code))
        return found


_classes = _Classes({ord(each): name for name, listed in _LISTED.items() for each in listed})


def _classify(character: str) -> str:
    category = unicodedata.category(character)
    # Python reports unassigned characters as full-width.
    wide = category != "Cn" and unicodedata.east_asian_width(character) in ("W", "F", "H")
    if category[0] == "M":
        return "v" if unicodedata.combining(character) == 9 else "m"
    if category == "Ps":
        return "[" if wide else "("
    if category == "Pe":
        return "]" if wide else ")"
    if category in ("Pi", "Pf"):
        return "q"
    if category == "Sc":
        return "$"
    if wide and " LETTER SMALL " in unicodedata.name(character, ""):
        return "n"
    for first, last, name in _RANGES:
        if first <= ord(character) <= last:
            return name
    if wide or 0x20000 <= ord(character) <= 0x3FFFF:
        return "i"
    return "0" if category == "Nd" else "a"


def cluster_starts(text: str) -> list[int]:
    """Where each thing that a reader takes for one character begins, and then `len(text)`."""
    return [*(each.start() for each in _CLUSTER.finditer(text.translate(_classes))), len(text)]


def break_opportunities(text: str, clusters: list[int]) -> list[int]:
    """Where a new line may begin, and then `len(text)`. `clusters` is from `cluster_starts`."""
    classes = text.translate(_classes)
    found = []
    before, spaced = "a", False
    for start in clusters[:-1]:
        after = classes[start]
        if after == "_":
            spaced = True
            continue
        if start and _may_break(before, after, spaced):
            found.append(start)
        # A hyphen that begins a word is a sign or a dash, and belongs to the word.
        leading = after == "-" and (spaced or not start) and classes.startswith("a", start + 1)
        before, spaced = "g" if leading else after, False
    return [*found, len(text)]


@cache
def _may_break(before: str, after: str, spaced: bool) -> bool:
    """The rules of UAX 14, in its order, for two classes with or without spaces between."""
    before, after = (("a" if each in "mvj" else each) for each in (before, after))
    if after == "z":
        return False
    if before == "z":
        return True
    if after in ")]!/," or before in "([":
        return False
    if (before in ")]" and after == "n") or before == after == "d":
        return False
    if spaced:
        return True
    if before == "g" or (after == "g" and before not in "-b"):
        return False
    if "q" in (before, after) or after in "b-n":
        return False
    if before in "a0":
        return after not in "a0$%("
    if before in "$%":
        return after not in ("a0(ie" if before == "$" else "a0(")
    if before in "),":
        return after not in "a0$%"
    if before in "-/":
        return after != "0"
    return not (before in "ie]" and after == "%")
