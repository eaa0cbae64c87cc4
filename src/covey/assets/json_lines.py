"""Finding the line of a value, or of a mistake, in the text of a JSON file."""

import json
import re
from collections.abc import Iterator, Sequence

__all__ = ["Place", "line_of", "line_of_damage", "place_of_mistake"]

Place = Sequence[str | int]
"""The keys and positions that lead to a value. A member of an object may go by either."""

_SPACE = re.compile(r"[ \t\n\r]*")
_skip = json.JSONDecoder(parse_int=str, strict=False).raw_decode


def line_of_damage(text: str, error: Exception) -> int:
    """Return the line at which msgspec's DecodeError says that the text stops being JSON."""
    if found := re.search(r"\(byte (\d+)\)$", str(error)):
        text = text.encode(errors="replace")[: int(found[1])].decode(errors="ignore")
    return line_at(text, len(text))


def place_of_mistake(error: Exception) -> list[str | int]:
    """Return the place that a ValidationError of msgspec names, as far as it gives the keys."""
    path = str(error).partition(" - at `$")[2].partition("[...]")[0]
    return [key or int(position) for key, position in re.findall(r"\.(\w+)|\[(\d+)\]", path)]


def line_of(text: str, place: Place) -> int:
    """Return the line of the value at `place`, or of the nearest one around it if it is absent."""
    start = at = after_space(text, 0)
    for step in place:
        numbered = enumerate(members(text, at))
        found = next((each for position, each in numbered if step in (position, each[0])), None)
        if found is None:
            break
        _, start, at = found
    return line_at(text, start)


def members(text: str, at: int) -> Iterator[tuple[str | int, int, int]]:
    """Of the list or object here: each key or position, where it starts, and where its value is."""
    if (opening := text[at]) not in "[{":
        return
    at, count = after_space(text, at + 1), 0
    while text[at] not in "]}":
        key: str | int = count
        start = at
        if opening == "{":
            key, at = _skip(text, at)
            at = after_space(text, after_space(text, at) + 1)
        yield key, start, at
        at = after_space(text, _skip(text, at)[1])
        at, count = after_space(text, at + (text[at] == ",")), count + 1


def after_space(text: str, at: int) -> int:
    """The position of the next character that is not white space."""
    space = _SPACE.match(text, at)
    return space.end() if space else at


def line_at(text: str, at: int) -> int:
    """The line of a character, whichever way lines end."""
    return 1 + text.count("\n", 0, at) + text.count("\r", 0, at) - text.count("\r\n", 0, at)
