"""Custom properties, as Python's values."""

import re
from collections.abc import Callable
from typing import Any

import msgspec

from covey.math import Color

_SIMPLE = {"string": str, "int": int, "object": int, "float": float, "bool": bool}


class _Property(msgspec.Struct):
    name: str = ""
    type: str = "string"
    value: Any = None


def color_of(text: str) -> Color:
    """Tiled puts alpha first."""
    if not (found := re.fullmatch(r"#?([\da-f]{2})?([\da-f]{6})", text, re.IGNORECASE)):
        raise ValueError(f"{text!r} is no colour. Write #RRGGBB or #AARRGGBB.")
    return Color.from_hex(f"#{found[2]}{found[1] or ''}")


def read_properties(
    given: Any, asset_path: Callable[[str], str], note: Callable[[str], None]
) -> dict[str, Any]:
    def listed(plain: Any) -> list[_Property]:
        try:
            return msgspec.convert(plain or [], list[_Property])
        except msgspec.ValidationError as error:
            raise ValueError(f"Its properties are damaged: {error}.") from None

    def by_name(plain: Any) -> dict[str, Any]:
        if isinstance(plain, dict):  # JSON has no types for the members of a class.
            return plain
        return {each.name: value_of(each) for each in listed(plain)}

    def value_of(each: _Property) -> Any:
        try:
            if each.type in _SIMPLE:
                return msgspec.convert(each.value, _SIMPLE[each.type], strict=False)
            if each.type == "color":
                return color_of(str(each.value)) if each.value else None
        except (msgspec.ValidationError, ValueError):
            raise ValueError(
                f"The property {each.name!r} has the type {each.type}, but is {each.value!r}."
            ) from None
        if each.type == "file":
            return asset_path(str(each.value)) if each.value else ""
        if each.type == "class":
            return by_name(each.value)
        if each.type == "list":
            return [value_of(item) for item in listed(each.value)]
        note(
            f"Properties of the type {each.type!r} are not supported, and stay as they are written"
        )
        return each.value

    return by_name(given)
