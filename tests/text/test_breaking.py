import unicodedata
from itertools import pairwise

import pytest

from covey.text.breaking import break_opportunities, cluster_starts


def marked(text, ends):
    return "÷".join(text[start:end] for start, end in pairwise(sorted({0, *ends})))


@pytest.mark.parametrize(
    "expected",
    [
        "one ÷two  ÷three\t÷four",
        "well-÷known ÷-5 ÷-flag ÷10-20 ÷a ÷- ÷b",
        "soft\xad÷ly\u200b÷zero",
        "10\xa0km ÷non\u2011stop ÷a\u2060b",
        "(see ÷this), ÷it's ÷“so”.",
        "Quoi ? ÷( oui ) !",
        "$3.50 ÷1,000% ÷1/2 ÷and/÷or ÷file.txt",
        "yes÷——÷no… ÷wait",
        "汉÷字\uff0c÷换÷行。÷abc÷字",
        "彼÷は÷「ちょっ÷と」÷コー÷ヒー\uff01",
        "안÷녕 ÷세÷계.",
        unicodedata.normalize("NFD", "안÷녕 ÷é ÷ö"),
        "👍🏽÷👨\u200d👩\u200d👧÷🇯🇵÷🇫🇷",
    ],
)
def test_lines_may_break_only_at_the_marks(expected):
    text = expected.replace("÷", "")
    assert marked(text, break_opportunities(text)) == expected


@pytest.mark.parametrize(
    "expected",
    ["e\u0323\u0302÷x", "\u0301÷a", "क्ष÷त्रि÷य", "น้ำ÷ใ", "🇯🇵÷🇫🇷÷🇺", "1\ufe0f\u20e3÷🏳\ufe0f\u200d🌈"],
)
def test_clusters_are_what_a_reader_takes_for_characters(expected):
    text = expected.replace("÷", "")
    assert marked(text, cluster_starts(text)) == expected
