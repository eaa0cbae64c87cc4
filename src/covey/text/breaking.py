"""Where text may be divided: into clusters (UAX 29), and into lines (UAX 14).

Thai, Lao, Khmer and Burmese need a dictionary, so they break only at spaces, zero-width or not.
"""

import re
from itertools import accumulate

from unicode_segmentation_rs import graphemes, line_break_units

SOFT_HYPHEN = "\xad"
SPACES = " \t\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200a\u200b\u205f\u3000"
"""What takes no room at the end of a line."""

_LEADING_HYPHEN = re.compile(rf"-(?<![^{SPACES}]-)(?=[^\W\d_])")


def cluster_starts(text: str) -> list[int]:
    """Where each thing that a reader takes for one character begins, and then `len(text)`."""
    return list(accumulate(map(len, graphemes(text, is_extended=True)), initial=0))


def break_opportunities(text: str) -> list[int]:
    """Where a new line may begin, and then `len(text)`."""
    # A hyphen that begins a word belongs to it, so it is given as a plus sign, which does.
    units = line_break_units(_LEADING_HYPHEN.sub("+", text))
    return list(accumulate(map(len, units)))
