"""The descriptors of paths, dates and other values of the standard library, and of iterators."""

from __future__ import annotations

import datetime
import itertools
import types
from decimal import Decimal
from fractions import Fraction
from pathlib import Path, PurePath, PurePosixPath
from typing import TYPE_CHECKING, Any
from uuid import UUID

from covey.reflect.descriptor import Descriptor, Mutable
from covey.reflect.errors import ConversionError
from covey.reflect.scalars import Atom

if TYPE_CHECKING:
    from covey.reflect.plain import Encoder


class PathDescriptor(Atom):
    classes = (Path, PurePosixPath)
    parts = str

    @classmethod
    def describes(cls, kind: type) -> bool:
        return issubclass(kind, Path) or kind is PurePosixPath

    def __init__(self, cls: type[PurePath]) -> None:
        self.cls = Path if issubclass(cls, Path) else cls  # That is another class on Windows.

    def split(self, value: Any) -> Any:
        return value.as_posix()

    def join(self, parts: Any) -> Any:
        return self.cls(parts)


class TextualDescriptor(Atom):
    """A value that its text describes exactly."""

    classes = (complex, Decimal, Fraction, UUID, datetime.date, datetime.time, datetime.datetime)
    prefix = "python."
    parts = str

    def split(self, value: Any) -> Any:
        return str(value)

    def join(self, parts: Any) -> Any:
        return getattr(self.cls, "fromisoformat", self.cls)(parts)


class ArgumentsDescriptor(Atom):
    """A value that a few numbers make."""

    classes = (range, slice, datetime.timedelta)
    prefix = "python."
    parts = list[int | None]

    def split(self, value: Any) -> Any:
        return list(value.__reduce__()[1])

    def join(self, parts: Any) -> Any:
        return self.cls(*parts)


class NamespaceDescriptor(Mutable):
    cls = types.SimpleNamespace
    prefix = "python."

    def split(self, value: Any) -> Any:
        return dict(vars(value))

    def fill(self, value: Any, parts: Any) -> None:
        vars(value).clear()
        vars(value).update(parts)


_BUILT_IN: tuple[Any, ...] = (iter, reversed, enumerate, zip, map, filter)
_TOOLS = (itertools.count, itertools.cycle, itertools.repeat, itertools.chain, itertools.islice)
_MAKERS = {each.__name__: each for each in (*_BUILT_IN, *_TOOLS, itertools.product)}
_REVERSIBLE: tuple[Any, ...] = ([], {}, {0: 0}.values(), {0: 0}.items())
_ITERABLES: tuple[Any, ...] = (*_REVERSIBLE, (), "", "é", b"", range(0), range(1 << 64), set())


class Iterator:
    """What files call any iterator."""


class IteratorDescriptor(Descriptor):
    """Where a loop stands, by Python's own recipe for copying the iterator."""

    classes = (
        Iterator,
        *(type(iter(each)) for each in _ITERABLES),
        *(type(reversed(each)) for each in _REVERSIBLE),
        *(each for each in _MAKERS.values() if isinstance(each, type)),
    )
    is_in_scenes = False
    prefix = "python."

    def __init__(self, cls: type) -> None:
        self.cls = Iterator

    def split(self, value: Any) -> Any:
        maker, arguments, *state = value.__reduce__()
        return [maker.__name__, arguments, *state[:1]]

    def join(self, parts: Any) -> Any:
        made: Any = _MAKERS[parts[0]](*parts[1])
        for state in parts[2:]:
            made.__setstate__(state)
        return made

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        try:
            parts = self.split(value)
        except (TypeError, RuntimeError) as error:  # Its dict may have changed size.
            raise ConversionError(f"This iterator cannot be stored: {error}.") from None
        return encoder.encode(parts, Any)
