"""How each kind of value is written as JSON's own types. A new kind is one new Shape."""

from __future__ import annotations

import enum
import math
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar

from covey.ecs import mistakes
from covey.ecs.entity import Entity
from covey.ecs.handle import Handle
from covey.math import Color
from covey.math.value import Floats
from covey.reflect.errors import ConversionError, refusals, wrong

if TYPE_CHECKING:
    from covey.scene.values import Decoder, Encoder

TAG = "$type"
NO_PATH = (
    "Its asset was made in code, and has no path. Give it a name when you add it: "
    'assets.add(value, name="ball").'
)


class Shape(ABC):
    classes: ClassVar[tuple[type, ...]] = ()
    """Those that a file can always name."""

    def takes(self, cls: type) -> bool:
        return cls in self.classes

    @abstractmethod
    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any: ...

    @abstractmethod
    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        """Raises ConversionError for anything that `write` could not have given."""


class Scalars(Shape):
    classes = (type(None), bool, int, float, str)
    WANTED: ClassVar = {
        bool: "true or false",
        int: "a whole number",
        float: "a number",
        str: "text",
    }

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        return repr(value) if type(value) is float and not math.isfinite(value) else value

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        if type(plain) is cls:
            return plain
        if cls is float and (type(plain) is int or plain in ("nan", "inf", "-inf")):
            with refusals():
                return float(plain)
        if cls is int and type(plain) is float and plain.is_integer():
            return int(plain)
        raise wrong(self.WANTED.get(cls, "null"), plain)


class Entities(Shape):
    classes = (Entity,)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        return encoder.name_of_entity(int(value))

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        return Entity(decoder.entity_named(plain))


class Handles(Shape):
    classes = (Handle,)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        if value.path is None:
            raise ConversionError(NO_PATH)
        return value.path

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        if not isinstance(plain, str) or not plain:
            raise wrong("the path of an asset", plain)
        return decoder.handle_of(plain)


class Enums(Shape):
    """By name. The members of a Flag are joined with `|`, and its other bits are a number."""

    def takes(self, cls: type) -> bool:
        return issubclass(cls, enum.Enum)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        if not isinstance(value, enum.Flag):
            return value.name
        names = [name for name in (value.name or "").split("|") if name in type(value).__members__]
        unnamed = value.value & ~_bits_of(type(value), names)
        return "|".join([*names, str(unnamed)] if unnamed else names)

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        members = cls.__members__
        if not isinstance(plain, str):
            raise wrong(f"the name of a {cls.__name__}, such as {next(iter(members), '')!r}", plain)
        is_flag = issubclass(cls, enum.Flag)
        names = [name.strip() for name in plain.split("|") if plain] if is_flag else [plain]
        for name in names:
            if name not in members and not (is_flag and name.isdecimal()):
                advice = mistakes.closest(name.upper(), members) or f" It has {', '.join(members)}."
                raise ConversionError(f"{cls.__name__} has no member {name!r}.{advice}")
        with refusals():
            return cls(_bits_of(cls, names)) if is_flag else members[plain]


def _bits_of(flag: Any, names: list[str]) -> int:
    bits = 0
    for name in names:
        bits |= flag[name].value if name in flag.__members__ else int(name)
    return bits


class Vectors(Shape):
    def takes(self, cls: type) -> bool:
        return issubclass(cls, Floats)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        return [encoder.encode(part, float) for part in value]

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        count = len(cls.__match_args__)
        if cls is Color and isinstance(plain, str):
            with refusals():
                return Color.from_hex(plain)
        if not isinstance(plain, list) or len(plain) not in (count, count - (cls is Color)):
            raise wrong(f"a list of {count} numbers", plain)
        return cls(*decoder.items(plain, [float] * len(plain)))
