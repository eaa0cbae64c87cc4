"""Making text of values: `str`, `repr`, f-strings, `str.format` and `%`."""

import _string  # type: ignore[import-not-found]
import itertools
import operator as operators
import re
import string
from collections.abc import Iterator, Sequence

import numpy as np

from covey.ecs.entity import Entity
from covey.jit.compiler import operations, wide
from covey.jit.compiler.code import Code
from covey.jit.compiler.exceptions import LateText, late_text
from covey.jit.compiler.kinds import I64, NEVER, POINTER, Value
from covey.jit.compiler.numbers import as_number, number_kind, real, to_float, to_int
from covey.jit.compiler.prelude import texts
from covey.jit.compiler.text import TEXT, checked, new_text
from covey.jit.refusal import Refusal

_PLACEHOLDER = re.compile(r"%([-+ 0#]*)(\d*)(\.\d*)?(.?)", re.DOTALL)


def text_of(c: Code, value: Value) -> Value:
    return c.split(lambda each: each.kind.as_text(c, each), value)


def repr_of(c: Code, value: Value) -> Value:
    return c.split(lambda each: each.kind.repr(c, each), value)


def formatted(c: Code, value: Value, spec: Value, *, conversion: str = "") -> Value:
    if conversion == "a":
        raise Refusal("Compiled code has no !a. Use !r.")
    if conversion:
        value = (text_of if conversion == "s" else repr_of)(c, value)
    if value.kind == TEXT and spec.known == "":
        return value
    return c.split(lambda each: each.kind.format(c, each, spec), value)


def joined(c: Code, *pieces: Value) -> Value:
    if any(each.kind == NEVER.kind for each in pieces):
        return NEVER
    if len(pieces) < 2:
        return pieces[0] if pieces else c.constant("")
    if any(isinstance(each.kind, LateText) for each in pieces):
        return late_text(pieces)
    heads = c.scratch(8 * len(pieces))
    for position, each in enumerate(pieces):
        c.b.store(each.only, c.offset(heads, position, 8))
    return new_text(c, "text_concatenate", heads, I64(len(pieces)))


def listing(
    c: Code, start: str, items: Sequence[Value], end: str, names: Sequence[str] = ()
) -> Value:
    pieces = []
    for position, item in enumerate(items):
        before = (", " if position else start) + (f"{names[position]}=" if names else "")
        pieces += [c.constant(before), repr_of(c, item)]
    return joined(c, *pieces, c.constant(end if items else start + end))


# Numbers.


def str_of_number(c: Code, value: Value) -> Value:
    kind = number_kind(value)
    if kind.is_bool:
        return Value(
            TEXT, (c.b.select(value.only, *(c.constant(str(b)).only for b in (True, False))),)
        )
    if kind.cls is Entity:
        return c.run(texts.repr_of_entity, value)
    if kind.cls is np.float32:
        return new_text(c, "text_of_float32", value.only)
    return _by_spec(c, value, c.constant(""))


def repr_of_number(c: Code, value: Value) -> Value:
    kind, text = number_kind(value), str_of_number(c, value)
    if not kind.is_numpy:
        return text
    before, after = ("np.", "_") if kind.is_bool else (f"{kind}(", ")")
    return joined(c, c.constant(before), text, c.constant(after))


def format_number(c: Code, value: Value, spec: Value) -> Value:
    sample = number_kind(value).cls(1.1)
    if format(sample) != str(sample):
        return _by_spec(c, value, spec)
    is_given = spec.kind.truth(c, spec)
    return c.either(is_given, lambda: _by_spec(c, value, spec), lambda: str_of_number(c, value))


