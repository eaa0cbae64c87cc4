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
from covey.assets.json_lines import Place, place_of_mistake
from covey.assets.paths import normalize_path
from covey.render import Image
from covey.render.drawing import image_size
from covey.tilemap.tiled.documents import Documents
from covey.tilemap.tiled.properties import color_of, read_properties
from covey.tilemap.tiled.schema import Pictured, Plain, TiledElement
from covey.tilemap.tiles import Cut

T = TypeVar("T")
_MOST_PROBLEMS = 50
_FLAGS = {"0.0": False, "1.0": True}  # msgspec takes these for an int, but not for a bool.


class _PlacedError(ValueError):
    """Its message has the line already, or is about another file than the outer places are."""


class MapReader:
    """Paths are relative to the map. `file` is the one that gives a path, or "" for the map."""

    def __init__(self, context: LoadContext) -> None:
        self.context = context
        self.problems: dict[str, str] = {}
        self.documents = Documents()
        self.cell_size = 1, 1
        """The map's. A missing image of unknown size is shown at this one."""
        self._places: list[str] = []
        self._decoded: dict[tuple[str, str], Cut] = {}
        self._sizes: dict[str, tuple[int, int] | None] = {}

    @contextmanager
    def within(self, place: str, plain: Plain | None = None) -> Iterator[None]:
        """Errors and problems in the block name this place, and errors the line of `plain`."""
        self._places.append(place)
        try:
            yield
        except ValueError as error:
            if plain is None or isinstance(error, _PlacedError):
                raise _PlacedError(f"In {place}: {error}") from None
            raise self._error(f"In {place}: {error}", plain) from None
        finally:
            self._places.pop()

    def note(self, problem: str) -> None:
        """Only its first place is named."""
        if len(self.problems) < _MOST_PROBLEMS:
            where = f" ({', '.join(self._places)})" if self._places else ""
            self.problems.setdefault(problem, f"{problem}{where}.")

    def open(self, path: str, expected: str) -> Plain:
        return self.documents.parse(self.context.read(path), expected)

    def _error(self, message: str, plain: Any, inside: Place = ()) -> ValueError:
        line = self.documents.line_of(plain, inside) if plain else None
        return _PlacedError(f"{message} See line {line}.") if line else ValueError(message)

    def typed(self, plain: Any, cls: type[T]) -> T:
        try:
            element = msgspec.convert(_with_flags(plain, cls), cls, strict=False)
        except msgspec.ValidationError as error:
            message = f"{str(error).replace('$.', '')}."
            raise self._error(message, plain, place_of_mistake(error)) from None
        if isinstance(element, TiledElement):
            for key in sorted(plain.keys() - _keys_of(cast(Any, cls))):
                self.note(f"{key!r} is not supported, and has no effect")
        return element

    def properties(self, element: TiledElement, file: str) -> dict[str, Any]:
        """A property that is a file becomes a path that the AssetServer takes."""
        source, mark, own = self.context.path.rpartition("://")

        def asset_path(path: str) -> str:
            return source + mark + beside(own, beside(file, path))

        return read_properties(element.properties, asset_path, self.note)

    def size_of(self, element: Pictured, file: str) -> tuple[int, int] | None:
        """The size that an element's image file has now. None if that is missing or bad."""
        if (path := beside(file, element.image)) not in self._sizes:
            self._sizes[path] = self.context.measure(path, image_size)
        return self._sizes[path]

    def picture(self, element: Pictured, file: str) -> Cut | None:
        """All of an element's image. That is an asset of its own, unless it has to be altered.

        As in Tiled, the size that the element states counts for nothing while the image is there.
        """
        if not (element.image or element.imagedata):
            return None
        path, key = beside(file, element.image), element.transparentcolor
        if not element.imagedata and not ((size := self.size_of(element, file)) and key):
            width, height = self.cell_size
            size = size or (element.imagewidth or width, element.imageheight or height)
            return Cut(self.context.load(path, Image), 0, 0, *size)
        if (found := self._decoded.get((element.imagedata or path, key))) is None:
            with self.within(f"the image {element.image!r}"):
                embedded = base64.b64decode(element.imagedata)
                image = Image.from_bytes(embedded or self.context.read(path))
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
    path = normalize_path(path)
    return path if ":" in path else normalize_path(posixpath.join(posixpath.dirname(file), path))


@functools.cache
def _keys_of(cls: Any) -> frozenset[str]:
    keys = [each.encode_name for each in msgspec.structs.fields(cls)]
    return frozenset([*keys, *cls.ignored.split(), "propertytypes"])


def _with_flags(plain: Any, cls: Any) -> Any:
    names = _flags_of(cls) & plain.keys() if isinstance(plain, dict) else ()
    return plain | {n: _FLAGS.get(str(plain[n]), plain[n]) for n in names} if names else plain


@functools.cache
def _flags_of(cls: Any) -> frozenset[str]:
    return frozenset(each.encode_name for each in msgspec.structs.fields(cls) if each.type is bool)
