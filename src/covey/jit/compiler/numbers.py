"""Numbers: Python's bool, int and float, entities, and the scalars that NumPy arrays give."""

import functools
import operator as operators
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir

from covey.ecs import mistakes
from covey.ecs._core import MISSING
from covey.ecs.entity import Entity
from covey.jit import faults
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import BIT, F32, F64, I8, I64, Arguments, Kind, Llvm, Value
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
    """The kind of a bool, an int, an Entity, a float or a NumPy scalar.

    Whatever its width, a number is held as one bit, as 64 bits or as a double.
    """

    cls: Any  # the class that the interpreter's value has
    is_single: bool = False  # under fastmath, a float whose arithmetic is done in 32 bits
    is_plain = True
    has_all_operators = True

    def __str__(self) -> str:
        return "np." * self.is_numpy + str(self.cls.__name__)

    @property
    def python_type(self) -> type:
        return self.cls  # type: ignore[no-any-return]

    @functools.cached_property
    def is_numpy(self) -> bool:
        """Whether the Python value is a NumPy scalar."""
        return issubclass(self.cls, np.generic)

    @functools.cached_property
    def is_float(self) -> bool:
        """Whether the number is a float, of Python's or of NumPy's."""
        return issubclass(self.cls, (float, np.floating))

    @functools.cached_property
    def is_bool(self) -> bool:
        """Whether the number is a bool, of Python's or of NumPy's."""
        return self.cls in (bool, np.bool)

    @property
    def has_singletons(self) -> bool:
        return self.is_bool

    @functools.cached_property
    def types(self) -> tuple[Llvm, ...]:
        return (F64 if self.is_float else BIT if self.is_bool else I64,)

    def lacks(self, *names: str) -> bool:
        """Return whether the number lacks these attributes. It can never be looped over.

        That holds for NumPy's scalars too, although they have a `__getitem__`.
        """
        return "__iter__" in names or super().lacks(*names)

    def to_int(self, c: Code, value: Value) -> Llvm:
        """Return a bool or an integer as an LLVM integer of 64 bits."""
        return c.b.zext(value.only, I64)

    def to_float(self, c: Code, value: Value) -> Llvm:
        """Return the number as an LLVM double."""
        return value.only if self.is_float else c.b.sitofp(self.to_int(c, value), F64)

    def truth(self, c: Code, value: Value) -> Llvm:
        return value.only if self.is_bool else c.compare("!=", value.only, 0)

    def item(self, c: Code, value: Value, index: Value) -> Value:
        if not self.is_numpy:
            return super().item(c, value, index)
        # An Array field may have fewer dimensions for now, and the code a guard.
        return c.fail(IndexError("invalid index to scalar variable."))

    def unary(self, c: Code, operator: Any, value: Value) -> Value:
        return self._arithmetic(value).unary(c, operator, value)  # type: ignore[no-any-return]

    def binary(self, c: Code, operator: Any, left: Value, right: Value) -> Value | None:
        first, second = as_number(c, left), as_number(c, right)
        classes = {left.kind.python_type, right.kind.python_type}
        if self.is_numpy and classes & {list, tuple} and operator is not operators.mul:
            from covey.jit.compiler.arrays import ufuncs

            return ufuncs.operate(c, operator, left, right, None)
        if first is None or second is None or operator is operators.matmul:
            return None
        if self.is_numpy:
            first, second = _for_numpy(left, first), _for_numpy(right, second)
        return self._arithmetic(first, second).binary(c, operator, first, second)  # type: ignore[no-any-return]

    @staticmethod
    def _arithmetic(*values: Value) -> Any:
        from covey.jit.compiler import arithmetic, numpy_arithmetic

        return numpy_arithmetic if any(number_kind(v).is_numpy for v in values) else arithmetic

    def merged(self, other: Kind) -> Kind | None:
        if {self, other} == {FLOAT, SINGLE}:
            return SINGLE
        return other.merged(self) if self == INT and type(other) is not Number else None

    def promote(self, c: Code, value: Value, kind: Kind) -> Value:
        from covey.jit.compiler import tallies, wide

        if kind == tallies.TALLY:
            return tallies.begun(c, value.only)
        return Value(kind, value.parts) if self.is_float else wide.extended(c, value, kind)

    def hash(self, c: Code, value: Value) -> Llvm:
        from covey.jit.compiler import hashing

        if self.is_float:
            return hashing.of_float(c, value.only)
        return hashing.of_int(c, self.to_int(c, value))

    def repr(self, c: Code, value: Value) -> Value:
        from covey.jit.compiler import formatting

        return formatting.repr_of_number(c, value)

    def as_text(self, c: Code, value: Value) -> Value:
        from covey.jit.compiler import formatting

        return formatting.str_of_number(c, value)

    def format(self, c: Code, value: Value, spec: Value) -> Value:
        from covey.jit.compiler import formatting

        return formatting.format_number(c, value, spec)

    def method(self, c: Code, value: Value, name: str, arguments: Arguments) -> Value:
        if self.is_numpy and name in ("astype", "clip", "round"):
            return c.run(getattr(np, name), value, *arguments.positional, **arguments.named)
        return super().method(c, value, name, arguments)

    def call_item(self, c: Code, value: Value) -> Value:
        """Compile the method `item` of a NumPy scalar."""
        if not self.is_numpy:
            raise Refusal(self.missing("item"))
        return Value(FLOAT if self.is_float else BOOL if self.is_bool else INT, value.parts)

    def call_bit_length(self, c: Code, value: Value) -> Value:
        """Compile the method `bit_length` of an integer."""
        zeros = c.intrinsic("ctlz", self._magnitude(c, value, "bit_length"), BIT(0))
        return integer(c.b.sub(I64(64), zeros))

    def call_bit_count(self, c: Code, value: Value) -> Value:
        """Compile the method `bit_count` of an integer."""
        return integer(c.intrinsic("ctpop", self._magnitude(c, value, "bit_count")))

    def _magnitude(self, c: Code, value: Value, method: str) -> Llvm:
        if self.lacks(method):
            raise Refusal(self.missing(method))
        return c.intrinsic("abs", self.to_int(c, value), BIT(0))

    def call_is_integer(self, c: Code, value: Value) -> Value:
        """Compile the method `is_integer` of a number."""
        if self.lacks("is_integer"):
            raise Refusal(self.missing("is_integer"))
        x = to_float(c, value)
        return boolean(c.all(c.compare("==", c.intrinsic("floor", x), x), is_finite(c, x)))

    def for_message(self, c: Code, value: Value) -> Any:
        c.report(c.b.bitcast(value.only, I64) if self.is_float else to_int(c, value))
        kind = "float" if self.is_float else "bool" if self.is_bool else "int"
        if self.is_numpy:
            return ["scalar", np.dtype(self.cls).name, [kind]]
        return ["entity" if self.cls is Entity else kind]


