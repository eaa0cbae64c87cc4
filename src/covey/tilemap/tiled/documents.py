"""Parsing the files of one map, and finding the line of an element of a JSON file."""

from typing import Any

import msgspec

from covey.assets.json_lines import Place, line_of, line_of_damage
from covey.assets.text_files import declared_encoding, decode_text, searchable_text
from covey.tilemap.tiled.schema import Plain
from covey.tilemap.tiled.xml_form import read_xml


class Documents:
    """The map's own file, and its tile sets and templates."""

    def __init__(self) -> None:
        self._json: list[tuple[str, Plain]] = []

    def parse(self, data: bytes, expected: str) -> Plain:
        """XML or JSON, whatever the file's name says. `expected` is map, tileset or template."""
        first = searchable_text(data).lstrip()[:1]
        if first == "<":
            plain = read_xml(decode_text(data, declared_encoding(data)).strip())
        elif first == "{":
            text = decode_text(data).rstrip()
            try:
                plain = msgspec.json.decode(text)
            except (msgspec.DecodeError, UnicodeError) as error:
                raise ValueError(
                    f"Its JSON is damaged in line {line_of_damage(text, error)} ({error}). "
                    "Mend it there, or save it with Tiled."
                ) from None
            self._json.append((text, plain))
        else:
            raise ValueError(f"It is {'no XML or JSON' if first else 'empty'}. Save it with Tiled.")
        if (found := plain.get("type", expected)) != expected:
            raise ValueError(f"It holds a {found}, and not a {expected}. Name a {expected}'s file.")
        return plain

    def line_of(self, element: Any, inside: Place = ()) -> int | None:
        """The line of an element, or of a place inside it. None if it is from no JSON file."""
        for text, root in reversed(self._json):
            if (place := _place_of(element, root)) is not None:
                return line_of(text, [*place, *inside])
        return None


def _place_of(element: Any, root: Any) -> Place | None:
    """Elements have been copied on their way, so this finds the first that is equal."""
    if root == element:
        return ()
    for key, child in root.items() if isinstance(root, dict) else enumerate(root):
        is_searched = isinstance(child, dict | list) and key != "data"
        if is_searched and (place := _place_of(element, child)) is not None:
            return key, *place
    return None
