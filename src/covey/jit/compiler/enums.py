"""Members of enums, held as the codes that their fields store."""

import enum
import functools
import inspect
import operator as operators
import types
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from covey.jit import faults
from covey.jit.compiler import hashing
from covey.jit.compiler.arithmetic import BITWISE, INTEGER_INSTRUCTIONS
from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import binary, equal
from covey.jit.compiler.kinds import BIT, I64, Arguments, Llvm, Value
from covey.jit.compiler.members import InstanceKind
from covey.jit.compiler.numbers import as_number, boolean, integer, to_int
from covey.jit.compiler.prelude import objects
from covey.jit.refusal import Refusal
from covey.reflect.scalars import EnumDescriptor


@dataclass(frozen=True)
class EnumKind(InstanceKind):
    has_singletons = True
    types = (I64,)

    @functools.cached_property
    def field(self) -> EnumDescriptor:
        return EnumDescriptor(self.cls)

    @property
    def is_plain(self) -> bool:  # type: ignore[override]
        return not issubclass(self.cls, (tuple, bytes))

    @property
    def _is_flag(self) -> bool:
        return issubclass(self.cls, enum.Flag)

    def member(self, member: enum.Enum) -> Value:
        return Value(self, (I64(self.field.encode(member, str(self))[0]),), member)

    def _per_member(self, c: Code, value: Value, read: Callable[[Any], Any]) -> Value:
        """Something that is constant for each member."""
        position = I64(0)
        for at, code in enumerate(self.field.members):
            position = c.b.select(c.compare("==", value.only, code), I64(at), position)
        members = self.field.members.values()
        return c.switch(
            position, [functools.partial(c.unit.constant, c, read(each)) for each in members]
        )

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        if name == "value" and self.field.by_value:
            return integer(value.only)
        members = self.field.members.values()
        is_own = all(name in vars(each) for each in members)
        if name == "name":
            return self._text(c, value, operators.attrgetter(name))
        if name == "value" or (is_own and not self._is_flag):
            return self._per_member(c, value, operators.attrgetter(name))
        return super().attribute(c, value, name)

    def as_number(self, c: Code, value: Value) -> Value | None:
        if not issubclass(self.cls, (int, float)):
            return None
        return self.attribute(c, value, "value")

    def truth(self, c: Code, value: Value) -> Llvm:
        if self._is_flag:
            return c.compare("!=", value.only, 0)
        if self.hook("bool"):
            return super().truth(c, value)
        return self._per_member(c, value, bool).only

    def _own_text(self, c: Code, value: Value, hook: str) -> Value | None:
        """The text that a member is, unless its class has this method of its own."""
        is_text = issubclass(self.cls, str) and not self.hook(hook)
        return self.attribute(c, value, "value") if is_text else None

    def item(self, c: Code, value: Value, index: Value) -> Value:
        text = self._own_text(c, value, "getitem")
        return text.kind.item(c, text, index) if text else super().item(c, value, index)

    def length(self, c: Code, value: Value) -> Llvm:
        if text := self._own_text(c, value, "len"):
            return text.kind.length(c, text)
        if not self._is_flag or self.hook("len"):
            return super().length(c, value)
        return c.b.ctpop(value.only)

    def iterate(self, c: Code, value: Value) -> Value:
        if text := self._own_text(c, value, "iter"):
            return text.kind.iterate(c, text)
        if not self._is_flag or self.hook("iter"):
            return super().iterate(c, value)
        members = c.run(objects.flags_in, value, c.constant(self.cls))
        return members.kind.iterate(c, members)

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        if text := self._own_text(c, value, "contains"):
            return text.kind.contains(c, text, item)
        if not self._is_flag or item.kind != self:
            return super().contains(c, value, item)
        return c.compare("==", c.b.and_(value.only, item.only), item.only)

    def unary(self, c: Code, operator: Any, value: Value) -> Value:
        if self._is_flag and operator is operators.invert:
            everything = self.member(~self.cls(0)).only
            return Value(self, (c.b.and_(c.b.not_(value.only), everything),))
        number = as_number(c, value)
        return (
            super().unary(c, operator, value)
            if number is None
            else number.kind.unary(c, operator, number)
        )

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if result := super().binary(c, operator, left, right):
            return result
        if left.kind == right.kind and operator in (operators.eq, operators.ne):
            return boolean(
                c.compare("==" if operator is operators.eq else "!=", left.only, right.only)
            )
        if left.kind == right.kind and self._is_flag and operator in BITWISE:
            return Value(
                self, (getattr(c.b, INTEGER_INSTRUCTIONS[operator])(left.only, right.only),)
            )
        if self._is_flag and issubclass(self.cls, int) and operator in BITWISE:
            raise Refusal(f"Compiled code combines a {self} only with another. Use its .value.")
        if any(
            issubclass(v.kind.python_type or object, np.generic | np.ndarray) for v in (left, right)
        ):
            return None  # NumPy has its own idea of how wide a member is.
        if issubclass(self.cls, (int, float, str)):
            plain = [
                self.attribute(c, each, "value") if each.kind == self else each
                for each in (left, right)
            ]
            return binary(c, operator, *plain)  # type: ignore[arg-type]
        return None

    def look_up(self, c: Code, value: Value, /) -> Value:
        """`Team(1)`"""
        if value.kind == self:
            return value
        if self._is_flag and (number := as_number(c, value)):
            bits, others = to_int(c, number), ~self.member(~self.cls(0)).only.constant
            advice = f"In compiled code, a {self} is made only of the bits of its members."
            c.fail_if(c.compare("!=", c.b.and_(bits, I64(others)), 0), faults.beyond_reach, advice)
            return Value(self, (bits,))
        if (
            self._is_flag
            or self.cls._missing_.__func__
            is not inspect.getattr_static(enum.Enum, "_missing_").__func__
        ):
            raise Refusal(
                f"Compiled code cannot look up a {self} by value. Name its members instead."
            )
        keys = [(member.value, member) for member in self.field.members.values()]
        return self._matching(c, value, keys, self.cls, ValueError)

    def hash(self, c: Code, value: Value) -> Llvm:
        if self.cls.__hash__ is int.__hash__:
            return hashing.hash_of(c, self.attribute(c, value, "value"))
        if self.hook("hash"):
            return super().hash(c, value)
        self._require_named(c, value)
        found = I64(0)
        for code, member in self.field.members.items():
            hashed = c.input(["hash", ["member", c.describe(self.cls), member.name]], I64)
            found = c.b.select(c.compare("==", value.only, code), hashed, found)
        return found

    def _require_named(self, c: Code, value: Value) -> None:
        if self._is_flag:
            is_named = c.any(*(c.compare("==", value.only, code) for code in self.field.members))
            advice = f"In compiled code, only a named {self} has a name or a hash. Use its .value."
            c.fail_if(c.b.not_(is_named), faults.beyond_reach, advice)

    def _text(self, c: Code, value: Value, show: Callable[[Any], Any]) -> Value:
        self._require_named(c, value)
        return self._per_member(c, value, show)

    def repr(self, c: Code, value: Value) -> Value:
        return super().repr(c, value) if self.hook("repr") else self._text(c, value, repr)

    def as_text(self, c: Code, value: Value) -> Value:
        if self.cls.__str__ is int.__repr__:
            return self.format(c, value, c.constant(""))
        return super().as_text(c, value) if self.hook("str") else self._text(c, value, str)

    def format(self, c: Code, value: Value, spec: Value) -> Value:
        if self.hook("format"):
            return super().format(c, value, spec)
        is_number = self.cls.__format__ is int.__format__
        shown = self.attribute(c, value, "value") if is_number else self.as_text(c, value)
        return c.split(lambda each: each.kind.format(c, each, spec), shown)

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        if not isinstance(inspect.getattr_static(self.cls, name, None), types.MethodDescriptorType):
            return super().method(c, value, name, arguments)
        plain = self.attribute(c, value, "value")
        return plain.kind.method(c, plain, name, arguments)

    def has_attribute(self, c: Code, value: Value, name: str) -> Llvm:
        return self._per_member(c, value, lambda member: hasattr(member, name)).only

    def named(self, c: Code, name: Value) -> Value:
        """`Team["RED"]`"""
        return self._matching(c, name, self.cls.__members__.items(), KeyError, KeyError)

    def _matching(self, c: Code, value: Value, keys: Any, fault: Any, raises: type) -> Value:
        code, found = I64(0), BIT(0)
        for key, member in keys:
            matches = equal(c, c.constant(key), value)
            code, found = c.b.select(matches, self.member(member).only, code), c.any(found, matches)
        c.fail_if(c.b.not_(found), fault, value, raises=raises)
        return Value(self, (code,))

    def for_message(self, c: Code, value: Value) -> Any:
        c.report(value.only)
        return ["enum", c.describe(self.cls)]
