"""The `math` module. It calls the libm that CPython calls, and checks results as CPython does."""

import math
import operator as operators
from functools import partial
from typing import Any

from covey.jit.compiler import arithmetic
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import BIT, F32, F64, I32, I64, POINTER, Llvm, Value
from covey.jit.compiler.numbers import (
    FLOAT,
    SINGLE,
    boolean,
    float_to_int,
    integer,
    is_finite,
    is_infinite,
    is_nan,
    needs_number,
    number_kind,
    real,
    to_float,
    to_int,
)
from covey.jit.compiler.prelude import iterators, numeric
from covey.jit.compiler.registry import compiled_as, compiles, takes_floats
from covey.jit.compiler.tuples import Fixed, make_tuple
from covey.jit.refusal import Refusal

LIBM = [
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "cbrt",
    "cos",
    "cosh",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "expm1",
    "log10",
    "log1p",
    "log2",
    "sin",
    "sinh",
    "tan",
    "tanh",
]


def _like(result: Llvm, *arguments: Value) -> Value:
    return Value(SINGLE if any(each.kind == SINGLE for each in arguments) else FLOAT, (result,))


def _from_libm(function: Any, c: Code, *arguments: Value) -> Value:
    numbers = [to_float(c, each, f"math.{function.__name__}") for each in arguments]
    if function is math.pow:
        result = arithmetic.libm_power(c, *numbers)
    else:
        result = c.external(function.__name__, F64, *numbers, pure=True)
    if not c.unit.fastmath:
        overflows = function in (math.cosh, math.exp, math.exp2, math.expm1, math.pow, math.sinh)
        with c.b.if_then(c.b.not_(is_finite(c, result)), likely=False):
            new_nan = c.all(is_nan(c, result), *(c.b.not_(is_nan(c, x)) for x in numbers))
            new_infinity = c.all(is_infinite(c, result), *(is_finite(c, x) for x in numbers))
            is_too_large = c.all(BIT(overflows), new_infinity, c.compare("!=", numbers[0], 0))
            c.fail_if(is_too_large, function, *map(real, numbers), raises=OverflowError)
            is_wrong = c.any(new_nan, new_infinity)
            c.fail_if(is_wrong, function, *map(real, numbers), raises=ValueError)
    return _like(result, *arguments)


def _of_one(function: Any, c: Code, x: Value, /) -> Value:
    return _from_libm(function, c, x)


def _of_two(function: Any, c: Code, x: Value, y: Value, /) -> Value:
    return _from_libm(function, c, x, y)


def _to_whole(instruction: str, c: Code, x: Value, /) -> Value:
    x = needs_number(c, x, f"math.{instruction}")
    kind = number_kind(x)
    if kind.is_numpy and kind.cls.__name__ != "float64" and instruction == "trunc":
        raise Refusal(TypeError(f"type {kind} doesn't define __trunc__ method"))
    if not (kind.is_float or kind.is_numpy):
        return integer(to_int(c, x))
    return integer(float_to_int(c, c.intrinsic(instruction, to_float(c, x))))


def _classify(test: Any, c: Code, x: Value, /) -> Value:
    return boolean(test(c, to_float(c, x, "math")))


def _scale(factor: float, c: Code, x: Value, /) -> Value:
    return _like(c.b.fmul(to_float(c, x, "math"), F64(factor)), x)


for _name in LIBM:
    compiles(getattr(math, _name))(takes_floats(partial(_of_one, getattr(math, _name))))
for _binary in (math.atan2, math.fmod, math.pow, math.remainder):
    compiles(_binary)(takes_floats(partial(_of_two, _binary)))
for _rounding in (math.floor, math.ceil, math.trunc):
    compiles(_rounding)(partial(_to_whole, _rounding.__name__))
compiles(math.isnan)(partial(_classify, is_nan))
compiles(math.isinf)(partial(_classify, is_infinite))
compiles(math.isfinite)(partial(_classify, is_finite))
compiles(math.degrees)(partial(_scale, 180.0 / math.pi))
compiles(math.radians)(partial(_scale, math.pi / 180.0))


