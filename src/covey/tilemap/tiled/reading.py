"""One read of a map: its files, its images, and the problems that it has."""

import base64
import functools
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import msgspec
import numpy as np

from covey.assets import LoadContext
from covey.assets.paths import tidy
from covey.assets.text_files import declared_encoding, decode_text, searchable_text
from covey.render.image import Image
from covey.render.image_loader import ImageLoader
from covey.tilemap.tiled.properties import color_of, read_properties
from covey.tilemap.tiled.schema import Element, Pictured, Plain
from covey.tilemap.tiled.xml_form import read_xml
from covey.tilemap.tiles import Cut

T = TypeVar("T")
_MOST_PROBLEMS = 50


class Reading:
    """Paths are relative to the map. `file` is the one that gives a path, or "" for the map."""

    def __init__(self, context: LoadContext) -> None:
        self.context = context
        self.problems: dict[str, str] = {}
        self._places: list[str] = []
        self._decoded: dict[tuple[str, str], Cut] = {}

    @contextmanager
    def within(self, place: str) -> Iterator[None]:
        """Errors and problems in the block name this place."""
        self._places.append(place)
        try:
            yield
        except ValueError as error:
            raise ValueError(f"In {place}: {error}") from None
        finally:
            self._places.pop()

    def note(self, problem: str) -> None:
        """Only its first place is named."""
        if len(self.problems) < _MOST_PROBLEMS:
            where = f" ({', '.join(self._places)})" if self._places else ""
            self.problems.setdefault(problem, f"{problem}{where}.")

    def open(self, path: str, expected: str) -> Plain:
        return parse(self.context.read(path), expected)

    def typed(self, plain: Any, cls: type[T]) -> T:
        try:
            element = msgspec.convert(plain, cls, strict=False)
        except msgspec.ValidationError as error:
            raise ValueError(f"{str(error).replace('$.', '')}.") from None
        if isinstance(element, Element):
            for key in sorted(plain.keys() - _keys_of(cast(Any, cls))):
                self.note(f"{key!r} is not supported, and has no effect")
        return element

    def properties(self, element: Element, file: str) -> dict[str, Any]:
        """A property that is a file becomes a path that the AssetServer takes."""
        address = self.context._address

        def asset_path(path: str) -> str:
            return str(address._replace(file=beside(address.file, beside(file, path))))

        return read_properties(element.properties, asset_path, self.note)

    def picture(self, element: Pictured, file: str) -> Cut | None:
        """All of an element's image. That is an asset of its own, unless it has to be altered."""
        if not (element.image or element.imagedata):
            return None
        path, key = beside(file, element.image), element.transparentcolor
        size = element.imagewidth, element.imageheight
        if all(size) and not (key or element.imagedata):
            return Cut(self.context.load(path, Image), 0, 0, *size)
        if (found := self._decoded.get((element.imagedata or path, key))) is None:
            with self.within(f"the image {element.image!r}"):
                embedded = base64.b64decode(element.imagedata)
                image = ImageLoader().load(embedded or self.context.read(path), self.context)
            if key:
                pixels, color = image.pixels.copy(), np.rint(np.multiply(tuple(color_of(key)), 255))
                pixels[(pixels == color).all(axis=2)] = 0
                image = Image(pixels)
            handle = self.context.add(f"image {len(self._decoded)}", image)
            found = Cut(handle, 0, 0, image.width, image.height)
            self._decoded[element.imagedata or path, key] = found
        return found


def beside(file: str, path: str) -> str:
    """An absolute path stays as it is, for the server to refuse."""
    path = tidy(path)
    return path if ":" in path else tidy(posixpath.join(posixpath.dirname(file), path))


def parse(data: bytes, expected: str) -> Plain:
    """XML or JSON, whatever the file's name says. `expected` is map, tileset or template."""
    first = searchable_text(data).lstrip()[:1]
    if first == "<":
        plain = read_xml(decode_text(data, declared_encoding(data)).strip())
    elif first == "{":
        try:
            plain = msgspec.json.decode(decode_text(data).strip())
        except msgspec.DecodeError as error:
            raise ValueError(f"{error}.") from None
    else:
        raise ValueError(f"It is {'no XML or JSON' if first else 'empty'}. Save it with Tiled.")
    if (found := plain.get("type", expected)) != expected:
        raise ValueError(f"It holds a {found}, and not a {expected}. Name a {expected}'s file.")
    return plain


@functools.cache
def _keys_of(cls: Any) -> frozenset[str]:
    return frozenset([*cls.__struct_encode_fields__, *cls.ignored.split(), "propertytypes"])
