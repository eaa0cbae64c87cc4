"""How each kind of value is written as JSON's own types. A new kind is one new Shape."""

from __future__ import annotations

import base64
import dataclasses
import enum
import math
import random
import typing
from abc import ABC, abstractmethod
from collections import Counter, OrderedDict, deque
from pathlib import Path, PurePath, PurePosixPath
from typing import TYPE_CHECKING, Any, ClassVar, get_args

import numpy as np

from covey.ecs import mistakes
from covey.ecs.entity import Entity
from covey.ecs.handle import Handle
from covey.math import Color
from covey.math.value import Floats
from covey.scene.misfit import Misfit, refusals, wrong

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
        """Raises Misfit for anything that `write` could not have given."""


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
            raise Misfit(NO_PATH)
        return value.path

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        if not isinstance(plain, str) or not plain:
            raise wrong("the path of an asset", plain)
        return decoder.handle_of(plain)


class Enums(Shape):
    """By name. The members of a Flag are joined with `|`."""

    def takes(self, cls: type) -> bool:
        return issubclass(cls, enum.Enum)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        return value.name or ""

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        members = cls.__members__
        if not isinstance(plain, str):
            raise wrong(f"the name of a {cls.__name__}, such as {next(iter(members), '')!r}", plain)
        is_flag = issubclass(cls, enum.Flag)
        names = [name.strip() for name in plain.split("|") if plain] if is_flag else [plain]
        for name in names:
            if name not in members:
                advice = mistakes.closest(name.upper(), members) or f" It has {', '.join(members)}."
                raise Misfit(f"{cls.__name__} has no member {name!r}.{advice}")
        return cls(sum({members[name].value for name in names})) if is_flag else members[plain]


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


class Sequences(Shape):
    classes = (list, tuple, set, frozenset, deque)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        items = encoder.items(value, _item_hints(type(value), hint, len(value)))
        if isinstance(value, deque) and value.maxlen is not None:
            return {"maxlen": value.maxlen, "items": items}
        return sorted(items, key=repr) if isinstance(value, set | frozenset) else items

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        options = {}
        if cls is deque and isinstance(plain, dict):
            plain, options = plain.get("items"), {"maxlen": plain.get("maxlen")}
        if not isinstance(plain, list):
            raise wrong("a list", plain)
        fixed = get_args(hint) if typing.get_origin(hint) is tuple else ()
        if fixed and ... not in fixed and len(fixed) != len(plain):
            raise wrong(f"a list of {len(fixed)} items", plain)
        items = decoder.items(plain, _item_hints(cls, hint, len(plain)))
        with refusals():
            return cls(items, **options)


def _item_hints(cls: type, hint: Any, count: int) -> list[Any]:
    given = get_args(hint)
    if cls is tuple and ... not in given and typing.get_origin(hint) is tuple:
        return list(given) if len(given) == count else [Any] * count
    return [given[0] if given else Any] * count


class Mappings(Shape):
    """An object where all keys are text, and otherwise a list of pairs."""

    classes = (dict, OrderedDict, Counter)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        of_key, of_value = (*get_args(hint), Any, Any)[:2]
        keys = encoder.items(value, [of_key] * len(value))
        values = encoder.items(value.values(), [of_value] * len(value))
        if all(type(key) is str and key != TAG for key in keys):
            return dict(zip(keys, values, strict=True))
        return [list(pair) for pair in zip(keys, values, strict=True)]

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        of_key, of_value = (*get_args(hint), Any, Any)[:2]
        pairs = [list(pair) for pair in plain.items()] if isinstance(plain, dict) else plain
        if not isinstance(pairs, list) or not all(type(p) is list and len(p) == 2 for p in pairs):
            raise wrong("an object, or a list of pairs", plain)
        if of_key is int and isinstance(plain, dict):
            with refusals():
                pairs = [[int(key), value] for key, value in pairs]
        keys = decoder.items([pair[0] for pair in pairs], [of_key] * len(pairs))
        values = decoder.items([pair[1] for pair in pairs], [of_value] * len(pairs))
        with refusals():
            return cls(dict(zip(keys, values, strict=True)))


