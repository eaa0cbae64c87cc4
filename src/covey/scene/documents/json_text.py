"""From a file's text to plain data."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from covey.assets.json_lines import after_space, line_at, members
from covey.scene.documents.limits import DEEPEST_JSON

_ALL_BUT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}\n'))
_STEPS = np.zeros(256, np.int8)
_STEPS[list(b"[{")], _STEPS[list(b"]}")] = 1, -1


class BadText(Exception):
    """Its message starts with the line."""


class _Repeated(Exception):
    pass


def parse(text: str) -> Any:
    if not text.strip():
        raise BadText('It is empty. An empty scene is {"covey_scene": 1, "entities": []}.')
    check_depth(text)
    try:
        try:
            return json.loads(text, object_pairs_hook=_without_repeats)
        except _Repeated:
            json.loads(text)  # Only sound text can be searched.
            key, at = next(_repeats(text, after_space(text, 0)))
            raise BadText(
                f"Line {line_at(text, at)}: {key!r} is given twice in one object. Remove one."
            ) from None
    except json.JSONDecodeError as error:
        raise BadText(f"Line {error.lineno}, column {error.colno}: {_cause(error)}") from None
    except ValueError:
        digits = re.search(r"\d{600}", text)
        line = line_at(text, digits.start() if digits else 0)
        raise BadText(f"Line {line}: a number has too many digits.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(unique := dict(pairs)) < len(pairs):
        raise _Repeated
    return unique


def check_depth(text: str) -> None:
    """Before parsing, since the parser recurses."""
    data = text.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(data.translate(None, _ALL_BUT_STRUCTURE), np.uint8)
    is_in_text = np.logical_xor.accumulate(marks == ord('"'))
    # The sum passes the limit long before it could wrap.
    is_too_deep = np.cumsum(_STEPS[marks] * ~is_in_text, dtype=np.int16) > DEEPEST_JSON
    if is_too_deep.any():
        line = 1 + np.count_nonzero(marks[: is_too_deep.argmax()] == ord("\n"))
        raise BadText(f"Line {line}: brackets are nested more than {DEEPEST_JSON} deep.")


def _cause(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 200]
    if rest.startswith(("//", "/*", "#")):
        return "JSON has no comments, and saving the scene would lose them. Remove this one."
    if "trailing comma" in error.msg or (before.endswith(",") and rest.startswith(("]", "}"))):
        return "JSON allows no comma before a closing bracket. Remove the comma."
    if not rest.strip() or error.msg.startswith("Unterminated"):
        return "the file ends too early. Is a bracket or a quote missing, or was it cut short?"
    if rest.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return "it has a merge conflict. Resolve that."
    if rest[0] in "'\u2018\u2019\u201c\u201d":
        return f'JSON takes straight double quotes ("), not {rest[0]}.'
    if "delimiter" in error.msg and "','" in error.msg:
        return "a comma or a closing bracket is missing before this."
    if "escape" in error.msg:
        return r"a backslash in text is written \\. In a path, / does as well."
    return f"this is not JSON. {error.msg.removesuffix(' at')}, at {rest.splitlines()[0][:30]!r}."


def _repeats(text: str, at: int) -> Iterator[tuple[str | int, int]]:
    seen = set()
    for key, start, value in members(text, at):
        if key in seen:
            yield key, start
        seen.add(key)
        yield from _repeats(text, value)
