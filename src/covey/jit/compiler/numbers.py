"""Numbers: Python's bool, int and float, entities, and the scalars that NumPy arrays give."""

import operator as operators
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir

from covey.ecs import mistakes
from covey.ecs._core import MISSING
from covey.ecs.entity import Entity
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import BIT, F32, F64, I8, I64, Kind, Llvm, Value, members_of, union_of
from covey.jit.refusal import Refusal

COMPARISONS: dict[Any, str] = {
    operators.eq: "==",
    operators.ne: "!=",
    operators.lt: "<",
    operators.le: "<=",
    operators.gt: ">",
    operators.ge: ">=",
}


@dataclass(frozen=True)
class Number(Kind):
    """Whatever its width, a number is held as one bit, as 64 bits or as a double."""

    cls: Any  # the class that the interpreter's value has
    is_single: bool = False  # under fastmath, a float whose arithmetic is done in 32 bits
    is_plain = True
    has_all_operators = True

    def __str__(self) -> str:
        return "np." * self.is_numpy + str(self.cls.__name__)

    @property
    def python_type(self) -> type:
        return self.cls  # type: ignore[no-any-return]

    @property
    def is_numpy(self) -> bool:
        return issubclass(self.cls, np.generic)

    @property
    def is_float(self) -> bool:
        return issubclass(self.cls, (float, np.floating))

    @property
    def is_bool(self) -> bool:
        return self.cls in (bool, np.bool)

    @property
    def has_singletons(self) -> bool:
        return self.is_bool

    @property
    def types(self) -> tuple[Llvm, ...]:
        return (F64 if self.is_float else BIT if self.is_bool else I64,)

    def truth(self, c: Code, value: Value) -> Llvm:
        return value.only if self.is_bool else c.compare("!=", value.only, 0)

    def unary(self, c: Code, operator: Any, value: Value) -> Value:
        return self._arithmetic(value).unary(c, operator, value)  # type: ignore[no-any-return]

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        first, second = as_number(c, left), as_number(c, right)
        if first is None or second is None or operator is operators.matmul:
            return None
        return self._arithmetic(first, second).binary(c, operator, first, second)  # type: ignore[no-any-return]

    @staticmethod
    def _arithmetic(*values: Value) -> Any:
        from covey.jit.compiler import arithmetic, numpy_arithmetic

        return numpy_arithmetic if any(number_kind(v).is_numpy for v in values) else arithmetic

    def promote(self, c: Code, value: Value, members: tuple[Kind, ...]) -> Value:
        return Value(FLOAT if FLOAT in members else SINGLE, (to_float(c, value),))

    def call_is_integer(self, c: Code, value: Value) -> Value:
        x = to_float(c, value)
        return boolean(c.all(c.compare("==", c.intrinsic("floor", x), x), is_finite(c, x)))

    def for_message(self, c: Code, value: Value) -> Any:
        c.report(c.b.bitcast(value.only, I64) if self.is_float else to_int(c, value))
        kind = "float" if self.is_float else "bool" if self.is_bool else "int"
        if self.is_numpy:
            return ["scalar", np.dtype(self.cls).name, [kind]]
        return ["entity" if self.cls is Entity else kind]


BOOL, INT, FLOAT, ENTITY = Number(bool), Number(int), Number(float), Number(Entity)
SINGLE = Number(float, is_single=True)


def boolean(bit: Llvm) -> Value:
    return Value(BOOL, (bit,))


def integer(number: Llvm) -> Value:
    return Value(INT, (number,))


def real(number: Llvm) -> Value:
    return Value(FLOAT, (number,))


def number_constant(value: Any) -> Value:
    kind = Number(type(value))
    if kind.is_float:
        return Value(kind, (F64(float(value)),), value)
    wrapped = (int(value) + 2**63) % 2**64 - 2**63
    return Value(kind, (kind.types[0](wrapped),), value)


def number_kind(value: Value) -> Number:
    assert isinstance(value.kind, Number)
    return value.kind


def as_number(c: Code, value: Value) -> Value | None:
    """The value, if it is a number; or the number that a member of an IntEnum is."""
    return value if isinstance(value.kind, Number) else value.kind.as_number(c, value)


def needs_number(c: Code, value: Value, user: str) -> Value:
    number = as_number(c, value)
    if number is None:
        raise Refusal(TypeError(f"{user} takes a number, not {value.kind}."))
    return number