BOOL, INT, FLOAT = Number(bool), Number(int), Number(float)
ENTITY = Number(Entity)
"""The kind of an Entity."""
SINGLE = Number(float, is_single=True)


def boolean(bit: Llvm) -> Value:
    """Return the Value of a bool, given its LLVM bit."""
    return Value(BOOL, (bit,))


def integer(number: Llvm) -> Value:
    """Return the Value of an int, given an LLVM integer of 64 bits."""
    return Value(INT, (number,))


def real(number: Llvm) -> Value:
    return Value(FLOAT, (number,))


def number_constant(value: Any) -> Value:
    """Return the Value of a Python number that is known while compiling."""
    kind = Number(type(value))
    if kind.is_float:
        return Value(kind, (F64(float(value)),), value)
    if not -(2**63) <= value < 2**63:
        from covey.jit.compiler import wide

        return wide.constant(value)
    return Value(kind, (kind.types[0](int(value)),), value)


def number_kind(value: Value) -> Number:
    assert isinstance(value.kind, Number)
    return value.kind


def as_number(c: Code, value: Value) -> Value | None:
    """Return a number as it is, an IntEnum's member as its number, and None for all else."""
    return value if isinstance(value.kind, Number) else value.kind.as_number(c, value)


def _for_numpy(value: Value, number: Value) -> Value:
    """NumPy takes a subclass of int or float, such as an IntEnum, as 64 bits wide."""
    wide = {INT: np.int64, ENTITY: np.int64, FLOAT: np.float64}.get(number_kind(number))
    is_subclass = value.kind.python_type not in (int, float)
    return Value(Number(wide), number.parts) if wide and is_subclass else number


def needs_number(c: Code, value: Value, user: str) -> Value:
    number = as_number(c, value)
    if number is None:
        raise Refusal(TypeError(f"{user} takes a number, not {value.kind}."))
    return number


def to_float(c: Code, value: Value, user: str = "This") -> Llvm:
    """Return a number as an LLVM double. The error for any other value names `user`."""
    number = needs_number(c, value, user)
    if number.known is not MISSING:
        try:
            return F64(float(number.known))
        except OverflowError as error:
            raise Refusal(error) from None
    return number_kind(number).to_float(c, number)


def to_int(c: Code, value: Value) -> Llvm:
    """Return a value as an LLVM integer of 64 bits, where `operator.index` would take it."""
    number = as_number(c, value)
    if number is None or number_kind(number).is_float:
        raise Refusal(TypeError(f"'{value.kind}' object cannot be interpreted as an integer"))
    return number_kind(number).to_int(c, number)


def to_entity(c: Code, value: Value) -> Llvm:
    """Return an entity's id as an LLVM integer. Values that are not integers are refused."""
    number = as_number(c, value)
    if number is None or number_kind(number).is_float or number_kind(number).is_bool:
        raise Refusal(
            TypeError(f"{value.kind} is not an entity. Pass the id that spawn or a query gave you.")
        )
    return to_int(c, number)


def is_finite(c: Code, number: Llvm) -> Llvm:
    return c.compare("<", c.intrinsic("fabs", number), float("inf"))


def is_infinite(c: Code, number: Llvm) -> Llvm:
    return c.compare("==", c.intrinsic("fabs", number), float("inf"))


def is_nan(c: Code, number: Llvm) -> Llvm:
    return c.compare("!=", number, number)


def float_to_int(c: Code, number: Llvm) -> Llvm:
    """As `int` does."""
    if c.unit.fastmath:
        return c.intrinsic("fptosi.sat", number, result=I64)
    fits = c.all(c.compare(">=", number, -(2.0**63)), c.compare("<", number, 2.0**63))
    with c.b.if_then(c.b.not_(fits), likely=False):
        c.fail_if(is_nan(c, number), int, real(number), raises=ValueError)
        c.fail_if(is_infinite(c, number), int, real(number), raises=OverflowError)
        c.fail(faults.too_large)
        c.b.unreachable()
    return c.b.fptosi(number, I64)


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
    return c.any(
        c.compare("<", number, limits.min), c.compare(">", number, min(limits.max, 2**63 - 1))
    )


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
        c.check(is_outside(c, dtype, whole), mistakes.out_of_range, *arguments)
    return whole
