"""Python's built-in functions."""

import operator as operators
from functools import partial

from covey.ecs.entity import Entity
from covey.jit.compiler import prelude
from covey.jit.compiler.code import Code
from covey.jit.compiler.constants import Static, constant
from covey.jit.compiler.dispatch import binary, truth
from covey.jit.compiler.kinds import BIT, F64, Value
from covey.jit.compiler.members import Instance
from covey.jit.compiler.numbers import (
    BOOL,
    ENTITY,
    FLOAT,
    INT,
    SINGLE,
    boolean,
    float_to_int,
    integer,
    needs_number,
    number_constant,
    number_kind,
    real,
    to_float,
    to_int,
)
from covey.jit.compiler.registry import compiles
from covey.jit.compiler.sequences import Tuple, make_tuple
from covey.jit.refusal import Refusal

_PLAIN = (BOOL, INT, FLOAT)
_ZERO = number_constant(0)


@compiles(bool)
def _bool(c: Code, x: Value = _ZERO, /) -> Value:
    return boolean(truth(c, x))


def _parsed(cls: type, text: str) -> Value:
    try:
        return number_constant(cls(text))
    except ValueError as error:
        raise Refusal(error) from None


@compiles(int)
def _int(c: Code, x: Value = _ZERO, /) -> Value:
    if isinstance(x.kind, Static) and isinstance(x.kind.target, str):
        return _parsed(int, x.kind.target)
    if isinstance(x.kind, Instance) and x.kind.hook("int"):
        return c.unit.call(c, x.kind.hook("int"), x)
    x = needs_number(c, x, "int()")
    return integer(float_to_int(c, x.only) if number_kind(x).is_float else to_int(c, x))


@compiles(operators.index)
def _index(c: Code, x: Value, /) -> Value:
    return integer(to_int(c, x))


@compiles(Entity)
def _entity(c: Code, x: Value, /) -> Value:
    return Value(ENTITY, _int(c, x).parts)


@compiles(float)
def _float(c: Code, x: Value = _ZERO, /) -> Value:
    if isinstance(x.kind, Static) and isinstance(x.kind.target, str):
        return _parsed(float, x.kind.target)
    if isinstance(x.kind, Instance) and x.kind.hook("float"):
        return c.unit.call(c, x.kind.hook("float"), x)
    return x if x.kind == SINGLE else real(to_float(c, x, "float()"))


@compiles(abs)
def _abs(c: Code, x: Value, /) -> Value:
    return x.kind.unary(c, operators.abs, x)


@compiles(len)
def _len(c: Code, x: Value, /) -> Value:
    return integer(x.kind.length(c, x))


@compiles(pow)
def _pow(c: Code, base: Value, exp: Value) -> Value:
    return binary(c, operators.pow, base, exp)


@compiles(divmod)
def _divmod(c: Code, x: Value, y: Value, /) -> Value:
    if x.kind in _PLAIN and y.kind in _PLAIN and not c.unit.fastmath:
        c.fail_if(c.b.not_(truth(c, y)), divmod, x, y)
    return make_tuple([binary(c, operators.floordiv, x, y), binary(c, operators.mod, x, y)])


@compiles(round)
def _round(c: Code, number: Value, ndigits: Value | None = None) -> Value:
    x = needs_number(c, number, "round()")
    kind = number_kind(x)
    if ndigits is None or ndigits.known is None:
        return integer(
            float_to_int(c, c.intrinsic("roundeven", x.only)) if kind.is_float else to_int(c, x)
        )
    if kind.is_numpy:
        raise Refusal(
            "NumPy rounds to digits in a way of its own. Write round(float(...), digits)."
        )
    if type(ndigits.known) is not int or not 0 <= ndigits.known <= 22:
        raise Refusal("In compiled code, the digits of round() are a constant from 0 to 22.")
    if not kind.is_float:
        return integer(to_int(c, x))
    return c.unit.call(c, prelude.round_to, real(x.only), real(F64(10.0**ndigits.known)))


def _class_of(value: Value) -> type:
    if value.kind.python_type is None:
        raise value.kind.cannot("ask for the type of")
    return value.kind.python_type


@compiles(type)
def _type(c: Code, x: Value, /) -> Value:
    return constant(c, _class_of(x))


@compiles(isinstance)
def _isinstance(c: Code, x: Value, classes: Value, /) -> Value:
    if isinstance(classes.kind, Tuple):
        tests = [c.split(partial(_isinstance, c, x), each) for each in classes.kind.split(classes)]
        return boolean(c.any(*(truth(c, each) for each in tests)))
    if not (isinstance(classes.kind, Static) and isinstance(classes.kind.target, type)):
        raise Refusal("In compiled code, isinstance takes a class or a tuple of classes.")
    return boolean(BIT(issubclass(_class_of(x), classes.kind.target)))
