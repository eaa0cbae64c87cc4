"""Python's built-in functions of numbers and text."""

import operator as operators
from functools import partial
from typing import Any

import numpy as np

from covey.ecs.entity import Entity
from covey.jit import faults
from covey.jit.compiler import formatting, hashing, reductions, wide  # noqa: F401 (it has rules)
from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import binary, truth
from covey.jit.compiler.kinds import F64, I64, POINTER, Value
from covey.jit.compiler.members import InstanceKind
from covey.jit.compiler.numbers import (
    BOOL,
    ENTITY,
    FLOAT,
    INT,
    SINGLE,
    boolean,
    float_to_int,
    integer,
    is_finite,
    is_infinite,
    needs_number,
    number_constant,
    number_kind,
    real,
    to_float,
    to_int,
)
from covey.jit.compiler.prelude import numeric
from covey.jit.compiler.registry import compiles, takes_floats
from covey.jit.compiler.text import CODES, TEXT, checked, to_text
from covey.jit.compiler.tuples import make_tuple
from covey.jit.refusal import Refusal

_PLAIN = (BOOL, INT, FLOAT)
_ZERO = number_constant(0)


@compiles(bool)
def _bool(c: Code, x: Value = _ZERO, /) -> Value:
    return boolean(truth(c, x))


@compiles(int)
def _int(c: Code, x: Value = _ZERO, /, base: Value | None = None) -> Value:
    if x.kind == TEXT or base is not None:
        place, base = c.variable(I64), base or c.constant(10)
        status = c.external("text_to_int", I64, to_text(c, x), to_int(c, base), place)
        c.fail_if(c.compare("==", status, CODES["INVALID"]), int, x, base, raises=ValueError)
        c.fail_if(c.compare("!=", status, 0), faults.too_large)
        return integer(c.b.load(place))
    if isinstance(x.kind, InstanceKind) and x.kind.hook("int"):
        return c.run(x.kind.hook("int"), x)
    x = needs_number(c, x, "int()")
    if wide.is_among(x):
        return x
    return integer(float_to_int(c, x.only) if number_kind(x).is_float else to_int(c, x))


@compiles(operators.index)
def _index(c: Code, x: Value, /) -> Value:
    return integer(to_int(c, x))


@compiles(Entity)
def _entity(c: Code, x: Value, /) -> Value:
    return Value(ENTITY, (to_int(c, _int(c, x)),))


@compiles(float)
@takes_floats
def _float(c: Code, x: Value = _ZERO, /) -> Value:
    if x.known in ("inf", "-inf", "nan"):
        return number_constant(float(x.known))
    if x.kind == TEXT:
        place = c.variable(F64)
        status = c.external("text_to_float", I64, x.only, place)
        c.fail_if(c.compare("!=", status, 0), float, x, raises=ValueError)
        return real(c.b.load(place))
    if isinstance(x.kind, InstanceKind) and x.kind.hook("float"):
        return c.run(x.kind.hook("float"), x)
    return x if x.kind == SINGLE else real(to_float(c, x, "float()"))


@compiles(abs)
def _abs(c: Code, x: Value, /) -> Value:
    return x.kind.unary(c, operators.abs, x)


@compiles(len)
def _len(c: Code, x: Value, /) -> Value:
    if x.kind.is_one_shot and not c.place.is_in_engine:
        raise Refusal(TypeError(f"{str(x.kind).capitalize()} has no len()."))
    return integer(x.kind.length(c, x))


@compiles(pow)
def _pow(c: Code, base: Value, exp: Value, mod: Value | None = None) -> Value:
    if mod is not None and mod.known is not None:
        return c.run(
            numeric.modular_power, *(integer(to_int(c, each)) for each in (base, exp, mod))
        )
    return binary(c, operators.pow, base, exp)


@compiles(divmod)
def _divmod(c: Code, x: Value, y: Value, /) -> Value:
    if x.kind in _PLAIN and y.kind in _PLAIN and not c.unit.fastmath:
        c.fail_if(c.b.not_(truth(c, y)), divmod, x, y, raises=ZeroDivisionError)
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
        return c.run(np.round, x, ndigits)
    if not kind.is_float:
        place = c.variable(I64)
        status = c.external("round_int", I64, to_int(c, x), to_int(c, ndigits), place)
        c.fail_if(c.compare("!=", status, 0), faults.too_large)
        return integer(c.b.load(place))
    result = c.external("round_float", F64, x.only, to_int(c, ndigits), pure=True)
    has_overflowed = c.all(is_infinite(c, result), is_finite(c, x.only))
    c.fail_if(has_overflowed, round, x, ndigits, raises=OverflowError)
    return real(result)


@compiles(hash)
def _hash(c: Code, x: Value, /) -> Value:
    return integer(hashing.hash_of(c, x))


@compiles(str)
def _str(c: Code, object: Value | None = None) -> Value:
    return c.constant("") if object is None else formatting.text_of(c, object)


@compiles(repr)
def _repr(c: Code, x: Value, /) -> Value:
    return formatting.repr_of(c, x)


@compiles(format)
def _format(c: Code, value: Value, spec: Value | None = None, /) -> Value:
    return formatting.formatted(
        c, value, c.constant("") if spec is None else Value(TEXT, (to_text(c, spec),), spec.known)
    )


def _in_base(spec: str, c: Code, number: Value, /) -> Value:
    whole: Any = number if wide.is_among(number) else integer(to_int(c, number))
    return formatting.formatted(c, whole, c.constant(spec))


for _function, _spec in ((bin, "#b"), (oct, "#o"), (hex, "#x")):
    compiles(_function)(partial(_in_base, _spec))


@compiles(chr)
def _chr(c: Code, code: Value, /) -> Value:
    head = c.external("text_character", POINTER, to_int(c, code))
    return Value(TEXT, (checked(c, head, chr, code),))


@compiles(ord)
def _ord(c: Code, character: Value, /) -> Value:
    text = Value(TEXT, (to_text(c, character),))
    c.fail_if(c.compare("!=", TEXT.length(c, text), 1), ord, text, raises=TypeError)
    return integer(TEXT.code_at(c, text, I64(0)))
