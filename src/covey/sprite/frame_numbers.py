"""Finding the frames of Aseprite's tags in an export that lacks some frames.

A tag's range counts all frames of the sprite, whatever was exported. Only the names of the frames
tell which were. In a name, `{frame}` counts from the start of the exported tag or frame range, and
counts the frames that Ignore Empty has left out.
"""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

NUMBERED_NAME = re.compile(r"(|.*\D)(\d{1,9})(\D*)")
"""What comes before a name's last number, that number, and the rest."""

# The default name is "{title} ({layer}) #{tag} {frame}.{extension}", less what does not apply.
_EXTENSION = re.compile(r"\.ase(prite)?$")
_LAYER = re.compile(r" \(([^()]*)\)(?= #|( \d+)?\.ase(prite)?$)")
_WORD_START = re.compile(r"^|(?<=[\W_])")
_LONGEST_TAG = 256
# These releases count only the exported frames in their tags.
_RENUMBERS_TAGS = re.compile(r"1\.2\.(1[4-9]|2\d|3[0-4])\b|1\.3-beta(\d|1[0-4])\b")
_MOST_BLANKS = 65_535  # A sprite has no more frames.
_WHOLE = "without Ignore Empty (--ignore-empty)"


class Span(NamedTuple):
    """A tag's name, and its first and last frame in the sprite."""

    name: str
    first: int
    last: int


def positions_of(
    spans: Sequence[Span], names: Sequence[str], app: str, version: str
) -> list[list[int | None]]:
    """For each tag, where its frames are in the export, with None for each empty one.

    The list is empty for a tag that was not exported. An ambiguous export is a ValueError.
    """
    is_aseprite = "aseprite" in app.lower() or all(map(_EXTENSION.search, names))
    keeps_numbers = is_aseprite and not _RENUMBERS_TAGS.match(version)
    if not spans or (not keeps_numbers and all(each.last < len(names) for each in spans)):
        return [list(range(each.first, each.last + 1)) for each in spans]
    tags = {each.name: each for each in spans}
    layers = [_layer_of(name, tags) for name in names]
    numbers, exported = _numbers_by_tag(names, layers, tags) or (
        _numbers_by_frame(names, layers, spans),
        {range(each.first, each.last + 1) for each in spans},
    )
    positions: dict[int, int] = {}
    for position, (number, layer) in enumerate(zip(numbers, layers, strict=True)):
        if layer == layers[0]:
            positions.setdefault(number, position)
    found, blanks = list[list[int | None]](), 0
    for name, first, last in spans:
        own = range(first, last + 1)
        is_exported = own in exported or all(
            any(end in each for each in exported) for end in (first, last)
        )
        wanted = own[: len(names) + _MOST_BLANKS + 1] if is_exported else ()
        found.append([positions.get(number) for number in wanted])
        if (blanks := blanks + found[-1].count(None)) > _MOST_BLANKS:
            raise ValueError(
                f"The tags up to {name!r} have more than the limit of {_MOST_BLANKS:,} frames that "
                f"the sheet lacks. Export it {_WHOLE}."
            )
    return found


def _layer_of(name: str, tags: Mapping[str, Span]) -> str:
    found = _LAYER.search(name)
    return found[1] if found and found[1] not in tags else ""


def _numbers_by_tag(
    names: Sequence[str], layers: Sequence[str], tags: Mapping[str, Span]
) -> tuple[list[int], set[range]] | None:
    """The frames' numbers and the exported ranges, if each name counts from its tag's start."""
    places = [place for name in names if (place := _place_in_tag(name, tags))]
    if len(places) < len(names) or len(set(zip(places, layers, strict=True))) < len(names):
        return None
    # Without the mark of Split Tags, only a count that starts again at 0 is surely a tag's own.
    counts = [count for _, count in places]
    if not all(" #" in name for name in names) and (0 not in counts or _rises(counts, layers)):
        return None
    exported = {range(tag.first, tag.last + 1) for tag, _ in places}
    return ([tag.first + count for tag, count in places], exported) if places else None


def _place_in_tag(name: str, tags: Mapping[str, Span]) -> tuple[Span, int] | None:
    """As `hero #run 2.aseprite` and `run_2` are frame 2 of the tag `run`."""
    if (tag := _tag_at_end(_EXTENSION.sub("", name), tags)) and tag.first == tag.last:
        return tag, 0  # A tag of one frame gets no number.
    found = NUMBERED_NAME.fullmatch(name)
    if found and (tag := _tag_at_end(re.sub(r"[\W_]$", "", found[1]), tags)):
        return (tag, int(found[2])) if tag.first + int(found[2]) <= tag.last else None
    return None


def _tag_at_end(text: str, tags: Mapping[str, Span]) -> Span | None:
    starts = _WORD_START.finditer(text, max(0, len(text) - _LONGEST_TAG))
    endings = (text[each.end() :] for each in starts)
    return next((tags[each] for each in endings if each and each in tags), None)


def _rises(numbers: Sequence[int], layers: Sequence[str]) -> bool:
    pairs = itertools.pairwise(zip(layers, numbers, strict=True))
    return all(one[0] != other[0] or one[1] < other[1] for one, other in pairs)


def _numbers_by_frame(
    names: Sequence[str], layers: Sequence[str], spans: Sequence[Span]
) -> Sequence[int]:
    """The frames' numbers, from the last number in each name or else from their order."""
    tag = max(spans, key=lambda each: each.last)
    numbers = [int(found[2]) for name in names if (found := NUMBERED_NAME.fullmatch(name))]
    if not (names and len(numbers) == len(names) and _rises(numbers, layers)):
        if tag.last < len(names):
            return range(len(names))
        raise ValueError(
            f"Tag {tag.name!r}: to must be below {len(names)}, the number of frames, but it is "
            f"{tag.last}. The frames' names do not tell which are left out. Export the sheet with "
            f"the default Item Filename, or {_WHOLE}."
        )
    known = sorted(set(numbers))
    lowest, highest = known[0], known[-1]
    is_default = len(known) > 1 and all(map(_EXTENSION.search, names))
    if tag.last < len(known):
        if lowest <= 1 and known[tag.last] - lowest == tag.last:  # No tagged frame is missing.
            return [number - lowest for number in numbers]
        if lowest > 1 and not is_default:  # The number is something else, such as a duration.
            return range(len(names))
    if lowest > 0 and not (is_default and tag.last == highest):
        raise ValueError(
            "Its tags count frames that it lacks, and its frames' names may count from 0 or from "
            f"1, since the lowest has {lowest}. Export the sheet {_WHOLE}, or with Split Tags "
            "(--split-tags) and the default Item Filename."
        )
    # A gap shows that Ignore Empty was on, which accounts for a short last tag too.
    has_gap = highest >= len(known)
    if tag.last > highest and not (has_gap and all(each.first <= highest for each in spans)):
        raise ValueError(
            f"Tag {tag.name!r}: to must be below {highest + 1}, where the frames end, but it is "
            f"{tag.last}. The file does not tell whether the last frames were empty or only a "
            f"range was exported. Export all frames (no --frame-range) {_WHOLE}, or use Split "
            "Tags (--split-tags) and the default Item Filename."
        )
    return numbers
