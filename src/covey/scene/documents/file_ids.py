"""The ids that entities have in a scene's file: text, or whole numbers. 5 and "5" are the same."""

import itertools
from collections import Counter
from typing import Any

FileId = str | int
OUTSIDE = 0
"""What a file has for an entity that is not in it."""


def key_of(plain: Any) -> str | None:
    """One spelling for an id or a path of ids. None is for what can be neither."""
    if type(plain) is str:
        return plain
    is_whole = type(plain) is int or (type(plain) is float and plain.is_integer())
    return str(int(plain)) if is_whole and 0 <= plain < 1 << 63 else None


def is_id(key: str | None) -> bool:
    return bool(key) and key != "0" and "/" not in str(key)


def completed(given: list[FileId | None], names: list[Any]) -> list[FileId]:
    """Those without an id get their Name, if nobody shares it, and else an unused number."""
    if None not in given:
        return [each for each in given if each is not None]
    taken = {str(each) for each in given if each is not None}
    counts = Counter(name for name in names if type(name) is str)
    fit = {n for n, count in counts.items() if count == 1 and is_id(n) and n not in taken}
    fit -= {name for name in fit if name.isdigit()}
    # Above all others, so that no file's override of a deleted entity meets a new one.
    highest = max((int(k) for k in taken if k.isascii() and k.isdigit() and len(k) < 16), default=0)
    numbers = (n for n in itertools.count(highest + 1) if str(n) not in taken)
    return [
        own if own is not None else name if type(name) is str and name in fit else next(numbers)
        for own, name in zip(given, names, strict=True)
    ]
