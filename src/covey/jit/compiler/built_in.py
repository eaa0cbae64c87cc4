"""Python's built-in functions."""

import operator as operators
from functools import partial
from typing import Any

from covey.ecs.entity import Entity
from covey.jit.compiler import prelude
from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import binary, truth
from covey.jit.compiler.kinds import F64, Value
from covey.jit.compiler.numbers import (
    ENTITY,
    SINGLE,
    boolean,
    float_to_int,
    integer,
    needs_number,
    number_kind,
    real,
    to_float,
    to_int,
    unify,
)
from covey.jit.compiler.registry import compiles
from covey.jit.compiler.sequences import make_tuple
from covey.jit.refusal import Refusal


@compiles(bool)
def _bool(c: Code, x: Value, /) -> Value:
    return boolean(truth(c, x))


@compiles(int)
def _int(c: Code, x: Value, /) -> Value:
    x = needs_number(c, x, "int()")
    return integer(float_to_int(c, x.only) if number_kind(x).is_float else to_int(c, x))


@compiles(operators.index)
def _index(c: Code, x: Value, /) -> Value:
    return integer(to_int(c, x))


@compiles(Entity)
def _entity(c: Code, x: Value, /) -> Value:
    return Value(ENTITY, _int(c, x).parts)


@compiles(float)
def _float(c: Code, x: Value, /) -> Value:
    if isinstance(x.known, str):
        try:
            return real(F64(float(x.known)))
        except ValueError as error:
            raise Refusal(error) from None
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


def _items(c: Code, values: tuple[Value, ...]) -> list[Value]:
    return values[0].kind.unpack(c, values[0], None) if len(values) == 1 else list(values)


def _extreme(beats: Any, c: Code, first: Value, /, *others: Value) -> Value:
    """The first of equals wins, and so does a NaN in front."""
    items = _items(c, (first, *others))
    if not items:
        raise Refusal(ValueError("min() and max() need at least one value."))
    best = items[0]
    for item in items[1:]:
        wins = truth(c, binary(c, beats, item, best))
        kind = unify(best.kind, item.kind)
        pairs = zip(c.widen(item, kind).parts, c.widen(best, kind).parts, strict=True)
        best = Value(kind, tuple(c.b.select(wins, new, old) for new, old in pairs))
    return best


compiles(min)(partial(_extreme, operators.lt))
compiles(max)(partial(_extreme, operators.gt))


@compiles(any)
def _any(c: Code, items: Value, /) -> Value:
    return boolean(c.any(*(truth(c, each) for each in _items(c, (items,)))))


@compiles(all)
def _all(c: Code, items: Value, /) -> Value:
    return boolean(c.all(*(truth(c, each) for each in _items(c, (items,)))))