class Binary(Shape):
    classes = (bytes, bytearray)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        return base64.b64encode(value).decode()

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        try:
            return cls(base64.b64decode(plain, validate=True))
        except (TypeError, ValueError):
            raise wrong("bytes in base64", plain) from None


class Arrays(Shape):
    """Its bytes, little-endian. Nested lists of numbers are read too."""

    classes = (np.ndarray,)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        if value.dtype.kind not in "biufc":
            raise Misfit(f"An array of {value.dtype} cannot be stored. Use one of numbers.")
        data = value.astype(value.dtype.newbyteorder("<"), copy=False).tobytes()
        shape = list(value.shape)
        return {"dtype": value.dtype.name, "shape": shape, "data": encoder.encode(data, bytes)}

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        with refusals():
            if isinstance(plain, list) and (array := np.array(plain)).dtype.kind in "biuf":
                return array
            if not isinstance(plain, dict) or plain.get("dtype") not in _NUMBER_TYPES:
                raise wrong('a list of numbers, or an object with "dtype", "shape", "data"', plain)
            dtype, data = np.dtype(plain["dtype"]), decoder.decode(plain.get("data"), bytes)
            flat = np.frombuffer(data, dtype.newbyteorder("<"))
            return flat.astype(dtype).reshape(plain.get("shape", -1))


_NUMBER_TYPES = tuple({np.dtype(code).name for code in "?bBhHiIqQefdFD"})


class Paths(Shape):
    classes = (Path, PurePosixPath)

    def takes(self, cls: type) -> bool:
        return issubclass(cls, PurePath)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        return value.as_posix()

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        return cls(decoder.decode(plain, str))


class Generators(Shape):
    """Python's own, and NumPy's default one."""

    classes = (random.Random,)

    def takes(self, cls: type) -> bool:
        return cls is random.Random or (cls.__name__ == "Generator" and cls is np.random.Generator)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        if isinstance(value, random.Random):
            return encoder.encode(value.getstate(), Any)
        if not isinstance(value.bit_generator, np.random.PCG64):
            raise Misfit("Of NumPy's generators, only that of default_rng() can be stored.")
        return value.bit_generator.state

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        with refusals():
            if cls is random.Random:
                (made := random.Random()).setstate(decoder.decode(plain, Any))
                return made
            (generator := np.random.default_rng(0)).bit_generator.state = plain
            return generator


class Structures(Shape):
    """Dataclasses and named tuples. As for a component, no `__init__` or `__post_init__` runs."""

    def takes(self, cls: type) -> bool:
        return dataclasses.is_dataclass(cls) or (issubclass(cls, tuple) and hasattr(cls, "_fields"))

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        hints = encoder.hints_of(type(value))
        with refusals():
            values = {name: getattr(value, name, None) for name in _defaults_of(type(value))}
        return {name: encoder.member(name, each, hints.get(name)) for name, each in values.items()}

    def read(self, plain: Any, cls: Any, hint: Any, decoder: Decoder) -> Any:
        defaults, hints = _defaults_of(cls), decoder.hints_of(cls)
        given = decoder.members(plain, cls, list(defaults))
        values = {}
        for name, default in defaults.items():
            if name not in given and default is None:
                raise Misfit(f"{cls.__name__} needs {name!r}, which has no default.")
            values[name] = (
                decoder.member(name, given[name], hints.get(name)) if name in given else default()
            )
        if issubclass(cls, tuple):
            return tuple.__new__(cls, values.values())
        made = object.__new__(cls)
        for name, value in values.items():
            object.__setattr__(made, name, value)
        return made


def _defaults_of(cls: Any) -> dict[str, Any]:
    """For each field, what makes its default; or None."""

    def constant(value: Any) -> Any:
        return None if value is dataclasses.MISSING else lambda: value

    if issubclass(cls, tuple):
        given = getattr(cls, "_field_defaults", {})
        return {
            name: constant(given.get(name, dataclasses.MISSING))
            for name in getattr(cls, "_fields", ())
        }
    return {
        each.name: each.default_factory
        if callable(each.default_factory)
        else constant(each.default)
        for each in dataclasses.fields(cls)
    }