def to_float(c: Code, value: Value, user: str = "This") -> Llvm:
    number = needs_number(c, value, user)
    if number_kind(number).is_float:
        return number.only
    if number.known is not MISSING:
        try:
            return F64(float(number.known))
        except OverflowError as error:
            raise Refusal(error) from None
    return c.b.sitofp(to_int(c, number), F64)


def to_int(c: Code, value: Value) -> Llvm:
    """As `operator.index` does."""
    number = as_number(c, value)
    if number is None or number_kind(number).is_float:
        raise Refusal(TypeError(f"'{value.kind}' object cannot be interpreted as an integer"))
    return c.b.zext(number.only, I64)


def to_entity(c: Code, value: Value) -> Llvm:
    number = as_number(c, value)
    if number is None or number_kind(number).is_float or number_kind(number).is_bool:
        raise Refusal(
            TypeError(f"{value.kind} is not an entity. Pass the id that spawn or a query gave you.")
        )
    return number.only


def is_finite(c: Code, number: Llvm) -> Llvm:
    return c.compare("<", c.intrinsic("fabs", number), float("inf"))


def is_infinite(c: Code, number: Llvm) -> Llvm:
    return c.compare("==", c.intrinsic("fabs", number), float("inf"))


def is_nan(c: Code, number: Llvm) -> Llvm:
    return c.compare("!=", number, number)


def float_to_int(c: Code, number: Llvm) -> Llvm:
    """As `int` does, and then wrapped to 64 bits."""
    if c.unit.fastmath:
        return c.intrinsic("fptosi.sat", number, result=I64)

    def large() -> Value:
        c.fail_if(c.b.not_(is_finite(c, number)), int, real(number))
        low = c.b.fptoui(
            c.external("fmod", F64, c.intrinsic("fabs", number), F64(2.0**64), pure=True), I64
        )
        return integer(c.b.select(c.compare("<", number, 0), c.b.neg(low), low))

    fits = c.compare("<", c.intrinsic("fabs", number), 2.0**63)
    return c.either(fits, lambda: integer(c.b.fptosi(number, I64)), large).only


def stored_type(dtype: np.dtype[Any]) -> Llvm:
    return {"f4": F32, "f8": F64}.get(dtype.str[1:]) or ir.IntType(8 * dtype.itemsize)


def from_stored(c: Code, dtype: np.dtype[Any], stored: Llvm) -> Llvm:
    if dtype.kind == "f":
        return c.b.fpext(stored, F64)
    if dtype.kind == "b":
        return c.compare("!=", stored, 0)
    return (c.b.sext if dtype.kind == "i" else c.b.zext)(stored, I64)


def to_stored(c: Code, dtype: np.dtype[Any], held: Llvm) -> Llvm:
    if dtype.kind == "b":
        return c.b.zext(held, I8)
    return (c.b.fptrunc if dtype.kind == "f" else c.b.trunc)(held, stored_type(dtype))


def is_outside(c: Code, dtype: np.dtype[Any], number: Llvm) -> Llvm:
    limits = np.iinfo(dtype)
    return c.any(c.compare("<", number, limits.min), c.compare(">", number, limits.max))


def for_leaf(c: Code, dtype: np.dtype[Any], label: str, value: Value) -> Llvm:
    """Check a value for a scalar field, by the core's rules."""
    if dtype.kind == "f":
        return to_float(c, value, label)
    number = as_number(c, value)
    if dtype.kind == "b":
        if number is None or not number_kind(number).is_bool:
            raise Refusal(
                TypeError(f"{label} takes True or False, not {value.kind}. Use bool(...).")
            )
        return number.only
    if number is None or number_kind(number).is_float:
        raise Refusal(
            TypeError(
                f"{label} takes a whole number, not {value.kind}. "
                "Use int(...) or round(...), or declare the field as float."
            )
        )
    whole, limits = to_int(c, number), np.iinfo(dtype)
    if dtype != np.int64:
        arguments = (label, int(limits.min), int(limits.max), integer(whole))
        c.fail_if(is_outside(c, dtype, whole), mistakes.out_of_range, *arguments)
    return whole


def unify(first: Kind, second: Kind) -> Kind:
    """The kind of a variable that has either. One that may be int or float is float."""
    sides = (members_of(first), members_of(second))
    members = [*sides[0], *sides[1]]
    for narrow, wide in ((INT, FLOAT), (INT, SINGLE), (FLOAT, SINGLE)):
        # Where one side has both, as the result of `a ** b` can, they are told apart at run time.
        if wide in members and not any(narrow in side and wide in side for side in sides):
            members = [wide if each == narrow else each for each in members]
    return union_of(members)
