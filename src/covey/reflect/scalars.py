"""The descriptors of numbers, text, enums and vectors."""

from __future__ import annotations

import contextlib
import enum
import math
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from covey.math import Color
from covey.math.value import Floats
from covey.reflect.annotations import unmarked, without_marks
from covey.reflect.columns import INT64_MAX, Layout, Numbers, distinct
from covey.reflect.descriptor import DESCRIPTORS, NUMBER_RULE, Descriptor, Rule
from covey.reflect.errors import did_you_mean, refusals, refuse_rows, wrong, wrong_type

if TYPE_CHECKING:
    from covey.reflect.plain import Decoder, Encoder

_LONGEST_DECIMAL = 14_000
"""In bits. Python refuses to convert an int of more than 4,300 digits."""
_HEX = {"type": "string", "pattern": r"^\s*#?([0-9a-fA-F]{3,4}|([0-9a-fA-F]{2}){3,4})\s*$"}


class Atom(Descriptor):
    """A value that never changes."""

    is_atom = True
    has_identity = False


class ScalarDescriptor(Atom):
    """What JSON has itself. As a field, a number is one leaf."""

    classes = (types.NoneType, bool, int, float, str)
    _LEAVES: ClassVar[dict[type, type]] = {float: np.float64, int: np.int64, bool: np.bool}
    _WORDS: ClassVar[dict[type, tuple[str, Rule]]] = {
        types.NoneType: ("null", {"type": "null"}),
        bool: ("true or false", {"type": "boolean"}),
        int: ("a whole number", {"type": "integer"}),
        float: ("a number", NUMBER_RULE),
        str: ("text", {"type": "string"}),
    }

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        plain = unmarked(annotation)
        if not isinstance(plain, type) or plain not in cls._LEAVES:
            return None
        marks = without_marks(annotation)[1]
        sized = [mark for mark in marks if isinstance(mark, type) and issubclass(mark, np.number)]
        found = cls(plain)
        found.is_scalar, found.dtypes = True, (sized[0] if sized else cls._LEAVES[plain],)
        return found

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        return (value,)

    def token(self, value: Any) -> str:
        return hex(value) if _is_huge(value) else ascii(value)

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        if type(value) is float and not math.isfinite(value):
            return repr(value)
        return hex(value) if _is_huge(value) else value

    def read(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        cls = self.cls
        if type(plain) is cls:
            return plain
        with refusals():
            if cls is float and (type(plain) is int or plain in ("nan", "inf", "-inf")):
                return float(plain)
            if cls is int and type(plain) is float and plain.is_integer():
                return int(plain)
            if cls is int and type(plain) is str and plain.startswith(("0x", "-0x")):
                return int(plain, 16)
        raise wrong(self._WORDS[cls][0], plain)

    def rule(self, hint: Any, rule_for: Callable[[Any], Rule]) -> Rule:
        return self._WORDS[self.cls][1]


def _is_huge(value: object) -> bool:
    return type(value) is int and value.bit_length() > _LONGEST_DECIMAL


class NumpyScalarDescriptor(Atom):
    """A scene has it as a plain number. A save keeps its type, which decides how it rounds."""

    classes = tuple({np.dtype(code).type: None for code in "?bBhHiIqQlLefd"})

    @property
    def name(self) -> str:
        return f"numpy.{np.dtype(self.cls).name}"

    def token(self, value: Any) -> str:
        return ascii(value.item())

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        return encoder.encode(value.item(), type(value.item()))

    def read(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        with refusals(), np.errstate(over="ignore"):
            return self.cls(decoder.decode(plain, type(self.cls().item())))


class EnumDescriptor(Atom):
    """Files have members by name. Those of a Flag are joined with `|`, and other bits are a number.

    The leaf is the member's value if all values are integers, and else its position.
    """

    form = "enum"

    def __init__(self, cls: type[enum.Enum]) -> None:
        self.cls = cls
        self.is_flag = issubclass(cls, enum.Flag)
        members = list(dict.fromkeys(cls.__members__.values()))
        values = [member.value for member in members]
        self.by_value = all(type(value) is int and abs(value) <= INT64_MAX for value in values)
        self.members = dict(
            zip(values if self.by_value else range(len(values)), members, strict=True)
        )
        self.codes = {member.name: code for code, member in self.members.items()}
        is_small = all(abs(code) < 2**31 for code in self.members)
        self.dtypes = (np.int32 if is_small else np.int64,) if members else ()

    @classmethod
    def describes(cls, kind: type) -> bool:
        return issubclass(kind, enum.Enum)

    def token(self, value: Any) -> str:
        return f"{self.name}.{value.name or value.value}"

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        if not self.is_flag:
            return value.name
        names = [name for name in (value.name or "").split("|") if name and not name[0].isdecimal()]
        if any(name not in self.cls.__members__ for name in names):  # A reload has removed one.
            return value.name
        unnamed = value.value & ~self._bits_of(names)
        return "|".join([*names, str(unnamed)] if unnamed else names)

    def read(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        members = self.cls.__members__
        if not isinstance(plain, str):
            raise wrong(f"the name of a {self.name}, such as {next(iter(members), '')!r}", plain)
        with refusals():
            return self._named(plain)

    def _named(self, text: str) -> enum.Enum:
        members = self.cls.__members__
        names = [name.strip() for name in text.split("|") if text] if self.is_flag else [text]
        for name in names:
            if name not in members and not (self.is_flag and name.isdecimal()):
                advice = did_you_mean(name.upper(), members) or f" It has {', '.join(members)}."
                raise ValueError(f"{self.name} has no member {name!r}.{advice}")
        member: enum.Enum = self.cls(self._bits_of(names)) if self.is_flag else members[text]
        return member

    def current(self, value: enum.Enum) -> enum.Enum:
        """What a member from before a reload stands for, by its name. It raises ValueError."""
        is_current = self.cls.__members__.get(value._name_) is value
        if self.is_flag and not is_current:
            with contextlib.suppress(ValueError):  # A reload has removed one of its bits.
                is_current = self.cls(value._value_) is value
        if is_current or value._name_ is None:
            return value
        try:
            member = self._named(value._name_)
        except ValueError as error:
            advice = "Put it back, as an alias if it was renamed."
            raise ValueError(f"{error} {advice}") from None
        is_same_combination = self.is_flag and "|" in value._name_ and member.value == value.value
        return value if is_same_combination else member

    def _bits_of(self, names: list[str]) -> int:
        bits = 0
        for name in names:
            bits |= self.cls[name].value if name in self.cls.__members__ else int(name)
        return bits

    def rule(self, hint: Any, rule_for: Callable[[Any], Rule]) -> Rule:
        names = list(self.cls.__members__)
        return {"type": "string", "examples": names} if self.is_flag else {"enum": names}

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        if not isinstance(value, self.cls):
            raise wrong_type(label, f"a member such as {self.name}.{next(iter(self.codes))}", value)
        value = self.current(value)
        return (value.value if self.by_value else self.codes[value.name],)

    def encode_array(self, values: Numbers, label: str) -> list[Numbers]:
        columns = super().encode_array(values, label)
        for code in distinct(columns[0]):
            self.decode(code)
        return columns

    def decode(self, *stored: Any) -> Any:
        if stored[0] in self.members:
            return self.members[stored[0]]
        if self.is_flag:
            return self.cls(stored[0])
        raise ValueError(f"{stored[0]} stands for no {self.name}. Use one of {self.codes}.")

    def details(self) -> Layout:
        return {"members": self.codes, "is_flag": self.is_flag}

    @classmethod
    def is_sound(cls, layout: Layout) -> bool:
        members = layout.get("members")
        is_named = isinstance(members, dict) and all(type(c) is int for c in members.values())
        return is_named and layout["leaves"] in (["int32"], ["int64"])

    @classmethod
    def plain_rows(cls, columns: list[Numbers], layout: Layout, paths: dict[int, str]) -> list[Any]:
        members = layout["members"].items()
        names = {code: name for name, code in members}
        for code in distinct(columns[0]) if layout.get("is_flag") else ():
            names.setdefault(
                code, "|".join(name for name, bits in members if bits & code == bits != 0)
            )
        return [names.get(code, code) for code in columns[0].tolist()]

    def check_columns(self, columns: list[Numbers], paths: dict[int, str]) -> None:
        for code in distinct(columns[0]):
            try:
                self.decode(code)
            except ValueError:
                refuse_rows(columns[0] == code, f"{code} stands for none of its members.")


class VectorDescriptor(Atom):
    """Vectors, rotations and colours."""

    form = "vector"

    def __init__(self, cls: Any) -> None:
        self.cls = cls
        self.part_names = getattr(cls, "__match_args__", ())
        self.dtypes = (np.float32,) * len(self.part_names)

    @classmethod
    def describes(cls, kind: type) -> bool:
        return issubclass(kind, Floats)

    def split(self, value: Any) -> Any:
        return tuple(value)

    def token(self, value: Any) -> str:
        return f"{self.name}{tuple(value)}"

    def read(self, plain: Any, hint: Any, decoder: Decoder) -> Any:
        count = len(self.dtypes)
        if self.cls is Color and isinstance(plain, str):
            with refusals():
                return Color.from_hex(plain)
        if not isinstance(plain, list) or len(plain) not in (count, count - (self.cls is Color)):
            raise wrong(f"a list of {count} numbers", plain)
        return self.cls(*decoder.items(plain, [float] * len(plain)))

    def write(self, value: Any, hint: Any, encoder: Encoder) -> Any:
        return [DESCRIPTORS[float].write(part, float, encoder) for part in value]

    def rule(self, hint: Any, rule_for: Callable[[Any], Rule]) -> Rule:
        rule = super().rule(hint, rule_for)
        return {"anyOf": [rule | {"minItems": 3}, _HEX]} if self.cls is Color else rule

    def encode(self, value: Any, label: str) -> tuple[Any, ...]:
        if type(value) is not self.cls:
            advice = f"Write {self.name}({', '.join(self.part_names)})."
            raise wrong_type(label, f"a {self.name}", value, advice)
        return tuple(value)

    def decode(self, *stored: Any) -> Any:
        return self.cls(*stored)
