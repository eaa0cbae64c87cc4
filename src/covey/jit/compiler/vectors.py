"""Vec2, Vec3, Quat and Color. Their operators are here; their methods are compiled from source."""

import contextlib
import operator as operators
from dataclasses import dataclass
from functools import partial
from typing import Any

from covey.jit.compiler import arithmetic
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import F64, Arguments, Llvm, Value
from covey.jit.compiler.members import InstanceKind
from covey.jit.compiler.numbers import FLOAT, SINGLE, as_number, boolean, to_float
from covey.jit.compiler.registry import compiles, takes_floats
from covey.jit.compiler.tuples import Fixed
from covey.jit.refusal import Refusal
from covey.math import Color, Quat, Vec2, Vec3
from covey.math.value import Vector, immutability_advice


@dataclass(frozen=True)
class VectorKind(Fixed, InstanceKind):
    """The kind of a Vec2, Vec3, Quat or Color. A value has one double for each part."""

    is_plain = True

    @property
    def types(self) -> tuple[Llvm, ...]:
        return (F64,) * len(self.cls.__match_args__)

    def unpack(self, c: Code, value: Value, count: int | None) -> list[Value]:
        return [Value(SINGLE if c.unit.fastmath else FLOAT, (part,)) for part in value.parts]

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        if name in self.cls.__match_args__:
            return self.unpack(c, value, None)[self.cls.__match_args__.index(name)]  # type: ignore[no-any-return]
        return super().attribute(c, value, name)

    def set_attribute(self, c: Code, value: Value, name: str, new: Value) -> None:
        raise Refusal(AttributeError(immutability_advice(self.cls, name)))

    def truth(self, c: Code, value: Value) -> Llvm:
        if not issubclass(self.cls, Vector):
            return super().truth(c, value)
        return c.any(*(c.compare("!=", part, 0) for part in value.parts))

    def unary(self, c: Code, operator: Any, value: Value) -> Value:
        if operator is not operators.neg or not issubclass(self.cls, Vector):
            raise Refusal(TypeError(f"{self} has no {operator.__name__}."))
        return Value(self, tuple(map(c.b.fneg, value.parts)))

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        if operator in (operators.eq, operators.ne):
            if left.kind != right.kind:
                return None
            same = c.all(*map(partial(c.compare, "=="), left.parts, right.parts))
            return boolean(same if operator is operators.eq else c.b.not_(same))
        if left.kind == VectorKind(Quat) and operator is operators.mul:
            for cls, method in ((Quat, Quat._after), (Vec3, Quat._turn)):
                if right.kind == VectorKind(cls):
                    return c.run(method, left, right)
        first = self._operand(c, left, operator is operators.mul)
        second = self._operand(c, right, operator in (operators.mul, operators.truediv))
        if operator not in arithmetic.FLOAT_INSTRUCTIONS or not first or not second:
            return None
        return Value(
            self,
            tuple(
                arithmetic.binary(c, operator, x, y).only
                for x, y in zip(first, second, strict=True)
            ),
        )

    def _operand(self, c: Code, value: Value, may_be_number: bool) -> list[Value] | None:
        if not issubclass(self.cls, Vector):
            return None
        if value.kind != self:
            if not may_be_number or as_number(c, value) is None:
                return None
            value = Value(self, (to_float(c, value),) * len(self.types))
        return self.unpack(c, value, None)

    def repr(self, c: Code, value: Value) -> Value:
        from covey.jit.compiler.formatting import listing

        return listing(c, f"{self}(", self.unpack(c, value, None), ")")

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        return self.call_member(c, value, name, arguments)

    def for_message(self, c: Code, value: Value) -> Any:
        parts = [part.kind.for_message(c, part) for part in self.unpack(c, value, None)]
        return ["make", c.describe(self.cls), *parts]


def vector_constant(vector: Any) -> Value:
    return Value(VectorKind(type(vector)), tuple(map(F64, vector)), vector)


def _construct(cls: Any, c: Code, /, *positional: Value, **named: Value) -> Value:
    names = cls.__match_args__
    given = dict(zip(names, positional, strict=False)) | named
    if len(given) != len(positional) + len(named) or not given.keys() <= set(names):
        raise Refusal(TypeError(f"{cls.__name__}() takes {', '.join(names)}."))
    parts = [
        to_float(c, given[name], cls.__name__) if name in given else F64(default)
        for name, default in zip(names, cls(), strict=True)
    ]
    return Value(VectorKind(cls), tuple(parts))


@compiles(Color.from_hex)
def _from_hex(c: Code, text: Value) -> Value:
    """A constant is read once, and not in each row."""
    if type(text.known) is str:
        with contextlib.suppress(ValueError):
            return vector_constant(Color.from_hex(text.known))
    source: Any = Color.from_hex
    return c.unit.call_function(c, source, Arguments([text], {}))


for _cls in (Vec2, Vec3, Quat, Color):
    compiles(_cls)(takes_floats(partial(_construct, _cls)))
