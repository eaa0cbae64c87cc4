"""Python's operations on text, done by the native functions."""

import math
from ctypes import c_double, c_int64

from .calling import (
    CODES,
    append,
    call,
    count_of,
    elements,
    magnitudes,
    new_text,
    read_text,
    release,
)

LARGEST = 2**63 - 1
FAILURES = {0: "MEMORY"} | {CODES[name]: name for name in ("INVALID", "TOO_LARGE", "LOCALIZED")}


class NativeError(Exception):
    pass


def run(name, *arguments, take=lambda result: result):
    """It makes sure that the function only borrows its texts."""
    passed = [new_text(one) if isinstance(one, str) else one for one in arguments]
    try:
        return take(call(name, *passed))
    finally:
        for value, address in zip(arguments, passed, strict=True):
            if isinstance(value, str):
                assert (count_of(address), read_text(address)) == (1, value)
                release(address)


def take_text(address, read=read_text):
    if address in FAILURES:
        raise NativeError(FAILURES[address])
    value = read(address)
    release(address)
    return value


def text(name, *arguments):
    return run(name, *arguments, take=take_text)


def texts(name, *arguments):
    def read(address):
        return [read_text(piece) for piece in elements(address)]

    return run(name, *arguments, take=lambda address: take_text(address, read))


def number(name, cls, *arguments):
    result = (cls * 1)()
    if status := run(name, *arguments, result):
        raise NativeError(FAILURES[status])
    return result[0]


def searched(name, *flags, cls=int):
    def search(value, part, start, end):
        return cls(run(name, value, part, start or 0, LARGEST if end is None else end, *flags))

    return search


def compare(left, right):
    order = run("text_compare", left, right)
    return order < 0, bool(run("text_equal", left, right)), order > 0


def sliced(value, *bounds):
    places = range(len(value))[slice(*bounds)]
    return text("text_slice", value, places.start, places.step, len(places))


def join(separator, pieces):
    """Without a separator it concatenates."""
    items = call("new_list", 1, 1, 0)
    for piece in pieces:
        append(items, new_text(piece))
    try:
        if separator is None:
            return text("text_concatenate", elements(items), len(pieces))
        return text("text_join", separator, items)
    finally:
        assert all(count_of(piece) == 1 for piece in elements(items))
        release(items)


def appended(start, pieces):
    address = new_text(start)
    for piece in pieces:
        address = run("text_append", address, piece)
    return take_text(address)


def partition(value, separator, is_last):
    rest = (c_int64 * 2)()

    def take(first):
        return take_text(first), *map(take_text, rest)

    return run("text_partition", value, separator, is_last, rest, take=take)


def formatted(value, spec):
    if isinstance(value, int) and not -LARGEST - 1 <= value <= LARGEST:
        return text("format_wide", value < 0, magnitudes(abs(value)), spec)
    name = {int: "format_int", float: "format_float", str: "format_text"}[type(value)]
    return text(name, value, spec)


def to_int(value, base):
    return number("text_to_int", c_int64, value, base)


def to_float(value):
    return number("text_to_float", c_double, value)


def rounded(value, places):
    if isinstance(value, int):
        return number("round_int", c_int64, value, places)
    result = call("round_float", value, places)
    if math.isinf(result) and math.isfinite(value):
        raise NativeError("INVALID")
    return result


def coded(name, method):
    return lambda *arguments: text(name, *arguments, CODES[method])