@compiles(math.sqrt)
@takes_floats
def _sqrt(c: Code, x: Value, /) -> Value:
    number = to_float(c, x, "math.sqrt")
    if x.kind == SINGLE:
        return _like(c.b.fpext(c.intrinsic("sqrt", c.b.fptrunc(number, F32)), F64), x)
    if not c.unit.fastmath:
        c.check(c.compare("<", number, 0), math.sqrt, real(number), raises=ValueError)
    return real(c.intrinsic("sqrt", number))


@compiles(math.log)
def _log(c: Code, x: Value, base: Value | None = None, /) -> Value:
    result = _from_libm(math.log, c, x)
    if base is None:
        return result
    return arithmetic.binary(c, operators.truediv, result, _from_libm(math.log, c, base))


@compiles(math.fabs)
@takes_floats
def _fabs(c: Code, x: Value, /) -> Value:
    return _like(c.intrinsic("fabs", to_float(c, x, "math.fabs")), x)


@compiles(math.copysign)
@takes_floats
def _copysign(c: Code, x: Value, y: Value, /) -> Value:
    return _like(c.intrinsic("copysign", to_float(c, x, "math"), to_float(c, y, "math")), x)


@compiles(math.frexp)
def _frexp(c: Code, x: Value, /) -> Value:
    number, place = to_float(c, x, "math.frexp"), c.variable(I32)
    fraction = c.external("frexp", F64, number, c.b.bitcast(place, POINTER))
    exponent = c.b.select(is_finite(c, number), c.b.load(place), I32(0))
    return make_tuple([real(fraction), integer(c.b.sext(exponent, I64))])


@compiles(math.ldexp)
def _ldexp(c: Code, x: Value, i: Value, /) -> Value:
    number, exponent = to_float(c, x, "math.ldexp"), to_int(c, i)
    clamped = c.intrinsic("smax", c.intrinsic("smin", exponent, I64(9999)), I64(-9999))
    result = c.external("ldexp", F64, number, c.b.trunc(clamped, I32), pure=True)
    c.fail_if(
        c.all(is_infinite(c, result), is_finite(c, number)),
        math.ldexp,
        real(number),
        integer(exponent),
        raises=OverflowError,
    )
    return real(result)


@compiles(math.hypot)
@takes_floats
def _hypot(c: Code, *coordinates: Value) -> Value:
    parts = [_like(to_float(c, each, "math.hypot"), each) for each in coordinates]
    if not c.unit.fastmath:
        return c.run(numeric.hypot, make_tuple(parts))
    total = real(F64(0.0))
    for part in parts:
        total = arithmetic.binary(
            c, operators.add, total, arithmetic.binary(c, operators.mul, part, part)
        )
    return _sqrt(c, total)


@compiles(math.dist)
def _dist(c: Code, p: Value, q: Value, /) -> Value:
    sizes = [len(v.kind.unpack(c, v, None)) for v in (p, q) if isinstance(v.kind, Fixed)]
    if not sizes:
        return c.run(numeric.distance, p, q)
    first, second = (each.kind.unpack(c, each, sizes[0]) for each in (p, q))
    if len(first) != len(second):
        raise Refusal(ValueError("both points must have the same number of dimensions"))

    def gap(x: Value, y: Value) -> Value:
        return real(c.b.fsub(to_float(c, x, "math.dist"), to_float(c, y, "math.dist")))

    return _hypot(c, *(c.split(gap, x, y) for x, y in zip(first, second, strict=True)))


@compiles(math.isclose)
def _isclose(c: Code, a: Value, b: Value, **tolerances: Value) -> Value:
    named = {name: real(to_float(c, each, "math.isclose")) for name, each in tolerances.items()}
    return c.run(numeric.isclose, a, b, **named)


def _of_integers(function: Any, c: Code, /, *numbers: Value) -> Value:
    return c.run(function, *(integer(to_int(c, each)) for each in numbers))


for _name in ("comb", "factorial", "gcd", "isqrt", "lcm", "perm"):
    compiles(getattr(math, _name))(partial(_of_integers, getattr(numeric, _name)))
compiled_as({math.prod: iterators.product_of})


@compiles(math.modf)
def _modf(c: Code, x: Value, /) -> Value:
    number = to_float(c, x, "math.modf")
    whole = c.intrinsic("trunc", number)
    rest = c.b.select(is_infinite(c, number), F64(0.0), c.b.fsub(number, whole))
    return make_tuple([real(c.intrinsic("copysign", rest, number)), real(whole)])
