"""`json.dumps`, and what makes plain data of dataclasses for it."""

import copy
import math
from typing import Any

from covey.jit.compiler.prelude.intrinsics import dataclass_fields

_ESCAPED, _LETTERS = '"\\\b\f\n\r\t', '"\\bfnrt'


def as_dict(obj: Any) -> Any:
    if dataclass_fields(obj) is None:
        raise TypeError("asdict() should be called on dataclass instances")
    return _plain(obj)


def _plain(value: Any) -> Any:
    if dataclass_fields(value) is not None:
        return {name: _plain(item) for name, item in dataclass_fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return type(value)(*[_plain(each) for each in value])
    if isinstance(value, list | tuple):
        return type(value)([_plain(each) for each in value])
    if isinstance(value, dict):
        return type(value)([(_plain(key), _plain(item)) for key, item in value.items()])
    return copy.deepcopy(value)


def dumps(
    obj: Any,
    *,
    ensure_ascii: bool = True,
    indent: Any = None,
    separators: Any = None,
    sort_keys: bool = False,
) -> Any:
    if separators is None:
        separators = (", " if indent is None else ","), ": "
    if indent is None:
        return _written(obj, "", "", separators, sort_keys, ensure_ascii)
    step = indent if isinstance(indent, str) else " " * indent
    return _written(obj, "\n", step, separators, sort_keys, ensure_ascii)


def _written(value: Any, margin: str, step: str, marks: Any, sorts: bool, is_ascii: bool) -> Any:
    inner, pieces = margin + step, []
    if isinstance(value, str):
        return _quoted(value + "", is_ascii)
    if isinstance(value, list | tuple):
        brackets = "[]"
        for item in value:
            pieces.append(_written(item, inner, step, marks, sorts, is_ascii))
    elif isinstance(value, dict):
        brackets = "{}"
        for key in sorted(value) if sorts else list(value):
            name = _quoted(key + "" if isinstance(key, str) else _scalar(key), is_ascii)
            pieces.append(
                name + marks[1] + _written(value[key], inner, step, marks, sorts, is_ascii)
            )
    else:
        return _scalar(value)
    return (
        brackets[0]
        + (inner + (marks[0] + inner).join(pieces) + margin) * bool(pieces)
        + brackets[1]
    )


def _scalar(value: Any) -> str:
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, float):
        number = float(value)
        if math.isfinite(number):
            return repr(number)
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")


def _quoted(text: str, is_ascii: bool) -> str:
    pieces = []
    for character in text:
        code = ord(character)
        if character in _ESCAPED:
            pieces.append("\\" + _LETTERS[_ESCAPED.index(character)])
        elif code >= 32 and (code < 127 or not is_ascii):
            pieces.append(character)
        elif code < 0x10000:
            pieces.append(f"\\u{code:04x}")
        else:
            high, low = divmod(code - 0x10000, 0x400)
            pieces.append(f"\\u{0xD800 + high:04x}\\u{0xDC00 + low:04x}")
    return '"' + "".join(pieces) + '"'
