"""Members of enums, held as the codes that their fields store."""

import enum
import functools
import inspect
import operator as operators
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from covey.jit.compiler.arithmetic import BITWISE, INTEGER_INSTRUCTIONS
from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import binary, equal
from covey.jit.compiler.kinds import BIT, I64, Llvm, Value
from covey.jit.compiler.members import Instance
from covey.jit.compiler.numbers import as_number, boolean, integer
from covey.jit.refusal import Refusal
from covey.reflect.scalars import EnumDescriptor


@dataclass(frozen=True)
class EnumKind(Instance):
    @functools.cached_property
    def field(self) -> EnumDescriptor:
        return EnumDescriptor(self.cls)

    @property
    def is_plain(self) -> bool:  # type: ignore[override]
        return not issubclass(self.cls, (tuple, bytes))

    @property
    def has_singletons(self) -> bool:
        return True

    @property
    def types(self) -> tuple[Llvm, ...]:
        return (I64,)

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
        if name == "value" or ((is_own or name == "name") and not self._is_flag):
            return self._per_member(c, value, operators.attrgetter(name))
        return super().attribute(c, value, name)

    def as_number(self, c: Code, value: Value) -> Value | None:
        if not issubclass(self.cls, (int, float)):
            return None
        return self.attribute(c, value, "value")

    def truth(self, c: Code, value: Value) -> Llvm:
        if self._is_flag:
            return c.compare("!=", value.only, 0)
        return self._per_member(c, value, bool).only

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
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
        if self._is_flag and type(value.known) is int and value.known == 0:
            return self.member(self.cls(0))
        if (
            self._is_flag
            or self.cls._missing_.__func__
            is not inspect.getattr_static(enum.Enum, "_missing_").__func__
        ):
            raise Refusal(
                f"Compiled code cannot look up a {self} by value. Name its members instead."
            )
        code, found = I64(0), BIT(0)
        for member in self.field.members.values():
            matches = equal(c, c.unit.constant(c, member.value), value)
            code, found = (
                c.b.select(matches, self.member(member).only, code),
                c.b.or_(found, matches),
            )
        c.fail_if(c.b.not_(found), self.cls, value)
        return Value(self, (code,))

    def for_message(self, c: Code, value: Value) -> Any:
        c.report(value.only)
        return ["enum", c.describe(self.cls)]
