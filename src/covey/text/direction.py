"""The bidirectional algorithm (UAX 9). Text at an odd level runs from right to left."""

import re
from itertools import accumulate

from covey.text.breaking import SPACES

# The blocks of right-to-left scripts, and the controls that can raise a level. Compiling it is
# left to the first text that is not plain.
_MAY_REVERSE = (
    "[\u0590-\u08ff\u200f\u202a-\u202e\u2066-\u2069\ufb1d-\ufdff\ufe70-\ufefe"
    "\U00010800-\U00010fff\U0001e800-\U0001efff]"
)


def embedding_levels(paragraph: str) -> list[int]:
    """Each character's level. The first letter sets the direction of the paragraph."""
    if not re.search(_MAY_REVERSE, paragraph):
        return [0] * len(paragraph)
    from bidi import get_display

    # Only its report has the levels: one for each byte of UTF-8, then the paragraph's own.
    # The package's Python version of the algorithm knows neither brackets nor isolates.
    report = str(get_display(paragraph, debug=True))
    *by_byte, base = re.findall(r"Level\(\s*(\d+)", report[report.rindex("levels: [") :])
    ends = accumulate(len(character.encode()) for character in paragraph)
    levels = [int(by_byte[end - 1]) for end in ends]
    if "\t" in paragraph:
        # Rule L1: tabs, and the spaces before them, keep the paragraph's order.
        resetting = False
        for index in reversed(range(len(paragraph))):
            resetting = paragraph[index] == "\t" or (resetting and paragraph[index] in SPACES)
            if resetting:
                levels[index] = int(base)
    return levels


def visual_order(levels: list[int]) -> list[int]:
    """The indices of a line's runs from left to right, given their levels (rule L2)."""
    order = list(range(len(levels)))
    for level in range(max(levels, default=0), 0, -1):
        start = 0
        for end, found in enumerate([*levels, 0]):
            if found < level:
                order[start:end] = order[start:end][::-1]
                start = end + 1
    return order
