"""`int(text, base)` and `float(text)`. Each returns 0 and stores the number, or returns a code."""

import cython
from cython import address, cast, double, p_const_char, pointer
from cython.cimports.covey.ecs.heap.core.layout import Text
from cython.cimports.covey.ecs.heap.core.text_types import (
    INVALID,
    MOST_DIGITS,
    Digits,
    Py_UNICODE_ISSPACE,
    Py_UNICODE_TODECIMAL,
)
from cython.cimports.libc.math import INFINITY, NAN, copysign
from cython.cimports.libc.stdint import INT64_MAX, int64_t, uint32_t, uint64_t

if not cython.compiled:
    from .digits import float_of_digits, store_integer
    from .lists import MOST_WORDS

most_int_digits = cython.declare(int64_t)  # sys.get_int_max_str_digits()


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def plain_character(text: pointer[Text], at: int64_t) -> uint32_t:
    """In lower-case ASCII, with one kind of space. Past the end it is 0."""
    character: uint32_t = text.characters[at] if at < text.length else 0
    if character < 128:
        if ord("\t") <= character <= ord("\r"):
            return ord(" ")
        return character | 32 if ord("A") <= character <= ord("Z") else character
    digit: cython.int = Py_UNICODE_TODECIMAL(character)
    return ord("0") + digit if digit >= 0 else ord(" ") if Py_UNICODE_ISSPACE(character) else 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def digit_value(text: pointer[Text], at: int64_t) -> int64_t:
    """It is 36 for what is not a digit in any base."""
    character: int64_t = plain_character(text, at)
    if ord("0") <= character <= ord("9"):
        return character - ord("0")
    return character - ord("a") + 10 if ord("a") <= character <= ord("z") else 36


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def after_digit(text: pointer[Text], at: int64_t, base: int64_t) -> int64_t:
    """It also passes an underscore, if a digit follows that."""
    has_underscore: cython.bint = plain_character(text, at + 1) == ord("_")
    return at + 2 if has_underscore and digit_value(text, at + 2) < base else at + 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def after_spaces(text: pointer[Text], at: int64_t) -> int64_t:
    while plain_character(text, at) == ord(" "):
        at += 1
    return at


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def after_sign(text: pointer[Text], at: int64_t, is_negative: pointer[cython.bint]) -> int64_t:
    is_negative[0] = plain_character(text, at) == ord("-")
    return at + (is_negative[0] or plain_character(text, at) == ord("+"))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_to_int(text: pointer[Text], base: int64_t, result: pointer[int64_t]) -> int64_t:
    """The codes are INVALID, and TOO_LARGE for an integer that does not fit 64 bits."""
    if base != 0 and not 2 <= base <= 36:
        return INVALID
    is_negative: cython.bint = False
    at: int64_t = after_sign(text, after_spaces(text, 0), address(is_negative))
    must_be_zero: cython.bint = False
    if plain_character(text, at) == ord("0"):
        letter: uint32_t = plain_character(text, at + 1)
        named: int64_t = (
            16 if letter == ord("x") else 8 if letter == ord("o") else 2 * (letter == ord("b"))
        )
        if named and base in (0, named):
            base, at = named, after_digit(text, at + 1, named)
        must_be_zero = base == 0
    base = base or 10
    limit: uint64_t = cast(uint64_t, INT64_MAX) + is_negative
    last_safe: uint64_t = limit // cast(uint64_t, base)
    size: uint64_t = 0
    count: int64_t = 0
    while digit_value(text, at) < base:
        size = limit + 1 if size > last_safe else size * base + digit_value(text, at)
        at, count = after_digit(text, at, base), count + 1
    if count == 0 or after_spaces(text, at) != text.length or (must_be_zero and size):
        return INVALID
    if 0 < most_int_digits < count and base & (base - 1):
        return INVALID
    return store_integer(is_negative, size, result)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def is_last_word(text: pointer[Text], at: int64_t, word: p_const_char) -> cython.bint:
    while word[0] and plain_character(text, at) == cast(uint32_t, word[0]):
        at, word = at + 1, word + 1
    return word[0] == 0 and after_spaces(text, at) == text.length


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def read_digits(
    target: pointer[Digits], text: pointer[Text], at: int64_t, is_fraction: cython.bint
) -> int64_t:
    """Add a run of digits, and return where it ends."""
    while digit_value(text, at) < 10:
        digit: cython.char = cast(cython.char, plain_character(text, at))
        if target.count == 0 and digit == ord("0"):
            target.point -= is_fraction
        else:
            target.point += not is_fraction
            if target.count < MOST_DIGITS:
                target.digits[target.count], target.count = digit, target.count + 1
            elif digit != ord("0"):  # So far down, a digit can only break a tie.
                target.digits[MOST_DIGITS - 1] = digit
        at = after_digit(text, at, 10)
    return at


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def text_to_float(text: pointer[Text], result: pointer[double]) -> int64_t:
    """The only code is INVALID."""
    is_negative: cython.bint = False
    start: int64_t = after_sign(text, after_spaces(text, 0), address(is_negative))
    sign: double = -1.0 if is_negative else 1.0
    digits = cython.declare(Digits)
    digits.count = digits.point = 0
    at: int64_t = read_digits(address(digits), text, start, False)
    has_point: cython.bint = plain_character(text, at) == ord(".")
    if has_point:
        at = read_digits(address(digits), text, at + 1, True)
    if at - start == has_point:
        is_nan: cython.bint = is_last_word(text, start, b"nan")
        result[0] = copysign(NAN if is_nan else INFINITY, sign)
        is_infinite: cython.bint = is_last_word(text, start, b"inf") or is_last_word(
            text, start, b"infinity"
        )
        return 0 if is_nan or is_infinite else INVALID
    if plain_character(text, at) == ord("e"):
        at = after_sign(text, at + 1, address(is_negative))
        if digit_value(text, at) >= 10:
            return INVALID
        exponent: int64_t = 0
        while digit_value(text, at) < 10:
            exponent = min(10 * exponent + digit_value(text, at), 2 * MOST_WORDS)
            at = after_digit(text, at, 10)
        digits.point += -exponent if is_negative else exponent
    result[0] = sign * float_of_digits(address(digits))
    return 0 if after_spaces(text, at) == text.length else INVALID