def _by_spec(c: Code, value: Value, spec: Value) -> Value:
    given = POINTER(None) if spec.known == "" else spec.only
    if isinstance(value.kind, wide.Wide):
        number = wide.exactly(c, value)
        is_negative = c.b.zext(c.compare("<", number, 0), I64)
        head = c.external("format_wide", POINTER, is_negative, wide.magnitudes(c, number), given)
        value = c.constant(1)
    elif number_kind(value).is_float:
        head = c.external("format_float", POINTER, value.only, given)
    else:
        head = c.external("format_int", POINTER, to_int(c, value), given)
    if spec.known != "":
        return Value(TEXT, (checked(c, head, format, value, spec),))
    c.fail_if(c.is_null(head), MemoryError)
    c.adopt(head)
    return Value(TEXT, (head,))


# Templates.


def filled_in(
    c: Code, template: Value, positional: Sequence[Value], named: dict[str, Value]
) -> Value:
    def field(name: str, numbers: Iterator[int]) -> Value:
        first, steps = _string.formatter_field_name_split(name)
        first = next(numbers) if first == "" else first
        if isinstance(first, int) and first >= len(positional):
            where = "out of range for positional args tuple"
            raise Refusal(IndexError(f"Replacement index {first} {where}"))
        if isinstance(first, str) and first not in named:
            raise Refusal(KeyError(first))
        value = positional[first] if isinstance(first, int) else named[first]
        for is_attribute, key in steps:
            if is_attribute:
                value = operations.attribute(c, value, name=key)
            else:
                value = operations.item(c, value, c.constant(key))
        return value

    def fill(text: str, numbers: Iterator[int]) -> Value:
        pieces = []
        for literal, name, spec, conversion in string.Formatter().parse(text):
            pieces += [c.constant(literal)] if literal else []
            if name is not None:
                value = field(name, numbers)
                pieces.append(
                    formatted(c, value, fill(spec or "", numbers), conversion=conversion or "")
                )
        return joined(c, *pieces)

    try:
        return fill(template.known, itertools.count())
    except ValueError as error:
        raise Refusal(error) from None


def interpolated(c: Code, template: Value, given: Value) -> Value:
    """`template % given`"""
    if type(text := template.known) is not str:
        raise Refusal("In compiled code, the text before % is a constant. Use .format().")
    count = sum(each[0] != "%%" for each in _PLACEHOLDER.finditer(text))
    is_tuple = issubclass(given.kind.python_type or object, tuple)
    values = given.kind.unpack(c, given, count) if is_tuple else [given]
    if len(values) != count and "%(" not in text:
        excess = "not all arguments converted during string formatting"
        raise Refusal(
            TypeError(excess if len(values) > count else "not enough arguments for format string")
        )
    pieces, start = [], 0
    for match in _PLACEHOLDER.finditer(text):
        pieces.append(c.constant(text[start : match.start()] + "%" * (match[0] == "%%")))
        if match[0] != "%%":
            pieces.append(c.split(lambda v, match=match: _converted(c, v, match), values.pop(0)))
        start = match.end()
    return joined(c, *pieces, c.constant(text[start:]))


def _converted(c: Code, value: Value, match: re.Match[str]) -> Value:
    flags, width, precision, letter = match.groups("")
    precision = ".0" if precision == "." else precision
    align = "<" if "-" in flags else ">"
    if letter in ("s", "r"):
        return formatted(c, value, c.constant(align + width + precision), conversion=letter)
    if not letter or letter not in "dixXoeEfFgG" or (precision and letter in "dixXo"):
        raise Refusal(f"Compiled code has no {match[0]} in a format. Use an f-string.")
    if as_number(c, value) is None:
        raise Refusal(TypeError(f"%{letter} format: a real number is required, not {value.kind}"))
    if letter in "dixXo":
        value = c.run(int if letter in "di" else operators.index, value)
    else:
        value = real(to_float(c, value))
    sign = "+" if "+" in flags else " " * (" " in flags)
    zeros = "0" * ("0" in flags and "-" not in flags)
    spec = align * (not zeros) + sign + "#" * ("#" in flags) + zeros + width + precision
    return formatted(c, value, c.constant(spec + letter.replace("i", "d")))
