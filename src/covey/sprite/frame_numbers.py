"""Finding the frames of Aseprite's tags in an export that lacks some frames.

A tag's range counts the frames of the sprite, also those that Ignore Empty or Split Tags has left
out of the export. Only the names of the exported frames tell which ones they were.
"""

import bisect
import itertools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

NUMBERED_NAME = re.compile(r"(|.*\D)(\d{1,9})(\D*)")
"""What comes before a name's last number, that number, and the rest."""
NOT_EXPORTED = range(-1, -1)
"""The positions of a tag that was not chosen for the export. It is compared by identity."""

# Aseprite's default is "{title} ({layer}) #{tag} {frame}.{extension}", less what does not apply.
_DEFAULT_ENDING = re.compile(r"( \d{1,9})?\.\w+$")


class Span(NamedTuple):
    """A tag's name, and its first and last frame in the sprite."""

    name: str
    first: int
    last: int


class _Run(NamedTuple):
    """Frames in a row whose names differ only in their number."""

    stem: str
    positions: range


def positions_of(
    spans: Sequence[Span], names: Sequence[str], app: str, version: str
) -> Sequence[range | None]:
    """For each tag, where its frames are in the export; or None, if that cannot be told."""
    count = len(names)
    in_place = {each: range(each.first, each.last + 1) for each in spans if each.last < count}
    fits = max((each.last for each in spans), default=0) == count - 1
    # Some releases of 1.2 renumber the tags.
    if not (spans and names) or (fits and version.startswith("1.2.")):
        return [in_place.get(each) for each in spans]
    runs = _runs(names)
    named = _runs_named_after(spans, runs)
    is_split_by_layer = runs[0].stem.endswith(")") and _rising_numbers(names) is None
    own = names[: len(runs[0].positions)] if is_split_by_layer else names
    numbers = _frame_numbers(own, spans, "aseprite" in app.lower())
    if named and all(" #" in each for each in names) and (len(runs) == 1 or numbers is None):
        fallback = in_place if fits else {}
        return [named.get(each) or fallback.get(each, NOT_EXPORTED) for each in spans]
    if numbers is not None:
        return [
            range(bisect.bisect_left(numbers, each.first), bisect.bisect_right(numbers, each.last))
            for each in spans
        ]
    # A name has only the innermost tag, so a run may be a mere part of an outer one.
    for each in _overlapping(spans) if len(runs) > 1 else spans:
        named.pop(each, None)
    return [named.get(each) or in_place.get(each) for each in spans]


def _rising_numbers(names: Sequence[str]) -> list[int] | None:
    """The last number of each name, if all have one and each is above the one before."""
    numbers = [int(found[2]) for each in names if (found := NUMBERED_NAME.fullmatch(each))]
    is_rising = all(one < other for one, other in itertools.pairwise(numbers))
    return numbers if is_rising and len(numbers) == len(names) else None


def _frame_numbers(
    names: Sequence[str], spans: Sequence[Span], is_aseprite: bool
) -> list[int] | None:
    """The frames' numbers from 0, as tags count. None if their order is the better guide."""
    if (numbers := _rising_numbers(names)) is None:
        return None
    start, end = min(each.first for each in spans), max(each.last for each in spans)
    lowest, highest, count = numbers[0], numbers[-1], len(numbers)
    has_gaps = highest - lowest >= count
    if all((ending := _DEFAULT_ENDING.search(each)) and ending[1] for each in names):
        # Tags that cover just these frames show that they count from 1, or that it is the title.
        is_whole = (start, end) == (0, count - 1) and not has_gaps and (lowest == 1 or count == 1)
        return None if is_whole else numbers
    if end < count and lowest > end + 1:  # No tag would have a frame.
        return None
    if not has_gaps and (end == count - 1 or not (is_aseprite or end == highest)):
        return None
    first = int(lowest > 0 and end < highest)  # `{frame1}` and `{frame001}` count from 1.
    return [number - first for number in numbers]


def _stem_of(name: str) -> str:
    found = NUMBERED_NAME.fullmatch(name)
    if " #" in name or not found:
        return _DEFAULT_ENDING.sub("", name)
    return re.sub(r"[ _:/.-]$", "", found[1])


def _runs(names: Sequence[str]) -> list[_Run]:
    runs, start = [], 0
    for stem, alike in itertools.groupby(map(_stem_of, names)):
        runs.append(_Run(stem, range(start, start := start + len(list(alike)))))
    return runs


def _runs_named_after(spans: Sequence[Span], runs: Iterable[_Run]) -> dict[Span, range]:
    """As `hero #run 2.aseprite` and `run_2` are after the tag `run`."""
    waiting: dict[str, list[Span]] = {}
    for span in reversed(spans):
        waiting.setdefault(span.name, []).append(span)
    lengths = sorted({len(name) for name in waiting if name}, reverse=True)
    named = {}
    for stem, positions in runs:
        endings = (stem[-n:] for n in lengths if not stem[-n - 1 : -n].isalnum())
        tags = next((waiting[each] for each in endings if each in waiting), [])
        if tags and len(positions) <= tags[-1].last - tags[-1].first + 1:
            named[tags.pop()] = positions
    return named


def _overlapping(spans: Sequence[Span]) -> list[Span]:
    """Those in which another begins."""
    ordered = sorted(spans, key=lambda each: (each.first, -each.last))
    return [one for one, other in itertools.pairwise(ordered) if other.first <= one.last]
