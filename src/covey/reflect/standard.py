"""The descriptors of paths, dates and other values of the standard library."""

from __future__ import annotations

import contextlib
import datetime
import inspect
import operator
import sys
import types
from decimal import Decimal
from fractions import Fraction
from pathlib import Path, PurePath, PurePosixPath
from typing import TYPE_CHECKING, Any, ClassVar
from uuid import UUID

import numpy as np

from covey.reflect.descriptor import Descriptor, Mutable
from covey.reflect.errors import ConversionError, refusals
from covey.reflect.origins import module_in_files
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
    classes: ClassVar[tuple[type, ...]] = (types.SimpleNamespace,)
    prefix = "python."

    def split(self, value: Any) -> Any:
        return dict(vars(value))

    def fill(self, value: Any, parts: Any) -> None:
        vars(value).clear()
        vars(value).update(parts)


class WrapperDescriptor(NamespaceDescriptor):
    """What a `with` or a `for` may stand in, and has all its state in its attributes."""

    classes = (
        *(contextlib.nullcontext, contextlib.closing, contextlib.aclosing),
        *(np.ndenumerate, np.ndindex),
    )
    is_in_scenes = False


class ItemGetterDescriptor(Descriptor):
    """It is the key of many a `groupby`."""

    cls = operator.itemgetter
    prefix = "python."
    is_atom = True
    is_in_scenes = False

    def split(self, value: Any) -> Any:
        return value.__reduce__()[1]

    def join(self, parts: Any) -> Any:
        return operator.itemgetter(*parts)


class TextMethodDescriptor(Descriptor):
    """A method as in `map(str.strip, lines)`. Those that format could reach any attribute."""

    cls = types.MethodDescriptorType
    prefix = "python."
    is_atom = True
    is_in_scenes = False

    def split(self, value: Any) -> Any:
        return value.__qualname__

    def join(self, parts: Any) -> Any:
        if parts not in _TEXT_METHODS:
            raise ConversionError(f"The method {parts} cannot be stored. Call it in a lambda.")
        return _TEXT_METHODS[parts]

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        return self.split(self.join(self.split(value)))


_TEXT_METHODS = {
    f"str.{name}": getattr(str, name) for name in vars(str) if not name.startswith(("_", "format"))
}


class SuppressDescriptor(Descriptor):
    """A save has the modules and the names of its exceptions, which are only compared with."""

    cls = contextlib.suppress
    prefix = "python."
    is_atom = True
    is_in_scenes = False

    def split(self, value: Any) -> Any:
        return value._exceptions

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        names = []
        for kind in self.split(value):
            module = sys.modules.get(kind.__module__)
            if _exception_in(module, kind.__qualname__) != kind:
                raise ConversionError(f"Define {kind.__name__} outside any function.")
            names.append([module_in_files(vars(module)), kind.__qualname__])
        return names

    def read(self, plain: Any, hint: Any, decoder: Any) -> Any:
        kinds = []
        with refusals():
            for home, name in plain:
                module = sys.modules.get(home) or decoder.program.module_named(home)
                if (kind := _exception_in(module, name)) is None:
                    raise ConversionError(f"The game has no exception {name} in {home}.")
                kinds.append(kind)
        return contextlib.suppress(*kinds)


def _exception_in(module: Any, name: str) -> type[BaseException] | None:
    for step in name.split("."):
        module = inspect.getattr_static(module, step, None)
    return module if isinstance(module, type) and issubclass(module, BaseException) else None
