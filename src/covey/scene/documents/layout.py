"""The text of a scene. A component is one line if that is short enough, and else a field is."""

import functools
import json
from collections.abc import Iterable
from typing import Any

import msgspec

WIDTH = 120

_encode = msgspec.json.Encoder().encode
_format = msgspec.json.format


def scene_text(head: dict[str, Any], entries: Iterable[dict[str, Any]]) -> bytes:
    lines = [b"  %s: %s" % (_line(key), _line(value)) for key, value in head.items()]
    blocks = b",\n    ".join([_spread(entry, b"    ", 1) for entry in entries])
    lines.append(b'  "entities": [\n    %s\n  ]' % blocks if blocks else b'  "entities": []')
    return b"{\n%s\n}\n" % b",\n".join(lines)


def _spread(members: dict[str, Any], indent: bytes, level: int = 0) -> bytes:
    """A member a line. Level 1 is an entity, and 2 is its overrides."""
    inner, lines = indent + b"  ", []
    for key, value in members.items():
        start = _start_of(key, inner)
        if level and value and (level == 2 or (level == 1 and key == "overrides")):
            line = start + _spread(value, inner, level + 1)
        elif len(line := start + _line(value)) >= WIDTH:
            line = start + _fitted(value, inner, 0)
        lines.append(line)
    return b"{\n%s\n%s}" % (b",\n".join(lines), indent)


@functools.lru_cache(maxsize=1024)
def _start_of(key: str, indent: bytes) -> bytes:
    return b"%s%s: " % (indent, _line(key))


def _fitted(value: Any, indent: bytes, room: int) -> bytes:
    if len(line := _line(value)) <= room or not value or not isinstance(value, dict | list):
        return line
    if isinstance(value, dict):
        return _spread(value, indent)
    inner = indent + b"  "
    if any(isinstance(each, dict | list | str) for each in value):
        rows = [_fitted(each, inner, WIDTH - len(inner) - 1) for each in value]
    else:  # With a fixed number a line, changing one number changes one line.
        rows = [_line(value[at : at + 16])[1:-1] for at in range(0, len(value), 16)]
    return b"[\n%s%s\n%s]" % (inner, (b",\n" + inner).join(rows), indent)


def _line(value: Any) -> bytes:
    try:
        return _format(_encode(value), indent=0)
    except UnicodeEncodeError:  # half of a surrogate pair
        return json.dumps(value).encode()
